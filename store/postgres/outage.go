package postgres

import (
	"context"
	"sync/atomic"
	"time"
)

const probePause = 100 * time.Millisecond

// outage makes calls fail at once while the database is away. Otherwise each
// would wait for its own time-out. One probe finds out when it is back.
type outage struct {
	probe   func(context.Context) error
	life    context.Context
	close   context.CancelFunc
	current atomic.Pointer[error]
}

func newOutage(probe func(context.Context) error) *outage {
	o := &outage{probe: probe}
	o.life, o.close = context.WithCancel(context.Background())
	return o
}

// cause returns the failure that began the outage, or nil if there is none.
func (o *outage) cause() error {
	if err := o.current.Load(); err != nil {
		return *err
	}
	return nil
}

func (o *outage) begin(cause error) {
	if o.current.CompareAndSwap(nil, &cause) {
		go o.awaitEnd()
	}
}

func (o *outage) awaitEnd() {
	defer o.current.Store(nil)
	for o.life.Err() == nil && !o.answers() {
		time.Sleep(probePause)
	}
}

func (o *outage) answers() bool {
	ctx, cancel := context.WithTimeout(o.life, defaultTimeout)
	defer cancel()
	return o.probe(ctx) == nil
}
