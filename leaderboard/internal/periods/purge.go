package periods

import (
	"slices"
	"strings"

	"github.com/scorerank/scorerank/internal/jobs"
	"github.com/scorerank/scorerank/leaderboard/internal/buckets"
	"github.com/scorerank/scorerank/leaderboard/internal/record"
	"github.com/scorerank/scorerank/leaderboard/internal/rules"
	"github.com/scorerank/scorerank/leaderboard/internal/tables"
	"github.com/scorerank/scorerank/store"
)

// tablesPerStep bounds the shards that one step deletes.
const tablesPerStep = 16

// purgedKinds are deleted in this order, which jobs store a position in. Entries
// come after receipts, as erasure finds a player's receipts through them.
var purgedKinds = []store.Kind{
	record.KindReceipt, record.KindScore, record.KindPeriod, record.KindSegment, record.KindPause, record.KindEntry,
	record.KindJournal, record.KindSeat, record.KindGroup, record.KindSeatCounts, record.KindCareer, record.KindFeed,
}

// purgeStep frees a part of the storage of deleted boards.
func purgeStep(tx *store.Tx, job *jobs.Job[record.Purge]) error {
	state := &job.State
	board := state.Boards[state.Board]
	kinds := purgedKinds
	if state.OnlyTables {
		kinds = kinds[:slices.Index(kinds, record.KindSeat)]
	}
	if state.Rebuilt {
		kinds = slices.DeleteFunc(slices.Clone(kinds), func(kind store.Kind) bool { return kind == record.KindReceipt })
	}
	prefix := func(kind store.Kind) string {
		if kind == record.KindReceipt {
			return record.OriginPrefix(board)
		}
		return record.BoardPrefix(board)
	}
	done, err := sweep(tx, &state.Sweep, kinds, prefix, state.Shards, func(record.PlayerHash) {})
	if err != nil || !done {
		return err
	}
	if !state.OnlyTables {
		tx.Delete(record.IncarnationKey(board))
	}
	state.Board++
	if state.Board == len(state.Boards) {
		job.Done, job.Due = state.Again, job.Due.Add(rules.InFlight)
		state.Board, state.Again = 0, true
	}
	return nil
}

// sweep deletes a bounded number of the records under each kind's prefix, and says whether
// all are gone. It tells dropped of each player whose entry it deletes.
func sweep(tx *store.Tx, w *record.Sweep, kinds []store.Kind, prefix func(store.Kind) string, shards int, dropped func(record.PlayerHash)) (done bool, err error) {
	for ; w.Kind < len(kinds); w.Kind++ {
		rest := store.Prefix(prefix(kinds[w.Kind])).After(string(w.After))
		var last string
		if kinds[w.Kind] == record.KindEntry {
			last, err = deleteEntries(tx, rest, shards, dropped)
		} else {
			last, err = deleteNamed(tx, kinds[w.Kind], rest)
		}
		w.After = []byte(last)
		if err != nil || last != "" {
			return false, err
		}
	}
	*w = record.Sweep{}
	return true, nil
}

// deleteNamed returns where to go on from, or "" at the end.
func deleteNamed(tx *store.Tx, kind store.Kind, names store.Range) (string, error) {
	rows, err := tx.Match(kind, nil, names, record.ScanPage)
	for _, row := range rows {
		tx.Delete(store.Key{Kind: kind, Name: row.Name})
	}
	return record.LastName(rows, record.ScanPage), err
}

// deleteEntries also deletes the buckets of the entries' tables.
func deleteEntries(tx *store.Tx, rest store.Range, shards int, dropped func(record.PlayerHash)) (last string, err error) {
	orders, err := tx.Orders(record.KindEntry, rest, record.ScanPage)
	if err != nil {
		return "", err
	}
	var current record.Table
	var ladders []buckets.Ladder
	for _, order := range orders {
		if current.Prefix == "" || !strings.HasPrefix(order, current.Prefix) {
			if len(ladders) == 2*tablesPerStep {
				return last, buckets.Delete(tx, ladders...)
			}
			if current, err = record.TableOf(order); err != nil {
				return "", err
			}
			ladders = append(ladders, tables.Ladder(current, record.KindEntry, shards), tables.Ladder(current, record.KindScore, shards))
		}
		tx.Delete(record.OrderOwner(order).EntryKey(current))
		dropped(record.OrderOwner(order))
		last = order
	}
	if len(orders) < record.ScanPage {
		last = ""
	}
	return last, buckets.Delete(tx, ladders...)
}
