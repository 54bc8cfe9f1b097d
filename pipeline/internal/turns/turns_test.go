package turns

import (
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/scorerank/scorerank/emulator/emulatortest"
	"github.com/scorerank/scorerank/store/storetest"
)

func TestMain(m *testing.M) { emulatortest.Main(m) }

func arenaLane() *Turn { return &Turn{prefix: "arena", sharing: new(Sharing)} }

func TestInstancesTakeTurns(t *testing.T) {
	storetest.Each(t, func(t *testing.T, b storetest.Backend) {
		s := b.Open(t)
		var inside atomic.Int64
		var instances sync.WaitGroup
		for range 3 {
			instances.Go(func() {
				ts, l := New(s), arenaLane()
				l.sharing.Noticed()
				for range 5 {
					ts.Take(t.Context(), l)
					if inside.Add(1) > 1 {
						t.Error("two instances have the turn")
					}
					time.Sleep(10 * time.Millisecond)
					inside.Add(-1)
					ts.End(t.Context(), l)
				}
			})
		}
		instances.Wait()
		left, err := New(s).first(t.Context(), arenaLane())
		if err != nil || left.name != "" {
			t.Errorf("the ticket %v is left: %v", left, err)
		}
	})
}
