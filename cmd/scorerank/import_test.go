package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"
)

// lapsWorkbook holds its times and dates as a spreadsheet does: as formatted counts of days.
func lapsWorkbook(t *testing.T) string {
	t.Helper()
	const sheet = "Sheet1"
	book := excelize.NewFile()
	lap, lapErr := book.NewStyle(&excelize.Style{CustomNumFmt: new("m:ss.000")})
	day, dayErr := book.NewStyle(&excelize.Style{NumFmt: 14})
	err := cmp.Or(lapErr, dayErr, book.SetSheetRow(sheet, "A1", &[]string{"id", "lap", "day"}),
		book.SetCellStr(sheet, "A2", "a"), book.SetSheetRow(sheet, "B2", &[]float64{81.5 / 86400, 45352}),
		book.SetCellStr(sheet, "A3", "b"), book.SetSheetRow(sheet, "B3", &[]float64{81.072 / 86400, 45353}),
		book.SetCellStyle(sheet, "B2", "B3", lap), book.SetCellStyle(sheet, "C2", "C3", day))
	content, saveErr := book.WriteToBuffer()
	if err := cmp.Or(err, saveErr); err != nil {
		t.Fatal(err)
	}
	return content.String()
}

func TestEveryFormatImportsAsTheCSVDoes(t *testing.T) {
	const (
		csv   = "a,1:21.5,2024-03-01\nb,1:21.072,2024-03-02\n"
		array = `[{"id":"a","lap":"1:21.5","day":"2024-03-01"},{"id":"b","lap":"1:21.072","day":"2024-03-02"}]`
		want  = "rank,player,name,score,tiebreak,time,metadata\n1,b,,81.072,,2024-03-02T00:00:00Z,\n2,a,,81.5,,2024-03-01T00:00:00Z,\n"
	)
	files := []struct{ content, flags string }{
		{"id,lap,day\n" + csv, ""},
		{csv, "--columns id,lap,day"},
		{array, ""},
		{`{"standings":` + array + `}`, ""},
		{`{"teams":[{}],"standings":` + array + `}`, "--rows standings"},
		{lapsWorkbook(t), ""},
	}
	eachMode(t, func(t *testing.T, mode testMode) {
		server, path := mode.serve(t), filepath.Join(t.TempDir(), "laps")
		for i, file := range files {
			if err := os.WriteFile(path, []byte(file.content), 0o600); err != nil {
				t.Fatal(err)
			}
			importInto := func(board string) string {
				flags := strings.Fields("--operator best --player id --score lap --time day --board " + board + " " + file.flags)
				summary, _ := runCommand(t, server.url, exitOK, append([]string{"import", path}, flags...)...)
				return summary
			}
			board := fmt.Sprint("laps", i)
			importInto(board)
			if got, _ := runCommand(t, server.url, exitOK, "export", "--board", board); got != want {
				t.Errorf("file %d gave\n%s", i, got)
			}
			if got := importInto("laps0"); got != "2 rows: 2 duplicate\n" {
				t.Errorf("file %d after the CSV: %s", i, got)
			}
		}
	})
}
