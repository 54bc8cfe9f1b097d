package functions

import (
	"net/http"

	"github.com/scorerank/scorerank/api"
	"github.com/scorerank/scorerank/leaderboard"
)

type groupInput struct {
	Board  string `path:"board"`
	Player string `query:"player" required:"true"`
	Period string `query:"period"`
}

type divisionsInput struct {
	Board  string `path:"board"`
	Period string `query:"period"`
}

func addLeagues(to routes, boards *leaderboard.Service) {
	const tag = "Leagues"

	handle(to, route{
		method: http.MethodGet, path: "/v1/boards/{board}/group", id: "getGroup", tag: tag, needs: readTables, opens: aboutSelfUnlessPublic, cached: true,
		summary:     "Read a player's group",
		description: "A player who is not ranked in the period is 404.",
	}, func(c *call, in *groupInput) (api.Group, error) {
		return boards.Group(c.ctx(), api.GroupQuery{Board: in.Board, Period: in.Period, Player: in.Player})
	})

	handle(to, route{
		method: http.MethodGet, path: "/v1/boards/{board}/divisions", id: "listDivisions", tag: tag, needs: readTables, cached: true,
		summary: "Count the seats in a league's divisions",
	}, func(c *call, in *divisionsInput) (api.DivisionList, error) {
		return boards.Divisions(c.ctx(), in.Board, in.Period)
	})
}
