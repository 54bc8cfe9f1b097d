// Package record holds the keys and values of boards, as docs/contributing/format.md gives them.
package record

import (
	"encoding/binary"
	"encoding/hex"

	"github.com/scorerank/scorerank/internal/audit"
	"github.com/scorerank/scorerank/internal/codec"
	"github.com/scorerank/scorerank/leaderboard/internal/rules"
	"github.com/scorerank/scorerank/leaderboard/internal/schedule"
	"github.com/scorerank/scorerank/store"
)

// The kinds of record, and what their names are made of.
const (
	KindBoard       store.Kind = "Board"       // the board's name
	KindIncarnation store.Kind = "Incarnation" // incarnation
	KindPlayer      store.Kind = "Player"      // player
	KindEntry       store.Kind = "Entry"       // player ‖ table
	KindReceipt     store.Kind = "Receipt"     // origin ‖ player ‖ event
	KindScore       store.Kind = "Score"       // table ‖ score ‖ tiebreak
	KindPeriod      store.Kind = "Period"      // incarnation ‖ period
	KindSegment     store.Kind = "Segment"     // incarnation ‖ segment
	KindJournal     store.Kind = "Journal"     // incarnation ‖ log ‖ lane ‖ number; see package journal
	KindPause       store.Kind = "Pause"       // incarnation; only in format version 1
	KindAction      store.Kind = audit.Kind    // the action's id
)

// BoardPrefix begins the names or orders of an incarnation's records.
func BoardPrefix(i rules.Incarnation) string {
	return string(binary.AppendUvarint(make([]byte, 0, binary.MaxVarintLen64), uint64(i)))
}

// BoardKey returns the key of what is stored under a board's or template's name.
func BoardKey(name string) store.Key { return store.Key{Kind: KindBoard, Name: name} }

// IncarnationKey returns the key of an incarnation's name.
func IncarnationKey(i rules.Incarnation) store.Key {
	return store.Key{Kind: KindIncarnation, Name: BoardPrefix(i)}
}

// SegmentKey returns the key that lists a segment, such as "country:USA".
func SegmentKey(i rules.Incarnation, segment string) store.Key {
	return store.Key{Kind: KindSegment, Name: BoardPrefix(i) + segment}
}

// RepairedKey is that of a record that changes with every repair. A repair may move an
// entry without its shard, so a split reads this record to conflict with it, and a reader to drop what it has kept.
var RepairedKey = store.Key{Kind: "Meta", Name: "repaired"}

// PlayerHash stands for a player's id everywhere but in the Player record.
type PlayerHash string

// HashPlayer returns the hash of a player's id.
func HashPlayer(s *store.Store, id string) PlayerHash { return PlayerHash(s.Hash("player", id)) }

// FindPlayer checks a player's id from a request, and returns its hash.
func FindPlayer(s *store.Store, id string) (PlayerHash, error) {
	return HashPlayer(s, id), rules.CheckPlayer(id)
}

// Key returns the key of the Player record.
func (h PlayerHash) Key() store.Key { return store.Key{Kind: KindPlayer, Name: string(h)} }

// Token finds a player's actions, even after the player's id is erased from them.
func (h PlayerHash) Token() string { return hex.EncodeToString([]byte(h)) }

// Entries returns the names of all the player's entries.
func (h PlayerHash) Entries() store.Range { return store.Prefix(string(h)) }

// HasEntryIn says whether the player has an entry in any table of a period.
func (h PlayerHash) HasEntryIn(snapshot *store.Snapshot, i rules.Incarnation, period string) (bool, error) {
	rows, err := snapshot.Match(KindEntry, nil, store.Prefix(string(h)+PeriodPrefix(i, period)), 1)
	return len(rows) > 0, err
}

// EntryKey returns the key of the player's entry in a table.
func (h PlayerHash) EntryKey(t Table) store.Key {
	return store.Key{Kind: KindEntry, Name: string(h) + t.Prefix}
}

// OriginPrefix names a board through its rebuilds. It begins the names of its receipts, which all generations share.
func OriginPrefix(i rules.Incarnation) string { return BoardPrefix(rules.Incarnation(i.Origin())) }

// Receipts returns the names of the player's receipts on a board.
func (h PlayerHash) Receipts(i rules.Incarnation) store.Range {
	return store.Prefix(OriginPrefix(i) + string(h))
}

// ReceiptKey returns the key of the receipt of a player's event.
func ReceiptKey(s *store.Store, i rules.Incarnation, h PlayerHash, source, id string) store.Key {
	return store.Key{Kind: KindReceipt, Name: h.ReceiptName(i, s.Hash("event", source, id)[:rules.EventHashSize])}
}

// ReceiptName returns the name of the player's receipt with an [EventHash].
func (h PlayerHash) ReceiptName(i rules.Incarnation, event string) string {
	return OriginPrefix(i) + string(h) + event
}

// EventHash returns the part of a receipt's name that tells it from its player's others.
func EventHash(name string) string { return name[len(name)-rules.EventHashSize:] }

// ReceiptOwner returns the player whose receipt has this name.
func ReceiptOwner(name string) PlayerHash { return OrderOwner(name[:len(name)-rules.EventHashSize]) }

// EntryOwner returns the player whose entry has this name.
func EntryOwner(name string) PlayerHash { return PlayerHash(name[:store.HashSize]) }

// OrderOwner returns the player whose entry has this order.
func OrderOwner(order string) PlayerHash { return PlayerHash(order[len(order)-store.HashSize:]) }

// Table is a table with its place in the store.
type Table struct {
	Incarnation rules.Incarnation
	rules.Table
	// Prefix begins the order of each entry. No table's begins another's.
	Prefix string
}

// NewTable places a table of a board.
func NewTable(i rules.Incarnation, t rules.Table) Table {
	prefix := append(make(codec.Writer, 0, 64), PeriodPrefix(i, t.Period)...)
	prefix.Text(t.Segment)
	return Table{Incarnation: i, Table: t, Prefix: string(prefix)}
}

// PeriodPrefix begins the prefix of each table of a period.
func PeriodPrefix(i rules.Incarnation, period string) string {
	if period == schedule.All {
		period = "" // It is in most keys.
	}
	prefix := codec.Writer(BoardPrefix(i))
	prefix.Text(period)
	return string(prefix)
}

// MarkerTable ranks nobody. An empty entry in it records that a player has
// receipts on the board, for erasure to find, when no other entry would.
func MarkerTable(i rules.Incarnation) Table { return NewTable(i, rules.Table{Period: "\x00"}) }

// TableOf returns the table whose prefix begins order.
func TableOf(order string) (Table, error) {
	r := codec.NewFieldReader([]byte(order))
	i, t := rules.Incarnation(r.Uint()), rules.Table{Period: r.Text(), Segment: r.Text()}
	if t.Period == "" {
		t.Period = schedule.All
	}
	return NewTable(i, t), r.Err()
}

// EntryTable returns the table of the entry that has this name.
func EntryTable(name string) (Table, error) { return TableOf(name[store.HashSize:]) }
