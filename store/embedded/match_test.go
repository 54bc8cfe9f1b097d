package embedded

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/scorerank/scorerank/store"
	"github.com/scorerank/scorerank/store/embedded/internal/kv"
	"github.com/scorerank/scorerank/store/embedded/internal/tokens"
)

// tagged is the model of a token index: the tokens of each name.
type tagged map[string][]string

func randomName(random *rand.Rand) string { return fmt.Sprint(random.IntN(900)) }

func (m tagged) change(t *testing.T, s *store.Store, random *rand.Rand, deletes float64) {
	check(t, s.Update(t.Context(), func(tx *store.Tx) error {
		for range 1 + random.IntN(1+random.IntN(30)) {
			name := randomName(random)
			if random.Float64() < deletes {
				delete(m, name)
				tx.Delete(key(name))
				continue
			}
			if random.IntN(4) > 0 {
				m[name] = someTokens(random, random.IntN(40))
			}
			tx.Put(store.Record{Key: key(name), Value: []byte(name), Tokens: m[name]})
		}
		return nil
	}))
}

func (m tagged) compare(t *testing.T, s *store.Snapshot, random *rand.Rand) (hits int) {
	tokens, limit := someTokens(random, 1+random.IntN(2)), 1+random.IntN(200)
	if held := m[randomName(random)]; len(held) > 2 {
		tokens = []string{held[0], held[random.IntN(len(held))], vocabulary[0]}[:1+random.IntN(3)]
	}
	ranges := []store.Range{{}, {Start: randomName(random)}, {End: randomName(random)}, store.Prefix(randomName(random)[:1])}
	names := ranges[random.IntN(len(ranges))]
	var want, got []string
	for name, held := range m {
		lacks := slices.ContainsFunc(tokens, func(token string) bool { return !slices.Contains(held, token) })
		if !lacks && name >= names.Start && (names.End == "" || name < names.End) {
			want = append(want, name)
		}
	}
	slices.Sort(want)
	rows, err := s.Match(kind, tokens, names, limit)
	check(t, err)
	for _, row := range rows {
		got = append(got, string(row.Value))
	}
	if want = want[:min(limit, len(want))]; !slices.Equal(got, want) {
		t.Fatalf("%q in %q: got %v, want %v", tokens, names, got, want)
	}
	return len(got)
}

func TestMatchIsExactWhileSegmentsComeAndGo(t *testing.T) {
	driver, s := openOn(t, vfs.NewMem(), folder)
	random, m := rand.New(rand.NewPCG(3, 4)), tagged{}
	hits, mostSegments := 0, 0
	for _, deletes := range []float64{0, 0.3, 0.9, 0.1} {
		for range 150 {
			before := maps.Clone(m)
			check(t, s.View(t.Context(), func(snapshot *store.Snapshot) error {
				if m.change(t, s, random, deletes); random.IntN(20) == 0 {
					check(t, driver.db.Flush())
				}
				hits += before.compare(t, snapshot, random) + before.compare(t, snapshot, random)
				return nil
			}))
			c := inspect(t, driver)
			mostSegments = max(mostSegments, len(c.segments))
		}
	}
	if hits < 5000 || mostSegments < 4 || mostSegments > 40 {
		t.Errorf("the test saw %d hits and up to %d segments", hits, mostSegments)
	}
}

func TestMatchIsExactOverSegmentsThatReadersShare(t *testing.T) {
	driver, s := openOn(t, vfs.NewMem(), folder)
	driver.janitor.busy.Lock() // It reads the sizes, and would merge the segments.
	defer driver.janitor.busy.Unlock()
	driver.sizes = tokens.Sizes{Least: 1, Full: 1}
	random, m := rand.New(rand.NewPCG(7, 8)), tagged{}
	for range 100 {
		m.change(t, s, random, 0)
	}
	hits := 0
	check(t, s.View(t.Context(), func(snapshot *store.Snapshot) error {
		for range 50 {
			hits += m.compare(t, snapshot, random)
		}
		return nil
	}))
	if c := inspect(t, driver); hits < 500 || len(c.segments) <= 2*kv.ReadsPerShare {
		t.Errorf("the test saw %d hits and %d segments", hits, len(c.segments))
	}
}

func TestDeletingEveryRecordFreesTheSegments(t *testing.T) {
	driver, s := openOn(t, vfs.NewMem(), folder)
	random, m := rand.New(rand.NewPCG(5, 6)), tagged{}
	for range 200 {
		m.change(t, s, random, 0)
	}
	before := inspect(t, driver).rows
	for _, name := range slices.Sorted(maps.Keys(m)) {
		check(t, s.Update(t.Context(), func(tx *store.Tx) error { tx.Delete(key(name)); return nil }))
	}
	// A commit rebuilds from the state before it, so the last row lingers.
	if after := inspect(t, driver).rows; before < 50 || after > 6 {
		t.Errorf("segments had %d Pebble rows, and still have %d", before, after)
	}
}

func TestUnchangedTokensAreNotIndexedAgain(t *testing.T) {
	driver, s := openOn(t, vfs.NewMem(), folder)
	for value := range byte(3) {
		check(t, put(t.Context(), s, "a", []byte{value}))
	}
	if c := inspect(t, driver); c.lastStamp != kv.Ordered(1) {
		t.Errorf("%x token lists were written", c.lastStamp)
	}
}

// index is what the token index has in Pebble.
type index struct {
	segments map[string]bool
	// rows counts the Pebble rows of all segments.
	rows      int
	lastStamp string
}

func inspect(t *testing.T, driver *Driver) index {
	t.Helper()
	found := index{segments: map[string]bool{}}
	check(t, driver.view(t.Context(), func(r *reader) error {
		check(t, r.Walk(kv.TokenLists.Prefix(kind), store.Range{}, store.Backward, 1, func(stamp, _ []byte) error {
			found.lastStamp = string(stamp)
			return nil
		}))
		return r.Walk(kv.Segments.Prefix(kind), store.Range{}, store.Forward, math.MaxInt, func(key, _ []byte) error {
			found.segments[string(key[:8])] = true
			found.rows++
			return nil
		})
	}))
	return found
}
