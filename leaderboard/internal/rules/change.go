package rules

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/scorerank/scorerank/api"
	"github.com/scorerank/scorerank/events"
	"github.com/scorerank/scorerank/leaderboard/internal/schedule"
)

// CheckChange refuses a config under which stored entries would be wrong.
// Entered holds the seasons that have entries although they are yet to start.
func CheckChange(old *Board, changed *Config, entered map[string]bool) error {
	was, is := &old.Spec, &changed.Spec
	set := func(items []string) string { return fmt.Sprint(slices.Sorted(slices.Values(items))) }
	var faults []string
	for _, field := range [...]struct{ name, was, is string }{
		{"order", was.Order, is.Order},
		{"operator", was.Operator, is.Operator},
		{"ranking", was.Ranking, is.Ranking},
		{"tiebreak", was.Tiebreak, is.Tiebreak},
		{"tie_order", was.TieOrder, is.TieOrder},
		{"decimals", fmt.Sprint(was.Decimals), fmt.Sprint(is.Decimals)},
		{"periods", set(was.Periods), set(is.Periods)},
		{"timezone", was.Timezone, is.Timezone},
		{"reset", was.Reset, is.Reset},
		{"segments", set(was.Segments), set(is.Segments)},
	} {
		if field.was != field.is {
			faults = append(faults, fmt.Sprintf("%s cannot change from %s to %s", field.name, field.was, field.is))
		}
	}
	faults = append(faults, seasonFaults(old.Seasons, changed.Seasons, old.Now, entered)...)
	if len(faults) > 0 {
		return api.Errorf(api.ErrConflict, "board %q: %s; stored entries depend on that, so use a new board or delete this one",
			old.Name, strings.Join(faults, "; "))
	}
	return nil
}

func seasonFaults(old, changed []schedule.Period, now time.Time, entered map[string]bool) (faults []string) {
	fixed := map[string]bool{}
	for _, season := range schedule.Without(old, changed) {
		if !season.Start.After(now) {
			fixed[season.ID] = true
			faults = append(faults, fmt.Sprintf("seasons: %q has started, and cannot change", season.ID))
		} else if entered[season.ID] {
			faults = append(faults, fmt.Sprintf("seasons: %q has entries from events ahead of the clock, and cannot change", season.ID))
		}
	}
	for _, season := range schedule.Without(changed, old) {
		if season.Start.Before(now) && !fixed[season.ID] {
			faults = append(faults, fmt.Sprintf("seasons: %q starts in the past, and would miss the events so far", season.ID))
		}
	}
	return faults
}

// StartsAround says whether a season starts so near to now that it can both take
// an event and be changed.
func StartsAround(season schedule.Period, now time.Time) bool {
	return season.Start.Sub(now).Abs() <= events.MaxAhead+InFlight
}
