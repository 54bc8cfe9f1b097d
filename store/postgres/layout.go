package postgres

import (
	"encoding/hex"
	"strings"

	"github.com/scorerank/scorerank/store"
)

// within puts a name or an order in its kind's part of an index.
func within(kind store.Kind, s string) string { return string(kind) + "\x00" + s }

// strip undoes within.
func strip(kind store.Kind, stored []byte) string { return string(stored[len(kind)+1:]) }

// bounds returns the ends of a range as they are stored.
func bounds(kind store.Kind, r store.Range) (lo, hi []byte) {
	if r.End == "" {
		return []byte(within(kind, r.Start)), []byte(kind + "\x01")
	}
	return []byte(within(kind, r.Start)), []byte(within(kind, r.End))
}

// tokenLiteral spells a bytea[], as PostgreSQL has no array of arrays of
// different lengths in which to send a commit's tokens. No tokens are NULL.
func tokenLiteral(tokens []string) *string {
	if len(tokens) == 0 {
		return nil
	}
	elements := make([]string, len(tokens))
	for i, token := range tokens {
		elements[i] = hex.EncodeToString([]byte(token))
	}
	return new(`{\\x` + strings.Join(elements, `,\\x`) + "}")
}
