package buckets

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"github.com/scorerank/scorerank/internal/codec"
	"github.com/scorerank/scorerank/store"
)

// layout cuts a range of orders into buckets. It is shared, and never changed.
type layout struct {
	// epoch is a hash of the boundaries, so a cached layout whose epoch a shard
	// shows is the right one. It is zero for the single bucket of a new table.
	epoch uint64
	// boundaries[i] is where bucket i ends and bucket i+1 starts.
	boundaries []string
	// groups has the id of each bucket's group, or zero for a plain bucket. It is
	// nil if all are plain.
	groups []uint64
}

func (l *layout) groupOf(bucket int) uint64 {
	if l.groups == nil {
		return 0
	}
	return l.groups[bucket]
}

func (l *layout) buckets() int { return len(l.boundaries) + 1 }

func (l *layout) bucketOf(order string) int {
	bucket, onBoundary := slices.BinarySearch(l.boundaries, order)
	if onBoundary {
		bucket++
	}
	return bucket
}

// span returns the part of a ladder's orders that a bucket holds.
func (l *layout) span(orders store.Range, bucket int) store.Range {
	if bucket > 0 {
		orders.Start = l.boundaries[bucket-1]
	}
	if bucket < len(l.boundaries) {
		orders.End = l.boundaries[bucket]
	}
	return orders
}

func sharedPrefix(a, b string) int {
	n := 0
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}

// separator returns the shortest boundary that is above low and not above high.
func separator(low, high string) string { return high[:sharedPrefix(low, high)+1] }

// encode stores each boundary as its difference from the one before.
func (l *layout) encode() []byte {
	boundaries := l.boundaries
	w := codec.NewWriter(8 * len(boundaries))
	w.Len(len(boundaries))
	previous := ""
	for _, boundary := range boundaries {
		shared := sharedPrefix(previous, boundary)
		w.Len(shared)
		w.Text(boundary[shared:])
		previous = boundary
	}
	for _, id := range l.groups {
		w.Uint(id)
	}
	return w
}

func (x *Index) epochOf(encoded []byte) uint64 {
	return binary.BigEndian.Uint64([]byte(x.store.Hash("layout", string(encoded)))) | 1
}

func decodeLayout(value []byte, epoch uint64) (*layout, error) {
	if value == nil {
		return &layout{}, nil
	}
	r := codec.NewReader(value)
	l := &layout{epoch: epoch, boundaries: make([]string, r.Len())}
	// The boundaries lie side by side, so that a search touches little memory.
	var all strings.Builder
	all.Grow(4 * len(value))
	previous := ""
	for i := range l.boundaries {
		start := all.Len()
		all.WriteString(previous[:min(r.Uint(), uint64(len(previous)))])
		all.Write(r.Bytes())
		previous = all.String()[start:]
		l.boundaries[i] = previous
	}
	if r.More() {
		l.groups = make([]uint64, l.buckets())
		for i := range l.groups {
			l.groups[i] = r.Uint()
		}
	}
	if err := r.End(); err != nil {
		return nil, fmt.Errorf("decoding a layout: %w", err)
	}
	return l, nil
}

// layoutAt returns the layout of the epoch that a ladder's shard shows. It is
// read only when the epoch has changed.
func (x *Index) layoutAt(snapshot *store.Snapshot, ld Ladder, epoch uint64) (*layout, error) {
	if epoch == 0 {
		return &layout{}, nil
	}
	if cached, ok := x.layouts.GetIfPresent(ld.Name); ok && cached.epoch == epoch {
		return cached, nil
	}
	l, err := x.getLayout(snapshot, ld)
	if err == nil && l.epoch != epoch {
		return nil, fmt.Errorf("%w: bucket counts do not match their layout; run scorerank verify --repair", codec.ErrCorrupt)
	}
	return l, err
}

func (x *Index) getLayout(snapshot *store.Snapshot, ld Ladder) (*layout, error) {
	value, err := snapshot.Get(ld.layoutKey())
	if err != nil || value == nil {
		return &layout{}, err
	}
	l, err := decodeLayout(value, x.epochOf(value))
	if err == nil {
		x.layouts.Set(ld.Name, l)
	}
	return l, err
}
