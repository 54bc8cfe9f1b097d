package demo

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"github.com/rivo/uniseg"

	"github.com/scorerank/scorerank/api"
	"github.com/scorerank/scorerank/cmd/scorerank/internal/terminal"
)

// The screen is two columns of panels, and fits a terminal of 80 by 24.
const (
	panelRows  = 5
	panelWidth = 40
)

// Screen reads the standings, and returns them as text.
func (g *Game) Screen(ctx context.Context) (string, error) {
	var panels []string
	for _, table := range []struct {
		title string
		api.Table
	}{
		{"arena: points, all time", api.Table{Board: arenaBoard}},
		{"arena: this week in Japan", api.Table{Board: arenaBoard, Period: "weekly", Segment: "country:JPN"}},
		{lapsPrefix + tracks[0] + ": best lap, seconds", api.Table{Board: lapsPrefix + tracks[0]}},
	} {
		panel, err := g.standings(ctx, table.title, table.Table)
		if err != nil {
			return "", err
		}
		panels = append(panels, panel)
	}
	search, err := g.nameSearch(ctx, "otter")
	if err != nil {
		return "", err
	}
	league, err := g.league(ctx)
	if err != nil {
		return "", err
	}
	totals, err := g.totals(ctx)
	return sideBySide(panels[0], panels[1]) + "\n" + sideBySide(panels[2], search) + "\n" + league + totals, err
}

func (g *Game) standings(ctx context.Context, title string, of api.Table) (string, error) {
	page, err := g.server.Entries(ctx, api.EntriesQuery{Table: of, Limit: panelRows})
	if err != nil {
		return "", err
	}
	format, err := g.server.Format(ctx, of.Board)
	if err != nil {
		return "", err
	}
	return panel(title, page.Entries, format.Decimals)
}

func (g *Game) nameSearch(ctx context.Context, part string) (string, error) {
	page, err := g.server.SearchPlayers(ctx, url.Values{"name.contains": {part}, "board": {arenaBoard}, "limit": {strconv.Itoa(panelRows)}})
	if err != nil {
		return "", err
	}
	var entries []api.Entry
	for _, hit := range page.Hits {
		entries = append(entries, api.Entry{Rank: hit.Rank, Name: hit.Name, Score: hit.Score})
	}
	return panel(fmt.Sprintf("arena: names that contain %q", part), entries, 0)
}

// league says who leads the round, and where.
func (g *Game) league(ctx context.Context) (string, error) {
	players, playersErr := g.server.Entries(ctx, api.EntriesQuery{Table: api.Table{Board: leagueBoard}, Limit: 1})
	clans, clansErr := g.server.Entries(ctx, api.EntriesQuery{Table: api.Table{Board: leagueBoard, Period: players.Period, Teams: "clan"}, Limit: 1})
	if err := cmp.Or(playersErr, clansErr); err != nil || len(players.Entries) == 0 || len(clans.Entries) == 0 {
		return "league: a new round begins.\n\n", err
	}
	leader, clan := players.Entries[0], clans.Entries[0]
	group, err := g.server.Group(ctx, api.GroupQuery{Board: leagueBoard, Period: players.Period, Player: leader.Player})
	return fmt.Sprintf("league: %s leads the round, in %s.\nleague: %s is first, with %s from its best five.\n",
		leader.Name, cmp.Or(group.Group, "no group yet"), clan.Player, clan.Score), err
}

func (g *Game) totals(ctx context.Context) (string, error) {
	slain, err := g.server.Counter(ctx, dragons)
	if err != nil {
		return "", err
	}
	largest, err := g.server.Search(ctx, guilds, url.Values{"open.eq": {"true"}, "sort": {"-members"}, "limit": {"1"}})
	if err != nil {
		return "", err
	}
	text := fmt.Sprintf("%d matches played, %s dragons slain.\n", g.matches, slain.Value)
	if len(largest.Hits) > 0 {
		guild := largest.Hits[0]
		text += terminal.Safe(fmt.Sprintf("Largest open guild: %s, %s members.", guild.Fields["name"], guild.Fields["members"])) + "\n"
	}
	return text, nil
}

func panel(title string, entries []api.Entry, decimals int) (string, error) {
	table := terminal.NewTable(">RANK", "NAME", ">SCORE")
	for _, entry := range entries {
		table.Add(strconv.FormatInt(entry.Rank, 10), entry.Name, terminal.Pad(string(entry.Score), decimals))
	}
	var text strings.Builder
	err := table.Print(&text, "Nobody yet.")
	return title + "\n" + text.String(), err
}

func sideBySide(left, right string) string {
	lines := func(panel string) []string { return append(strings.Split(panel, "\n"), make([]string, panelRows)...) }
	var joined strings.Builder
	for i, line := range lines(left)[:panelRows+2] {
		joined.WriteString(strings.TrimRight(line+strings.Repeat(" ", max(1, panelWidth-uniseg.StringWidth(line)))+lines(right)[i], " ") + "\n")
	}
	return joined.String()
}
