package ledger

import (
	"slices"

	"github.com/scorerank/scorerank/leaderboard/internal/record"
	"github.com/scorerank/scorerank/leaderboard/internal/rules"
	"github.com/scorerank/scorerank/store"
)

// Page reads the player's next receipts after a name. Next is the name to go on after,
// or empty at the end.
func (l *Ledger) Page(snapshot *store.Snapshot, after string, limit int) (page []*Receipt, next string, err error) {
	rows, err := snapshot.Match(record.KindReceipt, nil, l.Hash.Receipts(l.board.Incarnation).After(after), limit)
	if err != nil {
		return nil, "", err
	}
	for _, row := range rows {
		rc, err := decode(l.board, row)
		if err != nil {
			return nil, "", err
		}
		page = append(page, l.keep(rc))
	}
	next = record.LastName(rows, limit)
	l.Whole = l.Whole || after == "" && next == ""
	return page, next, nil
}

// ReadBoard reads a page of a board's receipts after a name, and on to the end of the last
// player's. It returns a whole ledger for each of the players. Next is past any receipt that the last one may yet get.
func ReadBoard(s *store.Store, snapshot *store.Snapshot, b *rules.Board, after string) (ledgers []*Ledger, next string, err error) {
	rows, err := snapshot.Match(record.KindReceipt, nil, store.Prefix(record.OriginPrefix(b.Incarnation)).After(after), record.ScanPage)
	next = record.LastName(rows, record.ScanPage)
	if err == nil && next != "" {
		last := record.ReceiptOwner(next).Receipts(b.Incarnation)
		err = record.EachNamed(snapshot, record.KindReceipt, last.After(next), func(row store.Row) error {
			rows = append(rows, row)
			return nil
		})
		next = last.End
	}
	if err == nil {
		ledgers, err = byPlayer(snapshot, b, rows, MayIndex(s))
	}
	for _, l := range ledgers {
		l.Whole = true
	}
	return ledgers, next, err
}

// byPlayer puts some receipts, which are sorted by name, in a ledger for each of their players.
func byPlayer(snapshot *store.Snapshot, b *rules.Board, rows []store.Row, mayIndex bool) (ledgers []*Ledger, err error) {
	var keys []store.Key
	for _, row := range rows {
		if h := record.ReceiptOwner(row.Name); len(ledgers) == 0 || ledgers[len(ledgers)-1].Hash != h {
			ledgers, keys = append(ledgers, newLedger(b, h, nil, mayIndex)), append(keys, h.Key())
		}
		rc, err := decode(b, row)
		if err != nil {
			return nil, err
		}
		ledgers[len(ledgers)-1].keep(rc)
	}
	players, err := record.GetAll(snapshot, keys, record.DecodePlayer)
	for i := range players {
		ledgers[i].Player = &players[i]
	}
	return ledgers, err
}

// Load reads the entries that the ledgers want and lack, in one lookup.
func Load(snapshot *store.Snapshot, ledgers ...*Ledger) error {
	var keys []store.Key
	for _, l := range ledgers {
		for _, e := range l.Entries {
			if e.Changed == nil {
				keys = append(keys, l.Hash.EntryKey(record.NewTable(l.board.Incarnation, e.Table)))
			}
		}
	}
	stored, err := record.GetAll(snapshot, keys, record.DecodeEntry)
	if err != nil {
		return err
	}
	for _, l := range ledgers {
		for _, e := range l.Entries {
			if e.Changed == nil {
				e.Stored, stored = stored[0], stored[1:]
				e.Changed = new(l.Player.Settle(l.board.Origin(), e.Stored))
			}
		}
	}
	return nil
}

// loadCounted reads the receipts that count in the contested periods. It looks up
// those of all ledgers together, and scans only for a period that has no index.
func loadCounted(snapshot *store.Snapshot, ledgers []*Ledger) error {
	var keys []store.Key
	var owners, unindexed []*Ledger
	for _, l := range ledgers {
		hashes, indexed := l.lacking()
		if !indexed {
			unindexed = append(unindexed, l)
		}
		for _, hash := range hashes {
			keys, owners = append(keys, l.Key(hash)), append(owners, l)
		}
	}
	values, err := snapshot.GetMany(keys)
	if err != nil {
		return err
	}
	for i, value := range values {
		rc, err := decode(owners[i].board, store.Row{Name: keys[i].Name, Value: value})
		if err != nil {
			return err
		}
		owners[i].keep(rc) // One that has expired or moved is empty, and does not count.
	}
	return snapshot.Each(len(unindexed), func(i int, snapshot *store.Snapshot) error { return unindexed[i].scan(snapshot) })
}

// lacking returns the hashes of the unread receipts that count in the contested periods,
// if each of those has an index.
func (l *Ledger) lacking() (hashes []string, indexed bool) {
	if l.Whole {
		return nil, true
	}
	for period := range l.contested {
		attempts := &l.byTable[rules.Table{Period: period}].Changed.Attempts
		if !attempts.Indexed {
			return nil, false
		}
		hashes = append(hashes, attempts.Counted()...)
	}
	slices.Sort(hashes)
	return slices.DeleteFunc(slices.Compact(hashes), func(hash string) bool { return l.byHash[hash] != nil }), true
}

// scan reads all the player's receipts, and keeps those of the contested periods.
func (l *Ledger) scan(snapshot *store.Snapshot) error {
	contested := func(period string) bool { return l.contested[period] }
	l.Whole = true
	return record.EachNamed(snapshot, record.KindReceipt, l.Hash.Receipts(l.board.Incarnation), func(row store.Row) error {
		rc, err := decode(l.board, row)
		if slices.ContainsFunc(rc.Periods, contested) || slices.ContainsFunc(rc.Waiting, contested) {
			l.keep(rc)
		}
		return err
	})
}

func decode(b *rules.Board, row store.Row) (*rules.Receipt, error) {
	rc, err := record.DecodeReceipt(row.Value, b.Incarnation)
	rc.Hash = record.EventHash(row.Name)
	return &rc, err
}
