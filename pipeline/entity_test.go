package pipeline

import (
	"fmt"
	"net/url"
	"testing"

	pb "cloud.google.com/go/datastore/apiv1/datastorepb"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/scorerank/scorerank/events"
	"github.com/scorerank/scorerank/indexing"
	"github.com/scorerank/scorerank/pipeline/internal/message"
)

func text(s string) *pb.Value { return &pb.Value{ValueType: &pb.Value_StringValue{StringValue: s}} }

func named(kind, name string) *pb.Key_PathElement {
	return &pb.Key_PathElement{Kind: kind, IdType: &pb.Key_PathElement_Name{Name: name}}
}

func guild(id string, version int64, name string) *pb.EntityResult {
	return &pb.EntityResult{Version: version, Entity: &pb.Entity{
		Key:        &pb.Key{Path: []*pb.Key_PathElement{named("Guild", id)}},
		Properties: map[string]*pb.Value{"name": text(name), "password": text("secret")},
	}}
}

// entityData encodes an EntityEventData.
func entityData(value, oldValue *pb.EntityResult) (data []byte) {
	for i, entity := range []*pb.EntityResult{value, oldValue} {
		if entity != nil {
			encoded, _ := proto.Marshal(entity)
			data = protowire.AppendBytes(protowire.AppendTag(data, protowire.Number(i+1), protowire.BytesType), encoded)
		}
	}
	return data
}

func entityAttributes(id string) map[string]string {
	return map[string]string{
		"ce-specversion": "1.0", "ce-type": "google.cloud.datastore.entity.v1.written.withAuthContext", "ce-id": id,
		"ce-source": "//firestore.googleapis.com/projects/p/databases/(default)", "content-type": "application/protobuf",
	}
}

func (w *world) trigger(id string, data []byte) {
	w.t.Helper()
	w.push(entityAttributes(id), data)
}

func (w *world) collection(name string, schema indexing.Schema) {
	w.t.Helper()
	_, err := w.Collections.PutCollection(w.ctx, name, schema)
	w.must(err)
}

// documents returns the fields of each document, as text.
func (w *world) documents(collection string) map[string]string {
	w.t.Helper()
	found := make(map[string]string)
	for query := (url.Values{"limit": {"100"}}); ; {
		page, err := w.Collections.Search(w.ctx, collection, query)
		w.must(err)
		for _, hit := range page.Hits {
			found[hit.ID] = fmt.Sprintf("%s", hit.Fields)
		}
		if query.Set("cursor", page.Next); page.Next == "" {
			return found
		}
	}
}

func TestEntityEventsFeedCollections(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.collection("names", indexing.Schema{Kind: "Guild", Fields: map[string]indexing.Field{"name": {Type: indexing.Keyword}}})
		w.collection("facts", indexing.Schema{Kind: "Guild", Fields: map[string]indexing.Field{
			"size": {Type: indexing.Number}, "open": {Type: indexing.Boolean}, "since": {Type: indexing.Time}, "tags": {Type: indexing.Keyword},
		}})
		owls := guild("g1", 20, "Owls")
		properties := owls.Entity.Properties
		properties["size"] = &pb.Value{ValueType: &pb.Value_IntegerValue{IntegerValue: 1<<60 + 1}}
		properties["open"] = &pb.Value{ValueType: &pb.Value_BooleanValue{BooleanValue: true}}
		properties["since"] = &pb.Value{ValueType: &pb.Value_TimestampValue{TimestampValue: timestamppb.New(noon)}}
		properties["tags"] = &pb.Value{ValueType: &pb.Value_ArrayValue{ArrayValue: &pb.ArrayValue{Values: []*pb.Value{text("a"), text("b")}}}}
		// Each entity's later change comes first.
		w.trigger("2", entityData(owls, guild("g1", 10, "Old")))
		w.trigger("1", entityData(guild("g1", 10, "Old"), nil))
		w.trigger("4", entityData(nil, guild("g2", 30, "Gone")))
		w.trigger("3", entityData(guild("g2", 30, "Gone"), nil))
		w.trigger("6", entityData(guild("g3", 50, "Back"), nil))
		w.trigger("5", entityData(nil, guild("g3", 40, "Away")))
		equal(t, "letters", w.letters(), nil)
		equal(t, "names", w.documents("names"), map[string]string{"g1": `map[name:"Owls"]`, "g3": `map[name:"Back"]`})
		equal(t, "facts", w.documents("facts")["g1"], `map[open:true since:"2026-03-04T12:00:00Z" size:1152921504606846977 tags:["a","b"]]`)
		w.verify()
	})
}

func TestEntityEventsThatFitNowhereAreKept(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.trigger("1", []byte{0x0a, 0xff})
		wantText(t, w.letters()[0].Reason, "malformed entity event")
		w.must(w.Letters.Discard(w.ctx, w.letters()[0].ID))

		own := guild("id", 1, "")
		own.Entity.Key.Path[0].Kind, own.Entity.Properties["expires"] = message.LetterKind, text("")
		w.trigger("2", entityData(own, nil))
		equal(t, "letters about letters", w.letters(), nil)

		w.trigger("3", entityData(guild("g1", 1, "Owls"), nil))
		kept := w.letters()[0]
		wantText(t, kept.Reason, `kind "Guild"`)
		w.collection("names", indexing.Schema{Kind: "Guild", Fields: map[string]indexing.Field{"name": {Type: indexing.Keyword}}})
		result, err := w.RetryLetter(w.ctx, kept.ID)
		w.must(err)
		equal(t, "the retry", result.Outcome, events.Applied)
	})
}
