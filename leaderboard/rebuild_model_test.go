package leaderboard_test

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	"pgregory.net/rapid"

	"github.com/scorerank/scorerank/api"
	"github.com/scorerank/scorerank/events"
	"github.com/scorerank/scorerank/internal/jobs"
	"github.com/scorerank/scorerank/leaderboard"
	"github.com/scorerank/scorerank/store/storetest"
)

// A board changes from one config to another, between two twins that have had one each from the start.
func TestARebuiltBoardEqualsItsTwin(t *testing.T) {
	storetest.Each(t, func(t *testing.T, b storetest.Backend) {
		checkProperty(t, b, 24, func(t *rapid.T) { playRebuild(t, b) })
	})
}

var triplets = []string{"arena", "before", "after"}

type rebuildGame struct {
	*game
	from, to api.BoardConfig
	events   []events.Delivery
	// frozen has, for each period whose hold is over, the twin whose config the board had then.
	frozen map[string]string
	// seats has the groups in which players have been seen, by player and period.
	seats map[string]map[string]string
	// refused is set once history has stood in a rebuild's way.
	refused bool
}

func drawRebuildConfig(t *rapid.T, now time.Time) api.BoardConfig {
	c := drawConfig(t, now)
	c.Decimals, c.Min, c.Max, c.Grace, c.History, c.Retention = oneOf(1, 3).Draw(t, "decimals"), "", "", "10m", "", ""
	c.Attempts = oneOf(0, 0, 1, 3).Draw(t, "attempts")
	if c.Tiebreak == "none" && rapid.Bool().Draw(t, "named tiebreaks") {
		c.Tiebreaks = []api.Tiebreak{{Name: "k", Order: oneOf("asc", "desc").Draw(t, "its order"), Decimals: oneOf(0, 2).Draw(t, "its decimals")}}
	}
	if len(c.Segments) > 0 {
		c.Follows = oneOf(nil, []string{"country"}).Draw(t, "follows")
		c.Teams = oneOf(nil, map[string]api.Teams{"country": {}}, map[string]api.Teams{"country": {Top: 2}}).Draw(t, "teams")
	}
	return c
}

// drawConfigs draws two that differ in any way, or as far as final periods, history or a league allow.
func (g *rebuildGame) drawConfigs(t *rapid.T) {
	from, other := drawRebuildConfig(t, g.now()), drawRebuildConfig(t, g.now())
	to := &other
	switch oneOf("any", "final", "history", "league", "any", "baselines").Draw(t, "the kind of change") {
	case "final":
		from.Final = oneOf("manual", "1h").Draw(t, "final")
		to = new(from)
		to.Operator, to.Initial, to.Shards = other.Operator, other.Initial, other.Shards
	case "history":
		from.History, to.History = "50h", "50h"
	case "baselines":
		from.History = "50h"
		to = new(from)
		to.Ranking, to.TieOrder, to.Shards = other.Ranking, other.TieOrder, other.Shards
	case "league":
		for _, c := range []*api.BoardConfig{&from, to} {
			c.Periods, c.Seasons, c.Timezone, c.Reset, c.Qualify = daily.Periods, nil, "UTC", "", nil
			c.League = &api.League{Size: 3, Promote: 1, Divisions: []string{"bronze", "gold"}}
		}
	}
	from.Feed = oneOf(&api.Feed{Top: 3, Keep: "1000d"}, nil).Draw(t, "feed")
	to.Feed = from.Feed
	g.from, g.to = from, *to
}

func playRebuild(t *rapid.T, b storetest.Backend) {
	driver := storetest.WithBucketSize(b.Driver(t), rapid.IntRange(1, 3).Draw(t, "bucket size"))
	g := &rebuildGame{game: &game{
		faulty: storetest.NewFaulty(driver, rapid.Uint64().Draw(t, "fault seed")), faultRate: oneOf(0, 0.1).Draw(t, "faults"), oneWriter: b.Cloud,
	}, frozen: map[string]string{}, seats: map[string]map[string]string{}}
	g.faulty.SetRate(0)
	g.world = newWorld(t, storetest.Open(t, g.faulty))
	g.setClock("2026-12-30T23:55:00Z")
	g.drawConfigs(t)
	g.put("arena", g.from)
	g.put("before", g.from)
	g.put("after", g.to)
	steps := map[string]func(*rapid.T){
		"send": g.sendToAll, "moderate": g.moderateAll, "wait": g.wait, "finalize": g.finalize, "change": g.change, "compare": func(*rapid.T) { g.compare() },
		"step":    func(*rapid.T) { must(t, g.withFaults(func() error { return errorOf(g.rebuildStep()) })) },
		"restart": func(*rapid.T) { g.restart(g.store) },
		"give up": func(*rapid.T) {
			if err := g.withFaults(func() error { return g.GiveUpRebuild(ctx, "arena") }); !errors.Is(err, api.ErrNotFound) && !errors.Is(err, api.ErrConflict) {
				must(t, err)
			}
		},
	}
	anyStep := oneOf("step", "send", "moderate", "change", "moderate", "send", "step", "compare", "wait", "restart", "give up", "wait", "finalize")
	g.sendToAll(t)
	g.moderateAll(t)
	g.change(t)
	t.Repeat(map[string]func(*rapid.T){"step": func(t *rapid.T) {
		g.advance(time.Millisecond)
		steps[anyStep.Draw(t, "step")](t)
		g.noteFrozen()
	}})
	for range 2 {
		g.advance(time.Minute) // A job that met a fault has been put off.
		g.noteFrozen()
		g.settle()
		g.compare()
		if !g.isAfter() {
			g.change(t)
		}
	}
	equal(t, "the board has the new config", g.isAfter() || g.refused, true)
	g.expectSound()
}

// workOn does one round of the rebuild's worker, or of all the others.
func workOn(s *leaderboard.Service, w *world, rebuilds bool) (bool, error) {
	workers := slices.DeleteFunc(s.Workers(), func(worker jobs.Worker) bool { return (worker.Name == "rebuild") != rebuilds })
	return jobs.NewRegistry(w.store, nil, workers...).Round(ctx)
}

// rebuildStep runs on an instance of its own.
func (w *world) rebuildStep() (bool, error) {
	return workOn(leaderboard.New(w.store, w.options), w, true)
}

// settleOthers does all the background work but the rebuild.
func (w *world) settleOthers() {
	w.t.Helper()
	for more := true; more; {
		var err error
		more, err = workOn(w.Service, w, false)
		must(w.t, err)
	}
}

func (g *rebuildGame) isAfter() bool {
	boards := map[string]string{}
	for _, name := range triplets {
		b, err := g.Board(ctx, name)
		must(g.t, err)
		config, err := json.Marshal(b.Config)
		must(g.t, err)
		boards[name] = string(config)
	}
	return boards["arena"] == boards["after"]
}

// change begins the way to the config that the board does not have.
func (g *rebuildGame) change(t *rapid.T) {
	target := g.to
	if g.isAfter() {
		target = g.from
	}
	switch err := g.withFaults(func() error { return g.tryRebuild("arena", target) }); {
	case errors.Is(err, api.ErrConflict) && !g.rebuildStatus("arena").Done: // It has switched, and is telling the feed.
	case errors.Is(err, api.ErrConflict) && g.from.History != "":
		refused(t, err, api.ErrConflict, "history has deleted")
		g.refused = true
	default:
		must(t, err)
	}
}

func (g *rebuildGame) twin() string {
	if g.isAfter() {
		return "after"
	}
	return "before"
}

func (g *rebuildGame) periods() []api.Period {
	list, err := g.Periods(ctx, "arena", "", 0)
	must(g.t, err)
	return list.Periods
}

func (g *rebuildGame) finalize(t *rapid.T) {
	p := rapid.SampledFrom(g.periods()).Draw(t, "period")
	for i := 0; i < len(triplets) && g.from.Final != "" && p.State == api.PeriodSealed; i++ {
		must(t, errorOf(g.Finalize(ctx, triplets[i], p.ID)))
	}
}

func (g *rebuildGame) noteFrozen() {
	if g.from.Final == "" {
		return
	}
	for _, p := range g.periods() {
		holdOver := g.from.Final == "1h" && !p.End.IsZero() && !g.now().Before(p.End.Add(70*time.Minute))
		if g.frozen[p.ID] == "" && (p.State == api.PeriodFinal || holdOver) {
			g.frozen[p.ID] = g.twin()
		}
	}
}

func (g *rebuildGame) sendToAll(t *rapid.T) {
	var batch []events.Delivery
	for range oneOf(10, 1, 25).Draw(t, "events") {
		d := g.drawEvent(t, &modelBoard{})
		score := scoreOf(d)
		score.Player, score.Score = oneOf(playerIDs[:8]...).Draw(t, "player"), oneOf[events.Number]("1", "0", "2.5", "-1", "3").Draw(t, "score")
		score.Tiebreak, score.Tiebreaks = oneOf[events.Number]("0", "1").Draw(t, "tiebreak"), events.Tiebreaks{"k": oneOf[events.Number]("0", "2").Draw(t, "key")}
		score.Extra = oneOf(false, false, true).Draw(t, "extra")
		d.Data = score
		if len(g.events) > 0 && oneOf(false, false, true).Draw(t, "a copy") {
			d.Event = rapid.SampledFrom(g.events).Draw(t, "of").Event
		}
		batch, g.events = append(batch, d), append(g.events, d)
	}
	g.faulty.SetRate(g.faultRate)
	defer g.faulty.SetRate(0)
	var group errgroup.Group
	if g.oneWriter {
		group.SetLimit(1)
	}
	if rapid.Bool().Draw(t, "the job runs meanwhile") {
		group.Go(func() error { return persist(func() error { return errorOf(g.rebuildStep()) }) })
	}
	for _, board := range triplets {
		w := writer{lane: rapid.IntRange(0, 4).Draw(t, "lane"), batches: slices.Collect(slices.Chunk(addressed(board, slices.Clone(batch)), 7))}
		group.Go(func() error { return g.write(board, w) })
	}
	must(t, group.Wait())
}

// moderateAll leaves the steps that fail undone, so the rebuild meets work that is half done.
func (g *rebuildGame) moderateAll(t *rapid.T) {
	anyone := oneOf(playerIDs[:8]...)
	id, into, event := anyone.Draw(t, "player"), anyone.Draw(t, "into"), rapid.SampledFrom(g.events).Draw(t, "event")
	action := oneOf("void", "merge", "ban", "unban", "void", "remove", "erase").Draw(t, "action")
	for _, board := range triplets {
		err := g.withFaults(func() error {
			switch void := voidOf(event); {
			case action == "void":
				void.Board = board
				return errorOf(g.Void(ctx, void))
			case action == "remove":
				return errorOf(g.Remove(ctx, api.RemoveRequest{Player: id, Board: board}))
			case board != "arena":
				return nil
			case action == "merge":
				return errorOf(g.Merge(ctx, api.MergeRequest{Player: id, Into: into}))
			case action == "ban":
				return errorOf(g.Ban(ctx, id))
			case action == "unban":
				return errorOf(g.Unban(ctx, id))
			}
			return errorOf(g.Erase(ctx, id))
		})
		if !errors.Is(err, api.ErrNotFound) && !errors.Is(err, api.ErrConflict) && !errors.Is(err, api.ErrInvalid) {
			must(t, err)
		}
	}
	if action == "merge" || action == "erase" {
		clear(g.seats)
	}
	for range rapid.IntRange(0, 2).Draw(t, "steps of the rebuild") {
		must(t, errorOf(g.rebuildStep()))
	}
	g.settleOthers()
}

func (g *rebuildGame) compare() {
	g.advance(time.Minute)
	g.noteFrozen()
	g.settleOthers()
	want, current := map[string]string{}, g.twin()
	for _, twin := range triplets[1:] {
		if twin != current && len(g.frozen) == 0 {
			continue
		}
		for table, entries := range g.allTables(twin) {
			if period, _, _ := strings.Cut(table, " "); cmp.Or(g.frozen[period], current) == twin {
				want[table] = entries
			}
		}
	}
	equal(g.t, "the tables, against those of "+current, g.allTables("arena"), want)
	if len(g.frozen) == 0 {
		equal(g.t, "the events, against those of "+current, g.allEvents("arena"), g.allEvents(current))
	}
	status := g.rebuildStatus("arena")
	g.refused = g.refused || strings.Contains(status.Problem, "history has deleted")
	if g.from.League != nil {
		g.compareSeats()
	}
	if g.from.Feed != nil && status.Done {
		g.compareFeed()
	}
}

func (g *rebuildGame) compareSeats() {
	for _, p := range g.periods() {
		for _, e := range g.export(during(p.ID)) {
			group, err := g.Group(ctx, api.GroupQuery{Board: "arena", Period: p.ID, Player: e.Player})
			if errors.Is(err, api.ErrNotFound) && g.seats[e.Player][p.ID] == "" { // The seat is pending.
				continue
			}
			must(g.t, err)
			equal(g.t, "the seat of "+e.Player, group.Group, cmp.Or(g.seats[e.Player][p.ID], group.Group))
			if g.seats[e.Player] == nil {
				g.seats[e.Player] = map[string]string{}
			}
			g.seats[e.Player][p.ID] = group.Group
		}
	}
}

// compareFeed replays the feed from its start, where erased players have no ids.
func (g *rebuildGame) compareFeed() {
	g.advance(time.Second)
	g.settleOthers()
	got, want := newReplica(), newReplica()
	got.catchUp(g.world, 1000)
	for _, p := range g.periods() {
		for i, e := range g.export(during(p.ID)) {
			if !e.Erased {
				want.scores[[2]string{p.ID, e.Player}] = e.Score
			}
			if !e.Erased && i < g.from.Feed.Top {
				want.ranks[[2]string{p.ID, e.Player}] = e.Rank
			}
		}
	}
	equal(g.t, "the feed's scores", got.scores, want.scores)
	equal(g.t, "the feed's top", got.ranks, want.ranks)
}

// allEvents returns what a board's receipts say of the events that it counts.
func (w *world) allEvents(board string) (all []string) {
	must(w.t, w.Events(ctx, board, func(e events.Event) error {
		score := e.Data.(events.Score)
		all = append(all, fmt.Sprint(e.Source, " ", e.ID, " ", score.Player, " ", score.Score, "/", score.Tiebreak, score.Tiebreaks, score.Attributes))
		return nil
	}))
	slices.Sort(all)
	return all
}

// allTables returns each table of a board that has entries, with its total and its players' attempts.
func (w *world) allTables(board string) map[string]string {
	w.t.Helper()
	b, err := w.Board(ctx, board)
	must(w.t, err)
	periods, err := w.Periods(ctx, board, "", 0)
	must(w.t, err)
	segments, err := w.Segments(ctx, board, "", "")
	must(w.t, err)
	all := map[string]string{}
	for _, p := range periods.Periods {
		tables := []api.Table{{}}
		for _, segment := range segments.Segments {
			tables = append(tables, api.Table{Segment: segment})
		}
		for name := range maps.Keys(b.Config.Teams) {
			tables = append(tables, api.Table{Teams: name})
		}
		for i, table := range tables {
			table.Board, table.Period = board, p.ID
			page := w.page(api.EntriesQuery{Table: table, Limit: api.MaxLimit})
			for _, e := range page.Entries {
				line := fmt.Sprintf("%s %d/%d %s %s/%s%v %s %s %d", page.State, e.Rank, page.Total, e.Player, e.Score, e.Tiebreak, e.Tiebreaks, e.Time, e.Metadata, e.Members)
				if i == 0 && b.Config.Attempts > 0 && !e.Erased {
					line += fmt.Sprint(" left ", *w.rank(api.RankQuery{Table: table, Player: e.Player}).AttemptsLeft)
				}
				all[fmt.Sprint(p.ID, " ", table.Segment, table.Teams)] += line + "\n"
			}
		}
	}
	return all
}
