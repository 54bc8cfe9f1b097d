package catalog

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"time"

	"github.com/scorerank/scorerank/api"
	"github.com/scorerank/scorerank/internal/audit"
	"github.com/scorerank/scorerank/internal/jobs"
	"github.com/scorerank/scorerank/leaderboard/internal/config"
	"github.com/scorerank/scorerank/leaderboard/internal/record"
	"github.com/scorerank/scorerank/leaderboard/internal/rules"
	"github.com/scorerank/scorerank/leaderboard/internal/schedule"
	"github.com/scorerank/scorerank/store"
)

// Condition lets a change go ahead by returning nil. It is given what the name
// stands for, or nil. The nil Condition always holds.
type Condition func(current *api.Board) error

func (holds Condition) check(l *lineage, now time.Time) error {
	if holds == nil {
		return nil
	} else if !l.exists() {
		return holds(nil)
	}
	b, err := l.board(now)
	if err != nil {
		return err
	}
	current := b.Describe()
	return holds(&current)
}

// All returns the condition that each of some holds.
func All(conditions []Condition) Condition {
	conditions = slices.DeleteFunc(slices.Clone(conditions), func(holds Condition) bool { return holds == nil })
	if len(conditions) == 0 {
		return nil // Unlike any other, it lets an unreadable board be deleted.
	}
	return func(current *api.Board) (err error) {
		for i := 0; i < len(conditions) && err == nil; i++ {
			err = conditions[i](current)
		}
		return err
	}
}

func (l *lineage) has(config *rules.Config) bool {
	return l.own.config != nil && reflect.DeepEqual(l.own.config.Spec, config.Spec)
}

func parse(name string, spec api.BoardConfig) (*rules.Config, error) {
	if err := rules.CheckBoardName(name); err != nil {
		return nil, err
	}
	return rules.Parse(spec)
}

// Check returns what Put would, and changes nothing.
func (c *Catalog) Check(ctx context.Context, name string, spec api.BoardConfig) (api.Board, error) {
	config, err := parse(name, spec)
	if err != nil {
		return api.Board{}, err
	}
	checked := api.Board{Name: name, Config: config.Spec}
	err = c.Store.View(ctx, func(snapshot *store.Snapshot) error {
		l, err := c.getLineage(snapshot, name)
		checked.Since = l.deleted
		if err != nil || l.has(config) {
			return err
		}
		_, faults, err := c.redefine(snapshot, &l, config)
		if err == nil && len(faults) > 0 {
			_, err = c.atOnce(snapshot, &l, config, faults)
		}
		return err
	})
	return checked, err
}

// Put creates a board or a template, or changes its config.
func (c *Catalog) Put(ctx context.Context, name string, spec api.BoardConfig, holds Condition) (api.Board, error) {
	config, err := parse(name, spec)
	if err != nil {
		return api.Board{}, err
	}
	put := api.Board{Name: name, Config: config.Spec}
	// Every instance puts its config file at start-up, so an unchanged one takes no lock.
	l, err := record.View(ctx, c.Store, func(snapshot *store.Snapshot) (lineage, error) { return c.getLineage(snapshot, name) })
	if err == nil && l.has(config) {
		put.Since = l.deleted
		return put, holds.check(&l, c.Now())
	}
	mayHaveLanded := false
	err = store.Retry(ctx, func(ctx context.Context) error {
		err := c.Store.Update(ctx, func(tx *store.Tx) error {
			l, err := c.getLineage(tx.Snapshot, name)
			put.Since = l.deleted
			if err != nil || mayHaveLanded && l.has(config) {
				return err
			}
			if err := holds.check(&l, c.Now()); err != nil {
				return err
			}
			if err := c.declare(tx, &l, config); err != nil {
				return err
			}
			return audit.Record(ctx, c.Store, tx, api.Action{Action: "put_board", Board: name, Time: c.Now()})
		})
		mayHaveLanded = mayHaveLanded || errors.Is(err, store.ErrUnavailable)
		return err
	})
	return put, err
}

func (c *Catalog) declare(tx *store.Tx, l *lineage, config *rules.Config) error {
	stored, faults, err := c.redefine(tx.Snapshot, l, config)
	// The record keeps for good what this instance's clock says has expired, closed or become final.
	if err == nil && (len(stored.Closings) > 0 || !stored.HistoryFloor.IsZero() || !stored.RetentionFloor.IsZero() || !stored.FinalFloor.IsZero()) {
		err = c.Store.CheckClock()
	}
	if err == nil {
		err = c.link(tx, l, config.Sources())
	}
	if err == nil && len(faults) > 0 {
		change, err := c.atOnce(tx.Snapshot, l, config, faults)
		if err != nil {
			return err
		}
		boards, err := change.Boards()
		return errors.Join(err, change.Switch(tx, boards))
	}
	if err == nil && stored.Incarnation == 0 && !rules.IsTemplate(l.name) {
		stored.Incarnation, err = incarnate(tx, l.name)
		stored.IdleZeros = true
	}
	if err == nil && l.movesDeadlines(config, c.Now()) {
		err = record.Reviews.Put(tx, jobs.Job[record.Expiry]{Name: l.name, Due: c.Now()})
	}
	if err != nil {
		return err
	}
	return errors.Join(c.markFeed(tx, l, stored.FeedNumber), c.startSweeps(tx, l.name, config), record.PutBoard(tx, l.name, stored))
}

// startSweeps starts a new round of each sweep. A sweep ends itself once a config does not need it.
func (c *Catalog) startSweeps(tx *store.Tx, name string, config *rules.Config) (err error) {
	round := jobs.Job[record.Expiry]{Name: name, Due: c.Now()}
	if config.History > 0 {
		err = record.HistorySweeps.Put(tx, round)
	}
	if err == nil && config.Retention > 0 {
		err = record.RetentionSweeps.Put(tx, round)
	}
	return err
}

// movesDeadlines says whether a config may change when stored periods end or become final.
func (l *lineage) movesDeadlines(config *rules.Config, now time.Time) bool {
	if l.declaration == nil {
		return false
	}
	old, err := l.board(now)
	if err != nil {
		return false
	}
	_, moved := old.StartedSeasons(config)
	return len(moved) > 0 || config.Spec.Final != "" || old.HasFinals()
}

// under returns the record that declares a config, for the storage that another record has.
func (l *lineage) under(config *rules.Config, own *record.Board) record.Board {
	return record.Board{
		Incarnation: own.Incarnation, Newest: own.Newest, Kept: own.Kept, IdleZeros: own.IdleZeros,
		Config: &config.Spec, ShardsEver: config.Lanes(), Deleted: l.deleted,
		Filling: config.Spec.Combine != nil && (own.Filling || l.own.Config == nil || l.own.Config.Combine == nil),
	}
}

// redefine returns a name's record under a new config, and the faults for which the stored entries would be wrong under it.
func (c *Catalog) redefine(snapshot *store.Snapshot, l *lineage, config *rules.Config) (stored record.Board, faults []string, err error) {
	stored = l.under(config, &l.own.Board)
	if l.own.rebuilding() || l.own.Next != nil {
		return stored, nil, errRebuilding(l.name)
	} else if l.declaration != nil && l.declaration.rebuilding() && (rules.IsTemplate(l.name) || l.own.Incarnation != 0) {
		return stored, nil, errRebuilding(l.template)
	}
	if err := c.checkFormat(snapshot, config.Spec); err != nil {
		return stored, nil, err
	}
	if err := c.checkSources(snapshot, l.name, config); err != nil {
		return stored, nil, err
	}
	if stored.CombinedBy, err = c.asSource(snapshot, l.name, config); err != nil {
		return stored, nil, err
	}
	live := l.own.declares() || l.own.Incarnation != 0
	if !live && rules.IsTemplate(l.name) && l.declaration != nil {
		// It takes over these boards from a shorter template.
		adopted, err := c.governed(snapshot, l)
		if err != nil {
			return stored, nil, err
		}
		live = len(adopted) > 0
	}
	if !live {
		if config.Spec.Feed != nil {
			stored.FeedNumber = c.Now().UnixMilli()
		}
		return stored, nil, nil
	}
	old, err := l.board(c.Now())
	if err != nil {
		return stored, nil, err
	}
	entered, err := c.enteredEarly(snapshot, l, old, config)
	if err != nil {
		return stored, nil, err
	}
	dropped, _ := old.StartedSeasons(config)
	stored.Succeed(old, config)
	stored.Dropped, stored.ShardsEver = slices.Concat(old.Dropped, dropped), max(stored.ShardsEver, old.ShardsEver)
	faults = rules.ChangeFaults(old, config, entered)
	if len(faults) > 0 || !old.ChangesLeague(config) {
		return stored, faults, nil
	}
	// A league without events need not wait for its next period.
	if empty, err := c.rebuildOf(snapshot, l).empty(); err != nil || empty {
		return stored, []string{"league changes"}, err
	}
	return stored, nil, c.Store.Require(snapshot, 3, "a change to a league")
}

// enteredEarly returns which of the seasons that a config would change or drop
// have entries before their start, from events that were ahead of the clock.
func (c *Catalog) enteredEarly(snapshot *store.Snapshot, l *lineage, old *rules.Board, changed *rules.Config) (map[string]bool, error) {
	entered := map[string]bool{}
	for _, season := range schedule.Without(old.Seasons, changed.Seasons) {
		if !season.Start.After(old.Now) || !rules.StartsAround(season, old.Now) {
			continue
		}
		boards, err := c.governed(snapshot, l)
		if err != nil {
			return nil, err
		}
		keys := make([]store.Key, len(boards))
		for at, i := range boards {
			keys[at] = record.PeriodKey(i, season.ID)
		}
		periods, err := snapshot.GetMany(keys)
		if err != nil {
			return nil, err
		}
		entered[season.ID] = slices.ContainsFunc(periods, func(period []byte) bool { return period != nil })
	}
	return entered, nil
}

// Delete deletes a board, or a template with the boards that follow it. The name
// is free at once, and a job frees the storage.
func (c *Catalog) Delete(ctx context.Context, name string, holds Condition) error {
	// Events from before the time of a deletion are refused, so a wrong time would shut the name.
	if err := c.Store.CheckClock(); err != nil {
		return err
	}
	now, existed := c.Now(), false
	return c.Store.Transact(ctx, func(tx *store.Tx) error {
		l, err := c.getLineage(tx.Snapshot, name)
		if err != nil || existed && !l.exists() {
			return err // A commit that reported failure has landed.
		}
		if err := holds.check(&l, now); err != nil {
			return err
		}
		if _, err := l.find(now); err != nil && !errors.Is(err, ErrUnreadable) {
			return err
		}
		if err := c.unlink(tx, &l); err != nil {
			return err
		}
		existed = true
		if err := audit.Record(ctx, c.Store, tx, api.Action{Action: "delete_board", Board: name, Time: now}); err != nil {
			return err
		}
		tx.Frees()
		boards := map[string]*definition{name: l.own}
		if rules.IsTemplate(name) {
			if boards, err = c.followers(tx.Snapshot, name, name); err != nil {
				return err
			}
		}
		var doomed, successors []rules.Incarnation
		for board, d := range boards {
			tx.Delete(record.BoardKey(board))
			if d.Incarnation != 0 {
				doomed = append(doomed, d.Incarnation)
			}
			if d.Kept != 0 {
				doomed = append(doomed, d.Kept)
			}
			if d.Next != nil {
				successors = append(successors, d.Next.Incarnation)
			}
		}
		if err := errors.Join(c.purge(tx, record.Purge{Boards: doomed, Shards: l.declaration.ShardsEver}), c.purge(tx, record.Purge{Boards: successors, Shards: config.MaxShards})); err != nil {
			return err
		}
		return record.PutBoard(tx, name, record.Board{Deleted: now})
	})
}
