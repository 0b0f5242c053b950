package rig

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
)

// Site is a web server on loopback, under a host name of its own, so that it shares no cookies,
// storage or zoom with any other test's.
type Site struct {
	Hostname string
	Port     int

	mu       sync.Mutex
	handlers map[string]http.Handler
	seen     []Request
}

// Request is a request that a site received. Body holds at most the first megabyte.
type Request struct {
	Method, Path, Body string
	Header             http.Header
}

// NewSite starts a site, which ends with the test.
func NewSite(t testing.TB) *Site {
	s := &Site{Hostname: "s" + strings.ToLower(rand.Text()[:7]) + ".localhost", handlers: map[string]http.Handler{}}
	server := httptest.NewServer(s)
	s.Port = server.Listener.Addr().(*net.TCPAddr).Port
	t.Cleanup(func() {
		_ = server.Config.Close() // does not wait for a long poll
	})
	return s
}

func (s *Site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	start, _ := io.ReadAll(io.LimitReader(r.Body, 1<<20))
	r.Body = io.NopCloser(io.MultiReader(bytes.NewReader(start), r.Body))
	mux := http.NewServeMux()
	s.mu.Lock()
	s.seen = append(s.seen, Request{Method: r.Method, Path: r.URL.Path, Body: string(start), Header: r.Header})
	for pattern, handler := range s.handlers {
		mux.Handle(pattern, handler)
	}
	s.mu.Unlock()
	w.Header().Set("Cache-Control", "no-cache")
	mux.ServeHTTP(w, r)
}

// URL returns the address of a path, for the browser.
func (s *Site) URL(path string) string {
	return fmt.Sprintf("http://%s:%d%s", s.Hostname, s.Port, path)
}

// Handle serves a pattern of [http.ServeMux], in place of any earlier handler, and returns its address.
func (s *Site) Handle(pattern string, handler http.HandlerFunc) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.handlers[pattern] = handler
	return s.URL(strings.TrimSuffix(pattern[strings.Index(pattern, "/"):], "{$}"))
}

// Page serves markup, and returns its address.
func (s *Site) Page(pattern, html string) string {
	return s.Handle(pattern, func(w http.ResponseWriter, _ *http.Request) { WriteHTML(w, html) })
}

// WriteHTML answers with a page.
func WriteHTML(w http.ResponseWriter, html string) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	_, _ = io.WriteString(w, `<!doctype html><link rel="icon" href="data:,">`+html)
}

// Requests returns those received so far for a method and a path.
func (s *Site) Requests(method, path string) []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.seen), func(r Request) bool { return r.Method != method || r.Path != path })
}

// FreeAddress returns a host and a port on which nothing listens.
func FreeAddress(t testing.TB) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	Must(t, err)
	Must(t, listener.Close())
	return listener.Addr().String()
}
