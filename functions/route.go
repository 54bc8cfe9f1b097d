package functions

import (
	"context"
	"fmt"
	"net/http"
	"reflect"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"
)

// route declares one operation, for the router, the gate and the OpenAPI document.
type route struct {
	method, path string
	id, tag      string
	summary      string
	description  string
	needs        permission
	// opens admits some callers who lack what it needs.
	opens opening
	// cached answers carry an ETag and may be reused.
	cached bool
	// versioned routes are those of a config: its ETag is a condition for changing it.
	versioned bool
	// long requests are exempt from Options.Timeout.
	long bool
	// openQuery leaves the checking of parameter names to the handler.
	openQuery bool
	// ownValidation leaves a decoded body to the handler, which lists all its faults at once.
	ownValidation bool

	// body and responses document what the handler's types do not show.
	body      *huma.RequestBody
	responses map[string]*huma.Response
	errors    []int

	// direct, if set, is called in place of huma's handler.
	direct                           func(*call) error
	parameters                       []*huma.Param
	cacheControl, publicCacheControl []string
}

// routes is all that a feature sees of the server: a place to add its operations.
type routes struct{ api huma.API }

// noInput is the input of a route without parameters.
type noInput struct{}

// handle adds a route that answers with JSON. huma fills In from the request.
func handle[In, Out any](to routes, rt route, answer func(*call, *In) (Out, error)) {
	if rt.responses == nil {
		rt.responses = answers[Out](to)
	}
	handleRaw(to, rt, func(c *call, in *In) error {
		out, err := answer(c, in)
		if err != nil {
			return err
		}
		return c.reply(&out)
	})
}

// handleRaw adds a route whose handler writes its own answer.
func handleRaw[In any](to routes, rt route, serve func(*call, *In) error) {
	huma.Register(to.api, to.operation(&rt), func(_ context.Context, in *In) (*huma.StreamResponse, error) {
		return &huma.StreamResponse{Body: func(ctx huma.Context) {
			c := ctx.(humaCall).call
			if err := serve(c, in); err != nil {
				c.fail(err)
			}
		}}, nil
	})
}

// handleDirect adds a busy route, whose handler reads the request without
// reflection. In only declares the parameters.
func handleDirect[In any](to routes, rt route, serve func(*call) error) {
	rt.direct = serve
	handleRaw[In](to, rt, nil)
}

// answers documents a 200 whose body is an Out.
func answers[Out any](to routes) map[string]*huma.Response {
	return map[string]*huma.Response{"200": jsonResponse("OK", to.schema(reflect.TypeFor[Out]()))}
}

const routeKey = "route"

// adapter mounts the operations that huma registers.
type adapter struct{ *Server }

func (a adapter) Handle(op *huma.Operation, handler func(huma.Context)) {
	rt := op.Metadata[routeKey].(*route)
	rt.parameters = op.Parameters
	serve := rt.direct
	if serve == nil {
		serve = func(c *call) error {
			handler(humaCall{humago.NewContext(op, c.r, c.w), c})
			return nil
		}
	}
	a.mount(rt, serve)
}

type humaContext = huma.Context

// humaCall is a call as huma sees it.
type humaCall struct {
	humaContext
	call *call
}

// Header says that every body is JSON, which curl -d labels as a form.
func (h humaCall) Header(name string) string {
	if name == "Content-Type" {
		return mediaJSON
	}
	return h.humaContext.Header(name)
}

func (h humaCall) SetStatus(status int) { h.humaContext.SetStatus(invalidIsBadRequest(status)) }

func (s *Server) mount(rt *route, serve func(*call) error) {
	rt.cacheControl, rt.publicCacheControl = s.cacheControl(rt, "private"), s.cacheControl(rt, "public")
	s.methods[rt.path] = append(s.methods[rt.path], rt.method)
	if rt.method == http.MethodGet && rt.opening() != 0 && !rt.long {
		serve = inTurn(serve)
	}
	s.mux.HandleFunc(rt.method+" "+rt.path, func(w http.ResponseWriter, r *http.Request) {
		c := &call{server: s, route: rt, w: w, r: r, status: http.StatusOK}
		defer c.leave()
		defer c.recover()
		if s.options.Timeout > 0 && !rt.long {
			ctx, cancel := context.WithTimeout(r.Context(), s.options.Timeout)
			defer cancel()
			c.r = r.WithContext(ctx)
		}
		err := s.gate.identify(c)
		if err == nil {
			err = c.holdHeaders()
		}
		if err == nil {
			err = s.gate.admit(c)
		}
		if err == nil {
			err = c.parseQuery()
		}
		if err == nil {
			err = s.answers.serve(c, serve)
		}
		if err != nil {
			c.fail(err)
		} else if rt.needs == administer && rt.method != http.MethodGet {
			s.pipeline.Wake() // A deletion, a reindex or moderation may have left work to do.
		}
	})
}

// inTurn has guests take turns at a read.
func inTurn(read func(*call) error) func(*call) error {
	return func(c *call) error {
		if err := c.takeTurn(c.server.room.guestReads, 1); err != nil {
			return err
		}
		return read(c)
	}
}

func (s *Server) cacheControl(rt *route, audience string) []string {
	if !rt.cached {
		return []string{"no-store"}
	}
	return []string{fmt.Sprintf("%s, max-age=%d", audience, int(s.options.CacheMaxAge.Seconds()))}
}

// addRefusals replaces the router's plain-text 404 and 405.
func (s *Server) addRefusals() {
	for path, methods := range s.methods {
		if slices.Contains(methods, http.MethodGet) {
			methods = append(methods, http.MethodHead)
		}
		allowed := strings.Join(slices.Sorted(slices.Values(methods)), ", ")
		s.mux.HandleFunc(path, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Allow", allowed)
			newProblem(http.StatusMethodNotAllowed, "this route takes %s, not %.16s", allowed, r.Method).write(w)
		})
	}
	hint := "/openapi.json lists the routes"
	if s.options.Role == RoleWorker {
		hint = "this instance is a worker, so ask the api"
	}
	s.mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		newProblem(http.StatusNotFound, "no route %.128q; %s", r.URL.Path, hint).write(w)
	})
}
