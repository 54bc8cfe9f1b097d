package functions

import (
	"bytes"
	"cmp"
	"net/http"
	"reflect"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/scorerank/scorerank/api"
	"github.com/scorerank/scorerank/events"
	"github.com/scorerank/scorerank/internal/ceheader"
	"github.com/scorerank/scorerank/leaderboard"
	"github.com/scorerank/scorerank/pipeline"
)

const (
	mediaStructured = "application/cloudevents+json"
	mediaBatch      = "application/cloudevents-batch+json"
)

type ingestInput struct {
	Wait     bool `query:"wait" doc:"Answer once the events are applied, with each one's outcome."`
	Ranks    bool `query:"ranks" doc:"With wait: add each player's score and rank in the board's default table, and those from before the event."`
	Backfill bool `query:"backfill" doc:"Let events count in periods that have closed. It needs an admin key."`
}

func addIngest(to routes, p *pipeline.Pipeline) {
	handleDirect[ingestInput](to, route{
		method: http.MethodPost, path: "/v1/events", id: "submitEvents", tag: "Events", needs: publish, opens: forPlayers | byHandler,
		summary: "Send events",
		description: "Takes CloudEvents 1.0 in structured, batch or binary mode. In binary mode the attributes are the headers " +
			"ce-specversion, ce-type, ce-source, ce-id and ce-time, and the body is the data. Sending an event again is safe.",
		body: to.eventsBody(),
		responses: map[string]*huma.Response{
			"200": jsonResponse("With wait=true: the events are applied.", to.schema(reflect.TypeFor[api.Results]())),
			"202": jsonResponse("The accepted events are durable.", to.schema(reflect.TypeFor[api.Accepted]())),
		},
		errors: []int{http.StatusRequestEntityTooLarge, http.StatusUnsupportedMediaType, http.StatusUnprocessableEntity, http.StatusTooManyRequests},
	}, func(c *call) error { return ingest(c, p) })
}

func (c *call) ingestInput() (in ingestInput, err error) {
	var errs [3]error
	in.Wait, errs[0] = c.flag("wait")
	in.Ranks, errs[1] = c.flag("ranks")
	in.Backfill, errs[2] = c.flag("backfill")
	switch err := cmp.Or(errs[:]...); {
	case err != nil:
		return in, err
	case in.Ranks && !in.Wait:
		return in, invalid("ranks=true needs wait=true")
	case in.Backfill && c.granted&administer == 0:
		return in, newProblem(http.StatusForbidden, "backfill=true needs an admin key")
	}
	return in, nil
}

func ingest(c *call, p *pipeline.Pipeline) error {
	in, err := c.ingestInput()
	if err != nil {
		return err
	}
	limit := int64(events.MaxBatchBytes)
	if c.player != nil {
		limit = maxPlayerBody
	}
	return c.withBody(limit, func(body []byte) error {
		batch, err := c.decodeEvents(trimBOM(body))
		if err == nil && c.player != nil {
			err = c.admitPlayerEvents(batch)
		}
		if err != nil {
			return err
		}
		inheritTrace(batch, c.r.Header.Get("Traceparent"))
		options := pipeline.SubmitOptions{Wait: in.Wait, Backfill: in.Backfill, Recall: in.Ranks, Stamp: c.player != nil}
		results, err := p.Submit(c.ctx(), batch, options)
		if err != nil {
			return err
		}
		return answerEvents(c, p.Boards, in, batch, results)
	})
}

// decodeEvents picks the CloudEvents mode. Plain JSON without ce- headers is an
// event or a list of them, whatever a simple client labelled it.
func (c *call) decodeEvents(body []byte) ([]events.Event, error) {
	source := sourceOf(c.player)
	switch media := c.mediaType(); {
	case media == mediaBatch:
		return events.DecodeBatchFrom(source, body)
	case media == mediaStructured:
		return one(events.DecodeFrom(source, body))
	case c.isBinaryEvent():
		return one(events.FromBinary(c.eventAttribute, body))
	case !labelsJSON(media):
		return nil, newProblem(http.StatusUnsupportedMediaType, "Content-Type %.64q is not supported; use %s, %s or %s", media, mediaStructured, mediaBatch, mediaJSON)
	case bytes.HasPrefix(bytes.TrimSpace(body), []byte("[")):
		return events.DecodeBatchFrom(source, body)
	}
	return one(events.DecodeFrom(source, body))
}

func one(event events.Event, err error) ([]events.Event, error) { return []events.Event{event}, err }

// labelsJSON includes what curl and fetch send when they are told nothing.
func labelsJSON(media string) bool {
	return media == mediaJSON || media == "" || media == "text/plain" || media == "application/x-www-form-urlencoded"
}

func (c *call) isBinaryEvent() bool {
	header := c.r.Header
	return header["Ce-Specversion"] != nil || header["Ce-Type"] != nil || header["Ce-Id"] != nil
}

// eventAttribute reads an attribute in binary mode.
func (c *call) eventAttribute(name string) string {
	if name == "source" && c.player != nil {
		return sourceOf(c.player)
	}
	if name == "datacontenttype" {
		if media := c.mediaType(); !labelsJSON(media) {
			return media
		}
		return mediaJSON
	}
	return ceheader.Decode(c.r.Header.Get("Ce-" + name))
}

// inheritTrace gives the request's trace context to the events that have none.
func inheritTrace(batch []events.Event, traceparent string) {
	const length = 55
	if len(traceparent) != length || strings.Trim(traceparent, "0123456789abcdef-") != "" {
		return
	}
	for i := range batch {
		batch[i].Traceparent = cmp.Or(batch[i].Traceparent, traceparent)
	}
}

func answerEvents(c *call, boards *leaderboard.Service, in ingestInput, batch []events.Event, results []events.Result) error {
	var rejected []api.Rejection
	for i, result := range results {
		if result.Outcome == events.Rejected {
			rejected = append(rejected, api.Rejection{Index: i, ID: batch[i].ID, Reason: result.Reason})
		}
	}
	var outcomes []api.Result
	if in.Wait {
		outcomes = make([]api.Result, len(results))
		for i, result := range results {
			outcomes[i] = api.Result{ID: batch[i].ID, Outcome: result.Outcome, Reason: result.Reason}
		}
	}
	if len(rejected) > 0 && len(rejected) == len(batch) {
		p := newProblem(http.StatusUnprocessableEntity, "every event was rejected; event 0: %s", rejected[0].Reason)
		p.Rejected, p.Results = rejected, outcomes
		return p
	}
	if !in.Wait {
		c.status = http.StatusAccepted
		return c.reply(&api.Accepted{Accepted: len(batch) - len(rejected), Rejected: rejected})
	}
	if in.Ranks {
		if err := addRanks(c, boards, batch, results, outcomes); err != nil {
			return err
		}
	}
	return c.reply(&api.Results{Results: outcomes})
}
