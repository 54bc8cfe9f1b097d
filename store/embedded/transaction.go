package embedded

import (
	"slices"

	"github.com/scorerank/scorerank/store"
	"github.com/scorerank/scorerank/store/embedded/internal/kv"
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
	return values(heads), nil
}

// replaced returns the head that each write replaces.
func (t *transaction) replaced(writes []store.Write) ([]kv.Head, error) {
	positions := make(map[store.Key]int, len(writes))
	for i := range writes {
		positions[writes[i].Key] = i
	}
	old, known := make([]kv.Head, len(writes)), make([]bool, len(writes))
	for _, l := range t.lookups {
		for i, key := range l.keys {
			if at, written := positions[key]; written {
				old[at], known[at] = l.heads[i], true
			}
		}
	}
	var unread []store.Key
	for i := range writes {
		if !known[i] {
			unread = append(unread, writes[i].Key)
		}
	}
	heads, err := t.heads(unread)
	for i := range heads {
		old[positions[unread[i]]] = heads[i]
	}
	return old, err
}

// balance returns by how many records the writes grow the store, and the size of those that they delete.
func balance(writes []store.Write, old []kv.Head) (added int, deletedBytes int64) {
	for i := range writes {
		switch {
		case writes[i].Value != nil && old[i].Value == nil:
			added++
		case writes[i].Value == nil && old[i].Value != nil:
			added--
			deletedBytes += int64(2*len(writes[i].Name) + len(old[i].Value) + 2*len(old[i].Order))
		}
	}
	return added, deletedBytes
}

// stage turns writes into changes of records and of their index rows. It returns
// the stamp of each write's tokens.
func (t *transaction) stage(writes []store.Write, old []kv.Head) (stamps []uint64, err error) {
	stamps = make([]uint64, len(writes))
	for i := range writes {
		w := &writes[i]
		if stamps[i], err = t.index.Write(w, old[i].Stamp); err != nil {
			return nil, err
		}
		changeRecord(t.changes, w, stamps[i], old[i])
		if t.shred && (i == 0 || w.Kind != writes[i-1].Kind) {
			t.changes.Set(kv.Shreddings.AppendKey(t.changes.Key[:0], w.Kind, ""), t.changes.NewValue())
		}
	}
	t.index.Finish()
	return stamps, nil
}

func changeRecord(c *kv.Changes, w *store.Write, stamp uint64, old kv.Head) {
	if len(old.Order) > 0 && string(old.Order) != w.Order {
		// Not Delete: the best players move most, and its tombstones would pile up on the top page.
		c.Unset(append(kv.Orders.AppendKey(c.Key[:0], w.Kind, ""), old.Order...))
	}
	if w.Value == nil {
		if old.Value != nil {
			c.Delete(kv.Records.AppendKey(c.Key[:0], w.Kind, w.Name), len(old.Value)+len(old.Order))
		}
		return
	}
	c.Set(kv.Records.AppendKey(c.Key[:0], w.Kind, w.Name), kv.AppendHead(c.NewValue(), w, stamp))
	if w.Order != "" && w.Order != string(old.Order) {
		c.Set(kv.Orders.AppendKey(c.Key[:0], w.Kind, w.Order), append(c.NewValue()[:0], w.Name...))
	}
}
