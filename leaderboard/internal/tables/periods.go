package tables

import (
	"fmt"
	"slices"
	"time"

	"github.com/scorerank/scorerank/leaderboard/internal/record"
	"github.com/scorerank/scorerank/leaderboard/internal/rules"
	"github.com/scorerank/scorerank/leaderboard/internal/schedule"
	"github.com/scorerank/scorerank/store"
)

// maySeal says whether a period may be sealed by the time the transaction commits. A season
// may end at any moment, as its end can move, and a final period stays so whatever the clock says.
func (ed *Editor) maySeal(p schedule.Period) bool {
	b := ed.board
	return b.MayBeFinal(p) || !p.Endless() && (b.IsSeason(p) || !b.Now.Add(rules.InFlight).Before(p.End))
}

// Frozen says whether work must leave a table alone, as its period is final or its hold
// was over when the work began. The zero time asks only whether it is final. After
// Foresee it reads nothing.
func (ed *Editor) Frozen(edit *Edit, begun time.Time) (bool, error) {
	if !edit.kept || !ed.board.MayBeFinal(edit.period) {
		return false, nil
	}
	values, err := ed.get(ed.tx.Snapshot, []store.Key{record.PeriodKey(ed.board.Incarnation, edit.Period)})
	if err != nil {
		return false, err
	}
	stored, err := record.DecodeJSON[rules.Progress](values[0])
	return ed.board.Frozen(edit.period, &stored, begun), err
}

// listPeriods records a successor's periods that may be new. The switch gives them their states.
func (ed *Editor) listPeriods(edits []*Edit) (err error) {
	for i := 0; i < len(edits) && err == nil; i++ {
		if edit := edits[i]; edit.first && !edit.period.Endless() && !edit.OfTeams() {
			err = record.PutPeriod(ed.tx, ed.board.Incarnation, edit.period, rules.Progress{})
		}
	}
	return err
}

// notePeriods records new periods, and raises the revision of sealed ones. A teams'
// table needs neither, as it only follows its members' tables.
func (ed *Editor) notePeriods(edits []*Edit) error {
	b := ed.board
	var periods []schedule.Period
	var keys []store.Key
	for _, edit := range edits {
		p := edit.period
		if mayBeNew := edit.first && !p.Endless(); edit.OfTeams() || !mayBeNew && !ed.maySeal(p) {
			continue
		}
		if key := record.PeriodKey(b.Incarnation, p.ID); !slices.Contains(keys, key) {
			periods, keys = append(periods, p), append(keys, key)
		}
	}
	values, err := ed.get(ed.tx.Snapshot, keys)
	if err != nil {
		return err
	}
	for i, p := range periods {
		stored, err := record.DecodeJSON[rules.Progress](values[i])
		if err != nil {
			return err
		}
		var progress rules.Progress
		due := p.End
		switch revision := b.Revision(p, &stored); {
		case stored.Final: // The writer's config is older than the record.
			return fmt.Errorf("period %s has become final: %w", p.ID, store.ErrConflict)
		case revision > 0:
			progress, due = rules.Progress{Revision: revision + 1, Cause: ed.Cause}, b.Now
		case stored.ID != "":
			continue
		case b.IsSeason(p) && b.Now.Add(rules.InFlight).Before(due):
			due = b.Now.Add(rules.InFlight) // The job then sees whether the end has moved meanwhile.
		}
		if progress.Revision > 0 && stored.Revision == 0 { // This would store the seal.
			if err := ed.tables.Store.CheckClock(); err != nil {
				return err
			}
		}
		if err := record.PutPeriod(ed.tx, b.Incarnation, p, progress); err != nil {
			return err
		}
		if err := record.ScheduleSealing(ed.tx, b.Incarnation, p.ID, due); err != nil {
			return err
		}
	}
	return nil
}
