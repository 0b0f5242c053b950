package data

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"bsk/client"
	"bsk/e2e/rig"
)

const jsonType = "application/json"

func saved(t *testing.T, a *rig.Agent, name string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(a.Dir, name))
	rig.Must(t, err)
	return string(content)
}

func TestFetchReturnsASitesDataMasked(t *testing.T) {
	a := signedIn(t, `<meta http-equiv="Content-Security-Policy" content="connect-src 'none'; require-trusted-types-for 'script'">
		<script>fetch = () => { throw 1 }</script>`)
	serve(
		a.Site,
		"/items",
		200,
		jsonType,
		`{"items":[{"id":9007199254740993,"by":{"name":"Ann"},"password":"dragon"},{"id":2,"by":null}],"echo":"`+cookie+`"}`,
	)
	result := a.Run("fetch", "/items?page=1")
	rig.Equal(t, result.OK(), `{"items":[{"id":9007199254740993,"by":{"name":"Ann"},"password":"•••"},{"id":2,"by":null}],"echo":"•••"}`)
	rig.Contains(t, result.Stderr, "2 values are masked")
	rig.Equal(t, a.Site.Requests("GET", "/items")[0].Header.Get("Cookie"), "sid="+cookie)
	rig.Equal(t, a.Do("fetch", "items", "--pointer", "/items/0/password"), `"•••"`)
	rig.Equal(t, a.Do("fetch", a.Site.URL("/items"), "--pointer", "/items", "--keys", "id,by.name"),
		`[{"id":9007199254740993,"by.name":"Ann"},`+"\n"+`{"id":2,"by.name":null}]`)
	rig.Contains(t, a.Do("fetch", "/items", "--out", "items.json"), "status=200", "masked=2")
	rig.Equal(t, saved(t, a, "items.json"), result.OK())

	a.Site.Handle("/echo", func(w http.ResponseWriter, r *http.Request) { _, _ = w.Write([]byte("sent " + r.Header.Get("Cookie"))) })
	rig.Equal(t, a.Do("fetch", "/echo"), "sent •••")

	// Markup is masked as its page would be, and a text whatever its type and encoding.
	a.Site.Page("/settings", `<dl><dt>Access token<dd>k3Jd8Qp2Zx7Vb4Nm9Lw1</dl><input type=password value=hunter2x><p>Plan: Gold`)
	page := a.Do("fetch", "/settings")
	rig.Lacks(t, page, "k3Jd8Qp2", "hunter2x")
	rig.Contains(t, page, "Plan: Gold")
	serve(a.Site, "/env", 200, "application/octet-stream", "DB_PASSWORD=s3cr3t-Value9\n")
	a.Do("fetch", "/env", "--out", "env")
	rig.Equal(t, saved(t, a, "env"), "DB_PASSWORD=•••\n")
	serve(a.Site, "/old.csv", 200, "text/csv", "name;password\r\nZo\xeb;tiger\r\n")
	rig.Contains(t, a.Run("fetch", "/old.csv", "--out", "old.csv").Exits(0).Stderr, "windows-1252")
	rig.Equal(t, saved(t, a, "old.csv"), "name;password\r\nZoë;•••\r\n")
	serve(a.Site, "/wide", 200, "text/plain", "\xff\xfeh\x00i\x00")
	rig.Equal(t, a.Do("fetch", "/wide"), "hi")
}

func TestFetchAnswersClearlyWhereItHasNoData(t *testing.T) {
	a := signedIn(t, "")
	const picture = "\x89PNG\r\n\x1a\n\x00\x00\xff\xfe"
	serve(a.Site, "/picture", 200, "image/png", picture)
	rig.Contains(t, a.Fails(client.CDPFailed, "body_is_binary", "fetch", "/picture").Message, "image/png, 12 bytes")
	a.Do("fetch", "/picture", "--out", "picture.png")
	rig.Equal(t, saved(t, a, "picture.png"), picture)
	serve(a.Site, "/dump", 200, "application/octet-stream", picture+cookie)
	a.Fails(client.CDPFailed, "body_holds_secret", "fetch", "/dump", "--out", "dump")

	serve(a.Site, "/long", 200, "text/plain", strings.Repeat("word ", 10_000))
	long := a.Run("fetch", "/long", "--max-tokens", "100")
	rig.Equal(t, len(long.OK()), 400)
	rig.Contains(t, long.Stderr, "cut at 400 of 50000 bytes")
	serve(a.Site, "/huge", 200, "text/plain", strings.Repeat("x", client.MaxFetch+1))
	a.Fails(client.CDPFailed, "body_too_large", "fetch", "/huge", "--out", "huge")
	serve(a.Site, "/events", 200, "text/event-stream", "data: 1\n\n")
	a.Fails(client.CDPFailed, "body_is_stream", "fetch", "/events")

	serve(a.Site, "/broken", 200, jsonType, `{"password": "dragon", "items": [1,`)
	broken := a.Run("fetch", "/broken")
	rig.Equal(t, broken.OK(), `{"password": "•••", "items": [1,`)
	rig.Contains(t, broken.Stderr, "not valid JSON")
	a.Fails(client.InvalidParams, "body_not_json", "fetch", "/broken", "--pointer", "/items")

	serve(a.Site, "/gone", 410, jsonType, `{"message":"It was archived"}`)
	rig.Equal(
		t,
		a.Fails(client.CDPFailed, "http_error", "fetch", "/gone", "--out", "gone").Message,
		`GET /gone answered 410 "It was archived"`,
	)
	a.Site.Handle("/reset", func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	rig.Contains(t, a.Fails(client.CDPFailed, "fetch_failed", "fetch", "/reset").Message, "net::ERR_EMPTY_RESPONSE")
	a.Site.Handle("/slow", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	a.Fails(client.Timeout, "", "fetch", "/slow", "--timeout", "500ms")
	a.Do("press", "Tab") // a GET that got no answer leaves no doubt about the page
	a.Fails(client.InvalidParams, "cli_parse_error", "fetch", "/long", "--method", "POST")

	files, err := os.ReadDir(a.Dir)
	rig.Must(t, err)
	rig.Equal(t, len(files), 1)
}

func TestFetchStaysOnItsOrigin(t *testing.T) {
	a, other := signedIn(t, ""), rig.NewSite(t)
	serve(a.Site, "/new/"+cookie, 200, "text/plain", "here")
	serve(a.Site, "/old", 302, "text/plain", "", "Location", "/new/"+cookie)
	moved := a.Run("fetch", "/old")
	rig.Equal(t, moved.OK(), "here")
	rig.Contains(t, moved.Stderr, "redirected to "+a.Site.URL("/new/•••"))
	serve(a.Site, "/loop", 307, "text/plain", "", "Location", "/loop")
	a.Fails(client.CDPFailed, "too_many_redirects", "fetch", "/loop")

	serve(a.Site, "/away", 302, "text/plain", "", "Location", other.URL("/data"))
	rig.Contains(t, a.Fails(client.PermissionDenied, "redirect_elsewhere", "fetch", "/away").Message, other.URL(""))
	for _, address := range []string{other.URL("/data"), strings.TrimPrefix(other.URL("/data"), "http:"), "data:,x"} {
		a.Fails(client.PermissionDenied, "other_origin", "fetch", address)
	}
	rig.Equal(t, len(other.Requests("GET", "/data")), 0)
}
