package leaderboard_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/scorerank/scorerank/api"
	"github.com/scorerank/scorerank/events"
	"github.com/scorerank/scorerank/store/storetest"
)

func (w *world) outcomes(player string) (outcomes []events.Outcome) {
	w.t.Helper()
	for _, e := range w.history(player, "arena", 2) {
		outcomes = append(outcomes, e.Outcome)
	}
	return outcomes
}

func TestVoidIsAsIfTheEventWasNeverSent(t *testing.T) {
	for _, operator := range []string{"best", "latest", "sum"} {
		t.Run(operator, func(t *testing.T) {
			config := api.BoardConfig{Operator: operator, Periods: []string{"all", "daily"}, Segments: []string{"country"}}
			eachWorld(t, config, func(t *testing.T, w *world) {
				honest := w.event(events.Score{Player: "A", Score: "5", Metadata: []byte(`"honest"`)})
				cheat := w.event(events.Score{Player: "A", Score: "900", Metadata: []byte(`"cheat"`), Attributes: map[string]string{"country": "PL"}})
				w.send(honest, cheat)
				w.finish(w.Void(ctx, voidOf(cheat)))
				w.finish(w.Void(ctx, voidOf(cheat)))
				equal(t, "a redelivery", w.send(cheat), "duplicate")
				for _, period := range config.Periods {
					equal(t, period, w.export(during(period)), []api.Entry{{Rank: 1, Player: "A", Score: "5", Time: honest.Time, Metadata: []byte(`"honest"`)}})
					w.expect(api.Table{Board: "arena", Period: period, Segment: "country:PL"}, "")
				}
				equal(t, "the history", w.outcomes("A"), []events.Outcome{events.Voided, events.Applied})
				refused(t, errorOf(w.Void(ctx, voidOf(w.score("A", 1)))), api.ErrNotFound, "e3")
				w.expectSound()
			})
		})
	}
}

func TestRemoveVoidsOneBoardSoFar(t *testing.T) {
	eachWorld(t, api.BoardConfig{Operator: "sum"}, func(t *testing.T, w *world) {
		w.put("other", api.BoardConfig{})
		before, inFlight := w.scores("A 1, A 2, B 3"), w.score("A", 4)
		w.send(before...)
		w.send(addressed("other", before)...)
		w.finish(w.Remove(ctx, api.RemoveRequest{Player: "A", Board: "arena"}))
		w.expect(arena, "1 B 3")
		equal(t, "old, in flight and new", w.send(before[0], inFlight, w.score("A", 8)), "duplicate voided applied")
		w.expect(arena, "1 A 8, 2 B 3")
		w.expect(api.Table{Board: "other"}, "1 B 3, 2 A 2")
	})
}

func TestBanAndUnban(t *testing.T) {
	eachWorld(t, api.BoardConfig{Operator: "sum"}, func(t *testing.T, w *world) {
		w.send(w.event(events.Score{Player: "A", Score: "5", Name: "Ada"}), w.score("B", 3))
		w.finish(w.Ban(ctx, "A"))
		w.finish(w.Ban(ctx, "newcomer"))
		equal(t, "events under a ban", w.play("A 10, newcomer 1"), "banned banned")
		equal(t, "the history", w.outcomes("A"), []events.Outcome{events.Banned, events.Applied})
		w.expect(arena, "1 B 3")
		equal(t, "standings", w.standings("A", 0), nil)
		equal(t, "the search", w.search("Ada", arena), nil)

		w.finish(w.Unban(ctx, "A"))
		w.finish(w.Unban(ctx, "A"))
		w.expect(arena, "1 A 15, 2 B 3")
		equal(t, "the search", w.search("Ada", arena), []api.PlayerHit{{Player: "A", Name: "Ada", Rank: 1, Score: "15"}})
		w.expectSound()
	})
}

func TestNames(t *testing.T) {
	eachWorld(t, api.BoardConfig{}, func(t *testing.T, w *world) {
		named := func(name string, score events.Number) events.Delivery {
			return w.event(events.Score{Player: "A", Score: score, Name: name})
		}
		expect := func(name, former string) {
			t.Helper()
			equal(t, "the listed name", w.export(arena)[0].Name, name)
			equal(t, "the search", w.search(name, arena), []api.PlayerHit{{Player: "A", Name: name, Rank: 1, Score: "9"}})
			equal(t, "the search for "+former, w.search(former, arena), nil)
		}
		w.send(named("Old", "9"))
		delayed := named("Delayed", "1")
		equal(t, "a worse score", w.send(named("New", "1")), "not_better")
		expect("New", "Old")
		w.send(delayed, named("", "1"))
		expect("New", "Delayed")

		w.finish(w.Rename(ctx, api.RenameRequest{Player: "A", Name: "Polite", Locked: true}))
		w.send(named("Rude", "1"))
		expect("Polite", "Rude")
		player, err := w.Player(ctx, "A")
		must(t, err)
		equal(t, "the player", player, api.Player{Player: "A", Name: "Polite", Locked: true})
		w.finish(w.Rename(ctx, api.RenameRequest{Player: "A", Name: "Polite"}))
		w.send(named("Free", "1"))
		expect("Free", "Polite")
	})
}

func TestEveryActionIsAudited(t *testing.T) {
	eachWorld(t, api.BoardConfig{}, func(t *testing.T, w *world) {
		d := w.score("A", 1)
		w.send(d)
		var want []api.Action
		for _, act := range []func() (api.Action, error){
			func() (api.Action, error) { return w.Void(ctx, voidOf(d)) },
			func() (api.Action, error) { return w.Remove(ctx, api.RemoveRequest{Player: "A", Board: "arena"}) },
			func() (api.Action, error) { return w.Rename(ctx, api.RenameRequest{Player: "A", Name: "Ada"}) },
			func() (api.Action, error) { return w.Unban(ctx, "A") },
			func() (api.Action, error) { return w.Ban(ctx, "B") },
		} {
			w.advance(time.Second)
			want = append([]api.Action{w.finish(act())}, want...)
		}
		list := func(player string) []api.Action {
			return collect(t, func(cursor string) ([]api.Action, string, error) {
				page, err := w.Actions(ctx, player, cursor, 2)
				return page.Actions, page.Next, err
			})
		}
		equal(t, "the log", list(""), want)
		equal(t, "A's log", list("A"), want[1:])
		void := want[4]
		equal(t, "the void", []string{void.Action, void.Player, void.Board, void.Source, void.Event}, []string{"void", "A", "arena", d.Source, d.ID})
		refused(t, errorOf(w.Action(ctx, "unknown")), api.ErrNotFound, "unknown")
		refused(t, errorOf(w.Ban(ctx, "")), api.ErrInvalid, "player")
		refused(t, errorOf(w.Remove(ctx, api.RemoveRequest{Player: "A", Board: "nowhere"})), api.ErrNotFound, "nowhere")
	})
}

func TestModerationOfAProlificPlayerSurvivesRestarts(t *testing.T) {
	storetest.Each(t, func(t *testing.T, b storetest.Backend) {
		count, open := sized(modest(b), 100_000, 1200), b.Place(t)
		w := newWorld(t, storetest.Open(t, open()))
		w.put("arena", api.BoardConfig{})
		batch := make([]events.Delivery, count)
		for i := range batch {
			batch[i] = w.score("A", i)
		}
		w.send(append(batch, w.score("B", -1))...)
		resumed := 0
		interrupted := func(action api.Action, err error) {
			t.Helper()
			must(t, err)
			if !action.Done {
				resumed++
			}
			must(t, errorOf(w.Maintain(ctx)))
			must(t, w.store.Close())
			w.restart(storetest.Open(t, open()))
			w.finish(action, nil)
		}
		runnerUp := fmt.Sprintf("1 A %d, 2 B -1", count-2)
		interrupted(w.Void(ctx, voidOf(batch[count-1])))
		w.expect(arena, runnerUp)
		interrupted(w.Ban(ctx, "A"))
		w.expect(arena, "1 B -1")
		interrupted(w.Unban(ctx, "A"))
		w.expect(arena, runnerUp)
		interrupted(w.Remove(ctx, api.RemoveRequest{Player: "A", Board: "arena"}))
		w.expect(arena, "1 B -1")
		interrupted(w.Erase(ctx, "A"))
		equal(t, "the history", w.history("A", "arena", 0), nil)
		if resumed == 0 && !modest(b).Cloud {
			t.Error("no action was left to resume, so restarts went untested")
		}
		w.expectSound()
	})
}

func TestHistoryExpiresWithoutChangingAScore(t *testing.T) {
	for operator, want := range map[string][2]string{
		"best": {"1 A 20", "1 A 9"}, "latest": {"1 A 20", "1 A 4"}, "sum": {"1 A 33", "1 A 13"},
	} {
		t.Run(operator, func(t *testing.T) {
			eachWorld(t, api.BoardConfig{Operator: operator, History: "2d"}, func(t *testing.T, w *world) {
				old := w.scores("A 9, A 4")
				w.send(old...)
				w.advance(5 * 24 * time.Hour)
				recent, timeless := w.score("A", 20), w.score("A", 50)
				timeless.Time = time.Time{}
				w.send(recent)
				w.settle()
				equal(t, "receipts left", len(w.records("Receipt")), 1)
				w.expect(arena, want[0])
				equal(t, "a replay, and an event without a time", w.send(old[0], timeless), "rejected rejected")
				refused(t, errorOf(w.Void(ctx, voidOf(old[0]))), api.ErrConflict, "history")

				// Keeping more from now on must not let what is forgotten count again.
				w.put("arena", api.BoardConfig{Operator: operator})
				equal(t, "a replay once history is off", w.send(old[0]), "rejected")
				equal(t, "an event without a time", w.send(timeless), "applied")
				w.finish(w.Void(ctx, voidOf(timeless)))

				w.finish(w.Void(ctx, voidOf(recent)))
				w.expect(arena, want[1])
				w.finish(w.Ban(ctx, "A"))
				w.finish(w.Unban(ctx, "A"))
				w.expect(arena, want[1])
				w.finish(w.Remove(ctx, api.RemoveRequest{Player: "A", Board: "arena"}))
				w.expect(arena, "")
				w.expectSound()
			})
		})
	}
}
