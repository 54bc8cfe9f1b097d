package main

import (
	"context"
	"net/http/httptest"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/scorerank/scorerank/api"
	"github.com/scorerank/scorerank/events"
	"github.com/scorerank/scorerank/functions"
	"github.com/scorerank/scorerank/pipeline"
	"github.com/scorerank/scorerank/store/storetest"
)

func TestTheGameInABrowser(t *testing.T) {
	const secret = "a secret for this test"
	p := pipeline.New(storetest.Backend{}.Open(t), pipeline.Options{})
	handler := functions.New(p, functions.Options{
		Access:      functions.Access{AdminKeys: []string{"admin"}, Players: functions.PlayerIdentity{Secrets: []string{secret}}},
		CORSOrigins: []string{"*"},
	})
	scorerank := httptest.NewServer(handler)
	site := httptest.NewServer(newSite(scorerank.URL, secret))
	t.Cleanup(func() {
		handler.Close()
		scorerank.Close()
		site.Close()
		check(t, p.Close(context.Background()))
	})
	_, err := p.Boards.PutBoard(t.Context(), "one-second", api.BoardConfig{Access: &api.BoardAccess{Read: "public", Write: "player", PerMinute: 1}})
	check(t, err)

	tab := newTab(t)
	check(t, chromedp.Do(tab, chromedp.Navigate(site.URL)))
	see := func(expression, pattern string) {
		t.Helper()
		for want := regexp.MustCompile(pattern); ; time.Sleep(25 * time.Millisecond) {
			if got, err := chromedp.Run(tab, chromedp.Evaluate[string]("String("+expression+")")); want.MatchString(got) {
				return
			} else if tab.Err() != nil {
				t.Fatalf("%s never matched %s: %v", expression, pattern, err)
			}
		}
	}
	const play, text = `(play.click(), play.click(), "played")`, "document.body.innerText"
	see("play.disabled", "false")
	see(`document.getElementById("name").value = "<b>Ada</b>"`, "Ada")
	see(play, "played")
	see(text, `(?s)Your best is \d+, at rank 1\..*Top ten\s+<b>Ada</b>: \d+`)

	rival := events.Event{Source: "/test", ID: "1", Data: events.Score{Board: "one-second", Player: "kenji", Score: "1001"}}
	_, err = p.Submit(t.Context(), []events.Event{rival}, pipeline.SubmitOptions{Wait: true})
	check(t, err)
	see(text, `kenji: 1001\s+<b>Ada</b>`)
	see(play, "played")
	see(text, "not saved: a player may send 1 events a minute")
}

func newTab(t *testing.T) context.Context {
	path, err := exec.LookPath("chromium")
	if err != nil && os.Getenv("SCORERANK_REQUIRE_EMULATORS") == "" {
		t.Skip("chromium is not on PATH; install it to run the browser tests")
	}
	check(t, err)
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, slices.Concat(chromedp.DefaultExecAllocatorOptions[:], []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(path), chromedp.DisableGPU, chromedp.Flag("disable-component-update", true), chromedp.Flag("no-sandbox", os.Geteuid() == 0),
	})...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	return ctx
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
