package console_test

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/scorerank/scorerank/api"
)

func TestSearchPlayers(t *testing.T) {
	onEachStore(t, keyless, func(s *site) {
		s.fillArena(25)
		s.open("/console/boards/arena")
		s.write("#find", "YER 17"+enter)
		s.see(in("Results", "tbody tr"), "Player 17 p17 17 830")
		s.press(in("Results", "a"), "17")
		s.see(".standings [aria-current] a", "Player 17")

		s.press("nav a", "Players")
		s.write("#name", "player"+enter)
		s.equal(`document.querySelectorAll("tbody tr").length`, "20")
		s.press("button", "Show more")
		s.equal(`new Set([...document.querySelectorAll("tbody a")].map((a) => a.href)).size`, "25")
		s.see(".more", "")
		s.press("tr:last-child a", "")
		s.see(".parent", "Players")
		s.run("history.back()")
		s.equal(`document.querySelectorAll("tbody tr").length`, "25")
		s.inSight("tbody tr:last-child a")

		s.write("#id", "p4 "+enter)
		s.see("h1", "Player 4")
		s.press(".parent", "")
		s.write("#name", "p3"+enter)
		s.see(".empty strong", "No name matches")
		s.press(".empty a", "")
		s.see("h1", "Player 3")
	})
}

func TestUsersTextStaysText(t *testing.T) {
	const (
		name     = `<img src=x onerror="document.title='run'">`
		id       = `"><script>document.title='run'</script>`
		metadata = `{"note":"<b>bold</b>"}`
		markup   = "main :is(img, script, b)"
	)
	s := onEmbedded(t, keyless)
	s.putBoard("arena", api.BoardConfig{Segments: []string{"clan"}})
	entry := score(id, name, 7)
	entry.Metadata, entry.Attributes = json.RawMessage(metadata), map[string]string{"clan": "<b>x</b>"}
	s.send(entry)
	noMarkup := func() {
		t.Helper()
		s.equal(call("(selector) => document.querySelector(selector)", markup), "null")
	}

	s.open("/")
	s.see(".tile bdi", name)
	noMarkup()
	s.press(".tile a", "")
	s.see(".standings .wide :is(bdi, summary)", name+" | "+id+" | "+metadata)
	s.see("#segment option", "Everyone | clan: <b>x</b>")
	noMarkup()
	s.press(names, "")
	s.see("h1", name)
	s.press(in("History", "summary"), "")
	s.see(in("History", "pre"), `…"note": "<b>bold</b>"…`)
	noMarkup()
	s.press("#ban", "")
	s.see("dialog h2", "Ban "+name+"?")
	s.open("/embed/arena?title=%3Cb%3Ex")
	s.see("h1, li bdi", "<b>x | "+name)
	noMarkup()
}

func TestPastStandingsComeNewestFirst(t *testing.T) {
	s := onEmbedded(t, keyless)
	s.fillArena(1)
	for range 11 {
		s.ahead.Add(int64(7 * 24 * time.Hour))
		s.send(score("p1", "", 1))
	}
	s.open("/console/player?id=p1")
	s.see(in("Standings", ".player .muted"), "… | … | 2026-W20 | 2026-W19 | … | 2026-W13")
	s.press(in("Standings", "button"), "")
	s.see(in("Standings", ".player .muted"), "… | 2026-W13 | 2026-W12 | 2026-W11 | 2026-W10")
}

func TestOddNamesCanBeReadAndCleared(t *testing.T) {
	s := onEmbedded(t, keyless)
	s.putBoard("arena", api.BoardConfig{})
	s.send(score("a", "\u200b\u3164 ", 3), score("b", "\u2069\u202eevil", 2), score("\u200b", "", 1))
	s.open("/console/boards/arena")
	s.see(names, "a | evil | ‹U+200B›")
	s.press(names, "evil")
	s.see(".heading p", "b The name is “‹U+2069›‹U+202E›evil”.")
	s.press("#rename", "")
	s.see("dialog h2", "Rename evil")
	s.write("dialog [name=name]", " "+enter)
	s.see("h1, .renaming", "b | ‹U+2069›‹U+202E›evil → no name")
}
