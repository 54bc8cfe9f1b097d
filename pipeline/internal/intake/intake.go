// Package intake bounds the events that a process holds and has not yet answered.
package intake

import (
	"context"
	"fmt"
	"sync"

	"github.com/scorerank/scorerank/api"
	"github.com/scorerank/scorerank/store"
)

// The most that a process holds.
const (
	MaxEvents = 100_000
	MaxBytes  = 64 << 20
	// PullShare is the part of the queue that pulling may fill, so that a
	// backlog in Pub/Sub leaves room for requests.
	PullShare = 8
)

var (
	errOverloaded = api.Errorf(api.ErrOverloaded, "too many events are queued; send these again in a moment")
	// ErrClosed answers events that come, or are still held, when the server stops.
	ErrClosed = fmt.Errorf("%w: the server is shutting down", store.ErrUnavailable)
)

// Load is a number of events, and the memory that they hold.
type Load struct{ Events, Bytes int }

// Intake counts what is held. It admits any load while there is room for one
// event, so that small requests never starve a large one. The limit may thus be
// passed by one request.
type Intake struct {
	limit   Load
	drained chan struct{}

	mu     sync.Mutex
	held   Load
	closed bool
	freed  chan struct{} // Made by the first to wait, and closed by the next release.
}

// New returns an empty intake.
func New(limit Load) *Intake { return &Intake{limit: limit, drained: make(chan struct{})} }

// Admit takes on a load of at least one event, or refuses it at once.
func (in *Intake) Admit(l Load) error {
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.take(l, 1)
}

// Await is Admit for a puller, which waits for room.
func (in *Intake) Await(ctx context.Context, l Load) error {
	for {
		in.mu.Lock()
		err := in.take(l, PullShare)
		if err == nil || in.closed {
			in.mu.Unlock()
			return err
		}
		if in.freed == nil {
			in.freed = make(chan struct{})
		}
		freed := in.freed
		in.mu.Unlock()
		select {
		case <-freed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (in *Intake) take(l Load, share int) error {
	if in.closed {
		return ErrClosed
	}
	if in.held.Events*share >= in.limit.Events || in.held.Bytes*share >= in.limit.Bytes {
		return errOverloaded
	}
	in.held.Events += l.Events
	in.held.Bytes += l.Bytes
	return nil
}

// Release gives back a load whose events have been answered.
func (in *Intake) Release(l Load) {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.held.Events -= l.Events
	in.held.Bytes -= l.Bytes
	if in.freed != nil {
		close(in.freed)
		in.freed = nil
	}
	if in.closed && in.held.Events == 0 {
		close(in.drained)
	}
}

// Close ends admission, and returns a channel that is closed once nothing is held.
func (in *Intake) Close() <-chan struct{} {
	in.mu.Lock()
	defer in.mu.Unlock()
	if !in.closed && in.held.Events == 0 {
		close(in.drained)
	}
	in.closed = true
	return in.drained
}

// Depth returns the number of events held.
func (in *Intake) Depth() int64 {
	in.mu.Lock()
	defer in.mu.Unlock()
	return int64(in.held.Events)
}
