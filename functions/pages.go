package functions

import (
	"net/http"
	"reflect"

	"github.com/danielgtaylor/huma/v2"

	"github.com/scorerank/scorerank/api"
	"github.com/scorerank/scorerank/leaderboard"
)

func addPages(to routes, boards *leaderboard.Service) {
	handleDirect[noInput](to, route{
		method: http.MethodPost, path: "/v1/entries", id: "listFriendsPages", tag: "Standings", needs: readTables, opens: byHandler,
		summary:     "Read a friends page of each of many tables",
		description: "It changes nothing, and is a POST because the ids would not fit a URL.",
		body:        &huma.RequestBody{Required: true, Content: map[string]*huma.MediaType{mediaJSON: {Schema: to.schema(reflect.TypeFor[api.PagesQuery]())}}},
		responses:   answers[api.Pages](to), errors: []int{http.StatusNotFound, http.StatusRequestEntityTooLarge},
	}, func(c *call) error {
		var query api.PagesQuery
		err := c.withBody(maxConfigBody, func(body []byte) error {
			if err := jsonFormat.Unmarshal(body, &query); err != nil {
				return invalid("body: %v", err)
			}
			return nil
		})
		if err == nil {
			err = c.reserveReading(min(2*api.MaxPagesBytes, int64(len(query.Tables)*len(query.Players))*rowBytes))
		}
		if err != nil {
			return err
		}
		pages, err := boards.Pages(c.ctx(), query, c.checkRead)
		if err != nil {
			return err
		}
		return c.reply(&pages)
	})
}
