package catalog

import (
	"errors"

	"github.com/scorerank/scorerank/leaderboard/internal/record"
	"github.com/scorerank/scorerank/leaderboard/internal/rules"
	"github.com/scorerank/scorerank/store"
)

// Placed is one of a player's entries, with where it is.
type Placed struct {
	rules.Entry
	Table record.Table
	// Board is nil if it has been deleted, or is unreadable.
	Board      *rules.Board
	Unreadable bool
	// Successor is set, in place of Board, on an entry that a rebuild has written and not yet made live.
	Successor *rules.Board
}

// Origin returns the origin of the entry's board.
func (e *Placed) Origin() rules.Origin { return e.Table.Incarnation.Origin() }

// Place decodes rows of one player's entries, and reads their boards side by side.
func (c *Catalog) Place(snapshot *store.Snapshot, rows []store.Row) (entries []Placed, err error) {
	entries = make([]Placed, len(rows))
	var firsts []int // Rows come sorted by board.
	for i, row := range rows {
		e := &entries[i]
		if e.Table, err = record.EntryTable(row.Name); err != nil {
			return nil, err
		}
		if i == 0 || e.Table.Incarnation != entries[i-1].Table.Incarnation {
			firsts = append(firsts, i)
		}
	}
	firsts = append(firsts, len(rows))
	return entries, snapshot.Each(len(firsts)-1, func(run int, snapshot *store.Snapshot) error {
		b, err := c.Holder(snapshot, entries[firsts[run]].Table.Incarnation)
		if err != nil && !errors.Is(err, ErrUnreadable) {
			return err
		}
		for i := firsts[run]; i < firsts[run+1]; i++ {
			var undecoded error
			if entries[i].Entry, undecoded = record.DecodeEntry(rows[i].Value); err == nil && undecoded == nil {
				entries[i].Board = b
				if b != nil && b.Building {
					entries[i].Board, entries[i].Successor = nil, b
				}
			} else {
				entries[i].Unreadable = true
			}
		}
		return nil
	})
}
