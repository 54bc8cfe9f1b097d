package tabular

import (
	"encoding/csv"
	"io"
	"slices"
	"strings"
)

// header is one way to read one line as the names of the columns.
type header struct {
	// above is the number of lines before it.
	above     int
	separator rune
	cells     []string
	// found is how many of the wanted columns it names.
	found int
}

// findHeader tries each line with each separator. The wanted names tell the
// header from titles and notes, so nothing has to be guessed from the data.
func findHeader(head, wanted []string) (header, error) {
	var best header
	for above := 0; above < len(head) && (best.found < len(wanted) || len(best.cells) < 2); above++ {
		for _, separator := range ",;\t|" {
			candidate := header{above: above, separator: separator}
			// A wrapped cell makes a header span a few lines. One that does not parse has no cells.
			text := strings.Join(head[above:min(above+5, len(head))], "\n")
			if cells, err := newCSVReader(strings.NewReader(text), separator).Read(); err == nil && head[above] != "" {
				candidate.cells = cells
			}
			for _, name := range wanted {
				if slices.ContainsFunc(candidate.cells, func(cell string) bool { return Fold(cell) == Fold(name) }) {
					candidate.found++
				}
			}
			if candidate.found > best.found || candidate.found == best.found && len(candidate.cells) > len(best.cells) {
				best = candidate
			}
		}
	}
	for _, name := range wanted {
		if _, err := Find(best.names(), name); err != nil {
			return header{}, err
		}
	}
	return best, nil
}

// names leaves out the unnamed columns that trailing separators make.
func (h header) names() []string {
	names := make([]string, len(h.cells))
	for i, cell := range h.cells {
		names[i] = Trim(cell)
	}
	for len(names) > 0 && names[len(names)-1] == "" {
		names = names[:len(names)-1]
	}
	return names
}

func newCSVReader(text io.Reader, separator rune) *csv.Reader {
	reader := csv.NewReader(text)
	reader.Comma = separator
	reader.FieldsPerRecord = -1
	reader.TrimLeadingSpace = separator != '\t' // It would swallow empty cells between tabs.
	return reader
}
