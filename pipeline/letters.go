package pipeline

import (
	"context"

	"github.com/scorerank/scorerank/api"
	"github.com/scorerank/scorerank/pipeline/internal/letters"
)

// Letters are the messages that could not be applied. Each is kept for 30 days,
// unless it is retried with success, discarded, or erased with its player.
type Letters struct{ letters *letters.Letters }

// List returns a page of letters without their data, newest first.
func (ls *Letters) List(ctx context.Context, cursor string, limit int) (api.LetterList, error) {
	return ls.letters.List(ctx, letters.Newest, cursor, limit)
}

// ListOldest is [Letters.List], oldest first: the order in which to retry them.
func (ls *Letters) ListOldest(ctx context.Context, cursor string, limit int) (api.LetterList, error) {
	return ls.letters.List(ctx, letters.Oldest, cursor, limit)
}

// Get returns one letter with its data.
func (ls *Letters) Get(ctx context.Context, id string) (api.Letter, error) {
	return ls.letters.Get(ctx, id)
}

// Discard deletes a letter.
func (ls *Letters) Discard(ctx context.Context, id string) error { return ls.letters.Discard(ctx, id) }
