package functions

import (
	"strings"
	"testing"
)

const ranked = "POST /v1/events?wait=true&ranks=true"

func TestResultsSayWhereThePlayerStood(t *testing.T) {
	each(t, Options{}, func(t *testing.T, w *world) {
		first := w.do(ranked, list(score("1", "a", "50"), score("2", "b", "40"), score("3", "c", "30"))).is(200, `"rank":3`)
		if strings.Contains(first.body, "previous") {
			t.Errorf("first scores have a past: %s", first.body)
		}
		w.do(ranked, list(score("4", "c", "25"), score("5", "c", "1001"))).is(200,
			`{"id":"4","outcome":"applied","score":55,"rank":1,"previous_score":30,"previous_rank":3}`, `1000"}`)
		w.apply(score("6", "d", "0"))
		w.do(ranked, score("7", "d", "1")).is(200, `"previous_score":0,"previous_rank":4`)
	})
}
