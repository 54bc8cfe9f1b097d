package catalog

import (
	"context"
	"sync"

	"github.com/scorerank/scorerank/leaderboard/internal/record"
	"github.com/scorerank/scorerank/leaderboard/internal/rules"
	"github.com/scorerank/scorerank/store"
)

// Guess returns a board as this process last read it, or nil, and the keys that
// Get would look up for it.
func (c *Catalog) Guess(name string) (b *rules.Board, keys []store.Key) {
	l, keys := c.lastLineage(name)
	b, _ = l.find(c.Now()) // Get will say why there is none.
	return b, keys
}

// Presume is [Catalog.Current] for a writer that need not wait for it. On a far store it
// returns the board as this process last read it, if that has storage, and reads it
// afresh meanwhile. Current waits for that, and returns the same pointer if nothing has changed.
func (c *Catalog) Presume(ctx context.Context, name string) (presumed *rules.Board, current func() (*rules.Board, error)) {
	var last lineage
	if c.Store.Far() {
		if last, _ = c.lastLineage(name); last.own.Incarnation != 0 {
			presumed, _ = last.find(c.Now())
		}
	}
	current = sync.OnceValues(func() (*rules.Board, error) {
		l, err := record.View(ctx, c.Store, func(snapshot *store.Snapshot) (lineage, error) { return c.getLineage(snapshot, name) })
		if err != nil {
			return nil, err
		} else if presumed != nil && l == last {
			return presumed, nil
		}
		return l.find(c.Now())
	})
	if presumed != nil {
		go func() {
			defer func() { _ = recover() }() // The writer's own call repeats a panic.
			_, _ = current()
		}()
	}
	return presumed, current
}

func (c *Catalog) lastLineage(name string) (_ lineage, keys []store.Key) {
	own, known := c.definitions.GetIfPresent(name)
	if !known {
		return newLineage(name, undefined, nil), nil
	}
	keys = []store.Key{record.BoardKey(name)}
	templates := map[string]*definition{}
	if !own.declares() {
		for _, over := range rules.TemplatesOver(name) {
			templates[over], _ = c.definitions.GetIfPresent(over)
			keys = append(keys, record.BoardKey(over))
		}
	}
	return newLineage(name, own, templates), keys
}
