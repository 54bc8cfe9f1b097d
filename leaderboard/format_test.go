package leaderboard_test

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/scorerank/scorerank/api"
	"github.com/scorerank/scorerank/events"
	"github.com/scorerank/scorerank/leaderboard/internal/record"
	"github.com/scorerank/scorerank/leaderboard/internal/rules"
	"github.com/scorerank/scorerank/store"
	"github.com/scorerank/scorerank/store/storetest"
)

// The fixture is a whole store as format version 1 wrote it. Every later release
// must read it, so it is never written again: a new version adds its own.
const fixtureV1 = "testdata/format-v1.jsonl"

// fixtureRecord is a line of a fixture. Names and orders are not text.
type fixtureRecord struct {
	Kind   store.Kind `json:"kind"`
	Name   []byte     `json:"name"`
	Order  []byte     `json:"order,omitempty"`
	Tokens []string   `json:"tokens,omitempty"`
	Value  []byte     `json:"value"`
}

// fixtureEvents are the same each time that a new world makes them.
func fixtureEvents(w *world) []events.Delivery {
	ada := events.Score{
		Player: "A", Score: "1.25", Tiebreak: "3", Name: "Ada",
		Attributes: map[string]string{"country": "PL"}, Metadata: []byte(`{"car":7}`),
	}
	return append(w.scores("A 8/1, B 7/2, C 7/2, D -5/0, E 4/0, banned 6/0, erased 2/0, removed 3/0, D 900/0"), w.event(ada))
}

func loadFixture(t *testing.T, driver store.Driver, path string) *world {
	content, err := os.ReadFile(path)
	must(t, err)
	var writes []store.Write
	for line := range strings.Lines(string(content)) {
		var r fixtureRecord
		must(t, json.Unmarshal([]byte(line), &r))
		writes = append(writes, store.Write{Key: store.Key{Kind: r.Kind, Name: string(r.Name)}, Order: string(r.Order), Tokens: r.Tokens, Value: r.Value})
	}
	must(t, driver.Update(ctx, store.UpdateOptions{}, func(store.Reader) ([]store.Write, error) { return writes, nil }))
	return newWorld(t, storetest.Open(t, driver))
}

func TestFormatVersion1IsStillRead(t *testing.T) {
	storetest.Each(t, func(t *testing.T, b storetest.Backend) {
		w := loadFixture(t, b.Driver(t), fixtureV1)
		batch, monza := fixtureEvents(w), api.Table{Board: "laps.monza"}
		w.advance(49 * time.Hour)
		w.expectSound()
		for _, period := range []string{"all", "2026-12-23", "cup"} {
			w.expect(during(period), "1 A 9.25/4, 2 B 7/2, 2 C 7/2, 4 E 4/0, 5 D -5/0")
		}
		equal(t, "a segment", w.export(api.Table{Board: "arena", Segment: "country:PL"}), []api.Entry{
			{Rank: 1, Player: "A", Name: "Ada", Score: "1.25", Tiebreak: "3", Time: batch[9].Time, Metadata: []byte(`{"car":7}`)},
		})
		w.expect(monza, "1 D -5, 2 E 4, 3 C 7, 3 B 7, 4 A 8")
		w.expectPeriods("all open 0, cup open 0, 2026-12-25 open 0, 2026-12-23 sealed 5")
		equal(t, "the boards", w.boardNames(), []string{"arena", "laps.*", "laps.monza"})
		equal(t, "the search", w.search("Bo", arena), []api.PlayerHit{{Player: "B", Name: "Bo", Rank: 2, Score: "7"}})
		equal(t, "a history", w.outcomes("D"), []events.Outcome{events.Voided, events.Applied})
		equal(t, "redeliveries", w.send(batch[0], batch[6], batch[7], batch[8]), "duplicate erased duplicate duplicate")

		log, err := w.Actions(ctx, "", "", 0)
		must(t, err)
		equal(t, "the log's length, and whether the erasure is done", fmt.Sprint(len(log.Actions), log.Actions[0].Done), "5 false")
		w.finish(log.Actions[0], nil)
		w.finish(w.Unban(ctx, "banned"))
		w.finish(w.Void(ctx, voidOf(batch[9])))
		w.play("E 10/1")
		w.expect(arena, "1 E 14/1, 2 A 8/1, 3 B 7/2, 3 C 7/2, 5 banned 6/0, 6 D -5/0")

		faster := w.event(events.Score{Board: monza.Board, Player: "D", Score: "-9"})
		w.send(faster)
		w.finish(w.Void(ctx, voidOf(faster)))
		w.expect(monza, "1 D -5, 2 E 4, 3 C 7, 3 B 7, 4 A 8")
		w.expectSound()
	})
}

func TestOldEntriesAndReceiptsAreWrittenBackAsTheSameBytes(t *testing.T) {
	for _, path := range []string{fixtureV1, fixtureV2} {
		w := loadFixture(t, storetest.NewMemory(storetest.Optimistic), path)
		for _, stored := range w.records(record.KindReceipt) {
			rc, err := record.DecodeReceipt(stored.Value, record.AnyGeneration)
			must(t, err)
			equal(t, "a receipt", record.Receipt(stored.Name, &rc).Value, stored.Value)
		}
		for _, stored := range w.records(record.KindEntry) {
			e, err := record.DecodeEntry(stored.Value)
			must(t, err)
			equal(t, "an entry", record.Entry(new(rules.Scoring), record.Table{}, "", &e).Value, stored.Value)
		}
	}
}
