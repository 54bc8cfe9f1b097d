package console_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/scorerank/scorerank/api"
	"github.com/scorerank/scorerank/events"
)

func TestSignIn(t *testing.T) {
	const stored = "[sessionStorage.length, localStorage.length]"
	s := onEmbedded(t, keyed)
	s.fillArena(2)
	s.open("/console/boards/arena")
	for key, want := range map[string]string{
		"secret-wrong": "The server does not know that key…",
		"sécret-ключ":  "The server does not know that key…",
		publishKey:     "That key can only send events…",
	} {
		s.signIn(key)
		s.see("[role=alert]", want)
	}
	s.equal(stored, "0,0")

	s.signIn(adminKey)
	s.see(names, "Player 1 | Player 2")
	s.equal(stored, "1,0")
	s.do(chromedp.Reload())
	s.see(names, "Player 1 | Player 2")
	s.send(score("p2", "", 2000))
	s.see(names, "Player 2 | Player 1")

	s.press("#sign-out", "")
	s.see("h1", "Sign in")
	s.equal(stored, "0,0")
	s.tick("[name=remember]")
	s.signIn(adminKey)
	s.see("#session .badge", "admin key")
	s.equal(stored, "0,1")

	s.do(chromedp.Evaluate[chromedp.Void](`localStorage.setItem(localStorage.key(0), "secret-rotated")`), chromedp.Reload())
	s.see(".heading", "Sign in The server no longer accepts your key.")
	// A later test may get the same port, and so the same storage.
	s.do(chromedp.Evaluate[chromedp.Void]("localStorage.clear()"))
}

func TestReadKey(t *testing.T) {
	s := onEmbedded(t, keyed)
	s.fillArena(2)
	s.fillBooks()
	s.putBoard("laps.*", api.BoardConfig{Order: "asc"})
	s.open("/")
	s.signIn(readKey)
	s.see(".heading", "Boards Open")
	s.press(".tile a", "arena")
	s.see("figcaption", "Position 1 has 990")
	s.press(names, "Player 2")
	s.see("h1", "Player 2")
	s.see(in("Standings", "td.score"), "980 | 980")
	s.see("main :is(button, .empty strong)", "This part needs the admin key")

	for _, section := range []string{"Health", "Dead letters", "Audit log"} {
		s.press("nav a", section)
		s.see("nav [aria-current], .empty strong", section+" | This page needs the admin key")
	}
	s.open("/console/boards/laps.monza")
	s.see(".heading p", "Best score · lowest first · all time")
	s.open("/console/collections/books?title.contains=peace")
	s.see("td[data-title=title]", "War and Peace")
}

func TestEmbedWithAKey(t *testing.T) {
	s := onEmbedded(t, keyed)
	s.fillArena(5)
	s.open("/console/boards/arena/embed")
	s.signIn(adminKey)
	s.write("[name=key]", adminKey+kb.Tab)
	s.see("[role=alert]", "That is your admin key…")
	s.write("[name=limit]", "2")
	s.write("[name=key]", readKey)
	s.tick("[name=transparent]")
	path := "/embed/arena?limit=2&background=transparent#key=" + url.QueryEscape(readKey)
	s.equal(`document.getElementById("address").value`, s.url+path)
	s.equal(`document.querySelector("iframe").contentDocument.querySelectorAll("li").length`, "2")

	// The tab is signed in to the console, which the page must not use.
	s.open("/embed/arena")
	s.see(".message", "This board needs a read key…")
	s.open(path)
	s.see("li", "1 Player 1 990 | 2 Player 2 980")
	s.equal("getComputedStyle(document.body).backgroundColor", "rgba(0, 0, 0, 0)")
	s.send(score("p5", "", 5000))
	s.see("li", "1 Player 5 5,000 | 2 Player 1 990")
}

func TestPublicEmbed(t *testing.T) {
	public := keyed
	public.PublicRead = true
	s := onEmbedded(t, public)
	s.putBoard("laps", api.BoardConfig{Order: "asc", Decimals: 3})
	s.open("/embed/laps?title=Fastest&theme=dark")
	s.see("main", "Fastest All time No scores yet")
	s.equal("getComputedStyle(document.body).colorScheme", "dark")
	s.send(events.Score{Board: "laps", Player: "a", Score: "71.5"})
	s.see("li", "1 a 71.5")
	s.send(events.Score{Board: "laps", Player: "b", Score: "71.512"})
	s.see("li", "1 a 71.500 | 2 b 71.512")

	studio := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `<!doctype html><iframe src="%s/embed/laps"></iframe>`, s.url)
	}))
	defer studio.Close()
	s.do(chromedp.Navigate(studio.URL))
	frames, err := chromedp.Run(s.ctx, chromedp.Nodes(chromedp.CSS("iframe")))
	s.check(err)
	s.do(chromedp.WaitVisible(chromedp.CSS("li[data-rank='2']"), chromedp.FromNode(frames[0])))
}
