package console_test

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/scorerank/scorerank/api"
	"github.com/scorerank/scorerank/events"
	"github.com/scorerank/scorerank/functions"
	"github.com/scorerank/scorerank/functions/internal/console"
	"github.com/scorerank/scorerank/pipeline"
	"github.com/scorerank/scorerank/store/storetest"
)

const (
	adminKey   = "secret-admin"
	readKey    = "secret+read/="
	publishKey = "secret-publish"
)

var (
	keyless = functions.Access{}
	keyed   = functions.Access{AdminKeys: []string{adminKey}, ReadKeys: []string{readKey}, PublishKeys: []string{publishKey}}
	// today keeps the period ids in the tests fixed.
	today = time.Date(2026, 3, 4, 12, 0, 0, 0, time.UTC)
)

// site is a real server with a tab on it.
type site struct {
	*tab
	*pipeline.Pipeline
	server *httptest.Server
	// down makes the API answer as a proxy does without its backend.
	down atomic.Bool
	// watchers counts the open event streams.
	watchers atomic.Int64
	// ahead moves the clock on, and each reading of it adds one step.
	ahead, step     atomic.Int64
	stopMaintenance func()
	sent            int
}

// onBoth runs a test on each store driver.
func onBoth(t *testing.T, access functions.Access, test func(s *site)) {
	needChromium(t)
	storetest.Each(t, func(t *testing.T, b storetest.Backend) { test(newSite(t, b, access)) })
}

// onEmbedded suits a test of what the browser does, whatever the store.
func onEmbedded(t *testing.T, access functions.Access) *site {
	needChromium(t)
	return newSite(t, storetest.Backend{}, access)
}

func newSite(t *testing.T, b storetest.Backend, access functions.Access) *site {
	quiet, started := slog.New(slog.DiscardHandler), time.Now()
	s := &site{}
	now := func() time.Time { return today.Add(time.Since(started) + time.Duration(s.ahead.Add(s.step.Load()))) }
	s.Pipeline = pipeline.New(b.Open(t), pipeline.Options{Now: now, Logger: quiet})
	handler := functions.New(s.Pipeline, functions.Options{Access: access, Console: console.Handler(), Logger: quiet})
	s.server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.Contains(r.RequestURI+r.Referer(), "secret") {
			t.Errorf("a key travelled in a URL: %s, from %s", r.RequestURI, r.Referer())
		}
		if s.down.Load() && strings.HasPrefix(r.URL.Path, "/v1/") {
			http.Error(w, "no backend", http.StatusBadGateway)
			return
		}
		if strings.HasSuffix(r.URL.Path, "/watch") {
			s.watchers.Add(1)
			defer s.watchers.Add(-1)
		}
		handler.ServeHTTP(w, r)
	}))
	ctx, stop := context.WithCancel(context.Background())
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		s.RunMaintenance(ctx)
	}()
	s.stopMaintenance = func() {
		stop()
		<-stopped
	}
	t.Cleanup(func() {
		s.stopMaintenance()
		handler.Close()
		s.server.Close()
		s.check(s.Close(context.Background()))
	})
	s.tab = newTab(t, s.server.URL)
	return s
}

func (s *site) check(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

// await waits for something outside the browser.
func (s *site) await(what string, done func() bool) {
	s.t.Helper()
	for deadline := time.Now().Add(patience); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.t.Fatalf("gave up waiting for %s", what)
		}
	}
}

func (s *site) putBoard(name string, config api.BoardConfig) {
	s.t.Helper()
	_, err := s.Boards.PutBoard(s.t.Context(), name, config)
	s.check(err)
}

// send applies events, whose ids count up from e1.
func (s *site) send(data ...events.Data) {
	s.t.Helper()
	batch := make([]events.Event, len(data))
	for i := range data {
		s.sent++
		batch[i] = events.Event{Source: "/match", ID: fmt.Sprint("e", s.sent), Data: data[i]}
	}
	results, err := s.Submit(s.t.Context(), batch, pipeline.SubmitOptions{Wait: true})
	s.check(err)
	for _, result := range results {
		if result.Outcome == events.Rejected {
			s.t.Fatal(result.Reason)
		}
	}
}

func score(player, name string, points int64) events.Score {
	return events.Score{Board: "arena", Player: player, Name: name, Score: events.Int(points)}
}

// fillArena ranks "Player n" nth with 1000 - 10n points. Every tenth is from POL.
func (s *site) fillArena(players int64) {
	s.t.Helper()
	s.putBoard("arena", api.BoardConfig{Periods: []string{"all", "weekly"}, Segments: []string{"country"}})
	var scores []events.Data
	for n := int64(1); n <= players; n++ {
		entry := score(fmt.Sprint("p", n), fmt.Sprint("Player ", n), 1000-10*n)
		if n%10 == 0 {
			entry.Attributes = map[string]string{"country": "POL"}
		}
		scores = append(scores, entry)
	}
	s.send(scores...)
}

// Selectors for the standings of a board.
const (
	names  = ".standings .player a"
	scores = ".standings td.score"
)
