package moderate

import (
	"maps"
	"slices"

	"github.com/scorerank/scorerank/api"
	"github.com/scorerank/scorerank/leaderboard/internal/catalog"
	"github.com/scorerank/scorerank/leaderboard/internal/journal"
	"github.com/scorerank/scorerank/leaderboard/internal/record"
	"github.com/scorerank/scorerank/leaderboard/internal/rules"
	"github.com/scorerank/scorerank/leaderboard/internal/tables"
	"github.com/scorerank/scorerank/store"
)

// entriesPerStep is small because each entry brings a shard of its table.
const entriesPerStep = 32

// The phases of an action, as they are stored. A ban or a removal has only the
// first, an erasure all up to cleanDone, and a void only findLeaders.
// Any of them ends with applyJournals if it has changed a board that has a consumer.
const (
	cleanEntries = iota
	cleanReceipts
	cleanActions
	cleanElsewhere
	cleanDone
	findLeaders
	applyJournals
)

// act is one transaction of an action.
type act struct {
	tables  *tables.Tables
	journal *journal.Journal
	forget  func(tx *store.Tx, player, from string) (next string, err error)
	tx      *store.Tx
	hash    record.PlayerHash
	player  rules.Player
	action  api.Action
	record.Cleanup
	// blanked is set once it has erased the player from a final table.
	blanked bool
}

// step does a bounded part of the cleanup.
func (a *act) step() (err error) {
	var after string
	switch a.Phase {
	case findLeaders:
		return a.resumeVoid()
	case applyJournals:
		return a.applyJournals()
	case cleanEntries:
		after, err = a.settleEntries()
	case cleanReceipts:
		after, err = a.emptyReceipts()
	case cleanActions:
		after, err = a.blankActions()
	case cleanElsewhere:
		if a.forget != nil {
			after, err = a.forget(a.tx, a.Erase, string(a.After))
		}
	}
	if a.Erase != "" {
		a.tx.Shred()
	}
	a.After = []byte(after)
	if after == "" && a.Board == 0 {
		a.Phase++
		if a.Erase == "" {
			a.Phase = cleanDone
		}
		a.action.Done = a.Phase == cleanDone && !a.Skipped
	}
	return err
}

func (a *act) settleEntries() (after string, err error) {
	names := store.Prefix(string(a.hash) + string(a.Scope)).After(string(a.After))
	rows, err := a.tx.Match(record.KindEntry, nil, names, entriesPerStep)
	if err != nil {
		return "", err
	}
	entries, err := a.tables.Place(a.tx.Snapshot, rows)
	if err != nil {
		return "", err
	}
	if len(a.Scope) > 0 && len(a.After) == 0 {
		a.action.Unknown = len(entries) == 0
	}
	editors := map[*rules.Board]*tables.Editor{}
	var unsettled []*catalog.Placed
	for i := range entries {
		e := &entries[i]
		settled := a.player.Settle(e.Origin(), e.Entry)
		if e.Board != nil {
			record.MarkStale(a.tx, e.Board, a.hash)
		}
		switch b := e.Board; {
		case e.Unreadable:
			a.Skipped = true
		case e.Successor != nil:
			a.clearSuccessor(editors, e)
		case settled.Same(&e.Entry):
		case b != nil:
			if editors[b] == nil {
				editors[b] = a.newEditor(b)
			}
			editors[b].Edit(e.Table.Table)
			unsettled = append(unsettled, e)
		case settled.Empty():
			a.tx.Put(record.EmptyEntry(e.Table, a.hash)) // Erasure does not wait for a deleted board's purge.
		}
	}
	all := slices.Collect(maps.Values(editors))
	err = tables.ForeseeAll(all)
	for i := 0; i < len(unsettled) && err == nil; i++ {
		err = a.settleEntry(editors[unsettled[i].Board], unsettled[i])
	}
	for i := 0; i < len(all) && err == nil; i++ {
		err = all[i].Finish()
	}
	if a.blanked {
		record.Stamp(a.tx, record.RenamedKey) // Watchers look again.
	}
	return record.LastName(rows, entriesPerStep), err
}

// clearSuccessor empties an entry that a rebuild has written, if it is erased. The rebuild sees to all else.
func (a *act) clearSuccessor(editors map[*rules.Board]*tables.Editor, e *catalog.Placed) {
	b := e.Successor
	a.tx.Put(record.StaleMark(b.Incarnation, a.hash))
	if e.Empty() || e.Erased || !a.player.Disowns(&e.Entry) {
		return
	}
	if editors[b] == nil {
		editors[b] = a.tables.NewEditor(a.tx, b, 0)
	}
	editors[b].Copy(editors[b].Edit(e.Table.Table), a.hash, &e.Entry, &rules.Entry{Era: a.player.Era})
}

func (a *act) newEditor(b *rules.Board) *tables.Editor {
	ed := a.tables.NewEditor(a.tx, b, b.Lane(a.player.ID))
	ed.Cause = a.action.Action
	a.noteJournal(b)
	return ed
}

func (a *act) settleEntry(ed *tables.Editor, e *catalog.Placed) error {
	edit := ed.Edit(e.Table.Table)
	frozen, err := ed.Frozen(edit, a.action.Time)
	if err != nil {
		return err
	}
	if !frozen {
		ed.Replace(edit, a.hash, &e.Entry, new(a.player.Settle(e.Origin(), e.Entry)))
		a.action.Records++
	} else if blank := a.player.SettleFinal(e.Entry); !blank.Same(&e.Entry) {
		// It keeps its place, so no count or revision changes.
		a.tx.Put(record.Entry(&e.Board.Scoring, e.Table, a.hash, &blank))
		a.action.Records++
		a.blanked = true
	}
	return nil
}

// emptyReceipts leaves Board set until it has been through all the player's boards.
func (a *act) emptyReceipts() (after string, err error) {
	rows, err := a.Next(a.tx.Snapshot, a.hash)
	for _, row := range rows {
		rc, err := record.DecodeReceipt(row.Value, record.AnyGeneration)
		if err != nil {
			a.Skipped = true
		} else if a.player.Erased(&rc) && !rc.Empty() {
			a.tx.Put(record.Receipt(row.Name, new(rules.ErasedReceipt())))
			a.action.Records++
		}
	}
	return string(a.After), err
}

// blankActions keeps the audit records, without what could identify the player.
// Only the erasure itself keeps its reason.
func (a *act) blankActions() (after string, err error) {
	rows, err := a.tx.Match(record.KindAction, []string{a.hash.Token()}, store.Range{}.After(string(a.After)), record.PerStep)
	for _, row := range rows {
		action, err := record.DecodeJSON[api.Action](row.Value)
		if err != nil {
			return "", err
		}
		if action.Player+action.Reason != "" && action.ID != a.action.ID && !action.Time.After(a.action.Time) {
			action.Player, action.Source, action.Event, action.Score, action.OldName, action.Name = "", "", "", "", "", ""
			action.Into, action.Reason = "", ""
			if err := record.PutAction(a.tx, &action, a.hash); err != nil {
				return "", err
			}
		}
	}
	return record.LastName(rows, record.PerStep), err
}
