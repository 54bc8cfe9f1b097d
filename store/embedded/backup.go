package embedded

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/scorerank/scorerank/internal/codec"
	"github.com/scorerank/scorerank/store"
	"github.com/scorerank/scorerank/store/embedded/internal/kv"
	"github.com/scorerank/scorerank/store/embedded/internal/tokens"
)

// A backup is a gzip stream of this line, each record after its length, and a
// length of zero. It holds no index rows and no file names.
const backupHeader = "scorerank backup 1\n"

// backupPage is small, as one record may have a megabyte.
const backupPage = 32

// Backup writes every record of one snapshot to w, while writes go on. The
// stream holds the store's secret, so guard it like the folder.
func (d *Driver) Backup(ctx context.Context, w io.Writer) error {
	return d.view(ctx, func(r *reader) error {
		zipped, err := gzip.NewWriterLevel(w, gzip.BestSpeed)
		if err != nil {
			return err
		}
		out := bufio.NewWriter(zipped) // It keeps its first error, for a later write to report.
		_, _ = out.WriteString(backupHeader)
		for kind := store.Kind(""); ; {
			if kind, err = r.nextKind(kind); err != nil {
				return err
			} else if kind == "" {
				break
			}
			if err := r.backUp(kind, out); err != nil {
				return err
			}
		}
		_ = out.WriteByte(0)
		if err := out.Flush(); err != nil {
			return err
		}
		return zipped.Close()
	})
}

// nextKind returns the first kind after the given one that has records, or "".
func (r *reader) nextKind(after store.Kind) (next store.Kind, err error) {
	err = r.Walk(string(kv.Records), store.Range{Start: string(after) + "\x01"}, store.Forward, 1, func(key, _ []byte) error {
		kind, _, _ := bytes.Cut(key, []byte{0})
		next = store.Kind(kind)
		return nil
	})
	return next, err
}

func (r *reader) backUp(kind store.Kind, out *bufio.Writer) error {
	for names := (store.Range{}); ; {
		r.Close() // An open iterator would pin memtables for as long as the backup takes.
		page, err := r.Records(kind, names, backupPage)
		if err != nil || len(page) == 0 {
			return err
		}
		for i := range page {
			frame := encodeFrame(&page[i])
			_, _ = out.Write(binary.AppendUvarint(out.AvailableBuffer(), uint64(len(frame))))
			if _, err := out.Write(frame); err != nil {
				return err
			}
		}
		names = names.After(page[len(page)-1].Name)
	}
}

func encodeFrame(record *store.Record) []byte {
	w := codec.NewWriter(128 + len(record.Value))
	w.Text(string(record.Kind))
	w.Text(record.Name)
	w.Bytes(record.Value)
	w.Text(record.Order)
	w.Bool(!record.Expires.IsZero())
	if !record.Expires.IsZero() {
		w.Int(record.Expires.UnixMicro())
	}
	return tokens.Append(w, record.Tokens)
}

// readFrame returns the next record and its size, which is zero at the end.
func readFrame(in *bufio.Reader) (record store.Record, size int, err error) {
	length, err := binary.ReadUvarint(in)
	if err != nil || length == 0 {
		return store.Record{}, 0, err
	}
	if length > store.MaxRecord {
		return store.Record{}, 0, fmt.Errorf("a record of %d bytes is over the limit", length)
	}
	frame := make([]byte, length)
	if _, err := io.ReadFull(in, frame); err != nil {
		return store.Record{}, 0, err
	}
	r := codec.NewReader(frame)
	record = store.Record{Key: store.Key{Kind: store.Kind(r.Text()), Name: r.Text()}, Value: r.Bytes(), Order: r.Text()}
	if r.Bool() {
		record.Expires = time.UnixMicro(r.Int())
	}
	count := r.Len()
	if count > store.MaxTokens {
		return store.Record{}, 0, errors.New("a record has too many tokens")
	}
	for range count {
		record.Tokens = append(record.Tokens, r.Text())
	}
	return record, len(frame), r.Err()
}
