// Package kv is how the embedded store uses Pebble: what its keys and values
// mean, how they are read, and how a commit changes them.
package kv

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/scorerank/scorerank/store"
)

// Space is the first byte of a Pebble key. The kind and a zero byte follow it.
type Space byte

// The spaces.
const (
	// Records maps a name to its [Head].
	Records Space = 'r'
	// Orders maps an order to the record's name.
	Orders Space = 'o'
	// TokenLists maps a stamp to a record's name and its sorted tokens.
	TokenLists Space = 't'
	// Catalogs has the catalog of each kind's token index.
	Catalogs Space = 'c'
	// Segments holds the parts of that index's segments.
	Segments Space = 's'
	// Shreddings has a row for each kind whose old values must leave the files.
	Shreddings Space = 'x'
)

// AppendKey appends the Pebble key of a row.
func (s Space) AppendKey(b []byte, kind store.Kind, rest string) []byte {
	return append(append(append(append(b, byte(s)), kind...), 0), rest...)
}

// Prefix begins the keys of all of a kind's rows.
func (s Space) Prefix(kind store.Kind) string { return string(s.AppendKey(nil, kind, "")) }

// Ordered writes a number so that it sorts as one.
func Ordered(n uint64) string { return string(binary.BigEndian.AppendUint64(make([]byte, 0, 8), n)) }

// Bounds returns the Pebble keys between which a range lies under a prefix.
func Bounds(prefix string, r store.Range) (lower, upper []byte) {
	if r.End == "" {
		return []byte(prefix + r.Start), []byte(store.Prefix(prefix).End)
	}
	return []byte(prefix + r.Start), []byte(prefix + r.End)
}

// Bounds returns the Pebble keys between which a range of a kind's rows lies.
func (s Space) Bounds(kind store.Kind, r store.Range) (lower, upper []byte) {
	both := s.AppendKey(make([]byte, 0, 2*(len(kind)+2)+len(r.Start)+len(r.End)), kind, r.Start)
	lower, upper = slices.Clip(both), s.AppendKey(both[len(both):], kind, r.End)
	if r.End == "" {
		upper[len(upper)-1]++
	}
	return lower, upper
}

// Unavailable classifies a failure of Pebble or of what it holds.
func Unavailable(step string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w: %s: %w", store.ErrUnavailable, step, err)
}
