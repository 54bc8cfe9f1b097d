package cache

import (
	"hash/maphash"
	"slices"
	"sync/atomic"

	"github.com/scorerank/scorerank/store"
)

// Scans keeps the short scans of one commit's state, without their values, since
// many readers ask for the same top page. A nil one keeps nothing.
type Scans [64]atomic.Pointer[scanResult]

// Scan is what a scan was asked for.
type Scan struct {
	Kind      store.Kind
	Within    store.Range
	Direction store.Direction
	Limit     int
}

type scanResult struct {
	Scan
	rows []store.Row
}

var scanSeed = maphash.MakeSeed()

func (s *Scans) slot(query Scan) *atomic.Pointer[scanResult] {
	return &s[maphash.Comparable(scanSeed, query)%uint64(len(s))]
}

// Get returns rows that the caller may change.
func (s *Scans) Get(query Scan) (rows []store.Row, known bool) {
	if s == nil {
		return nil, false
	}
	if kept := s.slot(query).Load(); kept != nil && kept.Scan == query {
		return slices.Clone(kept.rows), true
	}
	return nil, false
}

// Offer keeps the rows of a scan, if they are few.
func (s *Scans) Offer(query Scan, rows []store.Row) {
	const mostRows = 128
	if s != nil && len(rows) <= mostRows {
		s.slot(query).Store(&scanResult{query, slices.Clone(rows)})
	}
}
