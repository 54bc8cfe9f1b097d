package moderate

import (
	"slices"

	"github.com/scorerank/scorerank/leaderboard/internal/rules"
	"github.com/scorerank/scorerank/leaderboard/internal/teams"
)

// noteTeams remembers a board whose teams the action may change.
func (a *act) noteTeams(b *rules.Board) {
	if len(b.Spec.Teams) > 0 && !slices.Contains(a.Teams, b.Incarnation) {
		a.Teams = append(a.Teams, b.Incarnation)
	}
}

// awaitTeams keeps an action from being done before the teams show it.
func (a *act) awaitTeams() {
	if a.action.Done && len(a.Teams) > 0 {
		a.Phase, a.action.Done = foldTeams, false
	}
}

func (a *act) foldTeams() error {
	b, err := a.tables.ByIncarnation(a.tx.Snapshot, a.Teams[0])
	done := b == nil
	if err == nil && b != nil {
		done, err = teams.FoldIn(a.tables, a.tx, b)
	}
	if done {
		a.Teams = a.Teams[1:]
	}
	a.action.Done = len(a.Teams) == 0
	return err
}
