package leaderboard_test

import (
	"fmt"
	"slices"
	"time"

	"pgregory.net/rapid"

	"github.com/scorerank/scorerank/api"
	"github.com/scorerank/scorerank/events"
)

// The values are few, so that ties and collisions are the rule.
var (
	boardNames = []string{"arena", "arena2"}
	playerIDs  = []string{"a", "A", "a/b", "..", "__x__", "a b", "Ünï", "ab", "p1", "p2", "p3", "p4", "p5", "p6", "p7", "p8", "p9", "p10"}
	anyBoard   = oneOf("arena", "arena", "arena2")
	anyPlayer  = oneOf(playerIDs...)
	anyShards  = rapid.IntRange(1, 4)
	anyName    = oneOf("", "Ada", "", "Bo", "Ada Bo")
)

func oneOf[T any](values ...T) *rapid.Generator[T] { return rapid.SampledFrom(values) }

func drawConfig(t *rapid.T, now time.Time) api.BoardConfig {
	config := api.BoardConfig{
		Order:     oneOf("desc", "asc").Draw(t, "order"),
		Operator:  oneOf("best", "sum", "latest", "average").Draw(t, "operator"),
		Ranking:   oneOf("competition", "dense", "ordinal").Draw(t, "ranking"),
		Tiebreak:  oneOf("none", "asc", "desc").Draw(t, "tiebreak"),
		TieOrder:  oneOf("earliest", "latest").Draw(t, "tie order"),
		Decimals:  oneOf(0, 1, 9).Draw(t, "decimals"),
		Min:       oneOf[events.Number]("", "", "-2").Draw(t, "min"),
		Max:       oneOf[events.Number]("", "", "5").Draw(t, "max"),
		Periods:   rapid.SliceOfNDistinct(oneOf("all", "daily", "weekly", "monthly", "yearly"), 1, 3, rapid.ID).Draw(t, "periods"),
		Timezone:  oneOf("UTC", "Europe/Warsaw", "America/Los_Angeles", "Pacific/Kiritimati").Draw(t, "timezone"),
		Reset:     oneOf("00:00", "06:30").Draw(t, "reset"),
		Grace:     oneOf("10m", "0s", "8h").Draw(t, "grace"),
		Segments:  oneOf(nil, []string{"country"}, []string{"country", "league"}).Draw(t, "segments"),
		Shards:    anyShards.Draw(t, "shards"),
		History:   oneOf("", "50h").Draw(t, "history"),
		Retention: oneOf("", "", "60h").Draw(t, "retention"),
	}
	config.Qualify = oneOf(nil, nil, &api.Qualify{Events: 2}, &api.Qualify{Weight: 3}).Draw(t, "qualify")
	if config.Operator == "sum" {
		config.Initial = oneOf[events.Number]("", "1500", "", "-2").Draw(t, "initial")
	}
	for i := range rapid.IntRange(0, 2).Draw(t, "seasons") {
		start := now.Truncate(time.Hour).Add(time.Duration(rapid.IntRange(-30, 30).Draw(t, "season start")) * time.Hour)
		config.Seasons = append(config.Seasons, api.Season{
			ID: fmt.Sprint("cup-", i), Start: start.Format(time.RFC3339), End: start.Add(40 * time.Hour).Format(time.RFC3339),
		})
	}
	return config
}

// anyDelivery makes new events, copies of earlier ones, and different events
// that reuse an earlier one's id.
func (g *game) anyDelivery(b *modelBoard) *rapid.Generator[events.Delivery] {
	return rapid.Custom(func(t *rapid.T) events.Delivery {
		d := g.drawEvent(t, b)
		if sent := g.sent[b.name]; len(sent) > 0 {
			earlier := rapid.SampledFrom(sent).Draw(t, "earlier")
			switch oneOf("new", "new", "republished", "new", "redelivered", "same time", "twin", "same id").Draw(t, "kind") {
			case "redelivered":
				d = earlier
			case "republished":
				d.Event = earlier.Event
			case "same time":
				d.Time = earlier.Time
			case "twin":
				twin := scoreOf(earlier)
				twin.Metadata = scoreOf(d).Metadata
				d.Time, d.Data = earlier.Time, twin
			case "same id":
				// Once a receipt has expired, nothing can tell that its id is taken.
				// After a lost answer, a rejected event would come again as a copy of the one that took its id.
				rejected := func(other events.Delivery) bool { return other.ID == earlier.ID && b.rejects(other, g.now()) }
				if b.config.History == "" && (g.faultRate == 0 || !slices.ContainsFunc(sent, rejected)) {
					d.Source, d.ID = earlier.Source, earlier.ID
				}
			}
		}
		g.sent[b.name] = append(g.sent[b.name], d)
		return d
	})
}

func (g *game) drawEvent(t *rapid.T, b *modelBoard) events.Delivery {
	g.serial++
	score := events.Score{
		Board:  b.name,
		Player: anyPlayer.Draw(t, "player"),
		Score: oneOf[events.Number]("1", "2", "0", "3", "-1", "5", "4", "6", "-3", "2.5", "2.50", "0.25", "-0.5",
			"9223372036854775807", "-9223372036854775808", "9223372036.854775807").Draw(t, "score"),
		Weight: oneOf[events.Number]("", "2", "", "0", "3", "", "8", "9223372036854775807", "-1").Draw(t, "weight"),
		Name:   anyName.Draw(t, "name"),
		Attributes: oneOf(nil, map[string]string{"country": "PL"}, map[string]string{"country": "P", "league": "L"},
			map[string]string{"country": "", "league": "a:b", "other": "x"}).Draw(t, "attributes"),
		Metadata: fmt.Appendf(nil, `{"n":%d}`, g.serial),
	}
	if b.config.Tiebreak != "none" {
		score.Tiebreak = oneOf[events.Number]("0", "1", "-1", "9223372036854775807", "-9223372036854775808").Draw(t, "tiebreak")
	}
	d := events.Delivery{
		Event:     events.Event{Source: oneOf("/eu", "/eu1").Draw(t, "source"), ID: fmt.Sprint(g.serial), Data: score},
		Published: g.now().Add(-oneOf(0, 0, 0, time.Second, 20*time.Hour).Draw(t, "backlog")),
		Backfill:  oneOf(false, false, false, true).Draw(t, "backfill"),
	}
	if oneOf(true, true, true, false).Draw(t, "has a time") {
		d.Time = d.Published.Add(-oneOf(0, time.Nanosecond, time.Hour, 23*time.Hour, 0, 9*24*time.Hour, -time.Minute, -time.Hour).Draw(t, "age"))
	}
	return d
}
