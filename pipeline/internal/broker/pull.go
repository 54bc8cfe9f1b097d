package broker

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"cloud.google.com/go/pubsub/v2"
	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/scorerank/scorerank/pipeline/internal/intake"
	"github.com/scorerank/scorerank/pipeline/internal/message"
)

const (
	// pullGrace leaves half of Cloud Run's ten seconds for the rest of a shutdown.
	pullGrace = 5 * time.Second
	// pullLease is how long the messages of a worker that died wait for another.
	pullLease = 10 * time.Second
	// pullWindow lets a stream fill the next batches while one commits.
	pullWindow = 4000
)

// Receiver takes a pulled message, and calls answer once: with nil if the message
// may be acknowledged. It only queues, as the messages of one ordering key are
// handed over one at a time.
type Receiver func(ctx context.Context, m message.Message, answer func(error))

// Pull hands over the messages of both subscriptions until ctx ends or one of
// them proves unusable.
func (b *Broker) Pull(ctx context.Context, logger *slog.Logger, receive Receiver) error {
	group, ctx := errgroup.WithContext(ctx)
	for topic, streams := range map[string]int{b.topic: b.streams, b.topic + message.DeadSuffix: 1} {
		group.Go(func() error { return pull(ctx, logger, b.subscriber(topic+message.WorkerSuffix, streams), receive) })
	}
	return group.Wait()
}

func (b *Broker) subscriber(subscription string, streams int) *pubsub.Subscriber {
	subscriber := b.client.Subscriber(subscription)
	subscriber.ReceiveSettings.NumGoroutines = streams
	subscriber.ReceiveSettings.MaxOutstandingMessages = pullWindow
	subscriber.ReceiveSettings.MaxOutstandingBytes = intake.MaxBytes / intake.PullShare
	subscriber.ReceiveSettings.MaxDurationPerAckExtension = pullLease
	return subscriber
}

// pull opens the streams again after any failure that needs no person.
func pull(ctx context.Context, logger *slog.Logger, subscriber *pubsub.Subscriber, receive Receiver) error {
	for {
		err := stream(ctx, subscriber, receive)
		if ctx.Err() != nil {
			return nil
		}
		switch status.Code(err) {
		case codes.NotFound, codes.PermissionDenied, codes.Unauthenticated, codes.InvalidArgument, codes.FailedPrecondition:
			return fmt.Errorf("pulling from the subscription %s: %w", subscriber.ID(), err)
		}
		logger.Error("pulling failed, and starts again", "subscription", subscriber.ID(), "error", err)
		select {
		case <-time.After(time.Second):
		case <-ctx.Done():
			return nil
		}
	}
}

func stream(ctx context.Context, subscriber *pubsub.Subscriber, receive Receiver) error {
	queue := func(ctx context.Context, received *pubsub.Message) {
		if ctx.Err() != nil {
			received.Nack()
			return
		}
		m := message.Message{ID: received.ID, Data: received.Data, Attributes: received.Attributes, Published: received.PublishTime, Subscription: subscriber.ID()}
		receive(ctx, m, func(err error) {
			if err != nil {
				received.Nack()
			} else {
				received.Ack()
			}
		})
	}
	ended := make(chan error, 1)
	go func() { ended <- subscriber.Receive(ctx, queue) }()
	select {
	case err := <-ended:
		return err
	case <-ctx.Done():
	}
	select {
	case <-ended:
	case <-time.After(pullGrace):
	}
	return ctx.Err()
}
