package spelling

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/width"
)

// The styles of date.
const (
	DayFirst   Style = "dmy"
	MonthFirst Style = "mdy"
	YearFirst  Style = "ymd"
	// Serial is a spreadsheet's count of days, in which 2024-03-01 is 45352.
	Serial Style = "serial"
	// Unix is seconds since 1970, however few digits they have.
	Unix Style = "unix"
)

// Calendar holds what the text of a time may leave unsaid.
type Calendar struct {
	Dates Style
	// Zone is for a time without an offset.
	Zone *time.Location
	// DayStart is the time of day that a date alone stands for.
	DayStart time.Duration
}

var (
	decimal       = regexp.MustCompile(`^(\d+)(?:[.,](\d+))?$`)
	unorderedDate = regexp.MustCompile(`^\d\d?[-/. ]+\d\d?[-/. ]+\d`)
	dottedDate    = regexp.MustCompile(`^\d\d?\. ?\d\d?\.`)
	dateAndClock  = regexp.MustCompile(`^(.+?)(?:T|,? +|,? AT )(\d\d?):([0-5]\d)(?::([0-5]\d)(?:[.,](\d+))?)? ?(AM|PM)? ?(.*)$`)
	offset        = regexp.MustCompile(`^(?:Z|UTC|GMT)?(?:([+-])([01]?\d)(?::?([0-5]\d))?)?(?: UTC)?$`)
	weekday       = regexp.MustCompile(`^(MON|TUE|WED|THU|FRI|SAT|SUN)[A-Z]*`)
	ordinal       = regexp.MustCompile(`(\d)(ST|ND|RD|TH)\b`)
)

// The layouts are of a date whose separators have become single spaces.
var (
	commonLayouts = []string{
		"2006 1 2", "2006 1", "2 Jan 2006", "2 January 2006", "Jan 2 2006", "January 2 2006",
		"2 Jan 06", "2006 Jan 2", "Jan 2006", "January 2006", "20060102",
	}
	orderedLayouts = map[Style][]string{
		DayFirst:   {"2 1 2006", "2 1 06"},
		MonthFirst: {"1 2 2006", "1 2 06"},
		YearFirst:  {"06 1 2"},
	}
)

// Time reads a year, a date, a date with a time of day, or a count since an epoch.
func (c Calendar) Time(text string) (time.Time, error) {
	if strings.Trim(text, "0123456789") == "" {
		return c.fromNumber(text, text, "")
	}
	if when, err := time.Parse(time.RFC3339, text); err == nil {
		return when, nil
	}
	folded := strings.ToUpper(typography.Replace(width.Fold.String(text)))
	if parts := decimal.FindStringSubmatch(folded); parts != nil {
		return c.fromNumber(text, parts[1], parts[2])
	}
	if parts := dateAndClock.FindStringSubmatch(folded); parts != nil {
		return c.withClock(text, parts)
	}
	day, ok := c.date(folded)
	if !ok {
		return time.Time{}, notATime(text)
	}
	return at(day, c.DayStart, c.Zone), nil
}

func notATime(text string) error {
	return fmt.Errorf("%.40q is not a date or time such as 2026-03-01 or 2026-03-01T12:00:00Z", text)
}

// at goes by the wall clock, which adding to midnight would not on a day when the clocks change.
func at(day time.Time, clock time.Duration, zone *time.Location) time.Time {
	return time.Date(day.Year(), day.Month(), day.Day(), 0, 0, int(clock/time.Second), int(clock%time.Second), zone)
}

func (c Calendar) date(text string) (time.Time, bool) {
	text = ordinal.ReplaceAllString(weekday.ReplaceAllString(text, ""), "$1")
	text = strings.Join(strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune("-/., 年月日", r) }), " ")
	for _, layout := range slices.Concat(orderedLayouts[c.Dates], commonLayouts) {
		if day, err := time.Parse(layout, strings.Replace(text, "SEPT ", "SEP ", 1)); err == nil {
			return day, true
		}
	}
	return time.Time{}, false
}

// withClock takes the groups of dateAndClock.
func (c Calendar) withClock(text string, parts []string) (time.Time, error) {
	day, ok := c.date(parts[1])
	hour, half := digits(parts[2]), parts[6]
	if !ok || hour > 23 || half != "" && hour > 12 {
		return time.Time{}, notATime(text)
	}
	switch half {
	case "AM":
		hour %= 12
	case "PM":
		hour = hour%12 + 12
	}
	clock := time.Duration(3600*hour+60*digits(parts[3])+digits(parts[4]))*time.Second + nanoseconds(parts[5])
	if parts[7] == "" {
		return at(day, clock, c.Zone), nil
	}
	zone := offset.FindStringSubmatch(parts[7])
	if zone == nil {
		return time.Time{}, fmt.Errorf("%.40q ends in %.20q, which is not an offset such as Z or +01:00", text, parts[7])
	}
	east := 3600*digits(zone[2]) + 60*digits(zone[3])
	if zone[1] == "-" {
		east = -east
	}
	return at(day, clock, time.FixedZone("", east)), nil
}

func nanoseconds(fraction string) time.Duration {
	return time.Duration(digits((fraction + "000000000")[:9]))
}

// fromNumber tells a year, a date and Unix times apart by their lengths, which do
// not overlap between 1973 and 2250.
func (c Calendar) fromNumber(text, whole, fraction string) (time.Time, error) {
	n, err := strconv.ParseInt(whole, 10, 64)
	exact := strings.Trim(fraction, "0") == ""
	switch length := len(whole); {
	case err != nil:
	case c.Dates == Serial && length <= 6:
		day := time.Date(1899, 12, 30+int(n), 0, 0, 0, 0, time.UTC)
		if exact {
			return at(day, c.DayStart, c.Zone), nil
		}
		// A spreadsheet prints too few digits for anything finer than seconds.
		return at(day, time.Duration(math.Round(nanoseconds(fraction).Seconds()*86400))*time.Second, c.Zone), nil
	case length == 9, length == 10, c.Dates == Unix && length < 9:
		return time.Unix(n, int64(nanoseconds(fraction))), nil
	case length == 5:
		return time.Time{}, fmt.Errorf("%q may be a spreadsheet's day number; if so, pass --dates serial", text)
	case !exact:
	case length == 4:
		return at(time.Date(int(n), 1, 1, 0, 0, 0, 0, time.UTC), c.DayStart, c.Zone), nil
	case length == 8:
		if day, ok := c.date(whole); ok {
			return at(day, c.DayStart, c.Zone), nil
		}
	case length == 12, length == 13:
		return time.UnixMilli(n), nil
	case length == 15, length == 16:
		return time.UnixMicro(n), nil
	case length >= 18:
		return time.Unix(0, n), nil
	}
	return time.Time{}, notATime(text)
}
