package console_test

import (
	"context"
	"errors"
	"os"
	"slices"
	"sync"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
)

func startChromium(b *browser, path, proxy string) error {
	options := append(slices.Clone(chromedp.DefaultExecAllocatorOptions[:]),
		chromedp.ExecPath(path), chromedp.DisableGPU, chromedp.WindowSize(1100, 700),
		chromedp.ProxyServer(proxy), chromedp.IgnoreCertErrors,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		// The last ones are pages of the browser's own, which it would load for each window.
		chromedp.Flag("disable-features", "Translate,BlinkGenPropertyTrees,WebUIOmniboxPopup,WebUIOmniboxAimPopup,PreloadTopChromeWebUI"),
		chromedp.Flag("force-prefers-reduced-motion", true), chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	allocator, stop := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, cancel := chromedp.NewContext(allocator)
	b.stop = append(b.stop, stop, cancel)
	if err := chromedp.Do(ctx); err != nil {
		return err
	}
	b.open = func(t *testing.T) window { return openChromium(ctx, t) }
	return nil
}

type chromiumWindow struct{ ctx context.Context }

func openChromium(browser context.Context, t *testing.T) window {
	ctx, cancel := chromedp.NewContext(browser)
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
	w := chromiumWindow{ctx}
	if err := w.do(chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
		_, err := chromedp.Call(ctx, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: "(" + preload + ")()"})
		return err
	})); err != nil {
		t.Fatal(err)
	}
	return w
}

func (w chromiumWindow) do(step chromedp.Action[chromedp.Void]) error {
	ctx, cancel := context.WithTimeout(w.ctx, patience)
	defer cancel()
	return chromedp.Do(ctx, step)
}

func (w chromiumWindow) navigate(url string) error  { return w.do(chromedp.Navigate(url)) }
func (w chromiumWindow) sendKeys(keys string) error { return w.do(chromedp.KeyEvent(keys)) }

func (w chromiumWindow) evaluate(expression string) (string, error) {
	ctx, cancel := context.WithTimeout(w.ctx, patience)
	defer cancel()
	return chromedp.Run(ctx, chromedp.Evaluate[string](expression))
}

func (w chromiumWindow) insert(text string) error {
	return w.do(chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
		_, err := chromedp.Call(ctx, input.InsertText, input.InsertTextParams{Text: text})
		return err
	}))
}

// click makes the nth click of a series.
func (w chromiumWindow) click(x, y float64, n int) error {
	return w.do(chromedp.MouseClickXY(x, y, chromedp.ClickCount(n)))
}

func (w chromiumWindow) resize(width, height int) error {
	return w.do(chromedp.EmulateViewport(int64(width), int64(height)))
}

// moveTo gives the tab a time zone, and American dates.
func (w chromiumWindow) moveTo(zone string) error {
	return w.do(chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
		_, zoneErr := chromedp.Call(ctx, emulation.SetTimezoneOverride, emulation.SetTimezoneOverrideParams{TimezoneID: zone})
		_, localeErr := chromedp.Call(ctx, emulation.SetLocaleOverride, emulation.SetLocaleOverrideParams{Locale: "en-US"})
		return errors.Join(zoneErr, localeErr)
	}))
}
