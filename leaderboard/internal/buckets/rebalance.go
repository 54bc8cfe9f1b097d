package buckets

import (
	"github.com/scorerank/scorerank/sharded"
	"github.com/scorerank/scorerank/store"
)

const (
	// Past this many buckets they grow instead, since every batch rewrites a shard.
	mostBuckets = 24_576
	// rebalanceBudget is the number of orders that one transaction reads to split.
	rebalanceBudget = 100_000
)

// balance judges the sizes of a ladder's buckets. A bucket is split well before
// it would trigger a split, so that one commit makes many.
type balance struct {
	target, total int64
}

func (x *Index) balance(total int64) balance {
	return balance{target: max(int64(x.store.BucketSize()), total/mostBuckets), total: total}
}

func (b balance) outgrown(size int64) bool { return size > 2*b.target }

func (b balance) worthSplitting(size int64) bool { return 2*size > 3*b.target }

// sparse says whether rising scores have left too many small buckets behind.
func (b balance) sparse(buckets int) bool { return int64(buckets) > 4*b.total/b.target+4 }

func (b balance) worthMerging(left, right int64) bool {
	return left == 0 || right == 0 || 4*(left+right) <= 3*b.target
}

// Unbalanced says whether Rebalance has work to do.
func (x *Index) Unbalanced(c *Census) bool {
	b := x.balance(c.Total())
	for bucket := range c.buckets() {
		if b.outgrown(c.size(bucket)) {
			return true
		}
	}
	return b.sparse(c.buckets())
}

// Rebalance splits and merges a ladder's buckets, and says whether there is more
// to do. The ladder must have all the shards that writers may be using.
func (x *Index) Rebalance(tx *store.Tx, ld Ladder) (more bool, err error) {
	c, err := x.Census(tx.Snapshot, ld)
	if err != nil || !x.Unbalanced(c) {
		return false, err
	}
	plan := bucketPlan{balance: x.balance(c.Total()), budget: rebalanceBudget}
	for bucket := range c.buckets() {
		if err := plan.take(tx.Snapshot, c, bucket); err != nil {
			return false, err
		}
	}
	encoded := encodeBoundaries(plan.starts[1:])
	if len(encoded) > store.MaxRecord*9/10 {
		return false, nil // Larger buckets are slower, and as exact.
	}
	tx.Put(store.Record{Key: c.layoutKey(), Value: encoded})
	return plan.budget <= 0, c.counts().Reset(tx, sharded.Counts{Revision: c.revision + 1, Epoch: x.epochOf(encoded), Values: plan.sizes})
}

// bucketPlan builds new buckets from the old ones, in order.
type bucketPlan struct {
	balance
	starts []string
	sizes  []int64
	budget int64
}

func (p *bucketPlan) take(snapshot *store.Snapshot, c *Census, bucket int) error {
	span, size := c.bucket(bucket), c.size(bucket)
	if !p.worthSplitting(size) || p.budget <= 0 {
		p.add(span.Start, size)
		return nil
	}
	pieces := (size + p.target - 1) / p.target
	piece := (size + pieces - 1) / pieces
	orders, err := snapshot.Orders(c.Kind, span, int(min(size, max(p.budget, piece+1))))
	if err != nil {
		return err
	}
	p.budget -= int64(len(orders))
	start := span.Start
	for ; int64(len(orders)) > piece; orders = orders[piece:] {
		p.add(start, piece)
		start, size = separator(orders[piece-1], orders[piece]), size-piece
	}
	p.add(start, size)
	return nil
}

func (p *bucketPlan) add(start string, size int64) {
	if last := len(p.sizes) - 1; last >= 0 && p.worthMerging(p.sizes[last], size) {
		p.sizes[last] += size
		return
	}
	p.starts, p.sizes = append(p.starts, start), append(p.sizes, size)
}
