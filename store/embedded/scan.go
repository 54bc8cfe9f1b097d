package embedded

import (
	"slices"

	"github.com/scorerank/scorerank/store"
	"github.com/scorerank/scorerank/store/embedded/internal/kv"
	"github.com/scorerank/scorerank/store/embedded/internal/tokens"
)

// usualPage is the most rows that a scan makes space for before it has found them.
const usualPage = 128

func (r *reader) Scan(kind store.Kind, within store.Range, direction store.Direction, limit int) ([]store.Row, error) {
	r.pacer.Read()
	rows := make([]store.Row, 0, min(limit, usualPage))
	err := r.Walk(kv.Orders.Prefix(kind), within, direction, limit, func(order, name []byte) error {
		both := string(order) + string(name) // One allocation serves the two.
		rows = append(rows, store.Row{Order: both[:len(order)], Name: both[len(order):]})
		return nil
	})
	if err != nil {
		return nil, err
	}
	return r.fill(kind, rows)
}

func (r *reader) Orders(kind store.Kind, within store.Range, direction store.Direction, skip, limit int) (found []string, err error) {
	err = r.Walk(kv.Orders.Prefix(kind), within, direction, skip+limit, func(order, _ []byte) error {
		if skip > 0 {
			skip--
		} else {
			found = append(found, string(order))
		}
		return nil
	})
	return found, err
}

func (r *reader) Count(kind store.Kind, within store.Range) (count int64, err error) {
	r.pacer.Read()
	iter, err := r.Iterator(kv.Orders.Bounds(kind, within))
	if err != nil {
		return 0, err
	}
	for valid := iter.First(); valid; valid = iter.Next() {
		count++
	}
	return count, kv.Unavailable("counting orders", iter.Error())
}

func (r *reader) Records(kind store.Kind, names store.Range, limit int) (found []store.Record, err error) {
	defer r.Close() // An open iterator would pin memtables for as long as a backup takes.
	var heads []kv.Head
	err = r.Walk(kv.Records.Prefix(kind), names, store.Forward, limit, func(name, stored []byte) error {
		h, expires, err := kv.DecodeHead(r.Keep(stored))
		key := store.Key{Kind: kind, Name: string(name)}
		heads = append(heads, h)
		found = append(found, store.Record{Key: key, Order: string(h.AppendOrder(nil, key.Name)), Expires: expires})
		return err
	})
	if err != nil {
		return nil, err
	}
	values, err := r.values(heads)
	for i := 0; i < len(values) && err == nil; i++ {
		found[i].Value = values[i]
		if heads[i].Stamp != 0 {
			found[i].Tokens, err = tokens.Of(&r.Reader, kind, heads[i].Stamp)
		}
	}
	if err != nil {
		return nil, err
	}
	return found, nil
}

func (r *reader) Match(kind store.Kind, wanted []string, names store.Range, limit int) ([]store.Row, error) {
	rows, heads, err := r.match(kind, wanted, names, limit)
	if err != nil {
		return nil, err
	}
	return r.withValues(rows, heads)
}

// match returns rows without their values, and the head of each.
func (r *reader) match(kind store.Kind, wanted []string, names store.Range, limit int) (rows []store.Row, hits []kv.Head, _ error) {
	if len(wanted) == 0 {
		return r.list(kind, names, limit)
	}
	found, err := tokens.Find(&r.Reader, kind, wanted, names)
	if err != nil {
		return nil, nil, err
	}
	for len(rows) < limit {
		candidates, err := found.Take(&r.Reader, min(limit-len(rows), store.MaxLookup))
		if err != nil {
			return nil, nil, err
		} else if len(candidates) == 0 {
			break
		}
		keys := make([]store.Key, len(candidates))
		for i, c := range candidates {
			keys[i] = store.Key{Kind: kind, Name: c.Name}
		}
		heads, err := r.heads(keys)
		if err != nil {
			return nil, nil, err
		}
		for i, c := range candidates {
			if heads[i].Stamp == c.Stamp {
				rows, hits = append(rows, store.Row{Name: c.Name}), append(hits, heads[i])
			}
		}
	}
	return rows, hits, nil
}

func (r *reader) list(kind store.Kind, names store.Range, limit int) (rows []store.Row, heads []kv.Head, err error) {
	err = r.Walk(kv.Records.Prefix(kind), names, store.Forward, limit, func(name, stored []byte) error {
		if len(rows) == usualPage { // A long range will probably fill the page.
			more := min(limit, store.MaxLookup) - usualPage
			rows, heads = slices.Grow(rows, more), slices.Grow(heads, more)
		}
		h, _, err := kv.DecodeHead(r.Keep(stored))
		rows, heads = append(rows, store.Row{Name: string(name)}), append(heads, h)
		return err
	})
	return rows, heads, err
}
