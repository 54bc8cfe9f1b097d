package e2e

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/scorerank/scorerank/api"
	"github.com/scorerank/scorerank/client"
	"github.com/scorerank/scorerank/events"
)

// BenchmarkRebuild changes a board with three events for each player, beside senders that go flat out.
func BenchmarkRebuild(b *testing.B) {
	best, sum := api.BoardConfig{}, api.BoardConfig{Operator: "sum"}
	for _, r := range []rebuilding{
		{"idle", best, sum, 0, 0},
		{"idle with more tables", best, api.BoardConfig{Periods: []string{"all", "weekly"}, Segments: []string{"country"}}, 0, 0},
		{"best to sum", best, sum, 4, 1000},
		{"another order", sum, api.BoardConfig{Operator: "sum", Order: "asc"}, 4, 1000},
		{"single events", best, sum, 64, 1},
		{"one sender of tens", best, sum, 1, 10},
		{"eight lanes", api.BoardConfig{Shards: 8}, api.BoardConfig{Operator: "sum", Shards: 8}, 8, 1000},
	} {
		b.Run(r.name, r.run)
	}
}

type rebuilding struct {
	name     string
	from, to api.BoardConfig
	// senders go on during the rebuild, with batches of this size.
	senders, size int
}

// fillForRebuild starts a server with such a board, and returns the rate of the events after each player's first.
func fillForRebuild(b *testing.B, config api.BoardConfig, senders int) (t *traffic, ingest float64) {
	const key = "admin-of-the-benchmark"
	t = &traffic{b: b, dir: b.TempDir()}
	t.server = serve(b, nil, "--data", t.dir, "--admin-key", key)
	t.admin = t.server.as(key)
	_, err := t.admin.PutBoard(b.Context(), "arena", config)
	must(b, err)
	b.ReportMetric(0, "ns/op")
	t.send(senders, 1000, t.reaches(1))
	return t, t.send(senders, 1000, t.reaches(3))
}

func (r rebuilding) run(b *testing.B) {
	t, ingest := fillForRebuild(b, r.from, max(4, r.from.Shards))
	alone := ingest
	if r.senders > 0 && r.size < 1000 {
		time.Sleep(15 * time.Second) // The compactions that the ingest has left would lower the rate.
		start := time.Now()
		alone = t.send(r.senders, r.size, func() bool { return time.Since(start) > 10*time.Second })
	}
	disk := func() float64 { return tableBytes(b, t.dir) / float64(t.sent.Load()) }
	diskBefore, memoryBefore := disk(), t.server.peakMiB()

	var awaiting errgroup.Group
	var over atomic.Bool
	t.slowest = 0
	start := time.Now()
	_, _, err := t.admin.RebuildBoard(b.Context(), "arena", r.to)
	must(b, err)
	awaiting.Go(func() error {
		defer over.Store(true)
		_, err := t.admin.AwaitRebuild(b.Context(), "arena", nil)
		return err
	})
	live := t.send(r.senders, r.size, over.Load)
	must(b, awaiting.Wait())
	seconds := time.Since(start).Seconds()
	b.ReportMetric(ingest, "ingested/s")
	b.ReportMetric(seconds, "rebuild-s")
	b.ReportMetric(float64(t.sent.Load())/seconds/ingest, "rebuilt/ingested") // Live events end up in the successor too.
	if r.senders > 0 {
		b.ReportMetric(live/alone, "live/before")
		b.ReportMetric(t.slowest.Seconds(), "slowest-write-s")
	}
	b.ReportMetric(t.server.peakMiB()/memoryBefore, "peak-memory/before")

	if r.senders == 0 && r.to.Segments == nil { // The old tables are freed in the background.
		for start = time.Now(); disk() > 1.1*diskBefore && time.Since(start) < 3*time.Minute; {
			time.Sleep(time.Second)
		}
		b.ReportMetric(time.Since(start).Seconds(), "freeing-s")
		b.ReportMetric(disk()/diskBefore, "disk/before")
	}
}

// traffic sends an event of each player, and then of random ones.
type traffic struct {
	b      *testing.B
	server *server
	dir    string
	admin  *client.Client
	sent   atomic.Int64

	mu      sync.Mutex
	slowest time.Duration
}

// reaches says whether so many events have been sent for each player.
func (t *traffic) reaches(each int) func() bool {
	return func() bool { return t.sent.Load() >= int64(each**benchPlayers) }
}

// send keeps some senders busy, and returns their events a second.
func (t *traffic) send(senders, size int, over func() bool) float64 {
	var group errgroup.Group
	start, before := time.Now(), t.sent.Load()
	for range senders {
		group.Go(func() (err error) {
			for err == nil && !over() {
				batch, begun := t.next(size), time.Now()
				_, err = t.admin.Apply(t.b.Context(), client.ApplyOptions{}, batch...)
				t.mu.Lock()
				t.slowest = max(t.slowest, time.Since(begun))
				t.mu.Unlock()
			}
			return err
		})
	}
	must(t.b, group.Wait())
	return float64(t.sent.Load()-before) / time.Since(start).Seconds()
}

func (t *traffic) next(size int) []events.Event {
	batch, first := make([]events.Event, size), int(t.sent.Add(int64(size)))-size
	for i := range batch {
		player := first + i
		if player >= *benchPlayers {
			player = rand.IntN(*benchPlayers)
		}
		batch[i] = events.Event{Source: "/e2e", ID: fmt.Sprint(first + i), Data: events.Score{
			Board: "arena", Player: fmt.Sprint("p", player), Name: fmt.Sprint("Player ", player), Score: events.Int(rand.Int64N(10_000)),
			Attributes: map[string]string{"country": fmt.Sprint("C", player%20)},
		}}
	}
	return batch
}

// tableBytes is the size of Pebble's tables. Its logs have a size of their own, whatever is stored.
func tableBytes(b *testing.B, dir string) (size float64) {
	must(b, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && path.Ext(name) == ".sst" {
			if info, err := entry.Info(); err == nil { // A compaction may have removed it.
				size += float64(info.Size())
			}
		}
		return err
	}))
	return size
}
