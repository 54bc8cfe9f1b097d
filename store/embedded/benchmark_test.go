package embedded

import (
	"encoding/binary"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/scorerank/scorerank/store"
)

var population = flag.Int("population", 100_000, "players, and documents, in the benchmarks' stores")

// board makes the reads and writes of a leaderboard, without its logic.
type board struct {
	store  *store.Store
	random *rand.Rand
	events int
	names  [][]string
}

var shardKey = store.Key{Kind: "VectorShard", Name: "table"}

func (b *board) hash(n int) string { return b.store.Hash(strconv.Itoa(n)) }

func scoreOrder(score uint32) string {
	return string(binary.BigEndian.AppendUint32([]byte("table-01"), score))
}

// apply takes one event for each player.
func (b *board) apply(t testing.TB, players []int) {
	keys := make([]store.Key, 0, 3*len(players)+1)
	for _, player := range players {
		b.events++
		hash := b.hash(player)
		keys = append(keys, store.Key{Kind: "Receipt", Name: hash + b.hash(b.events)},
			store.Key{Kind: "Player", Name: hash}, store.Key{Kind: "Entry", Name: "table-01" + hash})
	}
	check(t, b.store.Update(t.Context(), func(tx *store.Tx) error {
		values, err := tx.GetMany(append(keys, shardKey))
		if err != nil {
			return err
		}
		tx.Grow(len(keys))
		value := make([]byte, 48)
		for i := 0; i < len(keys); i += 3 {
			tx.Put(store.Record{Key: keys[i], Value: value})
			if values[i+1] == nil {
				tx.Put(store.Record{Key: keys[i+1], Value: value[:24], Tokens: b.names[b.random.IntN(len(b.names))]})
			}
			tx.Put(store.Record{Key: keys[i+2], Value: value[:32], Order: scoreOrder(b.random.Uint32()) + keys[i+1].Name})
		}
		shard := make([]byte, 16+*population/50)
		copy(shard, values[len(keys)])
		shard[b.random.IntN(len(shard))]++
		tx.Put(store.Record{Key: shardKey, Value: shard})
		return nil
	}))
}

var vocabulary = func() (tokens []string) {
	for i := range 20_000 {
		tokens = append(tokens, fmt.Sprint("t:", i))
	}
	return tokens
}()

// someTokens draws low numbers far more often than high ones, as text does.
func someTokens(random *rand.Rand, n int) []string {
	tokens := make([]string, n)
	for i := range tokens {
		skewed := random.Float64() * random.Float64()
		tokens[i] = vocabulary[int(skewed*skewed*skewed*float64(len(vocabulary)))]
	}
	slices.Sort(tokens)
	return slices.Compact(tokens)
}

// tokenListsOf draws lists beforehand, so that drawing them is not timed.
func tokenListsOf(random *rand.Rand, tokens int) [][]string {
	lists := make([][]string, 10_000)
	for i := range lists {
		lists[i] = someTokens(random, tokens)
	}
	return lists
}

// timeLoad times fill once, however often the benchmark is asked to repeat.
func timeLoad(b *testing.B, fill func(*testing.B)) {
	start := time.Now()
	fill(b)
	rate := float64(*population) / time.Since(start).Seconds()
	b.Run("load", func(b *testing.B) {
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(rate, "loaded/s")
	})
}

func BenchmarkBoard(b *testing.B) {
	_, s := openOn(b, nil, b.TempDir())
	game := &board{store: s, random: rand.New(rand.NewPCG(1, 1))}
	game.names = tokenListsOf(game.random, 25)
	timeLoad(b, func(b *testing.B) {
		for players := range slices.Chunk(game.random.Perm(*population), 1000) {
			game.apply(b, players)
		}
	})
	for _, size := range []int{1000, 32, 1} {
		b.Run(fmt.Sprint("events in batches of ", size), func(b *testing.B) {
			players := make([]int, size)
			for b.Loop() {
				for i := range players {
					players[i] = game.random.IntN(*population)
				}
				game.apply(b, players)
			}
			b.ReportMetric(float64(b.N*size)/b.Elapsed().Seconds(), "events/s")
		})
	}
	read := func(name string, read func(*store.Snapshot, uint32) error) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				check(b, s.View(b.Context(), func(s *store.Snapshot) error { return read(s, game.random.Uint32N(4e9)) }))
			}
		})
	}
	read("rank", func(s *store.Snapshot, score uint32) error {
		hash := game.hash(game.random.IntN(*population))
		_, err := s.GetMany([]store.Key{shardKey, {Kind: "Player", Name: hash}, {Kind: "Entry", Name: "table-01" + hash}})
		if err == nil {
			_, err = s.Count("Entry", store.Range{Start: scoreOrder(score), End: scoreOrder(score + uint32(100<<32/int64(*population)))})
		}
		return err
	})
	read("page of 100", func(s *store.Snapshot, score uint32) error {
		rows, err := s.Scan("Entry", store.Range{Start: scoreOrder(score)}, store.Forward, 100)
		if err != nil {
			return err
		}
		keys := make([]store.Key, len(rows))
		for i, row := range rows {
			keys[i] = store.Key{Kind: "Player", Name: row.Name[len("table-01"):]}
		}
		_, err = s.GetMany(keys)
		return err
	})
}

func BenchmarkDocuments(b *testing.B) {
	_, s := openOn(b, nil, b.TempDir())
	random := rand.New(rand.NewPCG(1, 1))
	lists := tokenListsOf(random, 150)
	timeLoad(b, func(b *testing.B) {
		for batch := range slices.Chunk(random.Perm(*population), 200) {
			check(b, s.Update(b.Context(), func(tx *store.Tx) error {
				for _, id := range batch {
					tx.Put(store.Record{Key: key("sort-01" + s.Hash(strconv.Itoa(id))), Value: make([]byte, 32), Tokens: lists[id%len(lists)]})
				}
				return nil
			}))
		}
	})
	b.Run("first page of a rare token", func(b *testing.B) {
		for b.Loop() {
			check(b, s.View(b.Context(), func(s *store.Snapshot) error {
				_, err := s.Match(kind, []string{vocabulary[18_000+random.IntN(2000)]}, store.Prefix("sort-01"), 21)
				return err
			}))
		}
	})
	for _, filters := range []int{1, 3} {
		b.Run(fmt.Sprint("first page with filters: ", filters), func(b *testing.B) {
			for b.Loop() {
				check(b, s.View(b.Context(), func(s *store.Snapshot) error {
					_, err := s.Match(kind, someTokens(random, filters), store.Prefix("sort-01"), 21)
					return err
				}))
			}
		})
	}
}
