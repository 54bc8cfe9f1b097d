package e2e

import (
	"bytes"
	"flag"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/scorerank/scorerank/api"
	"github.com/scorerank/scorerank/emulator/emulatortest"
	"github.com/scorerank/scorerank/store/postgres/postgrestest"
)

var whole = flag.Bool("whole", false, "move the whole baseball file between stores, not a part")

// battingPart returns a file of the baseball rows of those players whose id has a prefix.
func battingPart(t *testing.T, prefix string) (path string, rows int) {
	text, err := os.ReadFile("../../../shared/data/baseball_batting.csv")
	if err != nil {
		t.Skipf("needs the Lahman batting table: %v", err)
	}
	var part bytes.Buffer
	for line := range bytes.Lines(text) {
		if part.Len() == 0 || bytes.HasPrefix(line, []byte(prefix)) {
			part.Write(line)
			rows++
		}
	}
	path = filepath.Join(t.TempDir(), "batting.csv")
	must(t, os.WriteFile(path, part.Bytes(), 0o600))
	return path, rows - 1
}

// mover takes one game from store to store.
type mover struct {
	t         *testing.T
	env       []string
	file      string
	rows      int
	server    *server
	questions []string
	answers   []string
}

func (m *mover) run(status int, args ...string) string {
	m.t.Helper()
	command := launch(m.t, m.env, args...)
	equal(m.t, fmt.Sprint("exit code of ", args), command.exitCode(4*patience), status)
	return command.log()
}

func (m *mover) importScores() string {
	return m.run(0, "import", m.file, "--url", m.server.url, "--board", "arena",
		"--player", "player_id", "--name", "name", "--score", "home_runs", "--time", "year", "--id", "event_id", "--attribute", "country", "--backfill")
}

func newMover(t *testing.T, prefix string, env ...string) *mover {
	m := &mover{t: t, env: env}
	m.file, m.rows = battingPart(t, prefix)
	s := serve(t, nil, "--data", t.TempDir())
	m.server = s
	s.putBoard(api.BoardConfig{Operator: "sum", Periods: []string{"all", "yearly"}, Segments: []string{"country"}})
	m.importScores()
	must(t, s.PutCollection(t.Context(), "seasons", []byte(`{"fields": {"name": {"type": "text", "match": ["contains"]}, "home_runs": {"type": "number"}}, "sorts": ["home_runs"]}`)))
	m.run(0, "import", m.file, "--url", s.url, "--collection", "seasons", "--id", "event_id")

	for event, err := range s.History(t.Context(), "bondsba01", "arena") {
		must(t, err)
		_, err = s.Void(t.Context(), api.VoidRequest{Player: "bondsba01", Board: "arena", Source: event.Source, ID: event.ID})
		must(t, err)
		break
	}
	ban, err := s.Ban(t.Context(), "bondsbo01")
	must(t, err)
	_, err = s.Await(t.Context(), ban)
	must(t, err)
	first, err := s.Entries(t.Context(), api.EntriesQuery{Table: api.Table{Board: "arena"}, Limit: 1})
	must(t, err)
	m.questions = []string{
		"boards", "boards/arena/export", "boards/arena/export?period=2001", "boards/arena/export?segment=country:USA",
		"boards/arena/export?period=2001&segment=country:USA", "boards/arena/periods", "boards/arena/segments",
		"boards/arena/rank?player=bondsba01", "boards/arena/entries?limit=3&cursor=" + first.Next,
		"players/history?board=arena&player=bondsba01", "players/standings?player=bondsba01", "players/standings?player=bondsbo01",
		"players/search?name.contains=bond", "actions", "collections", "collections/seasons/search?name.contains=bond&home_runs.gt=30",
	}
	m.answers = m.ask()
	return m
}

func (m *mover) ask() (answers []string) {
	for _, question := range m.questions {
		response, err := http.Get(m.server.url + "/v1/" + question)
		must(m.t, err)
		body, err := io.ReadAll(response.Body)
		response.Body.Close()
		must(m.t, err)
		equal(m.t, question+" "+string(body[:min(200, len(body))]), response.StatusCode, http.StatusOK)
		answers = append(answers, string(body))
	}
	return answers
}

// leave backs the store up, and stops its server.
func (m *mover) leave() (file string) {
	file = filepath.Join(m.t.TempDir(), "backup")
	m.run(0, "backup", file, "--url", m.server.url)
	m.server.terminate()
	return file
}

// arrive restores a backup, and checks the server that starts on it.
func (m *mover) arrive(file string, place ...string) {
	restore := append([]string{"restore", file}, place...)
	m.run(0, restore...)
	if said := m.run(1, restore...); !strings.Contains(said, "not empty") {
		m.t.Errorf("a second restore said %q", said)
	}
	m.server = serve(m.t, m.env, place...)
	equal(m.t, "the answers", m.ask(), m.answers)
	if said := m.importScores(); !strings.Contains(strings.ReplaceAll(said, ",", ""), fmt.Sprintf("rows: %d duplicate", m.rows)) {
		m.t.Errorf("sending the %d rows again gave %q", m.rows, said)
	}
	equal(m.t, "the answers after a redelivery", m.ask(), m.answers)
	m.server.verify()
}

func TestAGameMovesThroughPostgreSQL(t *testing.T) {
	prefix := "bo"
	if *whole {
		prefix = ""
	}
	url := postgrestest.Schema(t)
	m := newMover(t, prefix)
	file := m.leave()

	content, err := os.ReadFile(file)
	must(t, err)
	must(t, os.WriteFile(file+".cut", content[:len(content)*9/10], 0o600))
	if said := m.run(1, "restore", file+".cut", "--postgres", url); !strings.Contains(said, "not a whole scorerank backup") {
		t.Errorf("a cut file gave %q", said)
	}
	killMidway(t, file, url)
	if said := m.run(1, "serve", "--listen", "127.0.0.1:0", "--postgres", url); !strings.Contains(said, "restore again") {
		t.Errorf("half a restore gave %q", said)
	}
	m.arrive(file, "--postgres", url)
	m.arrive(m.leave(), "--data", t.TempDir())
}

// killMidway kills a restore while a trigger holds up its commit of the players.
func killMidway(t *testing.T, file, url string) {
	launch(t, nil, "backup", file+".none", "--postgres", url).exitCode(patience) // It makes the tables, and finds no store.
	postgrestest.Exec(t, url,
		`CREATE FUNCTION hold() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN PERFORM pg_advisory_xact_lock(7); RETURN NEW; END $$`,
		`CREATE TRIGGER hold BEFORE INSERT ON scorerank_records FOR EACH ROW WHEN (NEW.key LIKE 'Player%') EXECUTE FUNCTION hold()`)
	conn, err := pgx.Connect(t.Context(), url)
	must(t, err)
	defer conn.Close(t.Context())
	_, err = conn.Exec(t.Context(), "SELECT pg_advisory_lock(7)")
	must(t, err)
	restore := launch(t, nil, "restore", file, "--postgres", url)
	postgrestest.Await(t, url, "EXISTS (SELECT FROM pg_locks WHERE NOT granted) AND count(*) > 1 FROM scorerank_records")
	restore.kill()
}

func TestAGameMovesThroughDatastore(t *testing.T) {
	m := newMover(t, "bondsb", "PUBSUB_EMULATOR_HOST="+emulatortest.PubSub(t), "DATASTORE_EMULATOR_HOST="+emulatortest.Datastore(t))
	project := emulatortest.Project(t)
	m.arrive(m.leave(), "--project", project)
	file := m.leave()
	m.run(0, "backup", file+".stopped", "--project", project, "--stopped")
	m.arrive(file, "--postgres", postgrestest.Schema(t))
	m.arrive(file+".stopped", "--data", t.TempDir())
}
