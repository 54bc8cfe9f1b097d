package pipeline

import (
	"context"

	"github.com/scorerank/scorerank/api"
	"github.com/scorerank/scorerank/pipeline/internal/counters"
)

// Counters are the named totals that counter events add to.
type Counters struct{ counters *counters.Counters }

// Value returns a counter's total, which is 0 until its first event.
func (c *Counters) Value(ctx context.Context, name string) (api.Counter, error) {
	return c.counters.Value(ctx, name)
}
