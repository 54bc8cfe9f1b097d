package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/scorerank/scorerank/api"
	"github.com/scorerank/scorerank/client"
	"github.com/scorerank/scorerank/events"
)

const (
	crowdAdmin, crowdReader = "admin-of-the-benchmark", "reader-of-the-benchmark"
	crowdSecret             = "what-signs-the-tokens-of-the-benchmark"
	// The board "arena" has crowdSegments × crowdValues tables of a thousand players.
	crowdSegments, crowdValues = 8, 63
	crowdTime                  = 6 * time.Second
)

// crowd is some clients who all do the same to a server, again and again.
type crowd struct {
	name    string
	clients int
	// request is what client i sends on a connection of its own, in its round n.
	request func(i, n int) string
	// deaf clients read nothing, and keep their connection.
	deaf bool
}

func get(target, key string) string {
	return "GET " + target + " HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\nAuthorization: Bearer " + key + "\r\n\r\n"
}

func crowds() []crowd {
	upload := "POST /v1/events HTTP/1.1\r\nHost: localhost\r\nContent-Length: 10000000\r\nAuthorization: Bearer " + crowdAdmin + "\r\n\r\n[" + strings.Repeat(" ", 9<<20)
	headers := "GET /health HTTP/1.1\r\nHost: localhost\r\n"
	for i := 0; len(headers) < 1<<10; i++ {
		headers += fmt.Sprintf("h%x:\r\n", i)
	}
	_, fields, _ := strings.Cut(headers, "h0:")
	headers += strings.Repeat("h0:"+fields, 1000)
	search := func(filter string) func(i, n int) string {
		return func(i, n int) string {
			return get(fmt.Sprintf("/v1/collections/books/search?%s&limit=%d", filter, 100+(i+200*n)%900), crowdReader)
		}
	}
	return []crowd{
		{name: "nobody"},
		{name: "idle watches", clients: 500, request: func(i, _ int) string {
			return get(fmt.Sprintf("/v1/boards/arena/watch?limit=1000&segment=s%d:%d", i%crowdSegments, i/crowdSegments), "")
		}},
		{name: "watches of nothing", clients: 500, request: func(i, _ int) string {
			return get(fmt.Sprintf("/v1/boards/arena/watch?limit=1000&segment=s0:none%d", i), "")
		}},
		{name: "deaf readers", clients: 200, deaf: true, request: func(i, _ int) string {
			return get(fmt.Sprint("/v1/boards/replays/entries?limit=", 1000-i), "")
		}},
		{name: "stalled uploads", clients: 40, deaf: true, request: func(_, _ int) string { return upload }},
		{name: "unfinished headers", clients: 200, deaf: true, request: func(_, _ int) string { return headers }},
		{name: "searches that find", clients: 200, request: search("shelf.eq=top")},
		{name: "searches that check", clients: 200, request: search("text.contains=alpha+gamma")},
	}
}

// BenchmarkCrowds starts a server for each crowd, and reports its peak memory and how long others wait.
func BenchmarkCrowds(b *testing.B) {
	args := []string{"--data", b.TempDir(), "--admin-key", crowdAdmin, "--read-key", crowdReader, "--player-secret", crowdSecret, "--public-read"}
	filling := serve(b, nil, args...)
	fillForCrowds(b, filling.as(crowdAdmin))
	filling.terminate()
	for _, c := range crowds() {
		b.Run(c.name, func(b *testing.B) {
			s := serve(b, nil, args...)
			ctx, stop := context.WithTimeout(b.Context(), crowdTime)
			defer stop()
			var clients sync.WaitGroup
			var served atomic.Int64
			for i := range c.clients {
				clients.Go(func() { c.play(ctx, strings.TrimPrefix(s.url, "http://"), i, &served) })
			}
			s.timeOthers(ctx, b)
			clients.Wait()
			b.ReportMetric(float64(served.Load()), "served")
			b.ReportMetric(s.peakMiB(), "peak-MiB")
			b.ReportMetric(0, "ns/op")
		})
	}
}

func (c crowd) play(ctx context.Context, address string, i int, served *atomic.Int64) {
	for n := 0; ctx.Err() == nil; n++ {
		conn, err := new(net.Dialer).DialContext(ctx, "tcp", address)
		if err != nil {
			return
		}
		context.AfterFunc(ctx, func() { _ = conn.Close() })
		_, _ = io.Copy(conn, strings.NewReader(c.request(i, n))) // The server may cut it off.
		if c.deaf {
			<-ctx.Done()
			return
		}
		status := make([]byte, len("HTTP/1.1 200"))
		if _, err := io.ReadFull(conn, status); err == nil && strings.HasSuffix(string(status), "200") {
			served.Add(1)
		}
		_, _ = io.Copy(io.Discard, conn)
	}
}

// timeOthers fails if any of them is refused.
func (s *server) timeOthers(ctx context.Context, b *testing.B) {
	token, err := jwt.NewWithClaims(jwt.SigningMethodHS256, jwt.MapClaims{"sub": "p1", "exp": time.Now().Add(time.Hour).Unix()}).SignedString([]byte(crowdSecret))
	must(b, err)
	reader, player, admin := s.as(crowdReader), s.as(token), s.as(crowdAdmin)
	rank := func(c *client.Client, n int) error {
		_, err := c.Rank(b.Context(), api.RankQuery{Table: api.Table{Board: "arena"}, Player: fmt.Sprint("p", n)})
		return err
	}
	var others sync.WaitGroup
	for _, other := range []struct {
		metric string
		pause  time.Duration
		ask    func(n int) error
	}{
		{"key-rank", 5 * time.Millisecond, func(n int) error { return rank(reader, 2*n) }},
		{"token-rank", 5 * time.Millisecond, func(n int) error { return rank(player, 2*n+1) }},
		{"large-page", time.Second, func(n int) error {
			_, err := admin.Entries(b.Context(), api.EntriesQuery{Table: api.Table{Board: "arena"}, Offset: int64(n), Limit: 1000})
			return err
		}},
		{"batch", time.Second, func(int) error {
			_, err := admin.Apply(b.Context(), client.ApplyOptions{}, thousandScores("other", time.Now().String(), 0, func(int, *events.Score) {})...)
			return err
		}},
	} {
		others.Go(func() {
			var waits []time.Duration
			for n := 0; ctx.Err() == nil; n++ {
				start := time.Now()
				if err := other.ask(n); err != nil {
					b.Errorf("%s: %v", other.metric, err)
				}
				waits = append(waits, time.Since(start))
				time.Sleep(other.pause)
			}
			slices.Sort(waits)
			b.ReportMetric(waits[len(waits)*99/100].Seconds()*1000, other.metric+"-p99-ms")
		})
	}
	others.Wait()
}

func (s *server) as(key string) *client.Client {
	c, err := client.New(s.url, client.Options{Key: key, Attempts: 1, HTTPClient: &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 64}}})
	must(s.t, err)
	return c
}

func (p *process) peakMiB() float64 {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.cmd.Process.Pid))
	if err != nil {
		p.t.Skip("peak memory needs Linux")
	}
	kib, err := strconv.Atoi(string(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status)[1]))
	must(p.t, err)
	return float64(kib) / 1024
}

func thousandScores(board, id string, first int, adorn func(player int, score *events.Score)) (batch []events.Event) {
	for player := first; player < first+1000; player++ {
		score := events.Score{Board: board, Player: fmt.Sprint("p", player), Score: events.Int(int64(player))}
		adorn(player, &score)
		batch = append(batch, events.Event{Source: "/e2e", ID: id, Data: score})
	}
	return batch
}

func fillForCrowds(b *testing.B, admin *client.Client) {
	apply := func(batch ...events.Event) {
		_, err := admin.Apply(b.Context(), client.ApplyOptions{}, batch...)
		must(b, err)
	}
	var segments []string
	for i := range crowdSegments {
		segments = append(segments, fmt.Sprint("s", i))
	}
	for board, config := range map[string]api.BoardConfig{"arena": {Segments: segments}, "replays": {}, "other": {}} {
		_, err := admin.PutBoard(b.Context(), board, config)
		must(b, err)
	}
	for value := range crowdValues {
		apply(thousandScores("arena", "1", 1000*value, func(_ int, score *events.Score) {
			score.Attributes = map[string]string{}
			for _, name := range segments {
				score.Attributes[name] = strconv.Itoa(value)
			}
		})...)
	}
	apply(thousandScores("replays", "1", 0, func(_ int, score *events.Score) { score.Metadata = []byte(strconv.Quote(strings.Repeat("x", 4000))) })...)

	must(b, admin.PutCollection(b.Context(), "books", []byte(`{"fields":{"shelf":{"type":"keyword"},"text":{"type":"text","match":["contains"]}}}`)))
	// It has every part of "alpha gamma", so only a check of the whole text rules it out.
	const words = "Alpha gammon, Omega gamma; "
	fields := map[string]json.RawMessage{"shelf": []byte(`"top"`), "text": []byte(strconv.Quote(strings.Repeat(words, 250_000/len(words))))}
	for i := range 200 {
		apply(events.Event{Source: "/e2e", ID: "1", Data: events.EntityWritten{Collection: "books", ID: strconv.Itoa(i), Fields: fields}})
	}
}
