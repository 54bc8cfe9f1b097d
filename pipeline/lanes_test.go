package pipeline

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/scorerank/scorerank/api"
	"github.com/scorerank/scorerank/events"
	"github.com/scorerank/scorerank/pipeline/internal/intake"
	"github.com/scorerank/scorerank/pipeline/internal/lanes"
	"github.com/scorerank/scorerank/store"
	"github.com/scorerank/scorerank/store/storetest"
)

func TestResultsKeepRequestOrderAcrossLanes(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.board("arena", api.BoardConfig{Shards: 4, Max: "100"})
		var batch []events.Event
		var want []events.Outcome
		for i := range 12 {
			player := fmt.Sprint("p", i)
			batch = append(batch, score("a", "arena", player, 9), count(player, "kills", 1), score("b", "arena", player, 3),
				score("a", "nowhere", player, 1), score("a", "arena", player, 50), score("c", "arena", player, 101))
			want = append(want, events.Applied, events.Applied, events.NotBetter, events.Rejected, events.Duplicate, events.Rejected)
		}
		batch = append(batch, events.Event{Source: "/test", ID: "s", Data: events.PeriodSealed{Board: "arena", Period: "2026"}})
		equal(t, "outcomes", w.submit(batch...), append(want, events.Rejected))
		equal(t, "letters, as the caller was told", len(w.letters()), 0)
		w.verify()
	})
}

func TestEventsWithoutATimeCountInOrderOfArrival(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.board("last", api.BoardConfig{Operator: "latest"})
		// The clock stands still and the ids fall, so only the stamps give this order.
		w.submit(score("z", "last", "a", 1), score("y", "last", "a", 2), score("z", "last", "b", 1))
		w.submit(score("x", "last", "b", 3))
		equal(t, "scores", w.scores(api.Table{Board: "last"}), map[string]events.Number{"a": "2", "b": "3"})
	})
}

func TestAKnownBoardIsRoutedWithoutARead(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		var lookups atomic.Int64
		w.lanes.Routes = lanes.NewRoutes(func(ctx context.Context, to lanes.Target) (lanes.Rules, error) {
			lookups.Add(1)
			return w.lanes.Targets.Rules(ctx, to)
		}, w.now)
		equal(t, "before the board exists", w.submit(score("1", "arena", "a", 5)), []events.Outcome{events.Rejected})
		w.board("arena", api.BoardConfig{})
		equal(t, "once it does", w.submit(score("1", "arena", "a", 5)), []events.Outcome{events.Applied})
		w.board("arena", api.BoardConfig{Max: "5", Shards: 3})
		equal(t, "under a new bound", w.submit(score("2", "arena", "a", 6)), []events.Outcome{events.Rejected})
		equal(t, "lookups", lookups.Load(), 1)
		w.clock.advance(5 * time.Second)
		w.submit(score("3", "arena", "a", 1))
		w.lanes.Wait()
		equal(t, "shards, once the route has expired", w.lanes.Routes.Shards("arena"), 3)
	})
}

func TestAnEventTooLargeForTheStoreIsRejected(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.board("arena", api.BoardConfig{})
		var largest int
		w.intercept(func(batch []events.Delivery) error {
			if largest = max(largest, len(batch)); slices.ContainsFunc(batch, func(d events.Delivery) bool { return d.ID == "e13" }) {
				return fmt.Errorf("%w: boom", store.ErrTooLarge)
			}
			return nil
		})
		results, err := w.Submit(w.ctx, crowd(30), SubmitOptions{})
		w.must(err)
		wantText(t, results[13].Reason, "boom")
		equal(t, "the others", slices.Delete(results, 13, 14), slices.Repeat([]events.Result{{Outcome: events.Applied}}, 29))
		w.submit(crowd(60)[20:]...)
		equal(t, "the next batch, which is not made smaller", largest, 40)

		w.deliver(w.message(score("e13", "arena", "p13", 1)))
		wantText(t, w.letters()[0].Reason, "boom")
	})
}

func TestALaneLearnsWhatFits(t *testing.T) {
	w := newWorld(t, storetest.Backend{}.Open(t), Options{})
	w.board("arena", api.BoardConfig{})
	var wasted int
	w.intercept(func(batch []events.Delivery) error {
		if len(batch) > 200 {
			wasted++
			return store.ErrTooLarge
		}
		return nil
	})
	equal(t, "outcomes", slices.Compact(w.submit(crowd(10_000)...)), []events.Outcome{events.Applied})
	if wasted > 8 {
		t.Errorf("%d attempts were too large", wasted)
	}
}

func TestAnOutageRejectsNothing(t *testing.T) {
	t.Parallel()
	faulty := storetest.NewFaulty(storetest.Backend{}.Driver(t), 1)
	w := newWorld(t, storetest.Open(t, faulty), Options{})
	w.board("arena", api.BoardConfig{})
	var attempts int
	w.intercept(func([]events.Delivery) error {
		attempts++
		return store.ErrUnavailable
	})
	faulty.SetRate(1)
	_, err := w.Submit(w.ctx, crowd(3000), SubmitOptions{})
	wantError(t, err, store.ErrUnavailable)
	equal(t, "attempts: one round, and no halving", attempts, 12)
}

func TestOverload(t *testing.T) {
	for name, limit := range map[string]intake.Load{"events": {Events: 5, Bytes: intake.MaxBytes}, "bytes": {Events: intake.MaxEvents, Bytes: 1000}} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, storetest.Backend{}.Open(t), Options{})
			w.intake = intake.New(limit)
			w.board("arena", api.BoardConfig{})
			_, open := w.hold()
			var senders sync.WaitGroup
			for i, size := range []int{1, events.MaxBatchEvents} {
				senders.Go(func() {
					if _, err := w.Submit(w.ctx, crowd(size), SubmitOptions{}); err != nil {
						t.Errorf("%d events, while there was room: %v", size, err)
					}
				})
				eventually(t, "the request to queue", func() bool { return w.intake.Depth() == int64(i+size) })
			}
			_, err := w.Submit(w.ctx, crowd(1), SubmitOptions{})
			wantError(t, err, api.ErrOverloaded)
			wantError(t, w.Deliver(w.ctx, Message{}), api.ErrOverloaded)
			brief, cancel := context.WithTimeout(w.ctx, time.Millisecond)
			defer cancel()
			wantError(t, w.intake.Await(brief, intake.Load{Events: 1}), context.DeadlineExceeded)

			open()
			w.must(w.intake.Await(w.ctx, intake.Load{Events: 1}))
			w.intake.Release(intake.Load{Events: 1})
			senders.Wait()
			equal(t, "events held", w.intake.Depth(), 0)
		})
	}
}

func TestCloseDrains(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.board("arena", api.BoardConfig{})
		entered, open := w.hold()
		caller, leave := context.WithCancel(w.ctx)
		left, closed := make(chan error), make(chan error)
		go func() {
			_, err := w.Submit(caller, crowd(20), SubmitOptions{})
			left <- err
		}()
		eventually(t, "the transaction", func() bool { return entered.Load() == 1 })
		leave()
		wantError(t, <-left, context.Canceled)

		w.intake.Close()
		go func() { closed <- w.Close(w.ctx) }()
		wantError(t, w.Deliver(w.ctx, Message{}), store.ErrUnavailable)
		open()
		w.must(<-closed)
		equal(t, "players", len(w.scores(api.Table{Board: "arena"})), 20)
	})
}

func TestCloseGivesUpUnacknowledged(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		entered, _ := w.hold()
		answered := make(chan error)
		go func() { answered <- w.Deliver(w.ctx, w.message(count("1", "kills", 1))) }()
		eventually(t, "the transaction", func() bool { return entered.Load() == 1 })
		over, cancel := context.WithCancel(w.ctx)
		cancel()
		wantError(t, w.Close(over), context.Canceled)
		wantError(t, <-answered, store.ErrUnavailable)
	})
}
