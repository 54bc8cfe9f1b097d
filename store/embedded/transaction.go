package embedded

import (
	"hash/maphash"
	"slices"

	"github.com/scorerank/scorerank/store"
	"github.com/scorerank/scorerank/store/embedded/internal/kv"
	"github.com/scorerank/scorerank/store/embedded/internal/tokens"
)

// transaction is a reader that remembers what it has read, so that replacing a
// record's index rows needs no second lookup.
type transaction struct {
	reader
	lookups []lookup
	changes *kv.Changes
	index   *tokens.Writer
	// frees and shred are what the caller has said of the writes.
	frees, shred bool
}

func (t *transaction) Reclaim(shred bool) { t.frees, t.shred = true, t.shred || shred }

type lookup struct {
	keys  []store.Key
	heads []kv.Head
}

func (t *transaction) Get(keys []store.Key) ([][]byte, error) {
	heads, err := t.heads(keys)
	if err != nil {
		return nil, err
	}
	t.lookups = append(t.lookups, lookup{keys: slices.Clone(keys), heads: heads})
	return t.values(heads)
}

// mostPages keeps a long scan from being held in memory.
const mostPages = 16

func (t *transaction) Match(kind store.Kind, wanted []string, names store.Range, limit int) ([]store.Row, error) {
	rows, heads, err := t.match(kind, wanted, names, limit)
	if err != nil {
		return nil, err
	}
	if len(t.lookups) < mostPages {
		t.lookups = append(t.lookups, lookup{keys: keysOf(kind, rows), heads: heads})
	}
	return t.withValues(rows, heads)
}

var nameSeed = maphash.MakeSeed()

// replaced returns the head that each write replaces.
func (t *transaction) replaced(writes []store.Write) ([]*kv.Head, error) {
	// A map by hash is the faster. A write that another hides in it is looked up again.
	positions := make(map[uint64]int, len(writes))
	for i := range writes {
		positions[maphash.String(nameSeed, writes[i].Name)] = i
	}
	old := make([]*kv.Head, len(writes))
	for _, l := range t.lookups {
		for i, key := range l.keys {
			if at, written := positions[maphash.String(nameSeed, key.Name)]; written && writes[at].Key == key {
				old[at] = &l.heads[i]
			}
		}
	}
	var unread []store.Key
	for i := range writes {
		if old[i] == nil {
			unread = append(unread, writes[i].Key)
		}
	}
	t.passing = true // A value that is being replaced would only push others out.
	heads, err := t.heads(unread)
	for i := 0; len(heads) > 0; i++ {
		if old[i] == nil {
			old[i], heads = &heads[0], heads[1:]
		}
	}
	return old, err
}
