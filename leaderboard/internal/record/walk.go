package record

import (
	"slices"

	"github.com/scorerank/scorerank/leaderboard/internal/rules"
	"github.com/scorerank/scorerank/store"
)

const (
	boardsPerStep = 16
	// entriesPerLook is how many of a player's entries are read to find their next boards.
	entriesPerLook = 128
)

// ReceiptWalk is a place among a player's receipts on all boards. The zero value
// is both the start and the end.
type ReceiptWalk struct {
	Board rules.Incarnation `json:"board,omitempty"`
	// After is the last receipt visited, or empty if the walk is done with Board.
	After []byte `json:"after,omitempty"`
}

// Next returns at most PerStep receipts, in two round trips, and moves past them.
// It finds the boards by the player's entries.
func (w *ReceiptWalk) Next(snapshot *store.Snapshot, h PlayerHash) (rows []store.Row, err error) {
	boards, last := []rules.Incarnation{w.Board}, false
	if len(w.After) == 0 {
		if boards, last, err = boardsAfter(snapshot, h, w.Board, entriesPerLook); err != nil {
			return nil, err
		}
	}
	pages := make([][]store.Row, len(boards))
	err = snapshot.Each(len(boards), func(i int, snapshot *store.Snapshot) (err error) {
		sameReceipts := func(earlier rules.Incarnation) bool { return earlier.Origin() == boards[i].Origin() }
		if !slices.ContainsFunc(boards[:i], sameReceipts) {
			pages[i], err = snapshot.Match(KindReceipt, nil, h.Receipts(boards[i]).After(string(w.After)), PerStep)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	for i, page := range pages {
		*w = ReceiptWalk{Board: boards[i]}
		rows = append(rows, page...)
		if len(rows) >= PerStep {
			w.After = []byte(rows[PerStep-1].Name)
			return rows[:PerStep], nil
		}
	}
	if last {
		*w = ReceiptWalk{}
	}
	return rows, nil
}

// BoardAfter returns the next board on which the player has an entry, or zero.
func (h PlayerHash) BoardAfter(snapshot *store.Snapshot, done rules.Incarnation) (rules.Incarnation, error) {
	boards, _, err := boardsAfter(snapshot, h, done, 1)
	if len(boards) == 0 {
		return 0, err
	}
	return boards[0], err
}

// boardsAfter returns the next few boards on which a player has entries, and whether they are the last.
func boardsAfter(snapshot *store.Snapshot, h PlayerHash, done rules.Incarnation, look int) (boards []rules.Incarnation, last bool, err error) {
	names := h.Entries()
	names.Start = store.Prefix(string(h) + BoardPrefix(done)).End
	rows, err := snapshot.Match(KindEntry, nil, names, look)
	for _, row := range rows {
		t, err := EntryTable(row.Name)
		if err != nil {
			return nil, false, err
		}
		boards = append(boards, t.Incarnation)
	}
	boards = slices.Compact(boards)
	return boards[:min(len(boards), boardsPerStep)], len(rows) < look && len(boards) <= boardsPerStep, err
}
