package combine

import (
	"fmt"

	"github.com/scorerank/scorerank/internal/codec"
	"github.com/scorerank/scorerank/leaderboard/internal/config"
	"github.com/scorerank/scorerank/leaderboard/internal/record"
	"github.com/scorerank/scorerank/leaderboard/internal/rules"
	"github.com/scorerank/scorerank/store"
)

// scorersKey is under the combined board, and goes when its period does.
func (p *plan) scorersKey(t *target) store.Key {
	name := record.ScorersPrefix(t.board.Incarnation, t.table.Period) + record.OriginPrefix(p.source.Incarnation)
	return store.Key{Kind: record.KindJournal, Name: name}
}

// readScorers returns who is owed points from a source's table, and who has been given some.
func (p *plan) readScorers(snapshot *store.Snapshot, t *target, from record.Table) (owed, given record.Scorers, err error) {
	err = snapshot.Together(func(snapshot *store.Snapshot) (err error) {
		limit := min(2*len(t.board.Points), config.MaxPoints)
		owed, err = p.award(snapshot, t.board, from, limit)
		if len(owed) == limit && limit < config.MaxPoints { // A tie may go on.
			owed, err = p.award(snapshot, t.board, from, config.MaxPoints)
		}
		return err
	}, func(snapshot *store.Snapshot) (err error) {
		given, err = record.Get(snapshot, p.scorersKey(t), record.DecodeScorers)
		return err
	})
	return owed, given, err
}

// award gives points to a table's first entries. It reads only the index, so its cost does not grow with the table.
func (p *plan) award(snapshot *store.Snapshot, b *rules.Board, from record.Table, limit int) (record.Scorers, error) {
	orders, err := snapshot.Orders(record.KindEntry, from.Ranked(), limit)
	owed, rank := record.Scorers{}, 0
	for i, order := range orders {
		switch tied := i > 0 && !p.source.Ordinal() && record.TieOf(order) == record.TieOf(orders[i-1]); {
		case tied:
		case p.source.Dense():
			rank++
		default:
			rank = i + 1
		}
		if rank > len(b.Points) {
			break
		}
		s, ok := p.source.ReadOrder(order[len(from.Prefix):])
		if !ok {
			return nil, fmt.Errorf("decoding the order of an entry: %w", codec.ErrCorrupt)
		}
		h := record.OrderOwner(order)
		owed[h] = rules.Part{Name: string(h), Score: b.Points[rank-1], Time: s.Time}
	}
	return owed, err
}

// differing returns the players whose points or times differ, some of them twice.
func differing(a, b record.Scorers) (players []record.PlayerHash) {
	for _, scorers := range []record.Scorers{a, b} {
		for h := range scorers {
			if a[h] != b[h] {
				players = append(players, h)
			}
		}
	}
	return players
}
