package write

import (
	"fmt"

	"github.com/scorerank/scorerank/events"
	"github.com/scorerank/scorerank/leaderboard/internal/ledger"
	"github.com/scorerank/scorerank/leaderboard/internal/record"
	"github.com/scorerank/scorerank/leaderboard/internal/rules"
	"github.com/scorerank/scorerank/leaderboard/internal/tables"
	"github.com/scorerank/scorerank/store"
)

// batch ties the rules' batch to the store.
type batch struct {
	*rules.Batch
	tables     *tables.Tables
	editor     *tables.Editor
	deliveries []events.Delivery
	// Each of these goes with the list of the same name in the rules' batch.
	players  []record.PlayerHash
	receipts []store.Key
	edits    []*tables.Edit
	// presumesNew leaves out the lookup of receipts. redelivered says that the lookup has found one.
	presumesNew, redelivered bool
	// nameJob is the job that checks the names which the batch has replaced, if the writer should run it.
	nameJob string
}

// newBatch does the work that needs no store, before the transaction starts.
func newBatch(ts *tables.Tables, b *rules.Board, deliveries []events.Delivery) *batch {
	bt := &batch{Batch: rules.NewBatch(b, deliveries), tables: ts, deliveries: deliveries}
	bt.MayIndex, bt.KeepsSpare = ledger.MayIndex(ts.Store), ts.Store.Format() >= 3
	bt.players, bt.receipts = make([]record.PlayerHash, len(bt.Players)), make([]store.Key, len(bt.Receipts))
	for i := range bt.Players {
		bt.players[i] = record.HashPlayer(ts.Store, bt.Players[i].Sent)
	}
	for i := range bt.Receipts {
		rc := &bt.Receipts[i]
		bt.receipts[i] = record.ReceiptKey(ts.Store, b.Incarnation, bt.players[rc.Player], rc.Event.Source, rc.Event.ID)
	}
	return bt
}

// load reads all that the batch needs, nearly always in one round trip.
func (bt *batch) load(snapshot *store.Snapshot) error {
	bt.editor.Expect(len(bt.Tables))
	bt.openTables()
	err := snapshot.Together(
		bt.loadPlayers, bt.loadReceipts, bt.editor.Foresee,
		func(snapshot *store.Snapshot) error { return bt.loadEntries(snapshot, bt.Entries) },
		func(snapshot *store.Snapshot) error { return guardSeasons(snapshot, bt.tables.Catalog, bt.Board) },
	)
	if err == nil {
		err = bt.followMerges(snapshot)
	}
	if err != nil {
		return err
	}
	foreseen := len(bt.Entries)
	bt.Receive()
	bt.openTables()
	if err := bt.loadEntries(snapshot, bt.Entries[foreseen:]); err != nil {
		return err
	}
	return bt.loadFrozen()
}

func (bt *batch) loadFrozen() (err error) {
	if !bt.Board.HasFinals() {
		return nil
	}
	bt.Frozen = map[string]bool{}
	for i := 0; i < len(bt.edits) && err == nil; i++ {
		if edit := bt.edits[i]; edit.Segment == "" {
			bt.Frozen[edit.Period], err = bt.editor.Frozen(edit, bt.Board.Now)
		}
	}
	return err
}

func (bt *batch) openTables() {
	for _, t := range bt.Tables[len(bt.edits):] {
		bt.edits = append(bt.edits, bt.editor.Edit(t))
	}
}

func (bt *batch) loadPlayers(snapshot *store.Snapshot) error {
	keys := make([]store.Key, len(bt.players), len(bt.players)+1)
	for i, h := range bt.players {
		keys[i] = h.Key()
	}
	// The same lookup makes the batch conflict with the start and the end of a rebuild, which need format 3.
	mayRebuild := bt.tables.Store.Format() >= 3
	if mayRebuild {
		keys = append(keys, record.IncarnationKey(bt.Board.Incarnation))
	}
	values, err := snapshot.GetMany(keys)
	if err == nil && mayRebuild {
		err = bt.checkIncarnation(snapshot, values[len(values)-1])
	}
	for i := 0; i < len(bt.players) && err == nil; i++ {
		bt.Players[i].Player, err = record.DecodePlayer(values[i])
	}
	return err
}

// checkIncarnation refuses a batch whose board has been rebuilt, has got a feed or has become a source since it was read.
func (bt *batch) checkIncarnation(snapshot *store.Snapshot, stored []byte) error {
	_, _, source := record.CutMarks(stored)
	if err := bt.tables.CheckIncarnation(snapshot, bt.Board, stored); err != nil || !source || len(bt.Board.CombinedBy) > 0 {
		return err
	}
	current, err := bt.tables.Still(snapshot, bt.Board)
	if current != nil && len(current.CombinedBy) > 0 {
		return fmt.Errorf("the board has become a source: %w", store.ErrConflict)
	}
	return err
}

func (bt *batch) loadReceipts(snapshot *store.Snapshot) (err error) {
	var values [][]byte
	if bt.presumesNew {
		values = make([][]byte, len(bt.receipts))
	} else {
		values, err = snapshot.GetMany(bt.receipts)
	}
	for i := 0; i < len(values) && err == nil; i++ {
		rc := &bt.Receipts[i]
		if values[i] != nil {
			rc.Exists, bt.redelivered = true, true
			rc.Receipt, err = record.DecodeReceipt(values[i], bt.Board.Incarnation)
		}
		rc.Hash = record.EventHash(bt.receipts[i].Name)
	}
	return err
}

func (bt *batch) loadEntries(snapshot *store.Snapshot, entries []rules.BatchEntry) error {
	keys := make([]store.Key, len(entries))
	for i := range entries {
		keys[i] = bt.players[entries[i].Player].EntryKey(bt.edits[entries[i].Table].Table)
	}
	values, err := snapshot.GetMany(keys)
	for i := 0; i < len(values) && err == nil; i++ {
		entries[i].Stored, err = record.DecodeEntry(values[i])
	}
	return err
}

func (bt *batch) save(tx *store.Tx) error {
	incarnation := bt.Board.Incarnation
	writes := len(bt.Receipts) + len(bt.Entries) + len(bt.Tables) + 8
	if bt.Board.Next != nil {
		writes += len(bt.Entries) + len(bt.Tables)
	}
	tx.Grow(writes)
	for i := range bt.Players {
		p := &bt.Players[i]
		if p.Changed {
			tx.Put(record.Player(bt.players[i], &p.Player, bt.tables.NameTokens))
		}
		if p.Renamed && bt.tables.Store.Format() >= 3 {
			record.Stamp(tx, record.RenameStripe(int(incarnation)*bt.Board.Lanes()+bt.editor.Shard()))
		}
		if p.Tableless {
			tx.Put(record.EmptyEntry(record.MarkerTable(incarnation), bt.players[i]))
		}
	}
	bt.tables.Segments.Put(tx, incarnation, &bt.Segments)
	for i := range bt.Entries {
		if e := &bt.Entries[i]; e.Touched {
			bt.editor.Replace(bt.edits[e.Table], bt.players[e.Player], &e.Stored, &e.Changed)
		}
	}
	if err := bt.putNameChecks(tx); err != nil {
		return err
	}
	return bt.editor.Finish()
}

// saveReceipts comes last, as a rebuild may restate them.
func (bt *batch) saveReceipts(tx *store.Tx) {
	for i := range bt.Receipts {
		if rc := &bt.Receipts[i]; rc.Changed {
			receipt := record.Receipt(bt.receipts[i].Name, &rc.Receipt)
			receipt.New = bt.presumesNew
			tx.Put(receipt)
		}
	}
}
