package embedded

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2"

	"github.com/scorerank/scorerank/store"
)

func putOrders(t *testing.T, s *store.Store, orders map[string]string) {
	t.Helper()
	check(t, s.Update(t.Context(), func(tx *store.Tx) error {
		for name, order := range orders {
			tx.Put(store.Record{Key: key(name), Value: []byte("v"), Order: order})
		}
		return nil
	}))
}

// Five records keep trading eight orders, while Pebble moves their rows between levels.
func TestNoOrderComesBackAfterACompaction(t *testing.T) {
	driver, s := openOn(t, nil, t.TempDir())
	random := rand.New(rand.NewPCG(3, 4))
	for range 300 {
		orders := map[string]string{}
		for name, order := range random.Perm(8)[:5] {
			orders[fmt.Sprint(name)] = fmt.Sprint(order)
		}
		putOrders(t, s, orders)
		switch random.IntN(8) {
		case 0, 1:
			check(t, driver.db.Flush())
		case 2:
			check(t, driver.db.Compact(t.Context(), []byte{0}, []byte{0xff}, false))
		}
		check(t, s.View(t.Context(), func(snapshot *store.Snapshot) error {
			got, err := snapshot.Orders(kind, store.Range{}, 10)
			if want := slices.Sorted(maps.Values(orders)); !slices.Equal(got, want) {
				t.Fatalf("got %v, want %v", got, want)
			}
			return err
		}))
	}
}

func TestARecordThatKeepsMovingLeavesNoTombstones(t *testing.T) {
	driver, s := openOn(t, nil, t.TempDir())
	// Older rows on both sides keep Pebble from knowing that nothing lies beneath.
	putOrders(t, s, map[string]string{"first": "a", "last": "z"})
	check(t, driver.db.Flush())
	for i := range 100 {
		putOrders(t, s, map[string]string{"mover": fmt.Sprint("m", i)})
	}
	check(t, driver.db.Flush())
	levels, err := driver.db.SSTables(pebble.WithProperties())
	check(t, err)
	for _, table := range slices.Concat(levels...) {
		if table.Properties.NumDeletions > 1 {
			t.Errorf("a file has %d tombstones", table.Properties.NumDeletions)
		}
	}
}

// A job's order moves on with each step, beside a board's, which are all over their range.
func TestAQueueDoesNotDeepenLevelZero(t *testing.T) {
	driver, s := openOn(t, nil, t.TempDir())
	const flushes = 40
	for i := range flushes {
		putOrders(t, s, map[string]string{"first": fmt.Sprint("a", i), "last": fmt.Sprint("z", i)})
		check(t, s.Update(t.Context(), func(tx *store.Tx) error {
			tx.Put(store.Record{Key: store.Key{Kind: "Work", Name: "job"}, Value: []byte{1}, Order: fmt.Sprintf("%03d", i)})
			return nil
		}))
		check(t, driver.db.Flush())
		for m := driver.db.Metrics(); m.Levels[0].Score > 0 || m.Compact.NumInProgress > 0; m = driver.db.Metrics() {
			time.Sleep(time.Millisecond)
		}
		if depth := driver.db.Metrics().Levels[0].Sublevels; depth > flushes/4 {
			t.Fatalf("after %d flushes a lookup goes through %d levels of level 0", i+1, depth)
		}
	}
}

func TestARepeatedScanIsExactForItsOwnView(t *testing.T) {
	_, s := openOn(t, nil, t.TempDir())
	expect := func(snapshot *store.Snapshot, direction store.Direction, want string) {
		t.Helper()
		for range 2 {
			rows, err := snapshot.Scan(kind, store.Range{}, direction, 1)
			if err != nil || len(rows) != 1 || rows[0].Name != want {
				t.Fatalf("got %v, want %s: %v", rows, want, err)
			}
			rows[0].Name = "changed by the caller"
		}
	}
	putOrders(t, s, map[string]string{"ada": "1", "bob": "2"})
	check(t, s.View(t.Context(), func(old *store.Snapshot) error {
		expect(old, store.Forward, "ada")
		expect(old, store.Backward, "bob")
		putOrders(t, s, map[string]string{"bob": "0"})
		return s.View(t.Context(), func(current *store.Snapshot) error {
			expect(current, store.Forward, "bob")
			expect(old, store.Forward, "ada")
			return nil
		})
	}))
}
