package record

import (
	"fmt"

	"github.com/scorerank/scorerank/internal/codec"
	"github.com/scorerank/scorerank/leaderboard/internal/int128"
	"github.com/scorerank/scorerank/leaderboard/internal/rules"
	"github.com/scorerank/scorerank/store"
)

// unlistedMark follows the table's prefix in the order of an entry that is not
// ranked. It sorts after every score.
const unlistedMark = "\xff"

// Ranked returns the orders of the table's listed entries.
func (t Table) Ranked() store.Range {
	return store.Range{Start: t.Prefix, End: t.Prefix + unlistedMark}
}

// Order returns the place of a listed entry in the index.
func (t Table) Order(c *rules.Scoring, s *rules.Standing, h PlayerHash) string {
	order := append(make([]byte, 0, 96), t.Prefix...)
	if t.OfTeams() {
		order = appendShortfall(order, s)
	}
	return string(append(c.AppendTime(c.AppendTie(order, s), s), h...))
}

// TieOf returns the part of an order that tied players share.
func TieOf(order string) string {
	const timeAndPlayer = 8 + store.HashSize
	return order[:len(order)-timeAndPlayer]
}

// Entry returns an entry as it is stored. Only a listed one needs the scoring.
func Entry(c *rules.Scoring, t Table, h PlayerHash, e *rules.Entry) store.Record {
	w := codec.NewWriter(standingSize(&e.Standing))
	w.Uint(e.Era)
	w.Bool(e.Listed)
	WriteStanding(&w, &e.Standing)
	WriteStanding(&w, &e.Baseline)
	writeEntryFields(&w, e)
	stored := store.Record{Key: h.EntryKey(t), Value: w, Reread: true, Shared: e.Metadata}
	if e.Listed {
		stored.Order = t.Order(c, &e.Standing, h)
	} else {
		stored.Order = t.Prefix + unlistedMark + string(h)
	}
	return stored
}

// EmptyEntry returns an entry without events.
func EmptyEntry(t Table, h PlayerHash) store.Record { return Entry(nil, t, h, new(rules.Entry)) }

// DecodeEntry returns the empty entry for nil.
func DecodeEntry(value []byte) (e rules.Entry, err error) {
	if value == nil {
		return e, nil
	}
	r := codec.NewReader(value)
	e.Era, e.Listed = r.Uint(), r.Bool()
	ReadStanding(&r, &e.Standing)
	ReadStanding(&r, &e.Baseline)
	if err := readEntryFields(&r, &e); err != nil {
		return rules.Entry{}, fmt.Errorf("decoding an entry: %w", err)
	}
	return e, nil
}

// WriteStanding appends a standing to a value.
func WriteStanding(w *codec.Writer, s *rules.Standing) {
	w.Text(s.ID)
	if s.Empty() {
		return
	}
	w.Text(s.Source)
	w.Int(s.Time)
	writeScore(w, s)
	w.Bytes(s.Metadata)
}

func writeScore(w *codec.Writer, s *rules.Standing) {
	writeUnits(w, s.Score)
	var tiebreak int128.Int
	if s.Keys != nil && s.Keys.Unnamed {
		tiebreak = s.Keys.Units[0]
	}
	writeUnits(w, tiebreak)
}

func readScore(r *codec.Reader, s *rules.Standing) {
	s.Score, s.Keys = readUnits(r), rules.UnnamedKey(readUnits(r))
}

func standingSize(s *rules.Standing) int {
	size := 32 + len(s.ID) + len(s.Source) + len(s.Metadata)
	if s.Keys != nil || s.Tally != nil {
		size += 24
	}
	return size
}

// ReadStanding reads what WriteStanding wrote.
func ReadStanding(r *codec.Reader, s *rules.Standing) {
	s.ID = r.Text()
	if s.Empty() {
		return
	}
	s.Source, s.Time = r.Text(), r.Int()
	readScore(r, s)
	s.Metadata = r.Bytes()
}

// PutScore stores the number of players on one distinct score of a dense table.
func PutScore(tx *store.Tx, tie string, players int64) {
	if players <= 0 {
		tx.Delete(ScoreKey(tie))
		return
	}
	w := codec.NewWriter(4)
	w.Int(players)
	tx.Put(store.Record{Key: ScoreKey(tie), Value: w, Order: tie})
}

// ScoreKey returns the key of a distinct score.
func ScoreKey(tie string) store.Key { return store.Key{Kind: KindScore, Name: tie} }

// DecodeScore returns zero for nil.
func DecodeScore(value []byte) (players int64, err error) {
	if value == nil {
		return 0, nil
	}
	r := codec.NewReader(value)
	players = r.Int()
	if r.End() != nil {
		return 0, fmt.Errorf("decoding a score: %w", r.End())
	}
	return players, nil
}
