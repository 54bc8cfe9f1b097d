package rebuild

import (
	"slices"

	"github.com/scorerank/scorerank/leaderboard/internal/record"
	"github.com/scorerank/scorerank/leaderboard/internal/rules"
	"github.com/scorerank/scorerank/store"
)

func newOutcomes(players []*player) []*outcome {
	all := make([]*outcome, len(players))
	for i, p := range players {
		all[i] = &outcome{hash: p.Hash}
	}
	return all
}

// workOutAll reads what the successor has of some players, with a query for each, and works them out.
func (c *change) workOutAll(snapshot *store.Snapshot, players []*player) ([]*outcome, error) {
	all := newOutcomes(players)
	if err := c.readBuilt(snapshot, all); err != nil {
		return nil, err
	}
	for i, p := range players {
		c.workOut(p, all[i])
	}
	return all, nil
}

// workOutFromReceipts is workOutAll for a scan of players whose entries all follow from receipts. One who is built
// at all, and has no mark, then has an entry that their outcome names. So one lookup finds the few who need a query.
func (c *change) workOutFromReceipts(snapshot *store.Snapshot, players []*player) ([]*outcome, error) {
	all, wanted := newOutcomes(players), c.newLookup(len(players))
	for i, o := range all {
		c.workOut(players[i], o)
		for t := range o.entries.all() {
			wanted.add(o, t)
		}
	}
	if err := wanted.load(snapshot); err != nil || len(c.next.Spec.Segments) == 0 {
		return all, err
	}
	// A batch may have put a player in a segment that their other events take them out of.
	return all, c.readBuilt(snapshot, slices.DeleteFunc(slices.Clone(all), func(o *outcome) bool { return len(o.built) == 0 }))
}

// readBuilt reads all the entries that some players have in the successor, side by side.
func (c *change) readBuilt(snapshot *store.Snapshot, all []*outcome) error {
	return snapshot.Each(len(all), func(i int, snapshot *store.Snapshot) (err error) {
		all[i].built, err = readEntries(snapshot, all[i].hash, c.next.Incarnation)
		return err
	})
}

// lookup names entries of the successor, to read them together.
type lookup struct {
	successor rules.Incarnation
	tables    map[rules.Table]record.Table
	keys      []store.Key
	wants     []want
}

type want struct {
	*outcome
	table rules.Table
}

func (c *change) newLookup(size int) *lookup {
	return &lookup{c.next.Incarnation, map[rules.Table]record.Table{}, make([]store.Key, 0, size), make([]want, 0, size)}
}

func (l *lookup) add(o *outcome, places ...rules.Table) {
	for _, t := range places {
		table, known := l.tables[t]
		if !known {
			table = record.NewTable(l.successor, t)
			l.tables[t] = table
		}
		l.keys, l.wants = append(l.keys, o.hash.EntryKey(table)), append(l.wants, want{o, t})
	}
}

// load tells the outcomes which of those entries are built.
func (l *lookup) load(snapshot *store.Snapshot) error {
	values, err := snapshot.GetMany(l.keys)
	for i := 0; i < len(values) && err == nil; i++ {
		if w := l.wants[i]; values[i] != nil {
			*w.built.in(w.table), err = record.DecodeEntry(values[i])
		}
	}
	return err
}
