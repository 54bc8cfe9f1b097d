package storetest_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/scorerank/scorerank/store"
	"github.com/scorerank/scorerank/store/storetest"
)

func BenchmarkMemoryBatchOf1000Among200000(b *testing.B) {
	const records, batch = 200_000, 1000
	s, random := storetest.Backend{Memory: true}.Open(b), rand.New(rand.NewPCG(1, 2))
	move := func(first int) {
		var moved []store.Record
		for i := range batch {
			moved = append(moved, record(fmt.Sprint((first+i)%records), "v", fmt.Sprint(random.Uint64())))
		}
		write(b, s, moved...)
	}
	for first := 0; first < records; first += batch {
		move(first)
	}
	for b.Loop() {
		move(random.IntN(records))
		view(b, s, func(s *store.Snapshot) { expect(b, "count", int64(records))(s.Count(kind, everything)) })
	}
}
