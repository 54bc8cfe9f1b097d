package tables

import (
	"slices"

	"github.com/scorerank/scorerank/leaderboard/internal/buckets"
	"github.com/scorerank/scorerank/leaderboard/internal/record"
	"github.com/scorerank/scorerank/leaderboard/internal/rules"
	"github.com/scorerank/scorerank/leaderboard/internal/schedule"
	"github.com/scorerank/scorerank/store"
)

// Editor writes one board's entries in one transaction.
type Editor struct {
	// Cause is announced with the revision of a sealed period that changes.
	Cause string

	tables    *Tables
	tx        *store.Tx
	board     *rules.Board
	shard     int
	edits     []*Edit
	byName    map[rules.Table]*Edit
	byPeriod  map[string]*Edit
	observers []Observer
	// unbalanced is what may need rebalancing, once Finish has run.
	unbalanced []buckets.Part
	// known is what the editor has read.
	known map[store.Key][]byte
}

// Edit is what a transaction does to one table.
type Edit struct {
	record.Table
	// Predecessor is set by a merge: a player who enters the table takes this one's seat.
	Predecessor record.PlayerHash
	// first is set by Finish if the editor's shard had never counted in the table, which may thus be new.
	first bool
	// period is the table's, if kept is set.
	period       schedule.Period
	kept         bool
	left, joined []string
}

// NewEditor starts writing to a board, in the shard of a lane.
func (ts *Tables) NewEditor(tx *store.Tx, b *rules.Board, lane int) *Editor {
	ed := ts.NewUnobservedEditor(tx, b, lane)
	for _, observe := range ts.Observers {
		if observer := observe(tx, b, ed.shard); observer != nil {
			ed.observers = append(ed.observers, observer)
		}
	}
	return ed
}

// NewUnobservedEditor is NewEditor for entries from which nothing is derived.
func (ts *Tables) NewUnobservedEditor(tx *store.Tx, b *rules.Board, lane int) *Editor {
	return &Editor{
		tables: ts, tx: tx, board: b, shard: max(0, lane) % b.Lanes(),
		byName: map[rules.Table]*Edit{}, byPeriod: map[string]*Edit{}, known: map[store.Key][]byte{},
	}
}

// Shard is the shard that the editor writes.
func (ed *Editor) Shard() int { return ed.shard }

// Expect makes room for some tables. Call it before the first edit, or not at all.
func (ed *Editor) Expect(tables int) {
	ed.byName, ed.known = make(map[rules.Table]*Edit, tables), make(map[store.Key][]byte, tables)
}

// Edit returns the edit of a table.
func (ed *Editor) Edit(t rules.Table) *Edit {
	edit := ed.byName[t]
	if edit == nil {
		edit = &Edit{Table: record.NewTable(ed.board.Incarnation, t)}
		if sibling := ed.byPeriod[t.Period]; sibling != nil {
			edit.period, edit.kept = sibling.period, sibling.kept
		} else {
			edit.period, edit.kept = ed.board.KeptPeriod(t.Period)
			ed.byPeriod[t.Period] = edit
		}
		ed.byName[t], ed.edits = edit, append(ed.edits, edit)
	}
	return edit
}

// Foresee reads what Finish will need for the edits so far. Beside the caller's
// own reads, that saves a round trip.
func (ed *Editor) Foresee(snapshot *store.Snapshot) error {
	var keys []store.Key
	for _, edit := range ed.edits {
		keys = append(keys, ed.ladder(edit, record.KindEntry).Key(ed.shard))
		if key := record.PeriodKey(ed.board.Incarnation, edit.Period); ed.maySeal(edit.period) && !slices.Contains(keys, key) {
			keys = append(keys, key)
		}
	}
	return snapshot.Each(1+len(ed.observers), func(i int, snapshot *store.Snapshot) error {
		if i > 0 {
			return ed.observers[i-1].Foresee(snapshot)
		}
		_, err := ed.get(snapshot, keys)
		return err
	})
}

func (ed *Editor) ladder(edit *Edit, kind store.Kind) buckets.Ladder {
	return Ladder(edit.Table, kind, ed.board.ShardsEver)
}

// Replace writes an entry if it differs from the stored one, and says whether it
// did. Call it at most once for each entry. The tables of followed segments change
// with the main table, and not by themselves.
func (ed *Editor) Replace(edit *Edit, h record.PlayerHash, stored, changed *rules.Entry) bool {
	if ed.board.Mirrors(edit.Table.Table) || !ed.Copy(edit, h, stored, changed) {
		return false
	}
	if edit.Segment == "" && len(stored.Memberships)+len(changed.Memberships) > 0 {
		ed.mirror(edit.Period, h, stored, changed)
	}
	return true
}

// Copy is Replace for a caller that writes the tables of followed segments itself.
func (ed *Editor) Copy(edit *Edit, h record.PlayerHash, stored, changed *rules.Entry) bool {
	building := ed.board.Building // A rebuild sets what the feed needs itself.
	if changed.Same(stored) && (!building || changed.SameToFeed(stored)) {
		return false
	}
	if !building {
		changed.Before = nil
		if ed.board.Spec.Feed != nil && edit.Segment == "" {
			changed.FeedLane = uint8(rules.FeedLane(ed.shard))
		}
	}
	written := record.Entry(&ed.board.Scoring, edit.Table, h, changed)
	ed.tx.Put(written)
	if stored.Listed {
		edit.left = append(edit.left, edit.Order(&ed.board.Scoring, &stored.Standing, h))
	}
	if changed.Listed {
		edit.joined = append(edit.joined, written.Order)
	}
	for i := 0; i < len(ed.observers) && edit.kept; i++ {
		ed.observers[i].Replaced(edit, h, stored, changed)
	}
	return true
}

// Finish writes what follows from the replaced entries.
func (ed *Editor) Finish() (err error) {
	for _, observer := range ed.observers {
		if err := observer.Finish(ed.Cause); err != nil {
			return err
		}
	}
	edits, moves := make([]*Edit, 0, len(ed.edits)), make([]buckets.Move, 0, len(ed.edits))
	marked := ed.tables.Store.Format() >= 3
	for _, edit := range ed.edits {
		if edit.kept && len(edit.left)+len(edit.joined) > 0 {
			edits = append(edits, edit)
			moves = append(moves, buckets.Move{Ladder: ed.ladder(edit, record.KindEntry), Left: edit.left, Joined: edit.joined, Marked: marked})
		}
	}
	if ed.board.Dense() {
		scores, err := ed.countScores(edits)
		if err != nil {
			return err
		}
		moves = append(moves, scores...)
	}
	keys := make([]store.Key, len(moves))
	for i := range moves {
		keys[i] = moves[i].Key(ed.shard)
	}
	shards, err := ed.get(ed.tx.Snapshot, keys)
	if err != nil {
		return err
	}
	for i := range moves {
		moves[i].Stored = shards[i]
	}
	for i, edit := range edits {
		edit.first = shards[i] == nil
	}
	if ed.unbalanced, err = ed.tables.Buckets.Move(ed.tx, ed.shard, moves); err != nil {
		return err
	} else if ed.board.Building {
		return ed.listPeriods(edits)
	}
	return ed.notePeriods(edits)
}

// ForeseeAll is Foresee for several boards in one transaction, side by side.
func ForeseeAll(editors []*Editor) error {
	if len(editors) == 0 {
		return nil
	}
	return editors[0].tx.Each(len(editors), func(i int, snapshot *store.Snapshot) error { return editors[i].Foresee(snapshot) })
}

// get reads those keys that are not known yet.
func (ed *Editor) get(snapshot *store.Snapshot, keys []store.Key) ([][]byte, error) {
	unknown := slices.DeleteFunc(slices.Clone(keys), func(key store.Key) bool {
		_, known := ed.known[key]
		return known
	})
	values, err := snapshot.GetMany(unknown)
	if err != nil {
		return nil, err
	}
	for i, key := range unknown {
		ed.known[key] = values[i]
	}
	values = make([][]byte, len(keys))
	for i, key := range keys {
		values[i] = ed.known[key]
	}
	return values, nil
}
