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

// openJSONLines reads one row a line, so a line that is broken spoils no other.
func openJSONLines(source *lines, columns []string) *Table {
	return jsonTable(columns, func() (int, []byte, error) {
		for {
			line, err := source.next()
			if err != nil || !isFiller(line) && !strings.HasPrefix(line, "//") {
				return source.number, []byte(Trim(line)), err
			}
		}
	})
}

// jsonRows turns JSON values into rows. Each key of an object is a column.
type jsonRows struct {
	table     *Table
	positions map[string]int
	// given names the values of a row that is an array.
	given []string
}

func jsonTable(columns []string, nextValue func() (line int, value []byte, err error)) *Table {
	j := &jsonRows{table: &Table{}, positions: map[string]int{}, given: columns}
	j.table.next = func() (Row, error) {
		line, value, err := nextValue()
		if err != nil {
			return Row{}, err
		}
		row := Row{Line: line}
		row.Cells, row.Fault = j.cells(value)
		if len(j.positions) > maxColumns {
			return Row{}, fmt.Errorf("by line %d, the file has over %d different keys", line, maxColumns)
		}
		return row, nil
	}
	return j.table
}

func (j *jsonRows) cells(row jsontext.Value) ([]Cell, error) {
	object, err := j.object(row)
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return nil, fmt.Errorf("invalid JSON at byte %d: %w", syntax.ByteOffset+1, syntax.Err)
	} else if err != nil {
		return nil, err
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
			*cell = Cell{Text: string(value), Kind: JSON, Point: true}
		}
	}
	return cells, nil
}

func (j *jsonRows) object(row jsontext.Value) (map[string]jsontext.Value, error) {
	object := map[string]jsontext.Value{}
	if row.Kind() == '{' || !row.IsValid() {
		return object, json.Unmarshal(row, &object)
	}
	var values []jsontext.Value
	if len(j.given) == 0 || json.Unmarshal(row, &values) != nil {
		return nil, errors.New("the line is not a JSON object")
	}
	if len(values) != len(j.given) {
		return nil, fmt.Errorf("--columns names %d columns, but this row has %d", len(j.given), len(values))
	}
	for i, name := range j.given {
		object[name] = values[i]
	}
	return object, nil
}
