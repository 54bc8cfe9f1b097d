package leagues

import (
	"slices"

	"github.com/scorerank/scorerank/leaderboard/internal/record"
	"github.com/scorerank/scorerank/leaderboard/internal/rules"
	"github.com/scorerank/scorerank/store"
)

// desk holds the records of a league that one transaction works on, since a
// transaction does not see its own writes. Asking for a record only notes it: all that
// were asked for are filled in by the next load, in one lookup.
type desk struct {
	tx    *store.Tx
	board *rules.Board

	groups  map[store.Key]*record.Group
	lobbies map[store.Key]*record.Lobby
	careers map[store.Key]*record.Career

	wanted []store.Key
	fills  []func(value []byte) error
	// changed has the records to write.
	changed map[store.Key]interface{ Encode() []byte }
}

func newDesk(tx *store.Tx, b *rules.Board) *desk {
	return &desk{
		tx: tx, board: b, changed: map[store.Key]interface{ Encode() []byte }{},
		groups: map[store.Key]*record.Group{}, lobbies: map[store.Key]*record.Lobby{}, careers: map[store.Key]*record.Career{},
	}
}

// want asks for a record, unless it is among those held. A nil map holds none.
func want[T any](d *desk, held map[store.Key]*T, key store.Key, decode func([]byte) (T, error)) *T {
	if known := held[key]; known != nil {
		return known
	}
	decoded := new(T)
	if held != nil {
		held[key] = decoded
	}
	d.wanted, d.fills = append(d.wanted, key), append(d.fills, func(value []byte) (err error) {
		*decoded, err = decode(value)
		return err
	})
	return decoded
}

func (d *desk) load() error {
	values, err := d.tx.GetMany(d.wanted)
	for i := 0; i < len(values) && err == nil; i++ {
		err = d.fills[i](values[i])
	}
	d.wanted, d.fills = nil, nil
	return err
}

func (d *desk) save() {
	for key, changed := range d.changed {
		d.tx.Put(store.Record{Key: key, Value: changed.Encode()})
	}
}

// group is a group with its place.
type group struct {
	*record.Group
	period string
	id     record.GroupID
	key    store.Key
}

func (d *desk) group(period string, id record.GroupID) group {
	key := id.Key(d.board.Incarnation, period)
	return group{want(d, d.groups, key, record.DecodeGroup), period, id, key}
}

// scanGroups returns the first groups in a range of names: as many as one step may fix.
func (d *desk) scanGroups(snapshot *store.Snapshot, names store.Range) (groups []group, next string, err error) {
	limit := entriesPerStep / d.board.Spec.League.Size
	rows, err := snapshot.Match(record.KindGroup, nil, names, limit)
	for _, row := range rows {
		g, err := record.DecodeGroup(row.Value)
		if err != nil {
			return nil, "", err
		}
		groups = append(groups, group{&g, record.PeriodIn(row.Name), record.GroupIDOf(row.Name), store.Key{Kind: record.KindGroup, Name: row.Name}})
	}
	return groups, record.LastName(rows, limit), err
}

func (d *desk) lobby(period string, shard int) *record.Lobby {
	return want(d, d.lobbies, record.LobbyKey(d.board.Incarnation, period, shard), record.DecodeLobby)
}

func (d *desk) career(h record.PlayerHash) *record.Career {
	return want(d, d.careers, h.CareerKey(d.board.Incarnation), record.DecodeCareer)
}

// fix loads some groups of sealed periods, and fixes the results of those that have none.
func (d *desk) fix(groups []group) error {
	if err := d.load(); err != nil {
		return err
	}
	seen := map[*record.Group]bool{}
	groups = slices.DeleteFunc(slices.Clone(groups), func(g group) bool {
		skip := g.Fixed() || len(g.Members) == 0 || seen[g.Group]
		seen[g.Group] = true
		return skip
	})
	var keys []store.Key
	for _, g := range groups {
		keys = append(keys, entryKeys(d.board, g.period, g.Members)...)
	}
	values, err := d.tx.GetMany(keys)
	if err != nil {
		return err
	}
	for _, g := range groups {
		listed, err := rank(d.board, g, values[:len(g.Members)])
		if err != nil {
			return err
		}
		g.Moves, values = make([]int8, len(g.Members)), values[len(g.Members):]
		for _, m := range listed {
			g.Moves[m.Seat] = m.move
		}
		d.changed[g.key] = g.Group
	}
	return nil
}

// earned returns the division that a fixed group leads one of its players to.
func (g group) earned(h record.PlayerHash) int {
	if at := slices.Index(g.Members, h); at >= 0 && g.Fixed() {
		return g.id.Division + int(g.Moves[at])
	}
	return g.id.Division
}
