package upkeep

import (
	"slices"

	"github.com/scorerank/scorerank/leaderboard/internal/record"
	"github.com/scorerank/scorerank/leaderboard/internal/rules"
	"github.com/scorerank/scorerank/store"
)

// frozen says whether a period's tables have stopped following their events.
func (r *recount) frozen(period string) (bool, error) {
	b := r.board
	if !b.HasFinals() {
		return false, nil
	}
	if frozen, known := r.frozenPeriods[period]; known {
		return frozen, nil
	}
	stored, err := record.GetProgress(r.snapshot, b.Incarnation, period)
	p, _ := b.ByID(period)
	r.frozenPeriods[period] = b.Frozen(p, &stored, b.Now)
	return r.frozenPeriods[period], err
}

// checkAttempts gives attempts to the events that should hold them, in the given
// receipts, and returns what each main entry should then have used.
func (r *recount) checkAttempts(rows []store.Row, receipts []rules.Receipt) (map[store.Key]rules.Attempts, error) {
	b := r.board
	if b.Spec.Attempts == 0 {
		return nil, nil
	}
	tallies, err := tallyReceipts(r.snapshot, b, rows, receipts)
	if err != nil {
		return nil, err
	}
	owned, names := map[record.PlayerHash][]*rules.Receipt{}, map[*rules.Receipt]string{}
	for i, row := range rows {
		h := record.ReceiptOwner(row.Name)
		owned[h], names[&receipts[i]] = append(owned[h], &receipts[i]), row.Name
	}
	used, repaired := map[store.Key]rules.Attempts{}, map[*rules.Receipt]bool{}
	for _, t := range slices.DeleteFunc(tallies, func(t *entryTally) bool { return t.table.Segment != "" || t.player.Merged() }) {
		if frozen, err := r.frozen(t.table.Period); err != nil {
			return nil, err
		} else if frozen {
			continue
		}
		again := rules.NewRecount(b, t.player, owned[t.hash])
		used[t.hash.EntryKey(t.table)] = again.Reassign(t.table.Period, t.player.Settle(b.Incarnation, t.stored).Attempts)
		if len(again.Moved) > 0 && r.fault(t.table, "the events of player %q that count are not their first %d", t.player.ID, b.Spec.Attempts) {
			for rc := range again.Moved {
				repaired[rc] = true
			}
		}
	}
	for rc := range repaired {
		r.repairs.Put(record.Receipt(names[rc], rc))
	}
	return used, nil
}
