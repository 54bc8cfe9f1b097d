package e2e

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/scorerank/scorerank/api"
	"github.com/scorerank/scorerank/client"
	"github.com/scorerank/scorerank/events"
	"github.com/scorerank/scorerank/store/postgres/postgrestest"
)

var troubles = flag.Int("troubles", 1, "how many times TestInstancesOutliveKillsAndAFailover kills an instance and crashes PostgreSQL")

// fleet is the instances on one database.
type fleet struct {
	url       string
	instances [3]atomic.Pointer[server]
}

// insist repeats a call on one instance after another, as a game behind a balancer would.
func (f *fleet) insist(ctx context.Context, call func(*server) error) error {
	for start := time.Now(); ; time.Sleep(20 * time.Millisecond) {
		err := call(f.instances[rand.IntN(len(f.instances))].Load())
		if !errors.Is(err, client.ErrUnavailable) || ctx.Err() != nil || time.Since(start) > patience {
			return err
		}
	}
}

// season is the model: every event that was acknowledged and not voided, and who is banned.
type season struct {
	next, acknowledged, moderated atomic.Int64

	mu     sync.Mutex
	counts map[string]events.Score
	banned map[string]bool
}

var seasonCountries = []string{"BRA", "JPN"}

// play sends a batch twice at once, in two orders and as a rule to two instances.
// Nothing is sent again once it is acknowledged, so a lost commit stays lost.
func (s *season) play(ctx context.Context, f *fleet) error {
	batch := make([]events.Event, 1+rand.IntN(60))
	for i := range batch {
		batch[i] = events.Event{Source: "/e2e", ID: fmt.Sprint(s.next.Add(1)), Data: events.Score{
			Board: "arena", Player: fmt.Sprint("p", rand.IntN(1500)), Score: events.Int(1 + rand.Int64N(50)),
			Attributes: map[string]string{"country": seasonCountries[rand.IntN(len(seasonCountries))]},
		}}
	}
	shuffled := slices.Clone(batch)
	rand.Shuffle(len(shuffled), func(i, j int) { shuffled[i], shuffled[j] = shuffled[j], shuffled[i] })
	var copies errgroup.Group
	var acknowledged atomic.Bool
	for _, order := range [][]events.Event{batch, shuffled} {
		copies.Go(func() error {
			return f.insist(ctx, func(to *server) (err error) {
				if !acknowledged.Load() {
					_, err = to.Submit(ctx, order...)
					acknowledged.CompareAndSwap(false, err == nil)
				}
				return err
			})
		})
	}
	err := copies.Wait()
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, event := range batch {
		s.counts[event.ID] = event.Data.(events.Score)
	}
	s.acknowledged.Add(int64(len(batch)))
	return err
}

// moderate voids some event, or bans or unbans its player.
func (s *season) moderate(ctx context.Context, f *fleet) error {
	time.Sleep(20 * time.Millisecond)
	s.mu.Lock()
	id := fmt.Sprint(1 + rand.Int64N(1+s.next.Load()))
	event, known := s.counts[id]
	if !known {
		s.mu.Unlock()
		return nil
	}
	act := func(on *server) (api.Action, error) {
		return on.Void(ctx, api.VoidRequest{Player: event.Player, Board: "arena", Source: "/e2e", ID: id})
	}
	switch {
	case rand.IntN(2) == 0:
		delete(s.counts, id)
	case s.banned[event.Player]:
		delete(s.banned, event.Player)
		act = func(on *server) (api.Action, error) { return on.Unban(ctx, event.Player) }
	default:
		s.banned[event.Player] = true
		act = func(on *server) (api.Action, error) { return on.Ban(ctx, event.Player) }
	}
	s.mu.Unlock()
	defer s.moderated.Add(1)
	return f.insist(ctx, func(on *server) error {
		action, err := act(on)
		if err == nil {
			_, err = on.Await(ctx, action)
		}
		return err
	})
}

// table returns each player's rank and score.
func (s *season) table(t *testing.T, country string) map[string]string {
	sums := map[string]int64{}
	for _, event := range s.counts {
		if !s.banned[event.Player] && (country == "" || event.Attributes["country"] == country) {
			points, err := event.Score.Scaled(0)
			must(t, err)
			sums[event.Player] += points
		}
	}
	bestFirst := func(a, b int64) int { return cmp.Compare(b, a) }
	sorted, table := slices.SortedFunc(maps.Values(sums), bestFirst), map[string]string{}
	for player, sum := range sums {
		ahead, _ := slices.BinarySearchFunc(sorted, sum, bestFirst)
		table[player] = fmt.Sprint(ahead+1, " ", sum)
	}
	return table
}

func (s *season) check(t *testing.T, on *server) {
	for _, country := range append([]string{""}, seasonCountries...) {
		table, got := api.Table{Board: "arena"}, map[string]string{}
		if country != "" {
			table.Segment = "country:" + country
		}
		for entry, err := range on.Export(t.Context(), table) {
			must(t, err)
			got[entry.Player] = fmt.Sprint(entry.Rank, " ", entry.Score)
		}
		equal(t, fmt.Sprintf("the table %+v", table), got, s.table(t, country))
	}
}

func TestInstancesOutliveKillsAndAFailover(t *testing.T) {
	primary := postgrestest.Start(t)
	standby := primary.Standby(t)
	f := &fleet{url: postgrestest.URL(primary, standby)}
	for i := range f.instances {
		f.instances[i].Store(serve(t, nil, "--postgres", f.url))
	}
	steady := f.instances[0].Load() // It is never killed.
	steady.putBoard(api.BoardConfig{Operator: "sum", Shards: 4, Segments: []string{"country"}})

	game := &season{counts: map[string]events.Score{}, banned: map[string]bool{}}
	var over atomic.Bool
	load, ctx := errgroup.WithContext(t.Context())
	for _, step := range []func(context.Context, *fleet) error{game.play, game.play, game.play, game.moderate} {
		load.Go(func() (err error) {
			for err == nil && !over.Load() {
				err = step(ctx, f)
			}
			return err
		})
	}
	goesOn := func(after string) {
		start, sent, moderated := time.Now(), game.acknowledged.Load(), game.moderated.Load()
		eventually(t, "progress after "+after, func() bool {
			if ctx.Err() != nil {
				t.Fatalf("after %s: %v", after, context.Cause(ctx))
			}
			return game.acknowledged.Load() > sent+500 && game.moderated.Load() > moderated+2
		})
		t.Logf("500 more events took %v after %s", time.Since(start).Round(time.Millisecond), after)
	}
	goesOn("the start")
	for round := range *troubles {
		victim := &f.instances[1+round%2]
		victim.Load().kill()
		victim.Store(serve(t, nil, "--postgres", f.url))
		goesOn("a kill")
		primary.Crash(t)
		if round == 0 {
			expectUnavailable(t, steady)
		}
		primary.Restart(t)
		goesOn("a crash")
	}
	primary.Crash(t)
	standby.Promote(t)
	goesOn("the failover")
	over.Store(true)
	must(t, load.Wait())

	for i := range f.instances {
		game.check(t, f.instances[i].Load())
	}
	steady.verify()
	t.Logf("%d events and %d actions", game.acknowledged.Load(), game.moderated.Load())
}

func expectUnavailable(t *testing.T, s *server) {
	for what, call := range map[string]func() error{
		"a read": func() error {
			_, err := s.Entries(t.Context(), api.EntriesQuery{Table: api.Table{Board: "arena"}})
			return err
		},
		"a write": func() error {
			_, err := s.Submit(t.Context(), score("never", "nobody", 1))
			return err
		},
	} {
		start := time.Now()
		err := call()
		if answer, ok := errors.AsType[*client.Error](err); !ok || answer.Status != http.StatusServiceUnavailable {
			t.Fatalf("%s without a database gave %v", what, err)
		}
		t.Logf("%s without a database got 503 in %v", what, time.Since(start).Round(time.Millisecond))
	}
}

func TestInstancesShareWatchesAndBackgroundWork(t *testing.T) {
	url := postgrestest.Schema(t)
	one, other := serve(t, nil, "--postgres", url), serve(t, nil, "--postgres", url)
	equal(t, "mode", one.status().Mode, "postgres")
	one.putBoard(api.BoardConfig{})
	for page, err := range other.Watch(t.Context(), api.Table{Board: "arena"}, 10) {
		if must(t, err); page.Total > 0 {
			break
		}
		_, err := one.Submit(t.Context(), score("1", "ada", 5))
		must(t, err)
	}
	must(t, one.DeleteBoard(t.Context(), "arena"))
	one.kill()
	eventually(t, "the other instance to purge the board", func() bool { return other.status().PendingMaintenance == 0 })
	other.verify()
}
