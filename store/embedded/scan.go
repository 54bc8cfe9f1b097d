package embedded

import (
	"github.com/scorerank/scorerank/store"
	"github.com/scorerank/scorerank/store/embedded/internal/cache"
	"github.com/scorerank/scorerank/store/embedded/internal/kv"
	"github.com/scorerank/scorerank/store/embedded/internal/tokens"
)

// usualPage is the most rows that a scan makes room for before it has found them.
const usualPage = 128

func (r *reader) Scan(kind store.Kind, within store.Range, direction store.Direction, limit int) ([]store.Row, error) {
	asked := cache.Scan{Kind: kind, Within: within, Direction: direction, Limit: limit}
	if rows, known := r.scans.Get(asked); known {
		return r.fill(kind, rows)
	}
	rows := make([]store.Row, 0, min(limit, usualPage))
	err := r.orders.Scan(&r.Reader, kind, within, direction, limit, func(orderAndName []byte, orderSize int) {
		both := string(orderAndName) // One allocation serves the two.
		rows = append(rows, store.Row{Order: both[:orderSize], Name: both[orderSize:]})
	})
	if err != nil {
		return nil, err
	}
	r.scans.Offer(asked, rows)
	return r.fill(kind, rows)
}

func (r *reader) Orders(kind store.Kind, within store.Range, limit int) (found []string, err error) {
	err = r.orders.Scan(&r.Reader, kind, within, store.Forward, limit, func(orderAndName []byte, orderSize int) {
		found = append(found, string(orderAndName[:orderSize]))
	})
	return found, err
}

func (r *reader) OrderAt(kind store.Kind, within store.Range, position int) (order string, err error) {
	direction, left := store.Forward, position+1
	if position < 0 {
		direction, left = store.Backward, -position
	}
	err = r.orders.Scan(&r.Reader, kind, within, direction, left, func(orderAndName []byte, orderSize int) {
		if left--; left == 0 {
			order = string(orderAndName[:orderSize])
		}
	})
	return order, err
}

func (r *reader) Count(kind store.Kind, within store.Range) (int64, error) {
	return r.orders.Count(&r.Reader, kind, within)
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
		if found[i].Value = values[i]; heads[i].Stamp != 0 {
			found[i].Tokens, err = tokens.Of(&r.Reader, kind, heads[i].Stamp)
		}
	}
	if err != nil {
		return nil, err
	}
	return found, nil
}

func (r *reader) Match(kind store.Kind, wanted []string, names store.Range, limit int) ([]store.Row, error) {
	if len(wanted) == 0 {
		return r.list(kind, names, limit)
	}
	found, err := tokens.Find(&r.Reader, kind, wanted, names)
	if err != nil {
		return nil, err
	}
	var rows []store.Row
	var hits []kv.Head
	for len(rows) < limit {
		candidates, err := found.Take(&r.Reader, min(limit-len(rows), store.MaxLookup))
		if err != nil {
			return nil, err
		} else if len(candidates) == 0 {
			break
		}
		keys := make([]store.Key, len(candidates))
		for i, c := range candidates {
			keys[i] = store.Key{Kind: kind, Name: c.Name}
		}
		heads, err := r.heads(keys)
		if err != nil {
			return nil, err
		}
		for i, c := range candidates {
			if heads[i].Stamp == c.Stamp {
				rows, hits = append(rows, store.Row{Name: c.Name}), append(hits, heads[i])
			}
		}
	}
	return r.withValues(rows, hits)
}

func (r *reader) list(kind store.Kind, names store.Range, limit int) (rows []store.Row, err error) {
	var heads []kv.Head
	err = r.Walk(kv.Records.Prefix(kind), names, store.Forward, limit, func(name, stored []byte) error {
		h, _, err := kv.DecodeHead(r.Keep(stored))
		rows, heads = append(rows, store.Row{Name: string(name)}), append(heads, h)
		return err
	})
	if err != nil {
		return nil, err
	}
	return r.withValues(rows, heads)
}
