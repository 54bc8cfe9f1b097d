package embedded

import (
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/scorerank/scorerank/store"
	"github.com/scorerank/scorerank/store/embedded/internal/kv"
	"github.com/scorerank/scorerank/store/embedded/internal/orders"
)

var orderSeeds = flag.Int("order-seeds", 12, "how many runs the model of the orders gets")

// orderedKinds share pages where they meet, and one's name begins another's.
var orderedKinds = []store.Kind{"Thin", kind, "Zoo"}

// ordered is the model: each record's order.
type ordered map[store.Key]string

// openByHand returns a store whose folds take a step only when the test says so.
func openByHand(t *testing.T, files vfs.FS, sizes orders.Sizes) (*Driver, *store.Store) {
	t.Helper()
	sizes.LeastRuns, sizes.MostRuns = 1<<30, 1<<30
	driver, err := Open(folder, Options{files: files, orderSizes: sizes, Logger: slog.New(slog.DiscardHandler)})
	check(t, err)
	driver.janitor.stop()
	driver.running.Wait()
	t.Cleanup(func() { check(t, driver.Close()) })
	return driver, store.Bare(driver)
}

func someOrder(random *rand.Rand) string {
	order := make([]byte, 1+random.IntN(5))
	for i := range order {
		order[i] = "\x00ab\xff"[random.IntN(4)]
	}
	if random.IntN(100) == 0 {
		return string(order) + strings.Repeat("a", store.MaxIndexed-len(order))
	}
	return string(order)
}

// draw changes the model, and returns the keys that it has touched. Orders are so few that records trade them.
func (m ordered) draw(random *rand.Rand, count int) (touched []store.Key) {
	taken, deleting := map[store.Key]bool{}, []int{1, 1, 2, 9}[random.IntN(4)]
	for k, order := range m {
		taken[store.Key{Kind: k.Kind, Name: order}] = true
	}
	for range count {
		k := store.Key{Kind: orderedKinds[random.IntN(3)], Name: someOrder(random)}
		k.Name = k.Name[:min(len(k.Name), 4)]
		delete(taken, store.Key{Kind: k.Kind, Name: m[k]})
		delete(m, k)
		if place := (store.Key{Kind: k.Kind, Name: someOrder(random)}); random.IntN(10) >= deleting && !taken[place] {
			m[k], taken[place] = place.Name, true
		}
		touched = append(touched, k)
	}
	return touched
}

func (m ordered) change(t *testing.T, s *store.Store, random *rand.Rand) {
	t.Helper()
	check(t, s.Update(t.Context(), func(tx *store.Tx) error {
		m.compare(t, tx.Snapshot, random)
		for _, k := range m.draw(random, 1+random.IntN(1+random.IntN(200))) {
			if order, there := m[k]; there || random.IntN(2) == 0 {
				tx.Put(store.Record{Key: k, Value: []byte(k.Name), Order: order})
			} else {
				tx.Delete(k)
			}
		}
		return nil
	}))
}

func (m ordered) compare(t *testing.T, snapshot *store.Snapshot, random *rand.Rand) {
	t.Helper()
	for _, kind := range orderedKinds {
		var within store.Range
		if random.IntN(3) > 0 {
			within.Start = someOrder(random)
		}
		if random.IntN(3) > 0 {
			within.End = someOrder(random)
		}
		var want []store.Row
		for k, order := range m {
			if k.Kind == kind && order >= within.Start && (within.End == "" || order < within.End) {
				want = append(want, store.Row{Name: k.Name, Order: order, Value: []byte(k.Name)})
			}
		}
		slices.SortFunc(want, func(a, b store.Row) int { return strings.Compare(a.Order, b.Order) })
		if count, err := snapshot.Count(kind, within); err != nil || int(count) != len(want) {
			t.Fatalf("%s %.20q counts %d, want %d: %v", kind, within, count, len(want), err)
		}
		for _, direction := range []store.Direction{store.Forward, store.Backward} {
			limit := 1 + random.IntN(2*len(want)+1)
			got, err := snapshot.Scan(kind, within, direction, limit)
			same := func(a, b store.Row) bool { return a.Name == b.Name && a.Order == b.Order && string(a.Value) == b.Name }
			if err != nil || !slices.EqualFunc(got, want[:min(limit, len(want))], same) {
				t.Fatalf("%s %.20q, backward %t, has %.20q, want %d of %.20q: %v", kind, within, direction, got, limit, want, err)
			}
			position, last := limit-1, ""
			if direction == store.Backward {
				position = -limit
			}
			if limit <= len(want) {
				last = want[limit-1].Order
			}
			if order, err := snapshot.OrderAt(kind, within, position); err != nil || order != last {
				t.Fatalf("%s %.20q has %.20q at %d, want %.20q: %v", kind, within, order, position, last, err)
			}
			slices.Reverse(want)
		}
	}
}

// writeOldLayout makes a folder as the first release did, with a row for each order.
func (m ordered) writeOldLayout(t *testing.T, files vfs.FS) {
	t.Helper()
	check(t, createFolder(files, folder))
	db, err := pebble.Open(folder, pebbleOptions(files, nil, 1<<20, slog.New(slog.DiscardHandler)))
	check(t, err)
	for k, order := range m {
		head := fmt.Sprintf("\x01%c%s%c%s\x00\x00", len(k.Name), k.Name, len(order), order)
		if len(order) > 127 {
			delete(m, k)
			continue
		}
		check(t, db.Set([]byte("r"+string(k.Kind)+"\x00"+k.Name), []byte(head), pebble.Sync))
		check(t, db.Set([]byte("o"+string(k.Kind)+"\x00"+order), []byte(k.Name), pebble.Sync))
	}
	check(t, db.Close())
}

// Commits, steps of folds, old Views and power losses come in any order. Half the
// folders begin in the old layout, so the losses also fall within its conversion.
func TestOrdersAgreeWithAModel(t *testing.T) {
	for seed := range uint64(*orderSeeds) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			random, m, files := rand.New(rand.NewPCG(seed, 5)), ordered{}, vfs.NewCrashableMem()
			if seed%2 == 1 {
				m.draw(random, 1000)
				m.writeOldLayout(t, files)
			}
			sizes := orders.Sizes{Page: 1 + random.IntN(400), Step: 1 + random.IntN(3000)}
			driver, s := openByHand(t, files, sizes)
			for range 25 {
				check(t, s.View(t.Context(), func(old *store.Snapshot) error {
					then := maps.Clone(m)
					for range random.IntN(4) {
						m.change(t, s, random)
					}
					for range random.IntN(8) {
						check(t, driver.folds.step(t.Context()))
						check(t, s.View(t.Context(), func(now *store.Snapshot) error { m.compare(t, now, random); return nil }))
					}
					then.compare(t, old, random)
					return nil
				}))
				if random.IntN(5) == 0 {
					files = files.CrashClone(vfs.CrashCloneCfg{UnsyncedDataPercent: 50, RNG: random})
					check(t, driver.Close())
					driver, s = openByHand(t, files, sizes)
				}
			}
			check(t, driver.folds.all(t.Context()))
			m.change(t, s, random)
			if journal := rowsIn(t, driver, kv.Journal); journal > 1 {
				t.Errorf("after a fold and one commit, the journal has %d rows", journal)
			}
		})
	}
}

func rowsIn(t *testing.T, driver *Driver, space kv.Space) (rows int) {
	t.Helper()
	check(t, driver.view(t.Context(), func(r *reader) error {
		return r.Walk(string(space), store.Range{}, store.Forward, 1<<30, func(_, _ []byte) error { rows++; return nil })
	}))
	return rows
}

func TestTheOldLayoutBecomesPagesOnlyAfterAWrite(t *testing.T) {
	random, m, files := rand.New(rand.NewPCG(1, 6)), ordered{}, vfs.NewMem()
	for len(m) < 400 {
		m.draw(random, 100)
	}
	m.writeOldLayout(t, files)
	driver, s := openByHand(t, files, orders.SizesFor(0))
	whileDue := func(x *orders.Index) bool { return x.Due(driver.folds.sizes) }
	check(t, driver.folds.while(t.Context(), whileDue))
	if rows := rowsIn(t, driver, kv.Orders); rows != len(m) {
		t.Errorf("%d orders that were only read are in %d rows", len(m), rows)
	}
	putOrders(t, s, map[string]string{"newcomer": "c"})
	check(t, driver.folds.while(t.Context(), whileDue))
	if rows := rowsIn(t, driver, kv.Orders); rows > len(m)/50 {
		t.Errorf("%d orders are in %d rows", len(m), rows)
	}
}

func TestAStepThatIsOvertakenDoesNothing(t *testing.T) {
	random, m := rand.New(rand.NewPCG(1, 7)), ordered{}
	driver, s := openByHand(t, vfs.NewMem(), orders.Sizes{Page: 100, Step: 500})
	for range 40 {
		m.change(t, s, random)
		var stale *orders.Step
		check(t, driver.view(t.Context(), func(r *reader) (err error) {
			stale, err = r.orders.Plan(&r.Reader, driver.folds.sizes)
			return err
		}))
		check(t, errors.Join(driver.folds.step(t.Context()), driver.folds.step(t.Context())))
		check(t, driver.change(t.Context(), func(tx *transaction) error {
			tx.orders = stale.Apply(tx.orders, tx.changes)
			return nil
		}))
	}
}

func TestWritersFoldWhenTheRunsOutgrowTheirMemory(t *testing.T) {
	random, m := rand.New(rand.NewPCG(1, 8)), ordered{}
	driver, s := openByHand(t, vfs.NewMem(), orders.Sizes{Page: 100, Step: 500})
	driver.folds.sizes.MostRuns = 1000
	for range 100 {
		m.change(t, s, random)
	}
	if journal := rowsIn(t, driver, kv.Journal); journal > 20 {
		t.Errorf("the journal has %d rows", journal)
	}
}

func TestASmallFoldRewritesOnlyThePagesThatChange(t *testing.T) {
	driver, s := openByHand(t, vfs.NewMem(), orders.SizesFor(0))
	all := map[string]string{}
	for i := range 10_000 {
		all[fmt.Sprint(i)] = fmt.Sprintf("%040d", i)
	}
	putOrders(t, s, all)
	check(t, driver.folds.all(t.Context()))
	before := driver.db.Metrics().WAL.BytesIn
	putOrders(t, s, map[string]string{"10": all["9000"] + "a"})
	check(t, driver.folds.all(t.Context()))
	if written := driver.db.Metrics().WAL.BytesIn - before; written > 4<<10 {
		t.Errorf("moving one record wrote %d bytes", written)
	}
}

func putOrders(t *testing.T, s *store.Store, orders map[string]string) {
	t.Helper()
	check(t, s.Update(t.Context(), func(tx *store.Tx) error {
		for name, order := range orders {
			tx.Put(store.Record{Key: key(name), Value: []byte("v"), Order: order})
		}
		return nil
	}))
}

func TestARepeatedScanIsExactForItsOwnView(t *testing.T) {
	_, s := openOn(t, nil, t.TempDir())
	expect := func(snapshot *store.Snapshot, direction store.Direction, want string) {
		t.Helper()
		for range 2 {
			rows, err := snapshot.Scan(kind, store.Range{}, direction, 1)
			if err != nil || len(rows) != 1 || rows[0].Name != want {
				t.Fatalf("got %v, want %s: %v", rows, want, err)
			}
			rows[0].Name = "changed by the caller"
		}
	}
	putOrders(t, s, map[string]string{"ada": "1", "bob": "2"})
	check(t, s.View(t.Context(), func(old *store.Snapshot) error {
		expect(old, store.Forward, "ada")
		expect(old, store.Backward, "bob")
		putOrders(t, s, map[string]string{"bob": "0"})
		return s.View(t.Context(), func(current *store.Snapshot) error {
			expect(current, store.Forward, "bob")
			expect(old, store.Forward, "ada")
			return nil
		})
	}))
}

func TestAnOrderThatRepeatsItsNameIsReadBackWhole(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 9))
	_, s := openOn(t, vfs.NewMem(), folder)
	for range 300 {
		start, middle, end := someOrder(random)[1:], someOrder(random)[1:], someOrder(random)
		name := end + []string{start, middle, ""}[random.IntN(3)]
		order := start + middle + end
		want := store.Record{Key: key(name[:min(len(name), store.MaxName)]), Value: []byte("v"), Order: order[max(0, len(order)-store.MaxIndexed):]}
		check(t, putAll(t.Context(), s, []store.Record{want}))
		check(t, s.Update(t.Context(), func(tx *store.Tx) error {
			records, err := tx.Records(kind, store.Range{}, 2)
			check(t, err)
			rows, err := tx.Scan(kind, store.Range{}, store.Forward, 2)
			if len(rows) != 1 || rows[0].Name != want.Name || rows[0].Order != want.Order || records[0].Order != want.Order {
				t.Fatalf("%.30q at %.30q is read as %.30q, and at %.30q", want.Name, want.Order, rows, records[0].Order)
			}
			tx.Delete(want.Key)
			return err
		}))
	}
}

func TestADamagedPageFailsOnlyTheReadsAndFoldsThatMeetIt(t *testing.T) {
	dir, all := t.TempDir(), map[string]string{}
	driver, s := openOn(t, nil, dir)
	for i := range 3000 {
		all[fmt.Sprint("name ", i, ".")] = fmt.Sprintf("%04d", i)
	}
	putOrders(t, s, all)
	check(t, errors.Join(driver.folds.all(t.Context()), driver.janitor.sweep(t.Context()), driver.db.Compact(t.Context(), []byte{0}, []byte{0xff}, false)))
	levels, err := driver.db.SSTables(pebble.WithKeyRangeFilter([]byte("o"), []byte("p")))
	check(t, errors.Join(err, driver.Close()))
	table := filepath.Join(dir, levels[len(levels)-1][0].FileNum.String()+".sst")
	content, err := os.ReadFile(table)
	check(t, err)
	content[len(content)/2] ^= 1
	check(t, os.WriteFile(table, content, 0o600))

	driver, s = openOn(t, nil, dir)
	countTen := func(within store.Range) error {
		return s.View(t.Context(), func(snapshot *store.Snapshot) error {
			count, err := snapshot.Count(kind, within)
			if err == nil && count != 10 {
				t.Errorf("%v counts %d", within, count)
			}
			return err
		})
	}
	if err := countTen(store.Range{}); !errors.Is(err, store.ErrUnavailable) {
		t.Errorf("counting the damaged page gave %v", err)
	}
	for name := range all {
		all[name] += "+"
	}
	putOrders(t, s, all)
	if err := driver.folds.all(t.Context()); !errors.Is(err, store.ErrUnavailable) {
		t.Errorf("folding into the damaged page gave %v", err)
	}
	check(t, countTen(store.Range{End: "0010"}))
}
