package functions

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/go-json-experiment/json"

	"github.com/scorerank/scorerank/api"
	"github.com/scorerank/scorerank/events"
	"github.com/scorerank/scorerank/functions/internal/tokens"
	"github.com/scorerank/scorerank/store"
)

const mediaProblem = "application/problem+json"

// problem is the body of every error, as RFC 9457 describes it.
type problem struct {
	Title    string          `json:"title" example:"Bad Request"`
	Status   int             `json:"status" example:"400"`
	Detail   string          `json:"detail" doc:"What is wrong, in words for a person." example:"event 3: data.score: is required"`
	Errors   []fault         `json:"errors,omitempty" doc:"Each fault, where the request can be pointed into."`
	Index    *int            `json:"index,omitempty" doc:"The position of a malformed event, from 0."`
	Field    string          `json:"field,omitempty" doc:"The field at fault in that event."`
	Rejected []api.Rejection `json:"rejected,omitempty" doc:"With 422: every event's reason."`
	Results  []api.Result    `json:"results,omitempty" doc:"With 422 and wait=true: every event's result."`

	// unread is set when the caller may still be sending a large body.
	unread bool
	// retryAfter is for a wait that is known to be over a second.
	retryAfter time.Duration
}

type fault struct {
	Location string `json:"location" example:"body[3].data.score"`
	Message  string `json:"message" example:"is required"`
}

func newProblem(status int, format string, args ...any) *problem {
	return &problem{Title: http.StatusText(status), Status: status, Detail: fmt.Sprintf(format, args...)}
}

func invalid(format string, args ...any) error {
	return newProblem(http.StatusBadRequest, format, args...)
}

func (p *problem) Error() string { return p.Detail }

func (p *problem) write(w http.ResponseWriter) {
	body, _ := json.Marshal(p, encoding) // A problem holds only text and whole numbers.
	header := w.Header()
	header.Set("Content-Type", mediaProblem)
	header.Set("Content-Length", strconv.Itoa(len(body)+1))
	header.Set("Cache-Control", "no-store")
	header["X-Content-Type-Options"] = noSniff
	switch p.Status {
	case http.StatusTooManyRequests, http.StatusServiceUnavailable:
		header.Set("Retry-After", strconv.Itoa(max(1, int(math.Ceil(p.retryAfter.Seconds())))))
	case http.StatusUnauthorized:
		header.Set("WWW-Authenticate", "Bearer")
	}
	if p.unread {
		header.Set("Connection", "close")
		_ = http.NewResponseController(w).EnableFullDuplex() // Without it, discardBody does nothing.
	}
	w.WriteHeader(p.Status)
	_, _ = w.Write(append(body, '\n'))
}

// problemOf maps an error to a status. Only errors that were written for users
// keep their text.
func problemOf(err error) *problem {
	if p, ok := errors.AsType[*problem](err); ok {
		return p
	}
	if malformed, ok := errors.AsType[*events.FieldError](err); ok {
		p := newProblem(http.StatusBadRequest, "%v", malformed)
		p.Index, p.Field = &malformed.Index, malformed.Field
		location := strings.TrimSuffix(fmt.Sprintf("body[%d].%s", malformed.Index, malformed.Field), ".")
		p.Errors = []fault{{Location: location, Message: malformed.Problem}}
		return p
	}
	switch {
	case errors.Is(err, api.ErrInvalid):
		return newProblem(http.StatusBadRequest, "%v", err)
	case errors.Is(err, api.ErrNotFound):
		return newProblem(http.StatusNotFound, "%v", err)
	case errors.Is(err, api.ErrConflict):
		return newProblem(http.StatusConflict, "%v", err)
	case errors.Is(err, api.ErrOverloaded):
		return newProblem(http.StatusTooManyRequests, "%v", err)
	case errors.Is(err, events.ErrTooMany):
		return newProblem(http.StatusRequestEntityTooLarge, "%v", err)
	case errors.Is(err, store.ErrTooLarge):
		return newProblem(http.StatusRequestEntityTooLarge, "the request is too large for the store")
	case errors.Is(err, tokens.ErrProvider):
		return newProblem(http.StatusServiceUnavailable, "the token cannot be checked, as %v; try again", tokens.ErrProvider)
	case store.Passing(err), errors.Is(err, context.DeadlineExceeded), errors.Is(err, context.Canceled):
		return newProblem(http.StatusServiceUnavailable, "the store is unavailable for now; it is safe to try again")
	}
	return newProblem(http.StatusInternalServerError, "internal error; the server's log has the cause")
}

// invalidIsBadRequest keeps 422 for one meaning: every event was rejected.
func invalidIsBadRequest(status int) int {
	if status == http.StatusUnprocessableEntity {
		return http.StatusBadRequest
	}
	return status
}

// rewordValidation makes huma's own refusals into problems, whose detail names
// each fault and which do not echo the body.
func rewordValidation(_ huma.Context, _ string, body any) (any, error) {
	refusal, ok := body.(*huma.ErrorModel)
	if !ok {
		return body, nil
	}
	const mostFaults = 20
	p := newProblem(invalidIsBadRequest(refusal.Status), "%s", refusal.Detail)
	var details []string
	for _, detail := range refusal.Errors[:min(len(refusal.Errors), mostFaults)] {
		f := fault{Location: fmt.Sprintf("%.128s", detail.Location), Message: detail.Message}
		p.Errors = append(p.Errors, f)
		details = append(details, strings.TrimPrefix(f.Location+": "+f.Message, ": "))
	}
	if details != nil {
		p.Detail = strings.Join(details, "; ")
	}
	return p, nil
}
