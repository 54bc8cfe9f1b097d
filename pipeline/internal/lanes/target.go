package lanes

import (
	"context"

	"github.com/scorerank/scorerank/events"
)

// Family is a kind of target, as logs name it.
type Family string

// The families. Outgoing holds the events that scorerank only sends.
const (
	Board      Family = "board"
	Collection Family = "collection"
	Counter    Family = "counter"
	Outgoing   Family = "outgoing"
)

// Target is the board, collection or counter that an event changes.
type Target struct {
	Family Family
	Name   string
}

// Key names a lane.
type Key struct {
	Target
	Shard int
}

// Rules is what a target's config says about its events.
type Rules struct {
	Shards int
	// Check returns the rule that an event breaks, if any.
	Check func(*events.Delivery) error
}

// Targets is what the lanes write to.
type Targets interface {
	// Rules reads a target's config.
	Rules(context.Context, Target) (Rules, error)
	// Apply makes one attempt at a transaction, and returns a result for each event.
	Apply(context.Context, Key, []events.Delivery) ([]events.Result, error)
}

// targetOf returns an event's target, and the player or document, which picks the lane.
func targetOf(data events.Data) (to Target, id string) {
	switch data := data.(type) {
	case events.Score:
		return Target{Board, data.Board}, data.Player
	case events.EntityWritten:
		return Target{Collection, data.Collection}, data.ID
	case events.EntityDeleted:
		return Target{Collection, data.Collection}, data.ID
	case events.Counter:
		return Target{Counter, data.Counter}, ""
	}
	return Target{Family: Outgoing}, ""
}
