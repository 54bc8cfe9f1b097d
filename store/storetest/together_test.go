package storetest_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/scorerank/scorerank/store"
	"github.com/scorerank/scorerank/store/storetest"
)

// inViewAndUpdate runs the same reads in a View and in a transaction.
func inViewAndUpdate(t *testing.T, s *store.Store, read func(*store.Snapshot)) {
	t.Helper()
	view(t, s, read)
	if err := s.Update(t.Context(), func(tx *store.Tx) error { read(tx.Snapshot); return nil }); err != nil {
		t.Fatal(err)
	}
}

func TestSideBySideReadsNest(t *testing.T) {
	storetest.Each(t, func(t *testing.T, b storetest.Backend) {
		s, all := b.Open(t), numbered(10)
		fill(t, s, all)
		inViewAndUpdate(t, s, func(s *store.Snapshot) {
			values, ranks := make([]string, len(all)), make([]string, len(all))
			err := s.Each(len(all), func(i int, s *store.Snapshot) error {
				return s.Together(func(s *store.Snapshot) error {
					value, err := s.Get(key(all[i]))
					values[i] = string(value)
					return err
				}, func(s *store.Snapshot) error {
					count, err := s.Count(kind, store.Range{End: all[i]})
					ranks[i] = fmt.Sprintf("%05d", count)
					return err
				})
			})
			expect(t, "values", all)(values, err)
			expect(t, "ranks", all)(ranks, err)
		})
	})
}

func TestSideBySideFirstReadsShareOneSnapshot(t *testing.T) {
	storetest.Each(t, func(t *testing.T, b storetest.Backend) {
		s := b.Open(t)
		write(t, s, record("a", "old", ""))
		view(t, s, func(snapshot *store.Snapshot) {
			err := snapshot.Each(6, func(i int, snapshot *store.Snapshot) error {
				if i > 0 { // The first one reads nothing, and must hold nobody up.
					expect(t, "get", []byte("old"))(snapshot.Get(key("a")))
					write(t, s, record("a", "new", ""))
				}
				return nil
			})
			if err != nil {
				t.Fatal(err)
			}
		})
	})
}

func TestASideBySideReadFailsOrPanicsInItsCaller(t *testing.T) {
	storetest.Each(t, func(t *testing.T, b storetest.Backend) {
		first, second := errors.New("first"), errors.New("second")
		ends := func(err error) func(*store.Snapshot) error { return func(*store.Snapshot) error { return err } }
		inViewAndUpdate(t, b.Open(t), func(s *store.Snapshot) {
			if err := s.Together(ends(nil), ends(first), ends(second)); !errors.Is(err, first) {
				t.Errorf("got %v", err)
			}
			defer func() {
				if got := fmt.Sprint(recover()); !strings.HasPrefix(got, "bug") {
					t.Errorf("recovered %s", got)
				}
			}()
			_ = s.Together(ends(nil), func(*store.Snapshot) error { panic("bug") })
		})
	})
}

func TestOrdersAreFoundByTheirPosition(t *testing.T) {
	storetest.Each(t, func(t *testing.T, b storetest.Backend) {
		s, all := b.Open(t), numbered(1100)
		fill(t, s, all)
		view(t, s, func(s *store.Snapshot) {
			for position, want := range map[int][]string{
				0: all[10:12], 999: all[1009:1011], 1000: all[1010:1012], 1089: all[1099:], 1090: nil, 5000: nil,
				-1: all[1099:], -2: all[1098:], -1001: all[99:101], -1090: all[10:12], -1091: nil, -5000: nil,
			} {
				if got, err := s.OrdersAt(kind, store.Range{Start: all[10]}, position, 2); err != nil || !slices.Equal(got, want) {
					t.Errorf("at %d: got %q and %v, want %q", position, got, err, want)
				}
			}
		})
	})
}

func TestAPrefetchChangesNoResult(t *testing.T) {
	storetest.Each(t, func(t *testing.T, b storetest.Backend) {
		s := b.Open(t)
		fill(t, s, []string{"a", "b"})
		inViewAndUpdate(t, s, func(snapshot *store.Snapshot) {
			before := s.Usage()
			if err := snapshot.Prefetch(func() []store.Key { return []store.Key{key("a"), key("absent")} }); err != nil {
				t.Fatal(err)
			}
			expect(t, "what was guessed", [][]byte{nil, []byte("a")})(snapshot.GetMany([]store.Key{key("absent"), key("a")}))
			expect(t, "the reads of a right guess", int64(2))(s.Usage().Since(before).Reads, nil)
			expect(t, "what was guessed in part", [][]byte{[]byte("a"), []byte("b")})(snapshot.GetMany([]store.Key{key("a"), key("b")}))
		})
	})
}

// fill writes records whose value and order are their name.
func fill(t *testing.T, s *store.Store, names []string) (keys []store.Key) {
	t.Helper()
	var records []store.Record
	for _, name := range names {
		records, keys = append(records, record(name, name, name)), append(keys, key(name))
	}
	write(t, s, records...)
	return keys
}
