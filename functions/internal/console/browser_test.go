package console_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/scorerank/scorerank/emulator/emulatortest"
)

// patience bounds each wait. It is long because it only matters when a test fails.
const patience = 45 * time.Second

// tab is a page of the console in headless Chromium.
type tab struct {
	t   *testing.T
	ctx context.Context
	url string
}

// chromium is started by the first test that needs it.
var chromium struct {
	ctx  context.Context
	stop func()
}

func TestMain(m *testing.M) {
	emulatortest.Main(m)
	if chromium.stop != nil {
		chromium.stop()
	}
}

func needChromium(t *testing.T) {
	t.Helper()
	if chromium.ctx != nil {
		return
	}
	path, err := exec.LookPath("chromium")
	if err != nil && os.Getenv("SCORERANK_REQUIRE_EMULATORS") != "" {
		t.Fatal(err)
	} else if err != nil {
		t.Skip("chromium is not on PATH; install it to run the browser tests")
	}
	options := append(slices.Clone(chromedp.DefaultExecAllocatorOptions[:]),
		chromedp.ExecPath(path), chromedp.DisableGPU, chromedp.WindowSize(1100, 700),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("force-prefers-reduced-motion", true), chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	allocator, stop := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, cancel := chromedp.NewContext(allocator)
	chromium.stop = func() {
		cancel()
		stop()
	}
	if err := chromedp.Do(ctx); err != nil {
		t.Fatal(err)
	}
	chromium.ctx = ctx
}

// newTab fails the test on any script error or breach of the Content-Security-Policy.
func newTab(t *testing.T, url string) *tab {
	ctx, cancel := chromedp.NewContext(chromium.ctx)
	messages := chromedp.Console(ctx)
	var listening sync.WaitGroup
	listening.Go(func() {
		for message, err := range messages {
			if err != nil {
				return
			}
			// The browser also logs each 4xx, which some tests ask for.
			if message.IsException() || message.Type == chromedp.ConsoleError && message.Source != "network" {
				t.Errorf("the browser logged %s (%s:%d)", message, message.URL, message.Line+1)
			}
		}
	})
	t.Cleanup(func() {
		cancel()
		listening.Wait()
	})
	return &tab{t: t, ctx: ctx, url: url}
}

func (p *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(p.ctx, patience)
	defer cancel()
	if err := chromedp.Do(ctx, steps...); err != nil {
		p.t.Fatal(err)
	}
}

func (p *tab) open(path string) {
	p.t.Helper()
	p.do(chromedp.Navigate(p.url + path))
}

// call writes a call of a JavaScript function.
func call(function string, args ...string) string {
	list, _ := json.Marshal(args)
	return fmt.Sprintf("(%s)(...%s)", function, list)
}

// until waits for the text of a JavaScript expression to be accepted.
func (p *tab) until(want, expression string, accept func(got string) bool) {
	p.t.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(25 * time.Millisecond) {
		got, err := chromedp.Run(p.ctx, chromedp.Evaluate[string]("String("+expression+")"))
		if err == nil && accept(got) {
			return
		}
		if time.Now().After(deadline) {
			page, _ := chromedp.Run(p.ctx, chromedp.Evaluate[string]("document.body.innerText"))
			p.t.Fatalf("want %s\n got %q (error: %v)\n on this page:\n%s", want, got, err, page)
		}
	}
}

// equal waits for a JavaScript expression to have a value.
func (p *tab) equal(expression, want string) {
	p.t.Helper()
	p.until(fmt.Sprintf("%s = %q", expression, want), expression, func(got string) bool { return got == want })
}

// textOf joins the visible text of what a selector matches with " | ". It waits for the view to load.
const textOf = `(selector) => document.querySelector("main[aria-busy]") ? "loading" :
	[...document.querySelectorAll(selector)].map((e) => e.innerText.replace(/\s+/g, " ").trim()).join(" | ")`

// see waits for the elements of a selector to show some text, in which … stands for anything.
func (p *tab) see(selector, want string) {
	p.t.Helper()
	pattern := regexp.MustCompile("^" + strings.ReplaceAll(regexp.QuoteMeta(want), "…", ".*") + "$")
	p.until(fmt.Sprintf("%q in %s", want, selector), call(textOf, selector), pattern.MatchString)
}

// focus waits for a control with a label, or any if that is empty, and gives it the keyboard.
func (p *tab) focus(selector, label string) {
	p.t.Helper()
	p.until(fmt.Sprintf("focus on %s %q", selector, label), call(`(selector, label) => {
		if (document.querySelector("main[aria-busy]")) return false;
		const control = [...document.querySelectorAll(selector)].find((e) => !label || e.innerText === label);
		control?.focus();
		return document.activeElement === control;
	}`, selector, label), func(got string) bool { return got == "true" })
}

// press uses a link or a button by keyboard, so every test shows that no mouse is needed.
func (p *tab) press(selector, label string) {
	p.t.Helper()
	p.focus(selector, label)
	p.do(chromedp.KeyEvent(kb.Enter))
}

// write replaces the text of a field. An Enter or a Tab at the end is pressed.
func (p *tab) write(selector, keys string) {
	p.t.Helper()
	p.focus(selector, "")
	text := strings.TrimRight(keys, kb.Enter+kb.Tab)
	insert := chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
		_, err := chromedp.Call(ctx, input.InsertText, input.InsertTextParams{Text: text})
		return err
	})
	p.do(chromedp.Evaluate[chromedp.Void]("document.activeElement.select()"), insert, chromedp.KeyEvent(keys[len(text):]))
}

// tick toggles a checkbox.
func (p *tab) tick(selector string) {
	p.t.Helper()
	p.focus(selector, "")
	p.do(chromedp.KeyEvent(" "))
}

func (p *tab) choose(selector, value string) {
	p.t.Helper()
	p.focus(selector, "")
	p.equal(call(`(value) => {
		const picker = document.activeElement;
		picker.value = value;
		picker.dispatchEvent(new Event("change", { bubbles: true }));
		return picker.value;
	}`, value), value)
}

// confirm answers the open dialog, and waits for it to close.
func (p *tab) confirm(verb string) {
	p.t.Helper()
	p.press("dialog button", verb)
	p.see("dialog", "")
}

func (p *tab) signIn(key string) {
	p.t.Helper()
	p.write("#key", key+kb.Enter)
}

// in returns a selector for a part of the card that has a title.
func in(title, selector string) string { return fmt.Sprintf("[aria-label=%q] %s", title, selector) }
