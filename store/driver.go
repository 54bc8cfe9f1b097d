package store

import "context"

// Driver is what a storage engine implements. Arguments arrive checked: ranges
// are not empty, limits are positive and sizes are within the package's limits.
type Driver interface {
	// View calls read with one consistent snapshot that holds every commit
	// which returned before the call.
	View(ctx context.Context, read func(Reader) error) error
	// Update calls decide once, and commits the writes that it returns: all or
	// none, durably, and serializably with what it read. No key is written
	// twice. When there is nothing to write, success still means that what was
	// read is durable. An error from decide is returned as it is.
	Update(ctx context.Context, decide func(Reader) ([]Write, error)) error
	// BucketSize is the number of records that are cheap to Count at once.
	BucketSize() int
	Close() error
}

// Reader reads one snapshot, for one goroutine, until its View or Update
// returns. It may also be a [FarReader], a [RemoteReader], a [Skipper] or a [Reclaimer].
type Reader interface {
	// Get returns the value of each key, or nil. Keys may repeat.
	Get(keys []Key) ([][]byte, error)
	// Scan returns the first records by order, or the last ones, backwards.
	Scan(kind Kind, orders Range, direction Direction, limit int) ([]Row, error)
	// Orders is a forward Scan that reads only the index.
	Orders(kind Kind, orders Range, limit int) ([]string, error)
	// Count returns the number of records whose order is in the range.
	Count(kind Kind, orders Range) (int64, error)
	// Match returns the first records by name that have every token. With no
	// tokens, every record matches.
	Match(kind Kind, tokens []string, names Range, limit int) ([]Row, error)
	// Records returns the first records by name, whole, with their tokens in any order.
	Records(kind Kind, names Range, limit int) ([]Record, error)
}

// Skipper is a Reader that can pass over orders without fetching them.
type Skipper interface {
	// OrdersAt is [Snapshot.OrdersAt].
	OrdersAt(kind Kind, orders Range, position, limit int) ([]string, error)
}

// OrdersAt is [Skipper.OrdersAt] on any Reader.
func OrdersAt(reader Reader, kind Kind, orders Range, position, limit int) ([]string, error) {
	if skipper, skips := reader.(Skipper); skips {
		return skipper.OrdersAt(kind, orders, position, limit)
	}
	if position >= 0 {
		found, err := reader.Orders(kind, orders, position+limit)
		return found[min(position, len(found)):], err
	}
	rows, err := reader.Scan(kind, orders, Backward, -position)
	if err != nil || len(rows) < -position {
		return nil, err
	}
	found := make([]string, min(limit, len(rows)))
	for i := range found {
		found[i] = rows[len(rows)-1-i].Order
	}
	return found, nil
}

// Direction is the way in which a scan walks.
type Direction bool

// The two directions.
const (
	Forward  Direction = false
	Backward Direction = true
)

// Write replaces a record, or deletes it when Value is nil.
type Write = Record
