package importer_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/scorerank/scorerank/api"
	"github.com/scorerank/scorerank/client"
	"github.com/scorerank/scorerank/cmd/scorerank/internal/importer"
	"github.com/scorerank/scorerank/events"
)

// recorder stands where the server would, to show which events a file becomes.
// The scripts of cmd/scorerank import into a real one.
type recorder struct {
	// config is the board's config or the collection's schema. If empty, there is none.
	config string
	// discard keeps a benchmark's events out of memory.
	discard bool
	events  []events.Event
	notes   []string
	badRows []string
}

func (r *recorder) Note(text string) { r.notes = append(r.notes, text) }

func (r *recorder) BadRow(line int, cause string) {
	r.badRows = append(r.badRows, fmt.Sprintf("line %d: %s", line, cause))
}

func (*recorder) Progress(int, int) {}

func (r *recorder) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	body, _ := io.ReadAll(request.Body)
	switch {
	case request.Method == http.MethodPost:
		batch, err := events.DecodeBatch(body)
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		var answer api.Results
		for _, event := range batch {
			answer.Results = append(answer.Results, api.Result{ID: event.ID, Outcome: events.Applied})
		}
		if !r.discard {
			r.events = append(r.events, batch...)
		}
		_ = json.NewEncoder(w).Encode(answer)
	case request.Method == http.MethodPut:
		r.config = string(body)
		fmt.Fprint(w, r.config)
	case r.config == "":
		http.NotFound(w, request)
	case strings.HasPrefix(request.URL.Path, "/v1/collections/"):
		fmt.Fprintf(w, `{"config":%s}`, r.config)
	default:
		fmt.Fprint(w, r.config)
	}
}

func (r *recorder) client(t testing.TB) *client.Client {
	server := httptest.NewServer(r)
	t.Cleanup(server.Close)
	c, err := client.New(server.URL, client.Options{Attempts: 1, BatchEvents: importer.BatchRows})
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func run(t *testing.T, config, file string, options importer.Options) (*recorder, error) {
	t.Helper()
	r := &recorder{config: config}
	_, err := importer.Run(t.Context(), r.client(t), strings.NewReader(file), options, r)
	return r, err
}

func mustRun(t *testing.T, config, file string, options importer.Options) *recorder {
	t.Helper()
	r, err := run(t, config, file, options)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// scores returns each event as player=score.
func (r *recorder) scores() string {
	var pairs []string
	for _, event := range r.events {
		score := event.Data.(events.Score)
		pairs = append(pairs, score.Player+"="+string(score.Score))
	}
	return strings.Join(pairs, " ")
}

func toBoard() importer.Options {
	return importer.Options{Board: "arena", Columns: importer.Columns{Player: "player", Score: "score"}}
}

func toBoardWithTime() importer.Options {
	options := toBoard()
	options.Columns.Time = "when"
	return options
}
