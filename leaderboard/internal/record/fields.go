package record

import (
	"maps"
	"slices"

	"github.com/scorerank/scorerank/events"
	"github.com/scorerank/scorerank/internal/codec"
	"github.com/scorerank/scorerank/leaderboard/internal/int128"
	"github.com/scorerank/scorerank/leaderboard/internal/rules"
)

// An entry or a receipt may end in optional fields, each after its tag. A board
// that uses none stores none. The numbers are part of the stored format.
const (
	tagKeys = iota + 1
	tagBaselineKeys
	tagAttempts
	tagClaim
	tagErased
	tagExtra
	tagWaiting
	tagMemberships
	tagBaselineMemberships
	tagIdle
	tagBaselineIdle
	tagIndex
	tagPublished
	tagBackfilled
	tagUnused
	tagWeight
	tagTally
	tagBaselineTally
	tagFeedLane
	tagParts
	tagBefore
	tagRestatement
)

func writeEntryFields(w *codec.Writer, e *rules.Entry) {
	if len(e.Parts) > 0 {
		w.Uint(tagParts)
		writeParts(w, e.Parts)
	}
	writeTally(w, tagTally, e.Tally)
	writeTally(w, tagBaselineTally, e.Baseline.Tally)
	writeKeys(w, tagKeys, e.Keys)
	writeKeys(w, tagBaselineKeys, e.Baseline.Keys)
	writeMemberships(w, tagMemberships, &e.Standing)
	writeMemberships(w, tagBaselineMemberships, &e.Baseline)
	if e.Attempts.Used > 0 {
		w.Uint(tagAttempts)
		w.Ints([]int64{int64(e.Attempts.Used), int64(e.Attempts.Expired), e.Attempts.Last})
	}
	if e.Attempts.Indexed {
		w.Uint(tagIndex)
		w.Text(e.Attempts.Index)
	}
	if e.Claim != "" {
		w.Uint(tagClaim)
		w.Text(e.Claim)
	}
	if e.FeedLane != 0 {
		w.Uint(tagFeedLane)
		w.Uint(uint64(e.FeedLane))
	}
	if e.Before != nil {
		w.Uint(tagBefore)
		w.Text(string(e.Before.Score))
		w.Uint(e.Before.Era)
	}
	writeMark(w, tagErased, e.Erased)
	writeMark(w, tagIdle, e.Idle)
	writeMark(w, tagBaselineIdle, e.Baseline.Idle)
}

func readEntryFields(r *codec.Reader, e *rules.Entry) error {
	for r.More() {
		switch r.Uint() {
		case tagKeys:
			e.Keys = readKeys(r)
		case tagParts:
			readParts(r, &e.Parts)
		case tagTally:
			e.Tally = readTally(r)
		case tagBaselineTally:
			e.Baseline.Tally = readTally(r)
		case tagBaselineKeys:
			e.Baseline.Keys = readKeys(r)
		case tagMemberships:
			readMemberships(r, &e.Standing)
		case tagBaselineMemberships:
			readMemberships(r, &e.Baseline)
		case tagAttempts:
			e.Attempts = rules.Attempts{Used: int32(r.Int()), Expired: int32(r.Int()), Last: r.Int()}
		case tagIndex:
			e.Attempts.Indexed, e.Attempts.Index = true, r.Text()
		case tagClaim:
			e.Claim = r.Text()
		case tagFeedLane:
			e.FeedLane = uint8(r.Uint())
		case tagBefore:
			e.Before = &rules.Told{Score: events.Number(r.Text()), Era: r.Uint()}
		case tagErased:
			e.Erased = true
		case tagIdle:
			e.Idle = true
		case tagBaselineIdle:
			e.Baseline.Idle = true
		default:
			return codec.ErrCorrupt
		}
	}
	return r.End()
}

func writeReceiptFields(w *codec.Writer, rc *rules.Receipt) {
	writeKeys(w, tagKeys, rc.Keys)
	writeMemberships(w, tagMemberships, &rc.Standing)
	if rc.Tally != nil {
		w.Uint(tagWeight)
		w.Uint(rc.Tally.Weight.Lo)
	}
	writeMark(w, tagExtra, rc.Extra)
	writeMark(w, tagIdle, rc.Idle)
	if len(rc.Waiting) > 0 {
		w.Uint(tagWaiting)
		writeTexts(w, rc.Waiting)
	}
	writeSpare(w, rc)
}

const nanosPerMilli = 1e6

// writeSpare gives the publication as its distance from the event, which nearly always takes a byte or two.
func writeSpare(w *codec.Writer, rc *rules.Receipt) {
	if rc.Published != 0 {
		writeMark(w, tagPublished, !rc.Backfill)
		writeMark(w, tagBackfilled, rc.Backfill)
		w.Int(rc.Published - rc.Time/nanosPerMilli)
	}
	if rc.UnusedTiebreak != "" || len(rc.UnusedTiebreaks) > 0 {
		w.Uint(tagUnused)
		w.Text(string(rc.UnusedTiebreak))
		w.Len(len(rc.UnusedTiebreaks))
		for _, name := range slices.Sorted(maps.Keys(rc.UnusedTiebreaks)) {
			w.Text(name)
			w.Text(string(rc.UnusedTiebreaks[name]))
		}
	}
}

func readReceiptFields(r *codec.Reader, rc *rules.Receipt, i rules.Incarnation) error {
	for r.More() {
		switch tag := r.Uint(); tag {
		case tagRestatement:
			return readRestatement(r, rc, i)
		case tagKeys:
			rc.Keys = readKeys(r)
		case tagMemberships:
			readMemberships(r, &rc.Standing)
		case tagWeight:
			rc.Tally = &rules.Tally{Weight: int128.Int{Lo: r.Uint()}}
		case tagExtra:
			rc.Extra = true
		case tagIdle:
			rc.Idle = true
		case tagWaiting:
			rc.Waiting = readTexts(r)
		case tagPublished, tagBackfilled:
			rc.Published, rc.Backfill = rc.Time/nanosPerMilli+r.Int(), tag == tagBackfilled
		case tagUnused:
			rc.UnusedTiebreak, rc.UnusedTiebreaks = events.Number(r.Text()), events.Tiebreaks{}
			for range r.Len() {
				name := r.Text()
				rc.UnusedTiebreaks[name] = events.Number(r.Text())
			}
		default:
			return codec.ErrCorrupt
		}
	}
	return r.End()
}

func writeMark(w *codec.Writer, tag uint64, set bool) {
	if set {
		w.Uint(tag)
	}
}

func writeKeys(w *codec.Writer, tag uint64, keys *rules.Keys) {
	if keys != nil && !keys.Unnamed {
		w.Uint(tag)
		for _, n := range keys.Units {
			writeUnits(w, n)
		}
	}
}

func readKeys(r *codec.Reader) *rules.Keys {
	keys := new(rules.Keys)
	for i := range keys.Units {
		keys.Units[i] = readUnits(r)
	}
	return keys
}

func writeTally(w *codec.Writer, tag uint64, t *rules.Tally) {
	if t != nil {
		w.Uint(tag)
		w.Int(t.Events)
		writeUnits(w, t.Sum)
		writeUnits(w, t.Weight)
		w.Bool(t.Short)
	}
}

func readTally(r *codec.Reader) *rules.Tally {
	return &rules.Tally{Events: r.Int(), Sum: readUnits(r), Weight: readUnits(r), Short: r.Bool()}
}

// writeUnits has a second part that is zero for a number that fits 64 bits.
func writeUnits(w *codec.Writer, n int128.Int) {
	w.Int(int64(n.Lo))
	w.Int(n.Hi - int64(n.Lo)>>63)
}

func readUnits(r *codec.Reader) int128.Int {
	n := int128.From(r.Int())
	n.Hi += r.Int()
	return n
}

func writeTexts(w *codec.Writer, texts []string) {
	w.Len(len(texts))
	for _, text := range texts {
		w.Text(text)
	}
}

func readTexts(r *codec.Reader) []string {
	texts := make([]string, r.Len())
	for i := range texts {
		texts[i] = r.Text()
	}
	return texts
}
