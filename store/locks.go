package store

import "context"

type (
	optimisticKey struct{}
	lockingKey    struct{}
	coveredKey    struct{}
)

// Optimistic marks the Updates that get the returned context as ones that write
// most of what they look up. Where reads take locks, two such transactions would
// each wait for the other's. Their lookups therefore take none, and the commit
// fails with [ErrConflict] if a record has changed since it was looked up.
//
// They are as serializable as any other. But a transaction that locks wins against
// them, and a record that is looked up and not written is read twice.
func Optimistic(ctx context.Context) context.Context {
	return context.WithValue(ctx, optimisticKey{}, true)
}

// Locking overrides [Optimistic], for a caller that has lost too often: a long
// optimistic transaction never commits among frequent short ones.
func Locking(ctx context.Context) context.Context { return context.WithValue(ctx, lockingKey{}, true) }

// IsOptimistic tells a driver whether a context comes from [Optimistic], and not from [Locking].
func IsOptimistic(ctx context.Context) bool {
	return ctx.Value(optimisticKey{}) != nil && ctx.Value(lockingKey{}) == nil
}

// Covered marks Updates whose counts need no locks: whoever changes a counted range also
// writes a record that the Update has looked up before. Such a writer may hold the
// range while it waits for that record, so a count that locked would wait for it in turn.
func Covered(ctx context.Context) context.Context { return context.WithValue(ctx, coveredKey{}, true) }

// IsCovered tells a driver whether a context comes from [Covered].
func IsCovered(ctx context.Context) bool { return ctx.Value(coveredKey{}) != nil }
