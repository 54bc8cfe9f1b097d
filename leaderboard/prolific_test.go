package leaderboard_test

import (
	"fmt"
	"testing"

	"github.com/scorerank/scorerank/api"
	"github.com/scorerank/scorerank/events"
	"github.com/scorerank/scorerank/store/storetest"
)

// prolific gives A the scores from 1 up, and returns those events.
func (w *world) prolific(count int) []events.Delivery {
	all := make([]events.Delivery, count)
	for i := range all {
		all[i] = w.score("A", i+1)
	}
	w.send(all...)
	return all
}

func TestAVoidReadsABoundedNumberOfReceiptsInEachTransaction(t *testing.T) {
	for _, operator := range []string{"best", "sum"} {
		t.Run(operator, func(t *testing.T) {
			storetest.Each(t, func(t *testing.T, b storetest.Backend) {
				count := sized(b, 2200, 600)
				w := newWorld(t, b.Open(t))
				w.put("arena", api.BoardConfig{Operator: operator})
				all := w.prolific(count)
				used := w.cost(func() { w.finish(w.Void(ctx, voidOf(all[0]))) })
				atMost(t, "records visited to void an event that does not lead", used.Visited, 10)

				used = w.cost(func() { w.finish(w.Void(ctx, voidOf(all[count-1]))) })
				atMost(t, "records visited in a transaction", used.Visited/used.Commits, 520)
				want := api.Entry{Rank: 1, Player: "A", Score: events.Int(int64(count - 1)), Time: all[count-2].Time}
				if operator == "sum" {
					want.Score = events.Int(int64(count*(count-1)/2 - 1))
				}
				equal(t, "the table", w.export(arena), []api.Entry{want})
				w.expectSound()
			})
		})
	}
}

func TestRaceOfEventsAndVoidsWithALongVoid(t *testing.T) {
	for operator, want := range map[string]string{"best": "1 A 1198", "latest": "1 A 1198", "sum": fmt.Sprint("1 A ", 1198*1199/2+7)} {
		t.Run(operator, func(t *testing.T) {
			s := newStage(t, api.BoardConfig{Operator: operator})
			early := s.score("A", 7)
			all := s.prolific(1200)
			// The void has read its first page of three.
			hold := s.script.Hold(t, storetest.AfterCommit, storetest.Writes("Action"))
			wait := storetest.Go(t, func() error { return errorOf(s.Void(ctx, voidOf(all[1199]))) })
			hold.Await()
			s.expectSound()
			s.send(early)
			s.finish(s.Void(ctx, voidOf(all[1198])))
			hold.Release()
			must(t, wait())
			s.expect(arena, want)
			s.expectSound()
		})
	}
}

func TestARequestForHistoryReadsABoundedNumberOfReceipts(t *testing.T) {
	const count = 22_000 // More than the emulator can query.
	w := newWorld(t, storetest.Backend{}.Open(t))
	w.put("arena", api.BoardConfig{})
	w.prolific(count)
	var scores []events.Number
	for cursor := ""; len(scores) < 6; {
		used := w.cost(func() {
			page, err := w.History(ctx, "A", "arena", cursor, 3)
			must(t, err)
			for _, event := range page.Events {
				scores = append(scores, event.Score)
			}
			cursor = page.Next
		})
		atMost(t, "records visited", used.Visited, 20_010)
	}
	equal(t, "the newest scores", scores, []events.Number{"22000", "21999", "21998", "21997", "21996", "21995"})
}
