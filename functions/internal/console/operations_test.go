package console_test

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/scorerank/scorerank/api"
	"github.com/scorerank/scorerank/events"
	"github.com/scorerank/scorerank/indexing"
	"github.com/scorerank/scorerank/pipeline"
)

func (s *site) fillBooks() {
	s.t.Helper()
	var schema indexing.Schema
	s.check(json.Unmarshal([]byte(`{
		"fields": {"title": {"type": "text", "match": ["contains", "prefix"]}, "language": {"type": "keyword"}, "year": {"type": "number"}},
		"sorts": ["-year"], "flags": {"classic": {"year.lt": 1950}}}`), &schema))
	_, err := s.Collections.PutCollection(s.t.Context(), "books", schema)
	s.check(err)
	for id, fields := range []string{
		`{"title": "War and Peace", "language": "rus", "year": 1869}`,
		`{"title": "The Forever War", "language": "eng", "year": 1974}`,
		`{"title": "Warbreaker", "language": "eng", "year": 2009}`,
		`{"title": "<i>Solaris</i>", "language": "pol", "year": 1961}`,
	} {
		book := events.EntityWritten{Collection: "books", ID: fmt.Sprint(id)}
		s.check(json.Unmarshal([]byte(fields), &book.Fields))
		s.send(book)
	}
}

func TestSearchACollection(t *testing.T) {
	const titles = "td[data-title=title]"
	onBoth(t, keyless, func(s *site) {
		s.fillBooks()
		s.open("/console/collections")
		s.see(".tile", "books 4 documents …")
		s.press(".tile a", "")
		s.see("legend", "language | title | year | classic")

		s.choose("#sort", "-year")
		s.write("[name=title]", "war"+kb.Enter)
		s.see(titles, "Warbreaker | The Forever War | War and Peace")
		s.choose(`[aria-label="How to match title"]`, "prefix")
		s.write("[name=year]", "1900"+kb.Enter)
		s.see(titles, "Warbreaker")

		// The form comes back from the address.
		s.do(chromedp.Reload())
		s.choose("[name=classic]", "true")
		s.press("#search", "")
		s.see(".empty strong", "No document matches")
		s.equal("location.search", "?title.prefix=war&year.gte=1900&classic.eq=true&sort=-year")

		s.press("#clear", "")
		s.choose("#sort", "-year")
		s.choose(`[aria-label="How to match language"]`, "in")
		s.write("[name=language]", "pol, rus"+kb.Enter)
		s.see(titles, "<i>Solaris</i> | War and Peace")

		s.write("[name=year]", "soon"+kb.Enter)
		s.see(in("Results", "[role=alert]"), "…year…")
	})
}

// push delivers a score as Pub/Sub would. One for a missing board becomes a dead letter.
func (s *site) push(id, board string) {
	s.t.Helper()
	s.check(s.Deliver(s.t.Context(), pipeline.Message{
		ID:         id,
		Data:       fmt.Appendf(nil, `{"board":%q,"player":%q,"name":"<b>Żo</b>","score":7}`, board, id),
		Attributes: map[string]string{"ce-specversion": "1.0", "ce-type": events.TypeScore, "ce-source": "/match", "ce-id": id},
	}))
}

func TestDeadLetters(t *testing.T) {
	const letters = "tbody .event bdi:first-child"
	onBoth(t, keyless, func(s *site) {
		s.push("m1", "typo")
		s.push("m2", "arena")
		s.push("m3", "arena")
		s.open("/console/health")
		s.see(in("Dead letters", "strong"), "3")
		s.press("main a", "See them")
		s.see(letters, "m3 | m2 | m1")
		s.press("td button", "Retry")
		s.see("[role=alert]", `Still rejected: unknown board "arena"…`)

		s.putBoard("arena", api.BoardConfig{})
		s.press("td button", "Retry")
		s.see("#toast", "Retried. Outcome: applied.")
		s.see(letters, "m2 | m1")
		s.press("#retry-all", "")
		s.confirm("Retry all")
		s.see("#toast", "1 settled, 1 still rejected.")
		s.see(letters, "m1")

		s.press("td a", "")
		s.see(in("Data", "pre"), `{"board":"typo","player":"m1","name":"<b>Żo</b>","score":7}`)
		s.press("button", "Discard")
		s.confirm("Discard")
		s.see(".empty strong", "No dead letters")
		s.open("/console/boards/arena")
		s.see(".standings .id", "m2 | m3")

		s.press("nav a", "Health")
		s.see(".bars", "Rejected … Applied 2…")
		s.press("#recount", "")
		s.see(in("Recount", "[role=status]"), "Checked … records: everything agrees.")
	})
}

func TestFailuresAreExplained(t *testing.T) {
	s := onEmbedded(t, keyless)
	s.fillArena(3)
	for path, want := range map[string]string{
		"/console/boards/typo":              `…unknown board "typo"…`,
		"/console/boards/arena?period=soon": "…soon…",
		"/console/collections/typo":         "…typo…",
		"/console/nowhere":                  "The console has no page at this address.",
	} {
		s.open(path)
		s.see("[role=alert]", want)
	}
	s.open("/console/boards/arena?from=50")
	s.see(".empty", "This is past the end The table has 3 players.")

	s.down.Store(true)
	s.press("nav a", "Boards")
	s.see("[role=alert]", "The server answered with status 502.")
	s.down.Store(false)
	s.press("button", "Try again")
	s.see(".tile h2", "arena")
}

func TestEveryViewFitsAPhone(t *testing.T) {
	s := onEmbedded(t, keyless)
	s.fillArena(3)
	s.fillBooks()
	s.push("m1", "typo")
	s.send(score("3f2b8c1e-7a44-4d0e-9c55-0b1f6f6e2a91", "AVeryLongNameWithoutAnyPlaceToBreakItAtAll", 9_000_000_000))
	s.do(chromedp.EmulateViewport(360, 740))
	for _, path := range []string{
		"/", "/console/boards/arena", "/console/boards/arena/settings", "/console/boards/arena/embed", "/console/new-board",
		"/console/players?name=a&board=arena", "/console/player?id=3f2b8c1e-7a44-4d0e-9c55-0b1f6f6e2a91", "/console/collections",
		"/console/collections/books", "/console/health", "/console/dead-letters", "/console/audit", "/embed/arena",
	} {
		s.open(path)
		s.equal(`Boolean(document.querySelector("main:not([aria-busy]) :is(.card, li)"))`, "true")
		s.equal(`[document.documentElement, ...document.querySelectorAll(".scroll")].some((e) => e.scrollWidth > e.clientWidth)`, "false")
	}
}
