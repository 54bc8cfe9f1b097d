package leaderboard_test

import (
	"fmt"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/scorerank/scorerank/api"
)

// BenchmarkManyBoards shows whether work on all of a template's boards grows faster
// than their number. Compare the time a board at two values of -boards.
func BenchmarkManyBoards(b *testing.B) {
	w := embeddedWorld(b)
	w.put("laps.*", api.BoardConfig{})
	var group errgroup.Group
	group.SetLimit(32) // Concurrent commits share a sync.
	for i := range *benchBoards {
		batch := addressed(fmt.Sprint("laps.", i), w.scores("A 1"))
		group.Go(func() error { return errorOf(w.apply(0, batch)) })
	}
	must(b, group.Wait())
	run := func(name string, work func()) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				work()
			}
			b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N**benchBoards), "µs/board")
		})
	}
	run("ban and unban", func() {
		w.finish(w.Ban(ctx, "A"))
		w.finish(w.Unban(ctx, "A"))
	})
	run("verify", w.expectSound)
	run("erase", func() { w.finish(w.Erase(ctx, "A")) })
}
