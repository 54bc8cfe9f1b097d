// Package message reads what Pub/Sub and Eventarc deliver, in each of its forms,
// and turns it into events.
package message

import (
	"cmp"
	"maps"
	"strings"
	"time"
)

const (
	// WorkerSuffix ends the id of the workers' subscription to a topic.
	WorkerSuffix = "-worker"
	// DeadSuffix ends the id of a topic's dead-letter topic.
	DeadSuffix = "-dead"

	structuredPrefix   = "application/cloudevents"
	deadLetterPrefix   = "CloudPubSubDeadLetter"
	firstPublishedName = deadLetterPrefix + "SourceTopicPublishTime"
)

// Message is one delivery from Pub/Sub or Eventarc. It holds a CloudEvent in the
// Pub/Sub binding: in ce- attributes and the data, or all in the data as JSON.
type Message struct {
	ID         string
	Data       []byte
	Attributes map[string]string
	// Published is when the broker accepted the message. Zero means now.
	Published time.Time
	// Subscription is the id or full name of the subscription that delivered it, if any.
	Subscription string
}

func hasPrefixFold(text, prefix string) bool {
	return len(text) >= len(prefix) && strings.EqualFold(text[:len(prefix)], prefix)
}

// FirstPublished returns when the message reached the events topic. Any
// publisher can set a dead letter's attributes, so they are believed only on
// the dead-letter subscription, whose topic only Pub/Sub itself writes to.
func (m *Message) FirstPublished(now time.Time) time.Time {
	published := m.Published
	if published.IsZero() {
		published = now
	}
	if strings.HasSuffix(m.Subscription, DeadSuffix+WorkerSuffix) {
		first, err := time.Parse(time.RFC3339, m.Attributes[firstPublishedName])
		if err == nil && first.Before(published) {
			return first.UTC()
		}
	}
	return published.UTC()
}

// SentAttributes returns the attributes without those that Pub/Sub and its
// clients add, which differ from one copy of a message to the next.
func (m *Message) SentAttributes() map[string]string {
	sent := maps.Clone(m.Attributes)
	maps.DeleteFunc(sent, func(name, _ string) bool {
		return strings.HasPrefix(name, deadLetterPrefix) || strings.HasPrefix(name, "googclient_")
	})
	return sent
}

func (m *Message) contentType() string {
	return cmp.Or(m.Attributes["content-type"], m.Attributes["Content-Type"])
}

// attribute returns a CloudEvents attribute of a message in binary mode.
func (m *Message) attribute(name string) string {
	if name == "datacontenttype" {
		return cmp.Or(m.Attributes["ce-datacontenttype"], m.contentType())
	}
	return m.Attributes["ce-"+name]
}

func (m *Message) binary() bool {
	return (m.attribute("specversion") != "" || m.attribute("type") != "") && !hasPrefixFold(m.contentType(), structuredPrefix)
}

// Traceparent returns the trace context that the transport carried. Google's
// clients use the last name when their tracing is on.
func (m *Message) Traceparent() string {
	return cmp.Or(m.Attributes["ce-traceparent"], m.Attributes["traceparent"], m.Attributes["googclient_traceparent"])
}
