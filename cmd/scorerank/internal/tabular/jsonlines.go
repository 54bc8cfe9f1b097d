package tabular

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// jsonLines reads one object a line. Each key is a column.
type jsonLines struct {
	source    *lines
	table     *Table
	positions map[string]int
}

func openJSONLines(source *lines) *Table {
	j := &jsonLines{source: source, table: &Table{}, positions: map[string]int{}}
	j.table.next = j.next
	return j.table
}

func (j *jsonLines) next() (Row, error) {
	for {
		line, err := j.source.next()
		if err != nil {
			return Row{}, err
		}
		if isFiller(line) || strings.HasPrefix(line, "//") {
			continue
		}
		row := Row{Line: j.source.number}
		row.Cells, row.Fault = j.cells(Trim(line))
		if len(j.positions) > maxColumns {
			return Row{}, fmt.Errorf("by line %d, the file has over %d different keys", row.Line, maxColumns)
		}
		return row, nil
	}
}

func (j *jsonLines) cells(line string) ([]Cell, error) {
	var object map[string]jsontext.Value
	err := json.Unmarshal([]byte(line), &object)
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return nil, fmt.Errorf("invalid JSON at byte %d: %w", syntax.ByteOffset+1, syntax.Err)
	} else if err != nil || object == nil {
		return nil, errors.New("the line is not a JSON object")
	}
	// Sorting gives a key the same column each time that the file is read.
	for _, key := range slices.Sorted(maps.Keys(object)) {
		if _, known := j.positions[key]; !known {
			j.positions[key] = len(j.table.Columns)
			j.table.Columns = append(j.table.Columns, key)
		}
	}
	cells := make([]Cell, len(j.positions))
	for key, value := range object {
		cell := &cells[j.positions[key]]
		switch value.Kind() {
		case 'n':
		case '"':
			cell.Kind = String
			if err := json.Unmarshal(value, &cell.Text); err != nil {
				return nil, err
			}
		default:
			*cell = Cell{Text: string(value), Kind: JSON}
		}
	}
	return cells, nil
}
