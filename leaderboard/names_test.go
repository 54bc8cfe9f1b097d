package leaderboard_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/scorerank/scorerank/api"
	"github.com/scorerank/scorerank/events"
	"github.com/scorerank/scorerank/store/storetest"
)

// namedInTurn returns an event for each name, oldest first.
func (w *world) namedInTurn(player string, names ...string) (all []events.Delivery) {
	for _, name := range names {
		all = append(all, w.event(events.Score{Player: player, Name: name, Score: "1"}))
	}
	return all
}

func (w *world) expectName(player, want string) {
	w.t.Helper()
	profile, err := w.Player(ctx, player)
	must(w.t, err)
	equal(w.t, "the name of "+player, profile.Name, want)
}

func TestTheNewestNameWinsInEveryOrder(t *testing.T) {
	eachWorld(t, api.BoardConfig{}, func(t *testing.T, w *world) {
		for _, order := range [][3]int{{0, 1, 2}, {0, 2, 1}, {1, 0, 2}, {1, 2, 0}, {2, 0, 1}, {2, 1, 0}} {
			apart, together := fmt.Sprint("apart", order), fmt.Sprint("together", order)
			singly, batch := w.namedInTurn(apart, "Alpha", "Rude", "Alpha"), w.namedInTurn(together, "Alpha", "Rude", "Alpha")
			for _, i := range order {
				w.send(singly[i])
			}
			w.send(batch[order[0]], batch[order[1]], batch[order[2]])
			w.expectName(apart, "Alpha")
			w.expectName(together, "Alpha")
		}
		equal(t, "players found as Rude", w.search("Rude", arena), nil)
	})
}

func TestANameIsFoundAmongManyBoardsAndReceipts(t *testing.T) {
	eachWorld(t, api.BoardConfig{}, func(_ *testing.T, w *world) {
		w.put("laps.*", api.BoardConfig{})
		w.send(w.namedInTurn("A", slices.Repeat([]string{"Alpha"}, 520)...)...)
		for i := range 18 {
			w.send(addressed(fmt.Sprint("laps.", i), w.namedInTurn("A", ""))...)
		}
		last := w.namedInTurn("A", "Rude", "Alpha")
		w.send(addressed("laps.last", last[1:])...)
		w.send(last[0])
		w.restart(w.store)
		w.settle()
		w.expectName("A", "Alpha")
	})
}

func TestErasureOutlastsACheckOfTheName(t *testing.T) {
	eachWorld(t, api.BoardConfig{}, func(t *testing.T, w *world) {
		// More receipts than a writer reads, so the check is left to maintenance.
		all := w.namedInTurn("A", append([]string{"Alpha", "Rude"}, slices.Repeat([]string{"Alpha"}, 1001)...)...)
		w.send(slices.Concat(all[:1], all[2:], all[1:2])...)
		w.expectName("A", "Rude")
		must(t, errorOf(w.Erase(ctx, "A")))
		w.settle()
		w.play("A 1")
		w.expectName("A", "")
	})
}

func TestShuffledNamesEndAsTheNewest(t *testing.T) {
	w := newWorld(t, storetest.Backend{Memory: true}.Open(t))
	w.put("arena", api.BoardConfig{})
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 200 {
		player, names := fmt.Sprint("p", i), make([]string, 2+i/4)
		for n := range names {
			names[n] = []string{"Ada", "Bo", "Cy"}[random.IntN(2+i%2)]
		}
		all := w.namedInTurn(player, names...)
		for n := range all { // Mostly in order, or the name would seldom change.
			other := min(n+random.IntN(4), len(all)-1)
			all[n], all[other] = all[other], all[n]
		}
		for batch := range slices.Chunk(all, 1+random.IntN(8)) {
			w.send(batch...)
		}
		w.settle()
		w.expectName(player, names[len(names)-1])
	}
}

func TestRepeatingANameCostsNoWrite(t *testing.T) {
	eachWorld(t, api.BoardConfig{}, func(t *testing.T, w *world) {
		w.send(w.namedInTurn("A", "Alpha", "Beta")...)
		nameless := w.cost(func() { w.send(w.namedInTurn("A", "")...) })
		equal(t, "the cost of a repeat", w.cost(func() { w.send(w.namedInTurn("A", "Beta")...) }), nameless)
	})
}

func TestAddingNothingAchievesNothing(t *testing.T) {
	config := api.BoardConfig{Operator: "sum", Ranking: "ordinal"}
	eachWorld(t, config, func(_ *testing.T, w *world) {
		w.put("sums.*", config)
		batch := w.scores("red 100, blue 100, red 0")
		for _, order := range [][3]int{{0, 1, 2}, {2, 1, 0}, {1, 2, 0}} {
			board := fmt.Sprint("sums.", order[0])
			for _, i := range order {
				w.send(addressed(board, batch[i:i+1])...)
			}
			w.expect(api.Table{Board: board}, "1 red 100, 2 blue 100")
		}
		w.send(batch...)
		w.put("arena", config)
		w.advance(time.Second)
		w.play("green 0, red 0")
		w.expect(arena, "1 red 100, 2 blue 100, 3 green 0")
		w.finish(w.Void(ctx, voidOf(batch[0])))
		w.expect(arena, "1 blue 100, 2 green 0, 3 red 0")
		w.expectSound()
	})
}

func TestABoardOfVersion1KeepsItsRuleForZeros(t *testing.T) {
	storetest.Each(t, func(t *testing.T, b storetest.Backend) {
		w := loadFixture(t, b.Driver(t), fixtureV1)
		w.advance(49 * time.Hour)
		board, err := w.Board(ctx, "arena")
		must(t, err)
		w.put("arena", board.Config)
		w.play("B 0")
		w.expect(arena, "1 A 9.25/4, 2 C 7/2, 2 B 7/2, 4 E 4/0, 5 D -5/0")
	})
}
