package console_test

import (
	"net/http"
	"strings"
	"sync/atomic"
)

// network lies between the browser and the API, and fails as networks do.
type network struct {
	// down makes the API answer as a proxy does without its backend.
	down atomic.Bool
	// silent keeps connections open, and lets nothing through.
	silent atomic.Bool
	held   atomic.Pointer[held]
}

// held keeps back the requests whose path has a suffix.
type held struct {
	suffix   string
	reached  atomic.Bool
	released chan struct{}
}

func (n *network) hold(suffix string) *held {
	h := &held{suffix: suffix, released: make(chan struct{})}
	n.held.Store(h)
	return h
}

func (h *held) release() { close(h.released) }

func (n *network) carry(w http.ResponseWriter, r *http.Request, server http.Handler) {
	if h := n.held.Load(); h != nil && strings.HasSuffix(r.URL.Path, h.suffix) {
		h.reached.Store(true)
		select {
		case <-h.released:
		case <-r.Context().Done():
		}
	}
	switch {
	case !strings.HasPrefix(r.URL.Path, "/v1/"):
		server.ServeHTTP(w, r)
	case n.down.Load():
		http.Error(w, "no backend", http.StatusBadGateway)
	case n.silent.Load():
		<-r.Context().Done()
	default:
		server.ServeHTTP(&lossyWriter{ResponseWriter: w, silent: &n.silent}, r)
	}
}

// lossyWriter loses all that is written from the moment the network falls silent.
type lossyWriter struct {
	http.ResponseWriter
	silent *atomic.Bool
	lost   bool
}

func (w *lossyWriter) Write(part []byte) (int, error) {
	if w.lost = w.lost || w.silent.Load(); w.lost {
		return len(part), nil
	}
	return w.ResponseWriter.Write(part)
}

func (w *lossyWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }
