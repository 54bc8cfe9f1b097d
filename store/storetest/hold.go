package storetest

import (
	"context"
	"sync"
	"time"
)

// patience turns a script that is stuck into a failure with a reason.
const patience = time.Minute

// Hold is one stop of a [Script]. The first of Release, Fail and LoseReply
// decides how the Update goes on. If that comes early, the Update does not wait.
type Hold struct {
	t       T
	point   Point
	matches func(Update) bool
	reached chan struct{}

	once       sync.Once
	decided    chan struct{}
	err        error
	losesReply bool
}

// Await returns once an Update has reached the hold.
func (h *Hold) Await() {
	h.t.Helper()
	await(h.t, h.reached, "an Update to reach the hold")
}

// Release lets the Update go on.
func (h *Hold) Release() { h.decide(nil, false) }

// Fail ends the Update with an error, such as store.ErrConflict. Only at
// [AfterCommit] has it landed.
func (h *Hold) Fail(err error) { h.decide(err, false) }

// LoseReply lets the Update commit, and then report store.ErrUnavailable.
func (h *Hold) LoseReply() { h.decide(nil, true) }

func (h *Hold) decide(err error, losesReply bool) {
	h.once.Do(func() {
		h.err, h.losesReply = err, losesReply
		close(h.decided)
	})
}

// wait does nothing on a nil hold.
func (h *Hold) wait(ctx context.Context) error {
	if h == nil {
		return nil
	}
	close(h.reached)
	select {
	case <-h.decided:
		return h.err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Go starts work that a hold will stop. It returns a function that waits for the result.
func Go(t T, work func() error) (wait func() error) {
	var err error
	done := make(chan struct{})
	go func() {
		defer close(done)
		err = work()
	}()
	return func() error {
		t.Helper()
		await(t, done, "the work to end")
		return err
	}
}

func await(t T, done <-chan struct{}, what string) {
	t.Helper()
	select {
	case <-done:
	case <-time.After(patience):
		t.Fatalf("waited %v for %s", patience, what)
	}
}
