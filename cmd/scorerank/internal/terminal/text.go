// Package terminal prints users' text so that it stays text, and lines it up.
package terminal

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/term"
)

// Clear empties the screen, and moves the cursor to its top.
const Clear = "\x1b[H\x1b[2J"

// Is reports whether a file is a terminal.
func Is(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

// isActive reports a character that moves the cursor, starts an escape sequence
// or reorders the rest of a line.
func isActive(r rune) bool {
	return unicode.IsControl(r) || r > unicode.MaxLatin1 && unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// Safe spells out such characters, as in \x1b and \n.
func Safe(text string) string {
	return replaceActive(text, func(r rune) string { return strings.Trim(strconv.QuoteRuneToASCII(r), "'") })
}

func replaceActive(text string, escape func(rune) string) string {
	if !strings.ContainsFunc(text, isActive) {
		return strings.ToValidUTF8(text, "\uFFFD")
	}
	var safe strings.Builder
	for _, r := range text {
		if isActive(r) {
			safe.WriteString(escape(r))
		} else {
			safe.WriteRune(r)
		}
	}
	return safe.String()
}

// WriteJSON writes a value and a line end. With an empty indent, it takes one line.
func WriteJSON[Value any](w io.Writer, value Value, indent string) error {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	// JSON escapes only the first 32 control codes. The rest can only be in strings.
	_, err := io.WriteString(w, replaceActive(encoded.String(), func(r rune) string {
		if r == '\n' {
			return "\n"
		}
		return fmt.Sprintf(`\u%04x`, r)
	}))
	return err
}

// Pad adds zeros to a plain decimal number until it has so many decimals.
func Pad(number string, decimals int) string {
	whole, fraction, _ := strings.Cut(number, ".")
	if len(fraction) >= decimals {
		return number
	}
	return whole + "." + fraction + strings.Repeat("0", decimals-len(fraction))
}
