package rules

import (
	"fmt"
	"slices"
	"time"

	"github.com/scorerank/scorerank/events"
	"github.com/scorerank/scorerank/leaderboard/internal/int128"
	"github.com/scorerank/scorerank/leaderboard/internal/schedule"
)

// Successor is the incarnation that a rebuild fills beside a board's live one.
type Successor struct {
	Config      *Config     `json:"-"`
	Incarnation Incarnation `json:"incarnation"`
	// Job is the name of the board or template whose config changes.
	Job string `json:"-"`
	// Reach is the highest first byte of the hashes of the players whom the scan may have been through.
	Reach byte `json:"reach,omitempty"`
	// Scanned is set once every player has been worked out. It is a hash of the periods that were final then.
	Scanned []byte `json:"scanned,omitempty"`
}

// NoFinals is [Successor.Scanned] for a board without final periods.
const NoFinals = "none"

// Successor returns a board that is being rebuilt as it will be afterwards.
func (b *Board) Successor() *Board {
	next := *b
	next.Config, next.Incarnation = b.Next.Config, b.Next.Incarnation
	next.Next, next.Building, next.Dropped = nil, true, nil
	next.ShardsEver, next.Closings, next.FinalFloor = b.ShardsUnder(next.Config), b.ClosingsUnder(next.Config), b.FinalFloorNow()
	next.MoveTo(b.Now)
	return &next
}

// ShardsUnder returns the board's ShardsEver after a rebuild. Only a league or a feed keeps records of its old lanes.
func (b *Board) ShardsUnder(changed *Config) int {
	if b.Spec.League == nil && b.Spec.Feed == nil {
		return changed.Lanes()
	}
	return max(b.ShardsEver, changed.Lanes())
}

// Restate returns a receipt of another config in the terms of the board's, but for its periods.
// If the event does not fit, the misfit says why, and the receipt has no score.
func (b *Board) Restate(old *Config, rc Receipt) (_ Receipt, misfit string) {
	score := old.Sent(&rc)
	b.keepUnused(&rc.Spare, &score)
	if len(b.Spec.Tiebreaks) > 0 {
		rc.UnusedTiebreaks, score.Tiebreaks = score.Tiebreaks, events.Tiebreaks{}
	}
	for _, t := range b.Spec.Tiebreaks {
		if rc.UnusedTiebreaks[t.Name] == "" {
			misfit = fmt.Sprintf("tiebreaks: events without %q", t.Name)
		}
		score.Tiebreaks[t.Name] = rc.UnusedTiebreaks[t.Name]
		delete(rc.UnusedTiebreaks, t.Name)
	}
	units, scoreErr := b.EventScore(score.Score)
	keys, keysErr := b.eventKeys(&score)
	switch {
	case misfit != "":
	case scoreErr != nil && old.Spec.ScoreType != b.Spec.ScoreType:
		misfit = "score_type: events whose score does not fit it"
	case scoreErr != nil:
		misfit = fmt.Sprintf("decimals: events whose score does not fit %d", b.Spec.Decimals)
	case b.HasTiebreak && score.Tiebreak == "":
		misfit = "tiebreak: events without one"
	case keysErr != nil:
		misfit = "tiebreaks: events with one that does not fit its decimals"
	}
	if scoreErr != nil {
		units = int128.Int{}
	}
	rc.Score, rc.Keys = units, keys
	rc.Idle = b.idle(&rc.Standing)
	rc.Memberships = b.membershipsOf(&rc.Standing, rc.Attributes)
	return rc, misfit
}

// WouldTake says whether an event would have counted in a period that its board did not have.
func (b *Board) WouldTake(p schedule.Period, rc *Receipt) bool {
	published := time.UnixMilli(rc.Published)
	switch {
	case p.Endless():
		return true
	case rc.Published == 0:
		return len(rc.Periods)+len(rc.Waiting) > 0 // All that is known is whether it was on time.
	}
	return published.Before(b.Closes(p)) || rc.Backfill && !b.HoldOver(p, published)
}

// Has says whether the board has this very period: its id, its start and its end.
func (c *Config) Has(p schedule.Period) bool {
	own, known := c.ByID(p.ID)
	return known && own.Start.Equal(p.Start) && own.End.Equal(p.End)
}

// Knows says whether the board has a period with this id.
func (c *Config) Knows(id string) bool {
	_, known := c.ByID(id)
	return known
}

// Holds says whether an event counts in a period, or waits there for an attempt.
func (rc *Receipt) Holds(period string) bool {
	return slices.Contains(rc.Periods, period) || slices.Contains(rc.Waiting, period)
}
