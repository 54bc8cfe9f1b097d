package tabular

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"
)

// read returns each row as "line:player=score" or "line!fault", and then any error.
func read(text string) string { return readAs(text, Layout{}) }

// trickle gives one byte at a time.
type trickle struct{ io.ReadSeeker }

func (t trickle) Read(p []byte) (int, error) { return iotest.OneByteReader(t.ReadSeeker).Read(p) }

func readAs(text string, layout Layout) string {
	table, err := Open(trickle{strings.NewReader(text)}, layout, []string{"player_id", "score"})
	var rows []string
	for err == nil {
		var row Row
		if row, err = table.Next(); row.Fault != nil {
			rows = append(rows, fmt.Sprintf("%d!%v", row.Line, row.Fault))
		} else if err == nil {
			player, _ := Find(table.Columns, "player_id")
			score, _ := Find(table.Columns, "score")
			rows = append(rows, fmt.Sprintf("%d:%s=%s", row.Line, row.Cell(player).Plain(), row.Cell(score).Plain()))
		}
	}
	if !errors.Is(err, io.EOF) {
		rows = append(rows, err.Error())
	}
	return strings.Join(rows, " ")
}

func TestOrdinaryFiles(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("player_id\tscore\r\nZoë\t1\r\n")
	if err != nil {
		t.Fatal(err)
	}
	for name, test := range map[string]struct{ text, want string }{
		"byte-order mark":     {"\ufeffplayer_id,score\na,1\n", "2:a=1"},
		"Excel's Unicode":     {utf16, "2:Zoë=1"},
		"every line end":      {"player_id,score\r\na,1\rb,2\nc,3\r", "2:a=1 3:b=2 4:c=3"},
		"semicolons":          {"sep=;\nPlayer ID ;SCORE\na,b;1,5", "3:a,b=1,5"},
		"empty cell in TSV":   {"x\ty\tplayer_id\tscore\n\t\ta\t1\n", "2:a=1"},
		"titles":              {"\"Cup, final\nscore,high\n\nplayer_id,score\na,1\n", "5:a=1"},
		"wrapped header":      {"\"Player\nID\",score\na,1\n", "3:a=1"},
		"blank rows":          {"player_id,score\n\n  \n,\na,1\n,,,\n", "5:a=1"},
		"joined files":        {"player_id,score\na,1\n\ufeffplayer_id,score\nb,2\n", "2:a=1 4:b=2"},
		"padding":             {"player_id, score\n\u00a0a , \"1,5\"\n", "2:a=1,5"},
		"space before quote":  {"player_id,score\na, \"1,5\"\n", "2:a=1,5"},
		"trailing separators": {"player_id,score\na,1,\nb,2,\n", "2:a=1 3:b=2"},
		"line break in cell":  {"player_id,score\n\"a\r\n\r\nb\",1\nc,2\n", "2:a\n\nb=1 5:c=2"},
		"quotes in text":      {"player_id,score\nBo \"Ace\" Li,1\nc,2\n", `2:Bo "Ace" Li=1 3:c=2`},
		"quotes in TSV":       {"player_id\tscore\n\"Ace\" Li\t1\nc\t2\n", `2:"Ace" Li=1 3:c=2`},
		"loose accent":        {"player_id,score\nZoe\u0308,1\n\ufa19,2\n", "2:Zo\u00eb=1 3:\ufa19=2"},
		"Markdown fence":      {"```csv\nplayer_id,score\na,1\n```\n", "3:a=1"},
		"JSON Lines":          {"// cup\n{\"score\":1e3,\"Player ID\":\" a\\u00e9\"}\r\n\n{\"Player ID\":7,\"score\":null}", "2: aé=1e3 4:7="},
	} {
		if got := read(test.text); got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestFaultsAreNamed(t *testing.T) {
	for name, test := range map[string]struct{ text, want string }{
		"empty":           {" \n", "the file is empty"},
		"missing column":  {"Cup\nplayer_id;points\n", `there is no column "score"; the columns are ["player_id" "points"]`},
		"twin columns":    {"player_id,Score,SCORE\n", `columns 2 and 3 are both called "score"`},
		"not UTF-8":       {"player_id,score\nZo\xeb,1\n", "line 2 is not UTF-8 text"},
		"unquoted comma":  {"player_id,score\na,1,234\nb,2\n", "2!the header has 2 columns, but this row has 3; a value that holds ',' needs quotes around it 3:b=2"},
		"slid into blank": {"player_id,score,note\nb,2,\na,1,234,\n", "3!the header has 3 columns, but this row has 4"},
		"short row":       {"player_id,score\na\n", "2!the header has 2 columns, but this row has only 1"},
		"stray quote":     {"player_id,score\n\"a\"b,1\nc,2\n", `2!a quote at character 3 is out of place; inside quotes, write " as "" 3:c=2`},
		"unclosed quote":  {"player_id,score\n\"a,1\nb,2\n\"c\",3\n", "line 2 opens a quote that is not closed"},
		"broken JSON":     {"{\"score\":1}\n{\"score\":\n[1]\n", "2!invalid JSON at byte 10: unexpected EOF 3!the line is not a JSON object"},
	} {
		if got := read(test.text); !strings.Contains(got, test.want) {
			t.Errorf("%s: got %q, want it to contain %q", name, got, test.want)
		}
	}
}

func TestEndlessRowsAreRefused(t *testing.T) {
	for _, rest := range []string{strings.Repeat("x", 2*maxRowBytes), `"` + strings.Repeat("xxxxxxx\n", maxRowBytes/4)} {
		table, err := Open(strings.NewReader("a,b\n"+rest), Layout{}, []string{"a"})
		if err == nil {
			_, err = table.Next()
		}
		if err == nil || !strings.Contains(err.Error(), "line 2") || !strings.Contains(err.Error(), "limit") {
			t.Errorf("got %v", err)
		}
	}
}

func TestGuardedTextIsNoFormulaAndReadsBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringOfN(rapid.SampledFrom([]rune("'=+-@ \t\n\",a1＝")), 0, 5, -1).Draw(t, "text")
		if guarded := strings.TrimLeft(Guard(text), " "); guarded != "" && strings.ContainsRune("=+-@\t\n＝", []rune(guarded)[0]) {
			t.Fatalf("%q would run", guarded)
		}
		var file strings.Builder
		if err := csv.NewWriter(&file).WriteAll([][]string{ExportColumns, {"1", "p", Guard(text), "-5", "", "", ""}}); err != nil {
			t.Fatal(err)
		}
		table, err := Open(strings.NewReader(file.String()), Layout{}, []string{"name"})
		if err != nil {
			t.Fatal(err)
		}
		row, err := table.Next()
		if diff := cmp.Diff(text, row.Cell(2).Text); err != nil || diff != "" {
			t.Fatal(err, diff)
		}
	})
}
