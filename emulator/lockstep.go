package emulator

import (
	"context"
	"sync"
	"time"

	pb "cloud.google.com/go/datastore/apiv1/datastorepb"
	"google.golang.org/protobuf/proto"
)

const (
	lookInterval = 200 * time.Microsecond
	// lockPatience is when a call is taken to be waiting for another transaction's lock.
	lockPatience = 300 * time.Millisecond
	// restPatience ends a round in a process that never comes to rest.
	restPatience = 10 * time.Second
)

// Trips is what one operation cost.
type Trips struct {
	// Rounds is the number of round trips, one after another.
	Rounds int
	// Locked is the most rounds for which one transaction held locks: from its
	// first read to its commit or rollback, both included.
	Locked int
	// Calls is the number of calls in all the rounds.
	Calls int
}

// Count runs an operation in lockstep. The proxy holds every answer back until
// all goroutines of this process are waiting, and then gives them all at once,
// which is one round. So the count does not depend on the machine's speed.
//
// That is exact if the operation uses the proxy as its connection, not its Host,
// sleeps nowhere, and has no transactions that wait for each other. Calls of
// background work are counted too. Only one Count may run at a time.
func (p *Proxy) Count(operation func()) (trips Trips) {
	l := &lockstep{gate: make(chan struct{}), away: map[*flight]bool{}, locking: map[string]int{}}
	use := func(l *lockstep) {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.lockstep = l
	}
	use(l)
	over, result := make(chan struct{}), make(chan Trips)
	go func() { result <- l.conduct(over) }()
	defer func() {
		use(nil)
		close(over)
		trips = <-result
	}()
	operation()
	return trips
}

type lockstep struct {
	mu    sync.Mutex
	trips Trips
	// gate is closed to end the round.
	gate chan struct{}
	// away are the calls that the emulator has yet to answer, and held the others.
	away map[*flight]bool
	held []*flight
	// locking has the round of the first read of each open transaction.
	locking map[string]int
}

// flight is one call.
type flight struct {
	sent time.Time
	// transaction is empty outside one.
	transaction string
	// ends is set for a commit or a rollback.
	ends bool
}

// enter notes a call. The function that it returns holds the answer until the
// round ends. A nil lockstep holds nothing.
func (l *lockstep) enter(ctx context.Context, request proto.Message) (answered func()) {
	if l == nil {
		return func() {}
	}
	f := &flight{sent: time.Now()}
	switch request := request.(type) {
	case read:
		f.transaction = string(request.GetReadOptions().GetTransaction())
	case *pb.CommitRequest:
		f.transaction, f.ends = string(request.GetTransaction()), true
	case *pb.RollbackRequest:
		f.transaction, f.ends = string(request.GetTransaction()), true
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.trips.Calls++
	l.away[f] = true
	if _, open := l.locking[f.transaction]; !open && f.transaction != "" && !f.ends {
		l.locking[f.transaction] = l.trips.Rounds + 1
	}
	return func() {
		l.mu.Lock()
		delete(l.away, f)
		l.held = append(l.held, f)
		gate := l.gate
		l.mu.Unlock()
		select {
		case <-gate:
		case <-ctx.Done():
		}
	}
}

// conduct ends each round when nothing more can happen in it, until over is closed.
func (l *lockstep) conduct(over <-chan struct{}) Trips {
	for began := time.Now(); ; {
		select {
		case <-over:
			l.mu.Lock()
			defer l.mu.Unlock()
			close(l.gate)
			return l.trips
		case <-time.After(lookInterval):
		}
		before := l.answered()
		if before == 0 {
			began = time.Now()
		} else if (atRest() || time.Since(began) > restPatience) && l.answered() == before {
			l.endRound()
			began = time.Now()
		}
	}
}

// answered returns the number of held answers, or 0 while another is expected.
func (l *lockstep) answered() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	for f := range l.away {
		others := len(l.locking)
		if _, open := l.locking[f.transaction]; open {
			others--
		}
		if mayBeBlocked := others > 0 && (f.ends || f.transaction != ""); !mayBeBlocked || time.Since(f.sent) < lockPatience {
			return 0
		}
	}
	return len(l.held)
}

func (l *lockstep) endRound() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.trips.Rounds++
	for _, first := range l.locking {
		l.trips.Locked = max(l.trips.Locked, l.trips.Rounds-first+1)
	}
	for _, f := range l.held {
		if f.ends {
			delete(l.locking, f.transaction)
			l.trips.Locked = max(l.trips.Locked, 1)
		}
	}
	close(l.gate)
	l.gate, l.held = make(chan struct{}), nil
}
