package rig

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"bsk/extension/protocol"
)

// ExtensionOrigin begins the address of each of the extension's own pages.
const ExtensionOrigin = "chrome-extension://" + protocol.ExtensionID

// StoredSessions is an expression for the worker: a promise of the sessions that it has on record.
const StoredSessions = `chrome.storage.session.get().then(all =>
	Object.keys(all).filter(key => key.startsWith("session ")).map(key => JSON.parse(all[key])))`

// Person uses a browser from outside bsk, through a debugging port that only tests open.
type Person struct {
	t    testing.TB
	mu   sync.Mutex
	conn *websocket.Conn
	last int
}

// Person returns the person at the default profile's browser.
func (h *Host) Person(t testing.TB) *Person {
	t.Helper()
	return PersonAt(t, filepath.Join(h.State, "profiles", "default"))
}

// PersonAt returns the person at the browser with the given user data directory.
func PersonAt(t testing.TB, profileDir string) *Person {
	t.Helper()
	p := &Person{t: t}
	Eventually(t, "the browser's debugging port is open", func() bool {
		content, _ := os.ReadFile(filepath.Join(profileDir, "DevToolsActivePort"))
		if port, path, found := strings.Cut(string(content), "\n"); found {
			p.conn, _, _ = websocket.Dial(context.Background(), "ws://127.0.0.1:"+port+path, nil) //nolint:bodyclose // the library closes it
		}
		return p.conn != nil
	})
	p.conn.SetReadLimit(-1)
	t.Cleanup(func() { _ = p.conn.CloseNow() })
	return p
}

// Try sends a DevTools command to the browser or, given its session, to a target.
func (p *Person) Try(session, method string, params, result any) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	ctx, cancel := context.WithTimeout(context.Background(), Patience)
	defer cancel()
	p.last++
	request := map[string]any{"id": p.last, "method": method, "params": params}
	if session != "" {
		request["sessionId"] = session
	}
	err := wsjson.Write(ctx, p.conn, request)
	for err == nil {
		var reply struct {
			ID     int
			Method string
			Params struct{ SessionID string }
			Result json.RawMessage
			Error  *struct{ Message string }
		}
		switch err = wsjson.Read(ctx, p.conn, &reply); {
		case reply.Method == "Target.detachedFromTarget" && session != "" && reply.Params.SessionID == session:
			return fmt.Errorf("%s: the target has closed", method)
		case reply.ID != p.last:
		case reply.Error != nil:
			return fmt.Errorf("%s: %s", method, reply.Error.Message)
		case result == nil:
			return nil
		default:
			return json.Unmarshal(reply.Result, result)
		}
	}
	return fmt.Errorf("%s: %w", method, err)
}

// Call sends a DevTools command to the browser, which must accept it.
func (p *Person) Call(method string, params, result any) {
	p.t.Helper()
	Must(p.t, p.Try("", method, params, result))
}

// Target is a tab or a worker.
type Target struct {
	TargetID, Type, URL, Title string
}

// Targets lists the tabs and workers whose address holds part.
func (p *Person) Targets(part string) []Target {
	p.t.Helper()
	var all struct{ TargetInfos []Target }
	p.Call("Target.getTargets", struct{}{}, &all)
	return slices.DeleteFunc(all.TargetInfos, func(target Target) bool { return !strings.Contains(target.URL, part) })
}

// View is a target that the person is looking at.
type View struct {
	Target
	person  *Person
	session string
}

// Find waits for a tab or a worker whose address holds part.
func (p *Person) Find(part string) *View {
	p.t.Helper()
	var found []Target
	Eventually(p.t, "the browser has "+part, func() bool { found = p.Targets(part); return len(found) > 0 })
	var attached struct{ SessionID string }
	p.Call("Target.attachToTarget", map[string]any{"targetId": found[0].TargetID, "flatten": true}, &attached)
	view := &View{Target: found[0], person: p, session: attached.SessionID}
	if view.Target.Type == "page" {
		view.Await(`location.href !== "about:blank" && document.readyState === "complete"`)
	} else if strings.HasPrefix(view.URL, ExtensionOrigin) { // a worker is listed before it has the extension's API
		view.Await(`typeof chrome === "object" && "tabs" in chrome`)
	}
	return view
}

// Open opens a page in a new window of the person's own.
func (p *Person) Open(url string) *View {
	p.t.Helper()
	p.Call("Target.createTarget", map[string]any{"url": url, "newWindow": true}, nil)
	return p.Find(url)
}

// Worker returns the extension's service worker, where Eval can call chrome.* as the person's
// hands would: to move a tab, say.
func (p *Person) Worker() *View {
	p.t.Helper()
	return p.Find(ExtensionOrigin + "/worker")
}

// Try sends a DevTools command to the target.
func (v *View) Try(method string, params, result any) error {
	return v.person.Try(v.session, method, params, result)
}

// Call sends a DevTools command to the target, which must accept it.
func (v *View) Call(method string, params, result any) {
	v.person.t.Helper()
	Must(v.person.t, v.Try(method, params, result))
}

func (v *View) tryEval(expression string) (string, error) {
	var answer struct {
		Result           struct{ Value json.RawMessage }
		ExceptionDetails json.RawMessage
	}
	err := v.Try("Runtime.evaluate", map[string]any{"expression": expression, "awaitPromise": true, "returnByValue": true}, &answer)
	if err == nil && answer.ExceptionDetails != nil {
		err = fmt.Errorf("%s threw: %s", expression, answer.ExceptionDetails)
	}
	text := string(answer.Result.Value)
	_ = json.Unmarshal(answer.Result.Value, &text)
	return text, err
}

// Eval returns the value of an expression: a string as it is, anything else as JSON.
func (v *View) Eval(expression string) string {
	v.person.t.Helper()
	text, err := v.tryEval(expression)
	Must(v.person.t, err)
	return text
}

// Await waits until an expression is true, across navigations.
func (v *View) Await(expression string) {
	v.person.t.Helper()
	Eventually(v.person.t, expression, func() bool { text, _ := v.tryEval(expression); return text == "true" })
}

// Sees waits until what a selector finds shows every text.
func (v *View) Sees(selector string, texts ...string) {
	v.person.t.Helper()
	for _, text := range texts {
		v.Await(fmt.Sprintf("document.querySelector(%q).innerText.includes(%q)", selector, text))
	}
}

// Go loads an address in the tab.
func (v *View) Go(url string) {
	v.person.t.Helper()
	v.Eval("window.left = true")
	v.Call("Page.navigate", map[string]string{"url": url}, nil)
	v.Await(`!window.left && document.readyState === "complete"`)
}

// Click clicks, with real input, what a selector finds once it is visible. The click may close the tab.
func (v *View) Click(selector string) {
	v.person.t.Helper()
	element := fmt.Sprintf("document.querySelector(%q)", selector)
	v.Call("Emulation.setFocusEmulationEnabled", map[string]bool{"enabled": true}, nil)
	v.Await(element + "?.checkVisibility() && !" + element + ".disabled")
	var box struct{ X, Y, Width, Height float64 }
	Must(
		v.person.t,
		json.Unmarshal([]byte(v.Eval(element+`.scrollIntoView({block: "center"}), `+element+".getBoundingClientRect().toJSON()")), &box),
	)
	event := map[string]any{"type": "mousePressed", "x": box.X + box.Width/2, "y": box.Y + box.Height/2, "button": "left", "clickCount": 1}
	v.Call("Input.dispatchMouseEvent", event, nil)
	event["type"] = "mouseReleased"
	_ = v.Try("Input.dispatchMouseEvent", event, nil)
}

// Type clicks a field and enters text.
func (v *View) Type(selector, text string) {
	v.person.t.Helper()
	v.Click(selector)
	v.Call("Input.insertText", map[string]string{"text": text}, nil)
}

// Screenshot returns a PNG of the tab in the "light" or the "dark" scheme.
func (v *View) Screenshot(scheme string) []byte {
	v.person.t.Helper()
	v.Call(
		"Emulation.setEmulatedMedia",
		map[string]any{"features": []any{map[string]string{"name": "prefers-color-scheme", "value": scheme}}},
		nil,
	)
	var shot struct{ Data []byte }
	v.Call("Page.captureScreenshot", struct{}{}, &shot)
	return shot.Data
}

// Leave stops looking at the target. The browser never stops a worker that is looked at.
func (v *View) Leave() {
	v.person.t.Helper()
	v.person.Call("Target.detachFromTarget", map[string]string{"sessionId": v.session}, nil)
}

// Close closes the tab.
func (v *View) Close() {
	v.person.t.Helper()
	v.person.Call("Target.closeTarget", map[string]string{"targetId": v.TargetID}, nil)
}
