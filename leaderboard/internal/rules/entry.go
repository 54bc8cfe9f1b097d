package rules

import (
	"slices"

	"github.com/scorerank/scorerank/events"
)

// Table is one ranking of a board. The empty segment holds everyone.
type Table struct {
	Period  string `json:"period"`
	Segment string `json:"segment,omitempty"`
}

// Entry is a player's record in one table. A banned player's entries are kept
// up to date but not listed, so that unbanning replays nothing. An entry whose
// events are all undone stays, empty, because erasure finds boards by entries.
type Entry struct {
	// Era is the player's era when the entry was written.
	Era    uint64
	Listed bool
	// Erased marks a place in a final table whose player has been erased.
	Erased bool
	// FeedLane is the lane of the board's feed that has the entry's last change, or zero.
	FeedLane uint8
	// Before is what the feed last said of the entry, if a rebuild has changed it and the feed has yet to say so.
	Before *Told
	Standing
	// Baseline is the part of the standing whose receipts have expired.
	Baseline Standing
	Attempts Attempts
	// Claim is the hash of the id under which the entry's reward was paid.
	Claim string
	// Parts are what the standing is made of on a combined board, best first.
	Parts []Part
}

// Same says whether writing one entry over the other would change nothing that counts.
func (e *Entry) Same(other *Entry) bool {
	return e.Listed == other.Listed && e.Equal(&other.Standing) && e.Baseline.Equal(&other.Baseline) &&
		e.Attempts == other.Attempts && e.Erased == other.Erased && e.Claim == other.Claim && slices.Equal(e.Parts, other.Parts)
}

// Receipt is the proof that an event has been taken, and what it did.
type Receipt struct {
	// Hash is the end of the receipt's stored name. It is not in the value, so the reader sets it.
	Hash string
	// Era is the player's era when the event was taken.
	Era     uint64
	Outcome events.Outcome
	// WhileBanned is set on an event that came during a ban.
	WhileBanned bool
	// Extra is set on an event that counts without an attempt.
	Extra bool
	// Repeats is set on an event that repeated the player's name.
	Repeats NameNumber
	// The event itself. It is empty once the player is erased.
	Standing
	Attributes map[string]string
	// Periods are those that the event counts in. In those of Waiting it would, had
	// an attempt been left.
	Periods, Waiting []string
	Spare
	// Restatement is how the receipt reads in a successor of its board, if that differs. Only package record can read it.
	Restatement []byte
}

// ErasedReceipt says only that an event was seen, so that it never counts again.
func ErasedReceipt() Receipt { return Receipt{Outcome: events.Erased} }

// Tables returns the tables that the event was counted in.
func (rc *Receipt) Tables(c *Config) []Table { return rc.TablesIn(c, rc.Periods...) }

// Reach returns the tables that the event counts in, or would if it got an attempt.
func (rc *Receipt) Reach(c *Config) []Table {
	return rc.TablesIn(c, slices.Concat(rc.Periods, rc.Waiting)...)
}

// TablesIn returns the tables of the event's segments in some periods.
func (rc *Receipt) TablesIn(c *Config, periods ...string) (tables []Table) {
	for _, segment := range c.appendSegments(make([]string, 0, 8), rc.Attributes) {
		for _, id := range periods {
			tables = append(tables, Table{id, segment})
		}
	}
	return tables
}

// In says whether the event was counted in a table.
func (rc *Receipt) In(c *Config, t Table) bool {
	return slices.Contains(rc.Periods, t.Period) && slices.Contains(c.appendSegments(nil, rc.Attributes), t.Segment)
}
