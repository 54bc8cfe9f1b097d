package rules

// Incarnation tells a board from earlier ones of the same name, and from its own successors. Zero is none.
type Incarnation uint64

// Origin is a board's first incarnation. It names the board through all its rebuilds.
type Origin uint64

const (
	// originBits are the low bits of an incarnation. They fill five bytes of a varint.
	originBits = 35
	// MaxGeneration is the last that sorts after all earlier ones as a varint. A job that goes
	// through a player's boards in order relies on that, to come to the successor after a switch.
	MaxGeneration = 255
)

// Origin returns the first incarnation of the same board.
func (i Incarnation) Origin() Origin { return Origin(i & (1<<originBits - 1)) }

// Generation is zero for a board's first incarnation, and higher for each successor.
func (i Incarnation) Generation() uint64 { return uint64(i >> originBits) }

// Next returns the incarnation of the same board's next generation.
func (i Incarnation) Next() Incarnation { return i + 1<<originBits }
