// Package write applies one batch of score events: it loads the records that the
// batch names, lets the rules decide, and saves what they changed.
package write

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/scorerank/scorerank/api"
	"github.com/scorerank/scorerank/events"
	"github.com/scorerank/scorerank/leaderboard/internal/catalog"
	"github.com/scorerank/scorerank/leaderboard/internal/rules"
	"github.com/scorerank/scorerank/leaderboard/internal/schedule"
	"github.com/scorerank/scorerank/leaderboard/internal/tables"
	"github.com/scorerank/scorerank/store"
)

// Apply makes one attempt at a batch's transaction.
func Apply(ctx context.Context, ts *tables.Tables, board string, lane int, deliveries []events.Delivery) ([]events.Result, error) {
	// The board is read outside the transaction, where it would block changes of
	// config, and afresh, so that it is newer than every event.
	presumed, current := ts.Presume(ctx, board)
	if presumed != nil {
		stands := func() bool {
			b, _ := current()
			return b == presumed
		}
		results, err := applyTo(ctx, ts, presumed, lane, deliveries, stands)
		if stands() {
			return results, err
		}
	}
	b, err := current()
	if err == nil && b.Incarnation == 0 {
		if results, allRejected := rejectAll(b, deliveries); allRejected {
			return results, nil
		}
		b, err = ts.Create(ctx, board, "")
	}
	if errors.Is(err, api.ErrNotFound) || errors.Is(err, api.ErrInvalid) {
		return slices.Repeat([]events.Result{events.Reject(err)}, len(deliveries)), nil
	} else if err != nil {
		return nil, fmt.Errorf("reading board %q: %w", board, err)
	}
	return applyTo(ctx, ts, b, lane, deliveries, func() bool { return true })
}

// commit runs the batch's transaction, and what follows it.
func (bt *batch) commit(ctx context.Context, lane int, stands func() bool) ([]events.Result, error) {
	ts, b, board := bt.tables, bt.Board, bt.Board.Name
	if err := ts.Segments.Fill(ctx, b.Incarnation, &bt.Segments); err != nil {
		return nil, fmt.Errorf("reading board %q: %w", board, err)
	}
	var results []events.Result
	var followed func(context.Context)
	err := ts.Store.With(store.Optimistic).Update(ctx, func(tx *store.Tx) (err error) {
		bt.editor = ts.NewEditor(tx, b, lane)
		bt.editor.Cause = cause(bt.deliveries)
		if err := bt.load(tx.Snapshot); err != nil {
			return fmt.Errorf("loading a batch of board %q: %w", board, err)
		}
		if !stands() {
			return fmt.Errorf("board %q has changed: %w", board, store.ErrConflict)
		}
		results = bt.Decide()
		if err := bt.settleContests(tx); err != nil {
			return fmt.Errorf("recounting attempts on board %q: %w", board, err)
		}
		if err := bt.save(tx); err != nil {
			return fmt.Errorf("counting a batch of board %q: %w", board, err)
		}
		if b.Next != nil {
			followed, err = ts.Follow(tx, bt.Batch, lane, bt.players)
		}
		bt.saveReceipts(tx)
		return err
	})
	if err != nil {
		return nil, err
	}
	ts.Segments.Remember(b.Incarnation, &bt.Segments)
	bt.editor.Committed(ctx)
	if followed != nil {
		followed(ctx)
	}
	bt.checkNamesNow(ctx)
	return results, nil
}

// cause says why a batch would correct a sealed period.
func cause(deliveries []events.Delivery) string {
	for i := range deliveries {
		if deliveries[i].Backfill {
			return "backfill"
		}
	}
	return "event"
}

// rejectAll keeps events that all break a rule from creating a template's board.
func rejectAll(b *rules.Board, deliveries []events.Delivery) ([]events.Result, bool) {
	var results []events.Result
	for i := range deliveries {
		err := b.Check(&deliveries[i])
		if err == nil {
			return nil, false
		}
		results = append(results, events.Reject(err))
	}
	return results, true
}

// guardSeasons makes a transaction conflict with a change of the board's seasons.
func guardSeasons(snapshot *store.Snapshot, boards *catalog.Catalog, b *rules.Board) error {
	if !slices.ContainsFunc(b.Seasons, func(season schedule.Period) bool { return rules.StartsAround(season, b.Now) }) {
		return nil
	}
	current, err := boards.Get(snapshot, b.Name)
	if errors.Is(err, api.ErrNotFound) || err == nil && len(schedule.Without(b.Seasons, current.Seasons)) > 0 {
		return fmt.Errorf("its seasons have changed: %w", store.ErrConflict)
	}
	return err
}
