package leaderboard_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/scorerank/scorerank/api"
	"github.com/scorerank/scorerank/events"
	"github.com/scorerank/scorerank/store"
	"github.com/scorerank/scorerank/store/storetest"
)

// overwrite stores records behind the service's back, and deletes those with no value.
func (w *world) overwrite(records []store.Record) {
	w.t.Helper()
	for some := range slices.Chunk(records, 200) {
		must(w.t, w.store.Transact(ctx, func(tx *store.Tx) error {
			for _, record := range some {
				if record.Value == nil {
					tx.Delete(record.Key)
				} else {
					tx.Put(record)
				}
			}
			return nil
		}))
	}
}

// damage changes every record of a kind.
func (w *world) damage(kind store.Kind, change func(*store.Record)) {
	w.t.Helper()
	records := w.records(kind)
	for i := range records {
		change(&records[i])
	}
	w.overwrite(records)
}

func lose(record *store.Record) { record.Value = nil }

// rollBack does some work, and then puts a kind's earlier records back.
func (w *world) rollBack(kind store.Kind, work func()) {
	w.t.Helper()
	earlier := w.records(kind)
	work()
	w.damage(kind, lose)
	w.overwrite(earlier)
}

func TestVerifyFindsAndRepairsDamage(t *testing.T) {
	const sound, raised = "1 A 9, 2 B 7, 2 C 7, 3 D 5, 4 E 3, 5 F 2, 6 G 1", "1 G 11, 2 A 9, 3 B 7, 3 C 7, 4 D 5, 5 E 3, 6 F 2"
	cases := []struct {
		name, want string
		harm       func(*world)
	}{
		{"lost entries", sound, func(w *world) { w.damage("Entry", lose) }},
		{"lost counts", sound, func(w *world) { w.damage("VectorShard", lose) }},
		{"lost layouts", sound, func(w *world) { w.damage("Layout", lose) }},
		{"lost scores", sound, func(w *world) { w.damage("Score", lose) }},
		{"lost tokens", sound, func(w *world) { w.damage("Player", func(r *store.Record) { r.Tokens = nil }) }},
		{"unreadable counts", sound, func(w *world) { w.damage("VectorShard", func(r *store.Record) { r.Value = []byte("?") }) }},
		{"misplaced entries", sound, func(w *world) {
			w.damage("Entry", func(r *store.Record) { r.Order = r.Order[:len(r.Order)-20] + "?" + r.Order[len(r.Order)-20:] })
		}},
		{"stale entries", raised, func(w *world) { w.rollBack("Entry", func() { w.play("G 10") }) }},
		{"stale counts", raised, func(w *world) { w.rollBack("VectorShard", func() { w.play("G 10") }) }},
		{"stale scores", raised, func(w *world) { w.rollBack("Score", func() { w.play("G 10") }) }},
		{"scores from no event", sound, func(w *world) { w.rollBack("Receipt", func() { w.play("G 10, H 4") }) }},
		{"a ban that missed its entries", "1 A 9, 2 B 7, 2 C 7, 3 D 5, 4 E 3, 5 F 2", func(w *world) {
			w.rollBack("Entry", func() { w.finish(w.Ban(ctx, "G")) })
		}},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			storetest.Each(t, func(t *testing.T, b storetest.Backend) {
				w := newWorld(t, storetest.Open(t, storetest.WithBucketSize(b.Driver(t), 2)))
				w.put("arena", api.BoardConfig{Operator: "sum", Ranking: "dense"})
				w.send(append(w.scores("A 9, B 7, C 7, D 5, E 3, F 2, G 1"), w.event(events.Score{Player: "A", Score: "0", Name: "Ada"}))...)
				c.harm(w)
				for _, repair := range []bool{false, true} {
					var found []api.Finding
					used := w.cost(func() { found = w.verify(repair) })
					if len(found) == 0 || found[0].Repaired != repair || (written(used) > 0) != repair {
						t.Fatalf("with repair=%t, Verify wrote %d records and found %+v", repair, written(used), found)
					}
				}
				w.expectSound()
				w.settle()
				w.expect(arena, c.want)
				equal(t, "the search", len(w.search("Ada", arena)), 1)
			})
		})
	}
}

func TestVerifyGoesOnAcrossPartsWhileEventsArrive(t *testing.T) {
	storetest.Each(t, func(t *testing.T, b storetest.Backend) {
		players := sized(modest(b), 20_000, 200)
		w := newWorld(t, storetest.Open(t, storetest.WithBucketSize(b.Driver(t), 8)))
		w.put("arena", api.BoardConfig{Operator: "sum", Ranking: "dense"})
		w.fill(players, func(i int) int { return i % 5000 })
		var checked, calls int64
		found := collect(t, func(cursor string) ([]api.Finding, string, error) {
			calls++
			w.play(fmt.Sprintf("p%d 77, new%[1]d 3", calls))
			part, err := w.Verify(ctx, cursor, false)
			checked += part.Checked
			return part.Faults, part.Next, err
		})
		equal(t, "what Verify finds", found, nil)
		if checked < 3*int64(players) || calls < 2 && !modest(b).Cloud {
			t.Errorf("%d calls checked %d records, for %d players with a receipt, an entry and a record each", calls, checked, players)
		}
	})
}
