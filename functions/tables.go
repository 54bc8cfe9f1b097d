package functions

import (
	"bufio"
	"cmp"
	"math"
	"net/http"
	"reflect"
	"slices"

	"github.com/scorerank/scorerank/api"
	"github.com/scorerank/scorerank/events"
	"github.com/scorerank/scorerank/leaderboard"
	"github.com/scorerank/scorerank/pipeline"
)

const mediaLines = "application/x-ndjson"

type tableInput struct {
	Board   string `path:"board"`
	Period  string `query:"period"`
	Segment string `query:"segment"`
	Teams   string `query:"teams"`
}

type entriesInput struct {
	Board   string   `path:"board"`
	Period  string   `query:"period"`
	Segment string   `query:"segment"`
	Teams   string   `query:"teams"`
	Limit   int      `query:"limit" minimum:"1" maximum:"1000"`
	Cursor  string   `query:"cursor"`
	Offset  int64    `query:"offset" minimum:"0" doc:"The position to start at, from 0."`
	Around  string   `query:"around" doc:"The player to centre the page on."`
	Players []string `query:"player,explode" doc:"Repeat it for a friends list: those who are ranked, with their ranks on the whole table."`
}

type rankInput struct {
	Board     string `path:"board"`
	Period    string `query:"period"`
	Segment   string `query:"segment"`
	Teams     string `query:"teams"`
	Player    string `query:"player"`
	Score     string `query:"score" doc:"In place of player: a score, to learn where it would stand."`
	Tiebreak  string `query:"tiebreak" doc:"With score: its tiebreak."`
	Tiebreaks string `query:"tiebreaks" doc:"With score: the board's named tiebreaks, or its first few, as in time:61.5,moves:38."`
}

type counterInput struct {
	Name string `query:"name" required:"true" doc:"The counter's name." example:"dragons-slain"`
}

func addTables(to routes, boards *leaderboard.Service, counters *pipeline.Counters) {
	tables := tableReader{boards}
	const tag = "Standings"

	handleDirect[entriesInput](to, route{
		method: http.MethodGet, path: "/v1/boards/{board}/entries", id: "listEntries", tag: tag, needs: readTables, cached: true,
		summary:     "Read a page of a table",
		description: "Give at most one of cursor, offset, around and player.",
		responses:   answers[api.EntryPage](to), errors: []int{http.StatusTooManyRequests},
	}, tables.entries)

	handleDirect[rankInput](to, route{
		method: http.MethodGet, path: "/v1/boards/{board}/rank", id: "getRank", tag: tag, needs: readTables, cached: true,
		summary:     "Read the rank of a player or a score",
		description: "A player who is not ranked is 404.",
		responses:   answers[api.Rank](to),
	}, tables.rank)

	handle(to, route{
		method: http.MethodGet, path: "/v1/boards/{board}/distribution", id: "getDistribution", tag: tag, needs: read, cached: true,
		summary: "Read how a table's scores are spread",
	}, func(c *call, _ *tableInput) (api.Distribution, error) {
		return boards.Distribution(c.ctx(), c.table())
	})

	handleRaw(to, route{
		method: http.MethodGet, path: "/v1/boards/{board}/export", id: "exportEntries", tag: tag, needs: administer, long: true,
		summary: "Stream a whole table",
		responses: streams(mediaLines, "One entry a line, from one snapshot. A failure midway breaks the connection.",
			to.schema(reflect.TypeFor[api.ExportedEntry]())),
	}, tables.export)

	handle(to, route{
		method: http.MethodGet, path: "/v1/counters", id: "getCounter", tag: tag, needs: read, cached: true,
		summary: "Read a counter",
	}, func(c *call, in *counterInput) (api.Counter, error) {
		return counters.Value(c.ctx(), in.Name)
	})
}

type tableReader struct{ boards *leaderboard.Service }

func (tables tableReader) entries(c *call) error {
	limit, limitErr := c.whole("limit", 1, api.MaxLimit)
	offset, offsetErr := c.whole("offset", 0, math.MaxInt64)
	if err := cmp.Or(limitErr, offsetErr, c.atMostOne("cursor", "offset", "around", "player")); err != nil {
		return err
	}
	// An unset variable in the caller's code must not pass for a request for the top.
	if slices.Contains(c.query["around"], "") || slices.Contains(c.query["player"], "") {
		return invalid("around and player must not be empty")
	}
	query := api.EntriesQuery{
		Table: c.table(), Limit: int(limit), Offset: offset,
		Cursor: c.query.Get("cursor"), Around: c.query.Get("around"), Players: c.query["player"],
	}
	if err := c.reservePage(max(query.Limit, len(query.Players))); err != nil {
		return err
	}
	page, err := tables.boards.Entries(c.ctx(), query)
	if err != nil {
		return err
	}
	buffer := newBuffer()
	defer recycle(buffer)
	buffer.Grow(typicalEntry * (len(page.Entries) + 4))
	text, err := appendPage(buffer.AvailableBuffer(), &page)
	if err == nil {
		c.send(append(text, '\n'))
	}
	return err
}

func (tables tableReader) rank(c *call) error {
	query := api.RankQuery{Table: c.table(), Player: c.query.Get("player")}
	var scoreErr, tiebreakErr, namedErr error
	query.Tiebreaks, namedErr = c.tiebreaks()
	query.Score, scoreErr = c.number("score")
	query.Tiebreak, tiebreakErr = c.number("tiebreak")
	if err := cmp.Or(scoreErr, tiebreakErr, namedErr, c.atMostOne("player", "score")); err != nil {
		return err
	}
	switch {
	case query.Player == "" && query.Score == "":
		return invalid("give player or score")
	case query.Tiebreak != "" && query.Score == "":
		return invalid("tiebreak goes with score, not with player")
	}
	rank, err := tables.boards.Rank(c.ctx(), query)
	if err != nil {
		return err
	}
	return c.reply(&rank)
}

func (c *call) number(name string) (events.Number, error) {
	if c.query.Get(name) == "" {
		return "", nil
	}
	n, err := events.ParseScientific(c.query.Get(name))
	if err != nil {
		return "", invalid("%s: %v", name, err)
	}
	return n, nil
}

func (tables tableReader) export(c *call, _ *tableInput) error {
	return c.stream(mediaLines, func(w *bufio.Writer) error {
		return tables.boards.ExportLines(c.ctx(), c.table(), func(entry api.ExportedEntry) error {
			line, err := appendExported(w.AvailableBuffer(), &entry)
			if err == nil {
				_, err = w.Write(append(line, '\n'))
			}
			return err
		})
	})
}
