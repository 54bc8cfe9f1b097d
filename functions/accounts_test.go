package functions

import (
	"strings"
	"testing"

	"github.com/scorerank/scorerank/api"
)

func TestAGuestIsMergedAndExported(t *testing.T) {
	each(t, Options{}, func(t *testing.T, w *world) {
		w.apply(score("1", "guest", `9,"metadata":{"car":7}`), score("1", "ada", `5,"name":"Ada"`), score("1", "cheat", "1"))
		w.do("POST /v1/players/ban", `{"player":"cheat"}`).is(200)
		w.do("POST /v1/players/merge", `{"player":"cheat","into":"ada"}`).is(409, "banned")
		w.do("POST /v1/players/merge", `{"player":"guest"}`).is(400, "into")
		w.do("POST /v1/players/merge", `{"player":"guest","into":"ada"}`).is(200, `"action":"merge"`, `"into":"ada"`, `"done":true`)
		w.apply(score("2", "guest", "1"))
		w.get("/v1/boards/arena/entries").ranks("1:ada=15")
		w.get("/v1/players/profile?player=guest").is(200, `"into":"ada"`)
		w.do(push, envelope("3", score("3", "guest", "1001"), "{}")).is(204)

		w.get("/v1/players/export").is(400, "player")
		export := w.get("/v1/players/export?player=ada").is(200, `"metadata":{"car":7}`, `"sent_for":"guest"`, `"name":"Ada"`).has("Content-Type", mediaLines)
		var kinds []string
		for export.body = range strings.Lines(export.body) {
			record := decode[api.PlayerRecord](export)
			kinds = append(kinds, record.Player+" "+record.Kind)
		}
		if got, want := strings.Join(kinds, ", "), "ada profile, ada entry, ada event, ada event, ada event, ada action, guest profile, guest letter"; got != want {
			t.Errorf("the export has %s, want %s", got, want)
		}
	})
}
