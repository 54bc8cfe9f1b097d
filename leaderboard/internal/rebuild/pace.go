package rebuild

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/scorerank/scorerank/leaderboard/internal/record"
	"github.com/scorerank/scorerank/leaderboard/internal/rules"
	"github.com/scorerank/scorerank/store"
)

const (
	// eventsPerPage is how many events busy writers take for each page of the scan.
	// The more they take, the more the board grows before the scan ends.
	eventsPerPage = record.ScanPage * 4 / 3
	// mostLead is how many events they may get ahead of that, before they scan too.
	mostLead = 4 * record.ScanPage
)

// pace keeps a process's scan in step with its writers.
// Light writers get more time than that, and with none the scan goes flat out.
type pace struct {
	// lead counts the events that writers have taken, less those that the scans have made up for.
	lead atomic.Int64
	// stepping is held for a step. Of two at once, one would waste its draft.
	stepping sync.Mutex
}

// scanPage takes a page off the lead, and returns what is left.
func (p *pace) scanPage() int64 {
	left := min(max(0, p.lead.Load()-eventsPerPage), mostLead)
	p.lead.Store(left)
	return left
}

// stepAlone takes a step while no other runs in the process, and says how long it took.
func (r *Rebuilder) stepAlone(ctx context.Context, name string) (time.Duration, error) {
	r.stepping.Lock()
	defer r.stepping.Unlock()
	start := time.Now()
	err := r.Step(ctx, name)
	return time.Since(start), err
}

// stepAndYield pauses for up to as long as the step took, while writers use the time. On a near store
// small batches would otherwise wait for steps, or conflict with them. A local store drafts beside large ones.
func (r *Rebuilder) stepAndYield(ctx context.Context, name string) error {
	const pauses = 2
	seen := r.scanPage()
	took, err := r.stepAlone(ctx, name)
	for i := 0; i < pauses && !r.Tables.Store.Far() && ctx.Err() == nil; i++ {
		lead := r.lead.Load()
		if lead == seen || lead >= eventsPerPage && r.Tables.Store.Local() {
			break
		}
		seen = lead
		time.Sleep(took / pauses)
	}
	return err
}

// keepPace has a writer do its share of the rebuild, so that the rebuild ends however
// busy the board is. It reports nothing, as the write has succeeded: the job does what fails here.
func (r *Rebuilder) keepPace(ctx context.Context, b *rules.Board, lane, events int, marked []record.PlayerHash) {
	switch lead := r.lead.Add(int64(events)); {
	case b.Next.Scanned != nil && len(marked) > 0:
		r.catchUp(ctx, b, lane, marked)
	case b.Next.Scanned == nil && lead > mostLead:
		r.scanPage()
		_, _ = r.stepAlone(ctx, b.Next.Job)
	}
}

func (r *Rebuilder) catchUp(ctx context.Context, b *rules.Board, lane int, players []record.PlayerHash) {
	var c *change
	err := r.Tables.Store.With(store.Optimistic).Update(ctx, func(tx *store.Tx) error {
		current, err := r.Tables.Still(tx.Snapshot, b)
		if err != nil || current == nil || current.Next == nil || current.Next.Scanned == nil { // A new scan's drafts need the marks.
			return err
		}
		c = r.newChange(current)
		_, err = c.redo(tx, lane, slices.Sorted(slices.Values(players)))
		return errors.Join(err, c.misfits.refusal(b.Name, ""))
	})
	if err == nil && c != nil {
		c.committed(ctx)
	}
}
