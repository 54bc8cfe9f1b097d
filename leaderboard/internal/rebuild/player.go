package rebuild

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/scorerank/scorerank/events"
	"github.com/scorerank/scorerank/leaderboard/internal/ledger"
	"github.com/scorerank/scorerank/leaderboard/internal/record"
	"github.com/scorerank/scorerank/leaderboard/internal/rules"
	"github.com/scorerank/scorerank/leaderboard/internal/schedule"
	"github.com/scorerank/scorerank/store"
)

// player is all that one player has on the old board.
type player struct {
	*ledger.Ledger
	// entries are read only where receipts may not tell all: on a board with final periods or a limited history, or that must tell of its differences.
	entries entries
}

// outcome is what a player should have in the successor.
type outcome struct {
	hash    record.PlayerHash
	entries entries
	// built is what the successor has so far.
	built entries
	// receipts are those that must be stored again. hasReceipts is set if the player has any.
	receipts    []store.Record
	hasReceipts bool
	// segments are those of the receipts.
	segments []rules.Segment
}

// list ranks the folded entries, and copies them to the segments that follow the player.
func (o *outcome) list(p *rules.Player) {
	var mirrors entries
	for t, e := range o.entries.all() {
		e.Era, e.Listed = p.Era, e.Rankable() && !p.Banned
		for _, mirror := range mirrorsOf(t, e) {
			mirrors.put(mirror, new(rules.Mirror(mirror, e)))
		}
	}
	for t, e := range mirrors.all() {
		o.entries.put(t, e)
	}
}

func mirrorsOf(t rules.Table, e *rules.Entry) []rules.Table {
	if t.Segment != "" {
		return nil
	}
	return rules.MirrorTables(t.Period, e)
}

// workOut folds a player's events under the new config. It reads nothing, and counts what does not fit.
func (c *change) workOut(p *player, o *outcome) {
	b := c.next
	o.hasReceipts = len(p.Receipts) > 0
	c.carryBaselines(p, o)
	slices.SortFunc(p.Receipts, func(x, y *ledger.Receipt) int { return x.CompareRecency(&y.Standing) })
	for _, old := range p.Receipts {
		if p.Player.Erased(old.Receipt) {
			continue
		}
		rc, misfit := b.Restate(c.old.Config, *old.Receipt)
		if misfit != "" && p.Counts(old) {
			c.misfits[misfit]++
		}
		c.fold(o, &rc, old.Receipt, p.Counts(old))
		if record.Restate(old.Receipt, &rc, b.Incarnation) {
			o.receipts = append(o.receipts, record.Receipt(p.Key(old.Hash).Name, old.Receipt))
		}
	}
	if c.combined() {
		for t, e := range o.built.all() {
			*o.entries.in(t) = p.Player.Settle(b.Origin(), *e)
		}
	}
	o.list(p.Player)
	for t, e := range p.entries.all() {
		if c.final[t.Period] {
			*o.entries.in(t) = *e
		}
	}
	if c.tells() {
		c.noteBefore(o, p.entries, nil)
	}
}

// takes says whether an event has a place in a period of the successor. In one that both boards
// have, it keeps the place that it had: that knows of every delivery, and of earlier configs.
func (c *change) takes(p schedule.Period, old *rules.Receipt) bool {
	if c.shares(p) {
		return old.Holds(p.ID)
	}
	return c.next.WouldTake(p, old)
}

// fold puts an event into its periods. Attempts need the earliest event first.
func (c *change) fold(o *outcome, rc, old *rules.Receipt, counts bool) {
	b := c.next
	for _, name := range b.Spec.Segments {
		if value := rc.Attributes[name]; value != "" {
			o.segments = append(o.segments, rules.Segment{Name: name, Value: value})
		}
	}
	rc.Periods, rc.Waiting = nil, nil
	if counts {
		rc.Outcome = events.Late
	}
	for _, p := range c.finder.Holding(time.Unix(0, rc.Time)) {
		if !c.takes(p, old) {
			continue
		}
		rc.Periods = append(rc.Periods, p.ID)
		switch {
		case !counts:
		case c.final[p.ID] || !b.Keeps(p):
			if slices.Contains(old.Waiting, p.ID) {
				rc.Periods, rc.Waiting = rc.Periods[:len(rc.Periods)-1], append(rc.Waiting, p.ID)
			}
			if rc.Outcome == events.Late {
				rc.Outcome = old.Outcome
			}
		case b.Spend(o.entries.in(rules.Table{Period: p.ID}), p.ID, rc, true):
			if rc.Outcome != events.Applied {
				rc.Outcome = events.NotBetter
			}
			for _, t := range rc.TablesIn(b.Config, p.ID) {
				if b.Fold(&o.entries.in(t).Standing, &rc.Standing) {
					rc.Outcome = events.Applied
				}
			}
		}
	}
	if counted(rc.Outcome) && counted(old.Outcome) {
		rc.Outcome = old.Outcome // It tells of the event's arrival, and is not worth writing the receipt for.
	}
}

func counted(o events.Outcome) bool { return o == events.Applied || o == events.NotBetter }

// carryBaselines starts entries from the events that history has deleted. Only their total in
// each table is left, so it counts a misfit wherever the new config would need more.
func (c *change) carryBaselines(p *player, o *outcome) {
	old, b := c.old, c.next
	needed := c.beyond(leaveBaselines)
	if slices.ContainsFunc(b.Spec.Segments, func(name string) bool { return !slices.Contains(old.Spec.Segments, name) }) {
		needed = append(needed, "segments")
	}
	lacking := map[string]bool{}
	lostAt := func(t time.Time) {
		for _, period := range c.finder.Holding(t) {
			if b.Keeps(period) && !c.shares(period) {
				lacking["periods"] = true
			}
		}
	}
	for t, stored := range p.entries.all() {
		e := p.Player.Settle(old.Origin(), *stored)
		if c.mayHaveLost(t, &e) && !p.Player.Merged() {
			lostAt(old.HistoryStart.Add(-time.Nanosecond))
		}
		if e.Baseline.Empty() {
			continue
		}
		lostAt(time.Unix(0, e.Baseline.Time))
		period, kept := b.KeptPeriod(t.Period)
		if !kept || !c.shares(period) || c.final[t.Period] || t.Segment != "" && !slices.Contains(b.Spec.Segments, t.Attribute()) {
			continue
		}
		for _, name := range needed {
			lacking[name] = true
		}
		carried := o.entries.in(t)
		carried.Standing, carried.Baseline, carried.Attempts.Expired = e.Baseline, e.Baseline, e.Attempts.Expired
		if b.Spec.Attempts > 0 && t.Segment == "" {
			b.Reassign(carried, t.Period, nil, true)
		}
	}
	if len(lacking) > 0 {
		c.misfits[strings.Join(slices.Sorted(maps.Keys(lacking)), ", ")+": players with events that history has deleted"]++
	}
}

// mayHaveLost says whether an entry may stand for events that history has deleted. Once
// retention has deleted their tables too, only the player's marker is left.
func (c *change) mayHaveLost(t rules.Table, e *rules.Entry) bool {
	return !e.Baseline.Empty() || t == record.MarkerTable(0).Table && !c.old.HistoryStart.IsZero() && !c.old.RetentionStart.IsZero()
}
