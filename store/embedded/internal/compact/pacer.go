package compact

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cockroachdb/pebble/v2"
)

const (
	// A burst lasts while commits of largeCommit bytes are no further apart than burstGap.
	largeCommit = 64 << 10
	burstGap    = 250 * time.Millisecond
	// mostPiled is how many times its share of flushes level 0 may hold during a burst. That is a dozen.
	mostPiled = 3
	// Each flush that waits slows every read of a range. At mostReads a second, waiting costs more than it saves.
	mostReads = 500
)

// Pacer runs Pebble's compactions, one at a time, and puts them off during a burst of writes.
// Keys are hashes, so each compaction rewrites much old data, however few flushes it takes in.
// A deeper level 0 would save as much, but would go on slowing reads after the burst.
type Pacer struct {
	// reads counts from looked, the pacer's last look at them.
	reads     atomic.Int64
	looked    time.Time
	lastLarge atomic.Pointer[time.Time]

	wake, done, stop chan struct{}
	running          sync.WaitGroup
}

// NewPacer returns a scheduler for one [pebble.DB].
func NewPacer() *Pacer {
	p := &Pacer{wake: make(chan struct{}, 1), done: make(chan struct{}, 1), stop: make(chan struct{})}
	p.lastLarge.Store(new(time.Time))
	return p
}

// Wrote notes a commit's size.
func (p *Pacer) Wrote(bytes int, now time.Time) {
	if bytes >= largeCommit {
		p.lastLarge.Store(&now)
	}
}

// Read notes a read of a range.
func (p *Pacer) Read() { p.reads.Add(1) }

// database is what the pacer needs of a [pebble.DB].
type database interface {
	pebble.DBForCompaction
	Metrics() *pebble.Metrics
}

// waits says whether the next compaction is one of level 0, and should take in more flushes.
func (p *Pacer) waits(db database) bool {
	reads := float64(p.reads.Swap(0)) / time.Since(p.looked).Seconds()
	p.looked = time.Now()
	if reads > mostReads || time.Since(*p.lastLarge.Load()) >= burstGap {
		return false
	}
	levels := db.Metrics().Levels
	goesFirst := func(l pebble.LevelMetrics) bool { return l.Score >= levels[0].Score }
	return levels[0].FillFactor < mostPiled && !slices.ContainsFunc(levels[1:], goesFirst)
}

func (p *Pacer) run(db database) {
	for goOn := await(p.wake, p.stop); goOn; {
		switch {
		case p.waits(db):
			goOn = await(time.After(burstGap/4), p.stop)
		case db.Schedule(p):
			goOn = await(p.done, p.stop)
		default:
			goOn = await(p.wake, p.stop)
		}
	}
}

func await[T any](signal <-chan T, stop <-chan struct{}) bool {
	select {
	case <-signal:
		return true
	case <-stop:
		return false
	}
}

// Register is Pebble's call when it opens.
func (p *Pacer) Register(_ int, db pebble.DBForCompaction) {
	p.running.Go(func() { p.run(db.(database)) })
}

// Unregister is Pebble's call when it closes.
func (p *Pacer) Unregister() {
	close(p.stop)
	p.running.Wait()
}

// TrySchedule always refuses. Pebble then keeps the compaction until the pacer asks for it.
func (p *Pacer) TrySchedule() (bool, pebble.CompactionGrantHandle) {
	select {
	case p.wake <- struct{}{}:
	default:
	}
	return false, nil
}

// Done is Pebble's call when a compaction has ended.
func (p *Pacer) Done() { p.done <- struct{}{} }

// UpdateGetAllowedWithoutPermission does nothing.
func (*Pacer) UpdateGetAllowedWithoutPermission() {}

// Started does nothing.
func (*Pacer) Started() {}

// MeasureCPU does nothing.
func (*Pacer) MeasureCPU(pebble.CompactionGoroutineKind) {}

// CumulativeStats does nothing.
func (*Pacer) CumulativeStats(pebble.CompactionGrantHandleStats) {}
