// Package admission shares one instance between its callers, so that none can
// stall the rest or run it out of memory.
//
// A [Budget] is for what the server holds at its own pace, such as a page that
// it is reading. A [Wire] is for bytes that it holds at a client's pace, such as
// an answer that is being sent. Nobody may wait for a client while they hold a
// part of a Budget.
package admission

import "errors"

// Class says how well a caller is known. A later class has more room.
type Class uint8

// The classes. The first two are guests.
const (
	Anonymous Class = iota
	Player
	Keyed
)

// Caller is who a request is from.
type Caller struct {
	Class Class
	// ID tells callers of a class apart: an address, a player or a key.
	ID string
}

// Guest says that the caller has no key.
func (c Caller) Guest() bool { return c.Class != Keyed }

// ErrFull means that no room was found in time.
var ErrFull = errors.New("no room")

// Room is a limit, of which guests together may use only a part.
type Room struct{ All, Guests int64 }

// usage is how much of a Room is taken.
type usage struct{ all, guests int64 }

func (u *usage) add(guest bool, n int64) {
	u.all += n
	if guest {
		u.guests += n
	}
}
