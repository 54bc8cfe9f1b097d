package tables

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/scorerank/scorerank/internal/cache"
	"github.com/scorerank/scorerank/leaderboard/internal/record"
	"github.com/scorerank/scorerank/leaderboard/internal/rules"
	"github.com/scorerank/scorerank/store"
)

// quotaShares spares a count for each new value. After a count, an instance adds up to this
// fraction of the values that are left, so only more instances than this could pass the limit.
const quotaShares = 64

// Segments knows which values a board's segments have. A value is never taken
// away, so it is looked up outside a batch's transaction and then remembered. Lanes
// that meet the same new value all write it, and do not conflict.
type Segments struct {
	// Limit is the most values of one attribute.
	Limit int64

	store  *store.Store
	stored *cache.Cache[boardSegment, struct{}]
	// quotas has an empty Value in each key.
	quotas *cache.Cache[boardSegment, quota]
}

type boardSegment struct {
	board rules.Incarnation
	rules.Segment
}

func (s boardSegment) key() store.Key { return record.SegmentKey(s.board, s.Name+":"+s.Value) }

// quota is what the last count of an attribute's values left for this process to add.
type quota struct {
	values int64
	full   bool
}

// NewSegments returns the Segments of a store.
func NewSegments(s *store.Store) *Segments {
	return &Segments{
		Limit: rules.MaxSegmentValues, store: s,
		stored: cache.New[boardSegment, struct{}](100_000),
		quotas: cache.New[boardSegment, quota](4096),
	}
}

// Fill says which of a batch's segments are stored, and how many more it may add.
func (s *Segments) Fill(ctx context.Context, board rules.Incarnation, r *rules.SegmentRegistry) error {
	var unsure []rules.Segment
	var keys []store.Key
	for segment := range r.Known {
		if r.Known[segment] = s.Remembers(board, segment); !r.Known[segment] {
			unsure, keys = append(unsure, segment), append(keys, boardSegment{board, segment}.key())
		}
	}
	if len(keys) == 0 {
		return nil
	}
	return s.store.View(ctx, func(snapshot *store.Snapshot) error {
		values, err := snapshot.GetMany(keys)
		if err != nil {
			return fmt.Errorf("looking up segments: %w", err)
		}
		wanted := map[string]int64{}
		for i, segment := range unsure {
			r.Known[segment] = values[i] != nil
			if values[i] != nil {
				s.stored.Set(boardSegment{board, segment}, struct{}{})
			} else {
				wanted[segment.Name]++
			}
		}
		names := slices.Collect(maps.Keys(wanted))
		granted := make([]int64, len(names))
		err = snapshot.Each(len(names), func(i int, snapshot *store.Snapshot) (err error) {
			granted[i], err = s.grant(snapshot, boardSegment{board, rules.Segment{Name: names[i]}}, wanted[names[i]])
			return err
		})
		for i, name := range names {
			r.Left[name] = granted[i]
		}
		return err
	})
}

// grant returns how many of some new values an attribute takes.
func (s *Segments) grant(snapshot *store.Snapshot, attribute boardSegment, wanted int64) (int64, error) {
	left := s.quotas.Update(attribute, func(left quota) quota {
		return quota{values: left.values - wanted, full: left.full}
	})
	if left.full {
		return 0, nil
	} else if left.values >= 0 {
		return wanted, nil
	}
	count, err := snapshot.Count(record.KindSegment, store.Prefix(attribute.key().Name))
	if err != nil {
		return 0, fmt.Errorf("counting the values of segment %q: %w", attribute.Name, err)
	}
	free := max(0, s.Limit-count)
	s.quotas.Set(attribute, quota{values: (free - wanted) / quotaShares, full: free == 0})
	return min(wanted, free), nil
}

// Put stores the segments that a batch adds.
func (s *Segments) Put(tx *store.Tx, board rules.Incarnation, r *rules.SegmentRegistry) {
	for _, segment := range r.Added {
		key := boardSegment{board, segment}.key()
		tx.Put(store.Record{Key: key, Value: []byte{1}, Order: key.Name})
	}
}

// Remembers says whether a segment is known to be stored.
func (s *Segments) Remembers(board rules.Incarnation, segment rules.Segment) bool {
	_, known := s.stored.GetIfPresent(boardSegment{board, segment})
	return known
}

// Remember notes the segments that a batch has added, once it is durable.
func (s *Segments) Remember(board rules.Incarnation, r *rules.SegmentRegistry) {
	for _, segment := range r.Added {
		s.stored.Set(boardSegment{board, segment}, struct{}{})
	}
}
