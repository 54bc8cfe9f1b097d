package embedded

import (
	"hash/maphash"
	"slices"

	"github.com/scorerank/scorerank/store"
	"github.com/scorerank/scorerank/store/embedded/internal/kv"
	"github.com/scorerank/scorerank/store/embedded/internal/orders"
	"github.com/scorerank/scorerank/store/embedded/internal/tokens"
)

// transaction is a reader that remembers its lookups, so that replacing a
// record's index rows needs no second one.
type transaction struct {
	reader
	lookups []lookup
	changes *kv.Changes
	index   *tokens.Writer
	// frees and shred are what the caller has said of the writes.
	frees, shred bool
}

func (t *transaction) Frees() { t.frees = true }

func (t *transaction) Shred() { t.frees, t.shred = true, true }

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
	heads, err := t.heads(unread)
	for i := 0; len(heads) > 0; i++ {
		if old[i] == nil {
			old[i], heads = &heads[0], heads[1:]
		}
	}
	return old, err
}

// staged is a transaction's writes with the driver's own, and what they come to.
type staged struct {
	writes []store.Write
	// heads has what each write stores.
	heads [][]byte
	// added is by how many records they grow the store.
	added        int
	deletedBytes int64
}

// stage turns writes into changes of records and of their indexes.
func (t *transaction) stage(writes []store.Write, moves *orders.Writer) (s staged, _ error) {
	old, err := t.replaced(writes)
	if err != nil {
		return s, err
	}
	parts, more, err := t.share(writes, old)
	if err != nil {
		return s, err
	}
	if len(more) > 0 {
		moreOld, err := t.replaced(more)
		if err != nil {
			return s, err
		}
		writes, old = slices.Concat(writes, more), append(old, moreOld...)
	}
	s = staged{writes: writes, heads: make([][]byte, len(writes))}
	moves.Reset()
	c := t.changes
	for i := range writes {
		w, existed := &writes[i], old[i].Value != nil
		stamp, err := t.index.Write(w, old[i].Stamp)
		if err != nil {
			return s, err
		}
		if key := kv.Records.AppendKey(c.Key[:0], w.Kind, w.Name); w.Value != nil {
			c.Set(key, kv.AppendHead(c.NewValue(), w, stamp, parts[i]))
			if s.heads[i] = c.Last(); !existed {
				s.added++
			}
		} else if existed {
			c.Delete(key, old[i].Size())
			s.added, s.deletedBytes = s.added-1, s.deletedBytes+int64(2*len(w.Name)+old[i].Size())
		}
		moves.Move(w.Key, old[i], w.Order)
		if t.shred && (i == 0 || w.Kind != writes[i-1].Kind) {
			c.Set(kv.Shreddings.AppendKey(c.Key[:0], w.Kind, ""), c.NewValue())
		}
	}
	t.index.Finish()
	t.orders = moves.Finish(t.orders, c)
	return s, nil
}
