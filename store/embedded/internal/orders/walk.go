package orders

import (
	"bytes"

	"github.com/scorerank/scorerank/store"
)

// visitor gets an order's key and packed name, and says whether to go on.
type visitor func(key, name []byte) bool

// walk lays the changes of several runs over pages, in either direction.
type walk struct {
	// sign is 1 forwards and -1 backwards.
	sign int
	// cursors are in the runs that have changes left, oldest first.
	cursors []cursor
	// key and name are the next change. The key is nil after the last.
	key, name []byte
	// left is how many more changes the walk may take in.
	left    int
	pageKey []byte
}

type cursor struct {
	run *run
	at  int
}

// start finds the first change from a key on, or the last one before it.
func (w *walk) start(key []byte, direction store.Direction, lists ...[]run) {
	w.sign = 1
	if direction == store.Backward {
		w.sign = -1
	}
	for _, runs := range lists {
		for i := range runs {
			w.cursors = append(w.cursors, cursor{&runs[i], runs[i].search(key) + min(w.sign, 0)})
		}
	}
	w.advance()
}

// advance passes the change at hand, and finds the next. Of several runs, the newest is right.
func (w *walk) advance() {
	passed := w.key
	w.key = nil
	for i := range w.cursors {
		c := &w.cursors[i]
		if c.valid() && bytes.Equal(c.run.key(c.at), passed) {
			c.at += w.sign
		}
		if !c.valid() {
			continue
		}
		if key := c.run.key(c.at); w.key == nil || w.sign*bytes.Compare(key, w.key) <= 0 {
			w.key, w.name = key, c.run.name(c.at)
		}
	}
}

func (c *cursor) valid() bool { return c.at >= 0 && c.at < c.run.len() }

func (w *walk) more() bool { return w.key != nil && w.left > 0 }

func (w *walk) take(visit visitor) bool {
	goOn := len(w.name) == 0 || visit(w.key, w.name)
	w.left--
	w.advance()
	return goOn
}

// upTo takes the changes that come before a key.
func (w *walk) upTo(key []byte, visit visitor) bool {
	for w.more() && w.sign*bytes.Compare(w.key, key) < 0 {
		if !w.take(visit) {
			return false
		}
	}
	return true
}

// through visits some orders of a page as the changes leave them, and those that the changes put before them.
func (w *walk) through(p *page, from, to int, visit visitor) bool {
	if w.sign < 0 {
		from, to = to-1, from-1
	}
	w.pageKey = append(w.pageKey[:0], p.prefix...)
	for i := from; i != to; i += w.sign {
		rest, name := p.item(i)
		w.pageKey = append(w.pageKey[:len(p.prefix)], rest...)
		goOn := w.upTo(w.pageKey, visit)
		if goOn && w.more() && bytes.Equal(w.key, w.pageKey) {
			goOn = w.take(visit)
		} else if goOn {
			goOn = visit(w.pageKey, name)
		}
		if !goOn {
			return false
		}
	}
	return true
}
