package record

import (
	"fmt"
	"maps"
	"slices"

	"github.com/scorerank/scorerank/events"
	"github.com/scorerank/scorerank/internal/codec"
	"github.com/scorerank/scorerank/leaderboard/internal/rules"
	"github.com/scorerank/scorerank/store"
)

// storedOutcomes gives each outcome its number in the stored format.
var storedOutcomes = []events.Outcome{events.Applied, events.NotBetter, events.Late, events.Voided, events.Erased}

// Receipt returns a receipt as it is stored under a name.
func Receipt(name string, rc *rules.Receipt) store.Record {
	w := codec.NewWriter(standingSize(&rc.Standing))
	w.Uint(rc.Era)
	w.Len(slices.Index(storedOutcomes, rc.Outcome))
	w.Bool(rc.WhileBanned)
	WriteStanding(&w, &rc.Standing)
	w.Len(len(rc.Attributes))
	if len(rc.Attributes) > 0 {
		for _, name := range slices.Sorted(maps.Keys(rc.Attributes)) {
			w.Text(name)
			w.Text(rc.Attributes[name])
		}
	}
	w.Len(len(rc.Periods))
	for _, id := range rc.Periods {
		w.Text(id)
	}
	return store.Record{Key: store.Key{Kind: KindReceipt, Name: name}, Value: w}
}

// DecodeReceipt returns the empty receipt for nil.
func DecodeReceipt(value []byte) (rc rules.Receipt, err error) {
	if value == nil {
		return rc, nil
	}
	r := codec.NewReader(value)
	era, outcome := r.Uint(), r.Uint()
	rc = rules.Receipt{Era: era, WhileBanned: r.Bool()}
	ReadStanding(&r, &rc.Standing)
	if count := r.Len(); count > 0 {
		rc.Attributes = make(map[string]string, count)
		for range count {
			name := r.Text()
			rc.Attributes[name] = r.Text()
		}
	}
	rc.Periods = make([]string, r.Len())
	for i := range rc.Periods {
		rc.Periods[i] = r.Text()
	}
	if r.End() != nil || outcome >= uint64(len(storedOutcomes)) {
		return rules.Receipt{}, fmt.Errorf("decoding a receipt: %w", codec.ErrCorrupt)
	}
	rc.Outcome = storedOutcomes[outcome]
	return rc, nil
}
