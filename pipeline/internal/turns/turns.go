// Package turns lets instances queue for a lane that they share.
//
// Two Datastore transactions that read a shard and then write it each wait for
// the other's lock, so instances that share a lane would spend their time in
// conflicts. Once they notice each other, they queue for the lane instead.
//
// Each writes a ticket of its own, which takes no read lock. The ticket names a
// moment just ahead, and is valid only if it was stored by then. So whoever looks
// after its own moment sees every earlier ticket, and goes when there is none.
//
// Only speed depends on this: a wrong clock or a lost ticket costs a conflict.
// It is about real delays, and so uses the real clock.
package turns

import (
	"context"
	"crypto/rand"
	"sync/atomic"
	"time"

	"github.com/scorerank/scorerank/internal/codec"
	"github.com/scorerank/scorerank/store"
)

const (
	turnKind store.Kind = "Turn"
	// turnsFor is how long a target keeps to turns after the last sign of another writer.
	turnsFor = time.Minute
	// longestTurn is how long the first in the queue may stay before it is taken for dead.
	longestTurn = 5 * time.Second
	// glanceEvery is how often a busy lane that takes no turns looks for others who do.
	glanceEvery = time.Second
	callTimeout = 3 * time.Second
	leastNotice = 5 * time.Millisecond
	mostTickets = 100
)

// Sharing is what is known of the other writers of a target.
type Sharing struct {
	until  atomic.Int64 // In Unix nanoseconds.
	notice atomic.Int64 // How far ahead a ticket's moment must be, beyond leastNotice.
}

// Noticed records a sign of another writer.
func (s *Sharing) Noticed()     { s.until.Store(time.Now().Add(turnsFor).UnixNano()) }
func (s *Sharing) active() bool { return time.Now().UnixNano() < s.until.Load() }

// Turn is one lane's place among the instances. It belongs to the lane's goroutine.
type Turn struct {
	prefix  string
	sharing *Sharing
	held    bool
	glanced time.Time
}

type ticket struct {
	name   string
	moment int64 // In Unix nanoseconds.
}

func (t ticket) before(other ticket) bool {
	return t.moment < other.moment || t.moment == other.moment && t.name < other.name
}

// Turns takes and ends turns for one instance.
type Turns struct {
	store    *store.Store
	instance string
}

// New returns the turns of a new instance.
func New(s *store.Store) *Turns { return &Turns{store: s, instance: rand.Text()} }

// For returns the turn of a lane, which it knows by the parts of its name.
func (ts *Turns) For(sharing *Sharing, lane ...string) *Turn {
	return &Turn{prefix: ts.store.Hash(append([]string{"turn"}, lane...)...), sharing: sharing}
}

// Probe makes a write that changes nothing, to see whether the store takes writes.
func (ts *Turns) Probe(ctx context.Context) error { return ts.remove(ctx, "no such ticket") }

// Take waits for the lane's turn, if the lane is shared. If the store fails it
// goes ahead, and the transaction reports the failure.
func (ts *Turns) Take(ctx context.Context, l *Turn) {
	if l.held {
		return
	}
	if !l.sharing.active() {
		ts.glance(ctx, l)
	}
	if !l.sharing.active() {
		return
	}
	l.held = true
	if own, err := ts.enqueue(ctx, l); err == nil {
		ts.await(ctx, l, own)
	}
}

// glance keeps a lane that wins all its conflicts from starving those that queue.
func (ts *Turns) glance(ctx context.Context, l *Turn) {
	if l.glanced.IsZero() {
		l.glanced = time.Now()
	} else if time.Since(l.glanced) > glanceEvery {
		l.glanced = time.Now()
		_, _ = ts.first(ctx, l)
	}
}

func (ts *Turns) enqueue(ctx context.Context, l *Turn) (own ticket, err error) {
	const attempts = 3
	own.name = l.prefix + ts.instance
	for range attempts {
		start, notice := time.Now(), l.sharing.notice.Load()
		own.moment = start.Add(leastNotice).UnixNano() + notice
		value := codec.NewWriter(10)
		value.Int(own.moment)
		err = ts.write(ctx, func(tx *store.Tx) { tx.Put(store.Record{Key: store.Key{Kind: turnKind, Name: own.name}, Value: value}) })
		// The notice follows a slow write at once, and quick ones little by little.
		l.sharing.notice.Store(min(max(2*int64(time.Since(start)), notice*3/4), int64(time.Second)))
		if err != nil || time.Now().UnixNano() < own.moment {
			break
		}
	}
	return own, err
}

func (ts *Turns) await(ctx context.Context, l *Turn, own ticket) {
	var ahead ticket
	var since time.Time
	for pause := time.Until(time.Unix(0, own.moment)); sleep(ctx, pause); {
		first, err := ts.first(ctx, l)
		if err != nil || first.name == "" || !first.before(own) {
			return
		}
		if first != ahead {
			ahead, since = first, time.Now()
		}
		if time.Since(since) > longestTurn || time.Since(time.Unix(0, first.moment)) > turnsFor {
			if ts.remove(ctx, first.name) != nil {
				return
			}
		}
		pause = leastNotice + time.Since(since)/8
	}
}

// first returns the earliest ticket of the other instances, if there is one.
func (ts *Turns) first(ctx context.Context, l *Turn) (first ticket, err error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	prefix := l.prefix
	err = ts.store.View(ctx, func(snapshot *store.Snapshot) error {
		rows, err := snapshot.Match(turnKind, nil, store.Prefix(prefix), mostTickets)
		for _, row := range rows {
			value := codec.NewReader(row.Value)
			if t := (ticket{row.Name, value.Int()}); t.name != prefix+ts.instance && (first.name == "" || t.before(first)) {
				first = t
			}
		}
		return err
	})
	if first.name != "" {
		l.sharing.Noticed()
	}
	return first, err
}

// End gives up the turn, if the lane has it.
func (ts *Turns) End(ctx context.Context, l *Turn) {
	if l.held {
		l.held = false
		_ = ts.remove(ctx, l.prefix+ts.instance) // Otherwise the next in the queue removes it.
	}
}

func (ts *Turns) remove(ctx context.Context, name string) error {
	return ts.write(ctx, func(tx *store.Tx) { tx.Delete(store.Key{Kind: turnKind, Name: name}) })
}

func (ts *Turns) write(ctx context.Context, change func(*store.Tx)) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	return ts.store.Update(ctx, func(tx *store.Tx) error {
		change(tx)
		return nil
	})
}

// sleep says whether the whole pause passed before ctx ended.
func sleep(ctx context.Context, pause time.Duration) bool {
	select {
	case <-time.After(pause):
		return true
	case <-ctx.Done():
		return false
	}
}
