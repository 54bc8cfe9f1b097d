package importer

import (
	"strconv"
	"testing"

	"pgregory.net/rapid"

	"github.com/scorerank/scorerank/events"
)

// Sixty-fourths are exact as floats, and strconv rounds a float's half to even.
func TestRoundGoesHalfToEven(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value, decimals := float64(rapid.IntRange(-700, 700).Draw(t, "sixty-fourths"))/64, rapid.IntRange(0, 6).Draw(t, "decimals")
		exact, _ := events.ParseNumber(strconv.FormatFloat(value, 'f', -1, 64))
		want, _ := events.ParseNumber(strconv.FormatFloat(value, 'f', decimals, 64))
		if got := round(exact, decimals); got != want {
			t.Fatalf("%s to %d decimals is %s, want %s", exact, decimals, got, want)
		}
	})
}
