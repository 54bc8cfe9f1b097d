package rebuild

import (
	"context"
	"math"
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
	from record.Rebuilding
	page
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
		d.page, err = d.readPage(snapshot, &job.State)
		if err != nil || len(d.players) == 0 || d.end() > b.Next.Reach { // Batches would pass over players whom the draft lacks.
			return nil, err
		}
		return d, nil
	})
	return d
}

// end returns the highest first byte of the hashes that the page covers.
func (d *draft) end() byte {
	if d.after == "" {
		return math.MaxUint8
	}
	return d.players[len(d.players)-1].Hash[0]
}

// takePage returns the scan's next page, from the draft if that has it.
func (s *step) takePage(c *change) (page, error) {
	d := s.drafted
	if d == nil || !reflect.DeepEqual(d.from, s.job.State) {
		return c.readPage(s.tx.Snapshot, &s.job.State)
	}
	c.misfits, c.final = d.misfits, d.final
	var err error
	c.overtaken, err = d.findOvertaken(s.tx.Snapshot)
	return d.page, err
}

// findOvertaken returns the players who may have changed since the draft. A new event leaves a receipt, and all else a mark.
func (d *draft) findOvertaken(snapshot *store.Snapshot) (map[record.PlayerHash]bool, error) {
	overtaken, i := map[record.PlayerHash]bool{}, d.next.Incarnation
	first, last := d.players[0].Hash, d.players[len(d.players)-1].Hash
	at, seen := 0, 0
	err := record.EachNamed(snapshot, record.KindReceipt, store.Range{Start: first.Receipts(i).Start, End: last.Receipts(i).End}, func(row store.Row) error {
		owner := record.ReceiptOwner(row.Name)
		for d.players[at].Hash < owner {
			at, seen = at+1, 0
		}
		if p := d.players[at]; p.Hash == owner {
			if seen++; seen > len(p.Receipts) {
				overtaken[owner] = true
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	marks := store.Range{Start: record.StaleMark(i, first).Name, End: record.StaleMark(i, last).Name + "\x00"}
	return overtaken, record.EachNamed(snapshot, record.KindJournal, marks, func(row store.Row) error {
		overtaken[record.OrderOwner(row.Name)] = true
		return nil
	})
}
