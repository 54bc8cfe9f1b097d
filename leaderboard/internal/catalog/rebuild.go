package catalog

import (
	"cmp"
	"errors"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/scorerank/scorerank/api"
	"github.com/scorerank/scorerank/internal/jobs"
	"github.com/scorerank/scorerank/leaderboard/internal/config"
	"github.com/scorerank/scorerank/leaderboard/internal/record"
	"github.com/scorerank/scorerank/leaderboard/internal/rules"
	"github.com/scorerank/scorerank/store"
)

// Rebuild is a change of config that gives boards new incarnations, as one snapshot has it.
// A transaction may call each method that writes once.
type Rebuild struct {
	// Config is the new one. It is nil if no rebuild is under way.
	Config *rules.Config
	api.Rebuild
	// Begun is set if it is stored, and has yet to switch.
	Begun bool

	catalog  *Catalog
	snapshot *store.Snapshot
	lineage  lineage
}

// Rebuilding returns the rebuild of the config under a name, or how its last one ended.
func (c *Catalog) Rebuilding(snapshot *store.Snapshot, name string) (*Rebuild, error) {
	l, err := c.getLineage(snapshot, name)
	if err == nil {
		_, err = l.find(c.Now())
	}
	if err != nil {
		return nil, err
	}
	return c.rebuildOf(snapshot, &l), nil
}

func (c *Catalog) rebuildOf(snapshot *store.Snapshot, l *lineage) *Rebuild {
	r := &Rebuild{Config: l.own.next, Begun: l.own.next != nil, catalog: c, snapshot: snapshot, lineage: *l}
	r.Rebuild = *cmp.Or(l.own.Rebuild, &api.Rebuild{Done: true})
	return r
}

// PlanRebuild returns the rebuild that a config needs, or nil if [Catalog.Put] would take it.
func (c *Catalog) PlanRebuild(snapshot *store.Snapshot, name string, spec api.BoardConfig, holds Condition) (*Rebuild, error) {
	config, err := parse(name, spec)
	if err != nil {
		return nil, err
	}
	l, err := c.getLineage(snapshot, name)
	if err == nil {
		err = holds.check(&l, c.Now())
	}
	if err != nil || l.has(config) {
		return nil, err
	}
	r := c.rebuildOf(snapshot, &l)
	if r.Begun && reflect.DeepEqual(r.Config.Spec, config.Spec) {
		return r, nil
	}
	_, faults, err := c.redefine(snapshot, &l, config)
	if err != nil || len(faults) == 0 {
		return nil, err
	}
	r.Config, r.Rebuild = config, api.Rebuild{Changes: rules.Settings(faults)}
	if empty, err := r.empty(); err != nil || empty {
		return nil, err
	}
	if (config.Spec.Combine == nil) != (l.declaration.Config.Combine == nil) {
		return nil, api.Errorf(api.ErrConflict, "combine: board %q has entries, so it can neither become a combined board nor stop being one; use another board", name)
	}
	if !l.exists() {
		return nil, api.Errorf(api.ErrConflict, "template %q would take boards over from %q; put it with that config first, and then change it", name, l.template)
	}
	return r, c.Store.Require(snapshot, 3, "a rebuild")
}

// Board returns the name as it will be after the rebuild.
func (r *Rebuild) Board() api.Board {
	return api.Board{Name: r.lineage.name, Config: r.Config.Spec, Since: r.lineage.deleted}
}

// Boards returns the boards with storage that the new config will rule, by name.
func (r *Rebuild) Boards() (boards []*rules.Board, err error) {
	l, now := &r.lineage, r.catalog.Now()
	if !rules.IsTemplate(l.name) {
		b, err := l.board(now)
		return []*rules.Board{b}, err
	}
	template := cmp.Or(l.template, l.name)
	followers, err := r.catalog.followers(r.snapshot, l.name, template)
	for _, name := range slices.Sorted(maps.Keys(followers)) {
		follower := newLineage(name, followers[name], map[string]*definition{template: l.declaration})
		b, err := follower.board(now)
		if err != nil {
			return nil, err
		} else if follower.own.next != nil {
			return nil, errRebuilding(name)
		}
		boards = append(boards, b)
	}
	return boards, err
}

func errRebuilding(name string) error {
	return api.Errorf(api.ErrConflict, "board %q is being rebuilt; wait for that, or give it up", name)
}

// empty says whether the boards have no events, and may take the config at once. Only format 3
// can keep a batch in flight from writing under the old one.
func (r *Rebuild) empty() (bool, error) {
	boards, err := r.Boards()
	if err != nil || len(boards) > 0 && r.catalog.Store.Format() < 3 {
		return false, err
	}
	for _, b := range boards {
		receipts, receiptsErr := r.snapshot.Match(record.KindReceipt, nil, store.Prefix(record.OriginPrefix(b.Incarnation)), 1)
		entries, entriesErr := r.snapshot.Orders(record.KindEntry, store.Prefix(record.BoardPrefix(b.Incarnation)), 1)
		if err := errors.Join(receiptsErr, entriesErr); err != nil || len(receipts)+len(entries) > 0 {
			return false, err
		}
	}
	return true, nil
}

// Save stores the rebuild, and the successor of each of these boards. One that has none gets one.
// A combined board has the sources of both its configs meanwhile.
func (r *Rebuild) Save(tx *store.Tx, boards []*rules.Board) error {
	sources := slices.Sorted(slices.Values(slices.Concat(r.lineage.own.config.Sources(), r.Config.Sources())))
	if err := errors.Join(r.incarnate(tx, boards), r.catalog.link(tx, &r.lineage, slices.Compact(sources))); err != nil {
		return err
	}
	for _, b := range boards {
		tx.Put(record.Incarnation(b.Incarnation, b.Name, b.Next))
	}
	return r.store(tx, boards, func(stored *record.Board, b *rules.Board) { stored.Next, stored.Newest = b.Next, b.Newest }, func(stored *record.Board) {
		stored.NextConfig, stored.Rebuild = &r.Config.Spec, &r.Rebuild
	})
}

// succeed gives out a board's next incarnation.
func succeed(tx *store.Tx, b *rules.Board) rules.Incarnation {
	b.Newest = max(b.Incarnation, b.Newest).Next()
	tx.Put(record.Incarnation(b.Newest, b.Name, nil))
	return b.Newest
}

// incarnate gives successors to the boards that have none.
func (r *Rebuild) incarnate(tx *store.Tx, boards []*rules.Board) error {
	for _, b := range boards {
		if b.Next == nil {
			b.Next = &rules.Successor{Config: r.Config, Incarnation: succeed(tx, b)}
		}
		if b.Newest.Generation() > rules.MaxGeneration {
			return api.Errorf(api.ErrConflict, "board %q has had its limit of %d rebuilds; copy its events to another board", b.Name, rules.MaxGeneration)
		}
	}
	return nil
}

// Switch gives all the rebuild's boards the new config and their successors' tables. Unless Done is set, [Rebuild.End] must follow.
func (r *Rebuild) Switch(tx *store.Tx, boards []*rules.Board) error {
	l, now := &r.lineage, r.catalog.Now()
	old, err := l.board(now)
	if err == nil {
		err = errors.Join(r.incarnate(tx, boards), r.catalog.startSweeps(tx, l.name, r.Config), r.catalog.link(tx, l, r.Config.Sources()))
	}
	if err != nil {
		return err
	}
	combinedBy, err := r.catalog.asSource(tx.Snapshot, l.name, r.Config)
	if err != nil {
		return err
	}
	for combined := range combinedBy {
		if err := record.Fills.Put(tx, jobs.Job[record.Fill]{Name: combined, Due: now}); err != nil {
			return err
		}
	}
	// A league's seats and a feed stay where they are, with the record that leads their jobs to the board.
	keeps := r.Begun && old.Spec.League != nil || old.Spec.Feed != nil
	whole, onlyTables := record.Purge{Shards: old.ShardsEver, Rebuilt: true}, record.Purge{Shards: old.ShardsEver, Rebuilt: true, OnlyTables: true}
	for _, b := range boards {
		if keeps && b.Lasting() == b.Incarnation {
			onlyTables.Boards = append(onlyTables.Boards, b.Incarnation)
			// No batch expects an empty successor, so those in flight conflict, as if the record were gone.
			tx.Put(record.Incarnation(b.Incarnation, b.Name, new(rules.Successor)))
		} else {
			whole.Boards = append(whole.Boards, b.Incarnation)
			tx.Delete(record.IncarnationKey(b.Incarnation))
		}
	}
	err = r.store(tx, boards, func(stored *record.Board, b *rules.Board) {
		stored.Incarnation, stored.Next = b.Next.Incarnation, nil
		if keeps {
			stored.Kept = b.Lasting()
		}
	}, func(stored *record.Board) {
		*stored = l.under(r.Config, stored)
		stored.Succeed(old, r.Config)
		stored.CombinedBy = combinedBy
		if keeps {
			stored.ShardsEver = old.ShardsUnder(r.Config)
		}
		if r.Begun {
			stored.Rebuild = &r.Rebuild
		} else {
			stored.FormerLeagues, stored.Filling = nil, r.Config.Spec.Combine != nil
		}
	})
	return errors.Join(err, r.catalog.purge(tx, whole), r.catalog.purge(tx, onlyTables))
}

// End ends a rebuild that has switched.
func (r *Rebuild) End(tx *store.Tx) error {
	r.Done = true
	return r.store(tx, nil, nil, func(stored *record.Board) { stored.Rebuild = &r.Rebuild })
}

// Abandon ends the rebuild, and leaves all its boards as they were.
func (r *Rebuild) Abandon(tx *store.Tx, problem string) error {
	boards, err := r.Boards()
	if err != nil {
		return err
	}
	boards = slices.DeleteFunc(boards, func(b *rules.Board) bool { return b.Next == nil })
	if err := errors.Join(r.Discard(tx, boards), r.catalog.link(tx, &r.lineage, r.lineage.own.config.Sources())); err != nil {
		return err
	}
	tx.Frees()
	r.Done, r.Problem, r.Seconds = true, problem, 0
	return r.store(tx, boards,
		func(stored *record.Board, _ *rules.Board) { stored.Next = nil },
		func(stored *record.Board) { stored.NextConfig, stored.Rebuild = nil, &r.Rebuild })
}

// Discard takes their successors from some boards, and frees them.
func (r *Rebuild) Discard(tx *store.Tx, boards []*rules.Board) error {
	var doomed []rules.Incarnation
	for _, b := range boards {
		doomed, b.Next = append(doomed, b.Next.Incarnation), nil
		tx.Put(record.Incarnation(b.Incarnation, b.Name, nil))
	}
	return r.catalog.purge(tx, record.Purge{Boards: doomed, Shards: config.MaxShards, Rebuilt: true})
}

// store changes the record of each board, and then that of the rebuild's name, which may be the same.
func (r *Rebuild) store(tx *store.Tx, boards []*rules.Board, changeBoard func(*record.Board, *rules.Board), changeOwn func(*record.Board)) error {
	names := []string{r.lineage.name}
	for _, b := range boards {
		names = append(names, b.Name)
	}
	names = slices.Compact(names)
	records := make([][]store.Record, len(names))
	err := tx.Each(len(names), func(i int, snapshot *store.Snapshot) (err error) {
		records[i], err = snapshot.Records(record.KindBoard, store.Range{Start: names[i], End: names[i] + "\x00"}, 1) // It has the tokens too.
		return err
	})
	for i := 0; i < len(names) && err == nil; i++ {
		found := append(records[i], store.Record{})[0]
		stored := r.catalog.decode(names[i], found.Value).Board
		if at := i - (len(names) - len(boards)); at >= 0 {
			changeBoard(&stored, boards[at])
		}
		if i == 0 {
			changeOwn(&stored)
		}
		err = record.PutBoard(tx, names[i], stored, found.Tokens...)
	}
	return err
}

// purge leaves it to jobs to free the storage of some incarnations.
func (c *Catalog) purge(tx *store.Tx, all record.Purge) (err error) {
	const boardsPerJob = 100
	for some := range slices.Chunk(all.Boards, boardsPerJob) {
		job := jobs.Job[record.Purge]{Name: record.BoardPrefix(some[0]), Due: c.Now(), State: all}
		job.State.Boards = some
		if all.OnlyTables {
			job.Name += "tables" // A deletion's job for the same incarnation must not replace it.
		}
		err = errors.Join(err, record.Purges.Put(tx, job))
	}
	return err
}

// atOnce returns the change of boards that have no events to a config with these faults, or refuses it.
func (c *Catalog) atOnce(snapshot *store.Snapshot, l *lineage, config *rules.Config, faults []string) (*Rebuild, error) {
	r := &Rebuild{Config: config, catalog: c, snapshot: snapshot, lineage: *l}
	if empty, err := r.empty(); err != nil || empty {
		return r, err
	}
	return nil, api.Errorf(api.ErrConflict, "board %q: %s; stored entries depend on that, so it needs a rebuild from the board's events: add rebuild=true, or --rebuild",
		l.name, strings.Join(faults, "; "))
}
