package events

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// Limits on how a number is written. They keep 1e999999999 from costing anything.
const (
	MaxNumberLength = 64
	MaxExponent     = 64
)

// Number is an exact decimal, held as its text. In JSON it is read from a
// number or a string, and written as a number. Only a scientific board's score
// can be too long for that, and is written as a string. The empty Number is absent.
type Number string

// Int returns n as a Number.
func Int(n int64) Number { return Number(strconv.FormatInt(n, 10)) }

// ParseNumber reads a decimal such as "-71.50" or "1e3", and returns its
// plainest form: "-71.5", "1000".
func ParseNumber(text string) (Number, error) {
	if len(text) <= MaxNumberLength && isDigits(text) && text[0] != '0' {
		return Number(text), nil
	}
	negative, digits, decimals, exponent, err := splitNumber(text, MaxExponent)
	if err != nil {
		return "", err
	}
	n := plain(negative, digits, decimals-exponent)
	if len(n) > MaxNumberLength {
		return "", fmt.Errorf("%q has over %d characters when written out", text, MaxNumberLength)
	}
	return n, nil
}

// splitNumber returns the parts of ±digits / 10^decimals × 10^exponent.
func splitNumber(text string, maxExponent int) (negative bool, digits string, decimals, exponent int, err error) {
	if len(text) > MaxNumberLength {
		return false, "", 0, 0, fmt.Errorf("a number has at most %d characters", MaxNumberLength)
	}
	unsigned, negative := strings.CutPrefix(text, "-")
	if !negative {
		unsigned = strings.TrimPrefix(text, "+")
	}
	mantissa, exponentText, hasExponent := strings.Cut(strings.ToLower(unsigned), "e")
	whole, fraction, _ := strings.Cut(mantissa, ".")
	if !isDigits(whole + fraction) {
		return false, "", 0, 0, fmt.Errorf("%q is not a number", text)
	}
	if hasExponent {
		if exponent, err = strconv.Atoi(exponentText); err != nil || exponent < -maxExponent || exponent > maxExponent {
			return false, "", 0, 0, exponentError(text)
		}
	}
	return negative, whole + fraction, len(fraction), exponent, nil
}

// FromUnits is the inverse of [Number.Units].
func FromUnits(units string, decimals int) Number {
	if decimals == 0 {
		return Number(units)
	}
	digits, negative := strings.CutPrefix(units, "-")
	return plain(negative, digits, decimals)
}

// plain writes digits / 10^decimals without needless zeros.
func plain(negative bool, digits string, decimals int) Number {
	if decimals < 0 {
		digits, decimals = digits+strings.Repeat("0", -decimals), 0
	}
	digits = strings.TrimLeft(digits, "0")
	if digits == "" {
		return "0"
	}
	digits = strings.Repeat("0", max(0, decimals+1-len(digits))) + digits
	text := digits[:len(digits)-decimals]
	if fraction := strings.TrimRight(digits[len(text):], "0"); fraction != "" {
		text += "." + fraction
	}
	if negative {
		text = "-" + text
	}
	return Number(text)
}

func isDigits(text string) bool {
	for i := range len(text) {
		if text[i] < '0' || text[i] > '9' {
			return false
		}
	}
	return text != ""
}

// Units returns n × 10^decimals as the text of a whole number. It never rounds:
// a number with more decimals is an error.
func (n Number) Units(decimals int) (string, error) {
	n, err := ParseNumber(string(n))
	if err != nil {
		return "", err
	}
	whole, fraction, _ := strings.Cut(string(n), ".")
	switch {
	case fraction != "" && decimals == 0:
		return "", fmt.Errorf("%s is not a whole number, and no decimals are allowed", n)
	case len(fraction) > decimals:
		return "", fmt.Errorf("%s has more than %d decimals", n, decimals)
	case decimals == 0:
		return whole, nil
	}
	digits, negative := strings.CutPrefix(whole+fraction, "-")
	return string(plain(negative, digits, len(fraction)-decimals)), nil
}

// Scaled is [Number.Units] for a result that must fit 64 bits.
func (n Number) Scaled(decimals int) (int64, error) {
	units, err := n.Units(decimals)
	if err != nil {
		return 0, err
	}
	scaled, err := strconv.ParseInt(units, 10, 64)
	if err != nil {
		return 0, fmt.Errorf("%s does not fit 64 bits with %d decimals", n, decimals)
	}
	return scaled, nil
}

// MarshalJSON writes a JSON number with every digit.
func (n Number) MarshalJSON() ([]byte, error) {
	if n == "" {
		return []byte("null"), nil
	}
	n, err := ParseScientific(string(n))
	if strings.Contains(string(n), "e") { // Many JSON parsers would overflow.
		return []byte(`"` + n + `"`), err
	}
	return []byte(n), err
}

// UnmarshalJSON reads a JSON number, or a string that holds one.
func (n *Number) UnmarshalJSON(data []byte) (err error) {
	text := string(data)
	switch {
	case text == "null":
		*n = ""
		return nil
	case strings.HasPrefix(text, `"`):
		var quoted string
		if err := json.Unmarshal(data, &quoted); err != nil {
			return err
		}
		text = quoted
	case strings.HasPrefix(text, "{"), strings.HasPrefix(text, "["):
		return errors.New("must be a number or a string")
	}
	*n, err = ParseScientific(text)
	return err
}
