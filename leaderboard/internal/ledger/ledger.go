// Package ledger folds a player's receipts into their entries again. Receipts are the
// truth and entries follow from them, so whatever changes the past goes through here:
// a void, an event that displaces an attempt, a merge, expiry and a recount.
//
// A [Ledger] lives for one transaction, and holds only the records that it has read or
// been given. Longer work takes one page of receipts in each transaction. The usual order is:
//
//  1. [Ledger.Page] or [ReadBoard] for receipts, and [Ledger.Want] and [Load] for entries.
//  2. [Ledger.Add], [Ledger.Void], [Ledger.Offer] or [Ledger.Doubt], which read nothing.
//  3. [Refold], which settles what those left open.
//  4. [Ledger.Save].
package ledger

import (
	"github.com/scorerank/scorerank/leaderboard/internal/record"
	"github.com/scorerank/scorerank/leaderboard/internal/rules"
	"github.com/scorerank/scorerank/leaderboard/internal/tables"
	"github.com/scorerank/scorerank/store"
)

// Ledger is one player's receipts and entries on one board, as one transaction knows them.
type Ledger struct {
	Hash   record.PlayerHash
	Player *rules.Player
	// Receipts and Entries are in the order in which the ledger met them.
	Receipts []*Receipt
	Entries  []*Entry
	// Whole is set once the ledger has seen all the player's receipts.
	Whole bool

	board    *rules.Board
	mayIndex bool
	byHash   map[string]*Receipt
	byTable  map[rules.Table]*Entry
	// contested has the periods whose attempts [Refold] must share out again.
	contested map[string]bool
}

// Receipt is a receipt in a ledger.
type Receipt struct {
	*rules.Receipt
	// Changed is set if it differs from the stored one.
	Changed bool
	// moved is set if it has gained or lost an attempt, and borrowed if the caller stores it.
	moved, borrowed bool
}

// Entry is an entry in a ledger.
type Entry struct {
	Table  rules.Table
	Stored rules.Entry
	// Changed starts as the stored entry, settled by the player's bans and removals.
	Changed *rules.Entry
	// Reassigned is set on a main entry if [Refold] has moved any of its attempts.
	Reassigned bool
	// stale is set if [Refold] must work the standing out again, touched if [Ledger.Save]
	// should store the entry, and borrowed if the caller stores it instead.
	stale, touched, borrowed bool
}

// MayIndex says whether a store's entries may index their receipts. See [rules.Attempts].
// The release that shares a store of format 2 could neither read an index nor keep it up.
func MayIndex(s *store.Store) bool { return s.Format() >= 3 }

// New returns a ledger that has read nothing.
func New(s *store.Store, b *rules.Board, h record.PlayerHash, p *rules.Player) *Ledger {
	return newLedger(b, h, p, MayIndex(s))
}

func newLedger(b *rules.Board, h record.PlayerHash, p *rules.Player, mayIndex bool) *Ledger {
	return &Ledger{
		Hash: h, Player: p, board: b, mayIndex: mayIndex,
		byHash: map[string]*Receipt{}, byTable: map[rules.Table]*Entry{}, contested: map[string]bool{},
	}
}

// keep takes in a receipt, unless the ledger has it: a transaction's reads do not show its own changes.
func (l *Ledger) keep(rc *rules.Receipt) *Receipt {
	kept := l.byHash[rc.Hash]
	if kept == nil {
		kept = &Receipt{Receipt: rc}
		l.byHash[rc.Hash], l.Receipts = kept, append(l.Receipts, kept)
	}
	return kept
}

// Counts says whether a receipt's event is part of the player's standings.
func (l *Ledger) Counts(rc *Receipt) bool { return l.Player.Counts(l.board.Origin(), rc.Receipt) }

// Want names entries for the next [Load].
func (l *Ledger) Want(places ...rules.Table) {
	for _, t := range places {
		l.entry(t)
	}
}

func (l *Ledger) entry(t rules.Table) *Entry {
	e := l.byTable[t]
	if e == nil {
		e = &Entry{Table: t}
		l.byTable[t], l.Entries = e, append(l.Entries, e)
	}
	return e
}

// Change returns a loaded entry, which [Ledger.Save] will store.
func (l *Ledger) Change(t rules.Table) *rules.Entry {
	e := l.byTable[t]
	e.touched = true
	return e.Changed
}

// BorrowReceipt takes in a receipt that the caller has read or made, and will store.
func (l *Ledger) BorrowReceipt(rc *rules.Receipt) *Receipt {
	kept := l.keep(rc)
	kept.borrowed = true
	return kept
}

// BorrowEntry takes in an entry that the caller has changed, and will store.
func (l *Ledger) BorrowEntry(t rules.Table, changed *rules.Entry) {
	e := l.entry(t)
	e.Changed, e.borrowed = changed, true
}

// Key returns the key of one of the player's receipts.
func (l *Ledger) Key(hash string) store.Key {
	return store.Key{Kind: record.KindReceipt, Name: l.Hash.ReceiptName(l.board.Incarnation, hash)}
}

// SaveReceipts stores the changed receipts, and returns their number.
func (l *Ledger) SaveReceipts(tx *store.Tx) (saved int64) {
	record.MarkStale(tx, l.board, l.Hash)
	for _, rc := range l.Receipts {
		if rc.Changed && !rc.borrowed {
			tx.Put(record.Receipt(l.Key(rc.Hash).Name, rc.Receipt))
			saved++
		}
	}
	return saved
}

// Save stores the changed receipts and entries, and returns the number of each.
// The caller finishes the editor.
func (l *Ledger) Save(tx *store.Tx, ed *tables.Editor) (receipts, entries int64) {
	for _, e := range l.Entries {
		if e.touched && !e.borrowed && ed.Replace(ed.Edit(e.Table), l.Hash, &e.Stored, e.Changed) {
			entries++
		}
	}
	return l.SaveReceipts(tx), entries
}
