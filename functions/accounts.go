package functions

import (
	"bufio"
	"net/http"
	"reflect"

	"github.com/go-json-experiment/json"

	"github.com/scorerank/scorerank/api"
	"github.com/scorerank/scorerank/pipeline"
)

func addAccounts(to routes, p *pipeline.Pipeline) {
	addModeration(to, "merge", "Give an account all of a guest's events, for good", p.Boards.Merge)

	handleRaw(to, route{
		method: http.MethodGet, path: "/v1/players/export", id: "exportPlayer", tag: playersTag, needs: administer, long: true,
		summary: "Stream all that is stored about a player",
		responses: streams(mediaLines, "One record a line. A failure midway breaks the connection.",
			to.schema(reflect.TypeFor[api.PlayerRecord]())),
	}, func(c *call, in *playerInput) error { return exportPlayer(c, p, in.Player) })
}

func exportPlayer(c *call, p *pipeline.Pipeline, player string) error {
	return c.stream(mediaLines, func(w *bufio.Writer) error {
		return p.ExportPlayer(c.ctx(), player, func(record api.PlayerRecord) error {
			if err := json.MarshalWrite(w, &record, encoding); err != nil {
				return err
			}
			return w.WriteByte('\n')
		})
	})
}
