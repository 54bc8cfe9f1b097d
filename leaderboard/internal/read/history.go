package read

import (
	"context"
	"slices"
	"time"

	"github.com/scorerank/scorerank/api"
	"github.com/scorerank/scorerank/internal/codec"
	"github.com/scorerank/scorerank/leaderboard/internal/record"
	"github.com/scorerank/scorerank/leaderboard/internal/rules"
	"github.com/scorerank/scorerank/store"
)

// Receipts are stored by the hash of their event, since an index by time would cost
// every event another write. So a page of history has to look at all of a player's.
// One request looks at historyBudget of them. If more remain, it answers with no
// events, and its cursor carries the newest so far, up to carriedLimit.
const (
	historyBudget = 20_000
	carriedLimit  = 100
)

// historyPlace is what a cursor holds.
type historyPlace struct {
	// last is the oldest event that has been listed.
	last rules.Standing
	// A search that is under way has come to after, and carries the event hashes
	// of its newest receipts, for a page of limit events.
	after, carried string
	limit          int
}

func (p *historyPlace) encode() string {
	var w codec.Writer
	record.WriteStanding(&w, &rules.Standing{Time: p.last.Time, Source: p.last.Source, ID: p.last.ID})
	w.Text(p.after)
	w.Text(p.carried)
	w.Len(p.limit)
	return string(w)
}

func decodeHistoryPlace(position string) (p historyPlace) {
	r := codec.NewFieldReader([]byte(position))
	record.ReadStanding(&r, &p.last)
	p.after, p.carried, p.limit = r.Text(), r.Text(), int(r.Uint())
	return p
}

type namedReceipt struct {
	rules.Receipt
	name string
}

// History lists a player's events on a board, newest first. For a player with
// very many, a page may be empty before the end.
func (r Reader) History(ctx context.Context, player, board, cursor string, limit int) (api.HistoryPage, error) {
	h, err := record.FindPlayer(r.tables.Store, player)
	if err != nil {
		return api.HistoryPage{}, err
	}
	return record.View(ctx, r.tables.Store, func(snapshot *store.Snapshot) (page api.HistoryPage, err error) {
		b, err := r.tables.Ranked(snapshot, board)
		if err != nil {
			return page, err
		}
		names := h.Receipts(b.Incarnation)
		query := "history " + names.Start
		position, limit, err := r.tables.Cursors.OpenPage(query, cursor, limit)
		if err != nil {
			return page, err
		}
		place := decodeHistoryPlace(position)
		if place.after != "" {
			limit = min(limit, place.limit)
		}
		p, err := record.GetPlayer(snapshot, h)
		if err != nil {
			return page, err
		}
		newest, err := newestReceipts(snapshot, b, names, &place, limit+1, func(rc *rules.Receipt) bool {
			return !p.Erased(rc) && !b.Forgot(rc) && (place.last.Empty() || rc.CompareRecency(&place.last) < 0)
		})
		if place.after != "" {
			place.limit, place.carried = min(limit, carriedLimit), ""
			for _, rc := range newest[:min(len(newest), place.limit+1)] {
				place.carried += rc.name[len(names.Start):]
			}
			newest, page.Next = nil, r.tables.Cursors.Seal(query, place.encode())
		} else if len(newest) > limit {
			newest = newest[:limit]
			page.Next = r.tables.Cursors.Seal(query, (&historyPlace{last: newest[limit-1].Standing}).encode())
		}
		page.Events = make([]api.HistoryEvent, len(newest))
		describe := ReceiptDescriber(r.tables.Store, b, &p)
		for i := range newest {
			page.Events[i] = describe(&newest[i].Receipt)
		}
		return page, err
	})
}

// newestReceipts goes on with a search for the newest wanted receipts, and moves
// the place on. It keeps no more than limit of them between reads.
func newestReceipts(snapshot *store.Snapshot, b *rules.Board, names store.Range, place *historyPlace, limit int, wanted func(*rules.Receipt) bool) (newest []namedReceipt, err error) {
	take := func(name string, value []byte) error {
		rc, err := record.DecodeReceipt(value, b.Incarnation)
		if !rc.Empty() && wanted(&rc) {
			newest = append(newest, namedReceipt{rc, name})
		}
		return err
	}
	var keys []store.Key
	for hash := range slices.Chunk([]byte(place.carried), rules.EventHashSize) {
		keys = append(keys, store.Key{Kind: record.KindReceipt, Name: names.Start + string(hash)})
	}
	values, err := snapshot.GetMany(keys)
	for i := 0; i < len(values) && err == nil; i++ {
		err = take(keys[i].Name, values[i])
	}
	for pages := historyBudget / record.ScanPage; pages > 0 && err == nil; pages-- {
		var rows []store.Row
		rows, err = snapshot.Match(record.KindReceipt, nil, names.After(place.after), record.ScanPage)
		for i := 0; i < len(rows) && err == nil; i++ {
			err = take(rows[i].Name, rows[i].Value)
		}
		slices.SortFunc(newest, func(a, b namedReceipt) int { return b.CompareRecency(&a.Standing) })
		newest = newest[:min(limit, len(newest))]
		place.after = record.LastName(rows, record.ScanPage)
		if place.after == "" {
			break
		}
	}
	return newest, err
}

// ReceiptDescriber returns a function that shows a player's receipts as users see them.
func ReceiptDescriber(s *store.Store, b *rules.Board, p *rules.Player) func(*rules.Receipt) api.HistoryEvent {
	guests := record.GuestsByHash(s, p)
	return func(rc *rules.Receipt) api.HistoryEvent {
		id, sender := rules.SentID(rc.ID)
		return api.HistoryEvent{
			Source: rc.Source, ID: id, Time: time.Unix(0, rc.Time).UTC(), Outcome: p.Outcome(b, rc),
			Score: b.FormatScore(rc.Score), Tiebreak: b.FormatTiebreak(rc.Keys),
			Attributes: rc.Attributes, Metadata: rc.Metadata, Tiebreaks: b.FormatKeys(rc.Keys), Extra: rc.Extra, Weight: rc.SentWeight(),
			SentFor: guests[sender],
		}
	}
}
