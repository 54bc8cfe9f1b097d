package cloudstore

import (
	pb "cloud.google.com/go/datastore/apiv1/datastorepb"

	"github.com/scorerank/scorerank/store"
)

// byOrder is a range and a sort on one property, which its built-in index serves.
func byOrder(kind store.Kind, orders store.Range, direction store.Direction) *pb.Query {
	filters := between(orderProperty, orders, store.MaxIndexed, func(order string) *pb.Value { return blob([]byte(order)) })
	return newQuery(kind, filters, orderProperty, direction)
}

// onlyOrders is a projection, which the index answers without the entities.
func onlyOrders(kind store.Kind, orders store.Range, direction store.Direction) *pb.Query {
	query := byOrder(kind, orders, direction)
	query.Projection = []*pb.Projection{{Property: &pb.PropertyReference{Name: orderProperty}}}
	return query
}

// byName is equalities and a range of keys, which Datastore merges from the
// built-in index of the tokens.
func (d *Driver) byName(kind store.Kind, tokens []string, names store.Range) *pb.Query {
	filters := between(keyProperty, names, store.MaxName, func(name string) *pb.Value {
		return &pb.Value{ValueType: &pb.Value_KeyValue{KeyValue: d.encodeKey(store.Key{Kind: kind, Name: name})}}
	})
	for _, token := range tokens {
		filters = append(filters, compare(tokensProperty, pb.PropertyFilter_EQUAL, text(token)))
	}
	return newQuery(kind, filters, keyProperty, store.Forward)
}

// between returns the filters for a range of strings that are never over
// longest. Datastore refuses a longer bound, but nothing lies between such a
// bound and its beginning, so that serves with the other comparison.
func between(property string, r store.Range, longest int, value func(string) *pb.Value) (filters []*pb.Filter) {
	if len(r.Start) > longest {
		filters = append(filters, compare(property, pb.PropertyFilter_GREATER_THAN, value(r.Start[:longest])))
	} else if r.Start != "" {
		filters = append(filters, compare(property, pb.PropertyFilter_GREATER_THAN_OR_EQUAL, value(r.Start)))
	}
	if len(r.End) > longest {
		filters = append(filters, compare(property, pb.PropertyFilter_LESS_THAN_OR_EQUAL, value(r.End[:longest])))
	} else if r.End != "" {
		filters = append(filters, compare(property, pb.PropertyFilter_LESS_THAN, value(r.End)))
	}
	return filters
}

func compare(property string, op pb.PropertyFilter_Operator, value *pb.Value) *pb.Filter {
	filter := &pb.PropertyFilter{Property: &pb.PropertyReference{Name: property}, Op: op, Value: value}
	return &pb.Filter{FilterType: &pb.Filter_PropertyFilter{PropertyFilter: filter}}
}

func newQuery(kind store.Kind, filters []*pb.Filter, sort string, direction store.Direction) *pb.Query {
	order := &pb.PropertyOrder{Property: &pb.PropertyReference{Name: sort}, Direction: pb.PropertyOrder_ASCENDING}
	if direction == store.Backward {
		order.Direction = pb.PropertyOrder_DESCENDING
	}
	query := &pb.Query{Kind: []*pb.KindExpression{{Name: string(kind)}}, Order: []*pb.PropertyOrder{order}}
	if len(filters) > 0 {
		all := &pb.CompositeFilter{Op: pb.CompositeFilter_AND, Filters: filters}
		query.Filter = &pb.Filter{FilterType: &pb.Filter_CompositeFilter{CompositeFilter: all}}
	}
	return query
}
