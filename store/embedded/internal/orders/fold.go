package orders

import (
	"bytes"
	"slices"

	"github.com/scorerank/scorerank/store"
	"github.com/scorerank/scorerank/store/embedded/internal/kv"
)

// Sizes are in bytes, and shape the index.
type Sizes struct {
	// Page is the usual size of a page's keys and names.
	Page int
	// A fold is due once the runs are half as large as the pages, within these bounds.
	LeastRuns, MostRuns int
	// Step is about how much one commit of a fold writes.
	Step int
}

// SizesFor returns the sizes that keep the runs within about so much memory.
func SizesFor(memory int64) Sizes {
	// A start has to read the journal, and a commit may have to merge all the runs.
	const least, most = 1 << 20, 64 << 20
	return Sizes{Page: 4 << 10, LeastRuns: least, MostRuns: int(min(max(memory/2, least), most)), Step: 512 << 10}
}

// Folding says that a fold has begun and not ended.
func (x *Index) Folding() bool { return x.trimmed < x.through }

// Due says that a fold should begin or go on. The first one turns the old layout
// into pages. It waits for a commit, so that only reading a folder leaves it as it is.
func (x *Index) Due(sizes Sizes) bool {
	enough := min(max(x.pageBytes/2, int64(sizes.LeastRuns)), int64(sizes.MostRuns))
	return x.Folding() || int64(x.runBytes) >= enough || !x.paged && x.runBytes > 0
}

// Behind says that the runs have outgrown their memory, so that writers must wait for the fold.
func (x *Index) Behind(sizes Sizes) bool { return x.frozenBytes+x.runBytes >= 2*sizes.MostRuns }

// Last is the number of the journal's last row.
func (x *Index) Last() uint64 { return x.last }

// Folded is the number up to which the journal's rows are in the pages, and deleted.
func (x *Index) Folded() uint64 { return x.trimmed }

// Step is one commit of a fold. It is planned in a snapshot, while other commits go on.
type Step struct {
	before, after progress
	rows          *kv.Changes
}

// Plan returns the next step of the running fold, or the first of a new one.
func (x *Index) Plan(r *kv.Reader, sizes Sizes) (s *Step, err error) {
	s = &Step{before: x.progress, after: x.progress, rows: kv.NewChanges()}
	switch {
	case !x.Folding():
	case !bytes.Equal(x.next, endKey):
		err = s.rewrite(x, r, sizes)
	default:
		const keyBytes = 32
		s.after.trimmed = min(x.through, x.trimmed+uint64(max(1, sizes.Step/keyBytes)))
		for number := x.trimmed + 1; number <= s.after.trimmed; number++ {
			s.rows.Delete(journalKey(s.rows.Key[:0], number), x.frozenBytes/int(x.through-x.trimmed))
		}
	}
	return s, err
}

// Apply adds the step to a commit, and returns the index after that commit. A step
// that another has overtaken does nothing.
func (s *Step) Apply(x *Index, c *kv.Changes) *Index {
	defer s.rows.Recycle()
	if x.through != s.before.through || x.trimmed != s.before.trimmed || !bytes.Equal(x.next, s.before.next) {
		return x
	}
	after := *x
	switch after.progress = s.after; {
	case x.Folding():
		after.frozen = from(x.frozen, after.next)
		after.frozenBytes = x.frozenBytes * int(x.through-after.trimmed) / int(x.through-x.trimmed)
	case x.last > x.through:
		after.through, after.next = x.last, nil
		after.frozen, after.frozenBytes, after.runs, after.runBytes = x.runs, x.runBytes, nil, 0
	default:
		return x
	}
	c.Add(s.rows)
	after.store(c)
	return &after
}

// rewrite moves the next changes into the pages that they fall in.
func (s *Step) rewrite(x *Index, r *kv.Reader, sizes Sizes) error {
	p, err := x.pages(r)
	if err != nil {
		return err
	}
	const usualChange = 32
	changes := walk{left: max(1, sizes.Step/usualChange)}
	changes.start(x.next, store.Forward, x.frozen)
	out := pageWriter{rows: s.rows, pageBytes: sizes.Page, open: newRun(0, 0)}
	valid := !x.paged && p.SeekGE(x.next)
	for read := 0; read < sizes.Step && changes.left > 0 && p.Error() == nil; valid = p.Next() {
		// Pages without changes stay as they are, unless one is needed to fill up the last.
		if x.paged && !out.short() && (!valid || changes.key == nil || bytes.Compare(changes.key, p.Key()) > 0) {
			if out.flush(); changes.key == nil {
				break
			}
			valid = p.SeekGE(changes.key)
		}
		if !valid {
			changes.upTo(endKey, out.add)
			break
		}
		if !x.paged && changes.upTo(p.Key(), out.add) && changes.left == 0 {
			break // This row still has the old layout, so it must not come before the next change.
		}
		if err := p.load(); err != nil {
			return err
		}
		changes.through(&p.page, 0, p.page.len(), out.add)
		size := len(p.Value())
		s.rows.Delete(append(s.rows.Key[:0], p.Key()...), size)
		if read += len(p.Key()) + size; x.paged {
			s.after.pageBytes -= int64(size)
		}
	}
	out.flush()
	s.after.pageBytes += int64(out.written)
	next := endKey
	if changes.key != nil {
		next = changes.key
	}
	if !x.paged && valid && bytes.Compare(p.Key(), next) < 0 {
		next = p.Key()
	}
	s.after.next, s.after.paged = slices.Clone(next), x.paged || bytes.Equal(next, endKey)
	return p.err()
}

// Ends says that the step is the last of its fold.
func (s *Step) Ends() bool {
	return s.before.trimmed < s.after.trimmed && s.after.trimmed == s.after.through
}
