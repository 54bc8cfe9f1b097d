package functions

import (
	"fmt"
	"maps"
	"net/url"
	"slices"
	"testing"

	"github.com/scorerank/scorerank/api"
	"github.com/scorerank/scorerank/emulator"
	"github.com/scorerank/scorerank/indexing"
	"github.com/scorerank/scorerank/leaderboard"
	"github.com/scorerank/scorerank/store"
	"github.com/scorerank/scorerank/store/storetest"
)

// enter gives each name to a player of the same id, with a score on the board arena.
func (w *world) enter(names ...string) {
	var batch []string
	for i, name := range names {
		batch = append(batch, cloudEvent("score", "entry "+name, fmt.Sprintf(`{"board":"arena","player":%q,"name":%[1]q,"score":%d}`, name, i)))
	}
	w.apply(batch...)
}

// namesFound follows a search to its end, in short pages.
func (w *world) namesFound(typed string) (names []string) {
	for query := (url.Values{"name.contains": {typed}, "limit": {"2"}}); ; {
		page := decode[api.PlayerHits](w.get("/v1/players/search?" + query.Encode()).is(200))
		for _, hit := range page.Hits {
			names = append(names, hit.Name)
		}
		if query.Set("cursor", page.Next); page.Next == "" {
			return slices.Sorted(slices.Values(names))
		}
	}
}

func TestStoredNamesMigrateWhileTheyAreSearched(t *testing.T) {
	typings := map[string]string{
		"ilkay": "İlkay", "IŞIK": "Işık", "garcia marquez": "García Márquez", "o'neil": "O’Neil", "d’arcy": "D'Arcy",
		"夏目漱石": "夏目 漱石", "どいる": "ドイル", "barry bonds ": "Barry Bonds", "ガラ": "ガラス", "から": "カラス",
	}
	storetest.Each(t, func(t *testing.T, b storetest.Backend) {
		s := storetest.OpenVersion(t, b.Driver(t), 1)
		w := newWorld(t, s, Options{})
		finds := func(typed string, want ...string) {
			t.Helper()
			if got := w.namesFound(typed); !slices.Equal(got, want) {
				t.Errorf("%q finds %q, want %q", typed, got, want)
			}
		}
		retokenize := func(tokens func(string) []string) {
			err := s.Transact(t.Context(), func(tx *store.Tx) error {
				_, _, err := leaderboard.New(s, leaderboard.Options{NameTokens: tokens}).RetokenizePlayers(t.Context(), tx, "")
				return err
			})
			if err != nil {
				t.Fatal(err)
			}
		}
		w.enter(append(slices.Collect(maps.Values(typings)), "Perić 1", "Perić 3", "Perić 5")...)
		retokenize(indexing.NameTokens) // As format version 1 has them.
		w.enter("Perić 2", "Perić 4")

		for _, name := range typings {
			finds(name, name)
		}
		finds("Perić", "Perić 1", "Perić 2", "Perić 3", "Perić 4", "Perić 5")
		finds("peric", "Perić 2", "Perić 4")
		w.do("POST /v1/verify", "").is(200, `"faults":[]`)
		w.get("/v1/status").is(200, "folded-names")

		w.do("POST /v1/maintenance", "").is(200)
		for typed, name := range typings {
			finds(typed, name)
			finds(name, name)
		}
		finds("peric", "Perić 1", "Perić 2", "Perić 3", "Perić 4", "Perić 5")
		w.do("POST /v1/verify", "").is(200, `"faults":[]`)
		retokenize(indexing.NameTokens)
		w.do("POST /v1/verify", "").is(200, "search tokens")
	})
}

func TestRoundTripsOfANameSearchWithRanks(t *testing.T) {
	s, proxy := storetest.Far(t, emulator.Distance{})
	w := newWorld(t, s, Options{})
	var names []string
	for i := range 100 {
		names = append(names, fmt.Sprint("Perić ", i), fmt.Sprint("Ripe eric ", i)) // The second has every token of "peric".
	}
	w.enter(names...)
	for typed, most := range map[string]int{"eric": 5, "peric": 7} {
		trips := proxy.Count(func() {
			page := decode[api.PlayerHits](w.get("/v1/players/search?board=arena&limit=20&name.contains=" + typed).is(200))
			if len(page.Hits) != 20 || page.Hits[19].Rank == 0 {
				t.Errorf("%s finds %+v", typed, page.Hits)
			}
		})
		if t.Logf("%s: %+v", typed, trips); trips.Rounds > most {
			t.Errorf("%s took %+v, want %d rounds at most", typed, trips, most)
		}
	}
}
