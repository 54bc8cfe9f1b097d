// Package storetest runs tests on every store driver. Its own tests are the
// conformance suite that defines the port.
//
// A [Faulty] driver fails at random. A [Script] arranges one exact race, usually
// on a [Memory]. [Far] counts round trips to Datastore.
//
// A package that uses [Each] should call emulatortest.Main from its TestMain.
package storetest

import (
	"context"
	"os"
	"testing"
	"time"

	"github.com/scorerank/scorerank/emulator"
	"github.com/scorerank/scorerank/emulator/emulatortest"
	"github.com/scorerank/scorerank/store"
	"github.com/scorerank/scorerank/store/cloudstore"
	"github.com/scorerank/scorerank/store/embedded"
	"github.com/scorerank/scorerank/store/postgres"
	"github.com/scorerank/scorerank/store/postgres/postgrestest"
)

// T is what this package needs of a *testing.T, a *testing.B or a *rapid.T.
type T interface {
	emulatortest.T
	Cleanup(func())
	Errorf(format string, args ...any)
}

// Backend makes stores on one driver. The zero Backend is the embedded one.
type Backend struct {
	// Cloud means Datastore's emulator, on which tests should keep to a few
	// thousand records.
	Cloud bool
	// Memory means a [Memory] driver, which locks as Datastore does.
	Memory bool
	// Postgres means a real PostgreSQL, on which a transaction takes about a millisecond.
	Postgres bool

	concurrency Concurrency
	// far puts a proxy that fails some reads before the emulator.
	far bool
}

type namedBackend struct {
	name string
	Backend
}

var backends = []namedBackend{
	{"embedded", Backend{}},
	{"memory", Backend{Memory: true}},
	{"postgres", Backend{Postgres: true}},
	{"datastore", Backend{Cloud: true}},
}

// Each runs a test on every driver, as the subtests "embedded", "memory", "postgres" and "datastore".
func Each(t *testing.T, test func(t *testing.T, b Backend)) {
	t.Helper()
	for _, b := range backends {
		t.Run(b.name, func(t *testing.T) {
			if b.Cloud {
				emulatortest.Datastore(t)
			}
			if b.Postgres {
				postgrestest.Shared(t)
			}
			test(t, b.Backend)
		})
	}
}

// Open returns an empty store, which is closed when the test ends.
func (b Backend) Open(t T) *store.Store {
	t.Helper()
	return Open(t, b.Driver(t))
}

// Driver returns an empty driver, which is closed when the test ends.
func (b Backend) Driver(t T) store.Driver {
	t.Helper()
	return b.Place(t)()
}

// Place returns a function that opens the same data each time, for restarts.
// Close one driver before opening the next.
func (b Backend) Place(t T) func() store.Driver {
	t.Helper()
	open := b.opener(t)
	return func() store.Driver {
		t.Helper()
		driver, err := open()
		if err != nil {
			t.Fatalf("opening the driver: %v", err)
		}
		t.Cleanup(func() {
			if err := driver.Close(); err != nil {
				t.Errorf("closing the driver: %v", err)
			}
		})
		return driver
	}
}

func (b Backend) opener(t T) func() (store.Driver, error) {
	t.Helper()
	switch {
	case b.Memory:
		memory := NewMemory(b.concurrency)
		return func() (store.Driver, error) { return memory, nil }
	case b.Postgres:
		options := postgres.Options{URL: postgrestest.Schema(t), Timeout: time.Minute}
		return func() (store.Driver, error) { return postgres.Open(context.Background(), options) }
	case b.far:
		proxy, options := newProxy(t, emulator.Distance{FailEvery: 50}), cloudstore.Options{Project: emulatortest.Project(t)}
		return func() (store.Driver, error) { return cloudstore.OnEmulator(proxy, options), nil }
	case b.Cloud:
		emulatortest.Datastore(t)
		options := cloudstore.Options{Project: emulatortest.Project(t)}
		return func() (store.Driver, error) { return cloudstore.Open(context.Background(), options) }
	}
	dir, err := os.MkdirTemp("", "scorerank-test-")
	if err != nil {
		t.Fatalf("%v", err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	return func() (store.Driver, error) { return embedded.Open(dir, embedded.Options{}) }
}

// Open is store.Open for a driver that the test already closes.
func Open(t T, driver store.Driver) *store.Store {
	t.Helper()
	s, err := store.Open(context.Background(), driver)
	if err != nil {
		t.Fatalf("opening the store: %v", err)
	}
	return s
}

// WithBucketSize changes a driver's bucket size. A tiny one makes buckets split
// and merge all the time.
func WithBucketSize(driver store.Driver, size int) store.Driver { return resized{driver, size} }

type resized struct {
	store.Driver
	size int
}

func (r resized) BucketSize() int { return r.size }
