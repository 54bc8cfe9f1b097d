package spelling

import (
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/google/go-cmp/cmp"

	"github.com/scorerank/scorerank/events"
)

func TestNumber(t *testing.T) {
	// An empty reading means that the text must be refused.
	for _, test := range []struct{ text, point, comma string }{
		{"12", "12", "12"}, {"007", "7", "7"}, {"+3", "3", "3"}, {"12.0", "12", ""}, {"12,5", "", "12.5"},
		{"1,234", "1234", "1.234"}, {"1.234", "1.234", "1234"}, {"0.234", "0.234", ""}, {"1234.567", "1234.567", ""},
		{"1,234.5", "1234.5", ""}, {"1.234,5", "", "1234.5"}, {"1,234,567", "1234567", ""}, {"12,34,567", "1234567", ""},
		{"1\u202f234,5", "", "1234.5"}, {"1 234", "1234", "1234"}, {"1’234.5", "1234.5", ""},
		{"−5", "-5", "-5"}, {"(1,200.5)", "-1200.5", ""}, {"5-", "-5", "-5"}, {"１２３．５", "123.5", ""},
		{"1.2E+3", "1200", ""}, {"1,2e3", "", "1200"},
		{"1:21.072", "81.072", ""}, {"1:21,072", "", "81.072"}, {"01:02:03", "3723", "3723"}, {"75:00", "4500", "4500"},
		{"9223372036854775807", "9223372036854775807", "9223372036854775807"},
		{"", "", ""}, {"-", "", ""}, {"NaN", "", ""}, {"n/a", "", ""}, {"about 5", "", ""}, {"5%", "", ""}, {"2²", "", ""},
		{"1,23,4", "", ""}, {"1 2", "", ""}, {"1 234,567.8", "", ""}, {"(-5)", "", ""}, {"--5", "", ""}, {"5-3", "", ""},
		{"1:75", "", ""}, {"1:21:072", "", ""}, {"1e999999999", "", ""}, {"0x10", "", ""}, {"1.2.2024", "", ""},
	} {
		for mark, want := range map[Style]string{Point: test.point, Comma: test.comma} {
			if got, err := Number(test.text, mark); string(got) != want || (err == nil) != (want != "") {
				t.Errorf("Number(%q, %s) = %q, %v; want %q", test.text, mark, got, err, want)
			}
		}
	}
}

func TestTime(t *testing.T) {
	warsaw, err := time.LoadLocation("Europe/Warsaw")
	if err != nil {
		t.Fatal(err)
	}
	const dayStart, noon = "2024-03-01T03:00:00Z", "2024-03-01T12:00:00Z"
	for _, test := range []struct {
		text  string
		dates Style
		want  string
	}{
		{"2024", "", "2024-01-01T03:00:00Z"}, {"2024.0", "", "2024-01-01T03:00:00Z"}, {"2024-03", "", dayStart},
		{"2024-03-01", "", dayStart}, {"2024/3/1", "", dayStart}, {"20240301", "", dayStart}, {"2024年3月1日", "", dayStart},
		{"1 Mar 2024", "", dayStart}, {"01-Mar-24", "", dayStart}, {"Friday, March 1st, 2024", "", dayStart},
		{"01/03/2024", DayFirst, dayStart}, {"1.3.24", DayFirst, dayStart}, {"3/1/2024", MonthFirst, dayStart}, {"24/03/01", YearFirst, dayStart},
		{"2024-03-31", "", "2024-03-31T02:00:00Z"}, // The clocks went forward that night.
		{noon, "", noon}, {"2024-03-01 12:00:00z", "", noon}, {"2024-03-01T17:30:00+0530", "", noon}, {"2024-03-01 07:00-05", "", noon},
		{"2024-03-01 13:00", "", noon}, {"2024-03-01 12:00:00 UTC", "", noon}, {"Fri, 01 Mar 2024 12:00:00 GMT", "", noon},
		{"3/1/2024 1:00 PM", MonthFirst, noon}, {"Mar 1, 2024, 12:00\u202fAM", "", "2024-02-29T23:00:00Z"},
		{"2024-03-01 13:00:00,25", "", "2024-03-01T12:00:00.25Z"},
		{"1709294400", "", noon}, {"1709294400000", "", noon}, {"1709294400000000", "", noon}, {"1709294400000000000", "", noon},
		{"45352", Serial, dayStart}, {"45352.5416666667", Serial, noon}, {"2024", Unix, "1970-01-01T00:33:44Z"},
		{"45352", "", ""}, {"01/03/2024", "", ""}, {"2024-02-30", "", ""}, {"2024.5", "", ""}, {"12", "", ""}, {"13:00", "", ""},
		{"2024-03-01 25:00", "", ""}, {"2024-03-01 13:00 PM", "", ""}, {"2024-03-01 12:00 CST", "", ""}, {"20240301120000", "", ""},
		{"yesterday", "", ""}, {"", "", ""},
	} {
		when, err := Calendar{Dates: test.dates, Zone: warsaw, DayStart: 4 * time.Hour}.Time(test.text)
		got := ""
		if err == nil {
			got = when.UTC().Format(time.RFC3339Nano)
		}
		if got != test.want || got != "" && !MayBeValue(test.text) {
			t.Errorf("Time(%q) with dates %q = %q, %v; want %q", test.text, test.dates, got, err, test.want)
		}
	}
}

func TestPoll(t *testing.T) {
	for _, test := range []struct {
		poll   *Poll
		cells  string
		styles []Style
		doubt  string
	}{
		{NumberPoll(), "1 2 n/a", []Style{Point, Comma}, ""},
		{NumberPoll(), "7 1,234", []Style{Point, Comma}, "1,234"},
		{NumberPoll(), "1,234 2.5", []Style{Point}, ""},
		{NumberPoll(), "1.234 2,5", []Style{Comma}, ""},
		{NumberPoll(), "2.5 2,5", nil, ""},
		{DatePoll(), "01/01/2024 01/02/2024", []Style{DayFirst, MonthFirst}, "01/02/2024"},
		{DatePoll(), "01/02/2024 13/02/2024", []Style{DayFirst}, ""},
		{DatePoll(), "1/2/24 1/13/24", []Style{MonthFirst}, ""},
		{DatePoll(), "24/03/01", []Style{DayFirst, YearFirst}, "24/03/01"},
		{DatePoll(), "01.02.2024", []Style{DayFirst}, ""},
		{DatePoll(), "13/02/2024 02/13/2024", nil, ""},
	} {
		for i, text := range strings.Fields(test.cells) {
			test.poll.Add(Example{Line: i + 1, Text: text})
		}
		if got := test.poll.Verdict(); !cmp.Equal(got.Styles, test.styles) || got.Doubt.Text != test.doubt {
			t.Errorf("%s: got %+v, want %v with doubt %q", test.cells, got, test.styles, test.doubt)
		}
	}
}

// FuzzValues checks that whatever is read is written in a form that reads the same.
func FuzzValues(f *testing.F) {
	for _, seed := range []string{"1,234.5", "(1:21.072)", "3/1/24 1:00 PM +01:00", "45352.5", "１２"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, mark := range []Style{Point, Comma} {
			if number, ok := TryNumber(text, mark); ok {
				if again, err := events.ParseNumber(string(number)); again != number {
					t.Errorf("%q was read as %q, which reads as %q, %v", text, number, again, err)
				}
			}
		}
		calendar := Calendar{Dates: MonthFirst, Zone: time.UTC}
		if when, err := calendar.Time(text); err == nil && when.UTC().Year() >= 0 && when.UTC().Year() <= 9999 {
			if again, err := calendar.Time(when.UTC().Format("2006/01/02 15:04:05.999999999")); !again.Equal(when) {
				t.Errorf("%q was read as %v, which reads as %v, %v", text, when, again, err)
			}
		}
	})
}
