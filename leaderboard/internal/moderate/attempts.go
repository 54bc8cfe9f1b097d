package moderate

import (
	"github.com/scorerank/scorerank/leaderboard/internal/record"
	"github.com/scorerank/scorerank/leaderboard/internal/rules"
	"github.com/scorerank/scorerank/leaderboard/internal/tables"
	"github.com/scorerank/scorerank/store"
)

// passAttemptOn voids an event that held an attempt: the next one that waits takes it.
func (a *act) passAttemptOn(ed *tables.Editor, b *rules.Board, key store.Key, voided *rules.Receipt) error {
	var receipts []*rules.Receipt
	names := map[*rules.Receipt]string{}
	err := record.EachReceipt(a.tx.Snapshot, a.hash.Receipts(b.Incarnation), func(name string, rc *rules.Receipt) {
		if name != key.Name {
			receipts, names[rc] = append(receipts, rc), name
		}
	})
	if err != nil {
		return err
	}
	stored, err := a.getEntries(ed, a.Tables)
	if err != nil {
		return err
	}
	recount, attempts := rules.NewRecount(b, &a.player, receipts), map[rules.Table]rules.Attempts{}
	for i, t := range a.Tables {
		if t.Segment == "" {
			attempts[t] = recount.Reassign(t.Period, a.player.Settle(b.Incarnation, stored[i]).Attempts)
			recount.Touch(t.Period, voided)
		}
	}
	if stored, err = a.getEntries(ed, recount.Tables); err != nil {
		return err
	}
	changed := make([]rules.Entry, len(stored))
	for i, t := range recount.Tables {
		changed[i] = a.player.Settle(b.Incarnation, stored[i])
		changed[i].Attempts = attempts[t]
		recount.Refold(t, &changed[i])
	}
	for rc := range recount.Moved {
		a.tx.Put(record.Receipt(names[rc], rc))
	}
	return a.replaceEntries(ed, recount.Tables, stored, changed)
}
