package backup

import (
	"bufio"
	"compress/gzip"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/scorerank/scorerank/store"
)

// ErrTooLong means that the store would drop its snapshot before the backup ends.
var ErrTooLong = errors.New("the store has too many records to copy within the hour for which Datastore keeps a snapshot")

// A page grows and shrinks to about pageBytes, as one record may have a megabyte.
const (
	firstPage   = 16
	largestPage = 1000
	pageBytes   = 1 << 20
)

// view reads a snapshot.
type view func(read func(*store.Snapshot) error) error

// Write copies one snapshot to w, while writes go on. The copy holds the store's
// secret, so guard it like the store. With [ErrTooLong], nothing has been written.
func Write(ctx context.Context, driver store.Driver, w io.Writer) error {
	return store.Bare(driver).View(ctx, func(snapshot *store.Snapshot) error {
		kinds, err := survey(snapshot)
		if err != nil {
			return err
		}
		if inTime, err := snapshot.Outlasts(kinds); err != nil {
			return fmt.Errorf("counting the records: %w", err)
		} else if !inTime {
			return ErrTooLong
		}
		return writeKinds(w, kinds, func(read func(*store.Snapshot) error) error { return read(snapshot) })
	})
}

// WriteStopped copies a store that nothing writes to, however long that takes.
// Each page is a snapshot of its own, so a write meanwhile would tear the copy.
func WriteStopped(ctx context.Context, driver store.Driver, w io.Writer) error {
	newest := func(read func(*store.Snapshot) error) error {
		return store.Retry(ctx, func(ctx context.Context) error { return store.Bare(driver).View(ctx, read) })
	}
	var kinds []store.Kind
	err := newest(func(snapshot *store.Snapshot) (err error) {
		kinds, err = survey(snapshot)
		return err
	})
	if err != nil {
		return err
	}
	return writeKinds(w, kinds, newest)
}

// survey returns the kinds of a store that is whole.
func survey(snapshot *store.Snapshot) ([]store.Kind, error) {
	format, err := readFormat(snapshot)
	switch {
	case err != nil:
		return nil, err
	case format.Restoring != nil:
		return nil, store.ErrRestoring
	case format.Version == 0:
		return nil, errors.New("there is no scorerank store there")
	}
	return snapshot.Kinds()
}

func writeKinds(w io.Writer, kinds []store.Kind, in view) error {
	zipped, err := gzip.NewWriterLevel(w, gzip.BestSpeed)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(zipped) // It keeps its first error, for a later write to report.
	_, _ = out.WriteString(header)
	for _, kind := range kinds {
		if err := writeKind(out, kind, in); err != nil {
			return fmt.Errorf("copying the %s records: %w", kind, err)
		}
	}
	_ = out.WriteByte(0)
	if err := out.Flush(); err != nil {
		return err
	}
	return zipped.Close()
}

func writeKind(out *bufio.Writer, kind store.Kind, in view) error {
	for names, limit := (store.Range{}), firstPage; ; {
		var page []store.Record
		err := in(func(snapshot *store.Snapshot) (err error) {
			page, err = snapshot.Records(kind, names, limit)
			return err
		})
		if err != nil {
			return err
		}
		size := 0
		for i := range page {
			frame := encodeFrame(&page[i])
			size += len(frame)
			_, _ = out.Write(binary.AppendUvarint(out.AvailableBuffer(), uint64(len(frame))))
			if _, err := out.Write(frame); err != nil {
				return err
			}
		}
		if len(page) < limit {
			return nil
		}
		names, limit = names.After(page[limit-1].Name), max(1, min(2*limit, largestPage, limit*pageBytes/size))
	}
}
