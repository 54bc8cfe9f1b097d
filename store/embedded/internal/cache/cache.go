// Package cache keeps the embedded store's records in memory, and knows which keys are absent.
package cache

import (
	"bytes"
	"hash/maphash"
	"sync"
	"sync/atomic"

	"github.com/scorerank/scorerank/store"
	"github.com/scorerank/scorerank/store/embedded/internal/kv"
)

// writeSlots is the number of groups of keys whose last write is remembered.
const writeSlots = 1 << 15

// Cache spares lookups the walk through Pebble's levels. Commits are numbered,
// and each cached value says from which commit on it is true, so a reader of an
// older state passes it by. A commit updates the cache before anyone can read it.
type Cache struct {
	seeds   [2]maphash.Seed
	present presence

	mu    sync.RWMutex
	small shelves
	large largeValues
	// written has the last commit that wrote any key of each group. It tells whether
	// what a reader found in Pebble may have been replaced since.
	written [writeSlots]uint64
}

// digest stands for a key. It is keyed, and long enough never to collide.
type digest struct{ place, check uint64 }

// New returns a cache with so much memory for small records, and for the filter of keys.
func New(smallBytes, filterBytes int64) *Cache {
	return &Cache{
		seeds:   [2]maphash.Seed{maphash.MakeSeed(), maphash.MakeSeed()},
		present: presence{words: make([]atomic.Uint64, max(1, filterBytes/8))},
		small:   newShelves(smallBytes),
		large:   newLargeValues(),
	}
}

func (c *Cache) digest(key store.Key) digest {
	return digest{maphash.Comparable(c.seeds[0], key), maphash.Comparable(c.seeds[1], key)}
}

// Get fills in the heads that it knows as of a commit, and returns
// the positions of the other keys.
func (c *Cache) Get(r *kv.Reader, number uint64, keys []store.Key, heads []kv.Head) (missing []int, err error) {
	digests := make([]digest, 0, len(keys))
	for _, key := range keys {
		digests = append(digests, c.digest(key))
	}
	c.mu.RLock()
	defer c.mu.RUnlock()
	c.small.warm(digests)
	c.present.warm(digests)
	for i, d := range digests {
		if stored := c.small.get(d, number); stored != nil {
			if heads[i], _, err = kv.DecodeHead(r.Keep(stored)); err != nil {
				return nil, err
			}
			continue
		}
		if c.present.absent(d) {
			continue
		}
		var known bool
		if heads[i], known = c.large.get(d).at(number); known {
			continue
		}
		if missing == nil {
			missing = make([]int, 0, len(keys)-i)
		}
		missing = append(missing, i)
	}
	return missing, nil
}

// Sighting is a record that a reader has found in Pebble.
type Sighting struct {
	Key    store.Key
	Stored []byte
	Head   kv.Head
}

// Offer tells the cache what Pebble held as of a commit.
func (c *Cache) Offer(number uint64, found []Sighting) {
	if len(found) == 0 {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for i := range found {
		d := c.digest(found[i].Key)
		switch since := c.written[d.check%writeSlots]; {
		case since > number: // It may have changed since.
		case len(found[i].Stored) < kv.LargeValue:
			c.small.put(d, since, found[i].Stored)
		case c.large.get(d) == nil:
			c.large.put(d, nil, since, found[i].Head)
		}
	}
}

// Write records a commit's writes, with the head that each stores.
func (c *Cache) Write(number uint64, writes []store.Write, stored [][]byte) {
	digests := make([]digest, len(writes))
	for i := range writes {
		digests[i] = c.digest(writes[i].Key)
	}
	for _, d := range digests {
		c.present.add(d)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.small.warm(digests)
	for i, d := range digests {
		w := &writes[i]
		c.written[d.check%writeSlots] = number
		if w.Reread && w.Value != nil && len(stored[i]) < kv.LargeValue {
			c.small.put(d, number, stored[i])
		} else {
			c.small.forget(d)
		}
		if earlier := c.large.get(d); earlier != nil {
			head, _, _ := kv.DecodeHead(bytes.Clone(stored[i])) // A deletion leaves the zero head.
			c.large.put(d, earlier, number, head)
		}
	}
}
