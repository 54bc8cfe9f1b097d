package embedded

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"slices"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/bloom"
	"github.com/cockroachdb/pebble/v2/sstable"
	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/scorerank/scorerank/store/embedded/internal/kv"
)

const memtableBytes = 16 << 20

func pebbleOptions(files vfs.FS, lock *pebble.Lock, cacheBytes int64, pacer pebble.CompactionScheduler, logger *slog.Logger) *pebble.Options {
	options := &pebble.Options{
		FS:     files,
		Lock:   lock,
		Logger: pebbleLogger{logger},
		// By default damage ends the process. This way only the reads that meet it fail.
		EventListener: &pebble.EventListener{DataCorruption: func(damage pebble.DataCorruptionInfo) {
			logger.Error("a file of the store is damaged; restore a backup", "file", damage.Path, "error", damage.Details.Error())
		}},
		// Named, so that a newer Pebble does not upgrade folders unasked.
		FormatMajorVersion:          pebble.FormatTableFormatV6,
		CacheSize:                   cacheBytes,
		MemTableSize:                memtableBytes,
		MemTableStopWritesThreshold: 4,
		// Keys are hashes, so every flush overlaps all the data. Gathering more
		// flushes, above levels that are closer in size, rewrites it less often.
		L0CompactionThreshold: 8,
		LBaseMaxBytes:         128 << 20,
		// This leaves space for the flushes that the pacer lets pile up.
		L0StopWritesThreshold: 36,
	}
	options.Experimental.CompactionScheduler = pacer
	options.Experimental.LevelMultiplier = 4
	options.Experimental.SpanPolicyFunc = oneKindPerFile
	// Every changed score deletes an order, so all blocks would look worth compacting.
	options.Experimental.TombstoneDenseCompactionThreshold = -1
	for i := range options.Levels {
		options.Levels[i].BlockSize = 8 << 10
		// Most lookups of a receipt find nothing, which a filter answers alone.
		options.Levels[i].FilterPolicy = bloom.FilterPolicy(10)
		// Keys are mostly hashes, and a block that misses the cache is read sooner as it is.
		options.Levels[i].Compression = func() *sstable.CompressionProfile { return sstable.NoCompression }
	}
	return options
}

// oneKindPerFile ends a file where its kind ends. A file of entries and receipts
// would span the players between them, and have those compacted along with it.
//
// Orders stay together. Those of a queue move on, so its files would each overlap only
// the next: never deep enough to be compacted, yet each a level for every lookup.
func oneKindPerFile(first []byte) (pebble.SpanPolicy, []byte, error) {
	if len(first) > 0 && kv.Space(first[0]) == kv.Orders {
		return pebble.SpanPolicy{}, []byte{first[0] + 1}, nil
	}
	spaceAndKind, _, _ := bytes.Cut(first, []byte{0})
	return pebble.SpanPolicy{}, slices.Concat(spaceAndKind, []byte{1}), nil
}

func lockFolder(files vfs.FS, dir string) (*pebble.Lock, error) {
	if err := createFolder(files, dir); err != nil {
		return nil, fmt.Errorf("creating the data folder: %w", err)
	}
	lock, err := pebble.LockDirectory(dir, files)
	if _, unwritable := errors.AsType[*fs.PathError](err); unwritable {
		return nil, fmt.Errorf("opening the data folder: %w", err)
	} else if err != nil {
		return nil, fmt.Errorf("%w: another scorerank has locked %s; stop it or choose another folder (%w)", ErrLocked, dir, err)
	}
	return lock, nil
}

// createFolder makes a folder and its parents so that they outlast a power loss.
func createFolder(files vfs.FS, dir string) error {
	parent := files.PathDir(dir)
	if _, err := files.Stat(dir); !errors.Is(err, fs.ErrNotExist) || parent == dir {
		return err
	}
	if err := createFolder(files, parent); err != nil {
		return err
	}
	if err := files.MkdirAll(dir, 0o750); err != nil {
		return err
	}
	return syncFolder(files, parent)
}

func syncFolder(files vfs.FS, dir string) error {
	folder, err := files.OpenDir(dir)
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}

type pebbleLogger struct{ logger *slog.Logger }

func (l pebbleLogger) Infof(format string, args ...any) {
	l.logger.Debug("pebble", "detail", fmt.Sprintf(format, args...))
}

func (l pebbleLogger) Errorf(format string, args ...any) {
	l.logger.Error("the embedded store met an error", "error", fmt.Sprintf(format, args...))
}

// Fatalf must not return: Pebble calls it when going on could damage the folder.
func (l pebbleLogger) Fatalf(format string, args ...any) {
	l.Errorf(format, args...)
	panic(fmt.Sprintf(format, args...))
}
