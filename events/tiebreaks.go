package events

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Tiebreaks holds a number for each named tiebreak of a board.
type Tiebreaks map[string]Number

// String writes the form that a query takes: "moves:38,time:61.5".
func (t Tiebreaks) String() string {
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(t)) {
		pairs = append(pairs, name+":"+string(t[name]))
	}
	return strings.Join(pairs, ",")
}

// Set reads what String writes.
func (t *Tiebreaks) Set(text string) (err error) {
	*t = Tiebreaks{}
	for pair := range strings.SplitSeq(text, ",") {
		name, value, paired := strings.Cut(pair, ":")
		if !paired || (*t)[name] != "" || len(*t) == MaxTiebreaks {
			return fmt.Errorf("give up to %d different names with their numbers, as in time:61.5,moves:38", MaxTiebreaks)
		}
		if (*t)[name], err = ParseNumber(value); err != nil {
			return fmt.Errorf("%.64q: %w", name, err)
		}
	}
	return nil
}
