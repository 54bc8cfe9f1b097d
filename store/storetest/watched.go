package storetest

import (
	"slices"

	"github.com/scorerank/scorerank/store"
)

// watch returns a reader that calls before with the kinds of each read, and
// fails the read if that fails. It passes on all that reader offers.
func watch(reader store.Reader, before func(...store.Kind) error) store.Reader {
	w := watched{reader, before}
	if far, isFar := reader.(store.FarReader); isFar {
		return farWatched{w, far.Pinned()}
	}
	return w
}

type watched struct {
	reader store.Reader
	before func(...store.Kind) error
}

type farWatched struct {
	watched
	pinned <-chan struct{}
}

func (w farWatched) Pinned() <-chan struct{} { return w.pinned }

func (w watched) Get(keys []store.Key) ([][]byte, error) {
	kinds := make([]store.Kind, len(keys))
	for i, key := range keys {
		kinds[i] = key.Kind
	}
	if err := w.before(slices.Compact(kinds)...); err != nil {
		return nil, err
	}
	return w.reader.Get(keys)
}

func (w watched) Scan(kind store.Kind, orders store.Range, direction store.Direction, limit int) ([]store.Row, error) {
	if err := w.before(kind); err != nil {
		return nil, err
	}
	return w.reader.Scan(kind, orders, direction, limit)
}

func (w watched) Orders(kind store.Kind, orders store.Range, limit int) ([]string, error) {
	if err := w.before(kind); err != nil {
		return nil, err
	}
	return w.reader.Orders(kind, orders, limit)
}

func (w watched) Count(kind store.Kind, orders store.Range) (int64, error) {
	if err := w.before(kind); err != nil {
		return 0, err
	}
	return w.reader.Count(kind, orders)
}

func (w watched) Match(kind store.Kind, tokens []string, names store.Range, limit int) ([]store.Row, error) {
	if err := w.before(kind); err != nil {
		return nil, err
	}
	return w.reader.Match(kind, tokens, names, limit)
}

func (w watched) Records(kind store.Kind, names store.Range, limit int) ([]store.Record, error) {
	if err := w.before(kind); err != nil {
		return nil, err
	}
	return w.reader.Records(kind, names, limit)
}

func (w watched) OrdersAt(kind store.Kind, orders store.Range, position, limit int) ([]string, error) {
	if err := w.before(kind); err != nil {
		return nil, err
	}
	return store.OrdersAt(w.reader, kind, orders, position, limit)
}

func (w watched) Frees() {
	if reclaimer, reclaims := w.reader.(store.Reclaimer); reclaims {
		reclaimer.Frees()
	}
}

func (w watched) Shred() {
	if reclaimer, reclaims := w.reader.(store.Reclaimer); reclaims {
		reclaimer.Shred()
	}
}
