package console_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/scorerank/scorerank/api"
)

func TestLiveStandings(t *testing.T) {
	onEachStore(t, keyless, func(s *site) {
		s.putBoard("arena", api.BoardConfig{})
		s.open("/console/boards/arena")
		s.see(".empty strong", "No scores here yet")
		s.send(score("a", "Ada", 5), score("b", "Bo", 3))
		s.see(names, "Ada | Bo")
		s.see("figcaption", "Position 1 has 5")

		s.focus(names, "Bo")
		s.send(score("b", "Bo", 9))
		s.see(names, "Bo | Ada")
		s.equal("document.activeElement.innerText", "Bo")
	})
}

func TestLivePausesAndReconnects(t *testing.T) {
	s := onEmbedded(t, keyless)
	s.fillArena(2)
	s.open("/console/boards/arena")
	s.await("the stream to open", func() bool { return s.watchers.Load() == 1 })
	s.press("#pause", "Pause")
	s.see("#live", "Paused")
	s.await("the stream to close", func() bool { return s.watchers.Load() == 0 })
	s.send(score("p2", "", 2000))
	s.see(scores, "990 | 980")
	s.press("#pause", "Resume")
	s.see(scores, "2,000 | 990")

	s.down.Store(true)
	s.server.CloseClientConnections()
	s.see("#live", "Reconnecting…")
	s.send(score("p1", "", 3000))
	s.down.Store(false)
	s.seeInTime(scores, "3,000 | 2,000")
	s.see("#live", "Live")

	// A page below the top is not on the stream.
	s.open("/console/boards/arena?from=2")
	s.see(scores, "2,000")
	s.send(score("p2", "", 2500))
	s.seeInTime(scores, "2,500")
	s.press("#first", "")
	s.await("the stream to open", func() bool { return s.watchers.Load() == 1 })
	s.press("nav a", "Players")
	s.await("the stream to end with its view", func() bool { return s.watchers.Load() == 0 })
}

func TestStandingsMoveOnWithTheWeek(t *testing.T) {
	s := onEmbedded(t, keyless)
	s.putBoard("arena", api.BoardConfig{Periods: []string{"weekly"}})
	s.send(score("a", "Ada", 5))
	s.open("/console/boards/arena")
	s.see(names, "Ada")
	s.ahead.Add(int64(7 * 24 * time.Hour))
	s.see("#period option", "2026-W11 | 2026-W10 (sealed)")
	s.see(".empty strong", "No scores here yet")
	s.choose("#period", "2026-W10")
	s.see(names, "Ada")
}

func TestASilentConnectionIsNotLive(t *testing.T) {
	inEachBrowser(t, keyless, func(s *site) {
		s.fillArena(2)
		for path, want := range map[string][4]string{
			"/console/boards/arena": {"#live", "Live", "Reconnecting…", scores},
			"/embed/arena":          {".message", "", "Reconnecting…", ".score"},
		} {
			s.open(path)
			s.send(score("p1", "", int64(1000+s.sent)))
			s.see(want[3], fmt.Sprintf("1,%03d | 980", s.sent-1))
			s.silent.Store(true)
			s.send(score("p1", "", int64(1000+s.sent)))
			s.seeInTime(want[0], want[2])
			s.see(".stale", "…Player 1…")
			s.silent.Store(false)
			s.seeInTime(want[3], fmt.Sprintf("1,%03d | 980", s.sent-1))
			s.see(want[0]+", .stale", want[1])
		}
	})
}

func TestAStreamThatEndsIsTakenUpQuietly(t *testing.T) {
	s := onEmbedded(t, keyless)
	s.fillArena(2)
	s.open("/console/boards/arena")
	s.send(score("p2", "", 2000))
	s.see(scores, "2,000 | 990")
	s.run(`new MutationObserver(() => window.flickered = true).observe(document.getElementById("live"), {childList: true})`)
	s.restart(keyless)
	s.send(score("p2", "", 3000))
	s.see(scores, "3,000 | 990")
	s.equal("window.flickered", "undefined")
}

func TestPickersFollowTheBoard(t *testing.T) {
	s := onEmbedded(t, keyless)
	s.fillArena(2)
	s.open("/console/boards/arena?period=2026-W10")
	s.see(in("Period", ".badge")+", #segment option", "Everyone | open")
	entry := score("p1", "", 1)
	entry.Attributes = map[string]string{"country": "JPN"}
	s.send(entry)
	s.ahead.Add(int64(7 * 24 * time.Hour))
	s.seeInTime(in("Period", ".badge")+", #segment option", "Everyone | country: JPN | sealed")
	s.see("#period option", "…2026-W11 | 2026-W10 (sealed)…")
}
