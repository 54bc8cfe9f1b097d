package read

import (
	"context"
	"maps"
	"slices"

	"github.com/scorerank/scorerank/api"
	"github.com/scorerank/scorerank/events"
	"github.com/scorerank/scorerank/leaderboard/internal/record"
	"github.com/scorerank/scorerank/leaderboard/internal/rules"
	"github.com/scorerank/scorerank/leaderboard/internal/tables"
	"github.com/scorerank/scorerank/store"
)

// Rank returns where a player stands, or where a score would.
func Rank(ctx context.Context, ts *tables.Tables, query api.RankQuery) (api.Rank, error) {
	if (query.Player == "") == (query.Score == "") {
		return api.Rank{}, api.Errorf(api.ErrInvalid, "give either player or score")
	}
	if query.Player != "" && query.Tiebreak != "" {
		return api.Rank{}, api.Errorf(api.ErrInvalid, "tiebreak: it goes with score, not with player")
	}
	return inTable(ctx, ts, query.Table, func(t *table) (api.Rank, error) {
		if query.Player == "" {
			return rankScore(t, query.Score, query.Tiebreak)
		}
		found, err := t.loadPlayer(query.Player)
		if err != nil {
			return api.Rank{}, err
		}
		return describeRank(t, t.rankedBy(found.order), &found.Standing)
	})
}

// Ranks returns the ranks of those players who have one.
func Ranks(ctx context.Context, ts *tables.Tables, name api.Table, players []string) (map[string]api.Rank, error) {
	return inTable(ctx, ts, name, func(t *table) (map[string]api.Rank, error) { return rankPlayers(t, players) })
}

func rankPlayers(t *table, players []string) (map[string]api.Rank, error) {
	ids := make(map[record.PlayerHash]string, len(players))
	for _, id := range players {
		ids[record.HashPlayer(t.tables.Store, id)] = id
	}
	found, err := t.load(slices.Collect(maps.Keys(ids))...)
	if err != nil {
		return nil, err
	}
	ranks := make([]api.Rank, len(found))
	err = t.snapshot.Each(len(found), func(i int, _ *store.Snapshot) (err error) {
		ranks[i], err = describeRank(t, t.rankedBy(found[i].order), &found[i].Standing)
		return err
	})
	if err != nil {
		return nil, err
	}
	byID := make(map[string]api.Rank, len(found))
	for i := range found {
		byID[ids[record.OrderOwner(found[i].order)]] = ranks[i]
	}
	return byID, nil
}

// describeRank describes a standing that comes after everything less than key.
func describeRank(t *table, key string, s *rules.Standing) (rank api.Rank, err error) {
	rank = api.Rank{
		Total: t.entries.Total(), Percentile: 100,
		Score: t.board.FormatScore(s.Score), Tiebreak: t.board.FormatTiebreak(s.Tiebreak),
	}
	var ahead int64
	if t.board.Dense() {
		rank.Rank, ahead, err = denseRankAt(t, key)
	} else {
		rank.Rank, err = t.rankAt(key)
		ahead = rank.Rank - 1
	}
	if rank.Total > 0 {
		rank.Percentile = 100 * float64(rank.Total-ahead) / float64(rank.Total)
	}
	return rank, err
}

// denseRankAt also counts the entries ahead, which a dense rank does not tell.
func denseRankAt(t *table, key string) (rank, ahead int64, err error) {
	err = t.snapshot.Together(func(*store.Snapshot) (err error) {
		rank, err = t.rankAt(key)
		return err
	}, func(snapshot *store.Snapshot) (err error) {
		ahead, err = t.entries.Ahead(snapshot, key)
		return err
	})
	return rank, ahead, err
}

func rankScore(t *table, score, tiebreak events.Number) (rank api.Rank, err error) {
	b := t.board
	var s rules.Standing
	if s.Score, err = rules.ParseUnits("score", score, b.Spec.Decimals); err != nil {
		return rank, err
	}
	key := string(b.AppendScore([]byte(t.Prefix), s.Score))
	if tiebreak != "" && b.HasTiebreak {
		if s.Tiebreak, err = rules.ParseUnits("tiebreak", tiebreak, 0); err != nil {
			return rank, err
		}
		key = string(b.AppendTie([]byte(t.Prefix), &s))
	}
	wholeTie := tiebreak != "" || !b.HasTiebreak
	if wholeTie && b.Ordinal() && !b.LatestFirst {
		key = store.Prefix(key).End // A new event would come after its equals.
	}
	if _, err := t.load(); err != nil {
		return rank, err
	}
	rank, err = describeRank(t, key, &s)
	if tiebreak == "" {
		rank.Tiebreak = ""
	}
	return rank, err
}
