package rules

import (
	"github.com/scorerank/scorerank/api"
	"github.com/scorerank/scorerank/events"
	"github.com/scorerank/scorerank/leaderboard/internal/int128"
)

// FormatScore returns a score in units as users see it.
func (c *Config) FormatScore(units int128.Int) events.Number {
	return events.FromUnits(units.String(), c.Spec.Decimals)
}

// FormatTiebreak returns a tiebreak, or nothing if the board has none.
func (c *Config) FormatTiebreak(tiebreak int128.Int) events.Number {
	if !c.HasTiebreak {
		return ""
	}
	return events.Number(tiebreak.String())
}

// ParseUnits reads a number from a query, which may be as large as a sum.
func ParseUnits(field string, n events.Number, decimals int) (int128.Int, error) {
	text, err := n.Units(decimals)
	if err != nil {
		return int128.Int{}, api.Errorf(api.ErrInvalid, "%s: %v", field, err)
	}
	units, fits := int128.Parse(text)
	if !fits {
		return int128.Int{}, api.Errorf(api.ErrInvalid, "%s: %s does not fit 128 bits", field, n)
	}
	return units, nil
}
