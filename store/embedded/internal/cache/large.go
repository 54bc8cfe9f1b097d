package cache

import (
	"github.com/maypok86/otter/v2"

	"github.com/scorerank/scorerank/store/embedded/internal/kv"
)

const (
	largeBytes = 16 << 20
	// largeDepth is how many states of a key are kept, as Views trail the writer.
	largeDepth = 4
)

// largeValues keeps values such as a table's bucket counts, which every commit
// rewrites and every rank reads, so that readers share one copy.
type largeValues struct{ entries *otter.Cache[digest, states] }

// states are the consecutive values of one key, newest first.
type states []state

type state struct {
	head  kv.Head
	since uint64
}

func newLargeValues() largeValues {
	weigh := func(_ digest, held states) uint32 {
		size := 384 // What an entry takes beside its values.
		for _, s := range held {
			size += s.head.Size()
		}
		return uint32(size)
	}
	return largeValues{otter.Must(&otter.Options[digest, states]{MaximumWeight: largeBytes, Weigher: weigh})}
}

func (l largeValues) get(d digest) states {
	held, _ := l.entries.GetIfPresent(d)
	return held
}

// put adds a key's next state to its earlier ones.
func (l largeValues) put(d digest, earlier states, since uint64, h kv.Head) {
	l.entries.Set(d, append(states{{h, since}}, earlier[:min(len(earlier), largeDepth-1)]...))
}

func (held states) at(number uint64) (kv.Head, bool) {
	for _, s := range held {
		if s.since <= number {
			return s.head, true
		}
	}
	return kv.Head{}, false
}
