package link

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"bsk/e2e/mock"
	"bsk/e2e/rig"
	"bsk/extension/protocol"
)

const documentGone = "document_gone"

func typing(s mock.Session, document protocol.DocumentRef) protocol.Commands {
	key := protocol.Command{Method: "Input.dispatchKeyEvent", Params: map[string]string{"type": "keyDown", "key": "a"}}
	return protocol.Commands{TabID: s.TabID, Operation: s.Operation(), Document: &document, Commands: []protocol.Command{key}}
}

func focusing(s mock.Session, document protocol.DocumentRef) protocol.PageCalls {
	call := protocol.PageCall{Function: protocol.MoveFocus.Name, Args: json.RawMessage(`{"selector": "input"}`)}
	return protocol.PageCalls{TabID: s.TabID, Operation: s.Operation(), Document: &document, Calls: []protocol.PageCall{call}}
}

func settled(s mock.Session, operation string) (stage protocol.Dispatch) {
	s.Ask(protocol.OperationSettle.Name, protocol.OperationRef{Operation: operation}).Into(&stage)
	return stage
}

func TestInputReachesOnlyTheDocumentThatItIsFor(t *testing.T) {
	s, site := misbehave(t).Open("abcd", "host"), rig.NewSite(t)
	const page = `<input><script>var seen = []; onkeydown = (e) => seen.push(e.type); addEventListener("focusin", onkeydown)</script>`
	s.Navigate(site.Page("/first", page))
	first := s.Document(s.TabID, "")
	s.Navigate(site.Page("/second", page))

	for _, document := range []protocol.DocumentRef{first, {Token: "unknown"}, {FrameID: "none", Token: s.Document(s.TabID, "").Token}} {
		keys := typing(s, document)
		s.Ask(protocol.CDP.Name, keys).RefusedAt(documentGone, protocol.NotSent)
		rig.Equal(t, settled(s, keys.Operation), protocol.NotSent)
		s.Ask(protocol.Page.Name, focusing(s, document)).RefusedAt(documentGone, protocol.NotSent)
		script := protocol.Script{TabID: s.TabID, Operation: s.Operation(), Document: document, Expression: "seen.push(1)"}
		s.Ask(protocol.Evaluate.Name, script).RefusedAt(documentGone, protocol.NotSent)
	}
	second := s.Document(s.TabID, "")
	s.Ask(protocol.Page.Name, focusing(s, second)).OK()
	s.Ask(protocol.CDP.Name, typing(s, second)).OK()
	rig.Contains(t, s.Evaluate(s.TabID, "seen.join()").OK(), `"focusin,keydown"`)
}

func TestAScriptThatASlowNavigationHoldsBackNeverRuns(t *testing.T) {
	link, site, next := misbehave(t), rig.NewSite(t), rig.NewSite(t)
	s, release := link.Open("abcd", "host"), make(chan struct{})
	slow := next.Handle("/slow", func(w http.ResponseWriter, r *http.Request) {
		select {
		case <-release:
		case <-r.Context().Done():
		}
		rig.WriteHTML(w, "<title>Untouched</title>")
	})
	s.Navigate(site.Page("/", "<input>"))
	document := s.Document(s.TabID, "")
	s.Evaluate(s.TabID, fmt.Sprintf("location = %q", slow)).OK()
	rig.Eventually(t, "the next page is asked for", func() bool { return len(next.Requests("GET", "/slow")) > 0 })

	script := protocol.Script{TabID: s.TabID, Operation: s.Operation(), Document: document, Expression: "document.title = 'Touched'"}
	running := s.Begin(protocol.Evaluate.Name, script)
	s.Ask(protocol.CDP.Name, typing(s, document)).OK() // a key that is down must come up
	close(release)
	running().RefusedAt(documentGone, protocol.NotSent)
	rig.Equal(t, settled(s, script.Operation), protocol.NotSent)
	rig.Eventually(t, "the next page is there, as it was served", func() bool {
		return strings.Contains(string(s.Evaluate(s.TabID, "document.title").Data), "Untouched")
	})
}

func TestARefusalAfterThePageHasActedSaysSo(t *testing.T) {
	s := misbehave(t).Open("abcd", "host")
	s.Navigate(rig.NewSite(t).Page("/", `<input onfocus="for (let i = 0; i < 2001; i++) rows.append('row ' + i)"><p id="rows">`))
	s.Ask(protocol.SessionRules.Name, protocol.Rules{Requests: []protocol.RequestRule{}, Selectors: []string{"#rows"}}).OK()
	focus := focusing(s, s.Document(s.TabID, ""))
	s.Ask(protocol.Page.Name, focus).RefusedAt("too_many_secrets", protocol.Acknowledged)
	rig.Equal(t, settled(s, focus.Operation), protocol.Acknowledged)
}

func TestEveryAnswerSaysWhereItsDocumentCameFrom(t *testing.T) {
	s, site, other := misbehave(t).Open("abcd", "host"), rig.NewSite(t), rig.NewSite(t)
	blank := s.Probe(s.TabID, "")
	rig.Equal(t, fmt.Sprint(blank.Document != "", blank.Source), "true")
	inner := other.Page("/inner", `<iframe srcdoc="<iframe src='data:text/html,deep'></iframe>"></iframe>`)
	outer := site.Page("/outer", fmt.Sprintf(`<iframe sandbox="allow-scripts" src=%q></iframe>`, inner))
	s.Navigate(outer)
	frame := ""
	for depth, want := range []string{outer, inner, inner, inner} {
		if depth > 0 {
			owner := protocol.FrameOwner{TabID: s.TabID, FrameID: frame, Locator: protocol.Locator{Selector: "iframe"}}
			s.Ask(protocol.PageFrame.Name, owner).Into(&frame)
		}
		rig.Equal(t, s.Probe(s.TabID, frame).Source, want)
	}
}

func TestALinkOpensWithStrictCookiesOnlyFromItsOwnSite(t *testing.T) {
	s, site := misbehave(t).Open("abcd", "host"), rig.NewSite(t)
	home := site.Handle("/{$}", func(w http.ResponseWriter, _ *http.Request) {
		http.SetCookie(w, &http.Cookie{Name: "id", Value: "1", SameSite: http.SameSiteStrictMode})
		rig.WriteHTML(w, "")
	})
	s.Navigate(home)
	open := func(link protocol.Link) mock.Reply {
		var tab protocol.Tab
		s.Ask(protocol.TabCreate.Name, protocol.NewTab{}).Into(&tab)
		return s.Ask(protocol.OpenLink.Name, protocol.LinkToOpen{TabID: tab.TabID, Operation: s.Operation(), Link: link})
	}
	open(protocol.Link{URL: "javascript:1"}).RefusedAt(restricted, protocol.NotSent)
	open(protocol.Link{URL: site.Page("/own", ""), Referrer: home, SameOrigin: true}).OK()
	open(protocol.Link{URL: site.Page("/foreign", "")}).OK()
	for path, want := range map[string]string{"/own": "id=1 " + home, "/foreign": " "} {
		s.Tab(site.URL(path))
		header := site.Requests("GET", path)[0].Header
		rig.Equal(t, header.Get("Cookie")+" "+header.Get("Referer"), want)
	}
}
