// Package fullsize keeps make test quick: its dearest repeats of a check are left to make test-full.
package fullsize

import (
	"os"
	"testing"
)

// Wanted says whether tests should run at their full size.
func Wanted() bool { return os.Getenv("SCORERANK_FULL_TESTS") != "" }

// Need skips a test unless they should.
func Need(t *testing.T) {
	t.Helper()
	if !Wanted() {
		t.Skip("it repeats another test at more cost; make test-full runs it")
	}
}
