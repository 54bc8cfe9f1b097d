package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/scorerank/scorerank/api"
	"github.com/scorerank/scorerank/events"
)

// appendSegments appends the segments that an event counts in: the empty one,
// for everyone, and one for each of the board's attributes that it carries.
func (c *Config) appendSegments(segments []string, attributes map[string]string) []string {
	segments = append(segments, "")
	for _, name := range c.Spec.Segments {
		if value := attributes[name]; value != "" {
			segments = append(segments, name+":"+value)
		}
	}
	return segments
}

// CheckSegment refuses a segment, such as "country:USA", that the board cannot have.
func (b *Board) CheckSegment(segment string) error {
	name, value, _ := strings.Cut(segment, ":")
	switch {
	case segment == "":
		return nil
	case len(b.Spec.Segments) == 0:
		return api.Errorf(api.ErrInvalid, "segment: board %q has no segments, so no %.80q", b.Name, name)
	case !slices.Contains(b.Spec.Segments, name):
		return api.Errorf(api.ErrInvalid, "segment: board %q has no segment %.80q; it has %s", b.Name, name, strings.Join(b.Spec.Segments, ", "))
	case value == "":
		return api.Errorf(api.ErrInvalid, "segment: give a value, as in %s:VALUE", name)
	}
	return CheckText("segment", value, events.MaxAttribute)
}

// SegmentRegistry limits the values of a board's segments, for one batch.
type SegmentRegistry struct {
	// Known has each segment that the batch names, and says whether it is stored.
	Known map[string]bool
	// Values is the number of stored values of each attribute that has an unknown one.
	Values map[string]int64
	// Added are the segments to store.
	Added []string
}

// register takes in an event's segments, or says which limit refuses them.
func (r *SegmentRegistry) register(b *Board, segments []string) error {
	var added []string
	for _, segment := range segments {
		if segment == "" || r.Known[segment] {
			continue
		}
		if name, value, _ := strings.Cut(segment, ":"); r.Values[name] >= MaxSegmentValues {
			return fmt.Errorf("segment %q of board %q has reached its limit of %d values, and %q is a new one", name, b.Name, MaxSegmentValues, value)
		}
		added = append(added, segment)
	}
	for _, segment := range added {
		name, _, _ := strings.Cut(segment, ":")
		r.Known[segment] = true
		r.Values[name]++
	}
	r.Added = append(r.Added, added...)
	return nil
}
