package cost

import (
	"strconv"
	"testing"

	"github.com/scorerank/scorerank/api"
	"github.com/scorerank/scorerank/events"
)

func TestLeagues(t *testing.T) {
	g := newGame(t)
	g.fillBoard("ladder", api.BoardConfig{Periods: []string{"weekly"}, League: &api.League{Size: 30}}, sample)
	g.measureEvents("A better score in a league", g.scores("ladder", 0, sample, scoreRange), usualBatch, events.Applied)
	g.measureEvents("A new player's first score in a league", g.scores("ladder", sample, sample, 0), usualBatch, events.Applied)
	g.measureReads("A group of 30", func() error {
		_, err := g.Boards.Group(t.Context(), api.GroupQuery{Board: "ladder", Player: player(g.random.IntN(sample))})
		return err
	})
}

func TestTeams(t *testing.T) {
	g := newGame(t)
	// Each event of a batch is for another clan, which is the dearest case.
	scores := func(board string, floor int64) []events.Event {
		return g.newEvents(sample, func(i int) events.Data {
			clan := map[string]string{"clan": strconv.Itoa(i % usualBatch)}
			return events.Score{Board: board, Player: player(i), Score: events.Int(floor + g.random.Int64N(scoreRange)), Attributes: clan}
		})
	}
	for label, top := range map[string]int{"A better score, with teams": 0, "A better score that enters a team's top 10": 10} {
		board := "top-" + strconv.Itoa(top)
		_, err := g.Boards.PutBoard(t.Context(), board, api.BoardConfig{Segments: []string{"clan"}, Teams: map[string]api.Teams{"clan": {Top: top}}})
		check(t, err)
		g.send(scores(board, 0), 1000, events.Applied)
		g.measureEvents(label, scores(board, scoreRange), usualBatch, events.Applied)
	}
}
