package functions

import (
	"cmp"
	"context"
	"io"
	"log/slog"
	"net/http"
	"strings"
	"time"

	"github.com/rs/cors"

	"github.com/scorerank/scorerank/functions/internal/sharing"
	"github.com/scorerank/scorerank/functions/internal/watching"
	"github.com/scorerank/scorerank/pipeline"
)

// Role is the part that an instance plays in a deployment.
type Role string

// The roles. A worker serves only health, metrics, status, push and maintenance.
const (
	RoleAll    Role = "all"
	RoleAPI    Role = "api"
	RoleWorker Role = "worker"
)

// Options configure a [Server]. The zero value serves everything, without keys,
// to requests that are addressed to localhost.
type Options struct {
	// Role is RoleAll if empty.
	Role   Role
	Access Access
	// CORSOrigins are the web origins whose pages may call the API, or "*".
	CORSOrigins []string
	// CacheMaxAge is how long a cache may reuse a read without asking again.
	// Callers without a key share identical reads for as long.
	CacheMaxAge time.Duration
	// Changes returns a number that rises with each write to the store. Set it only
	// for a store inside this process: while it stands still, nothing is read twice.
	Changes func() int64
	// Timeout bounds a request, other than a stream or maintenance. Zero means no bound.
	Timeout time.Duration
	// Backup writes a copy of the store. Without it, /v1/backup is refused.
	Backup func(context.Context, io.Writer) error
	// Console serves /, /console/ and /embed/.
	Console http.Handler
	// Version is shown by /v1/status and /openapi.json.
	Version string
	// Logger gets the errors that callers are not shown. It is slog's default if nil.
	Logger *slog.Logger
}

// Server is the HTTP API of one pipeline.
type Server struct {
	pipeline *pipeline.Pipeline
	options  Options
	gate     *gate
	mux      *http.ServeMux
	handler  http.Handler
	// methods holds the methods that each path answers.
	methods  map[string][]string
	room     room
	versions versions
	answers  sharedAnswers
	boards   recentBoards
	patience patience
	watches  *watching.Hub

	// running ends when the server is closed.
	running context.Context
	stop    context.CancelFunc
}

// patience is how long the server waits.
type patience struct {
	// stall is for a sender or a watcher that makes no progress.
	stall time.Duration
	// download is for the reader of an export or a backup, which may be a slow program.
	download time.Duration
	// budget is for a turn, or for room.
	budget time.Duration
	// watch is the longest that a watch lasts.
	watch time.Duration
}

// New returns the API of a pipeline. It makes no network call.
func New(p *pipeline.Pipeline, options Options) *Server {
	options.Role = cmp.Or(options.Role, RoleAll)
	options.Logger = cmp.Or(options.Logger, slog.Default())
	options.Version = cmp.Or(options.Version, "dev")
	s := &Server{
		pipeline: p,
		options:  options,
		gate:     newGate(options.Access),
		mux:      http.NewServeMux(),
		methods:  map[string][]string{},
		room:     newRoom(options.Changes != nil),
		boards:   newRecentBoards(p.Boards),
		patience: patience{stall: 15 * time.Second, download: 5 * time.Minute, budget: 5 * time.Second, watch: 5 * time.Minute},
	}
	s.running, s.stop = context.WithCancel(context.Background())
	s.answers = sharedAnswers{sharing.New[[]byte](options.CacheMaxAge, sharedAnswerBytes), &s.options, &s.versions}
	s.watches = watching.NewHub(s.running, watchedTables{p.Boards, s.room.reading}.source(options.Changes), watching.DefaultLimits)

	to := routes{newAPI(s)}
	if options.Role != RoleWorker {
		addIngest(to, p)
		addBoards(to, p.Boards)
		addTables(to, p.Boards, p.Counters)
		addPages(to, p.Boards)
		addWatch(to)
		addPlayers(to, p.Boards)
		addAccounts(to, p)
		addTournaments(to, p.Boards)
		addLeagues(to, p.Boards)
		addCollections(to, p.Collections)
		addLetters(to, p)
		s.addStoreOperations(to)
		s.addConsole()
	}
	addPush(to, p)
	s.addOperations(to)
	addOpenAPI(to)
	s.addRefusals()

	s.handler = s.mux
	if len(options.CORSOrigins) > 0 {
		s.handler = cors.New(cors.Options{
			AllowedOrigins: options.CORSOrigins,
			AllowedMethods: []string{http.MethodGet, http.MethodHead, http.MethodPost, http.MethodPut, http.MethodDelete},
			AllowedHeaders: []string{"*"},
			ExposedHeaders: []string{"ETag", "Location", "Retry-After"},
			MaxAge:         int(time.Hour.Seconds()),
		}).Handler(s.mux)
	}
	return s
}

// ServeHTTP answers one request.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.handler.ServeHTTP(w, withoutSlashAfterZ(r))
}

// withoutSlashAfterZ lets a path that ends in z be written with a slash after
// it, because Cloud Run keeps some such paths for itself.
func withoutSlashAfterZ(r *http.Request) *http.Request {
	if !strings.HasSuffix(r.URL.Path, "z/") {
		return r
	}
	r = r.Clone(r.Context())
	r.URL.Path, r.URL.RawPath = strings.TrimSuffix(r.URL.Path, "/"), strings.TrimSuffix(r.URL.RawPath, "/")
	return r
}

// Close ends the requests that would not end by themselves: watches and
// maintenance. Call it before http.Server's Shutdown, which waits for the rest.
func (s *Server) Close() {
	s.stop()
	s.watches.Wait()
}

func (s *Server) addConsole() {
	if s.options.Console == nil {
		return
	}
	for _, path := range []string{"/{$}", "/console/", "/embed/"} {
		s.mount(&route{method: http.MethodGet, path: path, needs: anyone, openQuery: true}, func(c *call) error {
			s.options.Console.ServeHTTP(c.w, c.r)
			return nil
		})
	}
}
