package pipeline

import (
	"encoding/json"
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/scorerank/scorerank/api"
	"github.com/scorerank/scorerank/events"
)

const (
	messagePublishedType = "google.cloud.pubsub.topic.v1.messagePublished"
	firstPublishedName   = "CloudPubSubDeadLetterSourceTopicPublishTime"

	sampledTrace   = "00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01"
	unsampledTrace = "00-5bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-00"
)

func envelope(m Message) []byte {
	type wire struct {
		ID         string            `json:"messageId"`
		Data       []byte            `json:"data"`
		Attributes map[string]string `json:"attributes"`
		Published  time.Time         `json:"publishTime"`
	}
	message, _ := json.Marshal(wire{m.ID, m.Data, m.Attributes, m.Published})
	return fmt.Appendf(nil, `{"message":%s,"subscription":%q,"deliveryAttempt":2}`, message, m.Subscription)
}

func binaryScore(player string) Message {
	return Message{
		Data: fmt.Appendf(nil, `{"board":"arena","player":%q,"score":1}`, player),
		Attributes: map[string]string{
			"ce-specversion": "1.0", "ce-type": events.TypeScore, "ce-source": "/test", "ce-id": "1", "content-type": "application/json",
		},
	}
}

func headerOf(attributes map[string]string) http.Header {
	header := make(http.Header)
	for name, value := range attributes {
		header.Set(name, value)
	}
	return header
}

func (w *world) push(header map[string]string, body []byte) {
	w.t.Helper()
	m, err := ReadPush(headerOf(header), body)
	w.must(err)
	w.deliver(m)
}

func TestEveryFormOfDelivery(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.board("arena", api.BoardConfig{Operator: "sum"})
		structured := map[string]string{"content-type": "application/cloudevents+json; charset=utf-8"}
		forms := []func(player string){
			func(p string) { w.push(nil, envelope(binaryScore(p))) },
			func(p string) { w.push(nil, envelope(w.message(score("1", "arena", p, 1)))) },
			func(p string) {
				w.push(nil, envelope(Message{Data: w.message(score("1", "arena", p, 1)).Data, Attributes: structured}))
			},
			func(p string) { w.push(map[string]string{"ce-type": messagePublishedType}, envelope(binaryScore(p))) },
			func(p string) {
				w.push(structured, fmt.Appendf(nil, `{"specversion":"1.0","type":%q,"source":"//pubsub","id":"9","data":%s}`,
					messagePublishedType, envelope(binaryScore(p))))
			},
			func(p string) { w.push(binaryScore(p).Attributes, binaryScore(p).Data) },
			func(p string) { w.push(structured, w.message(score("1", "arena", p, 1)).Data) },
		}
		want := map[string]events.Number{"every form": "1"}
		for i, send := range forms {
			send(fmt.Sprint("form ", i))
			send("every form")
			want[fmt.Sprint("form ", i)] = "1"
		}
		equal(t, "letters", w.letters(), nil)
		equal(t, "scores", w.scores(api.Table{Board: "arena"}), want)
	})
}

func TestAQuotedHeaderNamesTheSameEvent(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.board("arena", api.BoardConfig{Operator: "sum"})
		quoted := binaryScore("a")
		quoted.Attributes["ce-id"] = `"m 1"`
		w.push(quoted.Attributes, quoted.Data)
		equal(t, "the same id in a body", w.submit(score("m 1", "arena", "a", 1)), []events.Outcome{events.Duplicate})
	})
}

func TestABodyThatIsNoPushIsRefused(t *testing.T) {
	for _, body := range []string{"", "[]", "{}", `{"message":{"data":"?"}}`, `{"message":{"publishTime":"noon"}}`} {
		_, err := ReadPush(nil, []byte(body))
		wantError(t, err, api.ErrInvalid)
	}
}

func TestOnlyPubSubCanVouchForAnEarlierPublication(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.board("daily", api.BoardConfig{Periods: []string{"daily"}})
		w.clock.advance(48 * time.Hour)
		claim := func(player, subscription string) Message {
			event := score("1", "daily", player, 1)
			event.Time = noon
			m := w.message(event)
			m.Subscription = "projects/p/subscriptions/" + subscription
			m.Attributes = map[string]string{
				firstPublishedName: "2026-03-04T12:00:01.000+00:00", "CloudPubSubDeadLetterSourceSubscription": "events-worker",
			}
			return m
		}
		w.push(nil, envelope(claim("stranded", "events-dead-worker")))
		w.push(nil, envelope(claim("forger", "events-worker")))
		w.push(nil, envelope(Message{
			Data: envelope(claim("wrapper", "events-dead-worker")), Attributes: map[string]string{"ce-type": messagePublishedType},
			Published: w.now(), Subscription: "events-worker",
		}))
		equal(t, "scores", w.scores(api.Table{Board: "daily", Period: "2026-03-04"}), map[string]events.Number{"stranded": "1"})
	})
}

func TestTracesReachTheLog(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		traced := func(event events.Event, trace string) Message {
			event.Traceparent = trace
			return w.message(event)
		}
		w.deliver(traced(count("1", "kills", 1), sampledTrace), traced(count("2", "kills", 1), unsampledTrace),
			traced(score("3", "nowhere", "a", 1), unsampledTrace), Message{Attributes: map[string]string{"traceparent": sampledTrace}})
		equal(t, "lines for good events", w.logs.count("event settled"), 1)
		equal(t, "the sampled one", w.logs.count("outcome=applied", sampledTrace), 1)
		equal(t, "the rejected one", w.logs.count("dead letter stored", unsampledTrace), 1)
		equal(t, "the poison", w.logs.count("dead letter stored", sampledTrace), 1)
	})
}
