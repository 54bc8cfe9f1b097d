package functions

import (
	"net/http"

	"github.com/scorerank/scorerank/api"
	"github.com/scorerank/scorerank/events"
	"github.com/scorerank/scorerank/leaderboard"
)

type finalizeInput struct {
	Board  string `path:"board"`
	Period string `query:"period" required:"true" doc:"A sealed period: its id, or such as weekly/previous."`
}

type winnersInput struct {
	Board  string `path:"board"`
	Period string `query:"period"`
	Cursor string `query:"cursor"`
	Limit  int    `query:"limit" minimum:"1" maximum:"1000"`
}

type rewardsInput struct {
	Player string `query:"player" required:"true"`
	Board  string `query:"board" doc:"Only this board's rewards."`
	Cursor string `query:"cursor"`
}

type runsInput struct {
	Start    string `query:"start" required:"true" doc:"The schedule's start, a cron line." example:"0 18 * * FRI"`
	End      string `query:"end" doc:"The schedule's end, a cron line."`
	Span     int    `query:"span" doc:"The schedule's span."`
	Timezone string `query:"timezone" doc:"The board's zone. By default, UTC."`
}

func addTournaments(to routes, boards *leaderboard.Service) {
	const tag = "Tournaments"

	handle(to, route{
		method: http.MethodPost, path: "/v1/boards/{board}/finalize", id: "finalize", tag: tag, needs: administer,
		summary:     "End the hold of a sealed period",
		description: "Its tables then never change, and its rewards can be claimed. It is safe to repeat.",
		errors:      []int{http.StatusConflict, http.StatusTooManyRequests},
	}, func(c *call, in *finalizeInput) (api.Period, error) {
		return boards.Finalize(c.ctx(), in.Board, in.Period)
	})

	handle(to, route{
		method: http.MethodGet, path: "/v1/boards/{board}/winners", id: "listWinners", tag: tag, needs: administer,
		summary: "List the rewards of a final period, and who has claimed", errors: []int{http.StatusConflict},
	}, func(c *call, in *winnersInput) (api.WinnerList, error) {
		return boards.Winners(c.ctx(), in.Board, in.Period, in.Cursor, in.Limit)
	})

	handle(to, route{
		method: http.MethodGet, path: "/v1/players/rewards", id: "listRewards", tag: tag, needs: read, opens: aboutSelf | byHandler,
		summary: "List what a player has won", errors: []int{http.StatusNotFound},
	}, func(c *call, in *rewardsInput) (api.RewardList, error) {
		return boards.Rewards(c.ctx(), in.Player, in.Board, in.Cursor, c.mayRead)
	})

	handle(to, route{
		method: http.MethodPost, path: "/v1/players/claim", id: "claim", tag: tag, needs: publish,
		summary:     "Claim a reward",
		description: "The first id gets the reward, as often as it asks. Another id, a banned player and a period that is not final are 409. No reward is 404.",
		errors:      []int{http.StatusNotFound, http.StatusConflict},
	}, func(c *call, in *struct{ Body api.ClaimRequest }) (api.Reward, error) {
		return boards.Claim(c.ctx(), in.Body)
	})

	handle(to, route{
		method: http.MethodGet, path: "/v1/runs", id: "listRuns", tag: tag, needs: administer,
		summary: "See the next five runs of a schedule, before a board has it",
	}, func(_ *call, in *runsInput) (api.PeriodList, error) {
		return boards.Runs(api.Schedule{ID: "run", Start: in.Start, End: in.End, Span: in.Span}, in.Timezone)
	})
}

// tiebreaks returns the named tiebreaks of a query, or nil.
func (c *call) tiebreaks() (*events.Tiebreaks, error) {
	if c.query.Get("tiebreaks") == "" {
		return nil, nil
	}
	var named events.Tiebreaks
	if err := named.Set(c.query.Get("tiebreaks")); err != nil {
		return nil, invalid("tiebreaks: %v", err)
	}
	return &named, nil
}
