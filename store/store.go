package store

import (
	"context"
	"errors"

	"go.opentelemetry.io/otel/attribute"

	"github.com/scorerank/scorerank/internal/tracing"
)

// Store is a driver with the port's checks around it. It is safe for
// concurrent use.
type Store struct {
	*state
	mode Mode
}

// state is what the modes of one Store share.
type state struct {
	driver Driver
	secret [secretSize]byte
	// guard is also the driver, except in a Bare store, which has none.
	guard  *guard
	usage  meter
	clock  clockReading
	groups groups
}

// Open checks the format of what the driver holds, or sets up an empty store.
// It takes over the driver, and closes it on failure.
func Open(ctx context.Context, driver Driver) (*Store, error) {
	guarded := newGuard(driver)
	s := &Store{state: &state{driver: guarded, guard: guarded}}
	if err := s.loadFormat(ctx); err != nil {
		return nil, errors.Join(err, driver.Close())
	}
	return s, nil
}

// Close closes the driver. Every View and Update must have returned.
func (s *Store) Close() error {
	s.groups.running.Wait()
	return s.driver.Close()
}

// BucketSize is the number of records that the driver counts cheaply.
func (s *Store) BucketSize() int { return s.driver.BucketSize() }

// Connections is how many Views can read at once, or 0 if none waits for another.
func (s *Store) Connections() int { return s.driver.Connections() }

// Far says whether the driver is [Far]. A View may then run beside an Update's function.
func (s *Store) Far() bool { return s.driver.Distance() == Far }

// Local says whether the store is within the process, where transactions take turns.
func (s *Store) Local() bool { return s.driver.Distance() == Local }

func (s *Store) snapshot(reader Reader) *Snapshot {
	return &Snapshot{reader: reader, usage: &s.usage, distance: s.driver.Distance()}
}

// View calls read with a snapshot. It neither blocks writers nor conflicts with them.
func (s *Store) View(ctx context.Context, read func(*Snapshot) error) error {
	ctx, span := tracing.Child(ctx, "store.view")
	defer span.End()
	return s.driver.View(ctx, func(reader Reader) error {
		return read(s.snapshot(reader))
	})
}

// Update makes one attempt at a transaction, which is durable once it returns
// nil. The function must not start another Update.
func (s *Store) Update(ctx context.Context, change func(*Tx) error) error {
	ctx, span := tracing.Child(ctx, "store.update")
	defer span.End()
	var tx Tx
	options := UpdateOptions{Mode: s.mode, Format: s.Format(), Attempts: attemptsOf(ctx)}
	if s.mode == Optimistic && options.Attempts.Conflicts() >= conflictsBeforeLocks {
		options.Mode = Locking
	}
	err := s.driver.Update(ctx, options, func(reader Reader) ([]Write, error) {
		tx.Snapshot = s.snapshot(reader)
		if err := change(&tx); err != nil {
			return nil, err
		}
		if err := tx.check(); err != nil || s.Far() {
			return tx.writes, err
		}
		return tx.writes, CheckNew(reader, tx.writes)
	})
	options.Attempts.count(err)
	if span.IsRecording() {
		span.SetAttributes(attribute.Int("scorerank.writes", len(tx.writes)), attribute.Bool("scorerank.committed", err == nil))
	}
	if err == nil {
		s.usage.commit(tx.writes)
		if options.Mode == Optimistic {
			s.usage.confirm(tx.lookedUp.Load(), tx.writes)
		}
	} else if errors.Is(err, ErrConflict) {
		s.usage.conflicts.Add(1)
	}
	return err
}

// Transact is Update inside [Retry]. The function may run again after a commit
// that landed, so it must be idempotent.
func (s *Store) Transact(ctx context.Context, change func(*Tx) error) error {
	return Retry(ctx, func(ctx context.Context) error { return s.Update(ctx, change) })
}
