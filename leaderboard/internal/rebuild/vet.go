package rebuild

import (
	"context"
	"fmt"
	"slices"

	"github.com/scorerank/scorerank/api"
	"github.com/scorerank/scorerank/leaderboard/internal/catalog"
	"github.com/scorerank/scorerank/leaderboard/internal/config"
	"github.com/scorerank/scorerank/leaderboard/internal/record"
	"github.com/scorerank/scorerank/leaderboard/internal/rules"
	"github.com/scorerank/scorerank/store"
)

// A request looks at this many boards, and pages of their records. The job meets what does not fit among the rest.
const (
	vettedBoards = 50
	vettedPages  = 100
)

// atLeast goes before a count that may be short.
const atLeast = "at least "

// stepsPerLook is about how much longer a step of the job takes than the look at the same events, as it writes them too.
const stepsPerLook = 3

// vet refuses a config that the boards' events cannot give, as far as a request can tell. It gives the
// rebuild its Total and its Seconds.
func (r *Rebuilder) vet(ctx context.Context, name string, planned *catalog.Rebuild, boards []*rules.Board) error {
	var total, seen int64
	began := r.Tables.Now()
	sample, misfits, pages := boards[:min(len(boards), vettedBoards)], misfits{}, 0
	whole := len(sample) == len(boards)
	for _, b := range sample {
		b.Next = &rules.Successor{Config: planned.Config}
		c := r.newChange(b)
		if err := c.checkLeague(); err != nil {
			return err
		}
		c.misfits = misfits
		var at record.Rebuilding
		for first, over := true, false; !over; first = false {
			err := r.Tables.Store.View(ctx, func(snapshot *store.Snapshot) error {
				players, next, err := c.scan(snapshot, &at)
				for _, p := range players {
					if !at.Entries || len(p.Receipts) == 0 { // The others have been counted.
						c.workOut(p, new(outcome))
						seen += int64(len(p.Receipts))
					}
				}
				if first && err == nil {
					total += estimate(players, next == "")
					_, err = c.checkFinals(snapshot)
				}
				over, pages = c.advance(&at, next), pages+1
				return err
			})
			if err != nil {
				return err
			}
			if !c.mayMisfit() {
				break
			}
			if !over && pages >= vettedPages {
				over, whole = true, false
			}
		}
	}
	if seen > 0 {
		planned.Total = total * int64(len(boards)) / int64(len(sample))
		planned.Seconds = int64(stepsPerLook * r.Tables.Now().Sub(began).Seconds() * float64(planned.Total) / float64(seen))
	}
	if whole {
		return misfits.refusal(name, "")
	}
	return misfits.refusal(name, atLeast)
}

// mayMisfit says whether any kept event or entry could stand in the way.
func (c *change) mayMisfit() bool {
	return len(c.beyond(append([]string{"order", "ranking", "tie_order", "league"}, leaveFinals...))) > 0 || !c.old.HistoryStart.IsZero()
}

// checkSegments counts the values of the new segments. On a live board, those past the limit go by arrival, which no rebuild can tell.
func (c *change) checkSegments(snapshot *store.Snapshot) error {
	for _, name := range c.next.Spec.Segments {
		if slices.Contains(c.old.Spec.Segments, name) {
			continue
		}
		values, err := snapshot.Count(record.KindSegment, store.Prefix(record.SegmentKey(c.next.Incarnation, name+":").Name))
		if err != nil {
			return err
		} else if limit := c.tables.Segments.Limit; values > limit {
			c.misfits[fmt.Sprintf("segments: values of %q, which may have %d", name, limit)] = values
		}
	}
	return nil
}

// estimate returns the number of a board's receipts, given its first players.
func estimate(players []*player, all bool) (receipts int64) {
	for _, p := range players {
		receipts += int64(len(p.Receipts))
	}
	if all {
		return receipts
	}
	return extrapolate(receipts, players[len(players)-1].Hash)
}

// extrapolate returns the number of a board's receipts, given those up to a player. Hashes are spread evenly.
func extrapolate(receipts int64, h record.PlayerHash) int64 {
	return receipts << 24 / (int64(h[0])<<16 + int64(h[1])<<8 + int64(h[2]) + 1)
}

// checkLeague refuses what would change seats, which do not follow from receipts.
func (c *change) checkLeague() error {
	was, is := c.old.Spec.League, c.next.Spec.League
	movesPeriods := slices.ContainsFunc(c.settings, func(name string) bool {
		return slices.Contains([]string{"periods", "schedules", "seasons", "timezone", "reset"}, name)
	})
	var reason string
	switch {
	case was == nil && is == nil:
		return nil
	case was == nil || is == nil:
		reason = "league: seats go by arrival, so a board with events can neither become a league nor stop being one"
	case !config.Extends(was, is):
		reason = "league: players have seats in its divisions, so those can only be added to"
	case movesPeriods:
		reason = "league: players have seats in its periods, so those cannot change"
	default:
		return nil
	}
	return api.Errorf(api.ErrConflict, "board %q cannot be rebuilt so: %s", c.old.Name, reason)
}
