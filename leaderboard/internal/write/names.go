package write

import (
	"context"
	"crypto/rand"
	"fmt"
	"reflect"
	"slices"

	"github.com/scorerank/scorerank/internal/jobs"
	"github.com/scorerank/scorerank/leaderboard/internal/record"
	"github.com/scorerank/scorerank/leaderboard/internal/tables"
	"github.com/scorerank/scorerank/store"
)

const (
	checksPerStep = 32
	// promptChecks is the number of steps that a writer takes before it answers.
	promptChecks = 2
	// promptNames is the most names that it checks itself. Each takes a query for each of the player's boards.
	promptNames = 8
)

// putNameChecks leaves a job for the names that a batch has replaced. See [rules.Naming].
func (bt *batch) putNameChecks(tx *store.Tx) error {
	var checks []record.NameCheck
	for i := range bt.Players {
		for _, former := range bt.Players[i].Former {
			checks = append(checks, record.NameCheck{Player: []byte(bt.players[i]), Era: bt.Players[i].Era, FormerName: former})
		}
	}
	if len(checks) == 0 {
		return nil
	}
	name := rand.Text()
	if len(checks) <= promptNames {
		bt.nameJob = name
	}
	return record.NameChecks.Put(tx, jobs.Job[[]record.NameCheck]{Name: name, Due: bt.Board.Now, State: checks})
}

// checkNamesNow reports nothing, as the write has succeeded. Maintenance does what is left.
func (bt *batch) checkNamesNow(ctx context.Context) {
	for step, more := 0, bt.nameJob != ""; more && step < promptChecks; step++ {
		more, _ = record.NameChecks.Step(ctx, bt.tables.Store.With(store.Optimistic), bt.nameJob, bt.Board.Now, nameChecker{bt.tables, ctx}.step)
	}
}

// NameWorker returns the worker that finishes the checks that writers have left.
func NameWorker(ts *tables.Tables) jobs.Worker {
	return record.NameChecks.WorkerFunc(ts.Store, ts.Now, func(ctx context.Context, name string) error {
		_, err := record.NameChecks.Step(ctx, ts.Store.With(store.Optimistic), name, ts.Now(), nameChecker{ts, ctx}.step)
		return err
	})
}

type nameChecker struct {
	*tables.Tables
	ctx context.Context
}

func (c nameChecker) step(tx *store.Tx, job *jobs.Job[[]record.NameCheck]) error {
	checks := job.State[:min(len(job.State), checksPerStep)]
	left := slices.Clone(job.State[len(checks):])
	if err := c.seek(job, checks); err != nil {
		return err
	}
	repeated := map[record.PlayerHash][]record.NameCheck{}
	for _, check := range checks {
		h := record.PlayerHash(check.Player)
		if check.Board != 0 {
			left = append(left, check)
		} else if check.Newest != nil {
			repeated[h] = append(repeated[h], check)
		}
	}
	more, err := c.restore(tx, repeated)
	job.State = slices.Concat(left, more)
	job.Done = len(job.State) == 0
	return err
}

// seek reads beside the transaction, whose queries would lock the player's entries and
// receipts against every board's lane. Any snapshot that has the job has all the repeats.
func (c nameChecker) seek(job *jobs.Job[[]record.NameCheck], checks []record.NameCheck) error {
	return c.Store.View(c.ctx, func(snapshot *store.Snapshot) error {
		stored, err := record.NameChecks.Get(snapshot, job.Name)
		if err != nil {
			return err
		} else if !reflect.DeepEqual(stored.State, job.State) {
			return fmt.Errorf("another step has been taken: %w", store.ErrConflict)
		}
		return snapshot.Each(len(checks), func(i int, snapshot *store.Snapshot) error { return seekRepeats(snapshot, &checks[i]) })
	})
}

// seekRepeats looks at the player's next receipts. It need not look back, as no event
// notes a name's number once the name has been replaced.
func seekRepeats(snapshot *store.Snapshot, check *record.NameCheck) error {
	rows, err := check.Next(snapshot, record.PlayerHash(check.Player))
	for _, row := range rows {
		// A receipt that cannot be read refuses its own board, not the player's name.
		rc, err := record.DecodeReceipt(row.Value, record.AnyGeneration)
		if err == nil && rc.Repeats == check.Number && (check.Newest == nil || rc.Time > *check.Newest) {
			check.Newest = &rc.Time
		}
	}
	return err
}

// restore gives back the names that were repeated later, and returns checks of those that they replace.
func (c nameChecker) restore(tx *store.Tx, repeated map[record.PlayerHash][]record.NameCheck) (more []record.NameCheck, err error) {
	var keys []store.Key
	for h := range repeated {
		keys = append(keys, h.Key())
	}
	players, err := record.GetAll(tx.Snapshot, keys, record.DecodePlayer)
	renamed := false
	for i, p := range players {
		h, before := record.PlayerHash(keys[i].Name), p.Naming
		for _, check := range repeated[h] {
			if check.Era < p.Erasure.Era {
				continue
			}
			if former := p.Restore(check.Name, *check.Newest); former.Number != 0 {
				more = append(more, record.NameCheck{Player: check.Player, Era: p.Era, FormerName: former})
			}
		}
		if p.Naming != before {
			renamed = true
			tx.Put(record.Player(h, &p, c.NameTokens))
		}
	}
	if renamed {
		record.Stamp(tx, record.RenamedKey) // Watchers look again.
	}
	return more, err
}
