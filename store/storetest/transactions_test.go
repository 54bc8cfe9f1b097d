package storetest_test

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"sync/atomic"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/scorerank/scorerank/store"
	"github.com/scorerank/scorerank/store/storetest"
)

func TestAViewKeepsItsSnapshotWhicheverReadComesFirst(t *testing.T) {
	storetest.Each(t, func(t *testing.T, b storetest.Backend) {
		reads := []func(*store.Snapshot){
			func(s *store.Snapshot) { expect(t, "get", []byte("old"))(s.Get(key("a"))) },
			func(s *store.Snapshot) { expect[[]byte](t, "absent", nil)(s.Get(key("b"))) },
			func(s *store.Snapshot) { expect(t, "count", int64(1))(s.Count(kind, everything)) },
			func(s *store.Snapshot) { expect(t, "no count", int64(0))(s.Count(kind, store.Prefix("2"))) },
			func(s *store.Snapshot) { expect(t, "orders", []string{"1"})(s.Orders(kind, everything, 9)) },
			func(s *store.Snapshot) {
				expect[[]store.Row](t, "no match", nil)(s.Match(kind, []string{"new"}, everything, 9))
			},
		}
		for _, firstRead := range reads {
			s := b.Open(t)
			write(t, s, record("a", "old", "1"))
			view(t, s, func(snapshot *store.Snapshot) {
				firstRead(snapshot)
				write(t, s, record("a", "new", "3", "new"), record("b", "new", "2"))
				for _, read := range reads {
					read(snapshot)
				}
			})
			view(t, s, func(snapshot *store.Snapshot) { expect(t, "later get", []byte("new"))(snapshot.Get(key("a"))) })
		}
	})
}

func TestATransactionDoesNotSeeItsOwnWrites(t *testing.T) {
	storetest.Each(t, func(t *testing.T, b storetest.Backend) {
		s := b.Open(t)
		write(t, s, record("a", "old", "1"))
		err := s.Update(t.Context(), func(tx *store.Tx) error {
			tx.Delete(key("a"))
			tx.Put(record("b", "first", "2"))
			tx.Put(record("b", "last", "1"))
			expect(t, "get", [][]byte{[]byte("old"), nil})(tx.GetMany([]store.Key{key("a"), key("b")}))
			expect(t, "scan", []string{"a"})(names(tx.Scan(kind, everything, store.Forward, 9)))
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
		view(t, s, func(s *store.Snapshot) {
			expect(t, "after", []store.Row{{Name: "b", Order: "1", Value: []byte("last")}})(s.Scan(kind, everything, store.Forward, 9))
		})
	})
}

func TestAFailedTransactionWritesNothingAndHoldsNothing(t *testing.T) {
	storetest.Each(t, func(t *testing.T, b storetest.Backend) {
		s, refused := b.Open(t), errors.New("refused")
		attempt := func(end func(cancel func()) error) (err error) {
			defer func() {
				if recover() != nil {
					err = refused
				}
			}()
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			return s.Update(ctx, func(tx *store.Tx) error {
				expect[[]byte](t, "get", nil)(tx.Get(key("a")))
				tx.Put(record("a", "lost", ""))
				return end(cancel)
			})
		}
		if err := attempt(func(func()) error { return refused }); !errors.Is(err, refused) {
			t.Errorf("an error gave %v", err)
		}
		if err := attempt(func(func()) error { panic("bug") }); !errors.Is(err, refused) {
			t.Errorf("a panic gave %v", err)
		}
		if err := attempt(func(cancel func()) error { cancel(); return nil }); !errors.Is(err, context.Canceled) {
			t.Errorf("cancelling gave %v", err)
		}
		view(t, s, func(s *store.Snapshot) { expect[[]byte](t, "get", nil)(s.Get(key("a"))) })
		write(t, s, record("a", "kept", ""))
	})
}

// Each writer claims the next number, which it finds by a count. Two that saw
// the same count would claim the same number, and the total would fall short.
// Meanwhile every snapshot must show the count and a stored total in step.
func TestConcurrentWritersAreSerializable(t *testing.T) {
	storetest.Each(t, func(t *testing.T, b storetest.Backend) {
		writers, each := 8, 50
		if b.Cloud {
			writers, each = 2, 4
		}
		s := storetest.Open(t, b.SettledDriver(t))
		write(t, s, record("total", "0", ""))
		var acknowledged atomic.Int64
		group, ctx := errgroup.WithContext(t.Context())
		for range writers {
			group.Go(func() error {
				for range each {
					if err := s.Transact(ctx, claimNext); err != nil {
						return err
					}
					acknowledged.Add(1)
				}
				return nil
			})
		}
		group.Go(func() (err error) {
			for done := int64(0); err == nil && done < int64(writers*each); {
				done = acknowledged.Load()
				err = s.View(ctx, func(s *store.Snapshot) error { return checkClaims(s, done) })
			}
			return err
		})
		if err := group.Wait(); err != nil {
			t.Fatal(err)
		}
	})
}

func claimNext(tx *store.Tx) error {
	count, err := tx.Count(kind, everything)
	next := strconv.FormatInt(count+1, 10)
	tx.Put(record(next, "claimed", next))
	tx.Put(record("total", next, ""))
	return err
}

func checkClaims(s *store.Snapshot, acknowledged int64) error {
	total, err := s.Get(key("total"))
	if err != nil {
		return err
	}
	count, err := s.Count(kind, everything)
	if err == nil && (count < acknowledged || string(total) != strconv.FormatInt(count, 10)) {
		return fmt.Errorf("a snapshot has %d claims and the total %s, after %d commits", count, total, acknowledged)
	}
	return err
}

func TestIdempotentWritesSurviveFaults(t *testing.T) {
	storetest.Each(t, func(t *testing.T, b storetest.Backend) {
		faulty := storetest.NewFaulty(b.Driver(t), 7)
		s := storetest.Open(t, faulty)
		faulty.SetRate(0.4)
		const claims = 40
		landedButFailed := 0
		for i := range claims {
			receipt := store.Key{Kind: "Receipt", Name: strconv.Itoa(i)}
			err := s.Transact(t.Context(), func(tx *store.Tx) error {
				if seen, err := tx.Get(receipt); err != nil || seen != nil {
					landedButFailed++
					return err
				}
				tx.Put(store.Record{Key: receipt, Value: []byte{1}})
				return claimNext(tx)
			})
			if err != nil {
				t.Fatal(err)
			}
		}
		if landedButFailed == 0 || s.Usage().Conflicts == 0 || faulty.Injected() < claims/4 {
			t.Errorf("%d faults gave %d lost replies and %d conflicts", faulty.Injected(), landedButFailed, s.Usage().Conflicts)
		}
		faulty.SetRate(0)
		view(t, s, func(s *store.Snapshot) { expect(t, "claims", int64(claims))(s.Count(kind, everything)) })
	})
}
