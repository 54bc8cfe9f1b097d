package rebuild

import (
	"cmp"

	"github.com/scorerank/scorerank/leaderboard/internal/record"
	"github.com/scorerank/scorerank/leaderboard/internal/rules"
	"github.com/scorerank/scorerank/store"
)

// A transaction stops writing at about budget bytes. Each record and each table costs more than its value.
const (
	budget    = 3 << 20
	perRecord = 400
	perTable  = 1000
)

// spareWrites is about how many records a step writes beside its players'.
const spareWrites = 16

// redo works out some marked players again, and says whether it came to the end of them.
func (c *change) redo(tx *store.Tx, lane int, hashes []record.PlayerHash) (all bool, err error) {
	players, err := c.read(tx.Snapshot, hashes)
	if err != nil {
		return false, err
	}
	outcomes, err := c.workOutAll(tx.Snapshot, players)
	if err != nil {
		return false, err
	}
	done, err := c.write(tx, lane, outcomes)
	for _, h := range hashes[:done] {
		tx.Delete(record.StaleMark(c.next.Incarnation, h).Key)
	}
	return done == len(hashes), err
}

// write brings the successor in line with some outcomes, and returns how many it has finished.
// It writes only what differs, so a player who is too large for one transaction takes several.
func (c *change) write(tx *store.Tx, lane int, all []*outcome) (done int, err error) {
	writes := spareWrites
	for _, o := range all {
		writes += len(o.receipts) + len(o.entries)
	}
	tx.Grow(min(writes, budget/perRecord))
	w := c.newWriter(tx, lane)
	for ; done < len(all); done++ {
		if o := all[done]; c.overtaken[o.hash] {
			record.MarkStale(tx, c.old, o.hash)
		} else if !w.player(o) {
			break
		}
	}
	return done, w.finish()
}

// writer writes the successor in one transaction. A change has at most one.
type writer struct {
	*change
	tx       *store.Tx
	opened   map[rules.Table]bool
	segments map[rules.Segment]bool
	// none stands for an entry that is not stored.
	none rules.Entry
}

func (c *change) newWriter(tx *store.Tx, lane int) *writer {
	c.editor = c.tables.NewEditor(tx, c.next, lane)
	return &writer{change: c, tx: tx, opened: map[rules.Table]bool{}, segments: map[rules.Segment]bool{}}
}

// finish stores only the segments that may be new, as all lanes would meet at their records.
func (w *writer) finish() error {
	for segment := range w.segments {
		if !w.tables.Segments.Remembers(w.next.Incarnation, segment) {
			w.registry.Added = append(w.registry.Added, segment)
		}
	}
	w.tables.Segments.Put(w.tx, w.next.Incarnation, &w.registry)
	return w.editor.Finish()
}

// player says whether it has written all of an outcome.
func (w *writer) player(o *outcome) bool {
	if o.hasReceipts && len(o.built) == 0 && !hasEvents(o.entries) {
		w.tx.Put(record.EmptyEntry(record.MarkerTable(w.next.Incarnation), o.hash))
	}
	for _, segment := range o.segments {
		w.segments[segment] = true
	}
	for _, stored := range o.receipts {
		if !w.spend(len(stored.Value)) {
			return false
		}
		w.tx.Put(stored)
	}
	for t := range o.built.all() {
		o.entries.in(t)
	}
	for t, e := range o.entries.all() {
		stored := cmp.Or(o.built.get(t), &w.none)
		if e.Same(stored) && e.SameToFeed(stored) {
			continue
		}
		size := len(e.Metadata) + len(e.Baseline.Metadata) + len(e.Attempts.Index)
		if !w.opened[t] {
			w.opened[t], size = true, size+perTable
		}
		if !w.spend(size) {
			return false
		}
		w.editor.Copy(w.editor.Edit(t), o.hash, stored, e)
		w.movedFinal = w.movedFinal || w.final[t.Period] && (e.Listed != stored.Listed || !e.Equal(&stored.Standing))
		if e.Listed {
			w.entered[t.Period] = true
		}
		if t.Segment != "" {
			w.segments[rules.Segment{Name: t.Attribute(), Value: t.Value()}] = true
		}
	}
	return true
}

func hasEvents(es entries) bool {
	for _, e := range es.all() {
		if !e.Empty() {
			return true
		}
	}
	return false
}

// spend says whether the transaction can take another record.
func (c *change) spend(size int) bool {
	c.spent += size + perRecord
	return c.spent <= budget
}
