package record

import (
	"time"

	"github.com/scorerank/scorerank/api"
	"github.com/scorerank/scorerank/leaderboard/internal/rules"
	"github.com/scorerank/scorerank/store"
)

// Board is what is stored under the name of a board or a template. A template's
// board has only an incarnation, a template only a config, and a deleted one neither.
type Board struct {
	Incarnation rules.Incarnation `json:"incarnation,omitempty"`
	IdleZeros   bool              `json:"idle_zeros,omitempty"`
	Config      *api.BoardConfig  `json:"config,omitempty"`
	ShardsEver  int               `json:"shards_ever,omitempty"`
	FeedNumber  int64             `json:"feed_number,omitempty"`
	Deleted     time.Time         `json:"deleted,omitzero"`
	// What expired or closed under an earlier config stays so under a laxer one.
	HistoryFloor   time.Time       `json:"history_floor,omitzero"`
	RetentionFloor time.Time       `json:"retention_floor,omitzero"`
	Closings       []rules.Closing `json:"closings,omitempty"`
	FinalFloor     time.Time       `json:"final_floor,omitzero"`
	Dropped        []string        `json:"dropped,omitempty"`
	// CombinedBy has, for each combined board, those of its sources that this config may rule.
	CombinedBy map[string][]string `json:"combined_by,omitempty"`
	// These five are as in [rules.Board].
	Filling       bool                 `json:"filling,omitempty"`
	Kept          rules.Incarnation    `json:"kept,omitempty"`
	FormerLeagues []rules.FormerLeague `json:"former_leagues,omitempty"`
	Newest        rules.Incarnation    `json:"newest,omitempty"`
	Next          *rules.Successor     `json:"next,omitempty"`
	// NextConfig is set while the name is being rebuilt. Rebuild stays until the next change of config.
	NextConfig *api.BoardConfig `json:"next_config,omitempty"`
	Rebuild    *api.Rebuild     `json:"rebuild,omitempty"`
}

// Succeed takes over what a board's past settles for its next config.
func (b *Board) Succeed(old *rules.Board, config *rules.Config) {
	b.FinalFloor, b.Closings = old.FinalFloorNow(), old.ClosingsUnder(config)
	b.HistoryFloor, b.RetentionFloor = old.HistoryStart, old.RetentionStart
	b.FeedNumber = old.FeedNumberUnder(config)
	b.FormerLeagues = old.FormerLeaguesUnder(config)
}

// PutBoard stores what a name stands for.
func PutBoard(tx *store.Tx, name string, b Board, tokens ...string) error {
	stored := store.Record{Key: BoardKey(name), Tokens: tokens}
	if b.Incarnation != 0 || b.Config != nil {
		stored.Order = name // Lists scan the order, and so pass over deleted boards.
	}
	return PutJSON(tx, stored, b)
}
