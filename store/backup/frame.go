package backup

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/scorerank/scorerank/internal/codec"
	"github.com/scorerank/scorerank/store"
)

// A backup is a gzip stream of this line, each record after its length, and a
// length of zero. It holds no index rows and no file names.
const header = "scorerank backup 1\n"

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
	w.Len(len(record.Tokens))
	for _, token := range record.Tokens {
		w.Text(token)
	}
	return w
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
	if err := r.Err(); err != nil {
		return store.Record{}, 0, err
	}
	return record, len(frame), record.Check()
}
