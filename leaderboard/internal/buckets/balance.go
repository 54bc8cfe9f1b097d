package buckets

import "slices"

// Widths, in buckets. A reader fetches a level's width times its shards, at two or
// three bytes each, and a batch writes a record for each group that it touches.
const (
	// A ladder has one level until its shards hold this many counts in all, or it
	// is narrowestFlat wide.
	flatCounts    = 16_384
	narrowestFlat = 256
	// usualGroups is the width that the first of two levels tends to.
	usualGroups = 128
	// A group is as wide as gives groupCounts, within these bounds. Once all the
	// groups are that wide, their buckets grow instead.
	groupCounts                 = 8192
	narrowestGroup, widestGroup = 96, 1024
)

// balance is the sizes that the buckets and groups of a ladder should have.
type balance struct {
	// bucket and group are numbers of records.
	bucket, group int64
	// flat is the most buckets of a ladder without groups.
	flat int
}

func (x *Index) balance(ld Ladder, total int64) balance {
	size, shards := int64(x.store.BucketSize()), int64(max(1, ld.Shards))
	widest := max(2, size*size) // With tiny buckets, as tests have, small ladders have groups too.
	width := min(widest, widestGroup, max(narrowestGroup, groupCounts/shards))
	bucket := max(size, total/(usualGroups*width))
	return balance{
		bucket: bucket,
		group:  max(2*bucket, size*width/2, total/usualGroups),
		flat:   int(min(widest, max(narrowestFlat, flatCounts/shards))),
	}
}

// A bucket is split well before it would trigger a split, so that one commit makes many.
func (b balance) worthSplitting(size int64) bool { return 2*size > 3*b.bucket }

func (b balance) worthMerging(left, right int64) bool {
	return left == 0 || right == 0 || 4*(left+right) <= 3*b.bucket
}

// shape is what the balance needs to know of a level. A writer estimates it from one shard.
type shape struct {
	*layout
	total, largest int64
}

func (l *level) shape() shape {
	s := shape{layout: l.layout, total: l.Total()}
	for bucket := range l.buckets() {
		s.largest = max(s.largest, l.size(bucket))
	}
	return s
}

func (b balance) needsWork(part Part, s shape) bool {
	return b.needsRecut(s) || part.Group == 0 && b.needsRegroup(s)
}

// needsRecut says whether a level of plain buckets has one that has outgrown its
// size, or too many small ones that rising scores have left behind.
func (b balance) needsRecut(s shape) bool {
	return s.groups == nil && (s.largest > 2*b.bucket || int64(s.buckets()) > 4*s.total/b.bucket+4)
}

// needsRegroup says whether a ladder's first level should get groups, or other ones.
func (b balance) needsRegroup(s shape) bool {
	if s.groups == nil {
		return s.buckets() > b.flat
	}
	return s.largest > 2*b.group || int64(s.buckets()) > 2*s.total/b.group+4 || slices.Contains(s.groups, 0)
}
