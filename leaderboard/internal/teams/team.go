package teams

import (
	"github.com/scorerank/scorerank/leaderboard/internal/int128"
	"github.com/scorerank/scorerank/leaderboard/internal/record"
	"github.com/scorerank/scorerank/store"
)

// better returns the first of two orders, of which an empty one is none.
func better(a, b string) string {
	if a == "" || b != "" && b < a {
		return b
	}
	return a
}

// combine adds a later change of a team to an earlier one.
func combine(c, later *record.TeamChange) {
	c.Score, c.Members, c.Best = c.Score.Add(later.Score), c.Members+later.Members, better(c.Best, later.Best)
}

// absorb takes a change into a team whose best top members count, or all if top is
// zero. It says whether the score has to be summed anew, as those members may differ.
func absorb(t *record.Team, c *record.TeamChange, top int) (stale bool) {
	if t.Members += c.Members; top == 0 {
		t.Score = t.Score.Add(c.Score)
		return false
	}
	return t.Cutoff == "" || c.Best <= t.Cutoff
}

// sumTop sets a team's score from its best members. Its cost does not grow with the team.
func sumTop(snapshot *store.Snapshot, t *record.Team, members record.Table, top int) error {
	rows, err := snapshot.Scan(record.KindEntry, members.Ranked(), store.Forward, top)
	if err != nil {
		return err
	}
	if t.Cutoff = ""; len(rows) == top {
		t.Cutoff = rows[top-1].Order[len(members.Prefix):]
	}
	t.Score, err = sum(rows)
	return err
}

func sum(rows []store.Row) (total int128.Int, err error) {
	for _, row := range rows {
		e, err := record.DecodeEntry(row.Value)
		if err != nil {
			return total, err
		}
		total = total.Add(e.Score)
	}
	return total, nil
}
