package pipeline

import (
	"context"

	"github.com/scorerank/scorerank/events"
	"github.com/scorerank/scorerank/pipeline/internal/broker"
)

// BrokerOptions says which Pub/Sub resources to use. For the topic T, they are
// the subscription T-worker, the dead-letter topic T-dead and its subscription
// T-dead-worker.
type BrokerOptions struct {
	Project string
	// Topic is a topic's id, by default scorerank-events.
	Topic string
	// Streams is the number of streams that Pull opens, by default 4.
	Streams int
	// Push says that the workers are pushed to. Events are then published without
	// ordering keys, and the emulator's subscription is unordered.
	Push bool
	// PushEndpoint is the URL to which the emulator's subscriptions push. It implies Push.
	PushEndpoint string
}

// Broker is a connection to Pub/Sub.
type Broker struct{ broker *broker.Broker }

// Connect connects to Pub/Sub. If PUBSUB_EMULATOR_HOST is set, it creates the
// topics and subscriptions that are missing. On Google Cloud it creates nothing,
// so it needs only the rights to publish or to subscribe.
func Connect(ctx context.Context, options BrokerOptions) (*Broker, error) {
	b, err := broker.Connect(ctx, broker.Options(options))
	if err != nil {
		return nil, err
	}
	return &Broker{b}, nil
}

// Close sends what is still queued, and disconnects.
func (b *Broker) Close() error { return b.broker.Close() }

// Announcer returns an [Options.Announce] that publishes to a topic. On the
// emulator it creates the topic.
func (b *Broker) Announcer(topic string) func(context.Context, events.Event) error {
	announce := b.broker.Announcer(topic)
	return func(ctx context.Context, event events.Event) error {
		ctx, cancel := context.WithTimeout(ctx, announceTimeout)
		defer cancel()
		return announce(ctx, event)
	}
}
