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
		return api.Player{Player: id, Name: p.Name, Locked: p.Locked, Banned: p.Banned, Unknown: p.ID == ""}, err
	})
}

// searchBudget is the number of candidates that one page of a search checks.
const searchBudget = 5000

// Search has the fields of leaderboard.PlayerSearch.
type Search struct {
	Query  string
	Tokens []string
	Match  func(name string) bool
	Table  api.Table
	Cursor string
	Limit  int
}

// SearchPlayers returns a page of the players whose names match.
func SearchPlayers(ctx context.Context, ts *tables.Tables, search Search) (api.PlayerHits, error) {
	query := "players " + search.Query
	after, limit, err := ts.Cursors.OpenPage(query, search.Cursor, search.Limit)
	if err != nil {
		return api.PlayerHits{}, err
	}
	return record.View(ctx, ts.Store, func(snapshot *store.Snapshot) (page api.PlayerHits, err error) {
		var next string
		if page.Hits, next, err = findNames(snapshot, &search, after, limit); err != nil {
			return page, err
		}
		if next != "" {
			page.Next = ts.Cursors.Seal(query, next)
		}
		if search.Table.Board == "" {
			return page, nil
		}
		t, err := openTable(ts, snapshot, search.Table)
		if err != nil {
			return page, err
		}
		players := make([]string, len(page.Hits))
		for i, hit := range page.Hits {
			players[i] = hit.Player
		}
		ranks, err := rankPlayers(t, players)
		for i, id := range players {
			page.Hits[i].Rank, page.Hits[i].Score = ranks[id].Rank, ranks[id].Score
		}
		return page, err
	})
}

// findNames returns hits, and where to go on from unless there are no more.
func findNames(snapshot *store.Snapshot, search *Search, after string, limit int) (hits []api.PlayerHit, next string, err error) {
	hits = []api.PlayerHit{}
	// Most candidates are hits, so the first read is small. Later ones double.
	for size, checked := limit+1, 0; checked < searchBudget; size = min(2*size, record.ScanPage) {
		rows, err := snapshot.Match(record.KindPlayer, search.Tokens, store.Range{}.After(after), size)
		if err != nil {
			return nil, "", err
		}
		for _, row := range rows {
			p, err := record.DecodePlayer(row.Value)
			if err != nil {
				return nil, "", err
			}
			if p.Searchable() && search.Match(p.Name) {
				if len(hits) == limit {
					return hits, after, nil
				}
				hits = append(hits, api.PlayerHit{Player: p.ID, Name: p.Name})
			}
			after = row.Name
		}
		if len(rows) < size {
			return hits, "", nil
		}
		checked += size
	}
	return hits, after, nil
}
