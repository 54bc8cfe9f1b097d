package functions

import (
	"bytes"
	"context"
	"time"

	"github.com/scorerank/scorerank/api"
	"github.com/scorerank/scorerank/functions/internal/admission"
	"github.com/scorerank/scorerank/functions/internal/watching"
	"github.com/scorerank/scorerank/leaderboard"
)

// watchedTables reads for the hub.
type watchedTables struct {
	boards  *leaderboard.Service
	reading *admission.Budget
}

func (t watchedTables) source(changes func() int64) watching.Source {
	return watching.Source{Page: t.page, Stamp: t.boards.Stamp, Changes: changes}
}

func (t watchedTables) page(ctx context.Context, table api.Table, limit int) (watching.Page, error) {
	if limit > smallPage {
		// All feeds together take turns with the guests, as one of them.
		share, err := t.reading.Take(ctx, admission.Caller{ID: "watches"}, int64(limit)*rowBytes, time.Minute)
		if err != nil {
			return watching.Page{}, errBusy("searches and large pages")
		}
		defer share.Release()
	}
	page, err := t.boards.Entries(ctx, api.EntriesQuery{Table: table, Limit: limit})
	if err != nil {
		return watching.Page{}, err
	}
	return asEvent(page)
}

// asEvent writes a page as a server-sent event.
func asEvent(page api.EntryPage) (event watching.Page, err error) {
	buffer := newBuffer()
	defer recycle(buffer)
	buffer.Grow(typicalEntry * (len(page.Entries) + 1))
	text := append(buffer.AvailableBuffer(), `data: {"entries":[`...)
	event.Cuts = append(make([]int, 0, len(page.Entries)+1), len(text))
	for i := range page.Entries {
		if i > 0 {
			text = append(text, ',')
		}
		if text, err = appendEntry(text, &page.Entries[i]); err != nil {
			return watching.Page{}, err
		}
		event.Cuts = append(event.Cuts, len(text))
	}
	page.Next, page.Prev = "", "" // They would suit only the deepest watcher.
	event.Text, event.End = bytes.Clone(text), append(appendPageEnd(nil, &page), "\n\n"...)
	event.Total, event.Timeless = page.Total, page.Period == "all"
	return event, nil
}
