package embedded

import (
	"log/slog"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/scorerank/scorerank/store"
	"github.com/scorerank/scorerank/store/embedded/internal/kv"
	"github.com/scorerank/scorerank/store/embedded/internal/tokens"
)

// smallIndex has segments that count as large from about a hundred rows.
func smallIndex(t *testing.T, files vfs.FS) (*Driver, *store.Store) {
	driver, err := Open(folder, Options{files: files, sizes: tokens.Sizes{Least: 60, Full: 400}, Logger: slog.New(slog.DiscardHandler)})
	check(t, err)
	t.Cleanup(func() { check(t, driver.Close()) })
	s, err := store.Open(t.Context(), driver)
	check(t, err)
	return driver, s
}

func (m tagged) compareNow(t *testing.T, s *store.Store, random *rand.Rand) (hits int) {
	check(t, s.View(t.Context(), func(snapshot *store.Snapshot) error {
		for range 10 {
			hits += m.compare(t, snapshot, random)
		}
		return nil
	}))
	return hits
}

func TestMergesLeaveFewSegmentsAndExactMatches(t *testing.T) {
	driver, s := smallIndex(t, vfs.NewMem())
	random, m := rand.New(rand.NewPCG(9, 10)), tagged{}
	driver.janitor.busy.Lock()
	for range 100 {
		m.change(t, s, random, 0)
	}
	before := len(inspect(t, driver).segments)
	driver.janitor.busy.Unlock()
	tidy(t, driver, 0)
	tidy(t, driver, 0)
	if after := len(inspect(t, driver).segments); after > before/2 || m.compareNow(t, s, random) == 0 {
		t.Errorf("%d segments became %d", before, after)
	}
	for _, name := range slices.Sorted(maps.Keys(m)) {
		check(t, s.Update(t.Context(), func(tx *store.Tx) error { tx.Delete(key(name)); return nil }))
	}
	for range 5 {
		tidy(t, driver, 0)
	}
	if left := inspect(t, driver).rows; left > 6 {
		t.Errorf("with no record left, segments have %d Pebble rows", left)
	}
}

// Commits come between the steps of each merge, and some merges end in a restart.
func TestAMergeIsExactWhateverComesBetweenItsSteps(t *testing.T) {
	files := vfs.NewMem()
	driver, s := smallIndex(t, files)
	random, m, hits, merged := rand.New(rand.NewPCG(11, 12)), tagged{}, 0, 0
	between := func() {
		m.change(t, s, random, 0.2)
		hits += m.compareNow(t, s, random)
	}
	for round := range 150 {
		between()
		driver.janitor.busy.Lock()
		var merges []tokens.Merge
		check(t, driver.view(t.Context(), func(r *reader) (err error) {
			if merges, err = tokens.DueMerge(&r.Reader, kind, driver.sizes); len(merges) == 0 && round%5 == 0 {
				merges, err = tokens.Cleansing(&r.Reader, kind)
			}
			return err
		}))
		restart := len(merges) > 0 && random.IntN(5) == 0
		for _, merge := range merges[:min(1, len(merges))] {
			check(t, driver.change(t.Context(), func(tx *transaction) error { return merge.Begin(tx.index) }))
			between()
			check(t, driver.janitor.merger.stream(t.Context(), merge.Build, (*kv.Changes).Set))
			between()
			if !restart {
				check(t, driver.change(t.Context(), func(tx *transaction) error { return merge.Finish(tx.index) }))
				merged++
			}
		}
		if driver.janitor.busy.Unlock(); restart {
			check(t, driver.Close())
			driver, s = smallIndex(t, files)
		}
	}
	// Were a dead row left uncounted, or an orphan behind, this would not remove it.
	check(t, s.Update(t.Context(), func(tx *store.Tx) error {
		for name := range m {
			tx.Delete(key(name))
		}
		tx.Shred()
		return nil
	}))
	tidy(t, driver, time.Hour)
	if left := inspect(t, driver).rows; left > 0 || hits < 5000 || merged < 20 {
		t.Errorf("after %d merges and %d hits, segments have %d Pebble rows", merged, hits, left)
	}
}
