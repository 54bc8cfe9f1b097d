package embedded

import (
	"bytes"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/scorerank/scorerank/store"
)

func noise(random *rand.Rand, size int) []byte {
	b := make([]byte, size)
	for i := range b {
		b[i] = byte(random.Uint32())
	}
	return b
}

func ownRecords(t *testing.T, driver *Driver) (count int) {
	t.Helper()
	check(t, driver.view(t.Context(), func(r *reader) error {
		for _, own := range []store.Kind{kindPart, kindUsers} {
			rows, err := r.Match(own, nil, store.Range{}, 1<<30)
			check(t, err)
			count += len(rows)
		}
		return nil
	}))
	return count
}

// compareValues reads every record in each way that returns values.
func compareValues(t *testing.T, snapshot *store.Snapshot, want map[string][]byte) {
	t.Helper()
	const all = 1000
	scanned, err := snapshot.Scan(kind, store.Range{}, store.Forward, all)
	check(t, err)
	listed, err := snapshot.Match(kind, nil, store.Range{}, all)
	check(t, err)
	matched, err := snapshot.Match(kind, []string{"all"}, store.Range{}, all)
	check(t, err)
	records, err := snapshot.Records(kind, store.Range{}, all)
	check(t, err)
	if counts := []int{len(scanned), len(listed), len(matched), len(records)}; slices.Min(counts) != len(want) || slices.Max(counts) != len(want) {
		t.Fatalf("the reads found %v records, want %d", counts, len(want))
	}
	for i, name := range slices.Sorted(maps.Keys(want)) {
		value, err := snapshot.Get(key(name))
		for way, got := range [][]byte{value, scanned[i].Value, listed[i].Value, matched[i].Value, records[i].Value} {
			if err != nil || !bytes.Equal(got, want[name]) {
				t.Fatalf("read %d of %s has %d bytes, want another %d: %v", way, name, len(got), len(want[name]), err)
			}
		}
	}
}

func TestSharedPartsAgreeWithAModelAndLeaveWithTheirLastUser(t *testing.T) {
	random, model, files := rand.New(rand.NewPCG(2, 3)), map[string][]byte{}, vfs.NewCrashableMem()
	driver, s := openOn(t, files, folder)
	change := func(tx *store.Tx) error { //nolint:unparam // Update takes this form.
		parts := [][]byte{nil, noise(random, leastPartBytes-1), noise(random, leastPartBytes), noise(random, 4000)}
		for range random.IntN(30) {
			name, part := fmt.Sprint(random.IntN(40)), parts[random.IntN(4)]
			if delete(model, name); random.IntN(5) == 0 {
				tx.Delete(key(name))
				continue
			}
			if model[name] = slices.Concat(noise(random, random.IntN(3)), part, noise(random, random.IntN(3))); len(part) == 0 || random.IntN(9) == 0 {
				model[name] = noise(random, 5000) // The hint is wrong.
			}
			tx.Put(store.Record{Key: key(name), Value: model[name], Shared: part, Order: name, Tokens: []string{"all"}, Reread: random.IntN(2) == 0})
		}
		return nil
	}
	for round := range 60 {
		check(t, s.View(t.Context(), func(old *store.Snapshot) error {
			then := maps.Clone(model)
			check(t, s.Update(t.Context(), change))
			compareValues(t, old, then)
			return nil
		}))
		if round%20 == 10 {
			files = files.CrashClone(vfs.CrashCloneCfg{})
			driver, s = openOn(t, files, folder)
		}
	}
	check(t, s.View(t.Context(), func(snapshot *store.Snapshot) error {
		kinds, err := snapshot.Kinds()
		if own := ownRecords(t, driver); own == 0 || !slices.Equal(kinds, []store.Kind{"Meta", kind}) {
			t.Errorf("with %d records of the driver's own, the kinds are %v", own, kinds)
		}
		return err
	}))
	check(t, s.Update(t.Context(), func(tx *store.Tx) error {
		for name := range model {
			tx.Delete(key(name))
		}
		return nil
	}))
	if left := ownRecords(t, driver); left > 0 {
		t.Errorf("%d parts and counts have outlived their users", left)
	}
}

func TestASharedPartIsWrittenOnceAndShredded(t *testing.T) {
	dir, part := t.TempDir(), noise(rand.New(rand.NewPCG(4, 5)), 4000)
	driver, s := openOn(t, nil, dir)
	var records []store.Record
	for i := range 45 {
		records = append(records, store.Record{Key: key(fmt.Sprint(i)), Value: append([]byte{byte(i)}, part...), Shared: part})
	}
	check(t, putAll(t.Context(), s, records))
	if written := driver.db.Metrics().WAL.BytesIn; written > 2*uint64(len(part)) || len(filesWith(t, dir, string(part[:40]))) == 0 {
		t.Errorf("45 records took %d bytes, or their part is in no file", written)
	}
	check(t, driver.db.Flush())
	check(t, s.Update(t.Context(), func(tx *store.Tx) error {
		tx.Shred()
		for _, record := range records {
			tx.Delete(record.Key)
		}
		return nil
	}))
	tidy(t, driver, time.Hour)
	if found := filesWith(t, dir, string(part[:40])); len(found) > 0 {
		t.Errorf("it is still in %v", found)
	}
}
