package functions

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"testing"
	"time"
)

// BenchmarkTokens reads ranks over HTTP in turn with a key, with tokens that the
// server has seen and with new ones, so that a busy machine slows all alike.
func BenchmarkTokens(b *testing.B) {
	const players = 10_000
	s, options := embeddedStore(b), playerOptions()
	options.Changes = changesOf(s)
	w := newWorld(b, s, options)
	w.putBoard("cup", `{"access":{"read":"player"}}`)
	var batch, known []string
	for i := range players {
		batch, known = append(batch, scoreOn("cup", "1", fmt.Sprint("p", i), i)), append(known, signer.Sign(b, fmt.Sprint("p", i)))
	}
	w.as("admin").apply(batch...)
	rank := func(key string, player int) time.Duration {
		start := time.Now()
		response, err := w.as(key).open(fmt.Sprint("GET /v1/boards/cup/rank?player=p", player), nil)
		if err != nil || response.StatusCode != http.StatusOK {
			b.Fatal(response, err)
		}
		defer response.Body.Close()
		_, _ = io.Copy(io.Discard, response.Body)
		return time.Since(start)
	}
	for i, token := range known {
		rank(token, i)
	}
	var keyed, seen, unseen []time.Duration
	for i := 0; b.Loop(); i++ {
		keyed = append(keyed, rank("read", 3*i%players))
		seen = append(seen, rank(known[i%players], (3*i+1)%players))
		unseen = append(unseen, rank(signer.Sign(b, fmt.Sprint("new", i)), (3*i+2)%players))
	}
	median := func(all []time.Duration) float64 { return float64(slices.Sorted(slices.Values(all))[len(all)/2]) }
	b.ReportMetric(median(keyed)/median(seen), "rate-of-seen")
	b.ReportMetric(median(keyed)/median(unseen), "rate-of-new")
}
