package storetest

import (
	"bytes"
	"slices"

	"github.com/scorerank/scorerank/store"
)

// unlockedReader serves a [store.Optimistic] Update on a [Locking] driver, as
// cloudstore does: its lookups take no locks until the commit.
type unlockedReader struct {
	memoryReader
	tx *transaction
}

func (r unlockedReader) Get(keys []store.Key) ([][]byte, error) {
	m := r.tx.memory
	m.mu.Lock()
	defer m.mu.Unlock()
	values := make([][]byte, len(keys))
	for i, key := range keys {
		values[i] = m.state.value(key)
		r.tx.seen = append(r.tx.seen, store.Record{Key: key, Value: values[i]})
	}
	return values, r.ctx.Err()
}

// coveredReader serves a [store.Covered] Update as cloudstore does: it counts outside the transaction.
type coveredReader struct {
	memoryReader
	memory *Memory
}

func (r coveredReader) Count(kind store.Kind, orders store.Range) (int64, error) {
	r.memory.mu.Lock()
	defer r.memory.mu.Unlock()
	return int64(r.memory.state.count(span{byOrder(kind), orders})), r.ctx.Err()
}

func (s state) value(key store.Key) []byte {
	if record := s.get(key); record != nil {
		return record.Value
	}
	return nil
}

// lockUnwritten locks what was looked up and is not among the writes.
func (tx *transaction) lockUnwritten(writes []store.Write) {
	if len(tx.seen) == 0 {
		return
	}
	written := make(map[store.Key]bool, len(writes))
	for i := range writes {
		written[writes[i].Key] = true
	}
	for _, record := range tx.seen {
		if !written[record.Key] {
			tx.points[position{byName(record.Kind), record.Name}] = true
		}
	}
}

// stale says whether a record has changed since it was looked up.
func (tx *transaction) stale() bool {
	return slices.ContainsFunc(tx.seen, func(record store.Record) bool { return !bytes.Equal(record.Value, tx.memory.state.value(record.Key)) })
}
