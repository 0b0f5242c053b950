package rig

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
)

// Front stands before a real application, and notes what browsers send to it.
type Front struct {
	URL string
	// DropWrites keeps all but GET from the application, so that a test can set off a deletion more than once.
	DropWrites atomic.Bool

	mu   sync.Mutex
	sent []Sent
}

// Sent is a request that reached a Front.
type Sent struct {
	Method, URL string
	Fields      []Field // of a form, or of JSON by dotted names
	Page        bool    // it loads a document
}

// Field is a name and a value in a body.
type Field struct{ Name, Value string }

// NewFront starts a front, which ends with the test. The application sees the front's own host name.
func NewFront(t testing.TB, application string) *Front {
	t.Helper()
	target, err := url.Parse(application)
	Must(t, err)
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.ErrorHandler = func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) }
	f := &Front{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		sent := Sent{
			Method: r.Method,
			URL:    "http://" + r.Host + r.RequestURI,
			Fields: fieldsOf(r),
			Page:   r.Header.Get("Sec-Fetch-Mode") == "navigate",
		}
		f.mu.Lock()
		f.sent = append(f.sent, sent)
		f.mu.Unlock()
		switch {
		case r.Method == http.MethodGet || !f.DropWrites.Load():
			proxy.ServeHTTP(w, r)
		case sent.Page:
			w.WriteHeader(http.StatusNoContent) // the page stays
		default:
			<-r.Context().Done() // any answer could make the page reload itself
		}
	}))
	t.Cleanup(func() { _ = server.Config.Close() }) // does not wait for a long poll
	f.URL = server.URL
	return f
}

// fieldsOf leaves the body to be read again.
func fieldsOf(r *http.Request) (fields []Field) {
	body, _ := io.ReadAll(r.Body)
	parsed := r.Clone(r.Context())
	r.Body, parsed.Body = io.NopCloser(bytes.NewReader(body)), io.NopCloser(bytes.NewReader(body))
	var tree map[string]any
	if json.Unmarshal(body, &tree) == nil {
		return flatten("", tree)
	}
	_ = parsed.ParseMultipartForm(int64(len(body))) // any other kind of body has no fields
	for _, name := range slices.Sorted(maps.Keys(parsed.PostForm)) {
		for _, value := range parsed.PostForm[name] {
			fields = append(fields, Field{name, value})
		}
	}
	return fields
}

func flatten(prefix string, tree map[string]any) (fields []Field) {
	for name, value := range tree {
		if branch, ok := value.(map[string]any); ok {
			fields = append(fields, flatten(prefix+name+".", branch)...)
		} else {
			fields = append(fields, Field{prefix + name, fmt.Sprint(value)})
		}
	}
	return fields
}

// Sent returns the requests so far.
func (f *Front) Sent() []Sent {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.Clone(f.sent)
}

// SaveRecording writes what a test has seen of an application to .tools, for a test inside the daemon to judge.
func SaveRecording(t testing.TB, name string, value any) {
	t.Helper()
	content, err := json.MarshalIndent(value, "", " ")
	Must(t, err)
	Must(t, os.WriteFile(filepath.Join(Root, ".tools", name), content, 0o600))
}
