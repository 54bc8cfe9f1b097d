package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/scorerank/scorerank/api"
	"github.com/scorerank/scorerank/client"
	"github.com/scorerank/scorerank/emulator/emulatortest"
	"github.com/scorerank/scorerank/events"
)

const launchPlayers, launchBoards = 50, 8

// launchDay returns, for each board, a score of each player under a name that tells the wave.
func launchDay(wave string) (byBoard [][]events.Event) {
	byBoard = make([][]events.Event, launchBoards)
	now := time.Now()
	for board := range byBoard {
		for player := range launchPlayers {
			byBoard[board] = append(byBoard[board], events.Event{Source: "/e2e", ID: wave, Time: now, Data: events.Score{
				Board: fmt.Sprint("mode", board), Player: fmt.Sprint("p", player), Name: fmt.Sprint(wave, " ", player), Score: "1",
			}})
		}
	}
	return byBoard
}

// TestLaunchDay has new players appear on many boards at once, and then all change
// their names. The boards' lanes meet at each player's record.
func TestLaunchDay(t *testing.T) {
	for _, c := range []struct {
		name          string
		apis, workers int
		// conflicts is the most that one wave may meet. Each batch but the first to
		// commit loses once, and workers get a wave in several batches.
		conflicts int64
	}{{"one instance", 1, 0, 2 * launchBoards}, {"three instances", 3, 0, 2 * launchBoards}, {"two workers", 1, 2, 6 * launchBoards}} {
		t.Run(c.name, func(t *testing.T) {
			s := newStack(t, "pull", emulatortest.Datastore(t))
			instances := []*server{s.api}
			for len(instances) < c.apis {
				instances = append(instances, s.start("--role", "api"))
			}
			for board := range launchBoards {
				_, err := s.api.PutBoard(t.Context(), fmt.Sprint("mode", board), api.BoardConfig{Operator: "sum"})
				must(t, err)
			}
			s.addWorkers(c.workers)
			writers := slices.Concat(instances, s.workers)
			for i, wave := range []string{"Newcomer", "Veteran"} {
				before := conflicts(writers)
				if c.workers == 0 {
					applyTogether(t, instances, launchDay(wave))
				} else {
					s.publish(1, slices.Concat(launchDay(wave)...)...)
					eventually(t, "the workers", func() bool {
						return int(s.metrics()[`events_total{outcome="applied"}`]) == (i+1)*launchPlayers*launchBoards
					})
				}
				met := conflicts(writers) - before
				if t.Logf("%s: %d conflicts", wave, met); met > c.conflicts {
					t.Errorf("the wave %q met %d conflicts, over %d", wave, met, c.conflicts)
				}
				s.api.expectWave(wave, int64(i+1))
			}
			s.api.verify()
		})
	}
}

func conflicts(instances []*server) (n int64) {
	for _, instance := range instances {
		n += instance.status().Conflicts
	}
	return n
}

// applyTogether deals the boards out, and sends each instance its share in one request.
func applyTogether(t *testing.T, instances []*server, byBoard [][]events.Event) {
	shares := make([][]events.Event, len(instances))
	for board, batch := range byBoard {
		shares[board%len(shares)] = append(shares[board%len(shares)], batch...)
	}
	var requests errgroup.Group
	for i, instance := range instances {
		requests.Go(func() error {
			_, err := instance.Apply(t.Context(), client.ApplyOptions{}, shares[i]...)
			return err
		})
	}
	must(t, requests.Wait())
}

// expectWave checks that each board shows every player with the wave's name.
func (s *server) expectWave(wave string, points int64) {
	s.t.Helper()
	for board := range launchBoards {
		players := 0
		for entry, err := range s.Export(s.t.Context(), api.Table{Board: fmt.Sprint("mode", board)}) {
			must(s.t, err)
			equal(s.t, "the name", entry.Name, wave+" "+strings.TrimPrefix(entry.Player, "p"))
			equal(s.t, "the score", entry.Score, events.Int(points))
			players++
		}
		equal(s.t, "players", players, launchPlayers)
	}
}
