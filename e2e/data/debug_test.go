package data

import (
	"encoding/json"
	"strings"
	"testing"

	"bsk/client"
	"bsk/e2e/rig"
)

func debug(t *testing.T, a *rig.Agent, args ...string) (result client.Debugged) {
	t.Helper()
	output := a.Do(append([]string{"debug"}, args...)...)
	rig.Lacks(t, output, cookie, bearer)
	rig.Must(t, json.Unmarshal([]byte(output), &result))
	return result
}

// captured waits for the one request to a path to end, and returns its id.
func captured(t *testing.T, a *rig.Agent, path string) string {
	t.Helper()
	var found []client.DebugRequest
	rig.Eventually(t, path+" is captured", func() bool {
		found = debug(t, a, "requests", "--url", path).Requests
		return len(found) == 1 && found[0].State != "pending"
	})
	return found[0].ID
}

func TestACaptureHasHeadersAndBodiesWithoutCredentials(t *testing.T) {
	a := signedIn(
		t,
		`<input type=password id=pw><button onclick="save()">Save</button><button id=huge onclick="fetch('/huge').then(r => r.blob())"></button>
		<form method=post action=/form><input name=title value=Dune><input type=hidden name=api_key value=zq81-plain><button>Send</button></form>
		<script>async function save() {
			const headers = {Authorization: "Bearer `+bearer+`", "X-Thing": "r9Bh4Nv7Qa2Xe6Jm", "Content-Type": "application/json"}
			await (await fetch("/save", {method: "POST", headers, body: JSON.stringify({title: "Dune", p: pw.value})})).text()
			await fetch("/unread")
			await Promise.all(["/picture", "/long"].map(async path => (await fetch(path)).blob()))
		}</script>`,
	)
	serve(
		a.Site,
		"/save",
		201,
		jsonType,
		`{"id":7,"seen":"`+bearer+`","a/b":{"secret":"abcdefgh1"}}`,
		"Set-Cookie",
		"next=plain",
		"X-Total",
		"60",
	)
	serve(a.Site, "/unread", 200, jsonType, `{"read":false}`, "Cache-Control", "no-store")
	serve(a.Site, "/picture", 200, "image/png", "\x89PNG\r\n\x1a\n\x00\xff")
	serve(a.Site, "/long", 200, jsonType, `["`+strings.Repeat("é ", 100_000)+`"]`)
	serve(a.Site, "/huge", 200, "text/plain", strings.Repeat("word ", 2_000_000))
	serve(a.Site, "/form", 303, "text/plain", "", "Location", "/done")
	a.Site.Page("/done", "<dl><dt>Access token<dd>k3Jd8Qp2Zx7Vb4Nm9Lw1</dl>")

	a.Fails(client.NotFound, "capture_not_found", "debug", "requests")
	rig.Equal(t, debug(t, a, "start", "--name", "saving").Run.ID, "d1")
	a.Fails(client.InvalidParams, "capture_running", "debug", "start")
	a.Do("fill", "#pw", "--value", `blue"sky&horse9`)
	a.Do("click", `button "Save"`)

	save := captured(t, a, "/save")
	rig.Equal(t, save, "d1:n1")
	part := func(id, name string, flags ...string) *client.DebugRequest {
		return debug(t, a, append([]string{"request", id, "--part", name}, flags...)...).Request
	}
	headers := part(save, "headers")
	rig.Equal(t, headers.RequestHeaders["authorization"]+headers.RequestHeaders["x-thing"], "••••••")
	rig.Equal(t, headers.RequestHeaders["content-type"]+" "+headers.ResponseHeaders["x-total"], jsonType+" 60")
	rig.Lacks(t, a.Do("debug", "request", save, "--part", "headers"), "plain")
	rig.Equal(t, part(save, "request").RequestBody.Text, `{"title":"Dune","p":"•••"}`)
	rig.Equal(
		t,
		*part(save, "response", "--pointer", "/a~1b/secret").ResponseBody,
		client.DebugBody{State: "available", Text: `"•••"`, Chars: 5, Redacted: true},
	)
	rig.Equal(t, part(save, "response", "--offset", "1", "--max-chars", "6").ResponseBody.Text, `"id":7`)
	rig.Equal(t, *part(save, "metadata").ResponseBody, client.DebugBody{State: "available"})
	if _, timed := part(save, "timing").Timing["wait_ms"]; !timed {
		t.Error("the request has no timing")
	}
	a.Fails(client.NotFound, "pointer_not_found", "debug", "request", save, "--part", "response", "--pointer", "/none")
	a.Fails(client.NotFound, "request_not_found", "debug", "request", "d1:n99")

	rig.Equal(t, *part(captured(t, a, "/picture"), "response").ResponseBody, client.DebugBody{State: "omitted", Reason: "it is binary"})
	rig.Equal(t, part(captured(t, a, "/unread"), "response").ResponseBody.Text, `{"read":false}`)
	long := part(captured(t, a, "/long"), "response").ResponseBody
	rig.Equal(t, [3]any{long.State, long.Chars, long.NextOffset}, [3]any{"truncated", 65536, 4096})
	if size := len(a.Do("debug", "request", captured(t, a, "/long"), "--part", "response", "--budget", "4096")); size > 4096 {
		t.Errorf("%d bytes are over the budget", size)
	}

	a.Do("click", "#huge")
	rig.Contains(t, part(captured(t, a, "/huge"), "response").ResponseBody.Reason, "did not keep it")

	a.Do("click", `button "Send"`)
	form, done := captured(t, a, "/form"), captured(t, a, "/done")
	rig.Equal(t, debug(t, a, "stop").Run.State, "stopped")
	a.Do("navigate", a.Site.URL("/"))
	rig.Equal(t, part(form, "request").RequestBody.Text, "title=Dune&api_key=•••")
	rig.Contains(t, part(done, "response").ResponseBody.Text, "<dd>•••")
	rig.Contains(
		t,
		a.Do("debug", "requests", "--state", "redirected", "--fields", "method,status"),
		`[{"id":"`+form+`","method":"POST","status":303}]`,
	)
	first := debug(t, a, "requests", "--limit", "4")
	rig.Equal(t, [2]any{first.Truncated, first.NextSince}, [2]any{true, 4})
	rig.Equal(t, len(debug(t, a, "requests", "--since", "4").Requests), 3)
	rig.Equal(t, debug(t, a, "status").Runs[0].Requests, 7)
	rig.Contains(t, a.Host.Bsk(t, "audit", "--session", a.ID()).OK(), "debug start", "debug request")

	rig.Contains(t, a.Fails(client.Unsupported, "", "debug", "aggregate", "--slow-ms", "5").Message, "does not have `debug aggregate`")
	rig.Contains(t, a.Fails(client.Unsupported, "", "debug", "console").Hint, "bsk console")
	a.Fails(client.InvalidParams, "cli_parse_error", "debug", "requests", "--slow-ms", "5")
}

func TestTheReceiptOfAFailedWriteHasTheServersMessage(t *testing.T) {
	a := signedIn(t, `<script>const post = path => fetch(path, {method: "POST"})</script>
		<button onclick="post('/issues').then(r => r.json())">Read</button><button onclick="post('/unread')">Unread</button>
		<button onclick="x = new XMLHttpRequest; x.open('PUT', '/page'); x.send()">Page</button>
		<button onclick="post('/unstored')">Unstored</button>
		<button onclick="post('/picture').then(r => r.blob())">Binary</button>`)
	serve(a.Site, "/issues", 422, jsonType, `{"message":"Title is taken","url":"/help"}`)
	serve(a.Site, "/unread", 403, "text/plain", "No\n\x1b[2Jsession "+cookie)
	serve(a.Site, "/unstored", 409, jsonType, `{"error":"Edited meanwhile"}`, "Cache-Control", "no-store")
	serve(a.Site, "/page", 500, "text/html", "<nav>Home</nav><main><h1>Disk full</h1><script>x</script></main>")
	serve(a.Site, "/picture", 400, "image/png", "\x89PNG\x00\xff")
	for button, line := range map[string]string{
		"Read": `POST /issues 422 "Title is taken"`, "Unread": `POST /unread 403 "No \u001b[2Jsession •••"`,
		"Page": `PUT /page 500 "Disk full"`, "Binary": "POST /picture 400", "Unstored": `POST /unstored 409 "Edited meanwhile"`,
	} {
		rig.Contains(t, a.Do("click", `button "`+button+`"`)+"\n", "\n"+line+"\n")
	}
	rig.Equal(t, rig.JSON[client.Report](a.Run("click", `button "Read"`, "--json")).Effects[0].Message, "Title is taken")
}
