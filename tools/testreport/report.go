package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// event is a line of go test -json. Test is empty in a package's own events.
type event struct{ Action, Package, Test, Output string }

var logLine = regexp.MustCompile(`^\s+\S+\.go:\d+: (.*)`)

// report prints each package's result and the output of failed tests as they
// come, and then the totals.
func report(stream io.Reader, out io.Writer) error {
	unfinished := map[string]map[string][]string{} // output by package and test
	ended := map[string]int{}
	skips := map[string]int{}
	for decoder := json.NewDecoder(stream); ; {
		var e event
		if err := decoder.Decode(&e); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		if unfinished[e.Package] == nil {
			unfinished[e.Package] = map[string][]string{}
		}
		tests := unfinished[e.Package]
		lines := tests[e.Test]
		switch {
		case e.Action == "build-output":
			fmt.Fprint(out, e.Output)
		case e.Action == "output" && !strings.HasPrefix(e.Output, "=== "):
			tests[e.Test] = append(lines, e.Output)
		case e.Test != "" && slices.Contains([]string{"pass", "fail", "skip"}, e.Action):
			ended[e.Action]++
			delete(tests, e.Test)
			switch e.Action {
			case "fail":
				fmt.Fprint(out, strings.Join(lines, ""))
			case "skip":
				skips[lastLogged(lines)]++
			}
		case e.Action == "pass" && len(lines) > 0:
			fmt.Fprint(out, lines[len(lines)-1])
		case e.Action == "fail":
			// A panic or a time-out leaves its trace with a test that never ended.
			for _, test := range slices.Backward(slices.Sorted(maps.Keys(tests))) {
				fmt.Fprint(out, strings.Join(tests[test], ""))
			}
		}
	}
	for _, reason := range slices.Sorted(maps.Keys(skips)) {
		fmt.Fprintf(out, "SKIPPED %d: %s\n", skips[reason], reason)
	}
	_, err := fmt.Fprintf(out, "%d passed, %d failed, %d skipped\n", ended["pass"], ended["fail"], ended["skip"])
	return err
}

func lastLogged(lines []string) string {
	for _, line := range slices.Backward(lines) {
		if match := logLine.FindStringSubmatch(line); match != nil {
			return match[1]
		}
	}
	return "no reason given"
}
