// Package duration reads the lengths of time that settings give.
package duration

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

const (
	day     = 24 * time.Hour
	century = 36_500
)

// Parse reads what time.ParseDuration does, or a number of days such as "90d".
func Parse(text string) (time.Duration, error) {
	d, err := time.ParseDuration(text)
	if count, inDays := strings.CutSuffix(text, "d"); inDays {
		var days uint64
		days, err = strconv.ParseUint(count, 10, 16)
		d = time.Duration(days) * day
	}
	if err != nil || d < 0 || d > century*day {
		return 0, fmt.Errorf("%.64q is not a duration such as 30s, 10m, 12h or 90d, of up to 100 years", text)
	}
	return d, nil
}
