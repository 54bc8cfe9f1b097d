package orders

import (
	"bytes"
	"encoding/binary"
	"sort"

	"github.com/scorerank/scorerank/internal/codec"
	"github.com/scorerank/scorerank/store/embedded/internal/kv"
)

// page is neighbouring orders with their names, in one row under the last one's key.
//
// Its value is the length of the prefix that all the keys share, their number, where
// each one's item ends, and the items: a packed name after its length, and the rest of the key.
type page struct {
	prefix, ends, items []byte
}

func decodePage(key, stored []byte) (page, error) {
	f := codec.NewReader(stored)
	shared := f.Uint()
	p := page{ends: f.Bytes(), items: f.Bytes()}
	if f.End() != nil || shared > uint64(len(key)) {
		return page{}, codec.ErrCorrupt
	}
	p.prefix = key[:shared]
	return p, nil
}

func (p *page) len() int { return len(p.ends) / 2 }

func (p *page) item(i int) (restOfKey, name []byte) {
	item := p.items[:binary.LittleEndian.Uint16(p.ends[2*i:])]
	if i > 0 {
		item = item[binary.LittleEndian.Uint16(p.ends[2*i-2:]):]
	}
	size, n := binary.Uvarint(item)
	return item[n+int(size):], item[n:][:size]
}

// search returns the number of orders whose keys are less.
func (p *page) search(key []byte) int {
	sought, within := bytes.CutPrefix(key, p.prefix)
	if !within {
		if bytes.Compare(key, p.prefix) < 0 {
			return 0
		}
		return p.len()
	}
	return sort.Search(p.len(), func(i int) bool {
		rest, _ := p.item(i)
		return bytes.Compare(rest, sought) >= 0
	})
}

// fill makes the page of a run's first orders, in the memory of its last use.
func (p *page) fill(r *run, count int) {
	last := r.key(count - 1)
	p.prefix, p.ends, p.items = last[:sharedPrefix(r.key(0), last)], p.ends[:0], p.items[:0]
	for i := range count {
		name := r.name(i)
		p.items = append(append(binary.AppendUvarint(p.items, uint64(len(name))), name...), r.key(i)[len(p.prefix):]...)
		p.ends = binary.LittleEndian.AppendUint16(p.ends, uint16(len(p.items)))
	}
}

// pageWriter cuts rising orders into pages.
type pageWriter struct {
	rows *kv.Changes
	// pageBytes is the usual size of a page's keys and names.
	pageBytes int
	written   int
	open      run
	page      page
}

func (w *pageWriter) add(key, name []byte) bool {
	// With half a page to spare, one more order does not split a page.
	if w.open.add(key, name, 1); 2*w.open.dataBytes() > 3*w.pageBytes {
		w.write(sort.Search(w.open.len(), func(i int) bool { return int(w.open.marks[i].key) >= w.pageBytes }))
	}
	return true
}

// short says that the orders in hand are too few for a page of their own.
func (w *pageWriter) short() bool { return w.open.len() > 0 && 4*w.open.dataBytes() < w.pageBytes }

func (w *pageWriter) flush() {
	if w.open.len() > 0 {
		w.write(w.open.len())
	}
}

func (w *pageWriter) write(count int) {
	w.page.fill(&w.open, count)
	value := w.rows.NewValue()
	value.Len(len(w.page.prefix))
	value.Bytes(w.page.ends)
	value.Bytes(w.page.items)
	w.rows.Set(append(w.rows.Key[:0], w.open.key(count-1)...), value)
	w.written += len(value)

	// The rest moves to the front of the same memory.
	all := w.open
	w.open = run{data: all.data[:0], marks: all.marks[:1]}
	w.open.addAll(&all, count, all.len())
}
