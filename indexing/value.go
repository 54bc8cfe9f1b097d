package indexing

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	jsonv2 "github.com/go-json-experiment/json"

	"github.com/scorerank/scorerank/events"
)

// value is one value of a field, or an operand for it.
type value struct {
	// text is the same for equal values, and only for those. That of a text field is as written.
	text string
	// key orders numbers and times bytewise. No key is a prefix of another.
	key string
	// cell is the place of a number or a time on a coarser scale.
	cell uint32
}

// parseValue reads a value as a query writes it.
func parseValue(t Type, text string) (value, error) {
	switch t {
	case Number:
		return parseNumber(text)
	case Time:
		return parseTime(text)
	case Boolean:
		if text != "true" && text != "false" {
			return value{}, fmt.Errorf("%.64q is neither true nor false", text)
		}
	}
	return value{text: text}, nil
}

func parseNumber(text string) (value, error) {
	n, err := events.ParseNumber(text)
	if err != nil {
		return value{}, err
	}
	digits, negative := strings.CutPrefix(string(n), "-")
	whole, fraction, _ := strings.Cut(digits, ".")
	key := append([]byte{0x80 + byte(len(whole))}, whole+fraction+"\x00"...)
	if negative {
		invert(key)
	}
	rounded, err := strconv.ParseFloat(string(n), 64)
	return value{text: string(n), key: string(key), cell: numberCell(rounded)}, err
}

func parseTime(text string) (value, error) {
	layout := time.RFC3339
	if len(text) == len(time.DateOnly) {
		layout = time.DateOnly
	}
	t, err := time.Parse(layout, strings.ToUpper(text))
	if err != nil {
		return value{}, fmt.Errorf("%.64q is not a time such as 2026-03-01T12:00:00Z or 2026-03-01", text)
	}
	key := binary.BigEndian.AppendUint64(nil, uint64(t.Unix())^1<<63)
	key = binary.BigEndian.AppendUint32(key, uint32(t.Nanosecond()))
	return value{text: t.UTC().Format(time.RFC3339Nano), key: string(key), cell: timeCell(t)}, nil
}

// invert reverses the order of keys of which none is a prefix of another.
func invert(key []byte) {
	for i := range key {
		key[i] = ^key[i]
	}
}

var wrongType = map[Type]error{
	Text:    errors.New("must be a string"),
	Keyword: errors.New("must be a string or a list of strings"),
	Number:  errors.New("must be a number"),
	Time:    errors.New("must be a string with an RFC 3339 time or a date"),
	Boolean: errors.New("must be true or false"),
}

// decodeValues reads a field of a document. The result is nil if the field is
// missing or null, and empty for an empty list.
func decodeValues(t Type, raw json.RawMessage) ([]value, error) {
	raw = bytes.TrimSpace(raw)
	if len(raw) == 0 || string(raw) == "null" {
		return nil, nil
	}
	items := []json.RawMessage{raw}
	if t == Keyword && raw[0] == '[' {
		items = nil
		if err := jsonv2.Unmarshal(raw, &items); err != nil {
			return nil, wrongType[t]
		}
	}
	values := make([]value, len(items))
	for i, item := range items {
		var err error
		if values[i], err = decodeValue(t, item); err != nil {
			return nil, err
		}
	}
	return values, nil
}

func decodeValue(t Type, raw json.RawMessage) (value, error) {
	var text string
	switch {
	case len(raw) == 0:
		return value{}, wrongType[t]
	case t == Number && strings.IndexByte("-0123456789", raw[0]) >= 0, t == Boolean && (raw[0] == 't' || raw[0] == 'f'):
		text = string(raw)
	case t == Number, t == Boolean, raw[0] != '"', jsonv2.Unmarshal(raw, &text) != nil:
		return value{}, wrongType[t]
	}
	return parseValue(t, text)
}
