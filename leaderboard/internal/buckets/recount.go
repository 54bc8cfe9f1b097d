package buckets

import (
	"errors"
	"fmt"

	"github.com/scorerank/scorerank/internal/codec"
	"github.com/scorerank/scorerank/sharded"
	"github.com/scorerank/scorerank/store"
)

// bucketsPerPart is the number of buckets that one part of a recount counts.
const bucketsPerPart = 64

// Recount is one part of comparing a ladder's buckets with the index.
type Recount struct {
	Snapshot *store.Snapshot
	// Repairs is the snapshot's transaction. It is used only if Fault asks for that.
	Repairs *store.Tx
	// Fault reports a problem, and says whether to repair it.
	Fault func(problem string) bool
	// Checked is the number of buckets counted.
	Checked int64
	// Restarted is set if unreadable buckets were replaced by one, which needs splitting.
	Restarted bool
}

// Recount checks some buckets from an order on, and returns where to go on, or "".
func (x *Index) Recount(r *Recount, ld Ladder, from string) (next string, err error) {
	x.layouts.Invalidate(ld.Name) // The caches would hide a damaged layout.
	x.censuses.Invalidate(ld.Name)
	c, err := x.Census(r.Snapshot, ld)
	if errors.Is(err, codec.ErrCorrupt) {
		return "", r.restart(ld)
	} else if err != nil {
		return "", err
	}
	counts := sharded.Counts{Epoch: c.epoch, Revision: c.revision + 1, Values: make([]int64, c.buckets())}
	for bucket := range counts.Values {
		counts.Values[bucket] = c.size(bucket)
	}
	first := c.bucketOf(from)
	end, repair := min(first+bucketsPerPart, c.buckets()), false
	for bucket := first; bucket < end; bucket++ {
		if counts.Values[bucket], err = r.Snapshot.Count(ld.Kind, c.bucket(bucket)); err != nil {
			return "", err
		}
		if counts.Values[bucket] != c.size(bucket) {
			repair = r.Fault(fmt.Sprintf("bucket %d holds %d %s records but is recorded with %d", bucket, counts.Values[bucket], ld.Kind, c.size(bucket)))
		}
		r.Checked++
	}
	if end < c.buckets() {
		next = c.bucket(end).Start
	}
	if repair {
		err = ld.counts().Reset(r.Repairs, counts)
	}
	return next, err
}

func (r *Recount) restart(ld Ladder) error {
	if r.Restarted = r.Fault("its bucket counts and their layout are damaged"); !r.Restarted {
		return nil
	}
	total, err := r.Snapshot.Count(ld.Kind, ld.Orders)
	if err != nil {
		return err
	}
	r.Repairs.Delete(ld.layoutKey())
	return ld.counts().Reset(r.Repairs, sharded.Counts{Values: []int64{total}})
}
