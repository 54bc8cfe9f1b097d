package catalog

import (
	"cmp"
	"context"
	"encoding/hex"
	"math"
	"strings"

	"github.com/scorerank/scorerank/api"
	"github.com/scorerank/scorerank/leaderboard/internal/record"
	"github.com/scorerank/scorerank/leaderboard/internal/rules"
	"github.com/scorerank/scorerank/store"
)

// NamesUnder returns the names that a template's pattern covers.
func NamesUnder(template string) store.Range { return store.Prefix(strings.TrimSuffix(template, "*")) }

// Instantiate gives a template's board its storage, unless it has it already. The
// tokens go on its record.
func Instantiate(tx *store.Tx, b *rules.Board, tokens ...string) (err error) {
	if b.Incarnation != 0 {
		return nil
	}
	if b.Incarnation, err = incarnate(tx, b.Name); err != nil {
		return err
	}
	if b.Incarnation > rules.MaxBoardsInTemplate { // Otherwise the store has never had that many.
		count, err := tx.Count(record.KindBoard, NamesUnder(b.Template))
		if err != nil {
			return err
		} else if count > rules.MaxBoardsInTemplate { // The template is one of them.
			return api.Errorf(api.ErrInvalid, "template %q has reached its limit of %d boards", b.Template, rules.MaxBoardsInTemplate)
		}
	}
	if b.Upcoming != nil { // It has nothing to scan, so new boards cannot keep their template from switching.
		b.Next = &rules.Successor{Config: b.Upcoming, Incarnation: succeed(tx, b), Job: b.Template, Reach: math.MaxUint8, Scanned: []byte(rules.NoFinals)}
		tx.Put(record.Incarnation(b.Incarnation, b.Name, b.Next))
	}
	b.IdleZeros = true
	return record.PutBoard(tx, b.Name, record.Board{Incarnation: b.Incarnation, IdleZeros: true, Deleted: b.Deleted, Next: b.Next, Newest: b.Newest}, tokens...)
}

// Create is Instantiate in a transaction of its own. If a maker is named, the board
// counts against that player's share of the template.
func (c *Catalog) Create(ctx context.Context, name, maker string) (b *rules.Board, err error) {
	c.incarnating.Lock()
	defer c.incarnating.Unlock()
	err = c.Store.With(store.Optimistic).Update(ctx, func(tx *store.Tx) error {
		if b, err = c.Ranked(tx.Snapshot, name); err != nil {
			return err
		}
		if maker == "" || b.Incarnation != 0 {
			return Instantiate(tx, b)
		}
		return c.instantiateFor(tx, b, maker)
	})
	return b, err
}

// MaxBoardsOfOnePlayer is how many of a template's boards one player's token may make.
const MaxBoardsOfOnePlayer = rules.MaxBoardsInTemplate / 20

// instantiateFor marks the board's record with a hash of the player, by which it counts their boards.
func (c *Catalog) instantiateFor(tx *store.Tx, b *rules.Board, player string) error {
	maker := hex.EncodeToString([]byte(c.Store.Hash("board maker", player)))
	if err := Instantiate(tx, b, maker); err != nil || b.Incarnation <= MaxBoardsOfOnePlayer {
		return err
	}
	made, err := tx.Match(record.KindBoard, []string{maker}, NamesUnder(b.Template), MaxBoardsOfOnePlayer)
	if err == nil && len(made) == MaxBoardsOfOnePlayer {
		return api.Errorf(api.ErrInvalid, "one player may make %d boards of template %q", MaxBoardsOfOnePlayer, b.Template)
	}
	return err
}

// incarnate gives a board the next incarnation. Small numbers keep keys short.
func incarnate(tx *store.Tx, name string) (rules.Incarnation, error) {
	lastKey := record.IncarnationKey(0)
	last, err := record.Get(tx.Snapshot, lastKey, record.DecodeJSON[rules.Incarnation])
	if err != nil {
		return 0, err
	}
	next := last + 1
	tx.Put(record.Incarnation(next, name, nil))
	return next, record.PutJSON(tx, store.Record{Key: lastKey}, next)
}

// followers returns the boards under a pattern that follow a template.
func (c *Catalog) followers(snapshot *store.Snapshot, pattern, template string) (map[string]*definition, error) {
	boards, templates := map[string]*definition{}, map[string]bool{template: true}
	err := record.EachNamed(snapshot, record.KindBoard, NamesUnder(pattern), func(row store.Row) error {
		if d := c.decode(row.Name, row.Value); d.declares() && rules.IsTemplate(row.Name) {
			templates[row.Name] = true
		} else if !d.declares() && d.Incarnation != 0 {
			boards[row.Name] = d
		}
		return nil
	})
	for name := range boards {
		for _, over := range rules.TemplatesOver(name) {
			if over == template {
				break
			} else if templates[over] {
				delete(boards, name)
			}
		}
	}
	return boards, err
}

// governed returns the boards with storage that a config put under a name would rule.
func (c *Catalog) governed(snapshot *store.Snapshot, l *lineage) ([]rules.Incarnation, error) {
	if !rules.IsTemplate(l.name) {
		return []rules.Incarnation{l.own.Incarnation}, nil
	}
	followers, err := c.followers(snapshot, l.name, cmp.Or(l.template, l.name))
	var boards []rules.Incarnation
	for _, d := range followers {
		boards = append(boards, d.Incarnation)
	}
	return boards, err
}
