//go:build unix

package main

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// server is a process that the benchmark has started.
type server struct {
	cmd    *exec.Cmd
	output bytes.Buffer
	exited chan struct{}
}

func freeAddress() (host, port string, err error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", "", err
	}
	defer listener.Close()
	return net.SplitHostPort(listener.Addr().String())
}

// start runs a server, and waits until ready succeeds.
func (s *system) start(ctx context.Context, cmd *exec.Cmd, ready func() error) error {
	started := &server{cmd: cmd, exited: make(chan struct{})}
	cmd.Stdout, cmd.Stderr = &started.output, &started.output
	if err := cmd.Start(); err != nil {
		return err
	}
	go func() {
		_ = cmd.Wait() // Its output says more than its status.
		close(started.exited)
	}()
	s.servers = append(s.servers, started)
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	for {
		err := ready()
		if err == nil {
			return nil
		}
		select {
		case <-started.exited:
			return fmt.Errorf("%s ended: %s", cmd.Path, started.output.Bytes())
		case <-ctx.Done():
			return fmt.Errorf("%s is not ready: %w", cmd.Path, err)
		case <-time.After(50 * time.Millisecond):
		}
	}
}

func (s *server) stop() {
	_ = s.cmd.Process.Signal(os.Interrupt) // It may have ended already.
	select {
	case <-s.exited:
	case <-time.After(30 * time.Second):
		_ = s.cmd.Process.Kill()
		<-s.exited
	}
}

func listening(address string) func() error {
	return func() error {
		conn, err := net.Dial("tcp", address)
		if err != nil {
			return err
		}
		return conn.Close()
	}
}

// procFile is empty where there is no /proc, so the figures from it are zero there.
func procFile(pid, name string) string {
	content, _ := os.ReadFile(filepath.Join("/proc", pid, name))
	return string(content)
}

func (s *server) family() (pid string, children []string) {
	pid = strconv.Itoa(s.cmd.Process.Pid)
	return pid, strings.Fields(procFile(pid, "task/"+pid+"/children"))
}

func kilobytes(text, field string) int64 {
	match := regexp.MustCompile(`(?m)^` + field + `:\s+(\d+) kB`).FindStringSubmatch(text)
	if match == nil {
		return 0
	}
	n, _ := strconv.ParseInt(match[1], 10, 64)
	return n << 10
}

// peakMemory adds up each server's peak resident size or, if that is more, the
// proportional sizes of it and its children, which share memory.
func peakMemory(servers []*server) (total int64) {
	for _, s := range servers {
		pid, children := s.family()
		var shared int64
		for _, member := range append(children, pid) {
			shared += kilobytes(procFile(member, "smaps_rollup"), "Pss")
		}
		total += max(shared, kilobytes(procFile(pid, "status"), "VmHWM"))
	}
	return total
}

// cpuTime adds up the time of the servers and of their children, running or ended.
func cpuTime(servers []*server) (total time.Duration) {
	for _, s := range servers {
		pid, children := s.family()
		for _, member := range append(children, pid) {
			_, afterName, _ := strings.Cut(procFile(member, "stat"), ") ")
			if fields := strings.Fields(afterName); len(fields) > 14 {
				for _, field := range fields[11:15] {
					ticks, _ := strconv.Atoi(field)
					total += time.Duration(ticks) * 10 * time.Millisecond
				}
			}
		}
	}
	return total
}

func folderSize(dir string) (size int64, err error) {
	err = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if info, err := entry.Info(); err == nil { // A compaction may have just removed it.
			size += info.Size()
		}
		return nil
	})
	return size, err
}
