package importer_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/google/go-cmp/cmp"

	"github.com/scorerank/scorerank/cmd/scorerank/internal/importer"
	"github.com/scorerank/scorerank/cmd/scorerank/internal/spelling"
	"github.com/scorerank/scorerank/events"
)

const clean = "player,score,when,note\nZoë,1200.5,2024-03-14,\n007,-5,2024-02-01,x\n007,-5,2024-02-01,x\n"

func TestAResavedCopyGivesTheSameEvents(t *testing.T) {
	want := mustRun(t, "{}", clean, toBoardWithTime())
	if want.scores() != "Zoë=1200.5 007=-5 007=-5" || want.events[1].ID == want.events[2].ID {
		t.Fatalf("the clean file gave %+v", want.events)
	}
	for name, file := range map[string]string{
		"German Excel": "\ufeffCup;;;\r\n;;;\r\nPlayer;Score;When;Note\r\nZoë;1.200,50;14.03.2024;\r\n007;-5,00;01.02.2024;x\r\n007;-5,00;01.02.2024;x\r\nSumme;1.190,50;;\r\n",
		"US Excel":     "note,when,score,player,\n,3/14/2024,\"1,200.50\",Zoë,\nx,2/1/2024,(5),007,\n\nx,2/1/2024,(5),007,\n,,,,",
		"Mac TSV":      "player\tscore\twhen\tnote\rZoe\u0308\t1.2005E3\t14 Mar 2024\t\r007 \t−5\t1 Feb 2024\tx\r007\t-5\t1 Feb 2024\tx",
		"JSON Lines": `{"player":"Zoë","score":1200.5,"when":"2024-03-14T00:00:00Z"}` + "\n" +
			strings.Repeat(`{"note":"x","player":"007","score":"-5","when":"2024-02-01"}`+"\n", 2),
	} {
		got := mustRun(t, "{}", file, toBoardWithTime())
		if diff := cmp.Diff(want.events, got.events); diff != "" || len(got.badRows) > 0 {
			t.Errorf("%s: %v\n%s", name, got.badRows, diff)
		}
	}
}

// If this id changes, every file that users have imported would count again.
func TestIDsDependOnTheTableAlone(t *testing.T) {
	const id = "19ac917e8a969326b6b3d0983842328b-0000000001"
	for _, options := range []importer.Options{toBoard(), toBoardWithTime()} {
		if got := mustRun(t, "{}", clean, options).events[0]; got.ID != id || got.Source != "scorerank:import" {
			t.Errorf("got %s from %s, want %s", got.ID, got.Source, id)
		}
	}
	for _, edit := range [][2]string{{",x\n", ",y\n"}, {"007", "7"}, {"-5", "-6"}, {"02-01", "02-02"}, {"note", "week"}} {
		if got := mustRun(t, "{}", strings.Replace(clean, edit[0], edit[1], 1), toBoard()).events[0]; got.ID == id {
			t.Errorf("changing %q to %q kept the id", edit[0], edit[1])
		}
	}
}

func TestRowsKeepTheirOrderAcrossBatches(t *testing.T) {
	var file strings.Builder
	file.WriteString("player,score\n")
	for i := range 2*importer.BatchRows + 1 {
		fmt.Fprintf(&file, "p,%d\n", i)
	}
	got := mustRun(t, "{}", file.String(), toBoard()).events
	for i, event := range got {
		if event.Data.(events.Score).Score != events.Int(int64(i)) || i > 0 && event.ID <= got[i-1].ID || !event.Time.IsZero() {
			t.Fatalf("event %d is %+v", i, event)
		}
	}
	if len(got) != 2*importer.BatchRows+1 {
		t.Errorf("got %d events", len(got))
	}
}

func TestDecimalMarks(t *testing.T) {
	for _, test := range []struct {
		config, file string
		mark         spelling.Style
		want         string
	}{
		{"{}", "player,score\na,71.499\n", "", "a=71.499"},
		{"{}", "player;score\na;1.234\nb;2,5\n", "", "a=1234 b=2.5"},
		{"{}", "player;score\na;1.234\nb;2.5\n", "", "a=1.234 b=2.5"},
		{"{}", "player,score\na,\"1,234\"\n", "", `a=1234 line 2: score: "1,234" is read as 1234; --decimal-mark comma would make it 1.234`},
		{`{"decimals":3}`, "player,score\nb,7\na,\"1,234\"\n", "", `line 3: score: "1,234" is ambiguous: pass --decimal-mark point if it means 1234, or --decimal-mark comma if it means 1.234`},
		{"{}", "player;score\na;1.234\n", "", `line 2: score: "1.234" is ambiguous: pass --decimal-mark point if it means 1.234, or --decimal-mark comma if it means 1234`},
		{"{}", "player;score\na;1.234\n", spelling.Comma, "a=1234"},
		{"{}", "player;score\na;1.5\nb;2,5\n", "", `score mixes decimal marks: line 2 has "1.5" and line 3 has "2,5"; mend the file, or pass --decimal-mark point or comma to list the rows that differ`},
		{"{}", "player;score\na;1.5\nb;2,5\n", spelling.Point, `a=1.5 line 3: score: "2,5" is not a number when the decimal mark is a point (--decimal-mark)`},
		{"{}", `{"player":"a","score":1.234}` + "\n" + `{"player":"b","score":"2,5"}`, "", "a=1.234 b=2.5"},
	} {
		options := toBoard()
		options.DecimalMark = test.mark
		r, err := run(t, test.config, test.file, options)
		got := slices.Concat([]string{r.scores()}, r.notes, r.badRows)
		if err != nil {
			got = append(got, err.Error())
		}
		if got := strings.TrimSpace(strings.Join(got, " ")); got != test.want {
			t.Errorf("%q:\n got %s\nwant %s", test.file, got, test.want)
		}
	}
}

func TestAnAmbiguousDateStopsTheImportBeforeAnythingIsMade(t *testing.T) {
	const file = "player,score,when\na,1,01/01/2024\nb,2,01/02/2024\n"
	options := toBoardWithTime()
	options.NewBoard.Operator = "best"
	r, err := run(t, "", file, options)
	want := `line 3: when: "01/02/2024" is ambiguous: pass --dates dmy if it means 1 February 2024, or --dates mdy if it means 2 January 2024`
	if err == nil || err.Error() != want || r.config != "" || len(r.events) > 0 {
		t.Fatalf("got %v, board %q and %d events", err, r.config, len(r.events))
	}
	options.Dates = spelling.MonthFirst
	if got := mustRun(t, "", file, options).events[1].Time; !got.Equal(time.Date(2024, 1, 2, 0, 0, 0, 0, time.UTC)) {
		t.Errorf("got %v", got)
	}
}

func TestADateFallsInThatDayOnTheBoard(t *testing.T) {
	r := mustRun(t, `{"timezone":"America/New_York","reset":"04:00"}`, "player,score,when\na,1,2001\n", toBoardWithTime())
	if got := r.events[0].Time; !got.Equal(time.Date(2001, 1, 1, 9, 0, 0, 0, time.UTC)) {
		t.Errorf("got %v", got)
	}
}

func TestBadRowsAreListedAndTheRestCount(t *testing.T) {
	r := mustRun(t, "{}", "player,score,when\n,1,2024\na,,2024\n#REF!,1,2024\n7.65612E+16,1,2024\nok,1,2024\na,1,\na,1,1200\na,1,45352\n"+
		strings.Repeat("x", 300)+",1,2024\na,1,0001-01-01\nTotal,99,\n", toBoardWithTime())
	want := []string{
		"line 2: player: the value is missing",
		"line 3: score: the value is missing",
		"line 4: player: #REF! is a spreadsheet's error",
		"line 5: player: 7.65612E+16 is a long id that a spreadsheet has rounded; export it again with the column as text, or pass --keep-ids if it is the real id",
		"line 7: when: the value is missing",
		"line 8: time must be in the years 1700 to 2249",
		`line 9: when: "45352" may be a spreadsheet's day number; if so, pass --dates serial`,
		"line 10: player has 300 bytes, over the limit of 256",
		"line 11: when: 0001-01-01 stands for no time at all",
		"line 12: this looks like a row of totals, though it does not add up; delete it, or pass --keep-totals to import it",
	}
	if diff := cmp.Diff(want, r.badRows); diff != "" || r.scores() != "ok=1" {
		t.Error(r.scores(), diff)
	}
}

func TestAPlayerCalledTotalCanBeImported(t *testing.T) {
	if got := mustRun(t, "{}", "player,score\nTotal,1\na,2\n", toBoard()).scores(); got != "Total=1 a=2" {
		t.Errorf("not in the last row: %s", got)
	}
	options := toBoard()
	options.KeepTotals = true
	if got := mustRun(t, "{}", "player,score\na,1\nb,2\nTotal,3\n", options).scores(); got != "a=1 b=2 Total=3" {
		t.Errorf("in the last row: %s", got)
	}
}

func TestLookalikeSegmentsArePointedOut(t *testing.T) {
	options := toBoard()
	options.Columns.Attributes = []string{"country"}
	for _, twin := range []string{"gbr", "GBR.", "ＧＢＲ"} {
		r := mustRun(t, "{}", "player,score,country\na,1,GBR\nb,1,GBR\nc,1,"+twin, options)
		want := fmt.Sprintf(`country: "GBR" on line 2 and %q on line 4 look alike, but count as different values`, twin)
		if !slices.Equal(r.notes, []string{want}) {
			t.Errorf("got %q", r.notes)
		}
	}
}

func TestANewBoardFitsTheFile(t *testing.T) {
	options := toBoard()
	options.NewBoard.Operator, options.Columns.Attributes = "best", []string{"country"}
	r := mustRun(t, "", "player,score,Country\na,1:21.072,POL\nb,59.5,\n", options)
	if want := `{"order":"asc","operator":"best","decimals":3,"segments":["country"]}`; r.config != want {
		t.Errorf("created %s, want %s", r.config, want)
	}
	want := []events.Data{
		events.Score{Board: "arena", Player: "a", Score: "81.072", Attributes: map[string]string{"country": "POL"}},
		events.Score{Board: "arena", Player: "b", Score: "59.5"},
	}
	if diff := cmp.Diff(want, []events.Data{r.events[0].Data, r.events[1].Data}); diff != "" {
		t.Error(diff)
	}
}

func TestDocumentsAreTypedByTheSchema(t *testing.T) {
	const schema = `{"fields":{"title":{"type":"text"},"first_year":{"type":"number"},"out":{"type":"time"},
		"open":{"type":"boolean"},"tags":{"type":"keyword"},"code":{"type":"keyword"}}}`
	options := importer.Options{Collection: "books", Columns: importer.Columns{ID: "id"}, Split: map[string]string{"tags": "|"}}
	for file, want := range map[string]string{
		"id;Title;First Year;out;open;tags;code;other\nb1; 1984 ;1.949,5;31.12.2020;YES;a | b;007 ;12\nb2;x;;;maybe;;;\n":         `{"code":"007","first_year":1949.5,"id":"b1","open":true,"other":"12","out":"2020-12-31T00:00:00Z","tags":["a","b"],"title":" 1984 "}`,
		`{"id":1,"title":1984,"first_year":"1949","tags":["a|b"],"code":null,"other":{"n":1}}` + "\n" + `{"id":2,"open":"maybe"}`: `{"first_year":1949,"id":1,"other":{"n":1},"tags":["a|b"],"title":"1984"}`,
	} {
		r := mustRun(t, schema, file, options)
		if len(r.events) != 1 || len(r.badRows) != 1 || !strings.HasSuffix(r.badRows[0], `open: "maybe" is not true or false`) {
			t.Fatalf("got %v and %v", r.events, r.badRows)
		}
		if got, _ := json.Marshal(r.events[0].Data.(events.EntityWritten).Fields); string(got) != want {
			t.Errorf(" got %s\nwant %s", got, want)
		}
	}
}
