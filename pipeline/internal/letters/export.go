package letters

import (
	"context"

	"github.com/scorerank/scorerank/api"
	"github.com/scorerank/scorerank/store"
)

// EachOf calls yield with each letter that is known to be a player's, data included.
func (ls *Letters) EachOf(ctx context.Context, player string, yield func(api.Letter) error) error {
	for names := (store.Range{}); ; {
		var rows []store.Row
		err := ls.view(ctx, func(snapshot *store.Snapshot) (err error) {
			rows, err = snapshot.Match(letterKind, []string{ownerToken(ls.store, player)}, names, lettersPerRead)
			return err
		})
		for i := 0; i < len(rows) && err == nil; i++ {
			var l *letter
			if l, err = decodeLetter(rows[i].Value); err == nil {
				err = yield(l.public())
			}
		}
		if err != nil || len(rows) < lettersPerRead {
			return err
		}
		names = names.After(rows[len(rows)-1].Name)
	}
}
