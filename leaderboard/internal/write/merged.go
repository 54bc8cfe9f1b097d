package write

import (
	"slices"
	"time"

	"github.com/scorerank/scorerank/events"
	"github.com/scorerank/scorerank/leaderboard/internal/record"
	"github.com/scorerank/scorerank/leaderboard/internal/rules"
	"github.com/scorerank/scorerank/store"
)

// redirect is a delivery for an id that has been merged.
type redirect struct {
	delivery *events.Delivery
	player   *rules.BatchPlayer
	hash     record.PlayerHash
	// locations are where its receipt may be, with the receipt and the holder of each.
	locations []record.ReceiptLocation
	values    [][]byte
}

// followMerges starts the batch afresh, if any of its players has been merged, with
// each event addressed to the player who holds its receipt, or else to the account.
// Only such a batch reads more. A merge that moves a receipt meanwhile makes it conflict.
func (bt *batch) followMerges(snapshot *store.Snapshot) error {
	var merged map[string]int
	for i := range bt.Players {
		if p := &bt.Players[i]; len(p.AccountHashes) > 0 {
			if merged == nil {
				merged = map[string]int{}
			}
			merged[p.Sent] = i
		}
	}
	if merged == nil {
		return nil
	}
	deliveries := slices.Clone(bt.deliveries)
	var redirects []redirect
	for i := range deliveries {
		score, _ := deliveries[i].Data.(events.Score)
		if at, found := merged[score.Player]; found {
			d := redirect{delivery: &deliveries[i], player: &bt.Players[at], hash: bt.players[at]}
			d.locations = record.ReceiptLocations(bt.tables.Store, bt.Board.Incarnation, d.hash, &d.player.Player, d.delivery.Source, d.delivery.ID)
			redirects = append(redirects, d)
		}
	}
	if err := loadLocations(snapshot, redirects); err != nil {
		return err
	}
	for i := range redirects {
		if err := redirects[i].address(bt.Board); err != nil {
			return err
		}
	}
	again := newBatch(bt.tables, bt.Board, deliveries)
	again.editor, again.Segments = bt.editor, bt.Segments
	*bt = *again
	bt.openTables()
	return snapshot.Together(bt.loadPlayers, bt.loadReceipts, func(snapshot *store.Snapshot) error { return bt.loadEntries(snapshot, bt.Entries) })
}

func loadLocations(snapshot *store.Snapshot, redirects []redirect) error {
	var keys []store.Key
	positions := map[store.Key]int{}
	for _, d := range redirects {
		for _, l := range d.locations {
			for _, key := range [...]store.Key{l.Key, l.Holder.Key()} {
				if _, known := positions[key]; !known {
					positions[key], keys = len(keys), append(keys, key)
				}
			}
		}
	}
	values, err := snapshot.GetMany(keys)
	for i := 0; i < len(redirects) && err == nil; i++ {
		for _, l := range redirects[i].locations {
			redirects[i].values = append(redirects[i].values, values[positions[l.Key]], values[positions[l.Holder.Key()]])
		}
	}
	return err
}

func (d *redirect) address(b *rules.Board) error {
	for i, l := range d.locations {
		if d.values[2*i] == nil {
			continue
		} else if l.Sender == "" {
			return nil
		}
		rc, err := record.DecodeReceipt(d.values[2*i], b.Incarnation)
		if err != nil {
			return err
		}
		holder, err := record.DecodePlayer(d.values[2*i+1])
		if holder.Erased(&rc) && d.player.Erasure.Era > 0 {
			// The guest was erased with the account, whose id is gone. Dating this copy
			// from the erasure makes the batch answer that it is erased.
			d.delivery.Published = time.Unix(0, d.player.Erasure.Time)
		} else {
			d.sendTo(holder.ID)
		}
		return err
	}
	if d.player.Merged() && !d.player.Refuses(b.Origin(), d.delivery) {
		d.sendTo(d.player.Into)
	}
	return nil
}

// sendTo drops the name in the event, as a guest's must not replace the account's.
func (d *redirect) sendTo(account string) {
	score := d.delivery.Data.(events.Score)
	score.Player, score.Name = account, ""
	d.delivery.Data, d.delivery.ID = score, rules.MergedID(d.delivery.ID, string(d.hash))
}
