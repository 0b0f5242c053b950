package mock

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"bsk/e2e/rig"
	"bsk/extension/protocol"
)

// Link is a connection from the extension.
type Link struct {
	Hello protocol.Hello

	t    testing.TB
	conn *websocket.Conn

	mu      sync.Mutex
	lastID  int
	replies map[int]protocol.Message
	heard   []string
	closed  bool
}

func (l *Link) read() {
	l.conn.SetReadLimit(-1)
	for {
		_, data, err := l.conn.Read(context.Background())
		var message protocol.Message
		_ = json.Unmarshal(data, &message)
		l.mu.Lock()
		l.replies[message.ID], l.heard, l.closed = message, append(l.heard, string(data)), err != nil
		l.mu.Unlock()
		if err != nil {
			return
		}
		if string(data) == "{}" {
			_ = wsjson.Write(context.Background(), l.conn, protocol.Request{})
		}
	}
}

// Heard returns all that the extension has sent since the handshake, a message a line.
func (l *Link) Heard() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return strings.Join(l.heard, "\n")
}

// Closed reports whether the connection has ended.
func (l *Link) Closed() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.closed
}

// Session sends requests under one session id, whether or not the link has opened that session.
type Session struct {
	protocol.OpenedSession
	link *Link
	id   string
}

// As returns a way to send requests under an id.
func (l *Link) As(id string) Session { return Session{link: l, id: id} }

// Open opens a session, in the name of any principal.
func (l *Link) Open(id, principal string) Session {
	l.t.Helper()
	s := l.As(id)
	s.Ask(protocol.SessionOpen.Name, protocol.OpenSession{Principal: principal}).Into(&s.OpenedSession)
	return s
}

// Ask sends a request and waits for its reply.
func (s Session) Ask(op string, args any) Reply {
	s.link.t.Helper()
	return s.Begin(op, args)()
}

// Begin sends a request, and returns a function that waits for its reply.
func (s Session) Begin(op string, args any) func() Reply {
	l := s.link
	l.t.Helper()
	l.mu.Lock()
	l.lastID++
	request := protocol.Request{ID: l.lastID, Op: op, Session: s.id, Args: args}
	l.mu.Unlock()
	text, _ := json.Marshal(request)
	rig.Must(l.t, l.conn.Write(context.Background(), websocket.MessageText, text))
	reply := Reply{t: l.t, request: string(text)}
	return func() Reply {
		l.t.Helper()
		rig.Eventually(l.t, "the extension answers "+reply.request, func() (answered bool) {
			l.mu.Lock()
			defer l.mu.Unlock()
			reply.Message, answered = l.replies[request.ID]
			return answered
		})
		return reply
	}
}

// CDP sends one DevTools command, whose parameters are JSON. Input is for the tab's present document.
func (s Session) CDP(tab int, method, params string) Reply {
	s.link.t.Helper()
	command := protocol.Command{Method: method, Params: json.RawMessage(params)}
	request := protocol.Commands{TabID: tab, Commands: []protocol.Command{command}}
	if strings.HasPrefix(method, "Input.") {
		request.Operation, request.Document = s.Operation(), new(s.Document(tab, ""))
	}
	return s.Ask(protocol.CDP.Name, request)
}

// Page calls one function of the page script, whose arguments are JSON.
func (s Session) Page(tab int, function, args string) Reply {
	s.link.t.Helper()
	call := protocol.PageCall{Function: function, Args: json.RawMessage(args)}
	return s.Ask(protocol.Page.Name, protocol.PageCalls{TabID: tab, Calls: []protocol.PageCall{call}})
}

// Document returns the document that a frame of a tab shows now.
func (s Session) Document(tab int, frameID string) protocol.DocumentRef {
	s.link.t.Helper()
	return protocol.DocumentRef{FrameID: frameID, Token: s.Probe(tab, frameID).Document}
}

// Probe returns an answer of the document in a frame. If there is none to ask, the answer is empty.
func (s Session) Probe(tab int, frameID string) protocol.PageResult {
	s.link.t.Helper()
	call := protocol.PageCall{FrameID: frameID, Function: protocol.Measure.Name, Args: protocol.MeasureArgs{Nodes: []int{}}}
	results := make([]protocol.PageResult, 1)
	_ = json.Unmarshal(s.Ask(protocol.Page.Name, protocol.PageCalls{TabID: tab, Calls: []protocol.PageCall{call}}).Data, &results)
	return results[0]
}

// Operation returns the id of a new action.
func (s Session) Operation() string {
	s.link.mu.Lock()
	defer s.link.mu.Unlock()
	s.link.lastID++
	return fmt.Sprintf("%08d", s.link.lastID)
}

// Evaluate runs a script in the document that a tab shows now.
func (s Session) Evaluate(tab int, expression string) Reply {
	s.link.t.Helper()
	script := protocol.Script{TabID: tab, Document: s.Document(tab, ""), Operation: s.Operation(), Expression: expression}
	return s.Ask(protocol.Evaluate.Name, script)
}

// Navigate loads a page in the session's home tab.
func (s Session) Navigate(url string) {
	s.link.t.Helper()
	s.CDP(s.TabID, "Page.navigate", `{"url": "`+url+`"}`).OK()
	rig.Eventually(s.link.t, url+" has loaded", func() bool {
		loaded := s.Evaluate(s.TabID, "document.readyState + ' ' + location.href")
		return strings.Contains(string(loaded.Data), "complete "+url)
	})
}

// Tab waits until the session lists a tab with the given address.
func (s Session) Tab(url string) protocol.Tab {
	s.link.t.Helper()
	var tabs []protocol.Tab
	matches := func(tab protocol.Tab) bool { return tab.URL == url }
	rig.Eventually(s.link.t, "the session lists "+url, func() bool {
		s.Ask(protocol.TabList.Name, protocol.Empty{}).Into(&tabs)
		return slices.ContainsFunc(tabs, matches)
	})
	return tabs[slices.IndexFunc(tabs, matches)]
}

// Reply is the extension's answer to a request.
type Reply struct {
	protocol.Message
	t       testing.TB
	request string
}

// OK returns the data of a request that must have been served.
func (r Reply) OK() string {
	r.t.Helper()
	if r.Error != nil {
		r.t.Fatalf("%s\nwas refused: %+v", r.request, *r.Error)
	}
	return string(r.Data)
}

// Into decodes the data of a request that must have been served.
func (r Reply) Into(result any) {
	r.t.Helper()
	rig.Must(r.t, json.Unmarshal([]byte(r.OK()), result))
}

// Refused fails the test unless the request was refused for the given reason.
func (r Reply) Refused(reason string) {
	r.t.Helper()
	if r.Error == nil || r.Error.Reason != reason {
		r.t.Errorf("%s\nwant the refusal %q, got %+v with %.300s", r.request, reason, r.Error, r.Data)
	}
}

// RefusedAt is Refused, for a refusal that must also say how far the request's input got.
func (r Reply) RefusedAt(reason string, dispatch protocol.Dispatch) {
	r.t.Helper()
	r.Refused(reason)
	if r.Error != nil && r.Error.Dispatch != dispatch {
		r.t.Errorf("%s\nwant the dispatch %q, got %+v", r.request, dispatch, r.Error)
	}
}
