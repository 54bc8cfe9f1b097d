package console_test

import (
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/google/go-cmp/cmp"

	"github.com/scorerank/scorerank/api"
	"github.com/scorerank/scorerank/events"
)

func TestBrowse(t *testing.T) {
	onBoth(t, keyless, func(s *site) {
		s.fillArena(51)
		s.open("/")
		s.see(".tile", "arena … 1 Player 1 990 2 Player 2 980 3 Player 3 970 51 players · All time")
		s.press(".tile a", "arena")
		s.see("#range", "1–20 of 51")
		s.see(in("Distribution", "dd"), "990 | 940 | 740 | 490")

		s.press("#next", "")
		s.see(names, "Player 21 | … | Player 40")
		s.equal("document.activeElement.id", "next")
		s.press("#last", "")
		s.see(names, "Player 41 | … | Player 51")
		s.see(".pager a[href]", "First | Previous")
		s.do(chromedp.Evaluate[chromedp.Void]("history.back()"))
		s.see("#range", "21–40 of 51")

		s.write("#position", "33"+kb.Enter)
		s.see(names, "Player 33 | … | Player 51")
		s.do(chromedp.Reload())
		s.see("#range", "33–51 of 51")

		s.focus("#plot", "")
		s.do(chromedp.KeyEvent(kb.ArrowRight + kb.ArrowRight))
		s.see("figcaption", "Position 3 has 970")
		s.do(chromedp.KeyEvent(kb.Enter))
		s.see("#range", "3–22 of 51")

		s.choose("#period", "2026-W10")
		s.see(in("Period", "dd"), "2026-W10 | open | …")
		s.choose("#segment", "country:POL")
		s.see(names, "Player 10 | Player 20 | Player 30 | Player 40 | Player 50")
		s.equal("location.search", "?period=2026-W10&segment=country%3APOL")

		s.open("/console/boards/arena?around=p30")
		s.see(".standings [aria-current]", "30 Player 30 p30 700 …")
		s.press("#next", "")
		s.see(names, "Player 41 | … | Player 51")
	})
}

func TestLiveStandings(t *testing.T) {
	onBoth(t, keyless, func(s *site) {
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
	s.see(scores, "3,000 | 2,000")
	s.see("#live", "Live")

	// A page below the top is not on the stream.
	s.open("/console/boards/arena?from=2")
	s.see(scores, "2,000")
	s.send(score("p2", "", 2500))
	s.see(scores, "2,500")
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

func TestLargeScoresKeepTheirDigits(t *testing.T) {
	s := onEmbedded(t, keyless)
	s.putBoard("arena", api.BoardConfig{Operator: "sum", Max: events.Int(math.MaxInt64)})
	s.putBoard("laps", api.BoardConfig{Order: "asc", Decimals: 9})
	huge := score("a", "Ada", math.MaxInt64)
	huge.Metadata = json.RawMessage(`{"seed":12345678901234567891}`)
	s.send(huge, huge, score("b", "Bo", -1234),
		events.Score{Board: "laps", Player: "a", Score: "0.00000001"}, events.Score{Board: "laps", Player: "b", Score: "71.5"})

	s.open("/")
	s.see(".tile .score", "18,446,744,073,709,551,614 | -1,234 | 0.000000010 | 71.500000000")
	s.press(".tile a", "arena")
	s.see(scores, "18,446,744,073,709,551,614 | -1,234")
	s.see(".standings summary", `{"seed":12345678901234567891}`)
	s.see("figcaption", "Position 1 has 18,446,744,073,709,551,614")
	s.send(score("a", "", 1))
	s.see(scores, "18,446,744,073,709,551,615 | -1,234")
	s.press(names, "Ada")
	s.see(in("Standings", "td.score"), "…18,446,744,073,709,551,615…")
	s.see(in("History", "td.score"), "1 | 9,223,372,036,854,775,807 | 9,223,372,036,854,775,807")

	s.open("/console/boards/arena/settings")
	s.press("button", "Save")
	s.see("#toast", "The settings are saved.")
	if got := s.config("arena").Max; got != events.Int(math.MaxInt64) {
		t.Errorf("saving the settings changed max to %s", got)
	}
}

func (s *site) config(name string) api.BoardConfig {
	s.t.Helper()
	board, err := s.Boards.Board(s.t.Context(), name)
	s.check(err)
	return board.Config
}

func TestCreateEditAndDeleteABoard(t *testing.T) {
	onBoth(t, keyless, func(s *site) {
		s.open("/")
		s.press("a", "Create the first board")
		s.write("[name=name]", "laps")
		s.choose("[name=order]", "asc")
		s.write("[name=decimals]", "3")
		s.tick("[value=weekly]")
		s.write("[name=segments]", "car, track")
		s.press("#add-season", "")
		s.do(chromedp.KeyEvent("cup\t2027-03-01\t2027-04-01"))
		s.write("[name=timezone]", "Mars")
		s.press("button", "Create board")
		s.see("[role=alert]", `…timezone: "Mars" is not …`)
		s.write("[name=timezone]", "Asia/Tokyo")
		s.press("button", "Create board")
		s.see("h1", "laps")

		s.press("a", "Settings")
		s.write("[name=min]", "12.5"+kb.Enter)
		s.see("#toast", "The settings are saved.")
		want := api.BoardConfig{
			Order: "asc", Operator: "best", Ranking: "competition", Tiebreak: "none", TieOrder: "earliest", Decimals: 3, Min: "12.5",
			Periods: []string{"all", "weekly"}, Seasons: []api.Season{{ID: "cup", Start: "2027-03-01", End: "2027-04-01"}},
			Timezone: "Asia/Tokyo", Reset: "00:00", Grace: "10m", Segments: []string{"car", "track"}, Shards: 1,
		}
		if diff := cmp.Diff(want, s.config("laps")); diff != "" {
			s.t.Errorf("the config differs (-want +got):\n%s", diff)
		}

		s.open("/console/new-board")
		s.write("[name=name]", "laps"+kb.Enter)
		s.see("[role=alert]", "There is already a board called “laps”…")

		s.open("/console/boards/laps/settings")
		s.press("button", "Delete board")
		s.write("dialog input", "laps"+kb.Enter)
		s.see(".empty strong", "No boards yet")
	})
}

func TestExport(t *testing.T) {
	s := onEmbedded(t, keyed)
	s.fillArena(25)
	folder := t.TempDir()
	_, err := chromedp.CallBrowser(s.ctx, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: folder})
	s.check(err)
	s.open("/console/boards/arena")
	s.signIn(adminKey)
	s.press("button", "Export")

	s.await("a file of 25 lines", func() bool {
		file, _ := os.ReadFile(filepath.Join(folder, "arena-all.jsonl"))
		return strings.Count(string(file), "\n") == 25
	})
}
