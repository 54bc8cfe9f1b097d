package functions

import (
	"context"
	"net/http"
	"runtime"
	"time"

	"github.com/scorerank/scorerank/functions/internal/admission"
)

const (
	// smallPage is the most rows that a page may have without waiting for a turn.
	smallPage = 100
	// rowBytes is an entry with the largest metadata, as it is read and again as JSON.
	rowBytes = 8 << 10
	// searchBytes is a full page of documents, as it is read and again as JSON.
	searchBytes = 4 << 20
	// smallAnswer is sent without taking room on the wire.
	smallAnswer = 32 << 10
)

// room is what the callers of an instance share.
type room struct {
	// guestReads and guestWrites count the requests of guests that are being worked on.
	guestReads, guestWrites *admission.Budget
	// reading is the bytes of large pages and searches while they are read.
	reading *admission.Budget
	// decoding is the bytes of large bodies that have arrived, and so bounds what is made of them.
	decoding *admission.Budget
	// wire is the bytes of large bodies, headers and answers.
	wire *admission.Wire
	// playerEvents holds players to each board's events a minute.
	playerEvents *admission.Rate
}

// newRoom admits few reads at once if the store is in this process. They then
// never wait for it, and more of them would only take the processor from others.
func newRoom(inProcess bool) room {
	guestReads, reading := int64(128), int64(128<<20)
	if inProcess {
		threads := int64(max(4, runtime.GOMAXPROCS(0)))
		guestReads, reading = 2*threads, min(reading, threads*searchBytes)
	}
	return room{
		guestReads:   admission.NewBudget(admission.Room{All: guestReads, Guests: guestReads}),
		guestWrites:  admission.NewBudget(admission.Room{All: 128, Guests: 128}),
		reading:      admission.NewBudget(admission.Room{All: reading, Guests: reading / 2}),
		decoding:     admission.NewBudget(admission.Room{All: 32 << 20, Guests: 8 << 20}),
		wire:         admission.NewWire(admission.Room{All: 128 << 20, Guests: 64 << 20}),
		playerEvents: admission.NewRate(),
	}
}

// seat is what one request holds of the room.
type seat struct {
	// turn is a guest's part of guestReads or guestWrites, and memory a part of reading or decoding.
	turn, memory admission.Share
	hold         *admission.Hold
	// cancel, if set, ends the request when it is cut off.
	cancel context.CancelFunc
}

func errBusy(with string) *problem {
	return newProblem(http.StatusTooManyRequests, "the server is busy with other %s; try again shortly", with)
}

// takeTurn makes a guest wait for a turn in a budget.
func (c *call) takeTurn(budget *admission.Budget, size int64) (err error) {
	if !c.caller.Guest() {
		return nil
	}
	c.turn.Release()
	if c.turn, err = budget.Take(c.ctx(), c.caller, size, c.server.patience.budget); err != nil {
		return errBusy("callers without a key")
	}
	return nil
}

// reserveReading waits for the room to read and encode an answer of up to so many bytes.
func (c *call) reserveReading(bytes int64) (err error) {
	c.rest()
	if c.memory, err = c.server.room.reading.Take(c.ctx(), c.caller, bytes, c.server.patience.budget); err != nil {
		return errBusy("searches and large pages")
	}
	return nil
}

// reservePage is reserveReading for a page of entries.
func (c *call) reservePage(rows int) error {
	if rows <= smallPage {
		return nil
	}
	return c.reserveReading(int64(rows) * rowBytes)
}

// rest gives back all but the wire. It comes before any wait for the client.
func (s *seat) rest() {
	s.turn.Release()
	s.memory.Release()
}

func (s *seat) leave() {
	s.rest()
	if s.hold != nil {
		s.hold.Release()
	}
	if s.cancel != nil {
		s.cancel()
	}
}

// holdOnWire accounts for bytes that stay in memory for as long as the client takes.
func (c *call) holdOnWire(bytes int64, patience time.Duration) error {
	if c.hold == nil {
		control, cancel := http.NewResponseController(c.w), c.cancel
		c.hold = c.server.room.wire.Open(c.caller, func() {
			// Not every ResponseWriter has deadlines. The http.Server's own then apply.
			past := time.Now().Add(-time.Second)
			_, _ = control.SetReadDeadline(past), control.SetWriteDeadline(past)
			if cancel != nil {
				cancel()
			}
		})
	}
	if c.hold.Grow(c.ctx(), bytes, patience) != nil {
		return errBusy("large requests and answers")
	}
	return nil
}

// holdHeaders accounts for large headers, which live as long as their request.
func (c *call) holdHeaders() error {
	weight := admission.HeaderWeight(c.r)
	if weight <= admission.SmallHeaders {
		return nil
	}
	var ctx context.Context
	ctx, c.cancel = context.WithCancel(c.ctx())
	c.r = c.r.WithContext(ctx)
	return c.holdOnWire(weight, 0)
}

// holdAnswer moves an answer from the budgets to the wire.
func (c *call) holdAnswer(bytes int) error {
	defer c.rest()
	if bytes <= smallAnswer {
		return nil
	}
	patience := c.server.patience.budget
	if c.caller.Guest() && c.memory == (admission.Share{}) {
		patience = 0 // Nothing would bound how many such answers wait.
	}
	return c.holdOnWire(int64(bytes), patience)
}
