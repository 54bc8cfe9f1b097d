package pipeline

import (
	"errors"
	"slices"
	"testing"

	"github.com/scorerank/scorerank/api"
	"github.com/scorerank/scorerank/events"
	"github.com/scorerank/scorerank/store"
)

// damage overwrites the records of a kind, and returns a
// function that puts them back.
func (w *world) damage(kind store.Kind) (mend func()) {
	w.t.Helper()
	var records []store.Record
	w.must(w.store.View(w.ctx, func(snapshot *store.Snapshot) (err error) {
		records, err = snapshot.Records(kind, store.Range{}, 100)
		return err
	}))
	if len(records) == 0 {
		w.t.Fatalf("there is no %s to damage", kind)
	}
	put := func(value func(store.Record) []byte) {
		w.must(w.store.Transact(w.ctx, func(tx *store.Tx) error {
			for _, r := range records {
				r.Value = value(r)
				tx.Put(r)
			}
			return nil
		}))
	}
	put(func(store.Record) []byte { return []byte{0xff, 0xff, 0xff} })
	return func() { put(func(r store.Record) []byte { return r.Value }) }
}

func wantServerFault(t *testing.T, err error) {
	t.Helper()
	for _, class := range []error{nil, api.ErrInvalid, api.ErrNotFound, api.ErrConflict, store.ErrTooLarge} {
		if errors.Is(err, class) {
			t.Fatalf("got the error %v, want a fault of the server", err)
		}
	}
}

func TestDamageRejectsNothing(t *testing.T) {
	for _, kind := range []store.Kind{"VectorShard", "Board"} {
		t.Run(string(kind), func(t *testing.T) {
			eachWorld(t, func(t *testing.T, w *world) {
				w.board("arena", api.BoardConfig{})
				w.submit(score("1", "arena", "first", 1))
				mend := w.damage(kind)
				w.board("sound", api.BoardConfig{})

				batch := append(crowd(200), score("1", "sound", "a", 1))
				_, err := w.Submit(w.ctx, batch, SubmitOptions{})
				wantServerFault(t, err)
				wantServerFault(t, w.Deliver(w.ctx, w.message(batch[0])))
				equal(t, "letters", w.letters(), nil)
				equal(t, "the other board", w.scores(api.Table{Board: "sound"}), map[string]events.Number{"a": "1"})

				mend()
				equal(t, "sent again", slices.Compact(w.submit(batch...)), []events.Outcome{events.Applied, events.Duplicate})
				w.verify()
			})
		})
	}
}

func TestADamagedPlayerHoldsUpNobodyElse(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.board("arena", api.BoardConfig{})
		w.submit(score("1", "arena", "p13", 1))
		mend := w.damage("Player")
		_, err := w.Submit(w.ctx, crowd(30), SubmitOptions{})
		wantServerFault(t, err)
		mend()
		equal(t, "players", len(w.scores(api.Table{Board: "arena"})), 30)
	})
}
