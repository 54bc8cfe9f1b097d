package rules

import (
	"slices"
	"strings"
)

// Home is the value that an event gave to an attribute which the board follows.
type Home struct {
	// An empty Value is in no segment.
	Name, Value string
	// The others are the event's.
	Time       int64
	Source, ID string
}

// Homes has the newest Home of each followed attribute, by name. It is shared, and
// never changed. Merging is commutative, and an event may be merged twice.
type Homes []Home

func (h *Home) event() *Standing { return &Standing{Time: h.Time, Source: h.Source, ID: h.ID} }

// homesOf returns the homes that one event names.
func (c *Config) homesOf(event *Standing, attributes map[string]string) (homes Homes) {
	for _, name := range c.Spec.Follows {
		if value, given := attributes[name]; given {
			homes, _ = homes.merge(Homes{{Name: name, Value: value, Time: event.Time, Source: event.Source, ID: event.ID}})
		}
	}
	return homes
}

// merge also says whether the player has changed segment.
func (hs Homes) merge(others Homes) (merged Homes, moved bool) {
	for _, other := range others {
		at, known := slices.BinarySearchFunc(hs, other.Name, func(h Home, name string) int { return strings.Compare(h.Name, name) })
		if !known {
			hs, moved = slices.Insert(slices.Clip(hs), at, other), moved || other.Value != ""
		} else if other.event().CompareRecency(hs[at].event()) > 0 {
			moved = moved || hs[at].Value != other.Value
			hs = slices.Clone(hs)
			hs[at] = other
		}
	}
	return hs, moved
}

// without drops the homes that an event named, and says whether there were any.
func (hs Homes) without(event *Standing) (Homes, bool) {
	rest := slices.DeleteFunc(slices.Clone(hs), func(h Home) bool { return event.LedBy(h.event()) })
	return rest, len(rest) < len(hs)
}

// Mirrors says whether a table is that of a followed segment. No event is folded
// into such a table: its entries are copies from the period's main table.
func (c *Config) Mirrors(t Table) bool {
	return len(c.Spec.Follows) > 0 && slices.Contains(c.Spec.Follows, t.Attribute())
}

// MirrorTables returns the tables that hold a copy of an entry of a period's main table.
func MirrorTables(period string, main *Entry) (tables []Table) {
	for _, h := range main.Homes {
		if main.Listed && h.Value != "" {
			tables = append(tables, Table{period, h.Name + ":" + h.Value})
		}
	}
	return tables
}

// Mirror returns what a followed segment's table holds, given the main entry.
func Mirror(t Table, main *Entry) Entry {
	if !slices.Contains(MirrorTables(t.Period, main), t) {
		return Entry{Era: main.Era}
	}
	mirror := Entry{Era: main.Era, Listed: true, Standing: main.Standing}
	mirror.Homes = nil
	return mirror
}
