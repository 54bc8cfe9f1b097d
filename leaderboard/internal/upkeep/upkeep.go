// Package upkeep is the background work of boards: sealing periods, expiry, freeing
// what was deleted, and recounts.
package upkeep

import (
	"context"
	"errors"
	"time"

	"github.com/scorerank/scorerank/events"
	"github.com/scorerank/scorerank/leaderboard/internal/record"
	"github.com/scorerank/scorerank/leaderboard/internal/tables"
	"github.com/scorerank/scorerank/store"
)

// Announce is leaderboard.Options.Announce.
type Announce func(context.Context, events.Event) error

// Round takes one step of each of the first few due tasks, and says whether more are due.
func Round(ctx context.Context, ts *tables.Tables, announce Announce, now time.Time) (more bool, err error) {
	note := func(queueMore bool, queueErr error) { more, err = more || queueMore, errors.Join(err, queueErr) }
	s, seal := ts.Store, sealer{ts.Catalog, announce}
	note(record.Reviews.Run(ctx, s, now, reviewRound.stepOn(ts.Catalog)))
	note(record.Sealings.Each(ctx, s, now, func(name string) (bool, error) { return seal.run(ctx, name, now) }))
	note(record.Rebalances.Each(ctx, s, now, func(name string) (bool, error) { return ts.RunRebalance(ctx, name) }))
	note(record.Purges.Run(ctx, s, now, purgeStep))
	note(record.HistorySweeps.Run(ctx, s, now, historyExpiry.stepOn(ts.Catalog)))
	note(record.RetentionSweeps.Run(ctx, s, now, retentionExpiry.stepOn(ts.Catalog)))
	return more, err
}

// Pending returns the number of tasks that are due, moderation's included.
func Pending(snapshot *store.Snapshot, now time.Time) (total int64, err error) {
	queues := [...]func(*store.Snapshot, time.Time) (int64, error){
		record.Cleanups.Pending, record.NameChecks.Pending, record.Sealings.Pending, record.Rebalances.Pending,
		record.Purges.Pending, record.HistorySweeps.Pending, record.RetentionSweeps.Pending, record.Reviews.Pending,
		record.Foldings.Pending, record.Seatings.Pending, record.Fixings.Pending, record.Merges.Pending,
	}
	var due [len(queues)]int64
	err = snapshot.Each(len(queues), func(i int, snapshot *store.Snapshot) (err error) {
		due[i], err = queues[i](snapshot, now)
		return err
	})
	for _, n := range due {
		total += n
	}
	return total, err
}
