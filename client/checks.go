package client

import (
	"context"
	"encoding/json"
	"net/http"

	"github.com/scorerank/scorerank/api"
)

// CheckBoard returns what [Client.PutBoard] would, and changes nothing.
func (c *Client) CheckBoard(ctx context.Context, board string, config api.BoardConfig) (api.BoardConfig, error) {
	return callWith[api.BoardConfig](ctx, c, dryPut(boardPath(board, "config")), config)
}

// CheckCollection returns the schema that [Client.PutCollection] would store, or its
// refusal, and changes nothing.
func (c *Client) CheckCollection(ctx context.Context, collection string, schema json.RawMessage) (json.RawMessage, error) {
	return callWith[json.RawMessage](ctx, c, dryPut(collectionPath(collection)+"/config"), schema)
}

// dryPut is safe with a server that is too old for it, as that refuses unknown parameters.
func dryPut(path string) request {
	return request{method: http.MethodPut, path: path, query: params("dry_run", "true")}
}
