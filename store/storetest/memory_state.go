package storetest

import (
	"cmp"
	"slices"
	"sort"

	"github.com/tidwall/btree"

	"github.com/scorerank/scorerank/store"
)

// index names one sorted list of a kind's records: by name, by order, or by
// name among those that have a token.
type index struct {
	kind store.Kind
	list string
}

func byName(kind store.Kind) index                { return index{kind, "n"} }
func byOrder(kind store.Kind) index               { return index{kind, "o"} }
func byToken(kind store.Kind, token string) index { return index{kind, "t" + token} }

// position is a place in an index.
type position struct {
	index
	at string
}

// entry is a record at a position. The name parts records that share an order.
type entry struct {
	position
	name   string
	record *store.Record
}

func (a entry) less(b entry) bool {
	switch {
	case a.kind != b.kind:
		return a.kind < b.kind
	case a.list != b.list:
		return a.list < b.list
	}
	return cmp.Or(cmp.Compare(a.at, b.at), cmp.Compare(a.name, b.name)) < 0
}

func entriesOf(r *store.Record) []entry {
	if r == nil || r.Value == nil {
		return nil
	}
	entries := []entry{{position{byName(r.Kind), r.Name}, r.Name, r}}
	if r.Order != "" {
		entries = append(entries, entry{position{byOrder(r.Kind), r.Order}, r.Name, r})
	}
	for _, token := range r.Tokens {
		entries = append(entries, entry{position{byToken(r.Kind, token), r.Name}, r.Name, r})
	}
	return entries
}

// span is a range of an index.
type span struct {
	index
	store.Range
}

func (s span) holds(p position) bool {
	return p.index == s.index && p.at >= s.Start && (s.End == "" || p.at < s.End)
}

func (s span) start() entry { return entry{position: position{s.index, s.Start}} }

func (s span) end() entry {
	if s.End == "" {
		return entry{position: position{index: index{s.kind, s.list + "\x00"}}}
	}
	return entry{position: position{s.index, s.End}}
}

// state is all the records after one commit. It never changes.
type state struct{ entries *btree.BTreeG[entry] }

func emptyState() state {
	return state{btree.NewBTreeGOptions(entry.less, btree.Options{NoLocks: true, Degree: 16})}
}

func (s state) get(key store.Key) *store.Record {
	found, _ := s.entries.Get(entry{position: position{byName(key.Kind), key.Name}, name: key.Name})
	return found.record
}

// walk returns the first records of a span that have every token, and the part
// of the span that it passed.
func (s state) walk(within span, direction store.Direction, tokens []string, limit int) (records []*store.Record, passed span) {
	passed = within
	visit := func(e entry) bool {
		if !within.holds(e.position) {
			return false
		}
		if !slices.ContainsFunc(tokens, func(token string) bool { return !slices.Contains(e.record.Tokens, token) }) {
			records = append(records, e.record)
		}
		if len(records) < limit {
			return true
		}
		if direction == store.Forward {
			passed.End = e.at + "\x00"
		} else {
			passed.Start = e.at
		}
		return false
	}
	if direction == store.Forward {
		s.entries.Ascend(within.start(), visit)
	} else {
		s.entries.Descend(within.end(), visit)
	}
	return records, passed
}

func (s state) count(within span) int { return s.before(within.end()) - s.before(within.start()) }

func (s state) before(bound entry) int {
	return sort.Search(s.entries.Len(), func(i int) bool {
		e, _ := s.entries.GetAt(i)
		return !e.less(bound)
	})
}

// touched returns the positions that writes would leave or take.
func (s state) touched(writes []store.Write) (positions []position) {
	for i := range writes {
		for _, e := range append(entriesOf(s.get(writes[i].Key)), entriesOf(&writes[i])...) {
			positions = append(positions, e.position)
		}
	}
	return positions
}

func (s state) with(writes []store.Write) state {
	next := state{s.entries.Copy()}
	for _, record := range writes {
		record.Reread = false
		for _, e := range entriesOf(s.get(record.Key)) {
			next.entries.Delete(e)
		}
		for _, e := range entriesOf(&record) {
			next.entries.Set(e)
		}
	}
	return next
}
