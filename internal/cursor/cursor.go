// Package cursor seals a page's position so that a client can neither read it,
// forge it nor use it with another query.
package cursor

import (
	"cmp"
	"crypto/aes"
	"crypto/cipher"
	"encoding/base64"

	"github.com/scorerank/scorerank/api"
	"github.com/scorerank/scorerank/store"
)

const version = 1

// Sealer makes and opens the cursors of one store.
type Sealer struct {
	store *store.Store
	aead  cipher.AEAD
}

// NewSealer derives its key from the store's secret, so every instance opens
// the cursors of the others.
func NewSealer(s *store.Store) *Sealer {
	block, err := aes.NewCipher([]byte(s.Hash("cursor key")))
	if err != nil {
		panic(err) // A hash is always a valid AES-128 key.
	}
	aead, err := cipher.NewGCM(block)
	if err != nil {
		panic(err) // AES always has GCM's block size.
	}
	return &Sealer{store: s, aead: aead}
}

// Seal returns the cursor for a position in the results of a query.
func (s *Sealer) Seal(query, position string) string {
	// The nonce follows from the content, so that equal pages get equal ETags.
	nonce := s.store.Hash("cursor nonce", query, position)[:s.aead.NonceSize()]
	sealed := append([]byte{version}, nonce...)
	sealed = s.aead.Seal(sealed, []byte(nonce), []byte(position), []byte(query))
	return base64.RawURLEncoding.EncodeToString(sealed)
}

// Open returns the position in a cursor that was sealed for the same query.
// The empty cursor holds the empty position.
func (s *Sealer) Open(query, cursor string) (string, error) {
	if cursor == "" {
		return "", nil
	}
	header := 1 + s.aead.NonceSize()
	sealed, err := base64.RawURLEncoding.Strict().DecodeString(cursor)
	if err == nil && len(sealed) >= header && sealed[0] == version {
		if position, err := s.aead.Open(nil, sealed[1:header], sealed[header:], []byte(query)); err == nil {
			return string(position), nil
		}
	}
	return "", api.Errorf(api.ErrInvalid, "cursor: it is damaged or belongs to another query; start again without it")
}

// OpenPage checks the paging arguments of a list.
func (s *Sealer) OpenPage(query, cursor string, limit int) (position string, size int, err error) {
	if size, err = PageSize(limit); err != nil {
		return "", 0, err
	}
	position, err = s.Open(query, cursor)
	return position, size, err
}

// PageSize checks a limit, of which zero means the default.
func PageSize(limit int) (int, error) {
	if limit < 0 || limit > api.MaxLimit {
		return 0, api.Errorf(api.ErrInvalid, "limit: %d is not from 1 to %d", limit, api.MaxLimit)
	}
	return cmp.Or(limit, api.DefaultLimit), nil
}
