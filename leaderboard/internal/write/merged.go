package write

import (
	"slices"
	"time"

	"github.com/scorerank/scorerank/events"
	"github.com/scorerank/scorerank/leaderboard/internal/record"
	"github.com/scorerank/scorerank/leaderboard/internal/rules"
	"github.com/scorerank/scorerank/store"
)

// detour is a delivery for an id that has been merged.
type detour struct {
	delivery *events.Delivery
	player   *rules.BatchPlayer
	hash     record.PlayerHash
	// lodgings are where its receipt may be, with the receipt and the holder of each.
	lodgings []record.Lodging
	values   [][]byte
}

// followMerges starts the batch afresh, if any of its players has been merged, with
// each event addressed to the player who holds its receipt, or else to the account.
// Only such a batch reads more. A merge that moves a receipt meanwhile makes it conflict.
func (bt *batch) followMerges(snapshot *store.Snapshot) error {
	var merged map[string]int
	for i := range bt.Players {
		if p := &bt.Players[i]; len(p.Holders) > 0 {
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
	var detours []detour
	for i := range deliveries {
		score, _ := deliveries[i].Data.(events.Score)
		if at, found := merged[score.Player]; found {
			d := detour{delivery: &deliveries[i], player: &bt.Players[at], hash: bt.players[at]}
			d.lodgings = record.Lodgings(bt.tables.Store, bt.Board.Incarnation, d.hash, &d.player.Player, d.delivery.Source, d.delivery.ID)
			detours = append(detours, d)
		}
	}
	if err := loadLodgings(snapshot, detours); err != nil {
		return err
	}
	for i := range detours {
		if err := detours[i].address(bt.Board); err != nil {
			return err
		}
	}
	again := newBatch(bt.tables, bt.Board, deliveries)
	again.editor, again.Segments = bt.editor, bt.Segments
	*bt = *again
	bt.openTables()
	return snapshot.Together(bt.loadPlayers, bt.loadReceipts, func(snapshot *store.Snapshot) error { return bt.loadEntries(snapshot, bt.Entries) })
}

func loadLodgings(snapshot *store.Snapshot, detours []detour) error {
	var keys []store.Key
	positions := map[store.Key]int{}
	for _, d := range detours {
		for _, l := range d.lodgings {
			for _, key := range [...]store.Key{l.Key, l.Holder.Key()} {
				if _, known := positions[key]; !known {
					positions[key], keys = len(keys), append(keys, key)
				}
			}
		}
	}
	values, err := snapshot.GetMany(keys)
	for i := 0; i < len(detours) && err == nil; i++ {
		for _, l := range detours[i].lodgings {
			detours[i].values = append(detours[i].values, values[positions[l.Key]], values[positions[l.Holder.Key()]])
		}
	}
	return err
}

func (d *detour) address(b *rules.Board) error {
	for i, l := range d.lodgings {
		if d.values[2*i] == nil {
			continue
		} else if l.Sender == "" {
			return nil
		}
		rc, err := record.DecodeReceipt(d.values[2*i])
		if err != nil {
			return err
		}
		holder, err := record.DecodePlayer(d.values[2*i+1])
		if holder.Erased(&rc) {
			// The guest was erased with the account, whose id is gone. This copy is as old as the first.
			d.delivery.Published = time.Unix(0, d.player.Erasure.Time)
		} else {
			d.sendTo(holder.ID)
		}
		return err
	}
	if d.player.Merged() && !d.player.Refuses(b.Incarnation, d.delivery) {
		d.sendTo(d.player.Into)
	}
	return nil
}

// sendTo drops the name in the event, as a guest's must not replace the account's.
func (d *detour) sendTo(account string) {
	score := d.delivery.Data.(events.Score)
	score.Player, score.Name = account, ""
	d.delivery.Data, d.delivery.ID = score, rules.MergedID(d.delivery.ID, string(d.hash))
}
