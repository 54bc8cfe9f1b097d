package leaderboard_test

import (
	"bytes"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/scorerank/scorerank/api"
	"github.com/scorerank/scorerank/events"
	"github.com/scorerank/scorerank/leaderboard"
	"github.com/scorerank/scorerank/leaderboard/internal/record"
	"github.com/scorerank/scorerank/leaderboard/internal/rules"
	"github.com/scorerank/scorerank/store"
	"github.com/scorerank/scorerank/store/backup"
	"github.com/scorerank/scorerank/store/storetest"
)

var summing = api.BoardConfig{Operator: "sum"}

func (w *world) tryRebuild(board string, config api.BoardConfig) error {
	_, _, err := w.RebuildBoard(ctx, board, config, false)
	return err
}

func (w *world) rebuildStatus(board string) api.Rebuild {
	w.t.Helper()
	status, err := w.Rebuild(ctx, board)
	must(w.t, err)
	return status
}

// rebuild carries a rebuild through.
func (w *world) rebuild(board string, config api.BoardConfig) {
	w.t.Helper()
	must(w.t, w.tryRebuild(board, config))
	equal(w.t, "the rebuild is done at once", w.rebuildStatus(board).Done, false)
	w.settle()
	if !w.rebuildStatus(board).Done { // It waits for a combined board.
		w.advance(time.Second)
		w.settle()
	}
	status := w.rebuildStatus(board)
	equal(w.t, "the rebuild's end", fmt.Sprint(status.Done, status.Problem), "true")
}

// rebuildUpToTheSwitch takes the steps that scan a small board.
func (w *world) rebuildUpToTheSwitch(config api.BoardConfig, steps int) {
	w.t.Helper()
	must(w.t, w.tryRebuild("arena", config))
	for range steps {
		must(w.t, errorOf(w.rebuildStep()))
	}
	equal(w.t, "the rebuild is done", w.rebuildStatus("arena").Done, false)
}

func (w *world) stored(kinds ...store.Kind) (count int) {
	w.t.Helper()
	must(w.t, w.store.View(ctx, func(snapshot *store.Snapshot) (err error) {
		for i := 0; i < len(kinds) && err == nil; i++ {
			err = record.EachNamed(snapshot, kinds[i], store.Range{}, func(store.Row) error { count++; return nil })
		}
		return err
	}))
	return count
}

func TestARebuildAddsPeriodsAndSegments(t *testing.T) {
	eachWorld(t, summing, func(t *testing.T, w *world) {
		polish := func(score events.Number) events.Delivery {
			return w.event(events.Score{Player: "A", Score: score, Attributes: map[string]string{"country": "POL"}})
		}
		old, today := backfilled(polish("1000"), "2026-06-06T12:00:00Z"), polish("5")
		w.send(old, today)
		w.play("B 1, C 2")
		page := w.page(api.EntriesQuery{Table: arena, Limit: 1})
		stamp, _, err := w.Stamp(ctx, arena)
		must(t, err)

		wider := api.BoardConfig{Operator: "sum", Periods: []string{"all", "weekly"}, Segments: []string{"country"}}
		refused(t, errorOf(w.PutBoard(ctx, "arena", wider)), api.ErrConflict, "rebuild=true")
		w.rebuild("arena", wider)
		equal(t, "the status", w.rebuildStatus("arena"), api.Rebuild{Done: true, Records: 4, Total: 4, Changes: []string{"periods", "segments"}})
		w.expect(arena, "1 A 1005, 2 C 2, 3 B 1")
		w.expect(during("weekly"), "1 A 5, 2 C 2, 3 B 1")
		w.expect(api.Table{Board: "arena", Segment: "country:POL"}, "1 A 1005")
		w.expectPeriods("all open 0, 2026-W52 open 0, 2026-W23 sealed 1")
		equal(t, "today's event again", w.send(today), "duplicate")
		w.finish(w.Void(ctx, voidOf(old)))
		w.expect(arena, "1 A 5, 2 C 2, 3 B 1")

		refused(t, errorOf(w.Entries(ctx, api.EntriesQuery{Table: arena, Cursor: page.Next})), api.ErrInvalid, "cursor")
		after, _, err := w.Stamp(ctx, arena)
		must(t, err)
		equal(t, "the stamp is the same", after == stamp, false)
		equal(t, "receipts and marks, once the old ones are freed", w.stored(record.KindReceipt, record.KindJournal), 4)
		w.expectSound()
	})
}

func TestARebuildKeepsModeration(t *testing.T) {
	eachWorld(t, api.BoardConfig{}, func(t *testing.T, w *world) {
		voided, inFlight := w.score("A", 99), w.score("B", 8)
		w.send(voided)
		w.play("A 10, A 30, B 7")
		w.finish(w.Void(ctx, voidOf(voided)))
		w.finish(w.Remove(ctx, api.RemoveRequest{Player: "B", Board: "arena"}))
		w.rebuild("arena", summing)
		equal(t, "an event from before the removal", w.send(inFlight), "voided")
		w.expect(arena, "1 A 40")
	})
}

func TestARebuildMovesDays(t *testing.T) {
	eachWorld(t, daily, func(_ *testing.T, w *world) {
		w.setClock("2026-12-23T23:30:00Z")
		w.play("A 1")
		w.rebuild("arena", api.BoardConfig{Periods: daily.Periods, Timezone: "Europe/Warsaw"})
		w.expect(during("2026-12-23"), "")
		w.expect(during("2026-12-24"), "1 A 1")
	})
}

func TestARebuildLeavesFinalPeriodsAlone(t *testing.T) {
	config := api.BoardConfig{Periods: daily.Periods, Final: "manual", Tiers: []api.Tier{{Name: "top", Ranks: 2, Reward: []byte("1")}}}
	eachWorld(t, config, func(t *testing.T, w *world) {
		days := []string{"2026-12-23", "2026-12-24", "2026-12-25"}
		for range days {
			w.play("A 5, A 5, B 7, guest 6")
			w.advance(24 * time.Hour)
		}
		claim := func(player, day, id string) error {
			return errorOf(w.Claim(ctx, api.ClaimRequest{Player: player, Board: "arena", Period: day, ID: id}))
		}
		must(t, errorOf(w.Finalize(ctx, "arena", days[0])))
		must(t, claim("B", days[0], "first"))
		w.finish(w.Merge(ctx, api.MergeRequest{Player: "guest", Into: "C"}))
		first := w.page(api.EntriesQuery{Table: during(days[0])})

		changed := config
		changed.Order = "asc"
		refused(t, w.tryRebuild("arena", changed), api.ErrConflict, "order: final periods that it would change: 1")
		changed.Order, changed.Periods = "", []string{"weekly"}
		refused(t, w.tryRebuild("arena", changed), api.ErrConflict, "periods: final ones that it would drop or move: 1")
		changed.Operator, changed.Periods = "sum", []string{"daily", "all"}
		w.rebuildUpToTheSwitch(changed, 2)
		must(t, errorOf(w.Finalize(ctx, "arena", days[1])))
		for range 3 { // It goes through the board again.
			must(t, errorOf(w.rebuildStep()))
		}
		must(t, claim("B", days[1], "meanwhile"))
		equal(t, "the rebuild is done", w.rebuildStatus("arena").Done, false)
		w.settle()

		equal(t, "the final day", w.page(api.EntriesQuery{Table: during(days[0])}), first)
		w.expect(during(days[1]), "1 B 7, 2 C 6, 3 A 5")
		w.expect(during(days[2]), "1 A 10, 2 B 7, 3 C 6")
		w.expect(during("all"), "1 A 30, 2 B 21, 3 C 18")
		w.expectPeriods("all open 0, 2026-12-26 open 0, 2026-12-25 sealed 4, 2026-12-24 final 3, 2026-12-23 final 1")
		for _, day := range days[:2] {
			refused(t, claim("B", day, "again"), api.ErrConflict, "claimed")
		}
		must(t, claim("guest", days[0], "late"))
		w.expectSound()
	})
}

func TestARebuildLeavesFinalTeamsAndErasedPlacesAlone(t *testing.T) {
	config := api.BoardConfig{Periods: daily.Periods, Final: "1h", Segments: []string{"clan"}, Follows: []string{"clan"}, Teams: map[string]api.Teams{"clan": {}}}
	eachWorld(t, config, func(t *testing.T, w *world) {
		for i, player := range []string{"A", "A", "B", "C", "C"} {
			w.send(w.event(events.Score{Player: player, Score: events.Int(int64(1 + i)), Attributes: map[string]string{"clan": fmt.Sprint(i % 2)}}))
		}
		w.advance(24 * time.Hour)
		w.settle()
		w.finish(w.Ban(ctx, "A"))
		w.finish(w.Erase(ctx, "B"))
		summed := config
		summed.Operator = "sum"
		w.rebuildUpToTheSwitch(summed, 2)
		w.finish(w.Erase(ctx, "C"))
		w.send(backfilled(w.score("A", 1), "2026-12-23T13:00:00Z"))
		before := w.allTables("arena")
		equal(t, "the number of tables", len(before), 4)
		w.settle()
		equal(t, "the rebuild's problem", w.rebuildStatus("arena").Problem, "")
		equal(t, "the tables", w.allTables("arena"), before)
		w.expectSound()
	})
}

func TestARebuildRefusesWhatEventsCannotGive(t *testing.T) {
	eachWorld(t, api.BoardConfig{Decimals: 3}, func(t *testing.T, w *world) {
		misfits := w.scores("A 1.234/7, B 2.25/8")
		w.send(misfits...)
		w.play("C 2.5/3, D 2.5/4")
		coarser := api.BoardConfig{Decimals: 1, Tiebreak: "desc"}
		refused(t, w.tryRebuild("arena", coarser), api.ErrConflict, "decimals: events whose score does not fit 1: 2")
		refused(t, w.tryRebuild("arena", api.BoardConfig{Decimals: 3, Tiebreaks: []api.Tiebreak{{Name: "time"}}}), api.ErrConflict, `events without "time": 4`)
		refused(t, w.tryRebuild("arena", api.BoardConfig{Decimals: 3, Periods: daily.Periods, League: &api.League{Size: 5}}), api.ErrConflict, "league")
		for _, d := range misfits {
			w.finish(w.Void(ctx, voidOf(d)))
		}

		w.rebuildUpToTheSwitch(coarser, 1)
		without := w.score("E", 1)
		equal(t, "an event that only the old config takes", w.send(without), "applied")
		w.settle()
		if problem := w.rebuildStatus("arena").Problem; !strings.Contains(problem, "tiebreak: events without one") {
			t.Fatalf("the rebuild ended with %q", problem)
		}
		w.expect(arena, "1 C 2.5, 1 D 2.5, 3 E 1")
		w.finish(w.Void(ctx, voidOf(without)))
		w.rebuild("arena", coarser)
		w.expect(arena, "1 D 2.5/4, 2 C 2.5/3")
	})
}

func TestARebuildNeedsOnlyTheHistoryThatItUses(t *testing.T) {
	config := api.BoardConfig{Operator: "sum", History: "10d", Attempts: 3}
	eachWorld(t, config, func(t *testing.T, w *world) {
		w.play("A 1, A 2, B 5")
		w.advance(20 * 24 * time.Hour)
		w.play("A 4, A 8")
		w.settle()
		changed := config
		changed.Operator = "best"
		refused(t, w.tryRebuild("arena", changed), api.ErrConflict, "operator: players with events that history has deleted: 2")
		changed.Operator, changed.Periods = "sum", []string{"all", "daily"}
		refused(t, w.tryRebuild("arena", changed), api.ErrConflict, "periods: players with events that history has deleted: 2")
		changed.Retention = "5d"
		w.rebuild("arena", changed)
		w.expect(arena, "1 A 7, 2 B 5")
		w.expect(during("daily"), "1 A 12")
		w.expectSound()
	})
}

func TestABoardWithoutEventsTakesAnyChange(t *testing.T) {
	eachWorld(t, api.BoardConfig{}, func(t *testing.T, w *world) {
		admin, changed := leaderboard.New(w.store, w.options), false
		// A batch reads the clock between its board and its transaction.
		w.options.Now = func() time.Time {
			if !changed {
				changed = true
				must(t, errorOf(admin.PutBoard(ctx, "arena", api.BoardConfig{Operator: "sum", Order: "asc"})))
			}
			return w.now()
		}
		w.restart(w.store)
		w.play("A 1, A 2, B 2")
		w.expect(arena, "1 B 2, 2 A 3")
	})
}

func TestARebuildLeavesAWholeBoardWhateverComes(t *testing.T) {
	storetest.Each(t, func(t *testing.T, b storetest.Backend) {
		driver := b.Driver(t)
		w := newWorld(t, storetest.Open(t, driver))
		w.put("arena", api.BoardConfig{})
		w.play("A 1, A 2")
		w.rebuildUpToTheSwitch(summing, 1)
		must(t, w.tryRebuild("arena", summing))
		w.put("arena", api.BoardConfig{}) // As a restart does.
		refused(t, w.tryRebuild("arena", daily), api.ErrConflict, "is being rebuilt")
		refused(t, errorOf(w.PutBoard(ctx, "arena", api.BoardConfig{Max: "9"})), api.ErrConflict, "is being rebuilt")
		equal(t, "the standings meanwhile", len(w.standings("A", 10)), 1)

		var written bytes.Buffer
		must(t, backup.Write(ctx, driver, &written))
		file, err := backup.Open(ctx, &written)
		must(t, err)
		target := storetest.Backend{}.Driver(t)
		must(t, errors.Join(file.Restore(ctx, target, backup.Options{}), file.Close()))
		copied := newWorld(t, storetest.Open(t, target))
		copied.advance(time.Minute)
		copied.settle()
		copied.expect(arena, "1 A 3")

		must(t, w.GiveUpRebuild(ctx, "arena"))
		w.settle()
		w.expect(arena, "1 A 2")
		equal(t, "records after giving up", w.stored(record.KindReceipt, record.KindEntry), 3)

		w.rebuildUpToTheSwitch(summing, 1)
		must(t, w.DeleteBoard(ctx, "arena"))
		w.settle()
		equal(t, "records after the deletion", w.stored(record.KindReceipt, record.KindEntry, record.KindJournal), 0)
	})
}

func TestDeletingARebuiltBoardLeavesNothing(t *testing.T) {
	eachWorld(t, api.BoardConfig{}, func(t *testing.T, w *world) {
		all := func() map[store.Kind]int {
			for range 2 { // A purge has a second pass, and the other jobs end when they are next due.
				w.advance(8 * 24 * time.Hour)
				w.settle()
			}
			kinds, err := record.View(ctx, w.store, (*store.Snapshot).Kinds)
			must(t, err)
			counts := map[store.Kind]int{}
			for _, kind := range kinds {
				if n := w.stored(kind); n > 0 && kind != record.KindAction {
					counts[kind] = n
				}
			}
			return counts
		}
		w.play("p0 1, p1 1, p2 1")
		must(t, w.DeleteBoard(ctx, "arena"))
		before := all()
		config := api.BoardConfig{
			Periods: []string{"weekly"}, Ranking: "dense", Shards: 3, Segments: []string{"clan"}, Teams: map[string]api.Teams{"clan": {}},
			League: &api.League{Size: 2}, Feed: &api.Feed{Top: 1, Keep: "100d"},
		}
		w.put("arena", config)
		for lane, operator := range []string{"sum", "latest", "best"} {
			must(t, errorOf(w.apply(lane, []events.Delivery{w.event(events.Score{Player: fmt.Sprint("p", lane), Score: "1", Attributes: map[string]string{"clan": "x"}})})))
			config.Operator, config.Shards = operator, 3-lane
			if lane < 2 {
				w.rebuild("arena", config)
			}
		}
		w.rebuildUpToTheSwitch(config, 1)
		must(t, w.DeleteBoard(ctx, "arena"))
		equal(t, "the records of each kind", all(), before)
	})
}

// filling is a driver whose disk is full once its room for commits is used up.
type filling struct {
	store.Driver
	room *atomic.Int64
}

func (f filling) Update(ctx context.Context, options store.UpdateOptions, decide func(store.Reader) ([]store.Write, error)) error {
	if f.room.Add(-1) < 0 {
		return errors.New("the disk is full")
	}
	return f.Driver.Update(ctx, options, decide)
}

func TestAFullDiskAtAnyStepOfARebuildLeavesAWholeBoard(t *testing.T) {
	storetest.Each(t, func(t *testing.T, b storetest.Backend) {
		for commits, switched := int64(0), false; !switched; commits++ {
			var room atomic.Int64
			room.Store(math.MaxInt64)
			w := newWorld(t, storetest.Open(t, filling{b.Driver(t), &room}))
			w.put("arena", api.BoardConfig{})
			w.play("A 1, A 2")
			must(t, w.tryRebuild("arena", summing))

			room.Store(commits)
			for more, err := true, error(nil); more && err == nil; {
				more, err = w.rebuildStep()
			}
			status := w.rebuildStatus("arena")
			switched = status.Done
			equal(t, "the rebuild's problem", status.Problem, "")
			w.expect(arena, map[bool]string{false: "1 A 2", true: "1 A 3"}[switched])

			room.Store(math.MaxInt64)
			w.advance(time.Minute)
			w.settle()
			w.expect(arena, "1 A 3")
			w.expectSound()
		}
	})
}

func TestAnErasureDoesNotWaitForARebuild(t *testing.T) {
	eachWorld(t, api.BoardConfig{}, func(t *testing.T, w *world) {
		w.send(w.event(events.Score{Player: "A", Score: "1", Metadata: []byte(`"secret"`)}), w.score("B", 1))
		w.rebuildUpToTheSwitch(summing, 1)
		action, err := w.Erase(ctx, "A")
		equal(t, "the erasure, of an entry and a receipt", fmt.Sprint(action.Done, action.Records, err), "true 2 <nil>")
		w.expectNoSecret()
		w.settle()
		w.expect(arena, "1 B 1")
		w.expectSound()
	})
}

func (w *world) expectNoSecret() {
	w.t.Helper()
	must(w.t, w.store.View(ctx, func(snapshot *store.Snapshot) error {
		check := func(row store.Row) error {
			equal(w.t, "a record has the metadata", bytes.Contains(row.Value, []byte("secret")), false)
			return nil
		}
		must(w.t, record.EachNamed(snapshot, record.KindEntry, store.Range{}, check))
		return record.EachNamed(snapshot, record.KindReceipt, store.Range{}, check)
	}))
}

// A step may have read its players before its transaction. Here each of them changes in between.
func TestPlayersChangeUnderARebuildsStep(t *testing.T) {
	storetest.Each(t, func(t *testing.T, b storetest.Backend) {
		script := storetest.NewScript(b.Driver(t))
		w := newWorld(t, storetest.Open(t, script))
		w.put("arena", api.BoardConfig{})
		restating := api.BoardConfig{Operator: "sum", Decimals: 1} // The step writes the receipts too.
		w.put("twin", restating)
		both := func(batch ...events.Delivery) {
			w.send(batch...)
			w.send(addressed("twin", slices.Clone(batch))...)
		}
		const changes = 5
		players, rounds := sized(b, 100, changes), sized(b, 2*record.ScanPage/100, 2)
		var history []events.Delivery
		for i := range players * rounds {
			score := events.Score{Player: fmt.Sprint("p", i%players), Score: events.Int(int64(i + 1))}
			if i%changes == 0 {
				score.Metadata = []byte(`"secret"`)
			}
			history = append(history, w.event(score))
		}
		both(history...)
		w.rebuildUpToTheSwitch(restating, sized(b, 1, 0))

		hold := script.Hold(t, storetest.BeforeStart, storetest.Writes(record.KindReceipt))
		stepped := storetest.Go(t, func() error { return errorOf(w.rebuildStep()) })
		hold.Await()
		for i := range players {
			switch id, void := fmt.Sprint("p", i), voidOf(history[i]); i % changes {
			case 0:
				must(t, errorOf(w.Erase(ctx, id)))
			case 1:
				both(w.score(id, 7))
			case 2:
				must(t, errorOf(w.Ban(ctx, id)))
			case 3:
				must(t, errorOf(w.Void(ctx, void)))
				void.Board = "twin"
				must(t, errorOf(w.Void(ctx, void)))
			default:
				must(t, errorOf(w.Merge(ctx, api.MergeRequest{Player: id, Into: fmt.Sprint("account", i)})))
			}
		}
		w.settleOthers()
		hold.Release()
		must(t, stepped())
		w.expectNoSecret()
		w.settle()
		equal(t, "the rebuild is done", w.rebuildStatus("arena").Done, true)
		equal(t, "the tables", w.allTables("arena"), w.allTables("twin"))
		w.expectSound()
	})
}

func TestATemplateRebuildsItsBoards(t *testing.T) {
	eachWorld(t, api.BoardConfig{}, func(t *testing.T, w *world) {
		w.put("laps.*", api.BoardConfig{})
		w.put("laps.own", api.BoardConfig{})
		play := func(board string) { w.send(addressed(board, w.scores("A 1, A 2"))...) }
		for _, board := range []string{"laps.spa", "laps.own", "laps.monza", "laps.free"} {
			play(board)
		}
		w.rebuild("laps.free", api.BoardConfig{Order: "asc"})
		must(t, w.tryRebuild("laps.*", summing))
		for range 4 {
			must(t, errorOf(w.rebuildStep()))
		}
		play("laps.a-new-one")
		equal(t, "a board's rebuild is done", w.rebuildStatus("laps.spa").Done, false)
		refused(t, w.tryRebuild("laps.spa", daily), api.ErrConflict, "is being rebuilt")
		w.expect(api.Table{Board: "laps.monza"}, "1 A 2")
		w.settle()
		for board, want := range map[string]string{"spa": "3", "monza": "3", "a-new-one": "3", "own": "2", "free": "1"} {
			w.expect(api.Table{Board: "laps." + board}, "1 A "+want)
		}
		w.expectSound()
	})
}

func TestNewBoardsDoNotHoldUpTheirTemplatesRebuild(t *testing.T) {
	eachWorld(t, api.BoardConfig{}, func(t *testing.T, w *world) {
		w.put("laps.*", api.BoardConfig{})
		w.send(addressed("laps.9", w.scores("A 1, A 2"))...)
		must(t, w.tryRebuild("laps.*", summing))
		for _, board := range []string{"laps.8", "laps.7", "laps.6"} { // Each sorts before those that the job has been through.
			must(t, errorOf(w.rebuildStep()))
			w.send(addressed(board, w.scores("A 1, A 2"))...)
		}
		equal(t, "the rebuild is done", w.rebuildStatus("laps.*").Done, true)
		w.expect(api.Table{Board: "laps.8"}, "1 A 3")
		w.expectSound()
	})
}

// The board takes several steps, and one player more than a transaction can write.
func TestABusyBoardIsRebuilt(t *testing.T) {
	storetest.Each(t, func(t *testing.T, b storetest.Backend) {
		w := newWorld(t, b.Open(t))
		w.put("arena", api.BoardConfig{Shards: 2})
		players, own := sized(modest(b), 1500, 20), sized(modest(b), 9000, 10)
		w.fill(players, func(int) int { return 1 })
		var batch []events.Delivery
		for range own {
			batch = append(batch, w.score("prolific", 1))
		}
		w.send(batch...)
		must(t, w.tryRebuild("arena", api.BoardConfig{Operator: "sum", Periods: []string{"all", "daily"}, Shards: 2}))
		var group errgroup.Group
		group.SetLimit(sized(b, 3, 1))
		const rounds = 3
		for lane := range 2 {
			batch = nil
			for i := range rounds * players {
				batch = append(batch, w.score(fmt.Sprint("p", i%players), 1))
			}
			sender := writer{lane: lane, batches: slices.Collect(slices.Chunk(batch, max(players, 200)/5))}
			group.Go(func() error { return (&game{world: w}).write("arena", sender) })
		}
		group.Go(func() (err error) {
			for more := true; more && err == nil; {
				more, err = w.rebuildStep()
			}
			return nil // A step that loses too often is put off.
		})
		must(t, group.Wait())
		w.advance(time.Minute)
		w.settle()
		entries := w.export(during("daily"))
		equal(t, "the table", fmt.Sprint(len(entries), " ", entries[0].Score, " ", entries[1].Score, " ", entries[players].Rank), fmt.Sprint(players+1, " ", own, " ", 1+2*rounds, " 2"))
		w.expectSound()
	})
}

// A page of receipts ends with a player, who has more by the time that the next page is read.
func TestAScanDoesNotMeetAPlayerTwice(t *testing.T) {
	w := embeddedWorld(t)
	w.put("arena", summing)
	const players = record.ScanPage + 1
	rounds := 0
	play := func() {
		w.fill(players, func(int) int { return 1 })
		rounds++
	}
	play()
	for cursor, first := "", true; first || cursor != ""; first = false {
		part, err := w.Verify(ctx, cursor, false)
		must(t, err)
		equal(t, "what Verify finds", part.Faults, nil)
		if cursor = part.Next; rounds < 5 {
			play()
		}
	}
	w.rebuildUpToTheSwitch(api.BoardConfig{Operator: "sum", Order: "asc"}, 1)
	w.advance(time.Minute)
	status := w.rebuildStatus("arena")
	equal(t, "the seconds left", status.Seconds, 60*(status.Total-status.Records)/status.Records)
	play()
	play()
	w.settle()
	equal(t, "the lowest score", w.page(api.EntriesQuery{Table: arena, Limit: 1}).Entries[0].Score, events.Int(int64(rounds)))
}

// interposing is a driver that calls a function once, before the next transaction.
type interposing struct {
	store.Driver
	next atomic.Pointer[func()]
}

func (d *interposing) Update(ctx context.Context, options store.UpdateOptions, decide func(store.Reader) ([]store.Write, error)) error {
	if before := d.next.Swap(nil); before != nil {
		(*before)()
	}
	return d.Driver.Update(ctx, options, decide)
}

// eachInterposed gives a test the means to act between what a caller reads first and its transaction.
func eachInterposed(t *testing.T, test func(w *world, b storetest.Backend, interpose func(func()))) {
	storetest.Each(t, func(t *testing.T, b storetest.Backend) {
		driver := &interposing{Driver: b.Driver(t)}
		w := newWorld(t, storetest.Open(t, driver))
		w.put("arena", api.BoardConfig{})
		test(w, b, func(act func()) { driver.next.Store(&act) })
	})
}

func TestABatchFollowsAScanThatHasMovedOn(t *testing.T) {
	eachInterposed(t, func(w *world, _ storetest.Backend, interpose func(func())) {
		w.play("A 1, B 2, C 3")
		must(w.t, w.tryRebuild("arena", summing))
		w.play("C 1")
		interpose(func() { must(w.t, errorOf(w.rebuildStep())) })
		must(w.t, errorOf(w.Apply(ctx, "arena", 0, w.scores("A 10, B 10, C 10")))) // It makes one attempt.
		w.settle()
		w.expect(arena, "1 C 14, 2 B 12, 3 A 11")
	})
}

func TestAScansLastPageTakesInANewcomerPastItsLastPlayer(t *testing.T) {
	eachInterposed(t, func(w *world, b storetest.Backend, interpose func(func())) {
		hashedTo := func(first byte) (id string) {
			for i := 0; id == "" || record.HashPlayer(w.store, id)[0] != first; i++ {
				id = fmt.Sprint("p", i)
			}
			return id
		}
		early, batch := hashedTo(1), []events.Delivery{w.score(hashedTo(3), 5)}
		for range sized(b, record.ScanPage, 1) {
			batch = append(batch, w.score(early, 1))
		}
		w.send(batch...)
		w.rebuildUpToTheSwitch(summing, sized(b, 1, 0))
		interpose(func() { w.send(w.score(hashedTo(200), 7)) })
		must(w.t, w.StepRebuild(ctx, "arena"))
		w.settle()
		equal(w.t, "the players", len(w.export(arena)), 3)
	})
}

func TestAScanWritesALargePlayerOnceThoughStepsOverlap(t *testing.T) {
	eachInterposed(t, func(w *world, b storetest.Backend, interpose func(func())) {
		var batch []events.Delivery
		for i := range sized(modest(b), 4600, 5) { // These tables take three transactions.
			batch = append(batch, w.event(events.Score{Player: "A", Score: "1", Attributes: map[string]string{"map": fmt.Sprint(i)}}))
		}
		w.send(batch...)
		w.rebuildUpToTheSwitch(api.BoardConfig{Segments: []string{"map"}}, 1)
		interpose(func() { must(w.t, w.StepRebuild(ctx, "arena")) })
		must(w.t, w.StepRebuild(ctx, "arena"))
		w.settle()
		w.expectSound()
	})
}

func TestRebuildsHaveALimit(t *testing.T) {
	w := embeddedWorld(t)
	configs := []api.BoardConfig{summing, {}}
	for i := range rules.MaxGeneration {
		w.put("arena", configs[i%2])
	}
	w.play("A 1, A 2")
	w.rebuild("arena", configs[1])
	refused(t, w.tryRebuild("arena", summing), api.ErrConflict, "limit of 255 rebuilds")
	w.expect(arena, "1 A 2")
}

// Receipts are most of a board.
func TestARebuildWritesOnlyTheReceiptsThatDiffer(t *testing.T) {
	eachWorld(t, api.BoardConfig{}, func(t *testing.T, w *world) {
		w.play("A 5, A 3")
		receipts := w.records(record.KindReceipt)
		w.rebuild("arena", api.BoardConfig{Operator: "sum", Order: "asc", Segments: []string{"country"}})
		equal(t, "the receipts", w.records(record.KindReceipt), receipts)
		equal(t, "the history", w.outcomes("A"), []events.Outcome{events.Applied, events.Applied})
		w.expect(arena, "1 A 8")
	})
}

func TestWhatARebuildRestatedDoesNotOutlastGivingUp(t *testing.T) {
	eachWorld(t, summing, func(t *testing.T, w *world) {
		first := w.score("A", 5)
		w.send(first, w.score("A", 3))
		scores := func() (all []events.Number) {
			page, err := w.History(ctx, "A", "arena", "", 0)
			must(t, err)
			for _, e := range page.Events {
				all = append(all, e.Score)
			}
			slices.Sort(all)
			return all
		}
		w.rebuildUpToTheSwitch(api.BoardConfig{Operator: "sum", Decimals: 2, Periods: []string{"daily"}}, 1)
		w.play("A 1")
		must(t, w.GiveUpRebuild(ctx, "arena"))
		equal(t, "the history after giving up", scores(), []events.Number{"1", "3", "5"})
		w.rebuild("arena", api.BoardConfig{Operator: "sum", Order: "asc"})
		equal(t, "the history after another rebuild", scores(), []events.Number{"1", "3", "5"})
		w.rebuild("arena", api.BoardConfig{Operator: "sum", Decimals: 1})
		w.rebuild("arena", api.BoardConfig{Operator: "sum", Decimals: 1, Order: "asc"})
		w.finish(w.Void(ctx, voidOf(first)))
		w.expect(arena, "1 A 4")
		w.expectSound()
	})
}

// Lanes that all wrote one record would wait for each other.
func TestBatchesLeaveASuccessorsPeriodsAndSegmentsAlone(t *testing.T) {
	storetest.Each(t, func(t *testing.T, b storetest.Backend) {
		script := storetest.NewScript(b.Driver(t))
		w := newWorld(t, storetest.Open(t, script))
		w.put("arena", summing)
		play := func() {
			w.send(w.event(events.Score{Player: "A", Score: "1", Attributes: map[string]string{"country": "POL"}}))
		}
		play()
		w.rebuildUpToTheSwitch(api.BoardConfig{Operator: "sum", Periods: []string{"all", "yearly"}, Segments: []string{"country"}}, 1)
		play()
		watched := script.Hold(t, storetest.BeforeCommit, func(u storetest.Update) bool {
			equal(t, "the batch writes a period or a segment", storetest.Writes(record.KindPeriod)(u) || storetest.Writes(record.KindSegment)(u), false)
			return true
		})
		watched.Release()
		play()
		watched.Await()
		w.settle()
		w.expect(api.Table{Board: "arena", Period: "yearly", Segment: "country:POL"}, "1 A 3")
		w.expectSound()
	})
}

func TestWritersKeepARebuildGoing(t *testing.T) {
	w := embeddedWorld(t)
	w.put("arena", api.BoardConfig{})
	w.fill(1000, func(int) int { return 1 })
	must(t, w.tryRebuild("arena", summing))
	for range 10 {
		w.fill(1000, func(int) int { return 1 })
	}
	status := w.rebuildStatus("arena")
	equal(t, "the scan has gone on without its job", status.Records > 4000, true)
	equal(t, "the total has grown with the board", status.Total > status.Records, true)
	w.settle()
	equal(t, "the last rank", w.export(arena)[999].Rank, 1)
}

func TestARebuildKeepsToTheLimitOfSegmentValues(t *testing.T) {
	eachWorld(t, api.BoardConfig{}, func(t *testing.T, w *world) {
		w.LimitSegments(2)
		for _, country := range []string{"POL", "USA", "JPN"} {
			w.send(w.event(events.Score{Player: "A", Score: "1", Attributes: map[string]string{"country": country}}))
		}
		must(t, w.tryRebuild("arena", api.BoardConfig{Segments: []string{"country"}}))
		w.settle()
		equal(t, "the problem", w.rebuildStatus("arena").Problem, `board "arena" cannot be rebuilt so: segments: values of "country", which may have 2: at least 3`)
	})
}

func TestALeagueChangesFromItsNextPeriod(t *testing.T) {
	league := func(operator string, size, promote int, divisions ...string) api.BoardConfig {
		return api.BoardConfig{Operator: operator, Periods: daily.Periods, Retention: "3d", League: &api.League{Size: size, Promote: promote, Divisions: divisions}}
	}
	eachWorld(t, league("best", 9, 0), func(t *testing.T, w *world) {
		seats := func(period string) (all string) {
			for _, player := range []string{"A", "B", "C"} {
				g, err := w.Group(ctx, api.GroupQuery{Board: "arena", Period: period, Player: player})
				must(t, err)
				all += g.Group + " "
			}
			return all
		}
		nextDay := func() {
			w.advance(24 * time.Hour)
			w.play("A 3, B 2, C 1")
			w.settle()
		}
		w.put("arena", league("best", 3, 1, "bronze", "gold"))
		w.play("A 4, B 3")
		w.put("arena", league("best", 2, 2, "wood", "bronze", "silver", "gold"))
		w.play("C 2, B 3")
		const first = "bronze-1-1 bronze-1-1 bronze-1-1 "
		equal(t, "today's seats", seats("daily"), first)
		refused(t, w.tryRebuild("arena", league("best", 2, 2, "gold")), api.ErrConflict, "can only be added")
		w.rebuild("arena", league("sum", 2, 2, "wood", "bronze", "silver", "gold"))
		equal(t, "the seats after a rebuild", seats("daily"), first)
		nextDay()
		equal(t, "the next day's", seats("daily")+seats("daily/previous"), "bronze-1-1 gold-1-1 bronze-1-1 "+first)
		w.rebuild("arena", league("best", 2, 2, "wood", "bronze", "silver", "gold"))
		nextDay()
		equal(t, "the third day's", seats("daily"), "silver-1-1 gold-1-1 silver-1-1 ")
		w.expectSound()
		w.advance(9 * 24 * time.Hour)
		w.settle()
		equal(t, "seats past retention", w.stored(record.KindSeat, record.KindGroup), 0)
		must(t, w.DeleteBoard(ctx, "arena"))
		w.settle()
		equal(t, "careers after the deletion", w.stored(record.KindCareer), 0)
	})
}

func TestExportedEventsGiveTheSameTables(t *testing.T) {
	config := api.BoardConfig{Operator: "sum", Periods: daily.Periods, Attempts: 2, Tiebreak: "asc", Decimals: 1}
	eachWorld(t, config, func(t *testing.T, w *world) {
		voided, late := w.score("A", 99), w.score("B", 50)
		late.Time = late.Time.Add(-48 * time.Hour)
		w.send(voided, late, w.event(events.Score{Player: "A", Score: "7", Extra: true, Metadata: []byte(`{"a":1}`)}))
		w.play("A 1.5/2, guest 2/1, A 4/1, B 3/1, gone 9/9")
		w.finish(w.Void(ctx, voidOf(voided)))
		w.finish(w.Merge(ctx, api.MergeRequest{Player: "guest", Into: "A"}))
		w.finish(w.Erase(ctx, "gone"))
		w.advance(72 * time.Hour)
		w.put("copy", config)
		var all []events.Delivery
		must(t, w.Events(ctx, "arena", func(e events.Event) error {
			all = append(all, events.Delivery{Event: e, Published: w.now(), Backfill: true})
			return e.Validate()
		}))
		w.send(addressed("copy", all)...)
		w.expect(during("2026-12-23"), "1 A 10.5/3, 2 B 3/1")
		equal(t, "the copy", w.allTables("copy"), w.allTables("arena"))
	})
}

func TestAVoidWithoutAPlayerIsForAll(t *testing.T) {
	eachWorld(t, summing, func(t *testing.T, w *world) {
		const players = 3
		w.play("p0 1, p1 2")
		match := w.scores("p0 10, p1 10, guest 10")
		for i := range match {
			match[i].ID = "match"
		}
		w.send(match...)
		w.finish(w.Merge(ctx, api.MergeRequest{Player: "guest", Into: "p0"}))
		request := api.VoidRequest{Board: "arena", Source: "/match", ID: "match"}
		equal(t, "entries changed", w.finish(w.Void(ctx, request)).Records, players)
		w.expect(arena, "1 p1 2, 2 p0 1")
		equal(t, "the match again", w.send(match...), "duplicate duplicate duplicate")
		request.ID = "another"
		refused(t, errorOf(w.Void(ctx, request)), api.ErrNotFound, "no player has")
	})
}

func TestAVoidForAllTakesSeveralSteps(t *testing.T) {
	w := embeddedWorld(t)
	w.put("arena", summing)
	var match []events.Delivery
	for i := range 230 {
		match = append(match, w.score(fmt.Sprint("p", i), 1))
		match[i].ID = "match"
	}
	w.send(match...)
	equal(t, "entries changed", w.finish(w.Void(ctx, api.VoidRequest{Board: "arena", Source: "/match", ID: "match"})).Records, 230)
	w.expect(arena, "")
}

func TestBaseballIsRebuiltToYearlySumsByCountry(t *testing.T) {
	file, err := os.ReadFile("../../shared/data/baseball_batting.csv")
	if err != nil {
		t.Skip("the shared data is absent")
	}
	rows, err := csv.NewReader(bytes.NewReader(file)).ReadAll()
	must(t, err)
	w := embeddedWorld(t)
	w.put("arena", api.BoardConfig{})
	var all []events.Delivery
	sums := map[api.Table]map[string]int{}
	add := func(table api.Table, id string, score int) {
		if sums[table] == nil {
			sums[table] = map[string]int{}
		}
		sums[table][id] += score
	}
	for _, row := range rows[1:] {
		cell := func(column string) string { return row[slices.Index(rows[0], column)] }
		player, year, country := cell("player_id"), cell("year"), cell("country")
		hits, err := strconv.Atoi(cell("hits"))
		must(t, err)
		d := w.event(events.Score{Player: player, Score: events.Int(int64(hits)), Attributes: map[string]string{"country": country}})
		all = append(all, backfilled(d, year+"-07-01T00:00:00Z"))
		add(during(year), player, hits)
		if country != "" {
			add(api.Table{Board: "arena", Period: year, Segment: "country:" + country}, player, hits)
			add(api.Table{Board: "arena", Period: year, Teams: "country"}, country, hits)
		}
	}
	w.send(all...)
	w.rebuild("arena", api.BoardConfig{Operator: "sum", Periods: []string{"yearly"}, Segments: []string{"country"}, Teams: map[string]api.Teams{"country": {}}})
	for table, want := range sums {
		entries := w.export(table)
		equal(t, fmt.Sprint("the size of ", table), len(entries), len(want))
		ahead := 0
		for i, e := range entries {
			if want[e.Player] != want[entries[ahead].Player] {
				ahead = i
			}
			if string(e.Score) != strconv.Itoa(want[e.Player]) || e.Rank != int64(ahead+1) || i > 0 && want[e.Player] > want[entries[i-1].Player] {
				t.Fatalf("%v: got %+v; want score %d and rank %d", table, e, want[e.Player], ahead+1)
			}
		}
	}
}
