package turns

import (
	"context"
	"time"

	"github.com/scorerank/scorerank/internal/codec"
	"github.com/scorerank/scorerank/store"
)

const (
	turnKind    store.Kind = "Turn"
	callTimeout            = 3 * time.Second
	mostTickets            = 100
)

type ticket struct {
	name   string
	moment int64 // In Unix nanoseconds.
}

func (t ticket) before(other ticket) bool {
	return t.moment < other.moment || t.moment == other.moment && t.name < other.name
}

// queue is the tickets of one lane, as one instance sees them.
type queue struct {
	store    *store.Store
	instance string
	lane     []string
}

func (q queue) prefix() string { return q.store.Hash(append([]string{"turn"}, q.lane...)...) }

func (q queue) own() string { return q.prefix() + q.instance }

// first returns the earliest ticket of the other instances, if there is one.
func (q queue) first(ctx context.Context) (first ticket, err error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	err = q.store.View(ctx, func(snapshot *store.Snapshot) error {
		rows, err := snapshot.Match(turnKind, nil, store.Prefix(q.prefix()), mostTickets)
		for _, row := range rows {
			value := codec.NewReader(row.Value)
			if t := (ticket{row.Name, value.Int()}); t.name != q.own() && (first.name == "" || t.before(first)) {
				first = t
			}
		}
		return err
	})
	return first, err
}

func (q queue) put(ctx context.Context, t ticket) error {
	value := codec.NewWriter(10)
	value.Int(t.moment)
	return q.write(ctx, func(tx *store.Tx) { tx.Put(store.Record{Key: store.Key{Kind: turnKind, Name: t.name}, Value: value}) })
}

func (q queue) remove(ctx context.Context, name string) error {
	return q.write(ctx, func(tx *store.Tx) { tx.Delete(store.Key{Kind: turnKind, Name: name}) })
}

func (q queue) write(ctx context.Context, change func(*store.Tx)) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	return q.store.Update(ctx, func(tx *store.Tx) error {
		change(tx)
		return nil
	})
}

// Probe makes a write that changes nothing, to see whether the store takes writes.
func Probe(ctx context.Context, s *store.Store) error {
	return queue{store: s}.remove(ctx, "no such ticket")
}
