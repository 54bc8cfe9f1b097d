package record

import (
	"fmt"
	"math"
	"time"

	"github.com/scorerank/scorerank/internal/audit"
	"github.com/scorerank/scorerank/internal/jobs"
	"github.com/scorerank/scorerank/leaderboard/internal/rules"
	"github.com/scorerank/scorerank/leaderboard/internal/schedule"
	"github.com/scorerank/scorerank/store"
)

// The queues of background work. One package puts a job, and another may run it.
var (
	Cleanups        = jobs.Queue[Cleanup]{Name: "moderation"}
	VoidsForAll     = jobs.Queue[VoidForAll]{Name: "void"}
	NameChecks      = jobs.Queue[[]NameCheck]{Name: "name"}
	Sealings        = jobs.Queue[Sealing]{Name: "seal", ByClock: true}
	Rebalances      = jobs.Queue[Rebalance]{Name: "rebalance"}
	Purges          = jobs.Queue[Purge]{Name: "purge"}
	HistorySweeps   = jobs.Queue[Expiry]{Name: "history", ByClock: true}
	RetentionSweeps = jobs.Queue[Expiry]{Name: "retention", ByClock: true}
	Reviews         = jobs.Queue[Expiry]{Name: "review"}
)

// Cleanup is how far an action has brought a player's records in line with the
// Player record. Steps go by that record, so overlapping actions agree.
type Cleanup struct {
	Player []byte `json:"player"`
	// Scope begins the tables to visit. If empty, it is all of them.
	Scope []byte `json:"scope,omitempty"`
	// Erase is the id to erase. It goes with the job.
	Erase string `json:"erase,omitempty"`
	Phase int    `json:"phase"`
	// Phases that do not go through receipts use only its After.
	ReceiptWalk
	// Tables are those in which a void has taken away the leading event.
	Tables []rules.Table `json:"tables,omitempty"`
	// Journals are the boards whose consumers have yet to show the action.
	Journals []rules.Incarnation `json:"teams,omitempty"`
	// Guests are the merged ids that an erasure has yet to go through.
	Guests []string `json:"guests,omitempty"`
	// Subjects are more players under whom the audit log lists the action.
	Subjects [][]byte `json:"subjects,omitempty"`
	// Sender is the merged player whom a voided event was sent for.
	Sender []byte `json:"sender,omitempty"`
	// Skipped is set once a board has been passed over as unreadable.
	Skipped bool `json:"skipped,omitempty"`
}

// VoidForAll is how far a void that names no player has come through a board's receipts.
type VoidForAll struct {
	Board   rules.Origin `json:"board"`
	After   []byte       `json:"after,omitempty"`
	Through bool         `json:"through,omitempty"`
	// Awaited are the players' own voids that are not done yet.
	Awaited []string `json:"awaited,omitempty"`
}

// NameCheck is how far the search has come for events that repeated a player's former name.
type NameCheck struct {
	Player []byte `json:"player"`
	Era    uint64 `json:"era,omitempty"`
	rules.FormerName
	ReceiptWalk
	// Newest is the time of the newest such event so far.
	Newest *int64 `json:"newest,omitempty"`
}

// ActionID returns the id of an action, which also names its Cleanup. Ids sort newest first.
func ActionID(begun time.Time) string { return audit.ID(begun) }

// ActionsInHold returns the name after which the ids of the actions begun before the
// end of a period's hold sort. Later actions leave the period alone.
func ActionsInHold(b *rules.Board, p schedule.Period) string {
	ends, timed := b.HoldEnds(p)
	if !timed {
		return ""
	}
	return fmt.Sprintf("%016x.", math.MaxInt64-ends.UnixNano())
}

// Sealing names a period to seal and announce.
type Sealing struct {
	Board  rules.Incarnation `json:"board"`
	Period string            `json:"period"`
	// Announced is the last revision that all destinations have got, and Told has those that are ahead of it.
	Announced int64           `json:"announced,omitempty"`
	Told      map[string]Told `json:"told,omitempty"`
}

// Told is the last that a destination has got about a period.
type Told struct {
	Revision int64 `json:"revision,omitempty"`
	Final    bool  `json:"final,omitempty"`
}

// ScheduleSealing makes a period's sealing due at a time.
func ScheduleSealing(tx *store.Tx, i rules.Incarnation, period string, due time.Time) error {
	return Sealings.Put(tx, jobs.Job[Sealing]{Name: PeriodKey(i, period).Name, Due: due, State: Sealing{Board: i, Period: period}})
}

// Rebalance names a ladder whose buckets a writer left unbalanced.
type Rebalance struct {
	Table []byte     `json:"table"`
	Kind  store.Kind `json:"kind"`
	Group uint64     `json:"group,omitempty"`
}

// Sweep is a place among the records under a prefix, one kind after another.
type Sweep struct {
	Kind  int    `json:"kind"`
	After []byte `json:"after,omitempty"`
}

// Purge is how far the storage of some deleted boards has been freed.
type Purge struct {
	Boards []rules.Incarnation `json:"boards"`
	Shards int                 `json:"shards"`
	Board  int                 `json:"board"`
	Sweep  Sweep               `json:"sweep"`
	// Rebuilt is set if the boards live on in other incarnations, which have the same receipts.
	Rebuilt bool `json:"rebuilt,omitempty"`
	// OnlyTables is set after a rebuild that keeps a league's seats or a feed.
	OnlyTables bool `json:"only_tables,omitempty"`
	// Again is set for the second pass, which takes what writers in flight added.
	Again bool `json:"again,omitempty"`
}

// Expiry is how far one round has come through the boards that follow the config
// after which the job is named.
type Expiry struct {
	// Finished is the last board that the round is done with.
	Finished string `json:"finished,omitempty"`
	// Board and Period are what the sweep is in the middle of.
	Board  rules.Incarnation `json:"board,omitempty"`
	Period string            `json:"period,omitempty"`
	Sweep  Sweep             `json:"sweep"`
}
