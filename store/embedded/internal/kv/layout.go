// Package kv is how the embedded store uses Pebble: what its keys and values
// mean, how they are read, and how a commit changes them.
package kv

import (
	"encoding/binary"
	"fmt"
	"time"

	"github.com/scorerank/scorerank/internal/codec"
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

// Head is what a lookup learns of a record: its value, and enough to find its
// index rows. The zero Head is an absent record.
type Head struct {
	Value []byte
	Order []byte
	// Stamp is the number of its token list, or zero if it has no tokens.
	Stamp uint64
}

// AppendHead appends what is stored under a record's key.
func AppendHead(w codec.Writer, record *store.Record, stamp uint64) codec.Writer {
	w.Bytes(record.Value)
	w.Text(record.Order)
	w.Uint(stamp)
	w.Bool(!record.Expires.IsZero())
	if !record.Expires.IsZero() {
		w.Int(record.Expires.UnixMicro())
	}
	return w
}

// DecodeHead returns parts of stored, without copying them.
func DecodeHead(stored []byte) (h Head, expires time.Time, err error) {
	r := codec.NewReader(stored)
	h = Head{Value: r.Bytes(), Order: r.Bytes(), Stamp: r.Uint()}
	if r.Bool() {
		expires = time.UnixMicro(r.Int()).UTC()
	}
	return h, expires, r.Err()
}

// Unavailable classifies a failure of Pebble or of what it holds.
func Unavailable(step string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w: %s: %w", store.ErrUnavailable, step, err)
}
