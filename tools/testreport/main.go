// Command testreport runs go test with its own arguments, and ends by listing
// why tests were skipped, which go test shows only among all the output of -v.
package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "go test:", err)
		os.Exit(1)
	}
}

func run(args []string) error {
	test := exec.Command("go", append([]string{"test", "-json"}, args...)...)
	test.Stderr = os.Stderr
	stream, err := test.StdoutPipe()
	if err != nil {
		return err
	}
	if err := test.Start(); err != nil {
		return err
	}
	err = report(stream, os.Stdout)
	// Closed, so that go test cannot block on a pipe that nobody reads.
	stream.Close()
	return errors.Join(err, test.Wait())
}
