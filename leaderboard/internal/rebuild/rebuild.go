// Package rebuild changes a live board to a config that needs other tables.
//
// A job fills a successor beside the live incarnation, a player at a time, from their
// receipts. Batches fold new events into both. Whatever else changes a player marks them, and they are worked out again.
// One transaction takes in the last marks, and switches config and incarnation together.
// The two share their receipts: one that reads otherwise under the new config gets a restatement.
package rebuild

import (
	"context"
	"errors"

	"github.com/scorerank/scorerank/api"
	"github.com/scorerank/scorerank/internal/audit"
	"github.com/scorerank/scorerank/internal/jobs"
	"github.com/scorerank/scorerank/leaderboard/internal/catalog"
	"github.com/scorerank/scorerank/leaderboard/internal/journal"
	"github.com/scorerank/scorerank/leaderboard/internal/record"
	"github.com/scorerank/scorerank/leaderboard/internal/rules"
	"github.com/scorerank/scorerank/leaderboard/internal/tables"
	"github.com/scorerank/scorerank/store"
)

// Rebuilder rebuilds the boards of one store. It is safe for concurrent use.
type Rebuilder struct {
	Tables  *tables.Tables
	Journal *journal.Journal
	pace
}

// Begin puts a config, and starts a rebuild if it needs one. A dry run changes nothing.
func (r *Rebuilder) Begin(ctx context.Context, name string, spec api.BoardConfig, holds catalog.Condition, dryRun bool) (api.Board, api.Rebuild, error) {
	ts := r.Tables
	var boards []*rules.Board
	plan := func(snapshot *store.Snapshot) (planned *catalog.Rebuild, err error) {
		if planned, err = ts.PlanRebuild(snapshot, name, spec, holds); planned != nil && err == nil {
			boards, err = planned.Boards()
		}
		return planned, err
	}
	planned, err := record.View(ctx, ts.Store, plan)
	if err == nil && planned != nil && !planned.Begun {
		err = r.vet(ctx, name, planned, boards)
	}
	if err == nil && planned != nil && !dryRun {
		vetted := planned.Rebuild
		err = ts.Store.Transact(ctx, func(tx *store.Tx) (err error) {
			if planned, err = plan(tx.Snapshot); err != nil || planned == nil || planned.Begun {
				return err
			}
			planned.Total, planned.Seconds = vetted.Total, vetted.Seconds
			if err := audit.Record(ctx, ts.Store, tx, api.Action{Action: "rebuild_board", Board: name, Time: ts.Now()}); err != nil {
				return err
			}
			job := jobs.Job[record.Rebuilding]{Name: name, Due: ts.Now(), State: record.Rebuilding{Began: ts.Now()}}
			return errors.Join(planned.Save(tx, boards), record.Rebuilds.Put(tx, job))
		})
	}
	var board api.Board
	switch {
	case err != nil:
	case planned != nil:
		return planned.Board(), planned.Rebuild, nil
	case dryRun:
		board, err = ts.Check(ctx, name, spec)
	default:
		board, err = ts.Put(ctx, name, spec, holds)
	}
	return board, api.Rebuild{Done: true}, err
}

// Progress says how far the rebuild of a board has come, or how the last one ended.
func (r *Rebuilder) Progress(ctx context.Context, name string) (api.Rebuild, error) {
	return record.View(ctx, r.Tables.Store, func(snapshot *store.Snapshot) (api.Rebuild, error) {
		b, err := r.Tables.Get(snapshot, name)
		if err != nil {
			return api.Rebuild{}, err
		}
		current, _, err := r.find(snapshot, name)
		if err != nil {
			return api.Rebuild{}, err
		} else if current.Done && b.Template != "" {
			if shared, _, err := r.find(snapshot, b.Template); err != nil {
				return api.Rebuild{}, err
			} else if !shared.Done {
				current = shared
			}
		}
		current.Done = current.Done && !b.Filling
		return current.Rebuild, nil
	})
}

// find returns the rebuild under a name, with the progress that its job has.
func (r *Rebuilder) find(snapshot *store.Snapshot, name string) (*catalog.Rebuild, jobs.Job[record.Rebuilding], error) {
	current, err := r.Tables.Rebuilding(snapshot, name)
	if err != nil || !current.Begun {
		return current, jobs.Job[record.Rebuilding]{Name: name, Done: true}, err
	}
	job, err := record.Rebuilds.Get(snapshot, name)
	if job.State.Total > 0 && !rules.IsTemplate(name) {
		current.Total = job.State.Total
	}
	current.Records, current.Total = job.State.Records, max(current.Total, job.State.Records)
	if current.Records > 0 {
		current.Seconds = int64(r.Tables.Now().Sub(job.State.Began).Seconds() * float64(current.Total-current.Records) / float64(current.Records))
	}
	return current, job, err
}

// GiveUp ends a rebuild, and leaves the board as it was.
func (r *Rebuilder) GiveUp(ctx context.Context, name string) error {
	const problem = "it was given up"
	return r.Tables.Store.Transact(ctx, func(tx *store.Tx) error {
		current, job, err := r.find(tx.Snapshot, name)
		switch {
		case err != nil || current.Problem == problem:
			return err
		case !current.Begun && !current.Done:
			return api.Errorf(api.ErrConflict, "board %q has its new tables already, and is telling its feed or its combined boards of them", name)
		case !current.Begun:
			return api.Errorf(api.ErrNotFound, "board %q has no rebuild of its own under way", name)
		}
		if err := audit.Record(ctx, r.Tables.Store, tx, api.Action{Action: "give_up_rebuild", Board: name, Time: r.Tables.Now()}); err != nil {
			return err
		}
		job.Done = true
		return errors.Join(current.Abandon(tx, problem), record.Rebuilds.Put(tx, job))
	})
}
