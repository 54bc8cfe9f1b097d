package client

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/scorerank/scorerank/api"
)

// Export yields a whole table as it stood at one moment, in constant memory. A
// stream that breaks off yields [ErrUnavailable]: it never just ends early.
func (c *Client) Export(ctx context.Context, table api.Table) iter.Seq2[api.Entry, error] {
	return lines[api.Entry](ctx, c, getTable(table, "export"))
}

// ExportLines is Export with the state and revision that the period had at that moment.
func (c *Client) ExportLines(ctx context.Context, table api.Table) iter.Seq2[api.ExportedEntry, error] {
	return lines[api.ExportedEntry](ctx, c, getTable(table, "export"))
}

// lines yields the JSON Lines that answer a request.
func lines[Line any](ctx context.Context, c *Client, r request) iter.Seq2[Line, error] {
	return func(yield func(Line, error) bool) {
		var none Line
		stream, err := c.open(ctx, r)
		if err != nil {
			yield(none, err)
			return
		}
		defer stream.Close()
		for decoder, count := jsontext.NewDecoder(stream), 0; ; count++ {
			var entry Line
			if err := json.UnmarshalDecode(decoder, &entry); errors.Is(err, io.EOF) {
				return
			} else if err != nil {
				yield(none, unavailable(ctx, fmt.Errorf("the export broke off after %d entries: %w", count, err)))
				return
			}
			if !yield(entry, nil) {
				return
			}
		}
	}
}

// Backup writes a consistent copy of the server's store to w. After an
// error, what was written is not a backup.
func (c *Client) Backup(ctx context.Context, w io.Writer) error {
	stream, err := c.open(ctx, get("/v1/backup", nil))
	if err != nil {
		return err
	}
	defer stream.Close()
	if _, err := io.Copy(w, stream); errors.Is(err, io.ErrUnexpectedEOF) {
		return unavailable(ctx, fmt.Errorf("the backup broke off: %w", err))
	} else if err != nil {
		return fmt.Errorf("copying the backup: %w", err)
	}
	return nil
}
