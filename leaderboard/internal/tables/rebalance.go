package tables

import (
	"context"
	"slices"
	"time"

	"github.com/scorerank/scorerank/internal/tasks"
	"github.com/scorerank/scorerank/leaderboard/internal/buckets"
	"github.com/scorerank/scorerank/leaderboard/internal/record"
	"github.com/scorerank/scorerank/leaderboard/internal/rules"
	"github.com/scorerank/scorerank/store"
)

// RebalanceTask returns the task that splits and merges a ladder's buckets.
func RebalanceTask(ld buckets.Ladder, now time.Time) tasks.Task[record.Rebalance] {
	return tasks.Task[record.Rebalance]{Name: ld.Name, Due: now, State: record.Rebalance{Table: []byte(ld.Orders.Start), Kind: ld.Kind}}
}

// RebalanceAfterWrite splits and merges buckets at once, so that a burst does not
// wait for maintenance. It reports nothing, as the write has succeeded: what it
// cannot do is left to a task, or else to the next write.
func (ts *Tables) RebalanceAfterWrite(ctx context.Context, b *rules.Board, suspects []buckets.Ladder, writeTook time.Duration) {
	// With several lanes the writer only had an estimate. Looking takes no lock.
	ladders := slices.DeleteFunc(suspects, func(ld buckets.Ladder) bool {
		c, err := record.View(ctx, ts.Store, func(snapshot *store.Snapshot) (*buckets.Census, error) { return ts.Buckets.Census(snapshot, ld) })
		return err == nil && !ts.Buckets.Unbalanced(c)
	})
	if len(ladders) > 0 {
		ts.whilePaused(ctx, b, writeTook, func() {
			for _, ld := range ladders {
				ts.rebalanceOrSchedule(ctx, ld)
			}
		})
	}
}

func (ts *Tables) rebalanceOrSchedule(ctx context.Context, ld buckets.Ladder) {
	task := RebalanceTask(ld, ts.Now())
	err := ts.Store.Update(ctx, func(tx *store.Tx) error {
		attempt := task
		if err := ts.RebalanceStep(tx, &attempt); err != nil || attempt.Done {
			return err
		}
		return record.Rebalances.Put(tx, attempt)
	})
	if err != nil {
		_ = ts.Store.Update(ctx, func(tx *store.Tx) error { return record.Rebalances.Put(tx, task) })
	}
}

// RebalanceStep is one step of a RebalanceTask.
func (ts *Tables) RebalanceStep(tx *store.Tx, task *tasks.Task[record.Rebalance]) error {
	t, err := record.TableOf(string(task.State.Table))
	if err != nil {
		return err
	}
	// The board is read in the transaction, so that no new shard misses the epoch.
	b, err := ts.ByIncarnation(tx.Snapshot, t.Incarnation)
	if task.Done = true; err != nil || b == nil {
		return err
	}
	if _, kept := b.KeptPeriod(t.Period); !kept {
		return nil
	}
	more, err := ts.Buckets.Rebalance(tx, Ladder(t, task.State.Kind, b.ShardsEver))
	task.Done = !more
	return err
}
