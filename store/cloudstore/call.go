package cloudstore

import (
	"context"
	"time"

	"github.com/sethvargo/go-retry"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
)

const (
	// retries ride out a failed call, not an outage, which the caller should hear of soon.
	retries    = 4
	retryPause = 10 * time.Millisecond
)

type rpc[Request, Response any] func(context.Context, Request, ...grpc.CallOption) (Response, error)

// call makes one RPC, with a deadline of its own.
func call[Request, Response any](ctx context.Context, d *Driver, send rpc[Request, Response], request Request) (Response, error) {
	bounded, cancel := context.WithTimeout(ctx, d.timeout)
	defer cancel()
	response, err := send(metadata.AppendToOutgoingContext(bounded, "x-goog-request-params", d.routing), request)
	return response, classify(ctx, err)
}

// callAgain is call for an RPC that is safe to repeat. The attempts share one deadline.
func callAgain[Request, Response any](ctx context.Context, d *Driver, send rpc[Request, Response], request Request) (Response, error) {
	return call(ctx, d, func(ctx context.Context, request Request, _ ...grpc.CallOption) (Response, error) {
		backoff := retry.WithMaxRetries(retries, retry.WithFullJitter(retry.NewExponential(retryPause)))
		return retry.DoValue(ctx, backoff, func(ctx context.Context) (Response, error) {
			response, err := send(ctx, request)
			if mayPass(err) {
				err = retry.RetryableError(err)
			}
			return response, err
		})
	}, request)
}

// mayPass says whether the same call may succeed. After ABORTED, only a new transaction can.
func mayPass(err error) bool {
	code := status.Code(err)
	return code == codes.Unavailable || code == codes.DeadlineExceeded || code == codes.Internal || code == codes.ResourceExhausted
}
