package buckets

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
	"sort"

	"github.com/scorerank/scorerank/internal/codec"
	"github.com/scorerank/scorerank/sharded"
	"github.com/scorerank/scorerank/store"
)

// Census is a ladder's buckets in one snapshot. It is shared, and never changed.
type Census struct {
	Ladder
	*layout
	// shards are the stored values that it was made from.
	shards [][]byte
	// before[i] is the number of records ahead of bucket i. The last is the total.
	before   []int64
	revision uint64
}

// Total is the number of records in the ladder.
func (c *Census) Total() int64 { return c.before[len(c.before)-1] }

func (c *Census) size(bucket int) int64 { return c.before[bucket+1] - c.before[bucket] }

func (c *Census) bucket(bucket int) store.Range { return c.span(c.Orders, bucket) }

// Census reads a ladder's buckets.
func (x *Index) Census(snapshot *store.Snapshot, ld Ladder) (*Census, error) {
	shards, err := snapshot.GetMany(ld.Keys())
	if err != nil {
		return nil, err
	}
	return x.CensusOf(snapshot, ld, shards)
}

// CensusOf is Census for a caller that has read the ladder's Keys.
func (x *Index) CensusOf(snapshot *store.Snapshot, ld Ladder, shards [][]byte) (*Census, error) {
	if cached, ok := x.censuses.GetIfPresent(ld.Name); ok && slices.EqualFunc(cached.shards, shards, bytes.Equal) {
		return cached, nil
	}
	counts, err := sharded.Sum(shards...)
	if err != nil {
		return nil, err
	}
	l, err := x.layoutAt(snapshot, ld, counts.Epoch)
	if err != nil {
		return nil, err
	}
	c := &Census{revision: counts.Revision, Ladder: ld, layout: l, shards: slices.Clone(shards), before: make([]int64, l.buckets()+1)}
	for bucket := range l.buckets() {
		c.before[bucket+1] = c.before[bucket]
		if bucket < len(counts.Values) {
			c.before[bucket+1] += counts.Values[bucket]
		}
	}
	x.censuses.Set(ld.Name, c)
	return c, nil
}

// Ahead returns the number of records whose order is less. It counts within one
// bucket, from the end that looks nearer.
func (c *Census) Ahead(snapshot *store.Snapshot, order string) (int64, error) {
	bucket := c.bucketOf(order)
	span := c.bucket(bucket)
	if inner := bucket > 0 && bucket < c.buckets()-1; inner && nearerEnd(span, order) {
		behind, err := snapshot.Count(c.Kind, store.Range{Start: order, End: span.End})
		return c.before[bucket+1] - behind, err
	}
	within, err := snapshot.Count(c.Kind, store.Range{Start: span.Start, End: order})
	return c.before[bucket] + within, err
}

// nearerEnd guesses, by reading the bytes as numbers, whether an order is in the
// second half of a span. Only speed depends on it.
func nearerEnd(span store.Range, order string) bool {
	shared := sharedPrefix(span.Start, span.End)
	number := func(text string) uint64 {
		var leading [8]byte
		copy(leading[:], text[shared:])
		return binary.BigEndian.Uint64(leading[:])
	}
	return number(order)-number(span.Start) > number(span.End)-number(order)
}

// OrdersAt returns the order at each position, from 0. The positions must rise,
// and be less than the total. Each of their buckets is read once.
func (c *Census) OrdersAt(snapshot *store.Snapshot, positions ...int64) ([]string, error) {
	var found []string
	for len(positions) > 0 {
		bucket := sort.Search(c.buckets()-1, func(bucket int) bool { return c.before[bucket+1] > positions[0] })
		inBucket, _ := slices.BinarySearch(positions, c.before[bucket+1])
		needed := int(positions[inBucket-1]-c.before[bucket]) + 1
		orders, err := snapshot.Orders(c.Kind, c.bucket(bucket), needed)
		if err != nil {
			return nil, err
		}
		if len(orders) < needed {
			return nil, fmt.Errorf("%w: a bucket holds less than its count; run scorerank verify --repair", codec.ErrCorrupt)
		}
		for _, position := range positions[:inBucket] {
			found = append(found, orders[position-c.before[bucket]])
		}
		positions = positions[inBucket:]
	}
	return found, nil
}
