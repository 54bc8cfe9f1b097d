package catalog

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/scorerank/scorerank/leaderboard/internal/record"
	"github.com/scorerank/scorerank/leaderboard/internal/rules"
	"github.com/scorerank/scorerank/store"
)

// markFeed notes a feed that is being turned on in the Incarnation record of each of its boards. A
// writer reads its board before its transaction, and would otherwise commit what the feed never tells.
func (c *Catalog) markFeed(tx *store.Tx, l *lineage, number int64) error {
	if l.declaration == nil || l.declaration.FeedNumber == number {
		return nil
	}
	boards, err := c.governed(tx.Snapshot, l)
	if err != nil {
		return err
	}
	var keys []store.Key
	for _, i := range slices.DeleteFunc(boards, func(i rules.Incarnation) bool { return i == 0 }) {
		keys = append(keys, record.IncarnationKey(i))
	}
	values, err := tx.GetMany(keys)
	for i, value := range values {
		tx.Put(store.Record{Key: keys[i], Value: record.WithFeedMark(value, number)})
	}
	return err
}

// CheckIncarnation is given a transaction's value of a board's Incarnation record. It is
// [store.ErrConflict] if a rebuild has begun or ended, or a feed has been turned on, since the board was read.
// If a rebuild's scan has only moved on, the board learns its reach.
func (c *Catalog) CheckIncarnation(snapshot *store.Snapshot, b *rules.Board, incarnation []byte) error {
	value, number, _ := record.CutMarks(incarnation)
	if b.Next != nil {
		b.Next.Reach = record.IncarnationReach(value)
	}
	if !bytes.Equal(value, record.Incarnation(b.Incarnation, b.Name, b.Next).Value) {
		return fmt.Errorf("board %q is being rebuilt, or has been: %w", b.Name, store.ErrConflict)
	} else if number <= b.FeedNumber {
		return nil
	}
	current, err := c.Still(snapshot, b)
	if current != nil && current.FeedNumber != b.FeedNumber {
		return fmt.Errorf("board %q has got a feed: %w", b.Name, store.ErrConflict)
	}
	return err
}
