package kv

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/cockroachdb/pebble/v2"

	"github.com/scorerank/scorerank/internal/codec"
)

// Changes gathers the Pebble rows of one commit. They go into the batch in key
// order, so that the memtable inserts each next to the last, without a new search.
type Changes struct {
	data []byte
	rows []change
	// Key and value are scratch space for the row that is being built.
	Key, value []byte
}

// change is a row whose key and value lie one after the other in data.
type change struct {
	// head is the key's first bytes, which settle most comparisons.
	head               [2]uint64
	start, keyEnd, end int32
	op                 operation
	deleted            uint32
}

type operation int32

// Deletes sort first, so that one record can take an order that another leaves.
const (
	opDelete operation = iota
	opUnset
	opSet
)

// Reset empties the changes. The next commit gets their memory, unless they were unusually large.
func (c *Changes) Reset() {
	const mostKept = 4 << 20
	c.data, c.rows = c.data[:0], c.rows[:0]
	if cap(c.data) > mostKept {
		*c = Changes{}
	}
}

var emptyValue = codec.NewWriter(0)

// NewValue starts a value in the scratch space.
func (c *Changes) NewValue() codec.Writer { return append(c.value[:0], emptyValue...) }

// Set stores a row. It copies the key and the value.
func (c *Changes) Set(key, value []byte) {
	c.add(opSet, key, value)
	if len(value) > cap(c.value) {
		c.value = make([]byte, 0, 2*len(value))
	}
}

// Last returns the value of the row that was set last. It lasts until Reset.
func (c *Changes) Last() []byte { return c.data[c.rows[len(c.rows)-1].keyEnd:] }

// Delete removes a row. The size of its value tells how much a compaction would free.
func (c *Changes) Delete(key []byte, size int) {
	c.add(opDelete, key, nil)
	c.rows[len(c.rows)-1].deleted = uint32(size)
}

// Touch writes rows again as they are, which makes Pebble rewrite their tables.
func (c *Changes) Touch(r *Reader, keys [][]byte) error {
	slices.SortFunc(keys, bytes.Compare)
	for _, key := range slices.CompactFunc(keys, bytes.Equal) {
		value, err := r.LookUp(append(r.Key[:0], key...))
		if err != nil {
			return err
		}
		c.Delete(append(c.Key[:0], key...), 0) // So that a later Unset meets one Set only.
		if value != nil {
			c.Set(c.Key, value)
		}
	}
	return nil
}

// Empty says that there are no changes.
func (c *Changes) Empty() bool { return len(c.rows) == 0 }

// Unset removes a row that has been set just once since it was last removed.
// Pebble drops the two where they meet, and leaves no tombstone to step over.
func (c *Changes) Unset(key []byte) { c.add(opUnset, key, nil) }

func (c *Changes) add(op operation, key, value []byte) {
	start := len(c.data)
	c.data, c.Key = append(append(c.data, key...), value...), key
	var first [16]byte
	copy(first[:], key)
	head := [2]uint64{binary.BigEndian.Uint64(first[:]), binary.BigEndian.Uint64(first[8:])}
	c.rows = append(c.rows, change{head: head, start: int32(start), keyEnd: int32(start + len(key)), end: int32(len(c.data)), op: op})
}

// Batch returns the changes, ready to apply.
func (c *Changes) Batch(db *pebble.DB) (*pebble.Batch, error) {
	slices.SortFunc(c.rows, func(a, b change) int {
		if a.head[0] != b.head[0] {
			return cmp.Compare(a.head[0], b.head[0])
		} else if a.head[1] != b.head[1] {
			return cmp.Compare(a.head[1], b.head[1])
		}
		if order := bytes.Compare(c.data[a.start:a.keyEnd], c.data[b.start:b.keyEnd]); order != 0 {
			return order
		}
		return cmp.Compare(a.op, b.op)
	})
	const header, perRow = 64, 8
	batch := db.NewBatchWithSize(header + len(c.data) + perRow*len(c.rows))
	// Even a commit that changes no row has to wait for the ones before it.
	err := batch.LogData(nil, nil)
	for i := 0; err == nil && i < len(c.rows); i++ {
		row := c.rows[i]
		switch key := c.data[row.start:row.keyEnd]; row.op {
		case opDelete:
			err = batch.DeleteSized(key, row.deleted, nil)
		case opUnset:
			err = batch.SingleDelete(key, nil)
		case opSet:
			err = batch.Set(key, c.data[row.keyEnd:row.end], nil)
		}
	}
	return batch, Unavailable("building a batch", err)
}
