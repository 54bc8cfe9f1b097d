package functions

import (
	"net/http"

	"github.com/scorerank/scorerank/api"
	"github.com/scorerank/scorerank/pipeline"
)

type lettersInput struct {
	Cursor string `query:"cursor"`
	Limit  int    `query:"limit" minimum:"1" maximum:"1000"`
	Order  string `query:"order" enum:"newest,oldest" doc:"Which come first, by when they were stored. The default is newest."`
}

func addLetters(to routes, p *pipeline.Pipeline) {
	const tag, letter = "Dead letters", "/v1/dead-letters/{id}"
	letters := p.Letters

	handle(to, route{
		method: http.MethodGet, path: "/v1/dead-letters", id: "listLetters", tag: tag, needs: administer,
		summary: "List the messages that could not be applied",
	}, func(c *call, in *lettersInput) (api.LetterList, error) {
		if in.Order == "oldest" {
			return letters.ListOldest(c.ctx(), in.Cursor, in.Limit)
		}
		return letters.List(c.ctx(), in.Cursor, in.Limit)
	})

	handle(to, route{
		method: http.MethodGet, path: letter, id: "getLetter", tag: tag, needs: administer,
		summary: "Read a dead letter, with its data",
	}, func(c *call, in *idInput) (api.Letter, error) {
		return letters.Get(c.ctx(), in.ID)
	})

	handle(to, route{
		method: http.MethodPost, path: letter + "/retry", id: "retryLetter", tag: tag, needs: administer,
		summary: "Apply a dead letter again", description: "It stays listed if it is rejected again, or late. 404 means that it has been handled, or has expired.",
	}, func(c *call, in *idInput) (api.Result, error) {
		return p.RetryLetter(c.ctx(), in.ID)
	})

	handleRaw(to, route{
		method: http.MethodDelete, path: letter, id: "discardLetter", tag: tag, needs: administer,
		summary: "Discard a dead letter", responses: noContent("Discarded."),
	}, func(c *call, in *idInput) error {
		return c.noContent(letters.Discard(c.ctx(), in.ID))
	})
}
