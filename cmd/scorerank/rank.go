package main

import (
	"context"
	"os"
	"strconv"

	"github.com/scorerank/scorerank/api"
	"github.com/scorerank/scorerank/cmd/scorerank/internal/terminal"
	"github.com/scorerank/scorerank/events"
)

type rankCmd struct {
	readerFlags
	tableFlags
	Player   string        `xor:"subject" required:"" placeholder:"PLAYER" help:"The player whose rank to show."`
	Score    events.Number `xor:"subject" required:"" placeholder:"SCORE" help:"Show where this score would stand. Write a negative one as --score=-5."`
	Tiebreak events.Number `placeholder:"N" help:"The tiebreak that goes with --score."`
}

func (rankCmd) Help() string {
	return `An unranked player gives exit status 4.

Examples:

	scorerank rank --board arena --player p1
	scorerank rank --board arena --score 1500 --period weekly`
}

func (c *rankCmd) Run(ctx context.Context) error {
	server, err := c.connect()
	if err != nil {
		return err
	}
	rank, err := server.Rank(ctx, api.RankQuery{Table: c.table(), Player: c.Player, Score: c.Score, Tiebreak: c.Tiebreak})
	if err != nil {
		return err
	}
	if c.JSON {
		return printJSON(rank)
	}
	score := newScoreWriter(server).write(ctx, c.Board, rank.Score)
	table := terminal.NewTable(">RANK", ">OF", ">SCORE", ">TIEBREAK", ">PERCENTILE")
	table.Add(whole(rank.Rank), whole(rank.Total), score, string(rank.Tiebreak), strconv.FormatFloat(rank.Percentile, 'f', 2, 64))
	return table.Print(os.Stdout, "")
}
