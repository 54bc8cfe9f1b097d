package store

import (
	"errors"
	"fmt"
)

// What a copy of a whole store needs of the port.

// ErrRestoring means that the store holds only a part of a backup.
var ErrRestoring = errors.New("the store holds a restore that has not finished; restore again from the same file to finish it")

// Bare returns a Store that has not looked at the driver's format, for copying
// records as they are. Its Hash has no secret.
func Bare(driver Driver) *Store { return &Store{driver: driver} }

// KindReader is the Reader of a View on a driver that can be backed up.
type KindReader interface {
	// Kinds returns the kinds that have records, sorted.
	Kinds() ([]Kind, error)
}

// BriefReader is a Reader whose snapshot lasts only so long.
type BriefReader interface {
	// Outlasts says whether there is time to read all the records of these kinds.
	Outlasts(kinds []Kind) (bool, error)
}

// Kinds returns the kinds that have records, sorted. It is for a View.
func (s *Snapshot) Kinds() ([]Kind, error) {
	reader, ok := s.reader.(KindReader)
	if !ok {
		return nil, fmt.Errorf("%w: the driver cannot list its kinds", ErrInvalid)
	}
	return reader.Kinds()
}

// Outlasts says whether the snapshot lasts long enough to read all the records of these kinds.
func (s *Snapshot) Outlasts(kinds []Kind) (bool, error) {
	if reader, ok := s.reader.(BriefReader); ok {
		return reader.Outlasts(kinds)
	}
	return true, nil
}

// Check says whether [Tx.Put] would take the record.
func (r *Record) Check() error { return r.check() }
