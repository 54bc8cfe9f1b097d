package leaderboard_test

import (
	"fmt"
	"testing"

	"github.com/scorerank/scorerank/api"
	"github.com/scorerank/scorerank/events"
)

func TestAnActionSaysWhenItsIDMatchesNobody(t *testing.T) {
	eachWorld(t, api.BoardConfig{}, func(t *testing.T, w *world) {
		w.put("other", api.BoardConfig{})
		w.play("ada 1")
		remove := func(player, board string) api.Action {
			return w.finish(w.Remove(ctx, api.RemoveRequest{Player: player, Board: board}))
		}
		for _, mistaken := range []api.Action{
			w.finish(w.Ban(ctx, "ada ")), w.finish(w.Unban(ctx, "Ada")), w.finish(w.Erase(ctx, "ADA")), remove("adA", "arena"), remove("ada", "other"),
		} {
			equal(t, fmt.Sprintf("%+v is unknown", mistaken), mistaken.Unknown, true)
		}
		for _, meant := range []api.Action{remove("ada", "arena"), w.finish(w.Ban(ctx, "ada")), w.finish(w.Erase(ctx, "ada"))} {
			equal(t, fmt.Sprintf("%+v is unknown", meant), meant.Unknown, false)
		}
		player, err := w.Player(ctx, "ada")
		must(t, err)
		equal(t, "a banned, then erased player", player, api.Player{Player: "ada", Banned: true, Unknown: true})
	})
}

func TestTheAuditLogHasNamesAndScoresUntilErasure(t *testing.T) {
	eachWorld(t, api.BoardConfig{Decimals: 1}, func(t *testing.T, w *world) {
		d := w.event(events.Score{Player: "A", Name: "Rude", Score: "81.5"})
		w.send(d)
		void, rename := w.finish(w.Void(ctx, voidOf(d))), w.finish(w.Rename(ctx, api.RenameRequest{Player: "A", Name: "Ada"}))
		logged := func() string {
			voided, err := w.Action(ctx, void.ID)
			must(t, err)
			renamed, err := w.Action(ctx, rename.ID)
			must(t, err)
			return fmt.Sprintf("%s|%s|%s", voided.Score, renamed.OldName, renamed.Name)
		}
		equal(t, "the log", logged(), "81.5|Rude|Ada")
		w.finish(w.Erase(ctx, "A"))
		equal(t, "the log after erasure", logged(), "||")
	})
}
