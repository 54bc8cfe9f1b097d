//go:build unix

package main

import (
	"encoding/json"
	"net/http"
	"strconv"

	"github.com/scorerank/scorerank/internal/load"
)

// serveFront is the least that a game puts in front of Redis: no keys, no
// limits and no validation. It answers the same requests as scorerank.
func serveFront(listen, redisAddress string) error {
	conn := dialRedis(redisAddress, 64)
	mux := http.NewServeMux()
	mux.HandleFunc("POST /v1/events", handle(func(r *http.Request) (map[string]string, error) {
		var event struct {
			ID   string
			Data load.Event
		}
		if err := json.NewDecoder(r.Body).Decode(&event); err != nil {
			return nil, err
		}
		event.Data.ID = event.ID
		return map[string]string{"id": event.ID}, conn.Send(r.Context(), []load.Event{event.Data})
	}))
	mux.HandleFunc("GET /v1/boards/{board}/rank", handle(func(r *http.Request) (rankAnswer, error) {
		return conn.rank(r.Context(), r.URL.Query().Get("player"))
	}))
	mux.HandleFunc("GET /v1/boards/{board}/entries", handle(func(r *http.Request) (pageAnswer, error) {
		query := r.URL.Query()
		limit, err := strconv.Atoi(query.Get("limit"))
		if err != nil {
			return pageAnswer{}, err
		}
		return conn.page(r.Context(), query.Get("around"), limit)
	}))
	return http.ListenAndServe(listen, mux)
}

func handle[Answer any](answer func(*http.Request) (Answer, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, err := answer(r)
		if err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(body) // The client reports a broken connection.
	}
}
