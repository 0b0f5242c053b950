// Package data tests the ways to a site's data that need no script: read, Markdown, fetch and captures.
package data

import (
	"io"
	"net/http"
	"testing"

	"bsk/e2e/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

const (
	cookie = "h7Tq2Lm9Xv4Rb8Nc1Zk6"
	bearer = "b6Mx2Pf8Ly4Sg9Tn3Wc7"
)

// signedIn returns an agent on a page with the given markup, whose site has set a session cookie.
func signedIn(t *testing.T, html string) *rig.Agent {
	t.Helper()
	a := rig.Shared(t).NewAgent(t)
	a.Do("navigate", a.Site.Handle("/{$}", func(w http.ResponseWriter, _ *http.Request) {
		http.SetCookie(w, &http.Cookie{Name: "sid", Value: cookie, HttpOnly: true, SameSite: http.SameSiteStrictMode})
		rig.WriteHTML(w, html)
	}))
	return a
}

func serve(site *rig.Site, pattern string, status int, mime, body string, headers ...string) {
	site.Handle(pattern, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", mime)
		for i := 0; i < len(headers); i += 2 {
			w.Header().Set(headers[i], headers[i+1])
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	})
}
