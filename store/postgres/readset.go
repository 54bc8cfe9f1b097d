package postgres

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/scorerank/scorerank/store"
)

// absent is the stamp of a record that is not there.
const absent int64 = 0

var errRangeChanged = fmt.Errorf("%w: a range changed after it was read", store.ErrConflict)

// readSet is what an Update has read, which must still stand at its commit.
type readSet struct {
	stamps map[store.Key]int64
	ranges []*rangeRead
}

type rangeRead struct {
	kind   store.Kind
	sql    string
	args   []any
	result digest
}

// digest sums up the rows of a result.
type digest [sha256.Size]byte

func (d *digest) add(row pgx.Rows) {
	input := append(make([]byte, 0, 256), d[:]...)
	for _, column := range row.RawValues() {
		input = append(binary.AppendUvarint(input, uint64(len(column))), column...)
	}
	*d = sha256.Sum256(input)
}

func (s *readSet) addKey(key store.Key, stamp int64) {
	if s.stamps == nil {
		s.stamps = map[store.Key]int64{}
	}
	s.stamps[key] = stamp
}

func (s *readSet) addRange(kind store.Kind, sql string, args []any) *rangeRead {
	read := &rangeRead{kind: kind, sql: sql, args: args}
	s.ranges = append(s.ranges, read)
	return read
}

// repeat queues the query again, and fails the batch if its result differs.
func (r *rangeRead) repeat(batch *pgx.Batch) {
	batch.Queue(r.sql, r.args...).Query(func(rows pgx.Rows) error {
		var again digest
		for rows.Next() {
			again.add(rows)
		}
		if rows.Err() == nil && again != r.result {
			return errRangeChanged
		}
		return rows.Err()
	})
}
