package orders

import (
	"bytes"
	"sort"

	"github.com/scorerank/scorerank/internal/codec"
)

// run is changes of the index, sorted by key, one for each. It never changes, and
// holds no pointers for the garbage collector to follow.
type run struct {
	data []byte
	// marks has one for each change, and one for the end.
	marks []mark
}

type mark struct {
	// key and name are where these begin in data. A removal has no name.
	key, name uint32
	// before is by how many orders the earlier changes grow the index.
	before int32
}

const markBytes = 12

func newRun(changes, dataBytes int) run {
	return run{data: make([]byte, 0, dataBytes), marks: make([]mark, 1, changes+1)}
}

func (r *run) len() int { return len(r.marks) - 1 }

func (r *run) dataBytes() int { return int(r.marks[r.len()].key - r.marks[0].key) }

func (r *run) size() int { return r.dataBytes() + markBytes*r.len() }

func (r *run) key(i int) []byte { return r.data[r.marks[i].key:r.marks[i].name] }

func (r *run) name(i int) []byte { return r.data[r.marks[i].name:r.marks[i+1].key] }

// growth is by how many orders some of the changes grow the index.
func (r *run) growth(from, to int) int32 { return r.marks[to].before - r.marks[from].before }

// search returns the number of changes whose keys are less.
func (r *run) search(key []byte) int {
	return sort.Search(r.len(), func(i int) bool { return bytes.Compare(r.key(i), key) >= 0 })
}

// searchFrom is search for a key that is probably not far beyond a position.
func (r *run) searchFrom(from int, key []byte) int {
	step := 1
	for from+step <= r.len() && bytes.Compare(r.key(from+step-1), key) < 0 {
		from, step = from+step, 2*step
	}
	return from + sort.Search(min(step-1, r.len()-from), func(i int) bool { return bytes.Compare(r.key(from+i), key) >= 0 })
}

// add appends a change, unless it leaves an absent order absent.
func (r *run) add(key, name []byte, growth int32) {
	if len(name) == 0 && growth == 0 {
		return
	}
	last := &r.marks[r.len()]
	last.name = uint32(len(r.data) + len(key))
	r.data = append(append(r.data, key...), name...)
	r.marks = append(r.marks, mark{key: uint32(len(r.data)), before: last.before + growth})
}

// addAll appends some changes of another run.
func (r *run) addAll(other *run, from, to int) {
	first, end := other.marks[from], r.marks[r.len()]
	moved, grown := end.key-first.key, end.before-first.before
	r.data, r.marks = append(r.data, other.data[first.key:other.marks[to].key]...), r.marks[:r.len()]
	for _, m := range other.marks[from : to+1] {
		r.marks = append(r.marks, mark{m.key + moved, m.name + moved, m.before + grown})
	}
}

// merge returns the changes of one run and then a newer one.
func merge(older, newer *run) run {
	both := newRun(older.len()+newer.len(), older.dataBytes()+newer.dataBytes())
	at := 0
	for i := range newer.len() {
		key, growth := newer.key(i), newer.growth(i, i+1)
		from, order := at, 1
		for ; at < older.len(); at++ {
			if order = bytes.Compare(older.key(at), key); order >= 0 {
				break
			}
		}
		if at > from {
			both.addAll(older, from, at)
		}
		if order == 0 {
			growth, at = growth+older.growth(at, at+1), at+1
		}
		both.add(key, newer.name(i), growth)
	}
	both.addAll(older, at, older.len())
	return both
}

// push returns a list of runs with a new one at its end. Each stays several times
// the size of the next, so they are few, and a change is copied seldom.
func push(runs []run, newest run) []run {
	const ratio = 3
	for len(runs) > 0 && runs[len(runs)-1].len() <= ratio*newest.len() {
		newest, runs = merge(&runs[len(runs)-1], &newest), runs[:len(runs)-1]
	}
	return append(runs[:len(runs):len(runs)], newest)
}

// from returns the changes from a key on.
func from(runs []run, key []byte) (rest []run) {
	for _, r := range runs {
		if r.marks = r.marks[r.search(key):]; r.len() > 0 {
			rest = append(rest, r)
		}
	}
	return rest
}

// appendRun appends a run to a row of the journal, each key as its difference from the last.
func appendRun(w codec.Writer, r *run) codec.Writer {
	w.Len(r.len())
	w.Len(r.dataBytes())
	var previous []byte
	for i := range r.len() {
		key := r.key(i)
		shared := sharedPrefix(previous, key)
		w.Len(shared)
		w.Bytes(key[shared:])
		w.Bytes(r.name(i))
		w.Int(int64(r.growth(i, i+1)))
		previous = key
	}
	return w
}

func decodeRun(stored []byte) (run, error) {
	f := codec.NewReader(stored)
	changes := f.Len()
	r := newRun(changes, int(f.Uint()))
	var key []byte
	for range changes {
		key = append(key[:min(f.Uint(), uint64(len(key)))], f.Bytes()...)
		r.add(key, f.Bytes(), int32(f.Int()))
	}
	return r, f.End()
}

func sharedPrefix(a, b []byte) (n int) {
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}
