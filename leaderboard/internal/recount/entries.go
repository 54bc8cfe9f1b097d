package recount

import (
	"fmt"
	"slices"

	"github.com/scorerank/scorerank/api"
	"github.com/scorerank/scorerank/leaderboard/internal/feed"
	"github.com/scorerank/scorerank/leaderboard/internal/record"
	"github.com/scorerank/scorerank/leaderboard/internal/rules"
	"github.com/scorerank/scorerank/leaderboard/internal/tables"
	"github.com/scorerank/scorerank/store"
)

// checkEntries looks for entries that are misplaced, that moderation has missed,
// or that no event accounts for.
func (r *recount) checkEntries() (next string, err error) {
	b := r.board
	rows, err := r.snapshot.Scan(record.KindEntry, store.Prefix(record.BoardPrefix(b.Incarnation)).After(string(r.From)), store.Forward, record.ScanPage)
	if err != nil {
		return "", err
	}
	players, err := record.GetOwners(r.snapshot, rows, record.EntryOwner)
	if err != nil {
		return "", err
	}
	entries, keys := make([]rules.Entry, len(rows)), make([]store.Key, len(rows))
	for i, row := range rows {
		if entries[i], err = record.DecodeEntry(row.Value); err != nil {
			return "", err
		}
		keys[i] = record.ReceiptKey(r.tables.Store, b.Incarnation, record.EntryOwner(row.Name), entries[i].Source, entries[i].ID)
	}
	achievers, err := r.snapshot.GetMany(keys)
	if err != nil {
		return "", err
	}
	for i, row := range rows {
		if err := r.checkEntry(row, &players[i], entries[i], achievers[i]); err != nil {
			return "", err
		}
	}
	r.Checked += int64(len(rows))
	if len(rows) == record.ScanPage {
		next = rows[len(rows)-1].Order
	}
	return next, nil
}

// checkEntry is given the stored receipt of the event that achieved the score.
func (r *recount) checkEntry(row store.Row, p *rules.Player, stored rules.Entry, achiever []byte) error {
	b, h := r.board, record.EntryOwner(row.Name)
	t, err := record.EntryTable(row.Name)
	if err != nil {
		return err
	}
	if _, kept := b.KeptPeriod(t.Period); !kept {
		return nil
	}
	rc, err := record.DecodeReceipt(achiever, b.Incarnation)
	if err != nil {
		return err
	}
	frozen, err := r.frozen(t.Period)
	if err != nil {
		return err
	}
	settle := func(e rules.Entry) rules.Entry {
		if frozen {
			return p.SettleFinal(e)
		}
		return p.Settle(b.Origin(), e)
	}
	if t.OfTeams() || b.Mirrors(t.Table) && !frozen {
		r.checkCopy(row, t, &stored)
		return nil
	}
	expected, problem := settle(stored), ""
	accounted := frozen || p.Counts(b.Origin(), &rc) && rc.In(b.Config, t.Table) ||
		expected.LedBy(&expected.Baseline)
	switch {
	case b.Spec.Combine != nil && !frozen && !expected.Equal(new(b.Total(expected.Parts))):
		expected.Standing, problem = b.Total(expected.Parts), "is not the total of its parts"
	case !expected.Empty() && !accounted && b.Spec.Combine == nil:
		expected.Standing, problem = expected.Baseline, "comes from no event"
	case !expected.Same(&stored):
		problem = "does not reflect a ban, removal or erasure"
	case record.Entry(&b.Scoring, t, h, &stored).Order != row.Order:
		problem = "is in the wrong place"
	default:
		return nil
	}
	if busy, err := r.moderating(h); err != nil || busy {
		return err
	}
	if r.fault(t, "the entry of player %q %s", p.ID, problem) {
		r.repairEntry(t, h, &stored, new(settle(expected)))
	}
	return nil
}

// repairEntry leaves what follows from an entry to the later phases. Only the feed has to be told, as nothing recounts it.
func (r *recount) repairEntry(t record.Table, h record.PlayerHash, stored, repaired *rules.Entry) {
	if r.feed == nil {
		r.feed = feed.Observe(r.repairs, r.board, 0)
	}
	if r.feed != nil && t.Segment == "" {
		repaired.FeedLane, repaired.Before = uint8(rules.FeedLane(0)), nil
		r.feed.Replaced(&tables.Edit{Table: t}, h, stored, repaired)
	}
	r.repairs.Put(record.Entry(&r.board.Scoring, t, h, repaired))
	record.MarkStale(r.repairs, r.board, h)
}

// moderating says whether an action on a player is still bringing their entries in line.
func (r *recount) moderating(h record.PlayerHash) (bool, error) {
	newest, err := r.snapshot.Match(record.KindAction, []string{h.Token()}, store.Range{}, record.PerStep)
	return slices.ContainsFunc(newest, func(row store.Row) bool {
		action, err := record.DecodeJSON[api.Action](row.Value)
		return err == nil && !action.Done
	}), err
}

// checkNames compares the players' search tokens with their names.
func (r *recount) checkNames() (next string, err error) {
	records, err := r.snapshot.Records(record.KindPlayer, store.Range{}.After(string(r.From)), record.PerStep)
	for _, stored := range records {
		p, err := record.DecodePlayer(stored.Value)
		if err != nil {
			return "", err
		}
		expected := record.Player(record.PlayerHash(stored.Name), &p, r.tables.NameTokens)
		if !sameTokens(expected, stored) && r.report("players", fmt.Sprintf("the search tokens of player %q do not match the name", p.ID)) {
			r.repairs.Put(expected)
		}
	}
	r.Checked += int64(len(records))
	if len(records) == record.PerStep {
		next = records[len(records)-1].Name
	}
	return next, err
}
