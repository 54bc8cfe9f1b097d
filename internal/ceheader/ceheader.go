// Package ceheader reads the headers of a CloudEvent in binary mode. Every route
// must read them alike, or one event would have two identities.
package ceheader

import (
	"net/url"
	"regexp"
	"strings"
	"unicode/utf8"
)

// quoted is HTTP's quoted-string, and escaped a character after its backslash.
var (
	quoted  = regexp.MustCompile(`(?s)^"(?:[^"\\]|\\.)*"$`)
	escaped = regexp.MustCompile(`(?s)\\(.)`)
)

// Decode returns the attribute that a header's value stands for. The HTTP binding
// unquotes a value and then percent-decodes it, but many SDKs send a bare %.
func Decode(value string) string {
	if strings.HasPrefix(value, `"`) && quoted.MatchString(value) {
		value = escaped.ReplaceAllString(value[1:len(value)-1], "$1")
	}
	if decoded, err := url.PathUnescape(value); err == nil && utf8.ValidString(decoded) {
		return decoded
	}
	return value
}
