package embedded

import (
	"bytes"
	"fmt"
	"log/slog"
	"maps"
	"math/rand/v2"
	"testing"

	"github.com/scorerank/scorerank/store"
	"github.com/scorerank/scorerank/store/embedded/internal/kv"
)

// The cache is so small that its shelves keep starting again, and each View
// outlives several commits, so that it meets rows that are too new for it.
func TestTheCacheAgreesWithAMapInEverySnapshot(t *testing.T) {
	driver, err := Open(t.TempDir(), Options{CacheBytes: 1 << 20, Logger: slog.New(slog.DiscardHandler)})
	check(t, err)
	s, err := store.Open(t.Context(), driver)
	check(t, err)
	defer s.Close()
	random, model := rand.New(rand.NewPCG(1, 2)), map[string][]byte{}
	name := func() string { return fmt.Sprint(random.IntN(1 + random.IntN(3000))) }
	compare := func(snapshot *store.Snapshot, want map[string][]byte) {
		for range 200 {
			name := name()
			value, err := snapshot.Get(key(name))
			if err != nil || !bytes.Equal(value, want[name]) {
				t.Fatalf("%s has %.20q (%d bytes), want %.20q (%d): %v", name, value, len(value), want[name], len(want[name]), err)
			}
		}
	}
	change := func(tx *store.Tx) {
		compare(tx.Snapshot, model)
		for range 100 {
			name := name()
			if random.IntN(8) == 0 {
				tx.Delete(key(name))
				delete(model, name)
				continue
			}
			model[name] = fmt.Appendf(nil, "%x%*s", random.Uint32(), random.IntN(kv.LargeValue*5/4), "")
			tx.Put(store.Record{Key: key(name), Value: model[name], Reread: random.IntN(4) > 0})
		}
	}
	for range 30 {
		check(t, s.View(t.Context(), func(old *store.Snapshot) error {
			then := maps.Clone(model)
			for range 6 {
				check(t, s.Update(t.Context(), func(tx *store.Tx) error {
					change(tx)
					return nil
				}))
				compare(old, then)
			}
			return nil
		}))
	}
}

func TestLargeValuesAreTheSameSliceUntilTheyChange(t *testing.T) {
	_, s := openOn(t, nil, t.TempDir())
	for fill := range byte(3) {
		want := bytes.Repeat([]byte{fill}, 50_000)
		check(t, put(t.Context(), s, "large", want))
		first := get(t, s, "large")
		check(t, put(t.Context(), s, "other", []byte("v")))
		if again := get(t, s, "large"); !bytes.Equal(again, want) || &again[0] != &first[0] {
			t.Error("the value is wrong or was copied")
		}
	}
}
