package moderate

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/scorerank/scorerank/api"
	"github.com/scorerank/scorerank/events"
	"github.com/scorerank/scorerank/leaderboard/internal/ledger"
	"github.com/scorerank/scorerank/leaderboard/internal/record"
	"github.com/scorerank/scorerank/leaderboard/internal/rules"
	"github.com/scorerank/scorerank/leaderboard/internal/tables"
	"github.com/scorerank/scorerank/store"
)

// Void takes an event out of every table that it counted in. Where it was the leading
// event or held an attempt, its successor is sought among the player's receipts, a page of
// them in each transaction.
func Void(ctx context.Context, m *Moderator, request api.VoidRequest) (api.Action, error) {
	if err := errors.Join(rules.CheckText("source", request.Source, events.MaxID), rules.CheckText("id", request.ID, events.MaxID)); err != nil {
		return api.Action{}, err
	}
	action := m.NewAction("void", request.Player)
	action.Board, action.Source, action.Event = request.Board, request.Source, request.ID
	if request.Player == "" {
		return m.voidForAll(ctx, action)
	}
	return m.carryOut(ctx, action, func(a *act) error {
		b, err := a.tables.Ranked(a.tx.Snapshot, request.Board)
		if err != nil {
			return err
		}
		key, err := a.findHolder(b)
		if err != nil {
			return err
		}
		voided, err := a.findReceipt(b, key)
		a.action.Score, a.action.Done = b.FormatScore(voided.Score), true
		if err != nil || !a.player.Counts(b.Origin(), &voided) {
			return err
		}
		voided.Hash = record.EventHash(key.Name)
		a.Phase, a.Board, a.Tables = findLeaders, b.Incarnation, voided.Tables(b.Config)
		return a.refold(b, a.action.Time, &voided)
	})
}

func (a *act) findReceipt(b *rules.Board, key store.Key) (rules.Receipt, error) {
	rc, err := record.Get(a.tx.Snapshot, key, func(value []byte) (rules.Receipt, error) { return record.DecodeReceipt(value, b.Incarnation) })
	absent, action := rc.Outcome == "", &a.action
	switch {
	case err != nil:
		return rc, err
	case absent && a.player.ID != "" && !b.HistoryStart.IsZero(), b.Forgot(&rc) && !a.player.Erased(&rc):
		return rc, api.Errorf(api.ErrConflict, "event %q from %q has expired, or never came: the history of board %q starts at %s",
			action.Event, action.Source, b.Name, b.HistoryStart.Format(time.RFC3339))
	case absent || a.player.Erased(&rc):
		return rc, api.Errorf(api.ErrNotFound, "player %q has no event %q from %q on board %q", action.Player, action.Event, action.Source, b.Name)
	}
	return rc, nil
}

func (a *act) resumeVoid() error {
	b, err := a.tables.ByIncarnation(a.tx.Snapshot, a.Board)
	a.action.Done = true
	if err != nil || b == nil {
		return err
	}
	return a.refold(b, time.Time{}, nil) // A void that has begun outlasts the end of a hold.
}

// openTables leaves in Tables those that a void which began at a time may change.
func (a *act) openTables(b *rules.Board, begun time.Time) (*tables.Editor, error) {
	ed := a.newEditor(b)
	// A period past retention may be half deleted, and nobody reads it.
	kept := slices.DeleteFunc(a.Tables, func(t rules.Table) bool {
		_, kept := b.KeptPeriod(t.Period)
		return !kept
	})
	a.Tables = nil
	for _, t := range kept {
		if frozen, err := ed.Frozen(ed.Edit(t), begun); err != nil {
			return nil, err
		} else if !frozen {
			a.Tables = append(a.Tables, t)
		}
	}
	return ed, nil
}

// refold is one step of a void. The first is given the event, and leaves in Tables those where
// it leaves a gap. Each offers a page of receipts to those.
func (a *act) refold(b *rules.Board, begun time.Time, voided *rules.Receipt) error {
	ed, err := a.openTables(b, begun)
	if err != nil {
		return err
	}
	l := ledger.New(a.tables.Store, b, a.hash, &a.player)
	l.Want(a.Tables...)
	if err := ledger.Load(a.tx.Snapshot, l); err != nil {
		return err
	}
	if voided != nil {
		a.Tables = l.Void(voided, a.Tables)
	}
	if len(a.Tables) > 0 {
		page, next, err := l.Page(a.tx.Snapshot, string(a.After), record.PerStep)
		if err != nil {
			return err
		}
		l.Offer(page, a.Tables)
		a.After = []byte(next)
	}
	if err := ledger.Refold(a.tx.Snapshot, l); err != nil {
		return err
	}
	// An event that held an attempt needs no more steps if Refold had to read all receipts.
	a.action.Done = len(a.Tables) == 0 || len(a.After) == 0 || l.Whole && voided != nil && b.UsesAttempt(voided)
	if a.action.Done {
		l.Conclude(&rules.Standing{Source: a.action.Source, ID: rules.MergedID(a.action.Event, string(a.Sender))}, a.Tables)
	}
	_, entries := l.Save(a.tx, ed)
	a.action.Records += entries
	return ed.Finish()
}
