package e2e

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/scorerank/scorerank/api"
	"github.com/scorerank/scorerank/client"
	"github.com/scorerank/scorerank/emulator"
	"github.com/scorerank/scorerank/emulator/emulatortest"
)

var (
	farRead   = flag.Duration("read", 15*time.Millisecond, "the delay of a read in BenchmarkFarDatastore")
	farCommit = flag.Duration("commit", 45*time.Millisecond, "the delay of a commit there")
)

// BenchmarkFarDatastore drains a backlog through one worker whose Datastore is
// behind the proxy. "wait" sends full batches to the api, and so leaves out the
// Pub/Sub emulator's own limits. Pass -binary to measure another release.
func BenchmarkFarDatastore(b *testing.B) {
	drainFar(b, setUp{"wait", 1, 4}) // It warms the emulator up, and is not reported.
	for _, transport := range []string{"wait", "pull", "relayed push"} {
		for _, lanes := range []int{1, 4} {
			b.Run(fmt.Sprintf("%s/%d lanes", transport, lanes), func(b *testing.B) { drainFar(b, setUp{transport, 1, lanes}) })
		}
	}
}

// whileCommitting returns the time from the next transaction to the last commit. It asks
// whether the work is done only after a lull, as metrics count records and so slow the emulator.
func whileCommitting(b *testing.B, proxy *emulator.Proxy, done func() bool) time.Duration {
	const lull = 2 * time.Second
	seen := proxy.Calls()
	eventually(b, "the first transaction", func() bool { return proxy.Calls().Begins > seen.Begins })
	start := time.Now()
	for last, asked := start, start; time.Since(last) < patience; time.Sleep(5 * time.Millisecond) {
		if now := proxy.Calls(); now.Commits > seen.Commits {
			seen, last, asked = now, time.Now(), time.Now()
		} else if time.Since(asked) > lull {
			if asked = time.Now(); done() {
				return last.Sub(start) + *farCommit
			}
		}
	}
	b.Fatal("the backlog was not drained")
	return 0
}

func drainFar(b *testing.B, u setUp) {
	proxy, err := emulator.StartProxy(emulatortest.Datastore(b), emulator.Distance{Read: *farRead, Commit: *farCommit})
	must(b, err)
	b.Cleanup(proxy.Stop)
	s, backlog := newStack(b, strings.Replace(u.delivery(), "wait", "pull", 1), proxy.Host), u.backlog()
	s.api.putBoard(api.BoardConfig{Operator: "sum", Shards: u.lanes})
	switch u.transport {
	case "wait":
		s.workers = []*server{s.api}
		var feeder sync.WaitGroup
		defer feeder.Wait()
		feeder.Go(func() {
			var senders errgroup.Group
			senders.SetLimit(2) // One request waits while one is applied. More could time out.
			for part := range slices.Chunk(backlog, 1000*u.lanes) {
				senders.Go(func() error {
					_, err := s.api.Apply(b.Context(), client.ApplyOptions{}, part...)
					return err
				})
			}
			if err := senders.Wait(); err != nil {
				b.Error(err)
			}
		})
	case "pull":
		s.publish(u.lanes, backlog...)
		s.addWorkers(u.workers)
	default:
		s.addWorkers(u.workers)
		s.pushTo("")
		s.publish(u.lanes, backlog...)
		u.startPushing(b.Context(), s)
	}
	var sums map[string]float64
	took := whileCommitting(b, proxy, func() bool {
		sums = s.metrics()
		return int(sums[`events_total{outcome="applied"}`]) == len(backlog)
	})
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(len(backlog))/took.Seconds(), "events/s")
	b.ReportMetric(sums["batch_events_sum"]/sums["batch_events_count"], "events/batch")
	b.ReportMetric(sums["store_conflicts_total"], "conflicts")
}
