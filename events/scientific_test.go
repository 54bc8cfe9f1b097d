package events_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/scorerank/scorerank/events"
)

func TestScientificNumbersInJSON(t *testing.T) {
	for text, want := range map[string]string{
		`"1.5e300"`: `"1.5e300"`, `1.5E+300`: `"1.5e300"`, `"-0.0200e402"`: `"-2e400"`, `150e-1000001`: `"1.5e-999999"`,
		`9.99e999999`: `"9.99e999999"`, `0e500`: `0`, `1e19`: `10000000000000000000`, `1e64`: `"1e64"`, `0.001e66`: "1" + strings.Repeat("0", 63),
	} {
		var n events.Number
		if err := json.Unmarshal([]byte(text), &n); err != nil {
			t.Errorf("%s: %v", text, err)
		} else if got, err := json.Marshal(n); err != nil || string(got) != want {
			t.Errorf("%s: got %s, %v, want %s", text, got, err, want)
		}
	}
	for _, text := range []string{"1e1000000", "10e999999", "0.1e-999999", "1e", "Infinity", ""} {
		if n, err := events.ParseScientific(text); err == nil {
			t.Errorf("%q: got %q", text, n)
		}
	}
}
