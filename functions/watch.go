package functions

import (
	"bytes"
	"cmp"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/scorerank/scorerank/api"
)

const (
	mediaEventStream = "text/event-stream"
	// heartbeat keeps proxies from closing a quiet stream, and finds clients that have gone.
	heartbeat = 15 * time.Second
	// watchBuffer is what the kernel may queue for one watcher. By itself it
	// would queue megabytes of old pages before a write blocked.
	watchBuffer = 32 << 10
)

type watchInput struct {
	Board     string `path:"board"`
	Period    string `query:"period"`
	Segment   string `query:"segment"`
	Limit     int    `query:"limit" minimum:"1" maximum:"1000"`
	Heartbeat int    `query:"heartbeat" minimum:"1" maximum:"60" doc:"Send an event named heartbeat every so many seconds, for as long as the last page is known to be current."`
}

func (s *Server) addWatch() {
	handleRaw(s, route{
		method: http.MethodGet, path: "/v1/boards/{board}/watch", id: "watchEntries", tag: "Standings", needs: readTables, long: true,
		summary: "Follow the top of a table",
		responses: streams(mediaEventStream, "Server-sent events: one at once, and one after each change. The data is an EntryPage without cursors.",
			&huma.Schema{Type: huma.TypeString}),
		errors: []int{http.StatusTooManyRequests},
	}, s.watch)
}

func (s *Server) watch(c *call, in *watchInput) error {
	limit := cmp.Or(in.Limit, api.DefaultLimit)
	feed, err := s.feeds.join(c.table(), limit)
	if err != nil {
		return err
	}
	defer s.feeds.leave(feed, limit)

	if conn, ok := c.ctx().Value(connKey{}).(interface{ SetWriteBuffer(int) error }); ok && c.r.ProtoMajor == 1 {
		_ = conn.SetWriteBuffer(watchBuffer) // Otherwise a stall is only noticed later.
	}
	out := &streamWriter{call: c, media: mediaEventStream, patience: s.patience.stall}
	quiet := time.NewTicker(cmp.Or(time.Duration(in.Heartbeat)*time.Second, heartbeat))
	defer quiet.Stop()
	var sentEntries, sentEnd []byte
	for {
		current := feed.latest.Load()
		switch {
		case current.err != nil && !out.started:
			return current.err
		case current.err != nil && problemOf(current.err).Status != http.StatusServiceUnavailable:
			return nil // The client reconnects, and is told why. An outage is waited out.
		case current.err == nil && current.limit >= limit:
			if c.r.Method == http.MethodHead {
				out.start()
				return nil
			}
			entries := current.first(limit)
			changed := !bytes.Equal(entries, sentEntries) || !bytes.Equal(current.end, sentEnd)
			if changed && out.send(entries, current.end) != nil {
				return nil
			}
			sentEntries, sentEnd = entries, current.end
		}
		select {
		case <-current.replaced:
		case <-quiet.C:
			beat := ":\n\n"
			if in.Heartbeat > 0 && current.err == nil {
				beat = "event: heartbeat\ndata\n\n"
			}
			if out.started && out.send([]byte(beat)) != nil {
				return nil
			}
		case <-c.ctx().Done():
			return nil
		case <-s.running.Done():
			if !out.started {
				return errClosing
			}
			return nil
		}
	}
}
