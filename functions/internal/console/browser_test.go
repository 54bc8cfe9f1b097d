package console_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/scorerank/scorerank/emulator/emulatortest"
)

// Keys that type no text.
const (
	enter      = kb.Enter
	tabKey     = kb.Tab
	escape     = kb.Escape
	arrowRight = kb.ArrowRight
)

// window is what the tests need of a browser's tab.
type window interface {
	navigate(url string) error
	// evaluate takes a JavaScript expression whose value is a string.
	evaluate(expression string) (string, error)
	sendKeys(keys string) error
	// insert pastes a text over the selection.
	insert(text string) error
}

// browser is started by the first test that needs it, and shared by the rest.
type browser struct {
	program string
	// start gets a proxy that refuses everything, for all but loopback addresses.
	start func(b *browser, path, proxy string) error
	// open fails the test on any script error or breach of the Content-Security-Policy.
	open func(t *testing.T) window
	stop []func()
}

var (
	chromium = &browser{program: "chromium", start: startChromium}
	firefox  = &browser{program: "firefox-esr", start: startFirefox}
	browsers = []*browser{chromium, firefox}
)

// preload runs before each page's own scripts. With hurry, a test need not wait for the page's timers,
// and a message with a selector reads a frame from another origin.
const preload = `() => {
	const [set, clear, pending] = [setTimeout, clearTimeout, new Map()];
	let [skipped, hurried, gap] = [0, 0, 100];
	window.clearTimeout = (id) => (pending.delete(id), clear(id));
	window.setTimeout = (job, delay) => {
		const fire = () => (clearTimeout(id), job());
		const id = set(fire, delay);
		pending.set(id, {fire, due: performance.now() + skipped + delay});
		return id;
	};
	// It skips to the next timer, and leaves a request ever more real time to be answered.
	window.hurry = () => {
		const [next] = [...pending.values()].sort((a, b) => a.due - b.due);
		if (!next || performance.now() < hurried + gap) return;
		gap *= 1.1;
		hurried = performance.now();
		skipped = Math.max(skipped, next.due - hurried);
		next.fire();
	};
	if (window !== top) onmessage = ({data}) => top.postMessage(document.querySelector(data)?.textContent, "*");
}`

func TestMain(m *testing.M) {
	emulatortest.Main(m)
	for _, b := range browsers {
		for i := range b.stop {
			b.stop[len(b.stop)-1-i]()
		}
	}
}

func (b *browser) need(t *testing.T) {
	t.Helper()
	if b.open != nil {
		return
	}
	path, err := exec.LookPath(b.program)
	if err != nil && os.Getenv("SCORERANK_REQUIRE_EMULATORS") != "" {
		t.Fatal(err)
	} else if err != nil {
		t.Skipf("%s is not on PATH; install it to run its browser tests", b.program)
	}
	proxy := httptest.NewServer(http.NotFoundHandler())
	b.stop = append(b.stop, proxy.Close)
	if err := b.start(b, path, proxy.Listener.Addr().String()); err != nil {
		t.Fatalf("starting %s: %v", b.program, err)
	}
}
