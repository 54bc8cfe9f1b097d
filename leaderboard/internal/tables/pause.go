package tables

import (
	"context"
	"crypto/rand"
	"time"

	"github.com/scorerank/scorerank/leaderboard/internal/record"
	"github.com/scorerank/scorerank/leaderboard/internal/rules"
	"github.com/scorerank/scorerank/store"
)

// A split reads and then writes every shard, and each writer does so with its
// own. Where reads take locks, the two wait for each other until one is aborted,
// again and again. So a split first asks the board's other lanes to pause.
//
// Only speed depends on this: a writer that misses a pause costs a conflict. It
// is about real delays, and so uses the real clock.
const (
	// longestPause frees the lanes when the one that asked has died.
	longestPause = 10 * time.Second
	longestDrain = 3 * time.Second
	pauseCheck   = 50 * time.Millisecond
)

type pause struct {
	Owner string    `json:"owner"`
	Until time.Time `json:"until"`
}

func pauseKey(b *rules.Board) store.Key {
	return store.Key{Kind: record.KindPause, Name: record.BoardPrefix(b.Incarnation)}
}

func (ts *Tables) pauses(b *rules.Board) bool { return ts.Locking && b.Lanes() > 1 }

// pausedBy returns who has paused a board's lanes, if anyone has. It takes no lock.
func (ts *Tables) pausedBy(ctx context.Context, b *rules.Board) (owner string) {
	p, _ := record.View(ctx, ts.Store, func(snapshot *store.Snapshot) (pause, error) {
		return record.Get(snapshot, pauseKey(b), record.DecodeJSON[pause]) // The transaction that follows reports a failing store.
	})
	if time.Now().After(p.Until) {
		return ""
	}
	return p.Owner
}

// AwaitPause returns once the board's lanes may write.
func (ts *Tables) AwaitPause(ctx context.Context, b *rules.Board) {
	for end := time.Now().Add(longestPause); ts.pauses(b) && time.Now().Before(end) && ts.pausedBy(ctx, b) != ""; {
		sleep(ctx, pauseCheck)
	}
}

// whilePaused runs work once the transactions in flight, which take about as long
// as usual, have ended. It does nothing if another lane asks for a pause too.
func (ts *Tables) whilePaused(ctx context.Context, b *rules.Board, usual time.Duration, work func()) {
	if !ts.pauses(b) {
		work()
		return
	}
	if ts.pausedBy(ctx, b) != "" {
		return
	}
	own := pause{Owner: rand.Text(), Until: time.Now().Add(longestPause)}
	if ts.Store.Update(ctx, func(tx *store.Tx) error { return record.PutJSON(tx, store.Record{Key: pauseKey(b)}, own) }) != nil {
		return
	}
	sleep(ctx, min(2*usual+pauseCheck, longestDrain))
	if ts.pausedBy(ctx, b) != own.Owner {
		return // The last to ask does the work.
	}
	work()
	_ = ts.Store.Update(ctx, func(tx *store.Tx) error { // Otherwise the pause runs out.
		tx.Delete(pauseKey(b))
		return nil
	})
}

func sleep(ctx context.Context, d time.Duration) {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
}
