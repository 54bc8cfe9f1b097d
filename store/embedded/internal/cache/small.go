package cache

import (
	"encoding/binary"
	"slices"
)

const (
	shelfCount = 64
	chunkBytes = 16 << 10
	cacheLine  = 64
	// A full shelf frees one of this many parts at a time, as it must go through all its slots to do so.
	ringParts = 16

	// A row is the digest's check (8 bytes), its [label] (8), and the record.
	labelAt, rowHeader = 8, 16
	// sizeBits hold any size below [kv.LargeValue].
	sizeBits, mostSize = 10, 1<<10 - 1
	// never, as the commit from which a row is true, hides the row from every reader.
	never = 1<<(64-2*sizeBits) - 1
)

// label has the commit from which a row is true, the space that it has for a record, and the record's size.
type label struct {
	since       uint64
	space, size int
}

func labelOf(row []byte) label {
	n := binary.LittleEndian.Uint64(row[labelAt:])
	return label{n >> (2 * sizeBits), int(n >> sizeBits & mostSize), int(n & mostSize)}
}

func (l label) put(row []byte) {
	binary.LittleEndian.PutUint64(row[labelAt:], l.since<<(2*sizeBits)|uint64(l.space<<sizeBits|l.size))
}

// shelves keeps millions of small records in chunks of bytes, which cost the
// garbage collector nothing. A shelf is a ring: when full, it drops its oldest rows.
type shelves struct {
	shelves    [shelfCount]shelf
	mostChunks int
}

type shelf struct {
	// slots is a hash table with linear probing. Unlike a map, it can be prefetched: see warm.
	slots  []slot
	used   int
	chunks [][]byte
	// The space from end to free is for new rows.
	end, free int
}

// slot leads from a part of a digest to a row. A tag of zero marks a free one.
type slot struct{ tag, offset uint32 }

func newShelves(bytes int64) shelves {
	s := shelves{mostChunks: max(1, int(bytes/shelfCount/chunkBytes))}
	for i := range s.shelves {
		s.shelves[i].slots = make([]slot, 16)
	}
	return s
}

func (s *shelves) locate(d digest) (*shelf, uint32) {
	return &s.shelves[d.place%shelfCount], uint32(d.place>>32) | 1<<31
}

// find returns the slot that has a tag, or the free one that would take it.
func (s *shelf) find(tag uint32) *slot {
	mask := uint32(len(s.slots) - 1)
	for at := tag & mask; ; at = (at + 1) & mask {
		if found := &s.slots[at]; found.tag == tag || found.tag == 0 {
			return found
		}
	}
}

func (s *shelf) from(offset uint32) []byte { return s.chunks[offset/chunkBytes][offset%chunkBytes:] }

// warm touches the slots and then the rows of many keys. In such tight loops the
// processor waits for all their memory at once, not for one key after another.
// The result means nothing, but keeps the compiler from dropping the loads.
//
//go:noinline
func (s *shelves) warm(digests []digest) (touched uint32) { //nolint:unparam // See above.
	for _, d := range digests {
		shelf, tag := s.locate(d)
		touched += shelf.slots[tag&uint32(len(shelf.slots)-1)].tag
	}
	for _, d := range digests {
		shelf, tag := s.locate(d)
		if found := shelf.find(tag); found.tag != 0 {
			row := shelf.from(found.offset)
			touched += uint32(row[0]) + uint32(row[min(cacheLine, len(row)-1)])
		}
	}
	return touched
}

// row returns the bytes from a key's row on, or nil.
func (s *shelves) row(d digest) []byte {
	shelf, tag := s.locate(d)
	if found := shelf.find(tag); found.tag != 0 {
		if row := shelf.from(found.offset); binary.LittleEndian.Uint64(row) == d.check {
			return row
		}
	}
	return nil
}

// get returns a key's stored head as of a commit, or nil. The next put may overwrite it.
func (s *shelves) get(d digest, number uint64) []byte {
	row := s.row(d)
	if row == nil || labelOf(row).since > number {
		return nil
	}
	return row[rowHeader:][:labelOf(row).size]
}

func (s *shelves) forget(d digest) {
	if row := s.row(d); row != nil {
		label{since: never, space: labelOf(row).space}.put(row)
	}
}

func (s *shelves) put(d digest, since uint64, stored []byte) {
	row := s.row(d)
	if row == nil || labelOf(row).space < len(stored) {
		const slack = 4 // For a score or an id that gains a few digits.
		row = s.add(d, min(len(stored)+slack, mostSize))
	}
	label{since, labelOf(row).space, len(stored)}.put(row)
	copy(row[rowHeader:], stored)
}

// add makes a key's row. It takes the place of any other with the same tag.
func (s *shelves) add(d digest, space int) []byte {
	shelf, tag := s.locate(d)
	if free := chunkBytes - shelf.end%chunkBytes; free < rowHeader+space {
		shelf.end += free
	}
	if shelf.end == shelf.free {
		shelf.end %= s.mostChunks * chunkBytes
		shelf.free = chunkBytes * min(shelf.end/chunkBytes+1+s.mostChunks/ringParts, s.mostChunks)
		if len(shelf.chunks) == s.mostChunks {
			shelf.drop(shelf.end, shelf.free)
		}
	}
	if shelf.end/chunkBytes == len(shelf.chunks) {
		shelf.chunks = append(shelf.chunks, make([]byte, chunkBytes))
	}
	shelf.used++
	if 4*shelf.used > 3*len(shelf.slots) {
		shelf.grow()
	}
	*shelf.find(tag) = slot{tag, uint32(shelf.end)}
	row := shelf.from(uint32(shelf.end))
	shelf.end += rowHeader + space
	binary.LittleEndian.PutUint64(row, d.check)
	label{space: space}.put(row)
	return row
}

// drop forgets the rows in a range of offsets. It places the others anew, each run of
// slots from its start, so that no gap hides one.
func (s *shelf) drop(from, to int) {
	first := slices.Index(s.slots, slot{})
	s.used = 0
	for i := range s.slots {
		at := &s.slots[(first+i)&(len(s.slots)-1)]
		taken := *at
		*at = (slot{})
		if taken.tag != 0 && (int(taken.offset) < from || int(taken.offset) >= to) {
			*s.find(taken.tag) = taken
			s.used++
		}
	}
}

func (s *shelf) grow() {
	old := s.slots
	s.slots = make([]slot, 2*len(old))
	for _, taken := range old {
		if taken.tag != 0 {
			*s.find(taken.tag) = taken
		}
	}
}
