package record

import (
	"bytes"
	"maps"
	"slices"

	"github.com/scorerank/scorerank/internal/codec"
	"github.com/scorerank/scorerank/leaderboard/internal/rules"
)

// Restate makes a receipt read as restated in a successor of its board, and says whether it must be stored again.
//
// A restatement holds from its generation on, so the switch changes all receipts at once. It ends
// after its last part that differs. One that a rebuild has left behind, when it was given up, is replaced here.
func Restate(rc, restated *rules.Receipt, successor rules.Incarnation) (changed bool) {
	scores := !rc.Equal(&restated.Standing) || !slices.Equal(rc.Waiting, restated.Waiting) ||
		rc.UnusedTiebreak != restated.UnusedTiebreak || !maps.Equal(rc.UnusedTiebreaks, restated.UnusedTiebreaks)
	periods := scores || !slices.Equal(rc.Periods, restated.Periods)
	var w codec.Writer
	if periods || rc.Outcome != restated.Outcome {
		w.Uint(successor.Generation())
		writeOutcome(&w, restated)
	}
	if periods {
		writeTexts(&w, restated.Periods)
	}
	if scores {
		writeScore(&w, &restated.Standing)
		writeReceiptFields(&w, restated)
	}
	changed = !bytes.Equal(rc.Restatement, w)
	rc.Restatement = w
	return changed
}

// readRestatement applies the rest of a receipt's value, or keeps it if it is for a later generation.
func readRestatement(r *codec.Reader, rc *rules.Receipt, i rules.Incarnation) error {
	if rest := r.Rest(); r.Uint() > i.Generation() {
		rc.Restatement = rest
		return nil
	}
	rc.Outcome = readOutcome(r)
	if r.More() {
		rc.Periods = readTexts(r)
	}
	if r.More() {
		rc.Memberships, rc.Idle, rc.Waiting, rc.UnusedTiebreak, rc.UnusedTiebreaks = nil, false, nil, "", nil
		readScore(r, &rc.Standing)
	}
	return readReceiptFields(r, rc, i)
}
