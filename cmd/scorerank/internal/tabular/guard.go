package tabular

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// ExportColumns begins the header of an exported table. In a file with such a header,
// reading undoes [Guard].
var ExportColumns = []string{"rank", "player", "name", "score", "tiebreak", "time", "metadata"}

// TiebreakColumn is the column of an exported table that holds a named tiebreak.
func TiebreakColumn(name string) string { return "tiebreaks." + name }

// Guard puts an apostrophe before text that a spreadsheet would run as a formula.
func Guard(text string) string {
	if needsGuard(text) {
		return "'" + text
	}
	return text
}

func unguard(text string) string {
	if bare, guarded := strings.CutPrefix(text, "'"); guarded && needsGuard(bare) {
		return bare
	}
	return text
}

// needsGuard looks past apostrophes, so that text which only looks guarded
// survives unguard, and past spaces, which some spreadsheets skip.
func needsGuard(text string) bool {
	first, _ := utf8.DecodeRuneInString(strings.TrimLeftFunc(text, func(r rune) bool {
		return r == '\'' || unicode.Is(unicode.Zs, r)
	}))
	return strings.ContainsRune("=+-@\t\r\n＝＋－＠", first)
}
