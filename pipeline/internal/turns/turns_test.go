package turns

import (
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/scorerank/scorerank/emulator/emulatortest"
	"github.com/scorerank/scorerank/store"
	"github.com/scorerank/scorerank/store/storetest"
)

func TestMain(m *testing.M) { emulatortest.Main(m) }

func shared(s *store.Store, instance string) *Turn {
	turn := New(s, instance, new(Sharing), "arena")
	turn.sharing.Noticed()
	return turn
}

func wantNoTicket(t *testing.T, s *store.Store) {
	t.Helper()
	if left, err := shared(s, "observer").queue.first(t.Context()); err != nil || left.name != "" {
		t.Errorf("the ticket %v is left: %v", left, err)
	}
}

func TestInstancesTakeTurns(t *testing.T) {
	storetest.Each(t, func(t *testing.T, b storetest.Backend) {
		s := b.Open(t)
		var inside atomic.Int64
		var instances sync.WaitGroup
		for i := range 3 {
			instances.Go(func() {
				turn := shared(s, fmt.Sprint(i))
				defer turn.End(t.Context())
				for range 5 {
					turn.Take(t.Context())
					if inside.Add(1) > 1 {
						t.Error("two instances have the turn")
					}
					time.Sleep(10 * time.Millisecond)
					inside.Add(-1)
				}
			})
		}
		instances.Wait()
		wantNoTicket(t, s)
	})
}

func TestATurnThatNobodyWantsIsKeptWithoutAWrite(t *testing.T) {
	s := storetest.Backend{Memory: true}.Open(t)
	turn := shared(s, "alone")
	turn.Take(t.Context())
	before := s.Usage()
	for range 5 {
		turn.Take(t.Context())
	}
	if used := s.Usage().Since(before); used.Commits > 0 {
		t.Errorf("five batches used %+v", used)
	}
	turn.sharing.until.Store(0)
	turn.Take(t.Context())
	wantNoTicket(t, s)
}

func TestABusyLaneFindsTheQueueAndPassesADeadInstance(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := storetest.Backend{Memory: true}.Open(t)
		dead := shared(s, "dead")
		dead.Take(t.Context())
		dead.looking.Wait()

		turn, before := New(s, "busy", new(Sharing), "arena"), s.Usage()
		turn.Take(t.Context())
		if turn.looking.Wait(); s.Usage().Since(before) != (store.Usage{}) {
			t.Error("a lane's first batch paid for turns")
		}
		time.Sleep(2 * lookEvery)
		turn.Take(t.Context())
		turn.looking.Wait()
		start := time.Now() // The bubble's clock, which load cannot slow.
		turn.Take(t.Context())
		if waited := time.Since(start); !turn.held || waited < longestTurn || waited > 7*time.Second {
			t.Errorf("it waited %v behind the dead", waited)
		}
		turn.End(t.Context())
		wantNoTicket(t, s)
	})
}
