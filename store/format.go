package store

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
)

// FormatVersion is the version of everything that scorerank stores.
const FormatVersion = 2

const secretSize = 32

// ErrNewerFormat means that a later release wrote the store.
var ErrNewerFormat = errors.New("the store has a newer format")

var formatKey = Key{Kind: "Meta", Name: "format"}

type format struct {
	Version int `json:"version"`
	// First is the version in which the store was made, if that is not Version.
	First  int    `json:"first,omitempty"`
	Secret []byte `json:"secret"`
	// Restoring is set by package backup, until its last commit.
	Restoring *struct{} `json:"restoring,omitempty"`
}

// FirstVersion is the format version in which the store was made. It needs the
// migrations of every later version.
func (s *Store) FirstVersion() int { return s.firstVersion }

// loadFormat stamps an empty or older store with FormatVersion, so that earlier
// releases refuse it before this one writes anything that they would misread.
func (s *Store) loadFormat(ctx context.Context) error {
	var stored format
	// Instances start together, so the usual case takes no lock.
	err := Retry(ctx, func(ctx context.Context) error {
		return s.View(ctx, func(snapshot *Snapshot) (err error) {
			_, s.far = snapshot.reader.(FarReader)
			stored, err = readFormat(snapshot)
			return err
		})
	})
	if err == nil && stored.Version < FormatVersion {
		err = s.Transact(ctx, func(tx *Tx) (err error) {
			stored, err = stampFormat(tx)
			return err
		})
	}
	s.firstVersion = cmp.Or(stored.First, stored.Version)
	copy(s.secret[:], stored.Secret)
	return err
}

// readFormat returns the zero format for an empty store.
func readFormat(snapshot *Snapshot) (stored format, _ error) {
	value, err := snapshot.Get(formatKey)
	if err != nil {
		return stored, fmt.Errorf("reading the store's format: %w", err)
	}
	if value == nil {
		return stored, nil
	}
	if err := json.Unmarshal(value, &stored); err != nil {
		return stored, fmt.Errorf("decoding the store's format: %w", err)
	}
	if stored.Restoring != nil {
		return stored, ErrRestoring
	}
	if stored.Version > FormatVersion {
		return stored, fmt.Errorf("%w: it is version %d and this scorerank reads up to %d; upgrade scorerank",
			ErrNewerFormat, stored.Version, FormatVersion)
	}
	if len(stored.Secret) < secretSize {
		return stored, errors.New("the store's format record has no secret")
	}
	return stored, nil
}

func stampFormat(tx *Tx) (format, error) {
	stored, err := readFormat(tx.Snapshot)
	if err != nil || stored.Version == FormatVersion {
		return stored, err
	}
	if stored.Secret == nil {
		stored.Secret = make([]byte, secretSize)
		_, _ = rand.Read(stored.Secret) // It never fails.
	}
	stored.Version, stored.First = FormatVersion, cmp.Or(stored.First, stored.Version)
	value, err := json.Marshal(stored)
	tx.Put(Record{Key: formatKey, Value: value})
	return stored, err
}

// HashSize is the length of what [Store.Hash] returns.
const HashSize = 16

// Hash returns a 128-bit hash of the parts, keyed by a secret that is made once
// and kept in the store. Every instance gets the same hash, and nobody outside
// can predict it. By convention the first part says what the hash is for.
func (s *Store) Hash(parts ...string) string {
	input := append(make([]byte, 0, 256), s.secret[:]...)
	for _, part := range parts {
		input = append(binary.AppendUvarint(input, uint64(len(part))), part...)
	}
	// Truncation rules out length extension, so HMAC's second pass is not needed.
	sum := sha256.Sum256(input)
	return string(sum[:HashSize])
}
