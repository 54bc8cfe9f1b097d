package tokens

import (
	"slices"
	"testing"
)

func TestAMergeHoldsABoundedNumberOfRows(t *testing.T) {
	full := func(count int, rows uint64) []segment {
		return slices.Repeat([]segment{{rows: rows, weight: DefaultSizes.Full}}, count)
	}
	for name, c := range map[string]struct {
		segments []segment
		wantRows uint64
	}{
		"too few":                 {full(fanOut-1, 25_000), 0},
		"documents":               {full(20, 25_000), 200_000},
		"players":                 {full(70, 140_000), 0},
		"documents after players": {append(full(3, 250_000), full(fanOut, 25_000)...), 200_000},
	} {
		var rows uint64
		for _, s := range (&catalog{segments: c.segments}).dueMerge(DefaultSizes) {
			rows += s.rows
		}
		if rows != c.wantRows {
			t.Errorf("%s: a merge of %d rows is due, want %d", name, rows, c.wantRows)
		}
	}
}
