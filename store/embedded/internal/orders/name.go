package orders

import (
	"math"
	"strings"

	"github.com/scorerank/scorerank/store/embedded/internal/kv"
)

// A packed name is the length of the order's end that begins it, the length of the
// order's start that ends it, and what lies between.

func appendPacked(b []byte, order, name string) []byte {
	tail := kv.Overlap(order, name)
	rest := name[tail:]
	if len(rest) <= math.MaxUint8 && strings.HasPrefix(order, rest) {
		return append(b, byte(tail), byte(len(rest)))
	}
	return append(append(b, byte(tail), 0), rest...)
}

func appendUnpacked(b, order, packed []byte) []byte {
	return append(append(append(b, order[len(order)-int(packed[0]):]...), packed[2:]...), order[:packed[1]]...)
}
