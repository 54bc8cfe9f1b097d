package cache

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/scorerank/scorerank/store/embedded/internal/kv"
)

func TestARowTakesTheLargestSmallValueAtALateCommit(t *testing.T) {
	const late = never - 1
	s, d, value := newShelves(1), digest{1, 2}, bytes.Repeat([]byte("x"), kv.LargeValue-1)
	s.put(d, late, value)
	if !bytes.Equal(s.get(d, late), value) || s.get(d, late-1) != nil {
		t.Errorf("the row has %d bytes at its commit, and %d before", len(s.get(d, late)), len(s.get(d, late-1)))
	}
}

func TestAFullShelfKeepsItsNewestRows(t *testing.T) {
	const chunks, keys, longest = 20, 20_000, 100
	random, s := rand.New(rand.NewPCG(1, 2)), newShelves(shelfCount*chunks*chunkBytes)
	digests, model := make([]digest, keys), map[digest][]byte{}
	for i := range digests {
		digests[i] = digest{place: random.Uint64() &^ (shelfCount - 1), check: random.Uint64()} // All on one shelf.
	}
	var added []digest
	for step := range 10 * keys {
		d := digests[random.IntN(keys)]
		if got := s.get(d, 0); got == nil {
			added = append(added, d)
		} else if !bytes.Equal(got, model[d]) {
			t.Fatalf("step %d reads %q, want %q", step, got, model[d])
		}
		model[d] = fmt.Appendf(nil, "%*d", random.IntN(longest), step)
		s.put(d, 0, model[d])
		// Rows of the largest size would fill three quarters of the shelf with this many.
		const recent = 3 * chunks * chunkBytes / 4 / (rowHeader + longest)
		if len(added) > recent && s.get(added[len(added)-recent], 0) == nil {
			t.Fatalf("step %d: a row is gone after only %d newer ones", step, recent)
		}
	}
	if len(added) < 2*keys {
		t.Errorf("only %d rows were added, so the shelf hardly turned", len(added))
	}
}
