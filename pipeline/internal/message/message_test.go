package message

import (
	"errors"
	"net/http"
	"testing"

	pb "cloud.google.com/go/datastore/apiv1/datastorepb"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	"github.com/scorerank/scorerank/api"
	"github.com/scorerank/scorerank/events"
)

func named(kind, name string) *pb.Key_PathElement {
	return &pb.Key_PathElement{Kind: kind, IdType: &pb.Key_PathElement_Name{Name: name}}
}

func TestDocumentIDs(t *testing.T) {
	seven := &pb.Key_PathElement{Kind: "Member", IdType: &pb.Key_PathElement_Id{Id: 7}}
	for want, key := range map[string]*pb.Key{
		"a/b":                  {Path: []*pb.Key_PathElement{named("Guild", "a/b")}},
		"7":                    {Path: []*pb.Key_PathElement{seven}},
		"eu:7":                 {Path: []*pb.Key_PathElement{seven}, PartitionId: &pb.PartitionId{NamespaceId: "eu"}},
		"Guild/a%2Fb/Member/7": {Path: []*pb.Key_PathElement{named("Guild", "a/b"), seven}},
	} {
		if got := documentID(key); got != want {
			t.Errorf("got the id %q, want %q", got, want)
		}
	}
}

func FuzzReadingAMessage(f *testing.F) {
	entity, _ := proto.Marshal(&pb.EntityResult{Entity: &pb.Entity{Key: &pb.Key{Path: []*pb.Key_PathElement{named("Guild", "g")}}}})
	f.Add("", []byte(`{"message":{"data":"e30=","attributes":{"ce-specversion":"1.0"}}}`))
	f.Add(events.TypeScore, []byte(`{"board":"arena","player":"a","score":1}`))
	f.Add(entityTypePrefix+"written", protowire.AppendBytes(protowire.AppendTag(nil, valueField, protowire.BytesType), entity))
	f.Fuzz(func(t *testing.T, eventType string, body []byte) {
		m, err := ReadPush(http.Header{"Ce-Type": {eventType}}, body)
		if err != nil {
			if !errors.Is(err, api.ErrInvalid) {
				t.Errorf("got %v", err)
			}
			return
		}
		if event, err := m.event(); err == nil && event.Validate() != nil {
			t.Errorf("decoded the invalid %+v", event)
		}
		if change, err := readEntityChange(&m); err == nil && documentID(change.entity.GetEntity().GetKey()) == "" {
			t.Errorf("the %s has no id", change.kind())
		}
		if len(ClaimedPlayer(m.Data)) > events.MaxText {
			t.Error("the player's id is too long")
		}
	})
}
