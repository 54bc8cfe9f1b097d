package tables

import (
	"github.com/scorerank/scorerank/leaderboard/internal/buckets"
	"github.com/scorerank/scorerank/leaderboard/internal/record"
	"github.com/scorerank/scorerank/store"
)

// countScores keeps one record for each distinct score of a dense board, with
// the number of players on it, and returns the scores that came and went.
func (ed *Editor) countScores(edits []*Edit) ([]buckets.Move, error) {
	type change struct {
		edit    *Edit
		players int64
	}
	changes := map[string]change{}
	for _, edit := range edits {
		for _, order := range edit.left {
			changes[record.TieOf(order)] = change{edit, changes[record.TieOf(order)].players - 1}
		}
		for _, order := range edit.joined {
			changes[record.TieOf(order)] = change{edit, changes[record.TieOf(order)].players + 1}
		}
	}
	var keys []store.Key
	for tie, c := range changes {
		if c.players != 0 {
			keys = append(keys, record.ScoreKey(tie))
		}
	}
	before, err := record.GetAll(ed.tx.Snapshot, keys, record.DecodeScore)
	if err != nil {
		return nil, err
	}
	left, joined := map[*Edit][]string{}, map[*Edit][]string{}
	for i, key := range keys {
		c := changes[key.Name]
		record.PutScore(ed.tx, key.Name, before[i]+c.players)
		if before[i] == 0 && c.players > 0 {
			joined[c.edit] = append(joined[c.edit], key.Name)
		} else if before[i] > 0 && before[i]+c.players <= 0 {
			left[c.edit] = append(left[c.edit], key.Name)
		}
	}
	var moves []buckets.Move
	for _, edit := range edits {
		if len(left[edit])+len(joined[edit]) > 0 {
			moves = append(moves, buckets.Move{Ladder: ed.ladder(edit, record.KindScore), Left: left[edit], Joined: joined[edit]})
		}
	}
	return moves, nil
}
