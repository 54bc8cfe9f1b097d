package admission

import (
	"container/list"
	"context"
	"sync"
	"time"
)

// The most requests that may wait: of one caller, and of all guests or all keys.
const (
	longestLine  = 1024
	longestQueue = 8192
)

// Budget is a weighted semaphore that is fair between callers. Guests and keys
// are served in turn, and so are the callers within each, however many requests
// one of them has waiting.
type Budget struct {
	room Room

	mu           sync.Mutex
	used         usage
	keys, guests queue
	guestsNext   bool
}

// NewBudget returns a budget with all its room free.
func NewBudget(room Room) *Budget {
	return &Budget{room: room, keys: queue{lines: map[Caller]*line{}}, guests: queue{lines: map[Caller]*line{}}}
}

// Share is a part of a budget. The zero value is none.
type Share struct {
	budget *Budget
	guest  bool
	size   int64
}

// Take waits for a share, for at most patience. One that is larger than the
// caller's room gets all of that room.
func (b *Budget) Take(ctx context.Context, caller Caller, size int64, patience time.Duration) (Share, error) {
	share, q := Share{b, false, min(size, b.room.All)}, &b.keys
	if caller.Guest() {
		share, q = Share{b, true, min(size, b.room.Guests)}, &b.guests
	}
	b.mu.Lock()
	if b.keys.waiting+b.guests.waiting == 0 && b.inClass(share) && b.inAll(share) {
		b.used.add(share.guest, share.size)
		b.mu.Unlock()
		return share, nil
	}
	w := q.push(caller, share)
	b.serve()
	b.mu.Unlock()
	if w == nil {
		return Share{}, ErrFull
	}

	select {
	case <-w.served:
		return share, nil
	case <-ctx.Done():
	case <-time.After(patience):
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if w.place == nil {
		return share, nil // It was served meanwhile.
	}
	q.remove(w)
	b.serve()
	return Share{}, ErrFull
}

// Release gives the share back. A second call does nothing.
func (s *Share) Release() {
	if b := s.budget; b != nil {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.used.add(s.guest, -s.size)
		b.serve()
		*s = Share{}
	}
}

// Load returns how much is taken, and how many requests wait.
func (b *Budget) Load() (taken int64, waiting int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.used.all, b.keys.waiting + b.guests.waiting
}

func (b *Budget) inClass(s Share) bool { return !s.guest || b.used.guests+s.size <= b.room.Guests }

func (b *Budget) inAll(s Share) bool { return b.used.all+s.size <= b.room.All }

// serve stops at the first in turn who does not fit, or small shares would starve a large one.
func (b *Budget) serve() {
	for {
		q, next := &b.keys, b.keys.first()
		if guest := b.guests.first(); guest != nil && b.inClass(guest.share) && (next == nil || b.guestsNext) {
			q, next = &b.guests, guest
		}
		if next == nil || !b.inAll(next.share) {
			return
		}
		b.used.add(next.share.guest, next.share.size)
		b.guestsNext = !next.share.guest
		q.turns.MoveToBack(next.line.turn)
		q.remove(next)
		close(next.served)
	}
}

// queue has a line of requests for each caller, and serves the lines in turn.
type queue struct {
	lines   map[Caller]*line
	turns   list.List // of *line
	waiting int
}

type line struct {
	caller  Caller
	waiters list.List // of *waiter
	turn    *list.Element
}

type waiter struct {
	share  Share
	served chan struct{}
	line   *line
	// place is nil once the waiter has left the line.
	place *list.Element
}

// push returns nil if too many wait.
func (q *queue) push(caller Caller, share Share) *waiter {
	l := q.lines[caller]
	if q.waiting >= longestQueue || l != nil && l.waiters.Len() >= longestLine {
		return nil
	}
	if l == nil {
		l = &line{caller: caller}
		q.lines[caller], l.turn = l, q.turns.PushBack(l)
	}
	w := &waiter{share: share, served: make(chan struct{}), line: l}
	w.place = l.waiters.PushBack(w)
	q.waiting++
	return w
}

func (q *queue) first() *waiter {
	if q.waiting == 0 {
		return nil
	}
	return q.turns.Front().Value.(*line).waiters.Front().Value.(*waiter)
}

func (q *queue) remove(w *waiter) {
	w.line.waiters.Remove(w.place)
	w.place = nil
	q.waiting--
	if w.line.waiters.Len() == 0 {
		q.turns.Remove(w.line.turn)
		delete(q.lines, w.line.caller)
	}
}
