package embedded

import (
	"context"
	"log/slog"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/scorerank/scorerank/store"
	"github.com/scorerank/scorerank/store/embedded/internal/tokens"
)

const kind store.Kind = "Thing"

// tinySegments are built, merged and rebuilt within a few commits.
var tinySegments = tokens.Sizes{Least: 60, Full: 4000}

func key(name string) store.Key { return store.Key{Kind: kind, Name: name} }

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func openOn(t testing.TB, files vfs.FS, dir string) (*Driver, *store.Store) {
	t.Helper()
	options := Options{files: files, Logger: slog.New(slog.DiscardHandler)}
	if _, benchmark := t.(*testing.B); !benchmark {
		options.sizes = tinySegments
	}
	driver, err := Open(dir, options)
	check(t, err)
	t.Cleanup(func() { check(t, driver.Close()) })
	s, err := store.Open(t.Context(), driver)
	check(t, err)
	return driver, s
}

// put stores a record that is in every index.
func put(ctx context.Context, s *store.Store, name string, value []byte) error {
	return s.Update(ctx, func(tx *store.Tx) error {
		tx.Put(store.Record{Key: key(name), Value: value, Order: name, Tokens: []string{"all", name}})
		return nil
	})
}

func get(t testing.TB, s *store.Store, name string) (value []byte) {
	t.Helper()
	check(t, s.View(t.Context(), func(snapshot *store.Snapshot) (err error) {
		value, err = snapshot.Get(key(name))
		return err
	}))
	return value
}

// stored returns the names that put stored, and checks that the indexes agree.
func stored(t testing.TB, s *store.Store) map[string]bool {
	t.Helper()
	const all = 1 << 30
	names := map[string]bool{}
	check(t, s.View(t.Context(), func(snapshot *store.Snapshot) error {
		records, err := snapshot.Records(kind, store.Range{}, all)
		check(t, err)
		count, err := snapshot.Count(kind, store.Range{})
		check(t, err)
		matches, err := snapshot.Match(kind, []string{"all"}, store.Range{}, all)
		check(t, err)
		if int(count) != len(records) || len(matches) != len(records) {
			t.Fatalf("%d records have %d orders and %d matches", len(records), count, len(matches))
		}
		for _, record := range records {
			names[record.Name] = true
		}
		return nil
	}))
	return names
}
