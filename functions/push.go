package functions

import (
	"bytes"
	"context"
	"net/http"
	"reflect"
	"time"

	"github.com/cloudevents/sdk-go/v2/event"
	"github.com/danielgtaylor/huma/v2"

	"github.com/scorerank/scorerank/pipeline"
)

// maxPushBytes holds Pub/Sub's largest message, in base64, with its attributes.
const maxPushBytes = 16 << 20

// pushEnvelope documents the body of a push delivery.
type pushEnvelope struct {
	_            struct{}    `additionalProperties:"true"`
	Message      pushMessage `json:"message"`
	Subscription string      `json:"subscription,omitempty"`
}

type pushMessage struct {
	_           struct{}          `additionalProperties:"true"`
	Data        []byte            `json:"data,omitempty"`
	Attributes  map[string]string `json:"attributes,omitempty"`
	MessageID   string            `json:"messageId,omitempty"`
	PublishTime time.Time         `json:"publishTime,omitzero"`
}

// CloudEventHandler returns a handler for a Cloud Run function, to be registered
// with the Functions Framework. It takes Eventarc's Pub/Sub and Datastore entity
// events, and scorerank's own.
//
// It returns nil once the event is applied or stored as a dead letter. After an
// error, have the event delivered again.
func CloudEventHandler(p *pipeline.Pipeline) func(context.Context, event.Event) error {
	return func(ctx context.Context, ce event.Event) error {
		message, err := pipeline.ReadCloudEvent(ce)
		if err != nil {
			return err
		}
		return p.Deliver(ctx, message)
	}
}

func addPush(to routes, p *pipeline.Pipeline) {
	handleDirect[noInput](to, route{
		method: http.MethodPost, path: "/v1/pubsub/push", id: "push", tag: "Events", needs: deliver, openQuery: true,
		summary: "Take a delivery from Pub/Sub or Eventarc",
		description: "The body is a push envelope, or a CloudEvent from Eventarc: a Pub/Sub message or a Datastore entity event. " +
			"Any status but 204 has it delivered again.",
		body: &huma.RequestBody{Required: true, Content: map[string]*huma.MediaType{
			mediaJSON:              {Schema: to.schema(reflect.TypeFor[pushEnvelope]())},
			"application/protobuf": {Schema: &huma.Schema{Type: huma.TypeString, Format: "binary"}},
		}},
		responses: noContent("The event is applied, or stored as a dead letter."),
		errors:    []int{http.StatusRequestEntityTooLarge, http.StatusTooManyRequests},
	}, func(c *call) error {
		return c.withBody(maxPushBytes, func(body []byte) error {
			// The pipeline may hold the message after this request has given up.
			message, err := pipeline.ReadPush(c.r.Header, bytes.Clone(body))
			if err != nil {
				return err
			}
			return c.noContent(p.Deliver(c.ctx(), message))
		})
	})
}
