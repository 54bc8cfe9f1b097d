// Package buckets is ScoreRank: it tells how many records sort ahead of an order
// without counting them all. It knows orders, not players.
package buckets

import (
	"github.com/maypok86/otter/v2"

	"github.com/scorerank/scorerank/sharded"
	"github.com/scorerank/scorerank/store"
)

const kindLayout store.Kind = "Layout"

// Ladder is a range of one kind's orders that is counted in buckets.
type Ladder struct {
	Name   string
	Kind   store.Kind
	Orders store.Range
	// Shards is the most lanes that have ever written to it.
	Shards int
}

func (ld Ladder) counts() sharded.Vector { return sharded.Vector{Name: ld.Name, Shards: ld.Shards} }

func (ld Ladder) layoutKey() store.Key { return store.Key{Kind: kindLayout, Name: ld.Name} }

// Keys returns what a census is made from, to fetch it with other records.
func (ld Ladder) Keys() []store.Key { return ld.counts().Keys() }

// Key returns what a lane's move starts from, to fetch it with other records.
func (ld Ladder) Key(shard int) store.Key { return ld.counts().Key(shard) }

// Delete removes the ladder's buckets.
func (ld Ladder) Delete(tx *store.Tx) {
	ld.counts().Delete(tx)
	tx.Delete(ld.layoutKey())
}

// Index reads and writes the buckets of one store. It is safe for concurrent use.
type Index struct {
	store *store.Store
	// The caches only save reading and decoding. Each use checks them against the snapshot.
	layouts  *otter.Cache[string, *layout]
	censuses *otter.Cache[string, *Census]
}

// NewIndex returns the Index of a store.
func NewIndex(s *store.Store) *Index {
	return &Index{
		store:    s,
		layouts:  otter.Must(&otter.Options[string, *layout]{MaximumSize: 1024}),
		censuses: otter.Must(&otter.Options[string, *Census]{MaximumSize: 512}),
	}
}
