package e2e

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/scorerank/scorerank/api"
	"github.com/scorerank/scorerank/client"
	"github.com/scorerank/scorerank/events"
)

var cacheMiB = flag.String("cache-mib", "300", "the server's --cache-mib in BenchmarkLeaguesAndTeams")

// BenchmarkLeaguesAndTeams is what they cost a game server: four senders post
// batches to the binary, first of every player once, and then of random ones, which it times.
func BenchmarkLeaguesAndTeams(b *testing.B) {
	const key = "admin-of-the-benchmark"
	players := *benchPlayers
	run := func(name string, config api.BoardConfig, clans int) {
		b.Run(name, func(b *testing.B) {
			s := serve(b, nil, "--data", b.TempDir(), "--admin-key", key, "--cache-mib", *cacheMiB)
			config.Operator = "sum"
			admin := s.as(key)
			_, err := admin.PutBoard(b.Context(), "arena", config)
			must(b, err)
			send := func(round string, batches int, pick func(n int) int) {
				var senders errgroup.Group
				senders.SetLimit(4)
				for first := 0; first < 1000*batches; first += 1000 {
					batch := make([]events.Event, 1000)
					for i := range batch {
						player := pick(first + i)
						score := events.Score{Board: "arena", Player: fmt.Sprint("p", player), Score: events.Int(int64((first + i) * 7919 % 10_000))}
						if clans > 0 {
							score.Attributes = map[string]string{"clan": fmt.Sprint("clan-", player%clans)}
						}
						batch[i] = events.Event{Source: "/e2e", ID: fmt.Sprint(round, first+i), Data: score}
					}
					senders.Go(func() error {
						_, err := admin.Apply(b.Context(), client.ApplyOptions{}, batch...)
						return err
					})
				}
				must(b, senders.Wait())
			}
			send("first-", players/1000, func(n int) int { return n })
			random, started := rand.New(rand.NewPCG(1, 2)), time.Now()
			send("later-", *backlogSize/1000, func(int) int { return random.IntN(players) })
			b.ReportMetric(float64(*backlogSize)/time.Since(started).Seconds(), "events/s")
			b.ReportMetric(0, "ns/op")
		})
	}
	teams := func(top int) api.BoardConfig {
		return api.BoardConfig{Segments: []string{"clan"}, Teams: map[string]api.Teams{"clan": {Top: top}}}
	}
	league := &api.League{Size: 30, Promote: 5, Relegate: 5, Divisions: []string{"bronze", "silver", "gold"}}
	run("plain", api.BoardConfig{}, 0)
	run("league", api.BoardConfig{Periods: []string{"weekly"}, League: league}, 0)
	run("teams of 50", teams(0), players/50)
	run("top 10 of 50", teams(10), players/50)
	run("top 10 of half the players", teams(10), 2)
}
