// Package sharing lets identical reads share one reading of the store: those
// that come while it is made, and those that come soon after.
package sharing

import (
	"context"
	"math"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

// entryOverhead is what an entry weighs apart from its key and value.
const entryOverhead = 256

// Cache keeps values for a fixed time from when their reading began. There is no
// way to drop one: put in the key whatever a value must not outlive.
type Cache[V any] struct {
	life time.Duration
	room int

	mu      sync.Mutex
	entries *simplelru.LRU[string, *Reading[V]]
	bytes   int
}

// New returns a cache of at most room bytes.
func New[V any](life time.Duration, room int) *Cache[V] {
	c := &Cache[V]{life: life, room: room}
	// Only a size below one fails.
	c.entries, _ = simplelru.NewLRU(math.MaxInt, func(_ string, r *Reading[V]) { c.bytes -= r.bytes })
	return c
}

// Reading is one value, which is being read or has been.
type Reading[V any] struct {
	Value V

	cache *Cache[V]
	key   string
	began time.Time
	// ended is closed by Share or End. The cache's lock guards what follows.
	ended chan struct{}
	bytes int
	state state
}

type state uint8

const (
	underWay state = iota
	shared
	failed
)

// Join returns another's reading of a key, once it is whole. If there is none, or
// it fails, found is false: the caller reads, then calls Share, and always End.
func (c *Cache[V]) Join(ctx context.Context, key string) (r *Reading[V], found bool) {
	c.mu.Lock()
	r, found = c.entries.Get(key)
	if !found || r.Age() >= c.life {
		defer c.mu.Unlock()
		r = c.begin(key)
		c.entries.Remove(key)
		c.entries.Add(key, r)
		c.weigh(r, len(key)+entryOverhead)
		return r, false
	}
	c.mu.Unlock()
	select {
	case <-r.ended:
		if r.state == shared {
			return r, true
		}
	case <-ctx.Done():
	}
	return c.begin(key), false // Reading side by side keeps failures from queueing.
}

func (c *Cache[V]) begin(key string) *Reading[V] {
	return &Reading[V]{cache: c, key: key, began: time.Now(), ended: make(chan struct{})}
}

// weigh adds to an entry's weight, and drops entries that are stale or in the way.
func (c *Cache[V]) weigh(r *Reading[V], bytes int) {
	r.bytes += bytes
	c.bytes += bytes
	for {
		if _, oldest, ok := c.entries.GetOldest(); !ok || c.bytes <= c.room && oldest.Age() < c.life {
			return
		}
		c.entries.RemoveOldest()
	}
}

// Age is the time since the reading began.
func (r *Reading[V]) Age() time.Duration { return time.Since(r.began) }

// Share gives the value, which must not change afterwards, to those who join.
func (r *Reading[V]) Share(value V, bytes int) {
	r.cache.mu.Lock()
	defer r.cache.mu.Unlock()
	if r.state != underWay {
		return
	}
	r.Value, r.state = value, shared
	close(r.ended)
	if r.listed() {
		r.cache.weigh(r, bytes)
	}
}

// End gives up a reading that has not been shared.
func (r *Reading[V]) End() {
	r.cache.mu.Lock()
	defer r.cache.mu.Unlock()
	if r.state != underWay {
		return
	}
	r.state = failed
	close(r.ended)
	if r.listed() {
		r.cache.entries.Remove(r.key)
	}
}

func (r *Reading[V]) listed() bool {
	current, _ := r.cache.entries.Peek(r.key)
	return current == r
}
