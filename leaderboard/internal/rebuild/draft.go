package rebuild

import (
	"context"
	"reflect"

	"github.com/scorerank/scorerank/leaderboard/internal/catalog"
	"github.com/scorerank/scorerank/leaderboard/internal/record"
	"github.com/scorerank/scorerank/store"
)

// draft is a page of the scan that has been worked out in a snapshot. That is most of
// a step's work, and live batches need not wait for it.
type draft struct {
	*change
	// from is where the scan stood.
	from    record.Rebuilding
	players []*player
	next    string
}

// draft returns the next page of a rebuild's receipts, or nil if the step must read for itself.
// Only a local store gains. Elsewhere nobody waits for a step's reads, and quicker steps would overtake every batch.
func (r *Rebuilder) draft(ctx context.Context, name string) *draft {
	if !r.Tables.Store.Local() {
		return nil
	}
	d, _ := record.View(ctx, r.Tables.Store, func(snapshot *store.Snapshot) (*draft, error) { // The step meets any failure again.
		job, err := record.Rebuilds.Get(snapshot, name)
		if err != nil || job.State.Board == 0 || job.State.Entries {
			return nil, err
		}
		board, err := catalog.Next(snapshot, boardsOf(name).After(job.State.Finished))
		if err != nil {
			return nil, err
		}
		b, err := r.Tables.Get(snapshot, board)
		if err != nil || b.Next == nil || b.Next.Scanned != nil || b.Next.Incarnation != job.State.Board {
			return nil, err
		}
		d := &draft{change: r.newChange(b), from: job.State}
		d.players, d.next, err = d.scan(snapshot, &job.State)
		if err != nil || len(d.players) == 0 || d.players[len(d.players)-1].Hash[0] > b.Next.Reach { // Batches leave no trace past the reach.
			return nil, err
		}
		for _, p := range d.players {
			p.drafted = d.workOut(p, &built{})
		}
		return d, nil
	})
	return d
}

// page returns the scan's next players, from the draft if it has them.
func (s *step) page(c *change) (players []*player, next string, _ error) {
	d := s.drafted
	if d == nil || !reflect.DeepEqual(d.from, s.job.State) {
		return c.scan(s.tx.Snapshot, &s.job.State)
	}
	c.misfits, c.final, c.marked = d.misfits, d.final, map[record.PlayerHash]bool{}
	first, last := record.StaleMark(c.next.Incarnation, d.players[0].Hash), record.StaleMark(c.next.Incarnation, d.players[len(d.players)-1].Hash)
	return d.players, d.next, record.EachNamed(s.tx.Snapshot, record.KindJournal, store.Range{Start: first.Name, End: last.Name + "\x00"}, func(row store.Row) error {
		c.marked[record.OrderOwner(row.Name)] = true
		return nil
	})
}

// overtaken says whether a player may have changed since their draft. A batch leaves a receipt in the successor, and all else a mark.
func (c *change) overtaken(p *player, b *built) bool {
	known := 0
	for i := 0; i < len(p.drafted.receipts) && known < len(b.receipts); i++ {
		if b.receipts[p.drafted.receipts[i].Name] != nil {
			known++
		}
	}
	return known < len(b.receipts) || c.marked[p.Hash]
}
