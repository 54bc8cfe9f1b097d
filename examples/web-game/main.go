// Command web-game serves a game of one page, and signs its players' tokens.
// Scores do not pass through it: the page sends them to scorerank itself.
package main

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	_ "embed"
	"encoding/hex"
	"encoding/json"
	"log"
	"net/http"
	"os"
	"time"

	"github.com/golang-jwt/jwt/v5"
)

//go:embed index.html
var page []byte

func main() {
	secret := os.Getenv("SCORERANK_PLAYER_SECRET")
	if secret == "" {
		log.Fatal("set SCORERANK_PLAYER_SECRET, as for scorerank serve")
	}
	server := &http.Server{
		Addr:              "127.0.0.1:8090",
		Handler:           newSite(cmp.Or(os.Getenv("SCORERANK_URL"), "http://127.0.0.1:8080"), secret),
		ReadHeaderTimeout: 10 * time.Second,
	}
	log.Print("play at http://", server.Addr)
	log.Fatal(server.ListenAndServe())
}

func newSite(scorerank, secret string) http.Handler {
	site := http.NewServeMux()
	site.HandleFunc("GET /{$}", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(page) })
	site.HandleFunc("POST /token", func(w http.ResponseWriter, r *http.Request) {
		player := guest(w, r)
		claims := jwt.MapClaims{"sub": player, "exp": time.Now().Add(time.Hour).Unix()}
		token, err := jwt.NewWithClaims(jwt.SigningMethodHS256, claims).SignedString([]byte(secret))
		if err != nil {
			http.Error(w, "the token could not be signed", http.StatusInternalServerError)
			return
		}
		_ = json.NewEncoder(w).Encode(map[string]string{"scorerank": scorerank, "player": player, "token": token})
	})
	return site
}

// guest stands in for your sign-in. Everyone sees a player's id on the board, so
// it is a digest of the cookie and not the cookie itself.
func guest(w http.ResponseWriter, r *http.Request) (player string) {
	cookie, err := r.Cookie("guest")
	if err != nil {
		const year = 365 * 24 * 60 * 60
		cookie = &http.Cookie{Name: "guest", Value: rand.Text(), MaxAge: year, HttpOnly: true, SameSite: http.SameSiteStrictMode}
		http.SetCookie(w, cookie)
	}
	digest := sha256.Sum256([]byte(cookie.Value))
	return "guest-" + hex.EncodeToString(digest[:8])
}
