package record

import (
	"strings"
	"time"

	"github.com/scorerank/scorerank/internal/jobs"
	"github.com/scorerank/scorerank/leaderboard/internal/rules"
	"github.com/scorerank/scorerank/store"
)

// Rebuilds are the jobs that rebuild boards. Each is named after the config that changes.
var Rebuilds = jobs.Queue[Rebuilding]{Name: "rebuild", ByClock: true}

// Rebuilding is how far one round has come through the boards of a rebuild.
type Rebuilding struct {
	Began time.Time `json:"began"`
	// Finished is the last board that the round is done with.
	Finished string `json:"finished,omitempty"`
	// Board is the successor whose scan is under way, and Finals a hash of the periods that were final when it began.
	Board  rules.Incarnation `json:"board,omitempty"`
	Finals []byte            `json:"finals,omitempty"`
	// Entries is set once that scan has been through the receipts.
	Entries bool   `json:"entries,omitempty"`
	After   []byte `json:"after,omitempty"`
	Records int64  `json:"records,omitempty"`
	// Pages counts the steps of that scan, as one that writes only a part of a player moves nothing else.
	Pages int64 `json:"pages,omitempty"`
	// Total is about how many events the board has, by those scanned so far. Live events raise it.
	Total int64 `json:"total,omitempty"`
}

// Incarnation returns the record that leads from an incarnation to its board, and to the
// successor that is being built, if any. Every batch reads it, so that none misses the
// start of a rebuild or the advance of its scan, or outlasts its end.
func Incarnation(i rules.Incarnation, board string, next *rules.Successor) store.Record {
	if next != nil {
		board += "\x00" + BoardPrefix(next.Incarnation) + string([]byte{next.Reach})
	}
	return store.Record{Key: IncarnationKey(i), Value: []byte(board)}
}

// IncarnationName returns the board in the value of an [Incarnation] record.
func IncarnationName(value []byte) string {
	name, _, _ := strings.Cut(string(value), "\x00")
	return name
}

// IncarnationReach returns the reach in the value of an [Incarnation] record that has a successor, and no marks.
func IncarnationReach(value []byte) byte {
	if len(value) == 0 {
		return 0
	}
	return value[len(value)-1]
}

// StalePrefix begins the names of the marks of [MarkStale]. No log of the journal has its tag.
func StalePrefix(successor rules.Incarnation) string { return BoardPrefix(successor) + "\xff" }

// MarkStale tells a board's rebuild, if it has one, to work out a player again. Whatever
// changes a player's receipts, standing or claims calls it in the same transaction, but for a batch.
func MarkStale(tx *store.Tx, b *rules.Board, h PlayerHash) {
	if b.Next != nil {
		tx.Put(StaleMark(b.Next.Incarnation, h))
	}
}

// StaleMark returns the record that [MarkStale] stores.
func StaleMark(successor rules.Incarnation, h PlayerHash) store.Record {
	return store.Record{Key: store.Key{Kind: KindJournal, Name: StalePrefix(successor) + string(h)}, Value: []byte{1}}
}
