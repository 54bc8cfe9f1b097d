package lanes

import "sync/atomic"

const maxBatch = 1000

// batchLimit learns how many of a target's events fit in a transaction, which
// depends on its tables or tokens. The zero value allows maxBatch.
type batchLimit struct{ shortfall atomic.Int64 }

func (b *batchLimit) get() int { return maxBatch - int(b.shortfall.Load()) }

func (b *batchLimit) set(n int) { b.shortfall.Store(int64(maxBatch - min(max(n, 1), maxBatch))) }

// fitted raises the limit slowly, as finding it too high wastes a whole attempt.
func (b *batchLimit) fitted(n int) {
	if limit := b.get(); n >= limit {
		b.set(limit + limit/32 + 1)
	}
}
