package functions

import (
	"net/http"

	"github.com/scorerank/scorerank/api"
	"github.com/scorerank/scorerank/leaderboard"
)

type boardsInput struct {
	Prefix string `query:"prefix" doc:"Only the names that begin with this."`
	Cursor string `query:"cursor"`
	Limit  int    `query:"limit" minimum:"1" maximum:"1000"`
}

type boardInput struct {
	Board string `path:"board"`
}

type putBoardInput struct {
	Board  string `path:"board"`
	DryRun bool   `query:"dry_run" doc:"Answer as the put would, leaving If-Match and If-None-Match aside, and change nothing."`
	Body   api.BoardConfig
}

type periodsInput struct {
	Board  string `path:"board"`
	Cursor string `query:"cursor"`
	Limit  int    `query:"limit" minimum:"1" maximum:"1000"`
}

type segmentsInput struct {
	Board  string `path:"board"`
	Prefix string `query:"prefix" doc:"Only the segments that begin with this." example:"clan:"`
	Cursor string `query:"cursor"`
}

func addBoards(to routes, boards *leaderboard.Service) {
	const tag, config = "Boards", "/v1/boards/{board}/config"

	handle(to, route{
		method: http.MethodGet, path: "/v1/boards", id: "listBoards", tag: tag, needs: read,
		summary: "List boards and templates",
	}, func(c *call, in *boardsInput) (api.BoardList, error) {
		return boards.BoardsUnder(c.ctx(), in.Prefix, in.Cursor, in.Limit)
	})

	handle(to, route{
		method: http.MethodPut, path: config, id: "putBoard", tag: tag, needs: administer, ownValidation: true, versioned: true,
		summary:     "Create or change a board",
		description: "Putting the same config again succeeds. A name that ends in .* is a template.",
		errors:      []int{http.StatusConflict},
	}, func(c *call, in *putBoardInput) (api.BoardConfig, error) {
		if in.DryRun {
			board, err := boards.CheckBoard(c.ctx(), in.Board, in.Body)
			return board.Config, err
		}
		board, err := boards.PutBoardIf(c.ctx(), in.Board, in.Body, conditionOf(c.r).onBoard())
		return board.Config, err
	})

	handle(to, route{
		method: http.MethodGet, path: config, id: "getBoard", tag: tag, needs: administer, versioned: true,
		summary: "Read a board's config, with its defaults",
	}, func(c *call, in *boardInput) (api.BoardConfig, error) {
		board, err := boards.Board(c.ctx(), in.Board)
		if err != nil {
			return api.BoardConfig{}, err
		}
		return board.Config, nil
	})

	handleRaw(to, route{
		method: http.MethodDelete, path: config, id: "deleteBoard", tag: tag, needs: administer, versioned: true,
		summary: "Delete a board", responses: noContent("The name is free. Maintenance frees the storage."),
	}, func(c *call, in *boardInput) error {
		return c.noContent(boards.DeleteBoardIf(c.ctx(), in.Board, conditionOf(c.r).onBoard()))
	})

	handle(to, route{
		method: http.MethodGet, path: "/v1/boards/{board}/format", id: "getFormat", tag: tag, needs: readTables, cached: true,
		summary: "Read how a board's scores are written",
	}, func(c *call, in *boardInput) (api.Format, error) {
		board, err := boards.Board(c.ctx(), in.Board)
		if err != nil {
			return api.Format{}, err
		}
		return board.Config.Format(), nil
	})

	handle(to, route{
		method: http.MethodGet, path: "/v1/boards/{board}/periods", id: "listPeriods", tag: tag, needs: readTables, cached: true,
		summary: "List a board's periods",
	}, func(c *call, in *periodsInput) (api.PeriodList, error) {
		return boards.Periods(c.ctx(), in.Board, in.Cursor, in.Limit)
	})

	handle(to, route{
		method: http.MethodGet, path: "/v1/boards/{board}/segments", id: "listSegments", tag: tag, needs: read, cached: true,
		summary: "List a board's segments",
	}, func(c *call, in *segmentsInput) (api.SegmentList, error) {
		return boards.SegmentsUnder(c.ctx(), in.Board, in.Prefix, in.Cursor)
	})
}
