package write

import (
	"github.com/scorerank/scorerank/leaderboard/internal/record"
	"github.com/scorerank/scorerank/leaderboard/internal/rules"
	"github.com/scorerank/scorerank/store"
)

// contest is the recount of one player's attempts.
type contest struct {
	player int
	// others are the player's receipts that are not in the batch, under their names.
	others  []*rules.Receipt
	names   []string
	recount *rules.Recount
}

// recountAttempts reads all the receipts of each player whose event came out of
// order after their attempts were used. Events in order never come here.
func (bt *batch) recountAttempts(tx *store.Tx) error {
	var contests []contest
	for i := range bt.Players {
		if len(bt.Players[i].Contested) > 0 {
			contests = append(contests, contest{player: i})
		}
	}
	if len(contests) == 0 {
		return nil
	}
	inBatch := make(map[string]bool, len(bt.receipts))
	for _, key := range bt.receipts {
		inBatch[key.Name] = true
	}
	err := tx.Each(len(contests), func(i int, snapshot *store.Snapshot) error {
		c := &contests[i]
		return record.EachReceipt(snapshot, bt.players[c.player].Receipts(bt.Board.Incarnation), func(name string, rc *rules.Receipt) {
			if !inBatch[name] {
				c.others, c.names = append(c.others, rc), append(c.names, name)
			}
		})
	})
	if err != nil {
		return err
	}
	loaded := len(bt.Entries)
	for i := range contests {
		contests[i].recount = bt.Reassign(contests[i].player, contests[i].others)
	}
	bt.openTables()
	if err := bt.loadEntries(tx.Snapshot, bt.Entries[loaded:]); err != nil {
		return err
	}
	for _, c := range contests {
		bt.Refold(c.player, c.recount)
		for i, rc := range c.others {
			if c.recount.Moved[rc] {
				tx.Put(record.Receipt(c.names[i], rc))
			}
		}
	}
	return nil
}
