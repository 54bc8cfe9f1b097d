package tokens

import (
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

// inverted is a segment under construction.
type inverted struct {
	rows []Candidate
	// lists has the numbers of the rows with each token.
	lists    map[string]*[]uint32
	postings int
}

func (v *inverted) list(token []byte) *[]uint32 {
	list := v.lists[string(token)]
	if list == nil {
		list = new([]uint32)
		v.lists[string(token)] = list
	}
	return list
}

func (v *inverted) weight() uint64 { return weight(len(v.rows), v.postings) }

// addLoose adds the token lists in a run of stamps.
func (v *inverted) addLoose(r *kv.Reader, kind store.Kind, first, last uint64) error {
	return walkTokenLists(r, kind, first, last, func(stamp uint64, stored []byte) error {
		f := codec.NewReader(stored)
		row := uint32(len(v.rows))
		v.rows = append(v.rows, Candidate{f.Text(), stamp})
		for range f.Len() {
			list := v.list(f.Bytes())
			*list = append(*list, row)
			v.postings++
		}
		return f.Err()
	})
}

const deadRow = math.MaxUint32

// addSegment adds the live rows of a segment.
func (v *inverted) addSegment(r *kv.Reader, kind store.Kind, s segment) error {
	live := map[uint64]bool{}
	if s.dead > 0 {
		err := walkTokenLists(r, kind, s.first, s.last, func(stamp uint64, _ []byte) error {
			live[stamp] = true
			return nil
		})
		if err != nil {
			return err
		}
	}
	renumbered := make([]uint32, 0, s.rows)
	err := walkPart(r, kind, s.id, nameBlocks, func(f *codec.Reader) {
		for range min(namesPerBlock, int(s.rows)-len(renumbered)) {
			if row := (Candidate{f.Text(), f.Uint()}); s.dead == 0 || live[row.Stamp] {
				renumbered, v.rows = append(renumbered, uint32(len(v.rows))), append(v.rows, row)
			} else {
				renumbered = append(renumbered, deadRow)
			}
		}
	})
	if err != nil {
		return err
	}
	var rows []uint32
	return walkPart(r, kind, s.id, listBlocks, func(f *codec.Reader) {
		for token := f.Bytes(); token != nil; token = f.Bytes() {
			rows = decodeRows(rows[:0], f.Bytes(), int(s.rows))
			list := v.list(token)
			*list = slices.Grow(*list, len(rows))
			for _, row := range rows {
				if renumbered[row] != deadRow {
					*list = append(*list, renumbered[row])
					v.postings++
				}
			}
		}
	})
}

// sort numbers the rows by name, puts each list in order and returns the tokens in use.
func (v *inverted) sort() (tokens []string) {
	order := make([]uint32, len(v.rows))
	for i := range order {
		order[i] = uint32(i)
	}
	slices.SortFunc(order, func(a, b uint32) int { return compareNames(v.rows[a], v.rows[b]) })
	sorted, renumbered := make([]Candidate, len(order)), make([]uint32, len(order))
	for row, was := range order {
		sorted[row], renumbered[was] = v.rows[was], uint32(row)
	}
	v.rows = sorted
	scratch := make(rowSet, rowSetSize(len(sorted)))
	for token, list := range v.lists {
		if len(*list) == 0 {
			delete(v.lists, token)
		}
		for i, was := range *list {
			(*list)[i] = renumbered[was]
		}
		scratch.sort(*list)
	}
	return slices.Sorted(maps.Keys(v.lists))
}
