package rebuild

import (
	"bytes"
	"slices"

	"github.com/scorerank/scorerank/leaderboard/internal/ledger"
	"github.com/scorerank/scorerank/leaderboard/internal/record"
	"github.com/scorerank/scorerank/leaderboard/internal/rules"
	"github.com/scorerank/scorerank/store"
)

// needsEntries says whether the old board's receipts may not tell all.
func (c *change) needsEntries() bool {
	return c.old.HasFinals() || !c.old.HistoryStart.IsZero() || c.combined() && c.tells()
}

// scan reads the next players of the old board, and returns where to go on. It goes through
// the receipts, and then through the entries for those players who have no receipt left.
func (c *change) scan(snapshot *store.Snapshot, at *record.Rebuilding) (players []*player, next string, err error) {
	if at.Entries {
		hashes, next, err := c.scanEntries(snapshot, string(at.After))
		if err == nil {
			players, err = c.read(snapshot, hashes)
		}
		return players, next, err
	}
	ledgers, next, err := ledger.ReadBoard(c.tables.Store, snapshot, c.old, string(at.After))
	if err == nil {
		players, err = c.withEntries(snapshot, ledgers)
	}
	return players, next, err
}

// page is what one step of the scan works on.
type page struct {
	players  []*player
	outcomes []*outcome
	// after is where the scan goes on.
	after string
}

func (c *change) readPage(snapshot *store.Snapshot, at *record.Rebuilding) (p page, err error) {
	p.players, p.after, err = c.scan(snapshot, at)
	switch {
	case err != nil:
	case c.needsEntries():
		p.outcomes, err = c.workOutAll(snapshot, p.players)
	default:
		p.outcomes, err = c.workOutFromReceipts(snapshot, p.players)
	}
	return p, err
}

// advance moves a scan on, and says whether it is over.
func (c *change) advance(at *record.Rebuilding, next string) (over bool) {
	at.After = []byte(next)
	if next != "" {
		return false
	}
	at.Entries = !at.Entries && c.needsEntries()
	return !at.Entries
}

// scanEntries returns the players on a page of entries who have one that receipts cannot give, and that the successor lacks.
func (c *change) scanEntries(snapshot *store.Snapshot, after string) (hashes []record.PlayerHash, next string, err error) {
	rows, err := snapshot.Scan(record.KindEntry, store.Prefix(record.BoardPrefix(c.old.Incarnation)).After(after), store.Forward, record.ScanPage)
	if err != nil {
		return nil, "", err
	} else if len(rows) == record.ScanPage {
		next = rows[len(rows)-1].Order
	}
	var keys []store.Key
	var values [][]byte
	for _, row := range rows {
		t, e, err := decodeEntry(row)
		if err == nil {
			err = c.readFinal(snapshot, t.Period)
		}
		if err != nil {
			return nil, "", err
		}
		if !t.OfTeams() && (c.final[t.Period] || c.mayHaveLost(t, e) || c.combined() && c.tells()) {
			keys, values = append(keys, record.EntryOwner(row.Name).EntryKey(record.NewTable(c.next.Incarnation, t))), append(values, row.Value)
		}
	}
	built, err := snapshot.GetMany(keys)
	for i := range built {
		if !bytes.Equal(built[i], values[i]) {
			hashes = append(hashes, record.EntryOwner(keys[i].Name))
		}
	}
	slices.Sort(hashes)
	return slices.Compact(hashes), next, err
}

// read reads some players of the old board, side by side.
func (c *change) read(snapshot *store.Snapshot, hashes []record.PlayerHash) ([]*player, error) {
	keys := make([]store.Key, len(hashes))
	for i, h := range hashes {
		keys[i] = h.Key()
	}
	players, err := record.GetAll(snapshot, keys, record.DecodePlayer)
	if err != nil {
		return nil, err
	}
	ledgers := make([]*ledger.Ledger, len(hashes))
	err = snapshot.Each(len(hashes), func(i int, snapshot *store.Snapshot) (err error) {
		ledgers[i] = ledger.New(c.tables.Store, c.old, hashes[i], &players[i])
		for after, more := "", true; more; more = after != "" {
			_, after, err = ledgers[i].Page(snapshot, after, record.ScanPage)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return c.withEntries(snapshot, ledgers)
}

func (c *change) withEntries(snapshot *store.Snapshot, ledgers []*ledger.Ledger) ([]*player, error) {
	players := make([]*player, len(ledgers))
	for i, l := range ledgers {
		players[i] = &player{Ledger: l}
	}
	if !c.needsEntries() && !c.tells() {
		return players, nil
	}
	err := snapshot.Each(len(players), func(i int, snapshot *store.Snapshot) (err error) {
		players[i].entries, err = readEntries(snapshot, players[i].Hash, c.old.Incarnation)
		return err
	})
	if err != nil {
		return nil, err
	}
	var periods []string
	for _, p := range players {
		for t := range p.entries.all() {
			periods = append(periods, t.Period)
		}
		for _, rc := range p.Receipts {
			periods = append(append(periods, rc.Periods...), rc.Waiting...)
		}
	}
	return players, c.readFinal(snapshot, periods...)
}

// readFinal finds out which of some old periods are final.
func (c *change) readFinal(snapshot *store.Snapshot, periods ...string) error {
	var ids []string
	var keys []store.Key
	for _, id := range periods {
		if _, known := c.final[id]; !known && c.old.HasFinals() {
			c.final[id], ids, keys = false, append(ids, id), append(keys, record.PeriodKey(c.old.Incarnation, id))
		}
	}
	stored, err := record.GetAll(snapshot, keys, record.DecodeJSON[rules.Progress])
	for i := range stored {
		c.final[ids[i]] = stored[i].Final
	}
	return err
}

func readEntries(snapshot *store.Snapshot, h record.PlayerHash, i rules.Incarnation) (all entries, err error) {
	err = record.EachNamed(snapshot, record.KindEntry, store.Prefix(string(h)+record.BoardPrefix(i)), func(row store.Row) error {
		t, e, err := decodeEntry(row)
		all.put(t, e)
		return err
	})
	return all, err
}

func decodeEntry(row store.Row) (rules.Table, *rules.Entry, error) {
	t, err := record.EntryTable(row.Name)
	if err != nil {
		return t.Table, nil, err
	}
	e, err := record.DecodeEntry(row.Value)
	return t.Table, &e, err
}
