package client_test

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/scorerank/scorerank/api"
	"github.com/scorerank/scorerank/client"
)

// streamsOf answers each request with the next of some streams.
type streamsOf []func(*io.PipeWriter)

func (s *streamsOf) RoundTrip(*http.Request) (*http.Response, error) {
	body, writer := io.Pipe()
	go (*s)[0](writer)
	*s = (*s)[1:]
	return &http.Response{StatusCode: http.StatusOK, Body: body}, nil
}

func TestAWatchGoesOnAtOnceAfterAnEndAndSoonAfterASilence(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		page := func(w io.Writer, total int) { fmt.Fprintf(w, "data: {\"total\":%d}\n\n", total) }
		c, err := client.New("http://scorerank.test", client.Options{HTTPClient: &http.Client{Transport: &streamsOf{
			func(w *io.PipeWriter) {
				page(w, 1)
				for range 4 {
					time.Sleep(15 * time.Second)
					fmt.Fprint(w, ":\n\n")
				}
				w.Close()
			},
			func(w *io.PipeWriter) { page(w, 1); page(w, 2) },
			func(w *io.PipeWriter) { page(w, 3) },
		}}})
		if err != nil {
			t.Fatal(err)
		}
		var seen []string
		start := time.Now()
		for page, err := range c.Watch(t.Context(), api.Table{Board: "b"}, 0) {
			if seen = append(seen, fmt.Sprint(page.Total, " at ", time.Since(start))); err != nil || page.Total == 3 {
				break
			}
		}
		if want := []string{"1 at 0s", "2 at 1m0s", "3 at 1m45s"}; !slices.Equal(seen, want) {
			t.Errorf("saw %q, want %q", seen, want)
		}
	})
}
