package rules

import (
	"slices"
	"time"

	"github.com/scorerank/scorerank/events"
)

// Player is what all boards share. Every event's transaction reads it, so a ban
// or an erasure beats an event in flight. It is written only when it changes.
type Player struct {
	// ID is empty until the first event, and again after erasure.
	ID string
	Naming
	Banned bool
	// Era rises with each removal and erasure. Entries and receipts carry the
	// era in which they were written, so one write undoes any number of them.
	Era uint64
	// Erasure undoes the events of all boards, and a removal those of one.
	Erasure  Cut
	Removals []Cut
	Links
}

// Cut undoes what was written before an era, and what was sent before a time.
type Cut struct {
	Board Origin
	Era   uint64
	Time  int64
}

func (c Cut) covers(t time.Time) bool { return c.Era > 0 && t.UnixNano() <= c.Time }

// Remove undoes the player's events so far on one board.
func (p *Player) Remove(board Origin, now time.Time) {
	p.Era++
	p.Removals = slices.DeleteFunc(p.Removals, func(c Cut) bool { return c.Board == board })
	p.Removals = append(p.Removals, Cut{Board: board, Era: p.Era, Time: now.UnixNano()})
}

// Erase forgets who the player is, and undoes all their events so far. A ban stays.
func (p *Player) Erase(now time.Time) {
	*p = Player{Banned: p.Banned, Era: p.Era + 1, Erasure: Cut{Era: p.Era + 1, Time: now.UnixNano()}, Links: Links{AccountHashes: p.AccountHashes}}
}

// removal returns the latest removal from a board, or the zero cut.
func (p *Player) removal(board Origin) Cut {
	for _, c := range p.Removals {
		if c.Board == board {
			return c
		}
	}
	return Cut{}
}

// undone says whether what was written on a board in an era no longer counts.
func (p *Player) undone(board Origin, era uint64) bool {
	return era < p.Erasure.Era || era < p.removal(board).Era
}

// PredatesErasure says whether a delivery happened, or was sent, before the erasure.
func (p *Player) PredatesErasure(d *events.Delivery) bool {
	return p.Erasure.covers(d.When()) || p.Erasure.covers(d.Published)
}

// Erased says whether a receipt is one that erasure empties.
func (p *Player) Erased(rc *Receipt) bool {
	return rc.Outcome == events.Erased || rc.Era < p.Erasure.Era
}

// Counts says whether a receipt's event is part of the player's standings.
func (p *Player) Counts(board Origin, rc *Receipt) bool {
	return !rc.Empty() && rc.Outcome != events.Voided && !p.undone(board, rc.Era)
}

// Outcome returns what has become of a receipt's event by now.
func (p *Player) Outcome(b *Board, rc *Receipt) events.Outcome {
	switch {
	case !p.Counts(b.Origin(), rc):
		return events.Voided
	case p.Banned && rc.WhileBanned:
		return events.Banned
	case rc.Outcome == events.NotBetter && b.adds: // A rebuild has left it as it was.
		return events.Applied
	}
	return rc.Outcome
}

// Settle returns an entry as the player's record says that it should be.
func (p *Player) Settle(board Origin, e Entry) Entry {
	if p.undone(board, e.Era) {
		e = Entry{}
	}
	e.Era, e.Listed = p.Era, e.Rankable() && !p.Banned
	return e
}

// Searchable says whether a name search may find the player.
func (p *Player) Searchable() bool { return p.ID != "" && p.Name != "" && !p.Banned && !p.Merged() }
