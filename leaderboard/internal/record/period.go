package record

import (
	"encoding/binary"

	"github.com/scorerank/scorerank/leaderboard/internal/rules"
	"github.com/scorerank/scorerank/leaderboard/internal/schedule"
	"github.com/scorerank/scorerank/store"
)

// Period is stored for each period with an end that has had an entry. Its ID is
// empty if it is absent.
type Period struct {
	ID string `json:"id"`
	// Revision is zero until the period's sealing has been recorded.
	Revision int64 `json:"revision"`
}

// PeriodKey returns the key of a period's record.
func PeriodKey(i rules.Incarnation, id string) store.Key {
	return store.Key{Kind: KindPeriod, Name: BoardPrefix(i) + id}
}

// PeriodOrder sorts a board's periods by their end, with "all" last.
func PeriodOrder(i rules.Incarnation, p schedule.Period) string {
	if p.Endless() {
		return BoardPrefix(i) + "\xff"
	}
	return string(binary.BigEndian.AppendUint64([]byte(BoardPrefix(i)), uint64(p.End.UnixMicro())^1<<63)) + p.ID
}

// PutPeriod stores a period's revision.
func PutPeriod(tx *store.Tx, i rules.Incarnation, p schedule.Period, revision int64) error {
	return PutJSON(tx, store.Record{Key: PeriodKey(i, p.ID), Order: PeriodOrder(i, p)}, Period{ID: p.ID, Revision: revision})
}
