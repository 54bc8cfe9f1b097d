package embedded

import (
	"context"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/scorerank/scorerank/store/embedded/internal/orders"
)

// folds moves the changes of orders from memory into their pages.
type folds struct {
	driver *Driver
	sizes  orders.Sizes
	// synced is the index of the newest synced commit.
	synced atomic.Pointer[orders.Index]
	// due wakes the background work, and turn is held for one step.
	due, turn chan struct{}
}

func newFolds(d *Driver, sizes orders.Sizes) *folds {
	return &folds{driver: d, sizes: sizes, due: make(chan struct{}, 1), turn: make(chan struct{}, 1)}
}

func (f *folds) notice(x *orders.Index) {
	if f.synced.Store(x); x.Due(f.sizes) {
		select {
		case f.due <- struct{}{}:
		default:
		}
	}
}

func (f *folds) run(ctx context.Context, logger *slog.Logger) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-f.due:
		}
		// The last room on a full disk is for deletions. They fold if they must.
		err := f.while(ctx, func(x *orders.Index) bool { return x.Due(f.sizes) && f.driver.disk.CheckRoom(false) == nil })
		if err != nil && ctx.Err() == nil {
			logger.Error("tidying the data folder failed; trying again in a minute", "error", err)
			select {
			case <-ctx.Done():
			case <-time.After(retryDelay):
			}
		}
	}
}

// catchUp makes a writer help with a fold that has fallen behind, which bounds the memory.
func (f *folds) catchUp(ctx context.Context) error {
	return f.while(ctx, func(x *orders.Index) bool { return x.Behind(f.sizes) })
}

// all folds every synced commit.
func (f *folds) all(ctx context.Context) error {
	last := f.synced.Load().Last()
	return f.while(ctx, func(x *orders.Index) bool { return x.Folded() < last })
}

func (f *folds) while(ctx context.Context, needed func(*orders.Index) bool) (err error) {
	for err == nil && needed(f.synced.Load()) {
		select {
		case f.turn <- struct{}{}:
		case <-ctx.Done():
			return ctx.Err()
		}
		if needed(f.synced.Load()) {
			err = f.step(ctx)
		}
		<-f.turn
	}
	return err
}

// step takes the writers' turn only to commit what it has made in a snapshot.
func (f *folds) step(ctx context.Context) error {
	var step *orders.Step
	err := f.driver.view(ctx, func(r *reader) (err error) {
		step, err = r.orders.Plan(&r.Reader, f.sizes)
		return err
	})
	if err == nil {
		err = f.driver.change(ctx, func(tx *transaction) error {
			tx.orders = step.Apply(tx.orders, tx.changes)
			return nil
		})
	}
	if err != nil {
		return fmt.Errorf("folding orders into their pages: %w", err)
	}
	if step.Ends() {
		f.driver.janitor.folded.Store(true)
	}
	return nil
}
