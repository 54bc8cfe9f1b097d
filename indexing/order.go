package indexing

import (
	"cmp"
	"slices"
	"strings"

	"github.com/scorerank/scorerank/store"
)

// maxSortBytes is how much of a text or a keyword decides its place in a sort.
const maxSortBytes = 256

// The first byte of a sort key puts documents that lack the field last.
const (
	presentKey = "\x01"
	missingKey = "\x02"
)

// order is a declared sort. The zero order gives every document the same key.
type order struct {
	name       string
	field      *field
	descending bool
}

// key places a document in the order. No key is a prefix of another.
func (o order) key(fields Fields) string {
	if o.field == nil {
		return ""
	}
	values := o.field.values(fields)
	if len(values) == 0 {
		return missingKey
	}
	if o.field.Type == Text {
		return o.valueKey(value{text: normalize(values[0].text)})
	}
	// A list stands where the first of its values would.
	first := slices.MinFunc(values, func(a, b value) int {
		if o.descending {
			a, b = b, a
		}
		return strings.Compare(a.text, b.text)
	})
	return o.valueKey(first)
}

func (o order) valueKey(v value) string {
	key := []byte(v.key)
	if !o.field.ranged() {
		// UTF-8 has no 0xff, so adding one frees zero to end the key.
		for _, b := range []byte(v.text[:min(len(v.text), maxSortBytes)]) {
			key = append(key, b+1)
		}
		key = append(key, 0)
	}
	if o.descending {
		invert(key)
	}
	return presentKey + string(key)
}

// within returns the names under a prefix to which filters on the order's own
// field confine the hits.
func (o order) within(prefix string, filters []filter) store.Range {
	span := intervalOf(o.field, filters)
	if span.low == nil && span.high == nil {
		return store.Prefix(prefix)
	}
	first, last := span.low, span.high
	if o.descending {
		first, last = last, first
	}
	names := store.Prefix(prefix + presentKey)
	if first != nil {
		names.Start = prefix + o.valueKey(*first)
	}
	if last != nil {
		names.End = store.Prefix(prefix + o.valueKey(*last)).End
	}
	// A strict bound may have any number of documents on it, none of them hits.
	for _, on := range filters {
		if on.field != o.field || on.operator != Lt && on.operator != Gt {
			continue
		}
		bound := store.Prefix(prefix + o.valueKey(on.operands[0]))
		if (on.operator == Gt) != o.descending {
			names.Start = max(names.Start, bound.End)
		} else {
			names.End = min(names.End, bound.Start)
		}
	}
	return names
}

// signature is the same for orders whose keys mean the same.
func (o order) signature() string { return string(cmp.Or(o.field, &field{}).Type) + " " + o.name }
