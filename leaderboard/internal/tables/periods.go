package tables

import (
	"slices"

	"github.com/scorerank/scorerank/leaderboard/internal/buckets"
	"github.com/scorerank/scorerank/leaderboard/internal/record"
	"github.com/scorerank/scorerank/leaderboard/internal/rules"
	"github.com/scorerank/scorerank/leaderboard/internal/schedule"
	"github.com/scorerank/scorerank/store"
)

// maySeal says whether the transaction could meet a period's sealing, or follow it.
func (ed *Editor) maySeal(p schedule.Period) bool {
	return !p.Endless() && !ed.board.Now.Add(rules.InFlight).Before(p.End)
}

// notePeriods records new periods, and raises the revision of sealed ones. The
// moves begin with one for each edit.
func (ed *Editor) notePeriods(edits []*Edit, moves []buckets.Move) error {
	b := ed.board
	var periods []schedule.Period
	var keys []store.Key
	for i, edit := range edits {
		p := edit.period
		if mayBeNew := moves[i].Stored == nil && !p.Endless(); !mayBeNew && !ed.maySeal(p) {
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
		stored, err := record.DecodeJSON[record.Period](values[i])
		if err != nil {
			return err
		}
		revision, due := b.Revision(p, stored.Revision), p.End
		if revision > 0 {
			revision, due = revision+1, b.Now
		} else if stored.ID != "" {
			continue
		}
		if err := record.PutPeriod(ed.tx, b.Incarnation, p, revision); err != nil {
			return err
		}
		if err := record.ScheduleSealing(ed.tx, b.Incarnation, p.ID, due); err != nil {
			return err
		}
	}
	return nil
}
