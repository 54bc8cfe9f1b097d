package rebuild

import (
	"cmp"
	"iter"
	"slices"

	"github.com/scorerank/scorerank/leaderboard/internal/rules"
)

// entries are some of one player's, sorted by table. Most players have few, for which a map would cost more than their folding.
type entries []placed

type placed struct {
	table rules.Table
	entry *rules.Entry
}

func (es entries) find(t rules.Table) (at int, found bool) {
	return slices.BinarySearchFunc(es, t, func(p placed, t rules.Table) int {
		return cmp.Or(cmp.Compare(p.table.Period, t.Period), cmp.Compare(p.table.Segment, t.Segment))
	})
}

// get returns nil for a table without an entry.
func (es entries) get(t rules.Table) *rules.Entry {
	if at, found := es.find(t); found {
		return es[at].entry
	}
	return nil
}

// in returns a table's entry, and adds an empty one if need be.
func (es *entries) in(t rules.Table) *rules.Entry {
	at, found := es.find(t)
	if !found {
		*es = slices.Insert(*es, at, placed{t, new(rules.Entry)})
	}
	return (*es)[at].entry
}

// put adds or replaces a table's entry.
func (es *entries) put(t rules.Table, e *rules.Entry) {
	if at, found := es.find(t); found {
		(*es)[at].entry = e
	} else {
		*es = slices.Insert(*es, at, placed{t, e})
	}
}

func (es entries) all() iter.Seq2[rules.Table, *rules.Entry] {
	return func(yield func(rules.Table, *rules.Entry) bool) {
		for _, p := range es {
			if !yield(p.table, p.entry) {
				return
			}
		}
	}
}
