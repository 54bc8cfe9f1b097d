package rebuild

import (
	"bytes"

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

// built is what the successor has of a player so far.
type built struct {
	receipts map[string][]byte
	entries  entries
}

// redo works out some marked players again, and says whether it came to the end of them.
func (c *change) redo(tx *store.Tx, lane int, hashes []record.PlayerHash) (all bool, err error) {
	players, err := c.read(tx.Snapshot, hashes)
	if err != nil {
		return false, err
	}
	built, err := c.readBuilt(tx.Snapshot, players, false)
	if err != nil {
		return false, err
	}
	done, err := c.write(tx, lane, players, built)
	for _, h := range hashes[:done] {
		tx.Delete(record.StaleMark(c.next.Incarnation, h).Key)
	}
	return done == len(hashes), err
}

// readBuilt reads what the successor has of some players. If they are a run of the scan, and all their
// entries follow from receipts, one query finds the few that it has anything of.
func (c *change) readBuilt(snapshot *store.Snapshot, players []*player, run bool) ([]built, error) {
	i, all := c.next.Incarnation, make([]built, len(players))
	read := func(snapshot *store.Snapshot, from, to int) error {
		names, at := store.Range{Start: players[from].Hash.Receipts(i).Start, End: players[to].Hash.Receipts(i).End}, from
		return record.EachNamed(snapshot, record.KindReceipt, names, func(row store.Row) error {
			owner := record.ReceiptOwner(row.Name)
			for players[at].Hash < owner {
				at++
			}
			if players[at].Hash == owner {
				if all[at].receipts == nil {
					all[at].receipts = map[string][]byte{}
				}
				all[at].receipts[row.Name] = row.Value
			}
			return nil
		})
	}
	if run && len(players) > 0 {
		if err := read(snapshot, 0, len(players)-1); err != nil {
			return nil, err
		}
	}
	return all, snapshot.Each(len(players), func(at int, snapshot *store.Snapshot) (err error) {
		if !run {
			err = read(snapshot, at, at)
		}
		if err == nil && (!run || all[at].receipts != nil) {
			all[at].entries, err = readEntries(snapshot, players[at].Hash, i)
		}
		return err
	})
}

// write brings the successor in line with some players, and returns how many it has finished.
// It writes only what differs, so a player who is too large for one transaction takes several.
func (c *change) write(tx *store.Tx, lane int, players []*player, all []built) (done int, err error) {
	tx.Grow(record.ScanPage + len(players))
	w := c.newWriter(tx, lane)
	for ; done < len(players); done++ {
		p, sofar := players[done], &all[done]
		o := p.drafted
		if o == nil {
			o = c.workOut(p, sofar)
		} else if c.overtaken(p, sofar) {
			record.MarkStale(tx, c.old, p.Hash)
			continue
		}
		if !w.player(p.Hash, o, sofar) {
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
}

func (c *change) newWriter(tx *store.Tx, lane int) *writer {
	c.editor = c.tables.NewEditor(tx, c.next, lane)
	return &writer{change: c, tx: tx, opened: map[rules.Table]bool{}, segments: map[rules.Segment]bool{}}
}

// finish stores only the segments and periods that may be new, as all lanes would meet at their records.
func (w *writer) finish() error {
	for segment := range w.segments {
		if !w.tables.Segments.Remembers(w.next.Incarnation, segment) {
			w.registry.Added = append(w.registry.Added, segment)
		}
	}
	w.tables.Segments.Put(w.tx, w.next.Incarnation, &w.registry)
	err := w.editor.Finish()
	for t := range w.opened {
		if p, known := w.next.ByID(t.Period); err == nil && known && !p.Endless() && w.entered[t.Period] && w.editor.Edit(t).First {
			err = record.PutPeriod(w.tx, w.next.Incarnation, p, rules.Progress{}) // The switch gives it its state.
		}
	}
	return err
}

// player says whether it has written all of an outcome. Receipts go first, so a player with none has no entries.
func (w *writer) player(h record.PlayerHash, o *outcome, b *built) bool {
	if len(o.receipts) > 0 && len(b.entries) == 0 && !hasEvents(o.entries) {
		w.tx.Put(record.EmptyEntry(record.MarkerTable(w.next.Incarnation), h))
	}
	for _, segment := range o.segments {
		w.segments[segment] = true
	}
	for _, stored := range o.receipts {
		if !bytes.Equal(stored.Value, b.receipts[stored.Name]) {
			if !w.spend(len(stored.Value)) {
				return false
			}
			w.tx.Put(stored)
		}
		delete(b.receipts, stored.Name)
	}
	for name := range b.receipts { // A merge has moved these.
		if !w.spend(0) {
			return false
		}
		w.tx.Delete(store.Key{Kind: record.KindReceipt, Name: name})
	}
	for t := range b.entries.all() {
		o.entries.in(t)
	}
	for t, e := range o.entries.all() {
		stored := b.entries.get(t)
		if stored == nil {
			stored = new(rules.Entry)
		}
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
		w.editor.Copy(w.editor.Edit(t), h, stored, e)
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
