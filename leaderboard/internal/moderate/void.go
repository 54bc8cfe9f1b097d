package moderate

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/scorerank/scorerank/api"
	"github.com/scorerank/scorerank/events"
	"github.com/scorerank/scorerank/leaderboard/internal/record"
	"github.com/scorerank/scorerank/leaderboard/internal/rules"
	"github.com/scorerank/scorerank/store"
)

// Void takes an event out of every table that it counted in. Where it was the
// leading event, the next one is sought among the player's receipts, a page of
// them in each transaction.
func Void(ctx context.Context, m *Moderator, request api.VoidRequest) (api.Action, error) {
	if err := errors.Join(rules.CheckText("source", request.Source, events.MaxID), rules.CheckText("id", request.ID, events.MaxID)); err != nil {
		return api.Action{}, err
	}
	action := m.newAction("void", request.Player)
	action.Board, action.Source, action.Event = request.Board, request.Source, request.ID
	return m.carryOut(ctx, action, func(a *act) error {
		b, err := a.tables.Ranked(a.tx.Snapshot, request.Board)
		if err != nil {
			return err
		}
		key := record.ReceiptKey(a.tables.Store, b.Incarnation, a.hash, request.Source, request.ID)
		voided, err := a.findReceipt(b, key)
		if a.action.Score, a.action.Done = b.FormatScore(voided.Score), true; err != nil || !a.player.Counts(b.Incarnation, &voided) {
			return err
		}
		voided.Outcome = events.Voided
		a.tx.Put(record.Receipt(key.Name, &voided))
		a.Phase, a.Board, a.Tables = findLeaders, b.Incarnation, voided.Tables(b.Config)
		return a.refold(b, &voided.Standing)
	})
}

func (a *act) findReceipt(b *rules.Board, key store.Key) (rules.Receipt, error) {
	rc, err := record.Get(a.tx.Snapshot, key, record.DecodeReceipt)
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
	if a.action.Done = true; err != nil || b == nil {
		return err
	}
	return a.refold(b, nil)
}

// refold takes the voided event, if it is given, out of the player's entries, and
// offers a page of receipts to those that it led.
func (a *act) refold(b *rules.Board, voided *rules.Standing) error {
	// A period past retention may be half deleted, and nobody reads it.
	places := slices.DeleteFunc(a.Tables, func(t rules.Table) bool {
		_, kept := b.KeptPeriod(t.Period)
		return !kept
	})
	ed := a.tables.NewEditor(a.tx, b, b.Lane(a.player.ID))
	keys := make([]store.Key, len(places))
	for i, t := range places {
		keys[i] = a.hash.EntryKey(ed.Edit(t).Table)
	}
	stored, err := record.GetAll(a.tx.Snapshot, keys, record.DecodeEntry)
	if err != nil {
		return err
	}
	changed, seeking := make([]rules.Entry, len(places)), map[rules.Table]*rules.Entry{}
	a.Tables = nil
	for i, t := range places {
		changed[i] = a.player.Settle(b.Incarnation, stored[i])
		if voided == nil || b.Unfold(&changed[i].Standing, voided) {
			a.Tables, seeking[t] = append(a.Tables, t), &changed[i]
		}
	}
	if len(seeking) > 0 {
		if err := a.offerReceipts(b, seeking); err != nil {
			return err
		}
	}
	for i, t := range places {
		if settled := a.player.Settle(b.Incarnation, changed[i]); ed.Replace(ed.Edit(t), a.hash, &stored[i], &settled) {
			a.action.Records++
		}
	}
	return ed.Finish()
}

// offerReceipts needs no lock between its pages. An event that arrives meanwhile is
// offered by its own batch, and one that expires has gone into the baseline.
func (a *act) offerReceipts(b *rules.Board, seeking map[rules.Table]*rules.Entry) error {
	voided := rules.Standing{Source: a.action.Source, ID: a.action.Event}
	rows, err := a.tx.Match(record.KindReceipt, nil, a.hash.Receipts(b.Incarnation).After(string(a.After)), record.PerStep)
	if err != nil {
		return err
	}
	for _, row := range rows {
		rc, err := record.DecodeReceipt(row.Value)
		if err != nil {
			return err
		}
		// A transaction does not see its own writes, so the voided receipt may still look good.
		if !a.player.Counts(b.Incarnation, &rc) || rc.LedBy(&voided) {
			continue
		}
		for _, t := range rc.Tables(b.Config) {
			if e := seeking[t]; e != nil {
				b.Offer(&e.Standing, &rc.Standing)
			}
		}
	}
	a.After = []byte(record.LastName(rows, record.PerStep))
	a.action.Done = len(a.After) == 0
	for _, e := range seeking {
		if b.Offer(&e.Standing, &e.Baseline); a.action.Done {
			e.Conclude(&voided)
		}
	}
	return nil
}
