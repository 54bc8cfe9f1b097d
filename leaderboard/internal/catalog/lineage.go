package catalog

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/scorerank/scorerank/api"
	"github.com/scorerank/scorerank/leaderboard/internal/record"
	"github.com/scorerank/scorerank/leaderboard/internal/rules"
	"github.com/scorerank/scorerank/store"
)

// ErrUnreadable means that a board's record is damaged, or that a later release
// wrote it. Only that board is refused, and it can still be deleted.
var ErrUnreadable = errors.New("cannot be read by this release")

// definition is a decoded Board record. It is shared, and never changed.
type definition struct {
	record.Board
	stored []byte
	// config is nil if the record has none, or has a problem.
	config  *rules.Config
	problem error
	// next is the config that a rebuild is bringing.
	next *rules.Config
}

func (d *definition) declares() bool { return d.config != nil || d.problem != nil }

// rebuilding stays true after the switch, while a feed or a combined board is learning of it.
func (d *definition) rebuilding() bool { return d.Rebuild != nil && !d.Rebuild.Done }

var undefined = new(definition)

func (c *Catalog) decode(name string, value []byte) *definition {
	if value == nil {
		return undefined
	}
	if cached, ok := c.definitions.GetIfPresent(name); ok && bytes.Equal(cached.stored, value) {
		return cached
	}
	d := &definition{stored: value}
	var err error
	if d.Board, err = record.DecodeJSON[record.Board](value); err == nil && d.Config != nil {
		d.config, err = rules.Parse(*d.Config)
	}
	if err == nil && d.NextConfig != nil {
		d.next, err = rules.Parse(*d.NextConfig)
	}
	if err != nil {
		// The cause is not wrapped, as its class would blame the caller.
		d.problem = fmt.Errorf("the stored config of board %q %w: %s", name, ErrUnreadable, err.Error())
		_ = json.Unmarshal(value, &d.Board) // What can be read tells a deletion what to free.
	}
	c.definitions.Set(name, d)
	return d
}

// lineage is a name's own record, and the record that gives it its config.
type lineage struct {
	name string
	own  *definition
	// declaration is own, or the longest template over the name, or nil.
	declaration *definition
	template    string
	// deleted is the latest deletion of the name or of a template that covered it.
	deleted time.Time
}

// getLineage takes one lookup, unless the name has just lost its own config.
func (c *Catalog) getLineage(snapshot *store.Snapshot, name string) (l lineage, err error) {
	if name == "" || len(name) > rules.MaxBoardName {
		return l, rules.CheckBoardName(name)
	}
	if last, ok := c.definitions.GetIfPresent(name); ok && last.declares() {
		value, err := snapshot.Get(record.BoardKey(name))
		if own := c.decode(name, value); err != nil || own.declares() {
			return newLineage(name, own, nil), err
		}
	}
	defined, err := c.getDefinitions(snapshot, append(rules.TemplatesOver(name), name))
	if err != nil {
		return l, err
	}
	return newLineage(name, defined[name], defined), nil
}

// lineagesOf takes Board records, and reads each template over them once.
func (c *Catalog) lineagesOf(snapshot *store.Snapshot, rows []store.Row) ([]lineage, error) {
	owns := make([]*definition, len(rows))
	var templates []string
	for i, row := range rows {
		owns[i] = c.decode(row.Name, row.Value)
		if !owns[i].declares() {
			templates = append(templates, rules.TemplatesOver(row.Name)...)
		}
	}
	defined, err := c.getDefinitions(snapshot, templates)
	if err != nil {
		return nil, err
	}
	lineages := make([]lineage, len(rows))
	for i, row := range rows {
		lineages[i] = newLineage(row.Name, owns[i], defined)
	}
	return lineages, nil
}

func (c *Catalog) getDefinitions(snapshot *store.Snapshot, names []string) (map[string]*definition, error) {
	defined := make(map[string]*definition)
	var keys []store.Key
	for _, name := range names {
		if defined[name] == nil {
			defined[name], keys = undefined, append(keys, record.BoardKey(name))
		}
	}
	values, err := snapshot.GetMany(keys)
	for i, value := range values {
		defined[keys[i].Name] = c.decode(keys[i].Name, value)
	}
	return defined, err
}

func newLineage(name string, own *definition, templates map[string]*definition) lineage {
	l := lineage{name: name, own: own, deleted: own.Deleted}
	if own.declares() {
		l.declaration = own
		return l
	}
	for _, over := range rules.TemplatesOver(name) {
		template := templates[over]
		if template == nil {
			continue
		}
		l.deleted = rules.Later(l.deleted, template.Deleted)
		if template.declares() {
			l.declaration, l.template = template, over
			break
		}
	}
	return l
}

// exists says whether the name stands for a board or a template.
func (l *lineage) exists() bool {
	return l.declaration != nil && (l.template == "" || !rules.IsTemplate(l.name))
}

// find returns what the name stands for.
func (l *lineage) find(now time.Time) (*rules.Board, error) {
	if !l.exists() {
		return nil, api.Errorf(api.ErrNotFound, "unknown board %q; put its config first", l.name)
	}
	if l.own.Incarnation == 0 {
		if err := rules.CheckBoardName(l.name); err != nil {
			return nil, err
		}
	}
	return l.board(now)
}

// board returns the name under its declaration, which it must have.
func (l *lineage) board(now time.Time) (*rules.Board, error) {
	d := l.declaration
	if d.problem != nil {
		return nil, d.problem
	}
	b := &rules.Board{
		Config: d.config, Name: l.name, Template: l.template, Incarnation: l.own.Incarnation, ShardsEver: d.ShardsEver,
		Deleted: l.deleted, Closings: d.Closings, HistoryStart: d.HistoryFloor, RetentionStart: d.RetentionFloor,
		FinalFloor: d.FinalFloor, Dropped: d.Dropped, IdleZeros: l.own.IdleZeros, Newest: l.own.Newest,
		Kept: l.own.Kept, FormerLeagues: d.FormerLeagues, FeedNumber: d.FeedNumber, Filling: d.Filling, Upcoming: d.next,
	}
	if next := l.own.Next; next != nil {
		b.Next = new(*next)
		b.Next.Config, b.Next.Job = l.own.next, l.name
		if l.own.next == nil {
			b.Next.Config, b.Next.Job = d.next, l.template
		}
	}
	b.CombinedBy = l.combinedBy()
	b.MoveTo(now)
	return b, nil
}
