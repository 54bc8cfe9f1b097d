package pipeline

import (
	"fmt"
	"testing"
	"time"

	"github.com/scorerank/scorerank/events"
	"github.com/scorerank/scorerank/internal/codec"
	"github.com/scorerank/scorerank/store"
	"github.com/scorerank/scorerank/store/storetest"
)

func (w *world) counterReceipts() (n int) {
	w.t.Helper()
	w.must(w.store.View(w.ctx, func(snapshot *store.Snapshot) error {
		rows, err := snapshot.Match("CounterReceipt", nil, store.Range{}, 1000)
		n = len(rows)
		return err
	}))
	return n
}

func countAt(id string, at time.Time) events.Event {
	event := count(id, "kills", 1)
	event.Time = at
	return event
}

func TestCounterHistory(t *testing.T) {
	const history = 4 * time.Hour
	storetest.Each(t, func(t *testing.T, b storetest.Backend) {
		w := newWorld(t, b.Open(t), Options{CounterHistory: history})
		var old []events.Event
		for i := range 600 {
			old = append(old, countAt(fmt.Sprint(i), noon))
		}
		w.submit(old...)
		equal(t, "an event without a time", w.submit(count("timeless", "kills", 1)), []events.Outcome{events.Rejected})

		w.clock.advance(history)
		w.maintain()
		recent := countAt("recent", w.now())
		equal(t, "at the edge of the history", w.submit(old[0], countAt("edge", noon), recent),
			[]events.Outcome{events.Duplicate, events.Applied, events.Applied})

		w.clock.advance(history / 4)
		w.maintain()
		equal(t, "receipts", w.counterReceipts(), 1)
		want := []events.Outcome{events.Rejected, events.Duplicate}
		equal(t, "sent again", w.submit(old[0], recent), want)
		forgetful := newWorld(t, w.store, Options{Now: w.now})
		equal(t, "sent to an instance with no history", forgetful.submit(old[0], recent), want)
		equal(t, "total", w.total("kills"), "602")

		before := w.store.Usage()
		w.maintain()
		equal(t, "commits of an idle round", w.store.Usage().Since(before).Commits, 0)
	})
}

func TestACounterReceiptOfFormatOneIsKeptForAWholeHistory(t *testing.T) {
	storetest.Each(t, func(t *testing.T, b storetest.Backend) {
		w := newWorld(t, b.Open(t), Options{CounterHistory: time.Hour})
		event := countAt("1", noon.Add(events.MaxAhead))
		w.must(w.store.Transact(w.ctx, func(tx *store.Tx) error {
			value := codec.NewWriter(1)
			value.Int(1)
			tx.Put(store.Record{Key: store.Key{Kind: "CounterReceipt", Name: w.store.Hash("counter receipt", "kills", event.Source, event.ID)}, Value: value})
			return nil
		}))
		w.maintain()
		w.clock.advance(time.Hour + events.MaxAhead)
		w.maintain()
		equal(t, "within the history", w.submit(event), []events.Outcome{events.Duplicate})
		w.clock.advance(time.Hour)
		w.maintain()
		equal(t, "receipts", w.counterReceipts(), 0)
		equal(t, "past it", w.submit(event), []events.Outcome{events.Rejected})
	})
}
