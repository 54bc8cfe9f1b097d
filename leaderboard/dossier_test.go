package leaderboard_test

import (
	"errors"
	"testing"

	"github.com/scorerank/scorerank/api"
	"github.com/scorerank/scorerank/events"
)

// dossier counts a player's records by id and kind.
func (w *world) dossier(player string) map[string]int {
	w.t.Helper()
	counts := map[string]int{}
	must(w.t, w.ExportPlayer(ctx, player, func(r api.PlayerRecord) error {
		counts[r.Player+" "+r.Kind]++
		return nil
	}))
	return counts
}

func TestAPlayersExportHasAllThatIsHeld(t *testing.T) {
	config := configOf(heldFor("0s"))
	config.League = &api.League{Size: 5}
	eachWorld(t, config, func(t *testing.T, w *world) {
		w.put("laps.*", api.BoardConfig{})
		w.send(w.event(events.Score{Player: "guest", Score: "9", Attributes: map[string]string{"country": "PL"}}), w.score("bo", 1))
		w.nextWeek()
		w.play("guest 3")
		w.send(addressed("laps.spa", w.scores("ada 7"))...)
		w.merge("guest", "ada")
		w.finish(w.Ban(ctx, "guest"))
		want := map[string]int{
			"ada profile": 1, "ada entry": 2, "ada seat": 1, "ada event": 3, "ada action": 2,
			"guest profile": 1, "guest entry": 2, "guest seat": 1, "guest reward": 1,
		}
		equal(t, "the account's", w.dossier("ada"), want)
		equal(t, "the guest's", w.dossier("guest"), want)
		w.finish(w.Erase(ctx, "ada"))
		equal(t, "after erasure", w.dossier("guest"), map[string]int{"guest profile": 1, "guest action": 1})
	})
}

func TestALongExportComesInPagesAndCanBeStopped(t *testing.T) {
	w := newStage(t, summed)
	batch := make([]events.Delivery, 1200)
	for i := range batch {
		batch[i] = w.score("ada", 1)
	}
	w.send(batch...)
	equal(t, "the records", w.dossier("ada"), map[string]int{"ada profile": 1, "ada entry": 1, "ada event": 1200})
	gone := errors.New("the reader has gone")
	used := w.cost(func() {
		refused(t, w.ExportPlayer(ctx, "ada", func(r api.PlayerRecord) error {
			if r.Event != nil {
				return gone
			}
			return nil
		}), gone, "")
	})
	atMost(t, "rows read", used.Reads, 520)
}
