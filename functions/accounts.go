package functions

import (
	"bufio"
	"net/http"
	"reflect"

	"github.com/go-json-experiment/json"

	"github.com/scorerank/scorerank/api"
)

func (s *Server) addAccounts() {
	addModeration(s, "merge", "Give an account all of a guest's events, for good", s.pipeline.Boards.Merge)

	handleRaw(s, route{
		method: http.MethodGet, path: "/v1/players/export", id: "exportPlayer", tag: playersTag, needs: administer, long: true,
		summary: "Stream all that is stored about a player",
		responses: streams(mediaLines, "One record a line. A failure midway breaks the connection.",
			s.schema(reflect.TypeFor[api.PlayerRecord]())),
	}, s.exportPlayer)
}

func (s *Server) exportPlayer(c *call, in *playerInput) error {
	return c.stream(mediaLines, func(w *bufio.Writer) error {
		return s.pipeline.ExportPlayer(c.ctx(), in.Player, func(record api.PlayerRecord) error {
			if err := json.MarshalWrite(w, &record, encoding); err != nil {
				return err
			}
			return w.WriteByte('\n')
		})
	})
}
