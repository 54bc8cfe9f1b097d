package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/scorerank/scorerank/client"
	"github.com/scorerank/scorerank/emulator"
)

const (
	startLimit = time.Minute
	drainLimit = 10 * time.Second
)

// demoStack is the processes of a demo. Each server is this program's own serve command.
type demoStack struct {
	folder string
	far    bool
	// emulators is nil if the server is embedded. It is then its own worker.
	emulators *emulators
	api       *demoServer
	workers   []*demoServer
	started   []*demoServer
}

type demoServer struct {
	url    string
	client *client.Client
	stop   context.CancelFunc
	ended  chan struct{}
}

func startDemoStack(ctx context.Context, listen string, cloud, far bool) (*demoStack, error) {
	folder, err := os.MkdirTemp("", "scorerank-demo-")
	if err != nil {
		return nil, err
	}
	s := &demoStack{folder: folder, far: far}
	start := s.startEmbedded
	if cloud {
		start = s.startCloud
	}
	if err := start(ctx, listen); err != nil {
		s.stop()
		return nil, err
	}
	return s, nil
}

func (s *demoStack) startEmbedded(ctx context.Context, listen string) (err error) {
	s.api, err = s.serve(ctx, "server", "--listen", listen, "--data", filepath.Join(s.folder, "data"))
	s.workers = []*demoServer{s.api}
	return err
}

func (s *demoStack) startCloud(ctx context.Context, listen string) (err error) {
	note("Starting the emulators, an api and two workers.")
	if s.emulators, err = startEmulators(ctx, emulator.Options{}, emulator.Options{}); err != nil {
		return err
	}
	if s.far {
		if err := s.emulators.moveAway(); err != nil {
			return err
		}
	}
	if s.api, err = s.serve(ctx, "api", "--listen", listen, "--project", "demo", "--role", "api"); err != nil {
		return err
	}
	for _, name := range []string{"worker-1", "worker-2"} {
		worker, err := s.serve(ctx, name, "--listen", "127.0.0.1:0", "--project", "demo", "--role", "worker", "--delivery", "pull")
		if err != nil {
			return err
		}
		s.workers = append(s.workers, worker)
	}
	return nil
}

// environment leaves out the user's settings, which are for a real server.
func (s *demoStack) environment() []string {
	variables := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		return strings.HasPrefix(variable, "SCORERANK_") || strings.HasPrefix(variable, "GOOGLE_") || strings.HasPrefix(variable, "K_SERVICE=")
	})
	if s.emulators != nil {
		variables = append(variables, s.emulators.environment()...)
	}
	return variables
}

// serve starts a server, and returns once it listens.
func (s *demoStack) serve(ctx context.Context, name string, flags ...string) (*demoServer, error) {
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	log, err := os.Create(filepath.Join(s.folder, name+".log"))
	if err != nil {
		return nil, err
	}
	defer log.Close()
	life, stop := context.WithCancel(context.WithoutCancel(ctx))
	command := exec.CommandContext(life, program, append([]string{"serve"}, flags...)...)
	command.Dir, command.Env, command.Stdout, command.Stderr = s.folder, s.environment(), log, log
	command.Cancel, command.WaitDelay = func() error { return interrupt(command.Process) }, drainLimit
	endWithParent(command)
	if err := command.Start(); err != nil {
		stop()
		return nil, err
	}
	server := &demoServer{stop: stop, ended: make(chan struct{})}
	s.started = append(s.started, server)
	go func() {
		_ = command.Wait() // The log says why it ended.
		close(server.ended)
	}()
	if server.url, err = server.awaitAddress(ctx, log.Name()); err != nil {
		return nil, fmt.Errorf("starting the %s: %w", name, err)
	}
	server.client, err = client.New(server.url, client.Options{})
	return server, err
}

func interrupt(process *os.Process) error {
	if process.Signal(os.Interrupt) != nil {
		return process.Kill() // Windows cannot send an interrupt.
	}
	return nil
}

var loggedAddress = regexp.MustCompile(`(http://[^\s"]+:\d+)\D`)

func (s *demoServer) awaitAddress(ctx context.Context, logPath string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, startLimit)
	defer cancel()
	for ended := false; ; {
		log, err := os.ReadFile(logPath)
		if err != nil {
			return "", err
		}
		if ended {
			return "", fmt.Errorf("it stopped, and said:\n%s", strings.TrimSpace(string(log)))
		}
		if found := loggedAddress.FindSubmatch(log); found != nil {
			return string(found[1]), nil
		}
		select {
		case <-ctx.Done():
			return "", context.Cause(ctx)
		case <-s.ended:
			ended = true
		case <-time.After(20 * time.Millisecond):
		}
	}
}

func (s *demoStack) stop() {
	for _, server := range s.started {
		server.stop()
	}
	for _, server := range s.started {
		<-server.ended
	}
	if s.emulators != nil {
		s.emulators.stop()
	}
	os.RemoveAll(s.folder)
}
