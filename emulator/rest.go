package emulator

import (
	"bytes"
	"runtime"
	"slices"
)

// waits are how a stack dump begins the state of a goroutine that cannot go on
// by itself. Any other is running, about to, or held up by the collector.
var waits = []string{"chan ", "select", "sync.", "sleep", "IO wait", "syscall", "coroutine", "finalizer wait", "cleanup wait"}

// atRest says whether every other goroutine is waiting. The dump stops the
// world, so it shows them all at one instant.
func atRest() bool {
	dump := make([]byte, 1<<17)
	for {
		if n := runtime.Stack(dump, true); n < len(dump) {
			dump = dump[:n]
			break
		}
		dump = make([]byte, 4*len(dump))
	}
	// The first goroutine is this one.
	for _, goroutine := range bytes.Split(dump, []byte("\n\ngoroutine "))[1:] {
		_, state, _ := bytes.Cut(goroutine, []byte("["))
		if !slices.ContainsFunc(waits, func(wait string) bool { return bytes.HasPrefix(state, []byte(wait)) }) {
			return false
		}
	}
	return true
}
