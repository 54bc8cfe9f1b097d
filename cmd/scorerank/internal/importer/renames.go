package importer

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/scorerank/scorerank/api"
	"github.com/scorerank/scorerank/events"
)

// maxRenameChecks is how many players are looked up, at a request each.
const maxRenameChecks = 1000

// noteRenames warns if the first rows give other names to players whom the server
// knows. That is what two files look like whose ids mean different people.
func (j *sender) noteRenames(ctx context.Context, first []events.Event) {
	var players []string
	names := map[string]string{}
	for _, event := range first {
		if score, ok := event.Data.(events.Score); ok && score.Name != "" {
			if names[score.Player] == "" && len(players) < maxRenameChecks {
				players = append(players, score.Player)
			}
			names[score.Player] = score.Name
		}
	}
	known := make([]api.Player, len(players))
	lookups, ctx := errgroup.WithContext(ctx)
	lookups.SetLimit(8)
	for i, player := range players {
		lookups.Go(func() (err error) {
			if known[i], err = j.server.Player(ctx, player); errors.Is(err, api.ErrNotFound) {
				return nil
			}
			return err
		})
	}
	if err := lookups.Wait(); err != nil {
		return // The note is a courtesy, and only an admin key may look players up.
	}
	known = slices.DeleteFunc(known, func(p api.Player) bool { return p.Name == "" || p.Locked || p.Name == names[p.Player] })
	if len(known) > 0 {
		j.observer.Note(fmt.Sprintf("%d of the file's players have other names on the server, such as %q: %q there, %q here. "+
			"All boards share their players, so these are renamed on every board; if they are other people, --player-prefix keeps their ids apart",
			len(known), known[0].Player, known[0].Name, names[known[0].Player]))
	}
}
