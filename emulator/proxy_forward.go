package emulator

import (
	"context"
	"path"

	pb "cloud.google.com/go/datastore/apiv1/datastorepb"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/known/wrapperspb"
)

// MaxResults is the number of results in one answer of a [Proxy]. A lookup's
// other keys are deferred, and a longer query is NOT_FINISHED.
const MaxResults = 300

// maxSkipped is how much of a query's offset one call passes over.
const maxSkipped = 1000

func (p *Proxy) forward(ctx context.Context, method string, request, response proto.Message) error {
	switch request := request.(type) {
	case *pb.LookupRequest:
		if len(request.Keys) > MaxResults {
			shorter, answer := proto.CloneOf(request), response.(*pb.LookupResponse)
			shorter.Keys = shorter.Keys[:MaxResults]
			err := p.emulator.Invoke(ctx, method, shorter, answer)
			answer.Deferred = append(answer.Deferred, request.Keys[MaxResults:]...)
			return err
		}
	case *pb.RunQueryRequest:
		if request.GetQuery().GetOffset() > maxSkipped {
			return p.skip(ctx, method, request, response.(*pb.RunQueryResponse))
		}
		if query := request.GetQuery(); query != nil && (query.Limit == nil || query.Limit.Value > MaxResults) {
			shorter, answer := proto.CloneOf(request), response.(*pb.RunQueryResponse)
			shorter.GetQuery().Limit = wrapperspb.Int32(MaxResults)
			err := p.emulator.Invoke(ctx, method, shorter, answer)
			if len(answer.GetBatch().GetEntityResults()) == MaxResults {
				answer.Batch.MoreResults = pb.QueryResultBatch_NOT_FINISHED
			}
			return err
		}
	}
	return p.emulator.Invoke(ctx, method, request, response)
}

// skip answers with no results, and a cursor after the last that it passed over.
func (p *Proxy) skip(ctx context.Context, method string, request *pb.RunQueryRequest, answer *pb.RunQueryResponse) error {
	shorter := proto.CloneOf(request)
	shorter.GetQuery().Offset, shorter.GetQuery().Limit = maxSkipped-1, wrapperspb.Int32(1)
	err := p.emulator.Invoke(ctx, method, shorter, answer)
	if batch := answer.GetBatch(); len(batch.GetEntityResults()) == 1 {
		batch.EntityResults, batch.SkippedResults, batch.SkippedCursor = nil, maxSkipped, batch.EndCursor
		batch.MoreResults = pb.QueryResultBatch_NOT_FINISHED
	}
	return err
}

// serve answers any method of Datastore that arrives over the network.
func (p *Proxy) serve(_ any, stream grpc.ServerStream) error {
	name, _ := grpc.MethodFromServerStream(stream)
	service := pb.File_google_datastore_v1_datastore_proto.Services().ByName("Datastore")
	method := service.Methods().ByName(protoreflect.Name(path.Base(name)))
	if method == nil {
		return status.Errorf(codes.Unimplemented, "Datastore has no method %s", name)
	}
	request, response := newMessage(method.Input()), newMessage(method.Output())
	if err := stream.RecvMsg(request); err != nil {
		return err
	}
	if err := p.Invoke(stream.Context(), name, request, response); err != nil {
		return err
	}
	return stream.SendMsg(response)
}

func newMessage(descriptor protoreflect.MessageDescriptor) proto.Message {
	registered, _ := protoregistry.GlobalTypes.FindMessageByName(descriptor.FullName()) // Importing pb registers them all.
	return registered.New().Interface()
}
