//go:build unix

package leaderboard_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/scorerank/scorerank/api"
	"github.com/scorerank/scorerank/events"
)

var leagueOf30s = api.BoardConfig{
	Operator: "sum", Periods: []string{"weekly"},
	League: &api.League{Size: 30, Promote: 5, Relegate: 5, Divisions: []string{"bronze", "silver", "gold"}},
}

// crowdedWithClans is crowded, with each player in a clan.
func crowdedWithClans(b *testing.B, config api.BoardConfig, clanOf func(player int) int) (*world, func(player int) events.Delivery) {
	w, random := embeddedWorld(b), rand.New(rand.NewPCG(1, 2))
	w.put("arena", config)
	eventOf := func(player int) events.Delivery {
		return w.forClan(fmt.Sprint("p", player), random.IntN(10_000), fmt.Sprint("clan-", clanOf(player)))
	}
	sendToAll(w, eventOf)
	w.settle()
	return w, eventOf
}

func sendToAll(w *world, eventOf func(player int) events.Delivery) {
	var batch []events.Delivery
	for player := range *benchPlayers {
		if batch = append(batch, eventOf(player)); len(batch) == 1000 || player == *benchPlayers-1 {
			w.send(batch...)
			batch = nil
		}
	}
}

// cpuTime is what the process has used. Unlike the clock, it leaves out other programs' work.
func cpuTime(b *testing.B) time.Duration {
	var used syscall.Rusage
	must(b, syscall.Getrusage(syscall.RUSAGE_SELF, &used))
	return time.Duration(used.Utime.Nano() + used.Stime.Nano())
}

func BenchmarkLeaguesAndTeams(b *testing.B) {
	run := func(name string, config api.BoardConfig, clans int) {
		b.Run(name, func(b *testing.B) {
			w, eventOf := crowdedWithClans(b, config, func(player int) int { return player % clans })
			batch, random, started := make([]events.Delivery, 1000), rand.New(rand.NewPCG(3, 4)), cpuTime(b)
			for b.Loop() {
				for i := range batch {
					batch[i] = eventOf(random.IntN(*benchPlayers))
				}
				must(b, errorOf(w.apply(0, batch)))
			}
			b.ReportMetric(float64(b.N*len(batch))/b.Elapsed().Seconds(), "events/s")
			b.ReportMetric(float64((cpuTime(b)-started).Microseconds())/float64(b.N*len(batch)), "CPU-µs/event")
		})
	}
	run("plain", api.BoardConfig{Operator: "sum"}, 1)
	run("league", leagueOf30s, 1)
	run("teams of 50", withClans(0), *benchPlayers/50)
	run("top 10 of 50", withClans(10), *benchPlayers/50)
	run("top 10 of half the players", withClans(10), 2)
}

// BenchmarkSeal seals a league when a tenth of its players wait for their next seat,
// while others go on scoring.
func BenchmarkSeal(b *testing.B) {
	w, eventOf := crowdedWithClans(b, leagueOf30s, func(int) int { return 0 })
	waiting := rand.New(rand.NewPCG(5, 6)).Perm(*benchPlayers)[:*benchPlayers/10]
	send := func(players []int) {
		batch := make([]events.Delivery, len(players))
		for i, player := range players {
			batch[i] = eventOf(player)
		}
		w.send(batch...)
	}
	for b.Loop() {
		w.clock.Store(w.now().Truncate(week).Add(week).UnixNano())
		for some := range slices.Chunk(waiting, 1000) {
			send(some)
		}
		w.advance(10 * time.Minute)
		var seated, longest time.Duration
		sealed, cpu, last := time.Now(), cpuTime(b), fmt.Sprint("p", waiting[len(waiting)-1])
		for more := true; more; {
			var err error
			step := time.Now()
			more, err = w.Maintain(ctx)
			must(b, err)
			send(waiting[:100])
			if longest = max(longest, time.Since(step)); seated == 0 && !w.group(last, "").Pending {
				seated = time.Since(sealed)
				w.advance(time.Second)
			}
		}
		b.ReportMetric(seated.Seconds(), "s-until-seated")
		b.ReportMetric(time.Since(sealed).Seconds(), "s-until-fixed")
		b.ReportMetric((cpuTime(b) - cpu).Seconds(), "CPU-s")
		b.ReportMetric(float64(longest.Milliseconds()), "ms-longest-write")
	}
}
