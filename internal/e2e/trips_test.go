package e2e

import (
	"context"
	"fmt"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/scorerank/scorerank/api"
	"github.com/scorerank/scorerank/client"
	"github.com/scorerank/scorerank/emulator"
	"github.com/scorerank/scorerank/events"
	"github.com/scorerank/scorerank/functions"
	"github.com/scorerank/scorerank/pipeline"
	"github.com/scorerank/scorerank/store/storetest"
)

// TestRoundTripsOfARequest counts the calls to Datastore that a sender waits
// for, one after another. It runs in this process, where they can be counted exactly.
func TestRoundTripsOfARequest(t *testing.T) {
	s, proxy := storetest.Far(t, emulator.Distance{})
	var ahead atomic.Int64
	p := pipeline.New(s, pipeline.Options{Cloud: true, Now: func() time.Time { return time.Now().Add(time.Duration(ahead.Load())) }})
	handler := functions.New(p, functions.Options{})
	front := httptest.NewServer(handler)
	t.Cleanup(func() {
		handler.Close()
		front.Close()
		must(t, p.Close(context.Background()))
	})
	game, err := client.New(front.URL, client.Options{})
	must(t, err)

	sent := 0
	send := func(options client.ApplyOptions, players int, boards ...string) {
		var batch []events.Event
		sent++
		for _, board := range boards {
			for player := range players {
				data := events.Score{Board: board, Player: fmt.Sprint(board, player), Score: events.Int(int64(sent))}
				batch = append(batch, events.Event{Source: "/e2e", ID: fmt.Sprint(sent), Data: data})
			}
		}
		_, err := game.Apply(t.Context(), options, batch...)
		must(t, err)
	}
	boards := []string{"arena", "race", "quiz", "maze"}
	for _, board := range boards {
		_, err := game.PutBoard(t.Context(), board, api.BoardConfig{Operator: "sum"})
		must(t, err)
		send(client.ApplyOptions{}, 1, board)
	}

	for _, c := range []struct {
		name                  string
		ranks                 bool
		players, boards, most int
	}{
		{"one event", false, 1, 1, 3},
		{"one event with its rank", true, 1, 1, 6},
		{"one event on each of four boards", false, 1, 4, 3},
		{"one event on each of four boards, with ranks", true, 1, 4, 6},
		{"1,000 events", false, 1000, 1, 3},
	} {
		ahead.Add(int64(time.Minute)) // What the lanes remember of a board expires.
		trips := proxy.Count(func() { send(client.ApplyOptions{Ranks: c.ranks}, c.players, boards[:c.boards]...) })
		if t.Logf("%s: %d", c.name, trips.Rounds); trips.Rounds > c.most {
			t.Errorf("%s took %d round trips, over %d", c.name, trips.Rounds, c.most)
		}
	}
}
