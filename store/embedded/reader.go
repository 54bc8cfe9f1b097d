package embedded

import (
	"cmp"
	"slices"

	"github.com/scorerank/scorerank/store"
	"github.com/scorerank/scorerank/store/embedded/internal/cache"
	"github.com/scorerank/scorerank/store/embedded/internal/compact"
	"github.com/scorerank/scorerank/store/embedded/internal/kv"
)

// reader is a [store.Reader] of the state after one commit.
type reader struct {
	kv.Reader
	cache  *cache.Cache
	pacer  *compact.Pacer
	number uint64
	// passing keeps what is read out of the cache.
	passing bool
}

func (*reader) Outlasts([]store.Kind) (bool, error) { return true, nil }

func (*reader) Pinned() <-chan struct{} { return nil }

func (*reader) Expect([]store.Query) {}

func (*reader) Reclaim(bool) {}

// heads looks records up.
func (r *reader) heads(keys []store.Key) ([]kv.Head, error) {
	if err := r.Context.Err(); err != nil {
		return nil, err
	}
	heads := make([]kv.Head, len(keys))
	missing, err := r.cache.Get(&r.Reader, r.number, keys, heads)
	if err != nil || len(missing) == 0 {
		return heads, kv.Unavailable("decoding a cached record", err)
	}
	slices.SortFunc(missing, func(a, b int) int { return compareKeys(keys[a], keys[b]) })
	return heads, r.Share(len(missing), func(helper *kv.Reader, from, to int) error {
		return r.fetch(helper, keys, missing[from:to], heads)
	})
}

// fetch fills in the heads at some positions from Pebble. Their keys are in
// order, so that each seek goes on from the last.
func (r *reader) fetch(helper *kv.Reader, keys []store.Key, positions []int, heads []kv.Head) error {
	var found []cache.Sighting
	for _, i := range positions {
		stored, err := helper.LookUp(kv.Records.AppendKey(helper.Key[:0], keys[i].Kind, keys[i].Name))
		if err != nil {
			return err
		}
		if stored == nil {
			continue
		}
		stored = helper.Keep(stored)
		if heads[i], _, err = kv.DecodeHead(stored); err != nil {
			return kv.Unavailable("decoding a record", err)
		}
		found = append(found, cache.Sighting{Key: keys[i], Stored: stored, Head: heads[i]})
	}
	if !r.passing {
		r.cache.Offer(r.number, found)
	}
	return nil
}

func compareKeys(a, b store.Key) int {
	if a.Kind != b.Kind {
		return cmp.Compare(a.Kind, b.Kind)
	}
	return cmp.Compare(a.Name, b.Name)
}

func (r *reader) Get(keys []store.Key) ([][]byte, error) {
	heads, err := r.heads(keys)
	if err != nil {
		return nil, err
	}
	return r.values(heads)
}

// fill looks up the values of rows that an index has named.
func (r *reader) fill(kind store.Kind, rows []store.Row) ([]store.Row, error) {
	heads, err := r.heads(keysOf(kind, rows))
	if err != nil {
		return nil, err
	}
	return r.withValues(rows, heads)
}

func keysOf(kind store.Kind, rows []store.Row) []store.Key {
	keys := make([]store.Key, len(rows))
	for i := range rows {
		keys[i] = store.Key{Kind: kind, Name: rows[i].Name}
	}
	return keys
}

func (r *reader) withValues(rows []store.Row, heads []kv.Head) ([]store.Row, error) {
	values, err := r.values(heads)
	for i := range values {
		rows[i].Value = values[i]
	}
	return rows, err
}
