package storetest_test

import (
	"errors"
	"testing"

	pb "cloud.google.com/go/datastore/apiv1/datastorepb"

	"github.com/scorerank/scorerank/emulator"
	"github.com/scorerank/scorerank/emulator/emulatortest"
	"github.com/scorerank/scorerank/store"
	"github.com/scorerank/scorerank/store/cloudstore"
	"github.com/scorerank/scorerank/store/storetest"
)

func getA(s *store.Snapshot) error {
	_, err := s.Get(key("a"))
	return err
}

func times(n int, read func(*store.Snapshot) error) func(*store.Snapshot) error {
	return func(s *store.Snapshot) (err error) {
		for range n {
			err = errors.Join(err, read(s))
		}
		return err
	}
}

func TestRoundTripsToDatastore(t *testing.T) {
	s, proxy := storetest.Far(t, emulator.Distance{})
	keys := fill(t, s, numbered(3000))
	type trips = emulator.Trips
	for _, c := range []struct {
		name string
		read func(*store.Snapshot) error
		view trips
		// A transaction adds a begin and a commit.
		update trips
	}{
		{"one after another", times(3, getA), trips{Rounds: 3, Calls: 3}, trips{Rounds: 5, Locked: 4, Calls: 5}},
		{"3,000 keys", func(s *store.Snapshot) error {
			_, err := s.GetMany(keys)
			return err
		}, trips{Rounds: 2, Calls: 12}, trips{Rounds: 3, Locked: 2, Calls: 14}},
		{"200 side by side", func(s *store.Snapshot) error {
			return s.Each(200, func(_ int, s *store.Snapshot) error { return getA(s) })
		}, trips{Rounds: 2, Calls: 200}, trips{Rounds: 3, Locked: 2, Calls: 202}},
		{"the longest chain first", func(s *store.Snapshot) error {
			return s.Together(times(3, getA), func(s *store.Snapshot) error { return s.Together(getA, times(2, getA)) })
		}, trips{Rounds: 3, Calls: 6}, trips{Rounds: 5, Locked: 4, Calls: 8}},
		{"601 rows", func(s *store.Snapshot) error {
			_, err := s.Scan(kind, everything, store.Forward, 601)
			return err
		}, trips{Rounds: 3, Calls: 3}, trips{Rounds: 5, Locked: 4, Calls: 5}},
		{"position 1,999", func(s *store.Snapshot) error {
			_, err := s.OrdersAt(kind, everything, 1999, 1)
			return err
		}, trips{Rounds: 2, Calls: 2}, trips{Rounds: 4, Locked: 3, Calls: 4}},
	} {
		var err error
		got := proxy.Count(func() { err = s.View(t.Context(), c.read) })
		expect(t, c.name+" in a View", c.view)(got, err)
		got = proxy.Count(func() { err = s.Update(t.Context(), func(tx *store.Tx) error { return c.read(tx.Snapshot) }) })
		expect(t, c.name+" in an Update", c.update)(got, err)
	}
	expect(t, "only writes", trips{Rounds: 1, Locked: 1, Calls: 1})(proxy.Count(func() { write(t, s, record("a", "v", "")) }), nil)
}

func TestAFailedReadIsRetriedAloneInItsSnapshot(t *testing.T) {
	s, proxy := storetest.Far(t, emulator.Distance{})
	write(t, s, record("a", "old", "1"))
	proxy.Set(emulator.Distance{FailEvery: 2})
	readOld := func(s *store.Snapshot) {
		expect(t, "get", []byte("old"))(s.Get(key("a")))
		expect(t, "scan", []string{"a"})(names(s.Scan(kind, everything, store.Forward, 9)))
		expect(t, "count", int64(1))(s.Count(kind, everything))
	}
	inViewAndUpdate(t, s, readOld)
	view(t, s, func(snapshot *store.Snapshot) {
		readOld(snapshot)
		write(t, s, record("a", "new", "1"), record("b", "new", "2"))
		readOld(snapshot)
	})
	if failed := proxy.Calls().Failed; failed < 11 {
		t.Errorf("only %d of the 12 reads failed first", failed)
	}

	proxy.Set(emulator.Distance{FailEvery: 1})
	if err := s.View(t.Context(), func(s *store.Snapshot) error { return s.Together(getA, getA) }); !errors.Is(err, store.ErrUnavailable) {
		t.Errorf("an outage gave %v", err)
	}
}

func TestARetryNamesTheCommitThatLandedButFailed(t *testing.T) {
	s, proxy := storetest.Far(t, emulator.Distance{})
	proxy.Set(emulator.Distance{LoseEvery: 1})
	var seen []string
	err := s.Transact(t.Context(), func(tx *store.Tx) error {
		value, err := tx.Get(key("a"))
		if seen = append(seen, string(value)); value != nil {
			proxy.Set(emulator.Distance{})
		}
		tx.Put(record("a", "landed", ""))
		return err
	})
	expect(t, "what the attempts read", []string{"", "landed"})(seen, err)
	expect(t, "lost commits and named retries", [2]int{1, 1})([2]int{proxy.Calls().Lost, proxy.Calls().Retries}, nil)
}

func TestTheProxyServesOtherProcessesAndDefersKeys(t *testing.T) {
	_, proxy := storetest.FarDriver(t, emulator.Distance{})
	t.Setenv("DATASTORE_EMULATOR_HOST", proxy.Host)
	project := emulatortest.Project(t)
	driver, err := cloudstore.Open(t.Context(), cloudstore.Options{Project: project})
	expect(t, "opening", true)(driver != nil, err)
	defer driver.Close()
	s := storetest.Open(t, driver)
	fill(t, s, []string{"a"})
	view(t, s, func(s *store.Snapshot) { expect(t, "get", []byte("a"))(s.Get(key("a"))) })

	request := &pb.LookupRequest{ProjectId: project}
	for _, name := range numbered(emulator.MaxResults + 5) {
		request.Keys = append(request.Keys, &pb.Key{Path: []*pb.Key_PathElement{{Kind: "Thing", IdType: &pb.Key_PathElement_Name{Name: name}}}})
	}
	response, err := pb.NewDatastoreClient(proxy).Lookup(t.Context(), request)
	expect(t, "missing and deferred", [2]int{emulator.MaxResults, 5})([2]int{len(response.GetMissing()), len(response.GetDeferred())}, err)
}

func TestAScriptKeepsReadsSideBySideAndOffsets(t *testing.T) {
	driver, proxy := storetest.FarDriver(t, emulator.Distance{})
	s := storetest.Open(t, storetest.NewScript(driver))
	fill(t, s, numbered(400))
	var err error
	trips := proxy.Count(func() {
		err = s.Update(t.Context(), func(tx *store.Tx) error {
			return tx.Together(getA, func(s *store.Snapshot) error {
				_, err := s.OrdersAt(kind, everything, 399, 1)
				return err
			})
		})
	})
	expect(t, "rounds", 3)(trips.Rounds, err)
}

func TestACountEndsWhileACommitWaitsForALock(t *testing.T) {
	driver, proxy := storetest.FarDriver(t, emulator.Distance{})
	s := storetest.Open(t, driver)
	trips := proxy.Count(func() {
		var writer func() error
		err := s.Transact(t.Context(), func(tx *store.Tx) error {
			if err := getA(tx.Snapshot); err != nil || writer != nil {
				return err
			}
			writer = storetest.Go(t, func() error {
				return s.Transact(t.Context(), func(tx *store.Tx) error { tx.Put(record("a", "v", "")); return nil })
			})
			return times(2, getA)(tx.Snapshot)
		})
		expect(t, "both commit", true)(true, errors.Join(err, writer()))
	})
	expect(t, "the reader's locked rounds", 4)(trips.Locked, nil)
}
