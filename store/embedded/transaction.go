package embedded

import (
	"slices"

	"github.com/cockroachdb/pebble/v2"

	"github.com/scorerank/scorerank/store"
	"github.com/scorerank/scorerank/store/embedded/internal/kv"
	"github.com/scorerank/scorerank/store/embedded/internal/tokens"
)

// transaction is a reader that remembers its lookups, so that replacing a
// record's index rows needs no second one.
type transaction struct {
	reader
	lookups []lookup
}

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

// batch turns writes into changes of records and of their index rows. It also
// returns the stamp of each write's tokens.
func (t *transaction) batch(db *pebble.DB, sizes tokens.Sizes, writes []store.Write) (*pebble.Batch, []uint64, error) {
	old, err := t.replaced(writes)
	if err != nil {
		return nil, nil, err
	}
	c := kv.NewChanges()
	defer c.Recycle()
	index := tokens.NewWriter(&t.Reader, c, sizes)
	stamps := make([]uint64, len(writes))
	for i := range writes {
		if stamps[i], err = index.Write(&writes[i], old[i].Stamp); err != nil {
			return nil, nil, err
		}
		changeRecord(c, &writes[i], stamps[i], old[i])
	}
	index.Finish()
	batch, err := c.Batch(db)
	return batch, stamps, err
}

func changeRecord(c *kv.Changes, w *store.Write, stamp uint64, old kv.Head) {
	if len(old.Order) > 0 && string(old.Order) != w.Order {
		// Not Delete: the best players move most, and its tombstones would pile up on the top page.
		c.Unset(append(kv.Orders.AppendKey(c.Key[:0], w.Kind, ""), old.Order...))
	}
	if w.Value == nil {
		if old.Value != nil {
			c.Delete(kv.Records.AppendKey(c.Key[:0], w.Kind, w.Name))
		}
		return
	}
	c.Set(kv.Records.AppendKey(c.Key[:0], w.Kind, w.Name), kv.AppendHead(c.NewValue(), w, stamp))
	if w.Order != "" && w.Order != string(old.Order) {
		c.Set(kv.Orders.AppendKey(c.Key[:0], w.Kind, w.Order), append(c.NewValue()[:0], w.Name...))
	}
}
