package functions

import (
	"bufio"
	"cmp"
	"context"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/scorerank/scorerank/api"
)

const (
	operationsTag = "Operations"
	mediaBytes    = "application/octet-stream"
	// maintenanceSpell fits between two calls of a scheduler that fires each minute.
	maintenanceSpell = 45 * time.Second
	// maintenanceLimit also bounds the round that the spell ends in.
	maintenanceLimit = 80 * time.Second
)

type health struct {
	Status string `json:"status" enum:"ok"`
}

type verifyInput struct {
	Cursor string `query:"cursor"`
	Repair bool   `query:"repair" doc:"Also mend what can be mended."`
}

// addOperations adds the routes that every role serves.
func (s *Server) addOperations(to routes) {
	// A liveness probe uses it too, and a restart would not mend the store.
	handle(to, route{
		method: http.MethodGet, path: "/health", id: "getHealth", tag: operationsTag, needs: anyone, openQuery: true,
		summary: "Check that the instance is ready", description: "It does not touch the store.",
	}, func(*call, *noInput) (health, error) {
		return health{Status: "ok"}, nil
	})

	handle(to, route{
		method: http.MethodGet, path: "/v1/status", id: "getStatus", tag: operationsTag, needs: administer,
		summary: "Read the figures of this instance and of the store",
	}, func(c *call, _ *noInput) (api.Status, error) {
		status, err := s.pipeline.Status(c.ctx())
		status.Version, status.Role = s.options.Version, string(s.options.Role)
		status.Watchers = s.watches.ByBoard()
		return status, err
	})

	metrics := promhttp.HandlerFor(s.pipeline.Metrics(), promhttp.HandlerOpts{ErrorHandling: promhttp.ContinueOnError})
	handleRaw(to, route{
		method: http.MethodGet, path: "/metrics", id: "getMetrics", tag: operationsTag, needs: administer, openQuery: true,
		summary:   "Read this instance's metrics",
		responses: streams("text/plain", "Prometheus's text format.", &huma.Schema{Type: huma.TypeString}),
	}, func(c *call, _ *noInput) error {
		metrics.ServeHTTP(c.w, c.r)
		return nil
	})

	handle(to, route{
		method: http.MethodPost, path: "/v1/maintenance", id: "maintain", tag: operationsTag, needs: deliver, long: true,
		summary:     "Do background work",
		description: "Runs until nothing is due, or for about 45 seconds. Several instances may run it at once.",
	}, s.maintain)
}

func (s *Server) maintain(c *call, _ *noInput) (api.Maintenance, error) {
	ctx, cancel := context.WithTimeout(c.ctx(), maintenanceLimit)
	defer cancel()
	var failure error // One failing task must not hold up the others until the next call.
	for start := time.Now(); ; {
		more, err := s.pipeline.Maintain(ctx)
		failure = cmp.Or(failure, err)
		if !more || time.Since(start) > maintenanceSpell || s.running.Err() != nil {
			return api.Maintenance{More: more}, failure
		}
	}
}

// addStoreOperations adds the routes that walk the whole store.
func (s *Server) addStoreOperations(to routes) {
	handle(to, route{
		method: http.MethodPost, path: "/v1/verify", id: "verify", tag: operationsTag, needs: administer, long: true,
		summary: "Recount one part of the store", description: "Call it again with next as the cursor, until next is absent.",
	}, func(c *call, in *verifyInput) (api.Verification, error) {
		return s.pipeline.Verify(c.ctx(), in.Cursor, in.Repair)
	})

	handleRaw(to, route{
		method: http.MethodGet, path: "/v1/backup", id: "backup", tag: operationsTag, needs: administer, long: true,
		summary: "Stream a copy of the whole store",
		responses: streams(mediaBytes, "One snapshot. A failure midway breaks the connection.",
			&huma.Schema{Type: huma.TypeString, Format: "binary"}),
		errors: []int{http.StatusConflict},
	}, func(c *call, _ *noInput) error {
		if s.options.Backup == nil {
			return newProblem(http.StatusConflict, "this handler is embedded in a program that has not set Options.Backup; use scorerank backup with --project or --postgres")
		}
		return c.stream(mediaBytes, func(w *bufio.Writer) error { return s.options.Backup(c.ctx(), w) })
	})
}
