package combine

import (
	"slices"
	"time"

	"github.com/scorerank/scorerank/leaderboard/internal/record"
	"github.com/scorerank/scorerank/leaderboard/internal/rules"
	"github.com/scorerank/scorerank/leaderboard/internal/tables"
	"github.com/scorerank/scorerank/store"
)

// bytesPerPlan bounds the entries that one transaction writes. Each counts bytesPerEntry more than it had.
const (
	bytesPerPlan  = 2 << 20
	bytesPerEntry = 256
)

// plan is the parts of one source that have to change.
type plan struct {
	tables *tables.Tables
	source *rules.Board
	cause  string
	// begun decides whether a period's hold was over.
	begun   time.Time
	targets []*target
	size    int
	// full is set if something had to be left out.
	full bool
}

// target is what changes in one table of a combined board.
type target struct {
	// board is live, or its successor.
	live, board *rules.Board
	table       record.Table
	updates     []update
	// scorers is stored with the updates, unless it is nil.
	scorers record.Scorers
	editor  *tables.Editor
}

// update is the new part of one player.
type update struct {
	hash record.PlayerHash
	part rules.Part
	// era is that of the source's entry.
	era uint64
}

// add plans for those of the players whose part differs from what the source gives. With
// points, it looks at the players whose points have changed instead, or as well if recheck is set.
func (p *plan) add(snapshot *store.Snapshot, live, b *rules.Board, period string, players []record.PlayerHash, recheck bool) error {
	if open, err := p.isOpen(snapshot, live, b, period); err != nil || !open {
		return err
	}
	t := &target{live: live, board: b, table: record.NewTable(b.Incarnation, rules.Table{Period: period})}
	from := record.NewTable(p.source.Incarnation, t.table.Table)
	var owed record.Scorers
	if len(b.Points) > 0 {
		var err error
		if owed, t.scorers, err = p.readScorers(snapshot, t, from); err != nil {
			return err
		}
		if !recheck {
			players = nil
		}
		players = append(differing(owed, t.scorers), players...)
	}
	players = slices.Compact(slices.Sorted(slices.Values(players)))
	keys := make([]store.Key, 0, 2*len(players))
	for _, h := range players {
		keys = append(keys, h.EntryKey(from), h.EntryKey(t.table))
	}
	values, err := snapshot.GetMany(keys)
	if err != nil || len(players) == 0 {
		return err
	}
	p.targets = append(p.targets, t)
	for i, h := range players {
		p.full = p.size >= bytesPerPlan
		if p.full {
			break
		}
		given, err := record.DecodeEntry(values[2*i])
		if err != nil {
			return err
		}
		stored, err := record.DecodeEntry(values[2*i+1])
		if err != nil {
			return err
		}
		part := rules.Part{Name: p.source.Name, Score: given.Score.Shift(b.Spec.Decimals - p.source.Spec.Decimals), Time: given.Time}
		earns, scores := owed[h]
		if scores {
			part.Score, t.scorers[h] = earns.Score, earns
		} else {
			delete(t.scorers, h)
		}
		if !given.Listed || given.Erased || owed != nil && !scores {
			part = rules.Part{}
		}
		if part != stored.PartOf(p.source.Name) {
			t.updates, p.size = append(t.updates, update{h, part, given.Era}), p.size+bytesPerEntry+len(values[2*i+1])
		}
	}
	return nil
}

// isOpen says whether both boards keep a period, and the combined one may still change it.
func (p *plan) isOpen(snapshot *store.Snapshot, live, b *rules.Board, id string) (bool, error) {
	_, given := p.source.KeptPeriod(id)
	period, kept := b.KeptPeriod(id)
	given = given && b.Combines(p.source.Name)
	if !given || !kept || !b.MayBeFinal(period) {
		return given && kept, nil
	}
	progress, err := record.GetProgress(snapshot, live.Incarnation, id)
	return !b.Frozen(period, &progress, p.begun), err
}

// Open implements [journal.Plan]. The editors are observed, as a combined board is one like any other.
func (p *plan) Open(tx *store.Tx) (editors []*tables.Editor) {
	for i, t := range p.targets {
		if i == 0 || t.board != p.targets[i-1].board {
			editors = append(editors, p.tables.NewEditor(tx, t.board, int(p.source.Incarnation)))
		}
		t.editor = editors[len(editors)-1]
		t.editor.Cause = p.cause
		t.editor.Edit(t.table.Table)
	}
	return editors
}

// Write implements [journal.Plan]. It reads the entries again, as other sources and moderation write them too.
func (p *plan) Write(tx *store.Tx, _ []*tables.Editor) error {
	var keys []store.Key
	for _, t := range p.targets {
		keys = append(keys, record.IncarnationKey(t.live.Incarnation))
		for _, u := range t.updates {
			keys = append(keys, u.hash.Key(), u.hash.EntryKey(t.table))
		}
	}
	values, err := tx.GetMany(keys)
	tx.Grow(len(keys)/2 + 8)
	for i := 0; i < len(p.targets) && err == nil; i++ {
		t := p.targets[i]
		if err = p.tables.CheckIncarnation(tx.Snapshot, t.live, values[0]); err == nil {
			err, values = p.write(tx, t, values[1:]), values[1+2*len(t.updates):]
		}
	}
	return err
}

// write is given the player and the entry of each update.
func (p *plan) write(tx *store.Tx, t *target, values [][]byte) error {
	edit := t.editor.Edit(t.table.Table)
	if frozen, err := t.editor.Frozen(edit, p.begun); err != nil || frozen {
		return err
	}
	if t.scorers != nil {
		tx.Put(store.Record{Key: p.scorersKey(t), Value: t.scorers.Encode()})
	}
	for i, u := range t.updates {
		player, err := record.DecodePlayer(values[2*i])
		if err != nil {
			return err
		}
		stored, err := record.DecodeEntry(values[2*i+1])
		if err != nil {
			return err
		}
		if player.Disowns(&rules.Entry{Era: u.era}) {
			u.part = rules.Part{}
		}
		changed := player.Settle(t.board.Origin(), stored)
		t.board.SetPart(&changed, p.source.Name, u.part)
		changed.Listed = changed.Rankable() && !player.Banned
		t.editor.Replace(edit, u.hash, &stored, &changed)
		if t.live.Spec.Feed != nil {
			record.MarkStale(tx, t.live, u.hash)
		}
	}
	return nil
}
