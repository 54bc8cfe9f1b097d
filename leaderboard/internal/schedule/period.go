package schedule

import (
	"slices"
	"time"
)

// Period is the span [Start, End). The period [All] has neither.
type Period struct {
	ID         string
	Start, End time.Time
}

// Endless says whether this is the period [All].
func (p Period) Endless() bool { return p.ID == All }

func (p Period) holds(t time.Time) bool {
	return p.Endless() || !t.Before(p.Start) && t.Before(p.End)
}

func (p Period) equal(other Period) bool {
	return p.ID == other.ID && p.Start.Equal(other.Start) && p.End.Equal(other.End)
}

// Without returns the periods that have no equal among the others.
func Without(periods, others []Period) []Period {
	return slices.DeleteFunc(slices.Clone(periods), func(p Period) bool { return slices.ContainsFunc(others, p.equal) })
}
