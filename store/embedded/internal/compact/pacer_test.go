package compact

import (
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cockroachdb/pebble/v2"
)

// backlog is a database with some compactions to do, each of which takes no time.
type backlog struct {
	pebble.DBForCompaction
	left atomic.Int64
	// piled is how full level 0 is, and below how urgent the next level.
	piled, below float64
}

func (b *backlog) Schedule(grant pebble.CompactionGrantHandle) bool {
	if b.left.Load() == 0 {
		return false
	}
	b.left.Add(-1)
	go grant.Done()
	return true
}

func (b *backlog) Metrics() *pebble.Metrics {
	var m pebble.Metrics
	m.Levels[0].FillFactor, m.Levels[0].Score, m.Levels[5].Score = b.piled, b.piled, b.below
	return &m
}

func TestCompactionsWaitOnlyForABurstThatFewRead(t *testing.T) {
	for name, c := range map[string]struct {
		commit, reads int
		piled, below  float64
		waits         bool
	}{
		"a burst":               {largeCommit, mostReads / 20, mostPiled - 0.25, 1.5, true},
		"small commits":         {largeCommit - 1, 0, 1, 0, false},
		"a long burst":          {largeCommit, 0, mostPiled, 0, false},
		"a full level below":    {largeCommit, 0, 1, 1.5, false},
		"nothing in level zero": {largeCommit, 0, 0, 0, false},
		"a burst with reads":    {largeCommit, mostReads / 5, 1, 0, false},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				p, db := NewPacer(), &backlog{piled: c.piled, below: c.below}
				p.Register(1, db)
				defer p.Unregister()
				for range 2 { // A second burst waits as the first did.
					for i := range 10 {
						p.Wrote(c.commit, time.Now())
						if i == 0 {
							db.left.Store(3)
							p.TrySchedule()
						}
						for range c.reads {
							p.Read()
						}
						time.Sleep(burstGap / 2)
					}
					if left := db.left.Load(); (left > 0) != c.waits {
						t.Errorf("%d compactions are left while the writes go on", left)
					}
					time.Sleep(2 * burstGap)
					if left := db.left.Load(); left > 0 {
						t.Errorf("%d compactions are left after the writes", left)
					}
				}
			})
		})
	}
}
