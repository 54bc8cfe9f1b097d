// Package counters keeps the named totals that counter events add to.
package counters

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/scorerank/scorerank/api"
	"github.com/scorerank/scorerank/events"
	"github.com/scorerank/scorerank/sharded"
	"github.com/scorerank/scorerank/store"
)

// counterShards is part of the stored format: it may be raised, never lowered.
const counterShards = 16

// Counters are the counters of one store.
type Counters struct {
	store *store.Store
	now   func() time.Time
	// history is how long receipts are kept, or zero for good.
	history time.Duration
}

// New returns the counters of a store, which keep receipts for history, or for good if that is zero.
func New(s *store.Store, now func() time.Time, history time.Duration) *Counters {
	return &Counters{store: s, now: now, history: history}
}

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

// Check returns the rule that an event breaks, as far as it can be told without the store.
func (c *Counters) Check(d *events.Delivery) error {
	_, err := c.delta(d, time.Time{})
	return err
}

// delta returns what an event adds. Receipts from before floor may be gone.
func (c *Counters) delta(d *events.Delivery, floor time.Time) (int64, error) {
	delta, err := d.Data.(events.Counter).Delta.Scaled(0)
	switch start := c.historyStart(floor); {
	case err != nil:
		return 0, fmt.Errorf("delta: %w", err)
	case c.history > 0 && d.Time.IsZero():
		return 0, errors.New("time is required, as counters keep a limited history")
	case d.When().Before(start):
		return 0, fmt.Errorf("time %s is older than the history of counters, which starts at %s",
			d.When().Format(time.RFC3339), start.Format(time.RFC3339))
	}
	return delta, d.CheckTime()
}

// Apply makes one attempt at adding a batch. Each attempt draws its shard, so
// instances spread out and a retry steps aside.
func (c *Counters) Apply(ctx context.Context, name string, batch []events.Delivery) ([]events.Result, error) {
	keys := make([]store.Key, len(batch), len(batch)+1)
	for i := range batch {
		keys[i] = store.Key{Kind: receiptKind, Name: c.store.Hash("counter receipt", name, batch[i].Source, batch[i].ID)}
	}
	results := make([]events.Result, len(batch))
	err := c.store.Update(ctx, func(tx *store.Tx) error {
		// The floor is read with the receipts, so no sweep can come between them.
		found, err := tx.GetMany(append(keys, floorKey))
		if err != nil {
			return fmt.Errorf("reading the receipts: %w", err)
		}
		floor, err := decodeJSON[time.Time](found[len(batch)])
		if err != nil {
			return err
		}
		tx.Grow(len(batch) + 1)
		var deltas []int64
		counted := make(map[string]bool, len(batch))
		for i := range batch {
			if found[i] != nil || counted[keys[i].Name] {
				results[i] = events.Result{Outcome: events.Duplicate}
				continue
			}
			delta, err := c.delta(&batch[i], floor)
			if err != nil {
				results[i] = events.Reject(err)
				continue
			}
			results[i], counted[keys[i].Name] = events.Result{Outcome: events.Applied}, true
			deltas = append(deltas, delta)
			receipt{delta, batch[i].When()}.put(tx, keys[i])
		}
		if len(deltas) == 0 {
			return nil
		}
		return c.counter(name).Add(tx, rand.IntN(counterShards), deltas...)
	})
	return results, err
}
