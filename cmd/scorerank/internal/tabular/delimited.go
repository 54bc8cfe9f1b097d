package tabular

import (
	"encoding/csv"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// delimited reads the rows of CSV or TSV.
type delimited struct {
	feed    *feed
	reader  *csv.Reader
	header  header
	columns []string
	// firstWidth is the number of cells in the first row.
	firstWidth int
	// exported is set if scorerank wrote the file.
	exported bool
}

func openDelimited(source *lines, head, wanted []string) (*Table, error) {
	found, err := findHeader(head, wanted)
	if err != nil {
		return nil, err
	}
	if len(found.cells) > maxColumns {
		return nil, fmt.Errorf("the header has over %d columns", maxColumns)
	}
	source.ahead, source.number = head[found.above:], found.above
	d := &delimited{feed: &feed{source: source}, header: found, columns: found.names()}
	d.exported = slices.Equal(d.columns, ExportColumns)
	d.reader = newCSVReader(d.feed, found.separator)
	d.reader.ReuseRecord = true
	// Unless the header has spaces after its separators, a cell's spaces are its own.
	d.reader.TrimLeadingSpace = d.reader.TrimLeadingSpace && strings.Contains(head[found.above], string(found.separator)+" ")
	return &Table{Columns: d.columns, Separator: found.separator, next: d.next}, nil
}

func (d *delimited) next() (Row, error) {
	for {
		d.feed.rowBytes = 0
		record, err := d.reader.Read()
		row := Row{Line: d.feed.rowStart}
		if malformed, ok := errors.AsType[*csv.ParseError](err); ok {
			if malformed.StartLine != malformed.Line {
				return Row{}, fmt.Errorf("line %d opens a quote that is not closed properly, so the rows after it cannot be told apart", row.Line)
			}
			if record, row.Fault = d.reread(malformed); row.Fault != nil {
				return row, nil
			}
		} else if err != nil {
			return Row{}, err
		}
		if d.isData(record) {
			row.Cells, row.Fault = d.cells(record)
			return row, nil
		}
	}
}

// reread takes the quotes in a line such as `p1,Bob "Ace" Li,5` as text. Doing so
// for one line alone means that a stray quote never swallows other rows.
func (d *delimited) reread(malformed *csv.ParseError) ([]string, error) {
	if d.header.separator == '\t' {
		return strings.Split(d.feed.last, "\t"), nil
	}
	reader := newCSVReader(strings.NewReader(d.feed.last), d.header.separator)
	if record, err := reader.Read(); err == nil {
		return record, nil // Only a space before a quote was in the way.
	}
	if !errors.Is(malformed, csv.ErrBareQuote) {
		return nil, fmt.Errorf(`a quote at character %d is out of place; inside quotes, write " as ""`, malformed.Column)
	}
	reader = newCSVReader(strings.NewReader(d.feed.last), d.header.separator)
	reader.LazyQuotes = true
	return reader.Read()
}

// isData is false for blank rows and for the header, which joined files repeat.
func (d *delimited) isData(record []string) bool {
	if isFiller(record[0]) && isBlank(record[1:]) {
		return false
	}
	return len(record) < len(d.columns) || !slices.EqualFunc(record[:len(d.columns)], d.columns,
		func(cell, name string) bool { return Trim(cell) == name })
}

func isBlank(cells []string) bool {
	return !slices.ContainsFunc(cells, func(cell string) bool { return Trim(cell) != "" })
}

// cells refuses a row of another width, as its values may have slid into the wrong columns.
func (d *delimited) cells(record []string) ([]Cell, error) {
	if d.firstWidth == 0 {
		d.firstWidth = len(record)
	}
	width := len(d.columns)
	if len(record) < width {
		return nil, fmt.Errorf("the header has %d columns, but this row has only %d", width, len(record))
	}
	if !isBlank(record[width:]) || len(record) > max(len(d.header.cells), d.firstWidth) {
		return nil, fmt.Errorf("the header has %d columns, but this row has %d; a value that holds %q needs quotes around it",
			width, len(record), d.header.separator)
	}
	cells := make([]Cell, width)
	for i, text := range record[:width] {
		if d.exported {
			text = unguard(text)
		}
		cells[i].Text = text
	}
	return cells, nil
}

// feed hands lines to a csv.Reader one at a time, so that it always knows which
// line the reader is on.
type feed struct {
	source   *lines
	last     string
	unread   strings.Reader
	rowStart int
	rowBytes int
}

func (f *feed) Read(buffer []byte) (n int, err error) {
	if f.unread.Len() == 0 {
		if f.last, err = f.source.next(); err != nil {
			return 0, err
		}
		if f.rowBytes == 0 {
			f.rowStart = f.source.number
		}
		if f.rowBytes > 0 || f.last != "" { // The reader skips empty lines between rows.
			f.rowBytes += len(f.last) + 1
		}
		if f.rowBytes > maxRowBytes {
			return 0, fmt.Errorf("line %d opens a quote that is not closed within the limit of %d bytes", f.rowStart, maxRowBytes)
		}
		f.unread.Reset(f.last + "\n")
	}
	return f.unread.Read(buffer)
}
