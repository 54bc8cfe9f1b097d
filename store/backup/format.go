package backup

import (
	"encoding/json"
	"fmt"
	"math"

	"github.com/scorerank/scorerank/store"
)

var formatKey = store.Key{Kind: "Meta", Name: "format"}

// format is what this package needs of the format record. It is zero in an empty store.
type format struct {
	Version   int       `json:"version"`
	Restoring *progress `json:"restoring,omitempty"`
}

// progress stands in the format record until a restore's last commit.
type progress struct {
	// Backup is the digest of the file.
	Backup string `json:"backup"`
	// Records is the number of its records that are stored.
	Records int64 `json:"records"`
}

// record has a version that no release reads, so even one that knows nothing of restores refuses the store.
func (p progress) record() store.Record {
	value, _ := json.Marshal(format{Version: math.MaxInt32, Restoring: &p}) // It holds only text and numbers.
	return store.Record{Key: formatKey, Value: value}
}

func readFormat(snapshot *store.Snapshot) (format, error) {
	value, err := snapshot.Get(formatKey)
	if err != nil || value == nil {
		return format{}, err
	}
	return decodeFormat(value)
}

func decodeFormat(value []byte) (f format, _ error) {
	if err := json.Unmarshal(value, &f); err != nil {
		return f, fmt.Errorf("decoding the format record: %w", err)
	}
	return f, nil
}
