package upkeep

import (
	"context"
	"fmt"
	"net/url"
	"time"

	"github.com/scorerank/scorerank/events"
	"github.com/scorerank/scorerank/internal/tasks"
	"github.com/scorerank/scorerank/leaderboard/internal/catalog"
	"github.com/scorerank/scorerank/leaderboard/internal/record"
	"github.com/scorerank/scorerank/store"
)

const (
	// announceLease is how long other instances leave an announcement to the
	// one that is sending it, and so also the delay after a failure.
	announceLease = 30 * time.Second
	// graceCheck is how often a closing period looks whether its grace was shortened.
	graceCheck = 10 * time.Minute
)

type sealer struct {
	*catalog.Catalog
	announce Announce
}

// run seals a period if it is time, and announces its revision. The task ends
// only after the announcement, so that is sent at least once.
func (s sealer) run(ctx context.Context, name string, now time.Time) error {
	var announcement events.Event
	_, err := record.Sealings.Step(ctx, s.Store, name, now, func(tx *store.Tx, task *tasks.Task[record.Sealing]) (err error) {
		announcement, err = s.seal(tx, task)
		return err
	})
	sealed, ok := announcement.Data.(events.PeriodSealed)
	if err != nil || !ok {
		return err
	}
	if err := s.announce(ctx, announcement); err != nil {
		return fmt.Errorf("announcing period %s of board %q: %w", sealed.Period, sealed.Board, err)
	}
	return s.Store.Transact(ctx, func(tx *store.Tx) error {
		stored, err := record.Get(tx.Snapshot, store.Key{Kind: record.KindPeriod, Name: name}, record.DecodeJSON[record.Period])
		if err != nil || stored.Revision > sealed.Revision {
			return err // A correction came meanwhile, and has made the task due again.
		}
		return record.Sealings.Put(tx, tasks.Task[record.Sealing]{Name: name, Done: true})
	})
}

// seal returns the event to announce, if there is one.
func (s sealer) seal(tx *store.Tx, task *tasks.Task[record.Sealing]) (nothing events.Event, err error) {
	b, err := s.ByIncarnation(tx.Snapshot, task.State.Board)
	if task.Done = true; err != nil || b == nil {
		return nothing, err
	}
	p, known := b.ByID(task.State.Period)
	stored, err := record.Get(tx.Snapshot, record.PeriodKey(b.Incarnation, task.State.Period), record.DecodeJSON[record.Period])
	if err != nil || !known || stored.ID == "" {
		return nothing, err
	}
	revision := b.Revision(p, stored.Revision)
	if revision == 0 {
		task.Done, task.Due = false, b.Now.Add(min(b.Closes(p).Sub(b.Now), graceCheck))
		return nothing, nil
	}
	if revision != stored.Revision {
		err = record.PutPeriod(tx, b.Incarnation, p, revision)
	}
	if err != nil || s.announce == nil {
		return nothing, err
	}
	task.Done, task.Due = false, b.Now.Add(announceLease)
	return events.Event{
		Source: "/scorerank/boards/" + url.PathEscape(b.Name),
		ID:     fmt.Sprintf("%d/%s/%d", b.Incarnation, p.ID, revision),
		Time:   b.Now,
		Data:   events.PeriodSealed{Board: b.Name, Period: p.ID, Start: p.Start, End: p.End, Revision: revision},
	}, nil
}
