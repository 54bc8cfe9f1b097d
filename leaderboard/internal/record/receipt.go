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

func writeOutcome(w *codec.Writer, rc *rules.Receipt) {
	w.Len(slices.Index(storedOutcomes, rc.Outcome))
}

// readOutcome returns the empty outcome for a number that stands for none.
func readOutcome(r *codec.Reader) events.Outcome {
	if n := r.Uint(); n < uint64(len(storedOutcomes)) {
		return storedOutcomes[n]
	}
	return ""
}

// Receipt returns a receipt as it is stored under a name.
func Receipt(name string, rc *rules.Receipt) store.Record {
	const perAttribute, perPeriod = 16, 12
	w := codec.NewWriter(standingSize(&rc.Standing) + perAttribute*len(rc.Attributes) + perPeriod*len(rc.Periods))
	w.Uint(rc.Era)
	writeOutcome(&w, rc)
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
	if rc.Restatement != nil {
		w.Uint(tagRestatement)
		w = append(w, rc.Restatement...)
	}
	return store.Record{Key: store.Key{Kind: KindReceipt, Name: name}, Value: w, Shared: rc.Metadata}
}

// AnyGeneration is the incarnation for [DecodeReceipt] of a caller that needs only what no rebuild changes.
const AnyGeneration = 0

// DecodeReceipt returns a receipt as an incarnation of its board reads it, or the empty one for nil.
func DecodeReceipt(value []byte, i rules.Incarnation) (rc rules.Receipt, err error) {
	if value == nil {
		return rc, nil
	}
	r := codec.NewReader(value)
	era, outcome := r.Uint(), readOutcome(&r)
	whileBanned, repeats := r.BoolAndByte()
	rc = rules.Receipt{Era: era, Outcome: outcome, WhileBanned: whileBanned, Repeats: rules.NameNumber(repeats)}
	ReadStanding(&r, &rc.Standing)
	if count := r.Len(); count > 0 {
		rc.Attributes = make(map[string]string, count)
		for range count {
			name := r.Text()
			rc.Attributes[name] = r.Text()
		}
	}
	rc.Periods = readTexts(&r)
	if readReceiptFields(&r, &rc, i) != nil || rc.Outcome == "" {
		return rules.Receipt{}, fmt.Errorf("decoding a receipt: %w", codec.ErrCorrupt)
	}
	return rc, nil
}
