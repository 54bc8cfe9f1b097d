package merge

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/scorerank/scorerank/api"
	"github.com/scorerank/scorerank/internal/jobs"
	"github.com/scorerank/scorerank/leaderboard/internal/catalog"
	"github.com/scorerank/scorerank/leaderboard/internal/journal"
	"github.com/scorerank/scorerank/leaderboard/internal/leagues"
	"github.com/scorerank/scorerank/leaderboard/internal/moderate"
	"github.com/scorerank/scorerank/leaderboard/internal/record"
	"github.com/scorerank/scorerank/leaderboard/internal/rules"
	"github.com/scorerank/scorerank/leaderboard/internal/schedule"
	"github.com/scorerank/scorerank/leaderboard/internal/tables"
	"github.com/scorerank/scorerank/store"
)

// A step moves up to receiptsPerStep, and ends early once it has met tablesPerStep,
// as each table brings a shard.
const (
	receiptsPerStep = 250
	tablesPerStep   = 32
)

// The phases on each board. Jobs store their numbers. Receipts go before entries: once they are gone,
// no event and no expiry changes the guest's entries.
const (
	moveCareer = iota
	moveReceipts
	moveEntries
	applyJournal
	boardDone
)

// party is the guest or the account.
type party struct {
	hash record.PlayerHash
	rules.Player
}

// step is one transaction of a merge.
type step struct {
	tables         *tables.Tables
	journal        *journal.Journal
	tx             *store.Tx
	action         api.Action
	guest, account party
	*record.Merge
	// waits puts the job off: a board that it came back to is still unreadable.
	waits bool
}

// Worker returns the worker that finishes merges.
func Worker(m *moderate.Moderator) jobs.Worker {
	return record.Merges.Worker(m.Tables.Store, m.Tables.Now, stepper(m))
}

// Settle returns a function that finishes the merges begun in a period's hold that may
// change it, and says whether none is left.
func Settle(m *moderate.Moderator) func(context.Context, *rules.Board, schedule.Period) (bool, error) {
	return func(ctx context.Context, b *rules.Board, p schedule.Period) (bool, error) {
		mayChange := func(snapshot *store.Snapshot, state *record.Merge) (bool, error) {
			if !state.MayChange(b.Incarnation) {
				return false, nil
			}
			return record.PlayerHash(state.Guest).HasEntryIn(snapshot, b.Incarnation, p.ID)
		}
		return record.Merges.Finish(ctx, m.Tables.Store, m.Tables.Now, record.ActionsInHold(b, p), mayChange, stepper(m))
	}
}

// stepper returns the step of the jobs in [record.Merges].
func stepper(m *moderate.Moderator) func(*store.Tx, *jobs.Job[record.Merge]) error {
	return func(tx *store.Tx, job *jobs.Job[record.Merge]) error {
		s := &step{tables: m.Tables, journal: m.Journal, tx: tx, guest: party{hash: record.PlayerHash(job.State.Guest)}, Merge: &job.State}
		err := tx.Together(func(snapshot *store.Snapshot) (err error) {
			s.action, err = record.GetAction(snapshot, job.Name)
			return err
		}, s.loadParties)
		if err == nil {
			job.Done, err = s.run()
		}
		if err != nil {
			return fmt.Errorf("going on with merge %s: %w", job.Name, err)
		}
		s.action.Done = job.Done
		if job.Done && s.action.Actor == "" { // The release of format 2 may have begun it, and passed a name on with no stamp.
			record.Stamp(tx, record.RenameStripe(int(s.guest.hash[0])))
		}
		if s.waits {
			job.Due = job.Due.Add(rules.InFlight)
		}
		return putAction(tx, s.Merge, &s.action)
	}
}

func (s *step) loadParties(snapshot *store.Snapshot) (err error) {
	if s.guest.Player, err = record.GetPlayer(snapshot, s.guest.hash); err != nil || !s.guest.Merged() {
		return err
	}
	s.account.hash = record.HashPlayer(s.tables.Store, s.guest.Into)
	s.account.Player, err = record.GetPlayer(snapshot, s.account.hash)
	return err
}

func (s *step) run() (done bool, err error) {
	if s.guest.Erasure.Era != s.Erasure {
		return true, nil // The erasure clears what has moved, and what has not.
	}
	if s.Board == 0 || s.Phase == boardDone {
		if err := s.nextBoard(); err != nil || s.Board == 0 {
			return true, err
		}
	}
	b, err := s.tables.ByIncarnation(s.tx.Snapshot, s.Board)
	if errors.Is(err, catalog.ErrUnreadable) {
		s.Skipped, s.waits, err = append(s.Skipped, s.Board), s.Through, nil
	}
	if err != nil || b == nil || b.Spec.Combine != nil { // A combined board follows its sources.
		s.Phase = boardDone
		return false, err
	}
	if s.Phase == moveCareer && b.Spec.League == nil {
		s.Phase++
	}
	var after string
	switch s.Phase {
	case moveCareer:
		s.Heir, err = leagues.InheritCareer(s.tx, b, s.guest.hash, s.account.hash, &s.guest.Player, &s.account.Player)
	case moveReceipts:
		after, err = s.moveReceipts(s.newTransfer(b))
	case moveEntries:
		after, err = s.moveEntries(s.newTransfer(b))
	case applyJournal:
		if done, err := s.journal.Step(s.tx, b); err != nil || !done {
			return false, err
		}
	}
	s.After = []byte(after)
	if after == "" {
		s.Phase++
		if s.Phase == applyJournal && !s.journal.Covers(b) {
			s.Phase = boardDone
		}
	}
	return false, err
}

// nextBoard leaves Board zero if there is none left.
func (s *step) nextBoard() (err error) {
	s.Phase, s.After, s.Heir = moveCareer, nil, false
	if !s.Through {
		if s.Board, err = s.guest.hash.BoardAfter(s.tx.Snapshot, s.Board); err != nil || s.Board != 0 {
			return err
		}
	}
	s.Board, s.Through = 0, true
	if len(s.Skipped) > 0 {
		s.Board, s.Skipped = s.Skipped[0], s.Skipped[1:]
	}
	return nil
}

func (s *step) moveReceipts(t *transfer) (after string, err error) {
	var receipts []rules.Receipt
	var places []rules.Table
	after = string(s.After)
	for seen, size := 0, tablesPerStep; size > 0; {
		rows, err := s.tx.Match(record.KindReceipt, nil, s.guest.hash.Receipts(s.Board).After(after), size)
		if err != nil {
			return "", err
		}
		after = record.LastName(rows, size)
		for _, row := range rows {
			rc, err := record.DecodeReceipt(row.Value, s.Board)
			if err != nil {
				return "", err
			} else if s.guest.Erased(&rc) {
				continue // It has lost the id that would name it under the account.
			}
			s.tx.Delete(store.Key{Kind: record.KindReceipt, Name: row.Name})
			receipts, places = append(receipts, rc), appendNew(places, rc.Reach(t.board.Config)...)
			if len(places) >= tablesPerStep {
				after = row.Name
				break
			}
		}
		if after == "" || len(places) >= tablesPerStep {
			break
		}
		// Rows past the step's end are read for nothing, so ask only for those that should reach it.
		seen += size
		size = min(receiptsPerStep-seen, max(tablesPerStep, seen*tablesPerStep/max(1, len(places))-seen))
	}
	if err := t.open(places); err != nil {
		return "", err
	}
	for _, rc := range receipts {
		t.addReceipt(rc)
	}
	return after, t.finish()
}

// moveEntries empties the guest's entries. Their receipts have moved by now, so the account
// gains only their baselines: what the expired receipts added up to.
func (s *step) moveEntries(t *transfer) (after string, err error) {
	names := store.Prefix(string(s.guest.hash) + record.BoardPrefix(s.Board)).After(string(s.After))
	rows, err := s.tx.Match(record.KindEntry, nil, names, tablesPerStep)
	if err != nil {
		return "", err
	}
	places, entries := make([]rules.Table, len(rows)), make([]rules.Entry, len(rows))
	for i, row := range rows {
		table, err := record.EntryTable(row.Name)
		if err != nil {
			return "", err
		}
		places[i] = table.Table
		if entries[i], err = record.DecodeEntry(row.Value); err != nil {
			return "", err
		}
	}
	if err := t.open(slices.Clone(places)); err != nil {
		return "", err
	}
	for i, place := range places {
		t.addEntry(place, &entries[i])
	}
	return record.LastName(rows, tablesPerStep), t.finish()
}
