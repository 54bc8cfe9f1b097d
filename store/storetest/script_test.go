package storetest_test

import (
	"errors"
	"testing"

	"github.com/scorerank/scorerank/store"
	"github.com/scorerank/scorerank/store/storetest"
)

func scripted(t *testing.T, concurrency storetest.Concurrency) (*store.Store, *storetest.Script, *storetest.Memory) {
	memory := storetest.NewMemory(concurrency)
	script := storetest.NewScript(memory)
	return storetest.Open(t, script), script, memory
}

// copying starts one attempt to write what it reads in from, and a "+", to another record.
func copying(t *testing.T, s *store.Store, from, to string) (wait func() error) {
	return storetest.Go(t, func() error {
		return s.Update(t.Context(), func(tx *store.Tx) error {
			value, err := tx.Get(key(from))
			tx.Put(record(to, string(value)+"+", ""))
			return err
		})
	})
}

func valueOf(t *testing.T, s *store.Store, name string) (value string) {
	view(t, s, func(s *store.Snapshot) {
		found, err := s.Get(key(name))
		expect(t, "reading", true)(true, err)
		value = string(found)
	})
	return value
}

func TestAHeldUpdateMeetsAWriteAtEachPoint(t *testing.T) {
	for _, c := range []struct {
		point storetest.Point
		err   error
		want  string
	}{
		{storetest.BeforeStart, store.ErrConflict, ""},
		{storetest.BeforeRead, nil, "new+"},
		{storetest.BeforeCommit, store.ErrConflict, ""},
		{storetest.AfterCommit, nil, "+"},
	} {
		s, script, _ := scripted(t, storetest.Optimistic)
		hold := script.Hold(t, c.point, storetest.Reads(kind))
		wait := copying(t, s, "a", "b")
		hold.Await()
		write(t, s, record("a", "new", ""))
		hold.Release()
		if err := wait(); !errors.Is(err, c.err) || valueOf(t, s, "b") != c.want {
			t.Errorf("point %d gave %q and %v", c.point, valueOf(t, s, "b"), err)
		}
	}
}

func TestAScriptFailsACommitOrLosesItsReply(t *testing.T) {
	s, script, _ := scripted(t, storetest.Locking)
	script.Hold(t, storetest.BeforeCommit, storetest.Writes("Other")).Fail(store.ErrInvalid)
	script.Hold(t, storetest.BeforeCommit, storetest.Writes(kind)).Fail(store.ErrTooLarge)
	script.Hold(t, storetest.BeforeCommit, storetest.Writes(kind)).LoseReply()
	for _, want := range []struct {
		err   error
		value string
	}{{store.ErrTooLarge, ""}, {store.ErrUnavailable, "+"}, {nil, "++"}} {
		if err := copying(t, s, "a", "a")(); !errors.Is(err, want.err) || valueOf(t, s, "a") != want.value {
			t.Errorf("got %q and %v, want %v", valueOf(t, s, "a"), err, want)
		}
	}
}

func TestACommitWaitsForAReadersLock(t *testing.T) {
	s, script, memory := scripted(t, storetest.Locking)
	hold := script.Hold(t, storetest.BeforeCommit, storetest.Reads(kind))
	reader := copying(t, s, "a", "b")
	hold.Await()
	writer := copying(t, s, "c", "a")
	memory.AwaitBlocked(t, 1)
	expect(t, "while it waits", "")(valueOf(t, s, "a"), nil)
	hold.Release()
	expect(t, "deadlocks", 0)(memory.Deadlocks(), errors.Join(reader(), writer()))
}

func TestADeadlockAbortsTheYoungerTransaction(t *testing.T) {
	s, script, memory := scripted(t, storetest.Locking)
	hold := script.Hold(t, storetest.BeforeCommit, storetest.Reads(kind))
	older := copying(t, s, "a", "b")
	hold.Await()
	younger := copying(t, s, "b", "a")
	memory.AwaitBlocked(t, 1)
	hold.Release()
	expect(t, "the younger's conflict", true)(errors.Is(younger(), store.ErrConflict), older())
	expect(t, "deadlocks", 1)(memory.Deadlocks(), nil)
}

func TestAScanConflictsOnlyWithWritesInWhatItPassed(t *testing.T) {
	for order, want := range map[string]error{"1": store.ErrConflict, "3": nil} {
		s, _, _ := scripted(t, storetest.Optimistic)
		write(t, s, record("a", "v", "2"))
		err := s.Update(t.Context(), func(tx *store.Tx) error {
			expect(t, "scan", []string{"a"})(names(tx.Scan(kind, everything, store.Forward, 1)))
			write(t, s, record("b", "v", order))
			tx.Put(record("c", "v", ""))
			return nil
		})
		if !errors.Is(err, want) {
			t.Errorf("a write at %s gave %v", order, err)
		}
	}
}
