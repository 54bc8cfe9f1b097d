package embedded

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/scorerank/scorerank/store"
	"github.com/scorerank/scorerank/store/embedded/internal/cache"
	"github.com/scorerank/scorerank/store/embedded/internal/compact"
	"github.com/scorerank/scorerank/store/embedded/internal/disk"
	"github.com/scorerank/scorerank/store/embedded/internal/kv"
	"github.com/scorerank/scorerank/store/embedded/internal/tokens"
)

const (
	bucketSize        = 128
	defaultCacheBytes = 300 << 20
)

// ErrLocked means that another process, or another Driver, has the folder open.
var ErrLocked = errors.New("the data folder is in use")

var errClosed = fmt.Errorf("%w: it is closed", store.ErrUnavailable)

// Options configures a Driver. The zero value holds the defaults.
type Options struct {
	// CacheBytes is the memory for records, blocks and memtables, 300 MiB by
	// default. It is taken as needed. Without cgo it is on the Go heap, where
	// the collector's headroom comes on top.
	CacheBytes int64
	// Logger gets Pebble's errors, and its chatter at debug level. The default
	// is slog's.
	Logger *slog.Logger

	files vfs.FS
	sizes tokens.Sizes
}

// Driver is a [store.Driver] on a folder.
type Driver struct {
	db    *pebble.DB
	lock  *pebble.Lock
	disk  *disk.Disk
	cache *cache.Cache
	pacer *compact.Pacer
	sizes tokens.Sizes

	janitor *janitor

	// writeLock is held from a transaction's first read until its writes are applied.
	writeLock chan struct{}
	// last is the newest commit, which may not be synced yet. The write lock guards it.
	last *commit
	// changes is the buffer of the transaction that has the write lock.
	changes kv.Changes

	mu      sync.Mutex
	synced  *version
	refusal error // Why nothing more can be done.
	closed  bool
	running sync.WaitGroup
}

// Open opens the store in a folder, which it creates if need be.
func Open(dir string, options Options) (*Driver, error) {
	options.files = cmp.Or(options.files, vfs.Default)
	if _, err := options.files.Stat(options.files.PathJoin(dir, restoreMarker)); err == nil {
		return nil, fmt.Errorf("%s: %w", dir, store.ErrRestoring)
	}
	return open(dir, options)
}

func open(dir string, options Options) (*Driver, error) {
	logger := cmp.Or(options.Logger, slog.Default())
	lock, err := lockFolder(options.files, dir)
	if err != nil {
		return nil, err
	}
	files := disk.New(options.files, dir, logger)
	cacheBytes := cmp.Or(options.CacheBytes, defaultCacheBytes)
	recordBytes, filterBytes := cacheBytes*3/5, cacheBytes/20
	pacer := compact.NewPacer()
	db, err := pebble.Open(dir, pebbleOptions(files, lock, cacheBytes-recordBytes-filterBytes, pacer, logger))
	if err != nil {
		return nil, errors.Join(fmt.Errorf("opening the data folder %s: %w", dir, err), lock.Close())
	}
	files.WaitsForSpace.Store(true)
	d := &Driver{db: db, lock: lock, disk: files, cache: cache.New(recordBytes, filterBytes), pacer: pacer, writeLock: make(chan struct{}, 1)}
	d.sizes = cmp.Or(options.sizes, tokens.DefaultSizes)
	d.synced = newVersion(db, 0)
	d.last = &commit{done: make(chan struct{})}
	close(d.last.done)
	ctx, stop := context.WithCancel(context.Background())
	d.janitor = &janitor{driver: d, stop: stop, merger: merger{d, map[store.Kind]bool{}}}
	if err := d.janitor.resume(ctx); err != nil {
		logger.Error("cannot tell whether erased data waits to leave the data folder", "error", err)
	}
	d.running.Go(func() { d.janitor.run(ctx, logger) })
	go d.learnKeys()
	return d, nil
}

func (d *Driver) learnKeys() {
	d.cache.LearnKeys(func(read func(*kv.Reader) error) error {
		return d.view(context.Background(), func(r *reader) error { return read(&r.Reader) })
	})
}

// BucketSize returns 128.
func (d *Driver) BucketSize() int { return bucketSize }

// Connections returns 0, as no View waits for another.
func (d *Driver) Connections() int { return 0 }

// Distance returns [store.Local].
func (d *Driver) Distance() store.Distance { return store.Local }

// View reads the newest synced commit. It never waits for a writer.
func (d *Driver) View(ctx context.Context, read func(store.Reader) error) error {
	return d.view(ctx, func(r *reader) error { return read(r) })
}

func (d *Driver) view(ctx context.Context, read func(*reader) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	v, err := d.acquire()
	if err != nil {
		return err
	}
	defer d.running.Done()
	defer v.release()
	r := &reader{Reader: kv.Reader{Context: ctx, Source: v.snapshot}, cache: d.cache, pacer: d.pacer, number: v.number}
	defer r.Close()
	return read(r)
}

// Close waits for running calls and closes the folder. On a full disk it
// returns an error at once; every acknowledged commit is safe even so.
func (d *Driver) Close() error {
	d.mu.Lock()
	again := d.closed
	d.closed = true
	d.mu.Unlock()
	if again {
		return nil
	}
	d.janitor.stop()
	closed := make(chan error, 1)
	go func() {
		d.running.Wait()
		d.synced.release()
		closed <- errors.Join(d.db.Close(), d.lock.Close())
	}()
	select {
	case err := <-closed:
		return err
	case <-d.disk.Stalled():
		return d.disk.ErrFull()
	}
}

// acquire holds the synced version, and counts the caller as running.
func (d *Driver) acquire() (*version, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.closed {
		return nil, errClosed
	}
	d.running.Add(1)
	d.synced.references.Add(1)
	return d.synced, nil
}

// Clock returns zero.
func (*Driver) Clock(context.Context) (time.Time, error) { return time.Time{}, nil }
