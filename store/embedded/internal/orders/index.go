// Package orders is the embedded store's sorted index.
//
// Pebble holds it as pages of about a hundred orders. A commit leaves those alone:
// it writes one row to a journal, and adds the same changes to sorted runs in memory.
// Reads lay the runs over the pages. From time to time a fold moves the runs into
// the pages, in key order, and deletes their part of the journal.
package orders

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"

	"github.com/scorerank/scorerank/internal/codec"
	"github.com/scorerank/scorerank/store"
	"github.com/scorerank/scorerank/store/embedded/internal/kv"
)

// Index is the part of the index that is in memory, as of one commit. It never
// changes, and is read together with that commit's snapshot of Pebble.
type Index struct {
	progress
	// frozen is what the running fold has yet to move, and runs are the later changes.
	frozen, runs []run
	// last is the number of the journal's last row.
	last uint64
	// frozenBytes and runBytes are the sizes that those changes had before any cancelled out.
	frozenBytes, runBytes int
}

// progress is the stored state of the folds. Its zero value is that of a new folder,
// and of one in the old layout, which has a row for each order.
type progress struct {
	// The latest fold covers the journal's rows up to through, and has deleted those up to trimmed.
	through, trimmed uint64
	// next is the key up to which it has moved their changes.
	next []byte
	// paged says that no row from next on has the old layout.
	paged bool
	// pageBytes is the size of all pages.
	pageBytes int64
}

var (
	progressKey   = kv.Folds.AppendKey(nil, "", "")
	journalPrefix = kv.Journal.Prefix("")
)

func (p *progress) store(c *kv.Changes) {
	w := c.NewValue()
	w.Uint(p.through)
	w.Uint(p.trimmed)
	w.Bytes(p.next)
	w.Bool(p.paged)
	w.Int(p.pageBytes)
	c.Set(append(c.Key[:0], progressKey...), w)
}

func journalKey(b []byte, number uint64) []byte {
	return binary.BigEndian.AppendUint64(append(b, journalPrefix...), number)
}

// Load reads the journal back into memory.
func Load(r *kv.Reader) (*Index, error) {
	x := new(Index)
	stored, err := r.LookUp(slices.Clone(progressKey))
	if stored != nil {
		f := codec.NewReader(bytes.Clone(stored))
		x.progress = progress{through: f.Uint(), trimmed: f.Uint(), next: f.Bytes(), paged: f.Bool(), pageBytes: f.Int()}
		err = kv.Unavailable("decoding the state of the orders", f.End())
	}
	if err != nil {
		return nil, err
	}
	x.last = x.through
	err = r.Walk(journalPrefix, store.Range{}, store.Forward, math.MaxInt, func(key, stored []byte) error {
		changes, err := decodeRun(stored)
		if number := binary.BigEndian.Uint64(key); number <= x.through {
			x.frozen, x.frozenBytes = push(x.frozen, changes), x.frozenBytes+changes.size()
		} else {
			x.runs, x.runBytes, x.last = push(x.runs, changes), x.runBytes+changes.size(), number
		}
		return err
	})
	x.frozen = from(x.frozen, x.next)
	return x, err
}

// Writer gathers the changes of one commit.
type Writer struct {
	data    []byte
	changes []change
}

// change has its key and then its packed name in the writer's data.
type change struct{ key, name, end uint32 }

// Reset readies the writer for the next commit.
func (w *Writer) Reset() { w.data, w.changes = w.data[:0], w.changes[:0] }

// Move says that a record leaves the order of its old head and takes another. Either may be empty.
func (w *Writer) Move(key store.Key, old *kv.Head, to string) {
	start := len(w.data)
	w.data = kv.Orders.AppendKey(w.data, key.Kind, "")
	orderStart := len(w.data)
	w.data = old.AppendOrder(w.data, key.Name)
	switch from, end := w.data[orderStart:], uint32(len(w.data)); {
	case string(from) == to:
		w.data = w.data[:start]
		return
	case len(from) > 0:
		w.changes = append(w.changes, change{uint32(start), end, end})
	}
	if start := uint32(len(w.data)); to != "" {
		w.data = kv.Orders.AppendKey(w.data, key.Kind, to)
		name := uint32(len(w.data))
		w.data = appendPacked(w.data, to, key.Name)
		w.changes = append(w.changes, change{start, name, uint32(len(w.data))})
	}
}

// Finish adds the journal's row to a commit, and returns the index after that commit.
func (w *Writer) Finish(x *Index, c *kv.Changes) *Index {
	if len(w.changes) == 0 {
		return x
	}
	sorted := w.sorted()
	after := *x
	after.last++
	after.runs, after.runBytes = push(x.runs, sorted), x.runBytes+sorted.size()
	c.Set(journalKey(c.Key[:0], after.last), appendRun(c.NewValue(), &sorted))
	return &after
}

func (w *Writer) sorted() run {
	key := func(c change) []byte { return w.data[c.key:c.name] }
	slices.SortFunc(w.changes, func(a, b change) int { return bytes.Compare(key(a), key(b)) })
	sorted := newRun(len(w.changes), len(w.data))
	// One record can take an order that another leaves.
	var name []byte
	var growth int32
	for i, c := range w.changes {
		if c.name == c.end {
			growth--
		} else {
			name, growth = w.data[c.name:c.end], growth+1
		}
		if i+1 == len(w.changes) || !bytes.Equal(key(c), key(w.changes[i+1])) {
			sorted.add(key(c), name, growth)
			name, growth = nil, 0
		}
	}
	return sorted
}
