package store

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/sethvargo/go-retry"
)

// Passing says whether trying again may succeed.
func Passing(err error) bool {
	return errors.Is(err, ErrConflict) || errors.Is(err, ErrUnavailable)
}

// Retry repeats attempt while it fails in a passing way, with jittered backoff,
// for up to 12 attempts.
func Retry(ctx context.Context, attempt func(context.Context) error) error {
	backoff := retry.NewExponential(5 * time.Millisecond)
	backoff = retry.WithMaxRetries(11, retry.WithFullJitter(retry.WithCappedDuration(time.Second, backoff)))
	return retry.Do(WithAttempts(ctx), backoff, func(ctx context.Context) error {
		err := attempt(ctx)
		if Passing(err) {
			return retry.RetryableError(err)
		}
		return err
	})
}

// Attempts lets a driver recognise the retry of a transaction, which Datastore
// favours over newer ones if it names the attempt before it.
type Attempts struct{ failed atomic.Pointer[[]byte] }

type attemptsKey struct{}

// WithAttempts marks the Updates that get the returned context as attempts at
// one transaction. [Retry] calls it; any other retry loop should too.
func WithAttempts(ctx context.Context) context.Context {
	if ctx.Value(attemptsKey{}) != nil {
		return ctx
	}
	return context.WithValue(ctx, attemptsKey{}, new(Attempts))
}

// AttemptsOf returns the context's Attempts, or new ones outside a retry loop.
func AttemptsOf(ctx context.Context) *Attempts {
	if attempts, marked := ctx.Value(attemptsKey{}).(*Attempts); marked {
		return attempts
	}
	return new(Attempts)
}

// Fail keeps the driver's id of a transaction that failed in a passing way.
func (a *Attempts) Fail(id []byte) { a.failed.Store(&id) }

// Previous returns that id once, and otherwise nil.
func (a *Attempts) Previous() []byte {
	if id := a.failed.Swap(nil); id != nil {
		return *id
	}
	return nil
}
