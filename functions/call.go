package functions

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"runtime/debug"
	"strconv"
	"strings"

	"github.com/cespare/xxhash/v2"
	"github.com/go-json-experiment/json"

	"github.com/scorerank/scorerank/internal/logging"
)

const mediaJSON = "application/json"

// Header values that every answer shares. net/http only reads them.
var (
	jsonContentType = []string{mediaJSON}
	noSniff         = []string{"nosniff"}
)

// call is one request, and the means to answer it.
type call struct {
	server *Server
	route  *route
	w      http.ResponseWriter
	r      *http.Request
	query  url.Values
	// granted is all that the caller may do.
	granted permission
	// status is that of a successful answer.
	status int
}

func (c *call) ctx() context.Context { return c.r.Context() }

// reply answers with a value as JSON.
func (c *call) reply(value any) error {
	buffer := newBuffer()
	defer recycle(buffer)
	if err := json.MarshalWrite(buffer, value, encoding); err != nil {
		return fmt.Errorf("encoding the answer: %w", err)
	}
	buffer.WriteByte('\n')
	c.send(buffer.Bytes())
	return nil
}

// send answers with JSON text, or with 304 if the caller has it already.
func (c *call) send(body []byte) {
	header := c.w.Header()
	header["Cache-Control"] = c.route.cacheControl
	if c.route.cached || c.route.versioned {
		tag := entityTag(body)
		header["Etag"] = []string{tag}
		if c.route.cached && holds(c.r.Header["If-None-Match"], tag) {
			c.w.WriteHeader(http.StatusNotModified)
			return
		}
	}
	header["Content-Type"] = jsonContentType
	header["X-Content-Type-Options"] = noSniff
	// net/http measures a short body itself, and would send a longer one in chunks.
	if len(body) > 1<<10 {
		header["Content-Length"] = []string{strconv.Itoa(len(body))}
	}
	c.w.WriteHeader(c.status)
	_, _ = c.w.Write(body) // A caller who has left cannot be told.
}

// entityTag depends on the body alone, so all instances agree on it.
func entityTag(body []byte) string {
	tag := append(make([]byte, 0, 16), '"')
	return string(append(strconv.AppendUint(tag, xxhash.Sum64(body), 36), '"'))
}

// holds reports whether If-None-Match names the tag. A CDN may have made it weak.
func holds(ifNoneMatch []string, tag string) bool {
	for _, list := range ifNoneMatch {
		if list == "*" || strings.Contains(list, tag) {
			return true
		}
	}
	return false
}

// noContent answers 204, unless err is set.
func (c *call) noContent(err error) error {
	if err == nil {
		c.w.WriteHeader(http.StatusNoContent)
	}
	return err
}

// fail answers with the problem that an error amounts to.
func (c *call) fail(err error) {
	p := problemOf(err)
	c.log(p.Status, err)
	p.write(c.w)
	if p.unread {
		c.discardBody()
	}
}

// log records the failures that are the server's own.
func (c *call) log(status int, err error) {
	if status < http.StatusInternalServerError || errors.Is(c.ctx().Err(), context.Canceled) {
		return
	}
	logger := c.server.options.Logger
	log := logger.Error
	if status != http.StatusInternalServerError {
		log = logger.Warn
	}
	// The pattern, unlike the URL, holds no player's id.
	log("request failed", "route", c.r.Pattern, "status", status, "error", err, logging.Trace(c.r.Header.Get("Traceparent")))
}

func (c *call) recover() {
	cause := recover()
	if cause == nil {
		return
	}
	if err, ok := cause.(error); ok && errors.Is(err, http.ErrAbortHandler) {
		panic(cause)
	}
	c.fail(fmt.Errorf("panic: %v\n%s", cause, debug.Stack()))
}
