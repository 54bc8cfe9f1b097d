package orders

import (
	"math"
	"strings"
)

// A name mostly repeats parts of its order: an entry's is the order's end and then its
// start. So a packed name is the lengths of those two parts, and what lies between.

func appendPacked(b []byte, order, name string) []byte {
	tail := min(len(order), len(name), math.MaxUint8)
	for tail > 0 && (order[len(order)-tail] != name[0] || order[len(order)-tail:] != name[:tail]) {
		tail--
	}
	rest := name[tail:]
	if len(rest) <= math.MaxUint8 && strings.HasPrefix(order, rest) {
		return append(b, byte(tail), byte(len(rest)))
	}
	return append(append(b, byte(tail), 0), rest...)
}

func appendUnpacked(b, order, packed []byte) []byte {
	return append(append(append(b, order[len(order)-int(packed[0]):]...), packed[2:]...), order[:packed[1]]...)
}
