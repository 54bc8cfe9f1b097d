package importer

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/scorerank/scorerank/cmd/scorerank/internal/tabular"
)

var (
	// errSkipped is the fault of a row whose score was named with --skip.
	errSkipped = errors.New("skipped")
	// errNoted is the fault of a bad row that a note has reported along with its like.
	errNoted = errors.New("noted")
)

const (
	// maxWords is how many different words a column of results may have, such as DNF and DNS.
	maxWords = 12
	// manyRows is how often a word must come to be a custom of the file, and not a slip.
	manyRows = 3
)

// words counts the cells of a column that have no digit, empty ones included.
type words struct {
	counts map[string]int
	// prose is set once there are too many different ones to be a custom.
	prose bool
}

func (w *words) add(text string) {
	if w.prose || len(text) > 40 || strings.ContainsFunc(text, unicode.IsDigit) {
		return
	}
	if w.counts == nil {
		w.counts = map[string]int{}
	}
	w.counts[tabular.Trim(text)]++
	w.prose = len(w.counts) > maxWords
}

// skips decides which rows have no score.
type skips struct {
	asked []string
	// noted holds the words that one note has reported.
	noted map[string]int
}

func (s skips) isAsked(text string) bool {
	return slices.ContainsFunc(s.asked, func(value string) bool { return strings.EqualFold(tabular.Trim(value), text) })
}

// fault is nil for a cell that should hold a score.
func (s skips) fault(cell tabular.Cell) error {
	switch text := tabular.Trim(cell.Text); {
	case s.isAsked(text):
		return errSkipped
	case s.noted[text] > 0:
		return errNoted
	}
	return nil
}

// settleSkips says once, instead of for each of hundreds of rows, that a results
// file has words for those who have no result.
func (j *boardSetup) settleSkips(score column) skips {
	s, found := skips{asked: j.Skip}, score.survey.words
	maps.DeleteFunc(found.counts, func(word string, _ int) bool { return s.isAsked(word) })
	if found.prose || len(found.counts) == 0 || slices.Max(slices.Collect(maps.Values(found.counts))) < manyRows {
		return s
	}
	s.noted = found.counts
	var counts, flags []string
	for _, word := range slices.Sorted(maps.Keys(s.noted)) {
		counts = append(counts, fmt.Sprintf("%q (%d)", word, s.noted[word]))
		if word == "" || strings.ContainsFunc(word, func(r rune) bool { return !unicode.IsLetter(r) }) {
			word = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
		flags = append(flags, "--skip="+word)
	}
	j.observer.Note(fmt.Sprintf("%s: rows with %s in place of a number are bad rows; %s passes over them",
		score.name, strings.Join(counts, ", "), strings.Join(flags, " ")))
	return s
}
