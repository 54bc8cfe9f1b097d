package tokens

import (
	"bytes"
	"maps"
	"math"
	"slices"

	"github.com/scorerank/scorerank/internal/codec"
	"github.com/scorerank/scorerank/store"
	"github.com/scorerank/scorerank/store/embedded/internal/kv"
)

// Candidate is a record as the index knew it. It is a match if the record still has the stamp.
type Candidate struct {
	Name  string
	Stamp uint64
}

// builder makes one segment of others and of loose lists. It holds their names,
// but of a segment's row sets only one block at a time.
type builder struct {
	reader *kv.Reader
	kind   store.Kind
	rows   []Candidate
	inputs []*input
}

// input yields the tokens of one segment, or of the loose lists, in order.
type input struct {
	// numbers has the place of each of its rows among the builder's, or deadRow.
	numbers []uint32
	// token is empty at the end. list has the rows with that token.
	token   string
	list    []uint32
	advance func() error
}

const deadRow = math.MaxUint32

func (b *builder) addRow(in *input, row Candidate) {
	in.numbers, b.rows = append(in.numbers, uint32(len(b.rows))), append(b.rows, row)
}

// addLoose adds the token lists in a run of stamps.
func (b *builder) addLoose(first, last uint64) error {
	in, lists := new(input), map[string]*[]uint32{}
	err := walkTokenLists(b.reader, b.kind, first, last, func(stamp uint64, stored []byte) error {
		f, row := codec.NewReader(stored), uint32(len(in.numbers))
		b.addRow(in, Candidate{f.Text(), stamp})
		for range f.Len() {
			token := f.Bytes()
			list := lists[string(token)] // Through a pointer, so that a known token is not copied.
			if list == nil {
				list = new([]uint32)
				lists[string(token)] = list
			}
			*list = append(*list, row)
		}
		return f.Err()
	})
	if err != nil {
		return err
	}
	tokens := append(slices.Sorted(maps.Keys(lists)), "")
	lists[""] = new([]uint32)
	in.advance = func() error {
		in.token, in.list, tokens = tokens[0], *lists[tokens[0]], tokens[1:]
		return nil
	}
	b.inputs = append(b.inputs, in)
	return in.advance()
}

// addSegment adds the live rows of a segment.
func (b *builder) addSegment(s segment) error {
	in, live := new(input), map[uint64]bool{}
	if s.dead > 0 {
		err := walkTokenLists(b.reader, b.kind, s.first, s.last, func(stamp uint64, _ []byte) error {
			live[stamp] = true
			return nil
		})
		if err != nil {
			return err
		}
	}
	err := b.reader.Walk(string(nameBlocks.appendKey(nil, b.kind, s.id, "")), store.Range{}, store.Forward, math.MaxInt, func(_, block []byte) error {
		f := codec.NewReader(block)
		for range min(namesPerBlock, int(s.rows)-len(in.numbers)) {
			if row := (Candidate{f.Text(), f.Uint()}); s.dead == 0 || live[row.Stamp] {
				b.addRow(in, row)
			} else {
				in.numbers = append(in.numbers, deadRow)
			}
		}
		return f.Err()
	})
	if err != nil {
		return err
	}
	cursor, block := newCursor(b.kind, s.id), codec.NewFieldReader([]byte{0})
	in.advance = func() error {
		token := block.Text()
		if token == "" {
			next, err := cursor.seek(b.reader, listBlocks, in.token+"\x00")
			if next == nil {
				in.token = ""
				return err
			}
			block = codec.NewReader(bytes.Clone(next))
			token = block.Text()
		}
		in.token, in.list = token, decodeRows(in.list[:0], block.Bytes(), int(s.rows))
		return kv.Unavailable("decoding a segment", block.Err())
	}
	b.inputs = append(b.inputs, in)
	return in.advance()
}

// write passes the rows of the new segment to put, and fills in its size.
func (b *builder) write(s *segment, put func(key, value []byte) error) error {
	b.sortRows()
	out := segmentWriter{kind: b.kind, id: s.id, rows: len(b.rows), put: put}
	scratch, postings := make(rowSet, rowSetSize(len(b.rows))), 0
	var list []uint32
	for token := b.leastToken(); token != ""; token = b.leastToken() {
		list = list[:0]
		for _, in := range b.inputs {
			if in.token != token {
				continue
			}
			for _, row := range in.list {
				if in.numbers[row] != deadRow {
					list = append(list, in.numbers[row])
				}
			}
			if err := in.advance(); err != nil {
				return err
			}
		}
		scratch.sort(list)
		if err := out.addList(token, list); err != nil {
			return err
		}
		postings += len(list)
	}
	s.rows, s.weight = uint64(len(b.rows)), weight(len(b.rows), postings)
	return out.finish(b.rows)
}

func (b *builder) leastToken() (least string) {
	for _, in := range b.inputs {
		if in.token != "" && (least == "" || in.token < least) {
			least = in.token
		}
	}
	return least
}

// sortRows numbers the rows by name.
func (b *builder) sortRows() {
	order := make([]uint32, len(b.rows))
	for i := range order {
		order[i] = uint32(i)
	}
	slices.SortFunc(order, func(x, y uint32) int { return compareNames(b.rows[x], b.rows[y]) })
	sorted, renumbered := make([]Candidate, len(order)), make([]uint32, len(order))
	for row, was := range order {
		sorted[row], renumbered[was] = b.rows[was], uint32(row)
	}
	b.rows = sorted
	for _, in := range b.inputs {
		for i, was := range in.numbers {
			if was != deadRow {
				in.numbers[i] = renumbered[was]
			}
		}
	}
}
