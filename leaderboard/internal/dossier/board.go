package dossier

import (
	"context"
	"time"

	"github.com/scorerank/scorerank/api"
	"github.com/scorerank/scorerank/leaderboard/internal/catalog"
	"github.com/scorerank/scorerank/leaderboard/internal/leagues"
	"github.com/scorerank/scorerank/leaderboard/internal/read"
	"github.com/scorerank/scorerank/leaderboard/internal/record"
	"github.com/scorerank/scorerank/leaderboard/internal/rules"
	"github.com/scorerank/scorerank/store"
)

// rows pages through a range of names.
func (f *file) rows(kind store.Kind, names store.Range, describe func(*store.Snapshot, []store.Row) ([]api.PlayerRecord, error)) page {
	return func(ctx context.Context, after string) (records []api.PlayerRecord, next string, err error) {
		records, err = record.View(ctx, f.tables.Store, func(snapshot *store.Snapshot) ([]api.PlayerRecord, error) {
			rows, err := snapshot.Match(kind, nil, names.After(after), pageSize)
			next = record.LastName(rows, pageSize)
			if err != nil {
				return nil, err
			}
			return describe(snapshot, rows)
		})
		return records, next, err
	}
}

func (f *file) entries(b *rules.Board) page {
	names := store.Prefix(string(f.hash) + record.BoardPrefix(b.Incarnation))
	return f.rows(record.KindEntry, names, func(snapshot *store.Snapshot, rows []store.Row) (records []api.PlayerRecord, err error) {
		var seats []api.PlayerRecord
		for _, row := range rows {
			e := catalog.Placed{Board: b}
			if e.Table, err = record.EntryTable(row.Name); err != nil {
				return nil, err
			} else if e.Entry, err = record.DecodeEntry(row.Value); err != nil {
				return nil, err
			} else if f.player.Disowns(&e.Entry) {
				continue
			}
			if !e.Empty() {
				records = append(records, describeEntry(&e))
			}
			if b.Spec.League != nil && e.Table.Segment == "" {
				seats = append(seats, api.PlayerRecord{Kind: "seat", Board: b.Name, Period: e.Table.Period})
			}
		}
		err = snapshot.Each(len(seats), func(i int, snapshot *store.Snapshot) error {
			g, err := leagues.GroupOf(snapshot, b, seats[i].Period, f.hash)
			if err == nil && len(g.Players) > 0 {
				seats[i].Seat = &api.Seat{Division: g.Division, Group: g.Name, Pending: g.Pending}
			}
			return err
		})
		for _, seat := range seats {
			if seat.Seat != nil {
				records = append(records, seat)
			}
		}
		return records, err
	})
}

func describeEntry(e *catalog.Placed) api.PlayerRecord {
	b := e.Board
	return api.PlayerRecord{Kind: "entry", Board: b.Name, Period: e.Table.Period, Segment: e.Table.Segment, Entry: &api.HeldEntry{
		Score: b.FormatScore(e.Score), Tiebreak: b.FormatTiebreak(e.Keys), Tiebreaks: b.FormatKeys(e.Keys),
		Time: time.Unix(0, e.Time).UTC(), Metadata: e.Metadata, Listed: e.Listed, Attempts: int(e.Attempts.Used),
	}}
}

func (f *file) events(b *rules.Board) page {
	return f.rows(record.KindReceipt, f.hash.Receipts(b.Incarnation), func(snapshot *store.Snapshot, rows []store.Row) (records []api.PlayerRecord, err error) {
		if current, err := f.tables.Still(snapshot, b); err != nil || current == nil { // If it has been rebuilt, its successor comes next.
			return nil, err
		}
		describe := read.ReceiptDescriber(f.tables.Store, b, &f.player)
		for _, row := range rows {
			rc, err := record.DecodeReceipt(row.Value, b.Incarnation)
			if err != nil {
				return nil, err
			} else if !f.player.Erased(&rc) {
				records = append(records, api.PlayerRecord{Kind: "event", Board: b.Name, Event: new(describe(&rc))})
			}
		}
		return records, nil
	})
}
