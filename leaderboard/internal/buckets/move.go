package buckets

import (
	"github.com/scorerank/scorerank/sharded"
	"github.com/scorerank/scorerank/store"
)

// Move is the orders that leave and join a ladder in one transaction.
type Move struct {
	Ladder
	Left, Joined []string
	// Stored is what the transaction has read under the Key of its shard.
	Stored []byte
}

// Move counts some moves in one shard, and returns the ladders that may need rebalancing.
func (x *Index) Move(tx *store.Tx, shard int, moves []Move) (suspects []Ladder, err error) {
	counts, layouts := make([]sharded.Counts, len(moves)), make([]*layout, len(moves))
	err = tx.Each(len(moves), func(i int, snapshot *store.Snapshot) (err error) {
		if moves[i].Stored == nil {
			// A new shard has no epoch to go by. Reading the layout also makes this
			// transaction conflict with a split that does not know of the shard.
			layouts[i], err = x.getLayout(snapshot, moves[i].Ladder)
		} else if counts[i], err = sharded.Sum(moves[i].Stored); err == nil {
			layouts[i], err = x.layoutAt(snapshot, moves[i].Ladder, counts[i].Epoch)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	for i := range moves {
		if x.count(&moves[i], layouts[i], &counts[i]) {
			suspects = append(suspects, moves[i].Ladder)
		}
		if err := moves[i].counts().Put(tx, shard, counts[i]); err != nil {
			return nil, err
		}
	}
	return suspects, nil
}

func (x *Index) count(m *Move, l *layout, counts *sharded.Counts) (suspect bool) {
	counts.Epoch, counts.Revision = l.epoch, counts.Revision+1
	for _, order := range m.Left {
		counts.Add(l.bucketOf(order), -1)
	}
	var largest, total int64
	for _, order := range m.Joined {
		bucket := l.bucketOf(order)
		counts.Add(bucket, 1)
		largest = max(largest, counts.Values[bucket])
	}
	for _, size := range counts.Values {
		total += size
	}
	// One shard holds about its share of each bucket.
	shards := int64(m.Shards)
	b := x.balance(total * shards)
	return b.outgrown(largest*shards) || b.sparse(l.buckets())
}
