package client

import (
	"context"
	"iter"

	"github.com/scorerank/scorerank/api"
)

// Merge gives an account all of a guest's events, for good. It may return before it is
// done: see [Client.Await]. Asking again for the same merge is safe.
func (c *Client) Merge(ctx context.Context, merge api.MergeRequest) (api.Action, error) {
	return moderate(ctx, c, "merge", merge)
}

// ExportPlayer yields all that is stored about a player, in constant memory. A stream
// that breaks off yields [ErrUnavailable].
func (c *Client) ExportPlayer(ctx context.Context, player string) iter.Seq2[api.PlayerRecord, error] {
	return lines[api.PlayerRecord](ctx, c, get("/v1/players/export", params("player", player)))
}
