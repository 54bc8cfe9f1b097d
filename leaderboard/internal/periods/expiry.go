package periods

import (
	"errors"
	"time"

	"github.com/scorerank/scorerank/internal/jobs"
	"github.com/scorerank/scorerank/leaderboard/internal/catalog"
	"github.com/scorerank/scorerank/leaderboard/internal/leagues"
	"github.com/scorerank/scorerank/leaderboard/internal/ledger"
	"github.com/scorerank/scorerank/leaderboard/internal/record"
	"github.com/scorerank/scorerank/leaderboard/internal/rules"
	"github.com/scorerank/scorerank/leaderboard/internal/schedule"
	"github.com/scorerank/scorerank/store"
)

// expiry is a kind of round through the boards of one config. Readers and writers treat
// receipts and periods as expired by the clock alone; a round only frees the storage, later.
type expiry struct {
	// pause is the time between rounds, or zero if the config needs none.
	pause func(*rules.Config) time.Duration
	// step works on one board, and says whether it is done with it.
	step func(*store.Tx, *rules.Board, *record.Expiry) (bool, error)
}

// once is the pause of a round that is not repeated.
const once = -1

var (
	// A round reads every receipt, so four in a lifetime bound the cost.
	historyExpiry   = expiry{pause: func(c *rules.Config) time.Duration { return (c.History + 3) / 4 }, step: expireReceipts}
	retentionExpiry = expiry{pause: func(c *rules.Config) time.Duration { return min((c.Retention+3)/4, 6*time.Hour) }, step: expirePeriod}
)

func (e expiry) stepOn(boards *catalog.Catalog) func(*store.Tx, *jobs.Job[record.Expiry]) error {
	return func(tx *store.Tx, job *jobs.Job[record.Expiry]) error {
		config, err := boards.Declared(tx.Snapshot, job.Name)
		job.Done = config == nil || e.pause(config) == 0
		if err != nil || job.Done {
			return err
		}
		names := store.Range{Start: job.Name, End: job.Name + "\x00"}
		if rules.IsTemplate(job.Name) {
			names = catalog.NamesUnder(job.Name)
		}
		state := &job.State
		name, err := catalog.Next(tx.Snapshot, names.After(state.Finished))
		if err != nil || name == "" {
			job.Done = e.pause(config) == once
			job.Due, *state = job.Due.Add(max(time.Minute, e.pause(config))), record.Expiry{}
			return err
		}
		b, err := boards.Get(tx.Snapshot, name)
		if errors.Is(err, catalog.ErrUnreadable) || err == nil && name != job.Name && b.Template != job.Name {
			*state = record.Expiry{Finished: name} // It follows another config.
			return nil
		} else if err != nil {
			return err
		}
		if state.Board != b.Incarnation {
			*state = record.Expiry{Finished: state.Finished, Board: b.Incarnation}
		}
		done, err := e.step(tx, b, state)
		if done {
			*state = record.Expiry{Finished: name}
		}
		return err
	}
}

// expireReceipts folds old receipts into the baselines of their entries, and
// deletes them. No standing changes.
func expireReceipts(tx *store.Tx, b *rules.Board, state *record.Expiry) (done bool, err error) {
	// An entry may hold the largest metadata twice, and the last event adds up to 64 more.
	const mostEntries = 200
	if b.Next != nil {
		return true, nil // A rebuild needs the receipts, and starts another round when it switches.
	}
	rows, err := tx.Match(record.KindReceipt, nil, store.Prefix(record.OriginPrefix(b.Incarnation)).After(string(state.Sweep.After)), record.PerStep)
	if err != nil {
		return false, err
	}
	after := record.LastName(rows, record.PerStep)
	var expired []store.Row
	for entries, i := 0, 0; i < len(rows); i++ {
		rc, err := record.DecodeReceipt(rows[i].Value, b.Incarnation)
		if err != nil {
			return false, err
		}
		if rc.Empty() || !time.Unix(0, rc.Time).Add(rules.InFlight).Before(b.HistoryStart) {
			continue
		}
		expired = append(expired, rows[i])
		entries += len(rc.Tables(b.Config))
		if entries >= mostEntries {
			after = rows[i].Name
			break
		}
	}
	state.Sweep.After = []byte(after)
	return after == "", ledger.Expire(tx, b, expired)
}

// expirePeriod deletes a part of the board's oldest period, if it has expired.
func expirePeriod(tx *store.Tx, b *rules.Board, state *record.Expiry) (done bool, err error) {
	i := b.Incarnation
	if state.Period == "" {
		expired := store.Range{Start: record.BoardPrefix(i), End: record.PeriodOrder(i, schedule.Period{End: b.RetentionStart.Add(-rules.InFlight)})}
		rows, err := tx.Scan(record.KindPeriod, expired, store.Forward, 1)
		if err != nil || len(rows) == 0 {
			return true, err
		}
		id := rows[0].Name[len(expired.Start):]
		if _, kept := b.KeptPeriod(id); kept {
			return true, nil // A season's end has moved, and its record is about to follow.
		}
		state.Period = id
	}
	if found, err := leagues.Retire(tx, b, state.Period); err != nil || found {
		return false, err
	}
	prefix := func(kind store.Kind) string {
		switch kind {
		case record.KindSeat, record.KindSeatCounts:
			return record.PeriodPrefix(b.Lasting(), state.Period)
		case record.KindJournal:
			return record.ScorersPrefix(i, state.Period)
		}
		return record.PeriodPrefix(i, state.Period)
	}
	kinds := []store.Kind{record.KindScore, record.KindEntry, record.KindSeat, record.KindSeatCounts}
	if len(b.Points) > 0 {
		kinds = append(kinds, record.KindJournal)
	}
	gone, err := sweep(tx, &state.Sweep, kinds, prefix, b.ShardsEver,
		func(h record.PlayerHash) { tx.Put(record.EmptyEntry(record.MarkerTable(i), h)) })
	if gone {
		tx.Delete(record.PeriodKey(i, state.Period))
		if b.FeedNumber != 0 {
			tx.Delete(record.FeedPeriodKey(b.Lasting(), state.Period))
		}
		state.Period = ""
	}
	return false, err
}
