package main

import (
	"bufio"
	"context"
	"encoding/csv"
	"io"
	"iter"
	"os"
	"time"

	"github.com/scorerank/scorerank/api"
	"github.com/scorerank/scorerank/cmd/scorerank/internal/tabular"
	"github.com/scorerank/scorerank/cmd/scorerank/internal/terminal"
)

type exportCmd struct {
	remoteFlags
	tableFlags
	Format string `enum:",csv,jsonl" default:"" placeholder:"csv|jsonl" help:"CSV (the default) or JSON Lines."`
	JSON   bool   `help:"Make jsonl the default format."`
	Output string `short:"o" default:"-" placeholder:"FILE" help:"Write to this file, which appears only once it is complete. By default, to standard output."`
}

func (exportCmd) Help() string {
	return `The table is exact for one moment. In CSV, text that a spreadsheet would run as a formula gets an apostrophe before it.

Examples:

	scorerank export --board arena --period weekly/previous -o payouts.csv
	scorerank export --board arena --segment country:POL --format jsonl`
}

func (c *exportCmd) Run(ctx context.Context) error {
	server, err := c.connect()
	if err != nil {
		return err
	}
	entries := server.Export(ctx, c.table())
	return writeWhole(c.Output, func(file *os.File) error {
		if c.Format == "jsonl" || c.Format == "" && c.JSON {
			return writeJSONLines(file, entries)
		}
		if terminal.Is(file) {
			return writeCSV(file, entries, func(text string) string { return terminal.Safe(tabular.Guard(text)) })
		}
		return writeCSV(file, entries, tabular.Guard)
	})
}

func writeJSONLines(w io.Writer, entries iter.Seq2[api.Entry, error]) error {
	buffered := bufio.NewWriterSize(w, 64<<10)
	for entry, err := range entries {
		if err != nil {
			return err
		}
		if err := terminal.WriteJSON(buffered, entry, ""); err != nil {
			return err
		}
	}
	return buffered.Flush()
}

// writeCSV passes users' text through guard, and leaves numbers as they are.
func writeCSV(w io.Writer, entries iter.Seq2[api.Entry, error], guard func(string) string) error {
	writer := csv.NewWriter(bufio.NewWriterSize(w, 64<<10))
	if err := writer.Write(tabular.ExportColumns); err != nil {
		return err
	}
	for entry, err := range entries {
		if err != nil {
			return err
		}
		if err := writer.Write([]string{
			whole(entry.Rank), guard(entry.Player), guard(entry.Name), string(entry.Score), string(entry.Tiebreak),
			entry.Time.UTC().Format(time.RFC3339Nano), guard(string(entry.Metadata)),
		}); err != nil {
			return err
		}
	}
	writer.Flush()
	return writer.Error()
}
