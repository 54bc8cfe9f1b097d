package postgres

import (
	"errors"

	"github.com/scorerank/scorerank/store"
)

// A long transaction could lose to short ones for ever. So after this many
// conflicts in a row, its next attempt keeps all other commits waiting.
const conflictsBeforeAlone = 3

// losses counts the conflicts of one transaction, from attempt to attempt.
type losses struct {
	attempts *store.Attempts
	count    byte
}

func lossesOf(attempts *store.Attempts) losses {
	l := losses{attempts: attempts}
	if previous := attempts.Previous(); len(previous) > 0 {
		l.count = previous[0]
	}
	return l
}

func (l losses) starving() bool { return l.count >= conflictsBeforeAlone }

func (l losses) note(outcome error) {
	if errors.Is(outcome, store.ErrConflict) {
		l.attempts.Fail([]byte{min(l.count+1, conflictsBeforeAlone)})
	}
}
