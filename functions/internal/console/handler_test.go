package console_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/scorerank/scorerank/functions/internal/console"
)

func fetch(path, etag string) *httptest.ResponseRecorder {
	request, response := httptest.NewRequest(http.MethodGet, path, nil), httptest.NewRecorder()
	request.Header.Set("If-None-Match", etag)
	console.Handler().ServeHTTP(response, request)
	return response
}

func TestFiles(t *testing.T) {
	for path, want := range map[string]struct {
		media  string
		framed bool
	}{
		"/":                                {"text/html", false},
		"/console/boards/laps.*":           {"text/html", false},
		"/console/assets/console.js":       {"text/javascript", false},
		"/console/assets/styles/theme.css": {"text/css", false},
		"/console/assets/icon.svg":         {"image/svg+xml", false},
		"/embed/arena":                     {"text/html", true},
	} {
		response := fetch(path, "")
		if media := response.Header().Get("Content-Type"); response.Code != http.StatusOK || !strings.HasPrefix(media, want.media) {
			t.Errorf("%s: %d with %q, want 200 with %s", path, response.Code, media, want.media)
		}
		policy := response.Header().Get("Content-Security-Policy")
		if !strings.HasPrefix(policy, "default-src 'none'") || strings.Contains(policy, "unsafe") {
			t.Errorf("%s: the policy is not strict: %s", path, policy)
		}
		if framed := !strings.Contains(policy, "frame-ancestors 'none'"); framed != want.framed {
			t.Errorf("%s: may be framed = %t, want %t", path, framed, want.framed)
		}
		if again := fetch(path, response.Header().Get("ETag")); again.Code != http.StatusNotModified {
			t.Errorf("%s: %d with its ETag, want 304", path, again.Code)
		}
	}
}

func TestOnlyFilesAreServed(t *testing.T) {
	for _, path := range []string{"/console/assets/missing.js", "/console/assets/lib", "/console/assets/", "/embed/", "/other"} {
		if code := fetch(path, "").Code; code != http.StatusNotFound {
			t.Errorf("%s: %d, want 404", path, code)
		}
	}
}
