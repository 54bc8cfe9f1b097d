package moderate

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/scorerank/scorerank/api"
	"github.com/scorerank/scorerank/internal/audit"
	"github.com/scorerank/scorerank/internal/jobs"
	"github.com/scorerank/scorerank/leaderboard/internal/record"
	"github.com/scorerank/scorerank/leaderboard/internal/rules"
	"github.com/scorerank/scorerank/store"
)

// No index leads from an event to its players, as each event would pay for it. So voiding an event
// for all of them goes through the board's receipts: in one step, this many pages or until it has this many players.
const (
	pagesPerVoid   = 50
	playersPerVoid = 100
)

// voidForAll voids an event for each player who has it. Each gets an action of their own, and one more stands for them all.
func (m *Moderator) voidForAll(ctx context.Context, action api.Action) (api.Action, error) {
	s := m.Tables.Store
	var state record.VoidForAll
	err := s.View(ctx, func(snapshot *store.Snapshot) error {
		b, err := m.Tables.Ranked(snapshot, action.Board)
		if err != nil {
			return err
		}
		state.Board = b.Origin()
		found, next, err := m.findSenders(snapshot, b, &action, "")
		if err == nil && next == "" && len(found) == 0 {
			return api.Errorf(api.ErrNotFound, "no player has event %q from %q on board %q", action.Event, action.Source, b.Name)
		}
		return errors.Join(err, s.Require(snapshot, 3, "a void without a player"))
	})
	if err == nil {
		err = s.Transact(ctx, func(tx *store.Tx) error {
			if stored, err := record.GetAction(tx.Snapshot, action.ID); err != nil || stored.ID != "" {
				return err // A commit that reported failure has landed.
			}
			if err := audit.Sign(ctx, s, tx, &action); err != nil {
				return err
			}
			return errors.Join(record.VoidsForAll.Put(tx, jobs.Job[record.VoidForAll]{Name: action.ID, Due: action.Time, State: state}), record.PutAction(tx, &action))
		})
	}
	if err != nil {
		return api.Action{}, err
	}
	return m.Hasten(ctx, action, func() (bool, error) { return m.stepForAll(ctx, action.ID) })
}

// VoidWorker returns the worker that finishes the voids which name no player.
func (m *Moderator) VoidWorker() jobs.Worker {
	return record.VoidsForAll.WorkerFunc(m.Tables.Store, m.Tables.Now, func(ctx context.Context, name string) error {
		_, err := m.stepForAll(ctx, name)
		return err
	})
}

func (m *Moderator) stepForAll(ctx context.Context, name string) (more bool, _ error) {
	var job jobs.Job[record.VoidForAll]
	var action api.Action
	var players []string
	var next string
	err := m.Tables.Store.View(ctx, func(snapshot *store.Snapshot) (err error) {
		if job, err = record.VoidsForAll.Get(snapshot, name); err != nil || job.Done || job.State.Through {
			return err
		}
		if action, err = record.GetAction(snapshot, name); err != nil {
			return err
		}
		b, err := m.Tables.Ranked(snapshot, action.Board)
		if errors.Is(err, api.ErrNotFound) || err == nil && b.Origin() != job.State.Board {
			return nil
		} else if err != nil {
			return err
		}
		if players, next, err = m.findSenders(snapshot, b, &action, string(job.State.After)); err == nil && next == "" && job.State.After != nil {
			players, err = appendMerged(snapshot, players, action.Time)
		}
		return err
	})
	if err != nil || job.Done {
		return false, err
	}
	var begun []string
	for _, player := range players {
		void, err := Void(audit.By(ctx, action.Actor, action.Reason), m, api.VoidRequest{Player: player, Board: action.Board, Source: action.Source, ID: action.Event})
		if err == nil {
			begun = append(begun, void.ID)
		} else if !errors.Is(err, api.ErrNotFound) && !errors.Is(err, api.ErrConflict) { // Else it is erased, or has expired.
			return false, err
		}
	}
	return record.VoidsForAll.Step(ctx, m.Tables.Store, name, m.Tables.Now(), func(tx *store.Tx, current *jobs.Job[record.VoidForAll]) error {
		state := &current.State
		if !state.Through && slices.Equal(state.After, job.State.After) {
			state.After, state.Through = []byte(next), next == ""
		}
		return awaitVoids(tx, current, begun)
	})
}

// awaitVoids adds the players' actions that are done to the one that stands for them all.
func awaitVoids(tx *store.Tx, job *jobs.Job[record.VoidForAll], begun []string) error {
	keys := []store.Key{record.ActionKey(job.Name)}
	for _, id := range append(job.State.Awaited, begun...) {
		keys = append(keys, record.ActionKey(id))
	}
	actions, err := record.GetAll(tx.Snapshot, keys, record.DecodeJSON[api.Action])
	if err != nil {
		return err
	}
	all := &actions[0]
	job.State.Awaited = nil
	for _, void := range actions[1:] {
		if void.Done {
			all.Records += void.Records
		} else {
			job.State.Awaited = append(job.State.Awaited, void.ID)
		}
	}
	if job.State.Through {
		job.Done, job.Due = len(job.State.Awaited) == 0, job.Due.Add(time.Second)
	}
	all.Done = job.Done
	return record.PutAction(tx, all)
}

// findSenders returns the ids that an action's event was sent for, among the receipts after a name.
func (m *Moderator) findSenders(snapshot *store.Snapshot, b *rules.Board, action *api.Action, after string) (ids []string, next string, err error) {
	for range pagesPerVoid {
		rows, err := snapshot.Match(record.KindReceipt, nil, store.Prefix(record.OriginPrefix(b.Incarnation)).After(after), record.ScanPage)
		if err != nil {
			return nil, "", err
		}
		for _, row := range rows {
			after = row.Name
			rc, err := record.DecodeReceipt(row.Value, b.Incarnation)
			if err != nil {
				return nil, "", err
			}
			id, sender := rules.SentID(rc.ID)
			if id != action.Event || rc.Source != action.Source {
				continue
			}
			p, err := record.GetPlayer(snapshot, record.ReceiptOwner(row.Name))
			if err != nil {
				return nil, "", err
			} else if p.Erased(&rc) {
				continue
			}
			ids = append(ids, cmp.Or(record.GuestsByHash(m.Tables.Store, &p)[sender], p.ID))
			if len(ids) == playersPerVoid {
				return ids, after, nil
			}
		}
		if len(rows) < record.ScanPage {
			return ids, "", nil
		}
	}
	return ids, after, nil
}

// appendMerged appends the guests of recent merges, whose receipts may have moved behind a search of several steps.
func appendMerged(snapshot *store.Snapshot, ids []string, since time.Time) ([]string, error) {
	err := record.EachNamed(snapshot, record.KindAction, store.Range{End: record.ActionID(since.Add(-rules.InFlight))}, func(row store.Row) error {
		action, err := record.DecodeJSON[api.Action](row.Value)
		if action.Action == "merge" && action.Player != "" && !slices.Contains(ids, action.Player) {
			ids = append(ids, action.Player)
		}
		return err
	})
	return ids, err
}
