package read

import (
	"context"

	"github.com/scorerank/scorerank/api"
	"github.com/scorerank/scorerank/leaderboard/internal/record"
	"github.com/scorerank/scorerank/leaderboard/internal/rules"
	"github.com/scorerank/scorerank/leaderboard/internal/tables"
	"github.com/scorerank/scorerank/store"
)

// Player returns a player's name and whether they are banned.
func Player(ctx context.Context, ts *tables.Tables, id string) (api.Player, error) {
	h, err := record.FindPlayer(ts.Store, id)
	if err != nil {
		return api.Player{}, err
	}
	return record.View(ctx, ts.Store, func(snapshot *store.Snapshot) (api.Player, error) {
		p, err := record.GetPlayer(snapshot, h)
		if err == nil && p.ID == "" && !p.Banned {
			err = rules.UnknownPlayer(id)
		}
		return DescribePlayer(id, &p), err
	})
}

// DescribePlayer returns a player as users see them.
func DescribePlayer(id string, p *rules.Player) api.Player {
	return api.Player{Player: id, Name: p.Name, Locked: p.Locked, Banned: p.Banned, Unknown: p.ID == "", Into: p.Into}
}
