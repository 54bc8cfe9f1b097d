package console_test

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"

	"github.com/scorerank/scorerank/api"
	"github.com/scorerank/scorerank/events"
)

func TestBrowse(t *testing.T) {
	inEachBrowser(t, keyless, func(s *site) {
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
		s.run("history.back()")
		s.see("#range", "21–40 of 51")

		s.write("#position", "33"+enter)
		s.see(names, "Player 33 | … | Player 51")
		s.reload()
		s.see("#range", "33–51 of 51")

		s.focus("#plot", "")
		s.keys(arrowRight + arrowRight)
		s.see("figcaption", "Position 3 has 970")
		s.keys(enter)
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

func TestExport(t *testing.T) {
	s := onEmbedded(t, keyed)
	s.fillArena(25)
	folder := t.TempDir()
	_, err := chromedp.CallBrowser(s.chromium().ctx, cdpbrowser.SetDownloadBehavior, cdpbrowser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: folder})
	s.check(err)
	s.open("/console/boards/arena")
	s.signIn(adminKey)
	s.press("button", "Export")

	s.await("a file of 25 lines", func() bool {
		file, _ := os.ReadFile(filepath.Join(folder, "arena-all.jsonl"))
		return strings.Count(string(file), "\n") == 25
	})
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

func TestDecimalsAreTheSameEverywhere(t *testing.T) {
	s := onEmbedded(t, keyless)
	s.putBoard("laps.*", api.BoardConfig{Order: "asc", Decimals: 3})
	s.send(events.Score{Board: "laps.graz", Player: "a", Name: "Ada", Score: "81.5"})
	// Cloud Run would drop a path that ends in z.
	s.open("/")
	s.see(".score", "81.500")
	s.press(".tile a", "laps.graz")
	s.see(scores, "81.500")
	s.equal("location.pathname", "/console/boards/laps.graz/")
	for _, path := range []string{"/embed/laps.graz/", "/console/players?name=ada&board=laps.graz"} {
		s.open(path)
		s.see("main :not(th).score", "81.500")
	}
	s.press("td a", "Ada")
	s.see("td.score", "81.500 | 81.500")
	s.press("td button", "Void")
	s.see("dialog dd", "81.500 | …")
	s.confirm("Void")
	s.see(in("Audit log", ".score"), "81.500")
}

func TestFindingBoards(t *testing.T) {
	s := onEmbedded(t, keyless)
	s.putBoard("laps.*", api.BoardConfig{})
	s.putBoard("laps.own", api.BoardConfig{})
	s.putBoard("arena", api.BoardConfig{})
	s.send(events.Score{Board: "laps.monza", Player: "a", Score: "1"}, events.Score{Board: "laps.spa", Player: "a", Score: "1"})
	s.open("/")
	s.write("#filter", "MONZ ")
	s.see(".tile h2", "laps.monza")
	s.press(".tile a", "")
	s.press(".heading p a", "laps.*")
	s.see(".tile h2", "laps.monza | laps.spa")
	s.run("history.go(-2)")
	s.see(".tile h2", "laps.monza")
}
