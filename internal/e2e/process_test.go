package e2e

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/scorerank/scorerank/api"
	"github.com/scorerank/scorerank/client"
	"github.com/scorerank/scorerank/emulator/emulatortest"
	"github.com/scorerank/scorerank/events"
)

var binary = flag.String("binary", "", "a built scorerank to test, instead of building one")

func TestMain(m *testing.M) {
	flag.Parse()
	if *binary == "" {
		dir, err := os.MkdirTemp("", "scorerank-e2e-")
		if err != nil {
			panic(err)
		}
		defer os.RemoveAll(dir)
		*binary = filepath.Join(dir, "scorerank")
		if output, err := exec.Command("go", "build", "-o", *binary, "../../cmd/scorerank").CombinedOutput(); err != nil {
			panic(fmt.Sprintf("building the binary: %v\n%s", err, output))
		}
	}
	emulatortest.Main(m)
}

// process is one run of the binary.
type process struct {
	t      testing.TB
	cmd    *exec.Cmd
	exited chan struct{}

	mu     sync.Mutex
	output bytes.Buffer
}

func (p *process) Write(b []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.output.Write(b)
}

func (p *process) log() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.output.String()
}

func launch(t testing.TB, env []string, args ...string) *process {
	t.Helper()
	p := &process{t: t, cmd: exec.Command(*binary, args...), exited: make(chan struct{})}
	inherited := slices.DeleteFunc(os.Environ(), func(setting string) bool { return strings.HasPrefix(setting, "SCORERANK_") })
	p.cmd.Env, p.cmd.Dir, p.cmd.Stdout, p.cmd.Stderr = slices.Concat(inherited, env), t.TempDir(), p, p
	must(t, p.cmd.Start())
	go func() {
		defer close(p.exited)
		_ = p.cmd.Wait() // Tests read the exit code.
	}()
	t.Cleanup(func() {
		p.kill()
		if log := p.log(); t.Failed() {
			t.Logf("the end of the output of %v:\n%s", args, log[max(0, len(log)-2000):])
		}
	})
	return p
}

func (p *process) kill() {
	_ = p.cmd.Process.Kill() // It may have ended already.
	<-p.exited
}

func (p *process) exitCode(within time.Duration) int {
	p.t.Helper()
	select {
	case <-p.exited:
	case <-time.After(within):
		p.t.Fatalf("the process still runs after %v", within)
	}
	return p.cmd.ProcessState.ExitCode()
}

// terminate holds the process to Cloud Run's contract.
func (p *process) terminate() {
	p.t.Helper()
	must(p.t, p.cmd.Process.Signal(syscall.SIGTERM))
	equal(p.t, "exit code after SIGTERM", p.exitCode(10*time.Second), 0)
}

type server struct {
	*process
	*client.Client
	url string
}

var listening = regexp.MustCompile(`listening.*(http://127\.0\.0\.1:\d+)\D`)

func serve(t testing.TB, env []string, args ...string) *server {
	t.Helper()
	s := &server{process: launch(t, env, append([]string{"serve", "--listen", "127.0.0.1:0"}, args...)...)}
	eventually(t, "the server to listen", func() bool {
		select {
		case <-s.exited:
			t.Fatal("the server ended")
		default:
		}
		if match := listening.FindStringSubmatch(s.log()); match != nil {
			s.url = match[1]
		}
		return s.url != ""
	})
	var err error
	s.Client, err = client.New(s.url, client.Options{Attempts: 1})
	must(t, err)
	must(t, s.Health(t.Context()))
	return s
}

func (s *server) putBoard(config api.BoardConfig) {
	s.t.Helper()
	_, err := s.PutBoard(s.t.Context(), "arena", config)
	must(s.t, err)
}

func (s *server) scores() map[string]int64 {
	s.t.Helper()
	scores := make(map[string]int64)
	for entry, err := range s.Export(s.t.Context(), api.Table{Board: "arena"}) {
		must(s.t, err)
		scores[entry.Player], err = entry.Score.Scaled(0)
		must(s.t, err)
	}
	return scores
}

func (s *server) status() api.Status {
	s.t.Helper()
	status, err := s.Status(s.t.Context())
	must(s.t, err)
	return status
}

func (s *server) verify() {
	s.t.Helper()
	command := launch(s.t, nil, "verify", "--url", s.url)
	equal(s.t, "exit code of verify", command.exitCode(patience), 0)
}

func score(id, player string, points int64) events.Event {
	return events.Event{Source: "/e2e", ID: id, Data: events.Score{Board: "arena", Player: player, Score: events.Int(points)}}
}

// patience outlasts the minute for which Datastore keeps a dead writer's locks.
const patience = 3 * time.Minute

func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	start := time.Now()
	for asked := start; !holds(); asked = time.Now() {
		if time.Since(start) > patience {
			t.Fatalf("gave up waiting for %s", what)
		}
		// A question that is slow to answer takes the emulator's time from the work.
		time.Sleep(min(max(time.Millisecond+time.Since(start)/20, time.Since(asked)), 250*time.Millisecond))
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("%s (-want +got):\n%s", what, diff)
	}
}
