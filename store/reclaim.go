package store

// Reclaimer is the Reader of a transaction on a driver that looks after its own
// disk. A wrapper of a Reader should keep these methods.
type Reclaimer interface {
	Frees()
	Shred()
}

// Frees says that the transaction leads to deletions, so that a driver may let
// it commit on a disk that is too full for others.
func (tx *Tx) Frees() {
	if reclaimer, ok := tx.reader.(Reclaimer); ok {
		reclaimer.Frees()
	}
}

// Shred asks that what the transaction deletes or replaces, and all that was
// deleted before it, leave the driver's files too. It implies [Tx.Frees]. A
// driver that has no files of its own leaves that to its database.
func (tx *Tx) Shred() {
	if reclaimer, ok := tx.reader.(Reclaimer); ok {
		reclaimer.Shred()
	}
}
