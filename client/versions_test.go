package client_test

import (
	"encoding/json"
	"errors"
	"testing"

	"github.com/scorerank/scorerank/api"
	"github.com/scorerank/scorerank/client"
	"github.com/scorerank/scorerank/internal/testserver"
)

func TestAChangeOfAStaleVersionFails(t *testing.T) {
	address, stop := testserver.Start()
	defer stop()
	c, err := client.New(address, client.Options{})
	ctx := t.Context()
	expect := func(step string, err, want error) {
		t.Helper()
		if !errors.Is(err, want) {
			t.Fatalf("%s: %v, want %v", step, err, want)
		}
	}
	expect("connecting", err, nil)

	_, _, err = c.PutBoardIf(ctx, "quiz", api.BoardConfig{}, client.Absent)
	expect("creating a board", err, nil)
	_, first, err := c.BoardVersion(ctx, "quiz")
	expect("reading it", err, nil)
	_, second, err := c.PutBoardIf(ctx, "quiz", api.BoardConfig{Max: "9"}, first)
	expect("changing it", err, nil)
	_, _, err = c.PutBoardIf(ctx, "quiz", api.BoardConfig{}, client.Absent)
	expect("creating it again", err, api.ErrConflict)
	expect("deleting the first version", c.DeleteBoardIf(ctx, "quiz", first), client.ErrStale)
	expect("deleting the second", c.DeleteBoardIf(ctx, "quiz", second), nil)

	_, err = c.PutCollectionIf(ctx, "quiz", json.RawMessage(`{"fields":{"n":{"type":"number"}}}`), client.Absent)
	expect("creating a collection", err, nil)
	_, err = c.Collection(ctx, "quiz")
	expect("describing it, by a path that ends in z", err, nil)
	_, first, err = c.CollectionVersion(ctx, "quiz")
	expect("reading it", err, nil)
	second, err = c.PutCollectionIf(ctx, "quiz", json.RawMessage(`{"fields":{"m":{"type":"number"}}}`), first)
	expect("changing it", err, nil)
	expect("deleting the first version", c.DeleteCollectionIf(ctx, "quiz", first), client.ErrStale)
	expect("deleting the second", c.DeleteCollectionIf(ctx, "quiz", second), nil)
}
