package lanes

import "github.com/scorerank/scorerank/events"

// spread lists the distinct targets of a batch.
type spread struct {
	list   []Target
	routes []*route
	// of is each event's position in the list. It is nil if there is only one.
	of []int32
}

func (ts *spread) position(event int) int {
	if ts.of == nil {
		return 0
	}
	return int(ts.of[event])
}

func (rs *Routes) spread(batch []events.Delivery) spread {
	first, _ := targetOf(batch[0].Data)
	ts := spread{list: []Target{first}, routes: []*route{rs.get(first)}}
	var positions map[Target]int32
	for i := 1; i < len(batch); i++ {
		to, _ := targetOf(batch[i].Data)
		if to == first {
			continue
		}
		if positions == nil {
			positions, ts.of = make(map[Target]int32), make([]int32, len(batch))
		}
		if _, seen := positions[to]; !seen {
			positions[to] = int32(len(ts.list))
			ts.list, ts.routes = append(ts.list, to), append(ts.routes, rs.get(to))
		}
		ts.of[i] = positions[to]
	}
	return ts
}
