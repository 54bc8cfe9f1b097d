package rebuild

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/scorerank/scorerank/api"
	"github.com/scorerank/scorerank/leaderboard/internal/record"
	"github.com/scorerank/scorerank/leaderboard/internal/rules"
	"github.com/scorerank/scorerank/leaderboard/internal/schedule"
	"github.com/scorerank/scorerank/leaderboard/internal/tables"
)

// The settings that may change without each of three things. One that is in no list is taken to change all.
var (
	// leaveStandings only say which tables there are.
	leaveStandings = []string{"periods", "schedules", "seasons", "timezone", "reset", "segments"}
	// leaveFinals do not alter how a stored table reads.
	leaveFinals = append([]string{"operator", "initial", "attempts", "teams", "follows", "combine"}, leaveStandings...)
	// leaveBaselines do not alter what events add up to.
	leaveBaselines = append([]string{"ranking", "tie_order", "teams", "league"}, leaveStandings...)
)

// change takes players from one board to its successor, in one snapshot.
type change struct {
	tables    *tables.Tables
	old, next *rules.Board
	// settings are those that differ, of the ones that entries depend on.
	settings []string
	misfits  misfits

	finder schedule.Finder
	// final has the old periods that have been read, and shared the new ones that have been met.
	final, shared map[string]bool

	// overtaken has the players who may have changed since their draft.
	overtaken map[record.PlayerHash]bool

	editor *tables.Editor
	// registry has the segments that the transaction stores.
	registry rules.SegmentRegistry
	// entered has the periods whose tables the transaction writes.
	entered map[string]bool
	// movedFinal is set if it changes the standings of a final period, as after an erasure.
	movedFinal bool
	// spent is about how many bytes it writes.
	spent int
}

func (r *Rebuilder) newChange(b *rules.Board) *change {
	next := b.Successor()
	return &change{
		tables: r.Tables, old: b, next: next, settings: rules.Settings(rules.ChangeFaults(b, next.Config, nil)), misfits: misfits{},
		finder: schedule.Finder{Schedule: &next.Schedule}, final: map[string]bool{}, shared: map[string]bool{}, entered: map[string]bool{},
	}
}

// combined says whether the successor gets its entries from sources, as a new combined board does.
func (c *change) combined() bool { return c.next.Spec.Combine != nil }

// beyond returns the settings that change and are not in a list.
func (c *change) beyond(harmless []string) []string {
	return slices.DeleteFunc(slices.Clone(c.settings), func(name string) bool { return slices.Contains(harmless, name) })
}

// shares says whether the old board has a period of the new one.
func (c *change) shares(p schedule.Period) bool {
	shared, known := c.shared[p.ID]
	if !known {
		shared = c.old.Has(p)
		c.shared[p.ID] = shared
	}
	return shared
}

// misfits counts what the kept events cannot give, by the reason.
type misfits map[string]int64

// refusal names the misfits, or is nil. The qualifier goes before each count.
func (m misfits) refusal(name, qualifier string) error {
	var reasons []string
	for _, reason := range slices.Sorted(maps.Keys(m)) {
		reasons = append(reasons, fmt.Sprintf("%s: %s%d", reason, qualifier, m[reason]))
	}
	if len(reasons) == 0 {
		return nil
	}
	return api.Errorf(api.ErrConflict, "board %q cannot be rebuilt so: %s", name, strings.Join(reasons, "; "))
}

func (c *change) committed(ctx context.Context) {
	if c.editor != nil {
		c.tables.Segments.Remember(c.next.Incarnation, &c.registry)
		c.editor.Committed(ctx)
	}
}
