package orders

import (
	"bytes"
	"math"

	"github.com/cockroachdb/pebble/v2"

	"github.com/scorerank/scorerank/store"
	"github.com/scorerank/scorerank/store/embedded/internal/kv"
)

// The bounds of all pages.
var firstKey, endKey = []byte{byte(kv.Orders)}, []byte{byte(kv.Orders) + 1}

// pages steps through the stored pages.
type pages struct {
	*pebble.Iterator
	progress *progress
	page     page
	// single and packed are scratch space for a row of the old layout.
	single page
	packed run
}

func (x *Index) pages(r *kv.Reader) (pages, error) {
	iter, err := r.Iterator(firstKey, endKey)
	return pages{Iterator: iter, progress: &x.progress}, err
}

// load decodes the page at hand. A row of the old layout is a page of one order.
func (p *pages) load() error {
	key := p.Key()
	stored, err := p.ValueAndErr()
	if err == nil && (p.progress.paged || bytes.Compare(key, p.progress.next) < 0) {
		p.page, err = decodePage(key, stored)
	} else if err == nil {
		_, order, _ := bytes.Cut(key, []byte{0})
		p.packed = run{data: p.packed.data[:0], marks: append(p.packed.marks[:0], mark{})}
		p.packed.add(key, appendPacked(nil, string(order), string(stored)), 1)
		p.single.fill(&p.packed, 1)
		p.page = p.single
	}
	return kv.Unavailable("reading a page of orders", err)
}

func (p *pages) err() error { return kv.Unavailable("walking the pages of orders", p.Error()) }

// Count returns the number of orders in a range. It looks only at the ends of the
// range in each run and page.
func (x *Index) Count(r *kv.Reader, kind store.Kind, within store.Range) (count int64, _ error) {
	lower, upper := kv.Orders.Bounds(kind, within)
	for _, runs := range [...][]run{x.frozen, x.runs} {
		for i := range runs {
			first := runs[i].search(lower)
			count += int64(runs[i].growth(first, runs[i].searchFrom(first, upper)))
		}
	}
	p, err := x.pages(r)
	if err != nil {
		return 0, err
	}
	for valid := p.SeekGE(lower); valid; valid = p.Next() {
		if err := p.load(); err != nil {
			return 0, err
		}
		end := p.page.search(upper)
		if count += int64(end - p.page.search(lower)); end < p.page.len() {
			break
		}
	}
	return count, p.err()
}

// Scan visits up to limit orders of a range, each with its record's name after it.
func (x *Index) Scan(r *kv.Reader, kind store.Kind, within store.Range, direction store.Direction, limit int,
	visit func(orderAndName []byte, orderSize int),
) error {
	p, err := x.pages(r)
	if err != nil {
		return err
	}
	lower, upper := kv.Orders.Bounds(kind, within)
	start, end, step, valid := lower, upper, p.Next, false
	if direction == store.Backward {
		start, end, step = upper, lower, p.Prev
	}
	if valid = p.SeekGE(start); !valid && direction == store.Backward && p.Error() == nil {
		valid = p.Last()
	}
	w := walk{left: math.MaxInt, cursors: make([]cursor, 0, len(x.frozen)+len(x.runs))}
	w.start(start, direction, x.frozen, x.runs)
	both := make([]byte, 0, 128)
	emit := func(key, name []byte) bool {
		order := key[len(kind)+2:]
		both = appendUnpacked(append(both[:0], order...), order, name)
		visit(both, len(order))
		limit--
		return limit > 0
	}
	for ; valid; valid = step() {
		if err := p.load(); err != nil {
			return err
		}
		from, to := p.page.search(lower), p.page.search(upper)
		if !w.through(&p.page, from, to, emit) {
			return nil
		}
		if direction == store.Forward && to < p.page.len() || direction == store.Backward && from > 0 {
			break
		}
	}
	if err := p.err(); err != nil {
		return err
	}
	if w.upTo(end, emit) && direction == store.Backward && bytes.Equal(w.key, lower) {
		w.take(emit)
	}
	return nil
}
