package main

import (
	"context"
	"os"

	"github.com/scorerank/scorerank/client"
	"github.com/scorerank/scorerank/cmd/scorerank/internal/terminal"
	"github.com/scorerank/scorerank/events"
)

// scoreWriter writes scores for a table, each with all the decimals of its board.
type scoreWriter struct {
	server   *client.Client
	decimals map[string]int
}

func newScoreWriter(server *client.Client) scoreWriter {
	return scoreWriter{server: server, decimals: map[string]int{}}
}

func (w scoreWriter) write(ctx context.Context, board string, score events.Number) string {
	if score == "" {
		return ""
	}
	decimals, known := w.decimals[board]
	if !known {
		format, _ := w.server.Format(ctx, board) // An older server cannot say, and the score is right without.
		decimals = format.Decimals
		w.decimals[board] = decimals
	}
	// Scripts compare piped tables, and with one decimal only whole numbers would differ.
	if decimals == 1 && !terminal.Is(os.Stdout) {
		return string(score)
	}
	return terminal.Pad(string(score), decimals)
}
