package schedule

import (
	"fmt"
	"time"
	_ "time/tzdata" // A container may have no zone database.
)

// All is the kind, and the id, of the period that never ends.
const All = "all"

const (
	daily   = "daily"
	weekly  = "weekly"
	monthly = "monthly"
	yearly  = "yearly"

	day = 24 * time.Hour
)

// Kinds are the kinds of period that the calendar gives.
var Kinds = []string{All, daily, weekly, monthly, yearly}

// Calendar turns instants into periods. A date is held as its midnight in UTC.
type Calendar struct {
	Zone *time.Location
	// Reset is the local time of day at which one day becomes the next.
	Reset time.Duration
}

// StartOf returns when a date's day begins.
func (c Calendar) StartOf(date time.Time) time.Time { return firstShowing(c.Zone, date.Add(c.Reset)) }

// firstShowing returns the first instant at which the local clock shows a wall
// time or later. time.Date leaves that open when clocks skip or repeat it.
func firstShowing(zone *time.Location, wall time.Time) time.Time {
	before, after := offsetAt(zone, wall.Add(-day)), offsetAt(zone, wall.Add(day))
	for _, offset := range [...]time.Duration{before, after} {
		if start := wall.Add(-offset); offsetAt(zone, start) == offset {
			return start
		}
	}
	jump, _ := wall.Add(-before).In(zone).ZoneBounds()
	return jump.UTC()
}

func offsetAt(zone *time.Location, t time.Time) time.Duration {
	_, seconds := t.In(zone).Zone()
	return time.Duration(seconds) * time.Second
}

// dateOf returns the date of the day that holds t.
func (c Calendar) dateOf(t time.Time) time.Time {
	year, month, dayOfMonth := t.In(c.Zone).Date()
	date := time.Date(year, month, dayOfMonth+1, 0, 0, 0, 0, time.UTC)
	for t.Before(c.StartOf(date)) {
		date = date.Add(-day)
	}
	return date
}

// at returns the period of a kind that holds t.
func (c Calendar) at(kind string, t time.Time) Period {
	if kind == All {
		return Period{ID: All}
	}
	return c.onDate(kind, c.dateOf(t))
}

// onDate returns the period of a kind, other than "all", that holds a date.
func (c Calendar) onDate(kind string, date time.Time) Period {
	id, first, next := date.Format(time.DateOnly), date, date.Add(day)
	switch kind {
	case weekly:
		year, week := date.ISOWeek()
		first = date.AddDate(0, 0, -(int(date.Weekday())+6)%7)
		id, next = fmt.Sprintf("%04d-W%02d", year, week), first.AddDate(0, 0, 7)
	case monthly:
		first = date.AddDate(0, 0, 1-date.Day())
		id, next = date.Format("2006-01"), first.AddDate(0, 1, 0)
	case yearly:
		first = date.AddDate(0, 0, 1-date.YearDay())
		id, next = date.Format("2006"), first.AddDate(1, 0, 0)
	}
	return Period{ID: id, Start: c.StartOf(first), End: c.StartOf(next)}
}

// parse returns the period of a kind that has this id, if there is one.
func (c Calendar) parse(kind, id string) (Period, bool) {
	var date time.Time
	var err error
	switch kind {
	case All:
		return Period{ID: All}, id == All
	case daily:
		date, err = time.Parse(time.DateOnly, id)
	case weekly:
		var year, week int
		_, err = fmt.Sscanf(id, "%4d-W%2d", &year, &week)
		// The 4th of January is always in the first ISO week.
		date = time.Date(year, time.January, 4+7*(week-1), 0, 0, 0, 0, time.UTC)
	case monthly:
		date, err = time.Parse("2006-01", id)
	case yearly:
		date, err = time.Parse("2006", id)
	}
	if err != nil || date.Year() < 1 {
		return Period{}, false
	}
	p := c.onDate(kind, date)
	return p, p.ID == id
}
