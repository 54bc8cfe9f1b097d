// Package counters keeps the named totals that counter events add to.
package counters

import (
	"context"
	"fmt"
	"math/rand/v2"

	"github.com/scorerank/scorerank/api"
	"github.com/scorerank/scorerank/events"
	"github.com/scorerank/scorerank/internal/codec"
	"github.com/scorerank/scorerank/sharded"
	"github.com/scorerank/scorerank/store"
)

const (
	counterReceiptKind store.Kind = "CounterReceipt"
	// counterShards is part of the stored format: it may be raised, never lowered.
	counterShards = 16
)

// Counters are the counters of one store.
type Counters struct{ store *store.Store }

// New returns the counters of a store.
func New(s *store.Store) *Counters { return &Counters{store: s} }

// counter hashes the name, which keeps it apart from the counters of other packages.
func (c *Counters) counter(name string) sharded.Counter {
	return sharded.Counter{Name: c.store.Hash("counter", name), Shards: counterShards}
}

// Value returns a counter's total, which is 0 until its first event.
func (c *Counters) Value(ctx context.Context, name string) (api.Counter, error) {
	if name == "" || len(name) > events.MaxText {
		return api.Counter{}, api.Errorf(api.ErrInvalid, "name: a counter's name has 1 to %d bytes", events.MaxText)
	}
	counter := api.Counter{Name: name}
	err := store.Retry(ctx, func(ctx context.Context) error {
		return c.store.View(ctx, func(snapshot *store.Snapshot) error {
			total, err := c.counter(name).Value(snapshot)
			counter.Value = events.Number(total.String())
			return err
		})
	})
	if err != nil {
		return api.Counter{}, fmt.Errorf("reading a counter: %w", err)
	}
	return counter, nil
}

// Delta returns what an event adds, or the rule that it breaks.
func Delta(d *events.Delivery) (int64, error) {
	delta, err := d.Data.(events.Counter).Delta.Scaled(0)
	if err != nil {
		return 0, fmt.Errorf("delta: %w", err)
	}
	return delta, d.CheckTime()
}

// Apply makes one attempt at adding a batch. Each attempt draws its shard, so
// instances spread out and a retry steps aside.
func (c *Counters) Apply(ctx context.Context, name string, batch []events.Delivery) ([]events.Result, error) {
	keys := make([]store.Key, len(batch))
	for i := range batch {
		keys[i] = store.Key{Kind: counterReceiptKind, Name: c.store.Hash("counter receipt", name, batch[i].Source, batch[i].ID)}
	}
	results := make([]events.Result, len(batch))
	err := c.store.Update(ctx, func(tx *store.Tx) error {
		receipts, err := tx.GetMany(keys)
		if err != nil {
			return err
		}
		tx.Grow(len(batch) + 1)
		var deltas []int64
		counted := make(map[string]bool, len(batch))
		for i := range batch {
			if receipts[i] != nil || counted[keys[i].Name] {
				results[i] = events.Result{Outcome: events.Duplicate}
				continue
			}
			delta, err := Delta(&batch[i])
			if err != nil {
				results[i] = events.Reject(err)
				continue
			}
			results[i], counted[keys[i].Name] = events.Result{Outcome: events.Applied}, true
			deltas = append(deltas, delta)
			receipt := codec.NewWriter(4)
			receipt.Int(delta)
			tx.Put(store.Record{Key: keys[i], Value: receipt})
		}
		if len(deltas) == 0 {
			return nil
		}
		return c.counter(name).Add(tx, rand.IntN(counterShards), deltas...)
	})
	return results, err
}
