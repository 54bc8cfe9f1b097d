package rules

import (
	"cmp"
	"slices"
	"time"

	"github.com/scorerank/scorerank/api"
	"github.com/scorerank/scorerank/events"
	"github.com/scorerank/scorerank/leaderboard/internal/schedule"
)

// InFlight outlasts a transaction and any clock skew. Once it has passed, no
// writer still acts on a config or a time from before.
const InFlight = 10 * time.Minute

// Board is a board as it is at one moment.
type Board struct {
	*Config
	Name string
	// Template is set if the config is a template's.
	Template string
	// Incarnation is zero for a template, and for its board before the first event.
	Incarnation Incarnation
	// Newest is the last successor that the board has had, even if it was given up.
	Newest Incarnation
	// Kept is zero until a rebuild has left seats or a feed behind. See [Board.Lasting].
	Kept Incarnation
	// FormerLeagues are in the order of their changes.
	FormerLeagues []FormerLeague
	// Next is set while the board is being rebuilt, and Building on what [Board.Successor] returns.
	Next     *Successor
	Building bool
	// Upcoming is the config that a rebuild is bringing to the board's template.
	Upcoming *Config
	// IdleZeros is unset on boards of format version 1, where adding nothing to a sum moves its time.
	IdleZeros bool
	// ShardsEver is the most lanes that the board has had. Readers read them all.
	ShardsEver int
	// Deleted is when the last board of this name was deleted.
	Deleted time.Time
	// Closings keep shut the periods that closed under a shorter grace.
	Closings []Closing
	// FinalFloor is the latest end whose hold ran out under an earlier config.
	FinalFloor time.Time
	// Dropped are the ids of seasons that are gone, which receipts may still name.
	Dropped []string
	// FeedNumber changes each time that the board's feed is turned on.
	FeedNumber int64
	// Filling is set on a new combined board until it has what its sources held.
	Filling bool
	// CombinedBy are the names of the combined boards that have this one as a source.
	CombinedBy []string
	// Now is the moment. Receipts of events before HistoryStart have expired,
	// and so have the periods that ended by RetentionStart.
	Now, HistoryStart, RetentionStart time.Time
}

// Origin returns what names the board in its receipts and its players' removals.
func (b *Board) Origin() Origin { return b.Incarnation.Origin() }

// Lasting returns the incarnation that has the records which outlast rebuilds: a league's seats, groups and careers, and the feed.
func (b *Board) Lasting() Incarnation { return cmp.Or(b.Kept, b.Incarnation) }

// MoveTo sets the board's moment. What had expired before stays so.
func (b *Board) MoveTo(now time.Time) {
	b.Now = now
	if b.History > 0 {
		b.HistoryStart = Later(b.HistoryStart, now.Add(-b.History))
	}
	if b.Retention > 0 {
		b.RetentionStart = Later(b.RetentionStart, now.Add(-b.Grace-b.Retention))
	}
}

// Later returns the later of two times.
func Later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

// Describe returns the board as users see it.
func (b *Board) Describe() api.Board {
	return api.Board{Name: b.Name, Template: b.Template, Config: b.Spec, Since: b.Deleted}
}

// Lane returns the write lane of a player.
func (b *Board) Lane(player string) int { return events.Lane(player, b.Lanes()) }

// Forgot says whether a receipt is past the board's history, swept or not.
func (b *Board) Forgot(rc *Receipt) bool {
	return !rc.Empty() && time.Unix(0, rc.Time).Before(b.HistoryStart)
}

// Keeps says whether a period is within the board's retention.
func (b *Board) Keeps(p schedule.Period) bool { return p.Endless() || p.End.After(b.RetentionStart) }

// KeptPeriod returns the period with this id, if its tables are still kept up.
func (b *Board) KeptPeriod(id string) (schedule.Period, bool) {
	p, ok := b.ByID(id)
	return p, ok && b.Keeps(p)
}

// Closing is left by a rise in a board's grace, so that the rise reopens nothing.
type Closing struct {
	// Through is the latest end that had closed, under Grace.
	Through time.Time     `json:"through"`
	Grace   time.Duration `json:"grace"`
}

// Closes returns when a period that has an end stops taking events.
func (b *Board) Closes(p schedule.Period) time.Time {
	grace := b.Grace
	for _, c := range b.Closings {
		if !p.End.After(c.Through) {
			grace = min(grace, c.Grace)
		}
	}
	return p.End.Add(grace)
}

// ClosingsUnder returns the board's closings once it has another config.
func (b *Board) ClosingsUnder(changed *Config) []Closing {
	if changed.Grace <= b.Grace {
		return b.Closings
	}
	// The new one covers every earlier one whose grace is no shorter.
	kept := slices.DeleteFunc(slices.Clone(b.Closings), func(c Closing) bool { return c.Grace >= b.Grace })
	return append(kept, Closing{Through: b.Now.Add(-b.Grace), Grace: b.Grace})
}

// Find returns the period that a request means.
func (b *Board) Find(period string) (schedule.Period, error) {
	p, err := b.Resolve(period, b.Now)
	if err != nil {
		return p, api.Errorf(api.ErrInvalid, "period: %v", err)
	}
	if !b.Keeps(p) {
		return p, api.Errorf(api.ErrNotFound, "period %s is past the retention of board %q", p.ID, b.Name)
	}
	return p, nil
}

// FeedNumberUnder returns the board's FeedNumber once it has another config.
func (b *Board) FeedNumberUnder(changed *Config) int64 {
	if changed.Spec.Feed == nil || b.Spec.Feed != nil {
		return b.FeedNumber
	}
	return max(b.Now.UnixMilli(), b.FeedNumber+1)
}
