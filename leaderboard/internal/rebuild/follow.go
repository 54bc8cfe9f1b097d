package rebuild

import (
	"context"
	"slices"
	"time"

	"github.com/scorerank/scorerank/leaderboard/internal/record"
	"github.com/scorerank/scorerank/leaderboard/internal/rules"
	"github.com/scorerank/scorerank/store"
)

// addition is what a batch adds to one player of the successor.
type addition struct {
	player   *rules.BatchPlayer
	receipts []*rules.Receipt
	// changed are the main entries that the batch has changed on the old board, if it must tell of its differences.
	changed entries
	// stale is set if only all the player's receipts can tell the outcome.
	stale bool
	outcome
}

// Follow folds a batch's new events into the successor too, and restates their receipts for the batch to store. It leaves out
// the players whom the scan has yet to reach, and marks those for whom folding is not enough.
func (r *Rebuilder) Follow(tx *store.Tx, bt *rules.Batch, lane int, hashes []record.PlayerHash) (committed func(context.Context), err error) {
	b, c := bt.Board, r.newChange(bt.Board)
	all := c.additions(bt, hashes)
	if err := c.foldAdditions(tx.Snapshot, all); err != nil {
		return nil, err
	}
	var marked []record.PlayerHash
	w := c.newWriter(tx, lane)
	for _, a := range all {
		if a.stale || !w.player(&a.outcome) {
			marked = append(marked, a.hash)
			record.MarkStale(tx, b, a.hash)
		}
	}
	events := len(bt.Receipts)
	return func(ctx context.Context) {
		c.committed(ctx)
		r.keepPace(ctx, b, lane, events, marked)
	}, w.finish()
}

func (c *change) additions(bt *rules.Batch, hashes []record.PlayerHash) (all []*addition) {
	byPlayer := make([]*addition, len(hashes))
	for i := range bt.Receipts {
		rc := &bt.Receipts[i]
		if !rc.Changed || hashes[rc.Player][0] > bt.Board.Next.Reach {
			continue
		}
		a := byPlayer[rc.Player]
		if a == nil {
			a = &addition{player: &bt.Players[rc.Player], outcome: outcome{hash: hashes[rc.Player], hasReceipts: true}}
			byPlayer[rc.Player], all = a, append(all, a)
		}
		a.receipts, a.stale = append(a.receipts, &rc.Receipt), a.stale || !rc.New || len(a.player.Contested) > 0
	}
	for i := 0; i < len(bt.Entries) && c.tells(); i++ {
		e := &bt.Entries[i]
		if a, t := byPlayer[e.Player], bt.Tables[e.Table]; a != nil && e.Touched && t.Segment == "" && !e.Changed.Same(&e.Stored) {
			*a.changed.in(t) = e.Changed
		}
	}
	return all
}

func (c *change) foldAdditions(snapshot *store.Snapshot, all []*addition) error {
	b := c.next
	all = slices.DeleteFunc(slices.Clone(all), func(a *addition) bool { return a.stale })
	wanted := c.newLookup(len(all))
	for _, a := range all {
		for _, rc := range a.receipts {
			for _, p := range c.finder.Holding(time.Unix(0, rc.Time)) {
				if c.takes(p, rc) {
					wanted.add(&a.outcome, rc.TablesIn(b.Config, p.ID)...)
				}
			}
		}
		for t := range a.changed.all() {
			wanted.add(&a.outcome, t)
		}
	}
	if err := wanted.load(snapshot); err != nil {
		return err
	}
	mirrors := c.newLookup(0)
	for _, a := range all {
		for t, stored := range a.built.all() {
			mirrors.add(&a.outcome, mirrorsOf(t, stored)...)
			*a.entries.in(t) = a.player.Settle(b.Origin(), *stored)
		}
		for _, old := range a.receipts {
			rc, misfit := b.Restate(c.old.Config, *old)
			c.fold(&a.outcome, &rc, old, a.player.Counts(b.Origin(), old))
			contests := func(period string) bool { return b.Contests(a.entries.in(rules.Table{Period: period}), &rc) }
			a.stale = a.stale || misfit != "" || slices.ContainsFunc(rc.Waiting, contests)
			record.Restate(old, &rc, b.Incarnation)
		}
		a.list(&a.player.Player)
		if c.tells() {
			c.noteBefore(&a.outcome, a.changed, a.built)
		}
		for t, e := range a.entries.all() {
			mirrors.add(&a.outcome, mirrorsOf(t, e)...)
		}
	}
	return mirrors.load(snapshot)
}
