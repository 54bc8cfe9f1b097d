package rebuild

import (
	"cmp"
	"errors"
	"time"

	"github.com/scorerank/scorerank/leaderboard/internal/feed"
	"github.com/scorerank/scorerank/leaderboard/internal/record"
	"github.com/scorerank/scorerank/leaderboard/internal/rules"
	"github.com/scorerank/scorerank/leaderboard/internal/tables"
	"github.com/scorerank/scorerank/store"
)

// tells says whether a feed or a combined board must learn how the successor differs.
func (c *change) tells() bool {
	return c.old.Spec.Feed != nil && c.next.Spec.Feed != nil || len(c.old.CombinedBy) > 0
}

// noteBefore gives each main entry of an outcome what the old board shows in its place, if that
// differs. Where old has no entry, the one in built still knows. A leaver keeps an empty entry.
func (c *change) noteBefore(o *outcome, old, built entries) {
	var lane uint8 // The player's, for an entry that only the successor has.
	for t, e := range old.all() {
		if _, kept := c.old.KeptPeriod(t.Period); kept && t.Segment == "" && (e.Listed || c.next.Knows(t.Period)) {
			o.entries.in(t)
		}
		lane = max(lane, e.FeedLane)
	}
	for t, e := range o.entries.all() {
		if t.Segment != "" {
			continue
		}
		var before rules.Told
		switch {
		case old.get(t) != nil:
			before, e.FeedLane = c.old.LastTold(old.get(t)), old.get(t).FeedLane
		case built.get(t) != nil:
			before, e.FeedLane = c.next.LastTold(built.get(t)), built.get(t).FeedLane
		default:
			e.FeedLane = lane
		}
		e.Before = nil
		if before != c.next.Tell(e) {
			e.Before = &before
		}
	}
}

// tell goes through a page of a board's main tables after the switch, and gives the feed the
// differences that no event has told of since. It says whether the board is done with.
func (s *step) tell(b *rules.Board) (over bool, _ error) {
	state := &s.job.State
	rows, err := s.tx.Scan(record.KindEntry, store.Prefix(record.BoardPrefix(b.Incarnation)).After(string(state.After)), store.Forward, record.PerStep)
	if err != nil {
		return false, err
	} else if len(rows) == 0 {
		return s.awaitFills(b.CombinedBy...)
	}
	// Each change goes to the lane of the entry's last, where the player's next events need not look for it.
	observers, spent := map[int]tables.Observer{}, 0
	for _, row := range rows {
		t, e, err := decodeEntry(row)
		if err != nil {
			return false, err
		}
		if t.Segment != "" || t == record.MarkerTable(0).Table { // The main table is a period's first.
			state.After = []byte(store.Prefix(record.PeriodPrefix(b.Incarnation, t.Period)).End)
			continue
		}
		spent += len(row.Value) + perRecord
		if spent > budget {
			break
		}
		state.After = []byte(row.Order)
		table, h, shard := record.NewTable(b.Incarnation, t), record.EntryOwner(row.Name), int(cmp.Or(e.FeedLane, 1))-1
		told := *e
		told.Before = nil
		if b.Spec.Feed != nil {
			if observers[shard] == nil {
				observers[shard] = feed.Observe(s.tx, b, shard)
			}
			observers[shard].Replaced(&tables.Edit{Table: table}, h, e, &told) // The top may have changed even if no score has.
			told.FeedLane = uint8(rules.FeedLane(shard))
		}
		switch {
		case !b.Knows(t.Period):
			s.tx.Delete(h.EntryKey(table))
		case e.Before != nil:
			s.tx.Put(record.Entry(&b.Scoring, table, h, &told))
		}
	}
	for _, observer := range observers {
		err = errors.Join(err, observer.Finish(cause))
	}
	return false, err
}

// awaitFills says whether some combined boards have been through their sources, and puts the job off if not.
func (s *step) awaitFills(names ...string) (done bool, _ error) {
	for _, name := range names {
		if fill, err := record.Fills.Get(s.tx.Snapshot, name); err != nil || !fill.Done {
			s.job.Due = s.job.Due.Add(time.Second)
			return false, err
		}
	}
	return true, nil
}
