package leaderboard_test

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/scorerank/scorerank/api"
	"github.com/scorerank/scorerank/emulator"
	"github.com/scorerank/scorerank/events"
	"github.com/scorerank/scorerank/internal/fullsize"
	"github.com/scorerank/scorerank/store/storetest"
)

func TestBaseballNations(t *testing.T) {
	for _, top := range []int{0, 9} {
		t.Run(fmt.Sprint("top ", top), func(t *testing.T) {
			storetest.Each(t, func(t *testing.T, b storetest.Backend) {
				if top == 0 && b == (storetest.Backend{}) {
					fullsize.Need(t)
				}
				w, rows := newWorld(t, b.Open(t)), 1000
				if b == (storetest.Backend{}) {
					rows = baseballRows
				}
				w.put("arena", api.BoardConfig{
					Operator: "sum", Periods: []string{"all", "yearly"}, Segments: []string{"country"}, Teams: map[string]api.Teams{"country": {Top: top}},
				})
				batch := baseball(t, w, sized(b, rows, 100))
				for some := range slices.Chunk(batch, 250) {
					w.send(some...)
				}
				for period, want := range homeRunsByNation(batch, top) {
					got := map[string]string{}
					for _, e := range w.export(api.Table{Board: "arena", Period: period, Teams: "country"}) {
						got[e.Player] = fmt.Sprint(e.Score, " by ", e.Members)
					}
					equal(t, "the nations of "+period, got, want)
				}
			})
		})
	}
}

func homeRunsByNation(batch []events.Delivery, top int) map[string]map[string]string {
	players := map[[2]string]map[string]int{}
	for _, d := range batch {
		row := scoreOf(d)
		runs, _ := strconv.Atoi(string(row.Score))
		for _, period := range []string{"all", d.Time.Format("2006")} {
			nation := [2]string{period, row.Attributes["country"]}
			if players[nation] == nil {
				players[nation] = map[string]int{}
			}
			players[nation][row.Player] += runs
		}
	}
	periods := map[string]map[string]string{}
	for nation, runs := range players {
		sorted, total := slices.Sorted(maps.Values(runs)), 0
		for _, n := range sorted[max(0, len(sorted)-cmp.Or(top, len(sorted))):] {
			total += n
		}
		if periods[nation[0]] == nil {
			periods[nation[0]] = map[string]string{}
		}
		if nation[1] != "" {
			periods[nation[0]][nation[1]] = fmt.Sprint(total, " by ", len(runs))
		}
	}
	return periods
}

func TestALargeTeamCostsAnEventNoMore(t *testing.T) {
	w := embeddedWorld(t)
	w.put("arena", withClans(5))
	var batch []events.Delivery
	for i := range 3010 {
		batch = append(batch, w.forClan(fmt.Sprint("p", i), i, map[bool]string{true: "small", false: "large"}[i < 10]))
	}
	w.send(batch...)
	reads := func(player string, score int, clan string) int64 {
		return w.cost(func() { w.send(w.forClan(player, score, clan)) }).Visited
	}
	for _, score := range []int{1, 10_000} {
		atMost(t, "the reads of an event in a large team", reads("p10", score, "large"), reads("p0", score, "small"))
	}
	atMost(t, "the reads of an event below the top", reads("p11", 1, "large"), reads("p12", 20_000, "large")-5)
}

func TestRoundTripsOfALeague(t *testing.T) {
	f := newFar(t, 1000)
	f.put("arena", api.BoardConfig{Operator: "sum", Periods: []string{"weekly"}, League: &api.League{Size: 30}})
	f.fill(70, descending)
	f.expectTrips("an event of a player with a seat", 4, func() { f.play("p1 1") })
	f.expectTrips("first events", 7, func() { f.play("A 1, B 2") })
	used := f.cost(func() {
		f.expectTrips("a group", 4, func() { equal(t, "its size", len(f.group("p1", "").Entries), 30) })
	})
	atMost(t, "its reads: an entry and a name for each player", used.Reads, 2*30+4)
}

func TestWorkersFeedTheSameTeams(t *testing.T) {
	const workers, batches = 4, 6
	driver, _ := storetest.FarDriver(t, emulator.Distance{Read: 10 * time.Millisecond, Commit: 30 * time.Millisecond})
	w, config := newWorld(t, storetest.Open(t, driver)), withClans(0)
	config.Shards, config.Segments, config.Teams["country"] = workers, []string{"clan", "country"}, api.Teams{Top: 3}
	w.put("arena", config)
	var running errgroup.Group
	used := w.cost(func() {
		for lane := range workers {
			var all []events.Delivery
			for i := range batches * 12 {
				team := fmt.Sprint(i % 3)
				all = append(all, w.event(events.Score{Player: fmt.Sprint(lane, "-", i), Score: "1", Attributes: map[string]string{"clan": team, "country": team}}))
			}
			worker := &world{t: t, options: w.options}
			worker.restart(w.store)
			running.Go(func() (err error) {
				for some := range slices.Chunk(all, 12) {
					err = cmp.Or(err, errorOf(worker.apply(lane, some)))
				}
				return err
			})
		}
		must(t, running.Wait())
	})
	t.Logf("%d batches met %d conflicts", workers*batches, used.Conflicts)
	atMost(t, "conflicts", used.Conflicts, 2*workers*batches)
	for teams, score := range map[string]events.Number{"clan": "96", "country": "3"} {
		entries := w.export(api.Table{Board: "arena", Teams: teams})
		equal(t, "teams", len(entries), 3)
		for _, e := range entries {
			equal(t, "a team", fmt.Sprint(e.Score, " by ", e.Members), fmt.Sprint(score, " by 96"))
		}
	}
}
