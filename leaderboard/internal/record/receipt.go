package record

import (
	"fmt"
	"slices"

	"github.com/scorerank/scorerank/events"
	"github.com/scorerank/scorerank/internal/codec"
	"github.com/scorerank/scorerank/leaderboard/internal/rules"
	"github.com/scorerank/scorerank/store"
)

// storedOutcomes gives each outcome its number in the stored format.
var storedOutcomes = []events.Outcome{events.Applied, events.NotBetter, events.Late, events.Voided, events.Erased, events.NoAttempts}

// Receipt returns a receipt as it is stored under a name.
func Receipt(name string, rc *rules.Receipt) store.Record {
	const perAttribute, perPeriod = 16, 12
	w := codec.NewWriter(standingSize(&rc.Standing) + perAttribute*len(rc.Attributes) + perPeriod*len(rc.Periods))
	w.Uint(rc.Era)
	w.Len(slices.Index(storedOutcomes, rc.Outcome))
	w.BoolAndByte(rc.WhileBanned, uint8(rc.Repeats))
	WriteStanding(&w, &rc.Standing)
	w.Len(len(rc.Attributes))
	names := make([]string, 0, 8) // Up to so many stay on the stack.
	for name := range rc.Attributes {
		names = append(names, name)
	}
	slices.Sort(names)
	for _, name := range names {
		w.Text(name)
		w.Text(rc.Attributes[name])
	}
	writeTexts(&w, rc.Periods)
	writeReceiptFields(&w, rc)
	return store.Record{Key: store.Key{Kind: KindReceipt, Name: name}, Value: w, Shared: rc.Metadata}
}

// DecodeReceipt returns the empty receipt for nil.
func DecodeReceipt(value []byte) (rc rules.Receipt, err error) {
	if value == nil {
		return rc, nil
	}
	r := codec.NewReader(value)
	era, outcome := r.Uint(), r.Uint()
	whileBanned, repeats := r.BoolAndByte()
	rc = rules.Receipt{Era: era, WhileBanned: whileBanned, Repeats: rules.NameNumber(repeats)}
	ReadStanding(&r, &rc.Standing)
	if count := r.Len(); count > 0 {
		rc.Attributes = make(map[string]string, count)
		for range count {
			name := r.Text()
			rc.Attributes[name] = r.Text()
		}
	}
	rc.Periods = readTexts(&r)
	if readReceiptFields(&r, &rc) != nil || outcome >= uint64(len(storedOutcomes)) {
		return rules.Receipt{}, fmt.Errorf("decoding a receipt: %w", codec.ErrCorrupt)
	}
	rc.Outcome = storedOutcomes[outcome]
	return rc, nil
}
