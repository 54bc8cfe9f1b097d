package postgres_test

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"

	"github.com/scorerank/scorerank/store"
	"github.com/scorerank/scorerank/store/postgres"
	"github.com/scorerank/scorerank/store/postgres/postgrestest"
	"github.com/scorerank/scorerank/store/storetest"
)

func reading(name string) func(*store.Tx) {
	return func(tx *store.Tx) { _, _ = tx.Get(key(name)) } // The commit reports a failed read.
}

func writing(name string) func(*store.Tx) {
	return func(tx *store.Tx) { tx.Put(record(name, "new")) }
}

func deleting(name string) func(*store.Tx) { return func(tx *store.Tx) { tx.Delete(key(name)) } }

func counting(tx *store.Tx) { _, _ = tx.Count(kind, store.Range{End: "m"}) }

func update(ctx context.Context, s *store.Store, steps ...func(*store.Tx)) error {
	return s.Update(ctx, func(tx *store.Tx) error {
		for _, step := range steps {
			step(tx)
		}
		return nil
	})
}

func awaitWaiters(t *testing.T, n int) {
	t.Helper()
	postgrestest.Await(t, postgrestest.URL(postgrestest.Shared(t)), fmt.Sprintf("count(*) = %d FROM pg_locks WHERE NOT granted", n))
}

func TestACommitFailsOnlyIfWhatItReadHasChanged(t *testing.T) {
	type step = func(*store.Tx)
	firstRow := func(tx *store.Tx) { _, _ = tx.Scan(kind, store.Range{}, store.Forward, 1) }
	matching := func(tx *store.Tx) { _, _ = tx.Match(kind, []string{"new"}, store.Range{}, 9) }
	cases := map[string]struct {
		read, meanwhile, write step
		want                   error
	}{
		"replaced, then written":  {reading("b"), writing("b"), writing("b"), store.ErrConflict},
		"replaced, then deleted":  {reading("b"), writing("b"), deleting("b"), store.ErrConflict},
		"deleted, then written":   {reading("b"), deleting("b"), writing("b"), store.ErrConflict},
		"created, then written":   {reading("a"), writing("a"), writing("a"), store.ErrConflict},
		"created, then deleted":   {reading("a"), writing("a"), deleting("a"), store.ErrConflict},
		"replaced, and only read": {reading("b"), writing("b"), writing("z"), store.ErrConflict},
		"deleted, and only read":  {reading("b"), deleting("b"), writing("z"), store.ErrConflict},
		"created, and only read":  {reading("a"), writing("a"), writing("z"), store.ErrConflict},
		"created in a count":      {counting, writing("c"), writing("z"), store.ErrConflict},
		"created before a page":   {firstRow, writing("a"), writing("z"), store.ErrConflict},
		"replaced in a page":      {firstRow, writing("b"), writing("z"), store.ErrConflict},
		"begins to match":         {matching, writing("b"), writing("z"), store.ErrConflict},
		"a neighbour":             {reading("a"), writing("aa"), writing("a"), nil},
		"created past a count":    {counting, writing("n"), writing("c"), nil},
		"created past a page":     {firstRow, writing("c"), writing("b"), nil},
		"written without reading": {reading("a"), writing("b"), writing("b"), nil},
	}
	s := open(t, postgres.Options{URL: postgrestest.Schema(t)})
	for name, c := range cases {
		must(t, update(t.Context(), s, deleting("a"), deleting("aa"), deleting("c"), func(tx *store.Tx) { tx.Put(record("b", "old")) }))
		err := update(t.Context(), s, c.read, func(*store.Tx) { must(t, update(t.Context(), s, c.meanwhile)) }, c.write)
		if !errors.Is(err, c.want) {
			t.Errorf("%s: got %v, want %v", name, err, c.want)
		}
	}
}

// Rewriting the table puts c, which has the same stamp, in the place where b was read.
func TestARowThatHasMovedIsNotTakenForAnother(t *testing.T) {
	for _, written := range []string{"b", "z"} {
		url := postgrestest.Schema(t)
		s := open(t, postgres.Options{URL: url})
		must(t, put(t.Context(), s, record("a", "old"), record("b", "old"), record("c", "old")))
		must(t, update(t.Context(), s, deleting("a")))
		var rewrite func() error
		err := update(t.Context(), s, reading("b"), writing(written), func(*store.Tx) {
			rewrite = storetest.Go(t, func() error {
				postgrestest.Exec(t, url, "VACUUM FULL scorerank_records")
				return nil
			})
			awaitWaiters(t, 1)
		})
		must(t, rewrite())
		if value, _ := get(t.Context(), s, "c"); !errors.Is(err, store.ErrConflict) || string(value) != "old" {
			t.Errorf("writing %s gave %v, and left %q in c", written, err, value)
		}
	}
}

// A trigger holds the first transaction after all its checks, just before it
// commits. The second reads what the first is writing, and must wait and then fail.
func TestACheckWaitsForACommitInFlight(t *testing.T) {
	url := postgrestest.Schema(t)
	s := open(t, postgres.Options{URL: url})
	postgrestest.Exec(t, url,
		`CREATE FUNCTION hold() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN PERFORM pg_advisory_xact_lock(7); RETURN NULL; END $$`,
		`CREATE CONSTRAINT TRIGGER hold AFTER INSERT ON scorerank_records INITIALLY DEFERRED FOR EACH ROW
			WHEN (NEW.value = 'held') EXECUTE FUNCTION hold()`)
	conn, err := pgx.Connect(t.Context(), url)
	must(t, err)
	defer conn.Close(t.Context())
	for name, second := range map[string]func(*store.Tx){"a": reading("a"), "b": counting, "c": deleting("c"), "d": writing("d")} {
		_, err := conn.Exec(t.Context(), "SELECT pg_advisory_lock(7)")
		must(t, err)
		first := storetest.Go(t, func() error { return put(t.Context(), s, record(name, "held")) })
		awaitWaiters(t, 1)
		late := storetest.Go(t, func() error { return update(t.Context(), s, second, writing("z")) })
		awaitWaiters(t, 2)
		_, err = conn.Exec(t.Context(), "SELECT pg_advisory_unlock(7)")
		must(t, errors.Join(err, first()))
		if err := late(); !errors.Is(err, store.ErrConflict) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

// The keys of all lanes are interleaved, so they share every page of the index.
func TestLanesWithTheirOwnKeysNeverConflict(t *testing.T) {
	s := open(t, postgres.Options{URL: postgrestest.Schema(t)})
	var group errgroup.Group
	for lane := range 4 {
		group.Go(func() (err error) {
			for round := 0; err == nil && round < 8; round++ {
				err = s.Update(t.Context(), func(tx *store.Tx) error {
					keys := []store.Key{key("read by all")}
					for i := range 100 {
						name := fmt.Sprint(i, " ", round/2, " ", lane)
						keys = append(keys, key(name), key(name+" only read"))
						tx.Put(record(name, "v"))
					}
					_, err := tx.GetMany(keys)
					return err
				})
			}
			return err
		})
	}
	must(t, group.Wait())
}

func TestATransactionThatKeepsLosingGetsToRunAlone(t *testing.T) {
	s := open(t, postgres.Options{URL: postgrestest.Schema(t)})
	attempts := 0
	var rival func() error
	must(t, s.Transact(t.Context(), func(tx *store.Tx) error {
		reading("a")(tx)
		writing("a")(tx)
		rival = storetest.Go(t, func() error { return put(t.Context(), s, record("a", "rival")) })
		if attempts++; attempts <= 3 {
			return rival()
		}
		awaitWaiters(t, 1)
		return nil
	}))
	must(t, rival())
	if value, err := get(t.Context(), s, "a"); err != nil || attempts != 4 || string(value) != "rival" {
		t.Errorf("after %d attempts, got %q, %v", attempts, value, err)
	}
}
