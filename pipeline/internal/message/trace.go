package message

import (
	"regexp"
	"strings"
)

var traceparentForm = regexp.MustCompile(`^[0-9a-f]{2}-[0-9a-f]{32}-[0-9a-f]{16}-[0-9a-f]{2}$`)

// Sampled says whether the sender records this trace. Only then is a good event
// worth a line in the log.
func Sampled(traceparent string) bool {
	return traceparent != "" && strings.ContainsAny(traceparent[len(traceparent)-1:], "13579bdf") && traceparentForm.MatchString(traceparent)
}

// WithTrace adds a well-formed trace context to the attributes of a log line.
func WithTrace(attrs []any, traceparent string) []any {
	if traceparentForm.MatchString(traceparent) {
		return append(attrs, "traceparent", traceparent)
	}
	return attrs
}
