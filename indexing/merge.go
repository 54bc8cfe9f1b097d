package indexing

import (
	"fmt"
	"slices"

	"github.com/scorerank/scorerank/store"
)

// merge yields, in order and once each, the names of the rows that have all the
// tokens of any alternative.
type merge struct {
	snapshot *store.Snapshot
	within   store.Range
	// streams are the alternatives that may have more rows.
	streams []stream
	// fetched is sorted. Past the least of the streams' last names it may have gaps.
	fetched []string
}

type stream struct {
	tokens []string
	last   string
}

func newMerge(snapshot *store.Snapshot, alternatives [][]string, within store.Range) *merge {
	m := &merge{snapshot: snapshot, within: within}
	for _, tokens := range alternatives {
		m.streams = append(m.streams, stream{tokens: tokens})
	}
	return m
}

// take returns the next n names, or fewer at the end, in at most two round trips.
// Every row that is fetched is paid for, so the first asks each stream only for
// twice its share, which is mostly enough.
func (m *merge) take(n int) ([]string, error) {
	for _, most := range []int{2*n/max(1, len(m.streams)) + 1, n} {
		if err := m.fetch(n, most); err != nil {
			return nil, err
		}
	}
	names := m.fetched[:min(n, len(m.fetched))]
	m.fetched = m.fetched[len(names):]
	return names, nil
}

// fetch asks every stream that may still hold one of the next n names, side by
// side, for up to most rows.
func (m *merge) fetch(n, most int) error {
	found, drained := make([][]store.Row, len(m.streams)), make([]bool, len(m.streams))
	err := m.snapshot.Each(len(m.streams), func(i int, snapshot *store.Snapshot) (err error) {
		s := m.streams[i]
		passed, _ := slices.BinarySearch(m.fetched, s.last+"\x00")
		if limit := min(n-passed, most); limit > 0 {
			found[i], err = snapshot.Match(rowKind, s.tokens, m.within.After(s.last), limit)
			drained[i] = len(found[i]) < limit
		}
		return err
	})
	if err != nil {
		return fmt.Errorf("matching index rows: %w", err)
	}
	var open []stream
	for i, s := range m.streams {
		for _, row := range found[i] {
			m.fetched, s.last = append(m.fetched, row.Name), row.Name
		}
		if !drained[i] {
			open = append(open, s)
		}
	}
	m.streams, m.fetched = open, distinct(m.fetched)
	return nil
}
