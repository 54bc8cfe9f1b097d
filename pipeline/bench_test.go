package pipeline

import (
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/scorerank/scorerank/api"
	"github.com/scorerank/scorerank/emulator"
	"github.com/scorerank/scorerank/events"
	"github.com/scorerank/scorerank/store"
	"github.com/scorerank/scorerank/store/storetest"
)

// spread shares b.N events among clients, which each submit size at a time.
func spread(b *testing.B, workers []*world, clients, size int) {
	var next atomic.Int64
	var group sync.WaitGroup
	longest := make([]time.Duration, clients)
	var refused atomic.Int64
	b.ResetTimer()
	for client := range clients {
		group.Go(func() {
			w, batch := workers[client%len(workers)], make([]events.Event, size)
			for end := next.Add(int64(size)); end-int64(size) < int64(b.N); end = next.Add(int64(size)) {
				for i := range batch {
					n := end - int64(i)
					batch[i] = score(fmt.Sprint(n), "arena", fmt.Sprint("p", n*7919%100_000), n%100)
				}
				start := time.Now()
				_, err := w.Submit(w.ctx, batch, SubmitOptions{})
				longest[client] = max(longest[client], time.Since(start))
				if store.Passing(err) {
					refused.Add(int64(size))
				} else if err != nil {
					b.Error(err)
					return
				}
			}
		})
	}
	group.Wait()
	b.ReportMetric(float64(int64(b.N)-refused.Load())/b.Elapsed().Seconds(), "events/s")
	b.ReportMetric(float64(refused.Load()), "refused")
	b.ReportMetric(slices.Max(longest).Seconds(), "longest-s")
}

// BenchmarkSubmit measures the embedded mode without HTTP.
func BenchmarkSubmit(b *testing.B) {
	for _, shape := range []struct{ clients, size int }{{4, 1000}, {64, 1}} {
		b.Run(fmt.Sprintf("%d clients of %d", shape.clients, shape.size), func(b *testing.B) {
			w := newWorld(b, storetest.Backend{}.Open(b), Options{Now: time.Now})
			w.board("arena", api.BoardConfig{Operator: "sum"})
			b.ReportAllocs()
			spread(b, []*world{w}, shape.clients, shape.size)
		})
	}
}

// BenchmarkSharedLaneOnEmulator has several instances write one shard, as push
// workers do, or an api with wait=true beside a worker. The store is far away.
func BenchmarkSharedLaneOnEmulator(b *testing.B) {
	for _, instances := range []int{1, 2, 4} {
		b.Run(fmt.Sprint(instances, " instances"), func(b *testing.B) {
			driver, _ := storetest.FarDriver(b, emulator.Distance{Read: 15 * time.Millisecond, Commit: 45 * time.Millisecond})
			workers := make([]*world, instances)
			for i := range workers {
				workers[i] = newWorld(b, storetest.Open(b, driver), Options{Now: time.Now})
			}
			workers[0].board("arena", api.BoardConfig{Operator: "sum"})
			spread(b, workers, 128, 1)
			var conflicts, reads, writes int64
			for _, w := range workers {
				used := w.store.Usage()
				conflicts, reads, writes = conflicts+used.Conflicts, reads+used.Reads, writes+used.Writes
			}
			b.ReportMetric(float64(conflicts), "conflicts")
			b.ReportMetric(float64(reads)/float64(b.N), "reads/event")
			b.ReportMetric(float64(writes)/float64(b.N), "writes/event")
		})
	}
}
