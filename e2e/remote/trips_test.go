package remote

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/coder/websocket"

	"bsk/client"
	"bsk/e2e/rig"
	"bsk/extension/protocol"
)

// latency holds back each reply, so that requests which do not wait for one are seen before it.
const latency = 300 * time.Millisecond

// meter is a reverse proxy that counts sequential round trips: a request comes one step after the
// latest reply that the daemon had when it was sent.
type meter struct {
	port int
	// beforeRequest, if set, is called before a request goes on to the browser.
	beforeRequest func(protocol.Request)

	mu       sync.Mutex
	counting bool
	steps    map[int]int // by request
	answered int
	trace    []string
}

func (m *meter) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	address := fmt.Sprintf("127.0.0.1:%d", m.port)
	if r.Method == http.MethodPost {
		httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: address}).ServeHTTP(w, r)
		return
	}
	options := &websocket.DialOptions{HTTPHeader: http.Header{"Origin": r.Header["Origin"]}}
	daemon, _, err := websocket.Dial(r.Context(), "ws://"+address, options) //nolint:bodyclose // the library closes it
	if err != nil {
		return
	}
	defer func() { _ = daemon.CloseNow() }()
	browser, err := websocket.Accept(w, r, &websocket.AcceptOptions{InsecureSkipVerify: true})
	if err != nil {
		return
	}
	pass := func(from, to *websocket.Conn, note func(protocol.Request)) {
		defer func() { _ = to.CloseNow() }()
		from.SetReadLimit(-1)
		for {
			kind, data, err := from.Read(r.Context())
			if err != nil {
				return
			}
			var message protocol.Request
			_ = json.Unmarshal(data, &message)
			note(message)
			_ = to.Write(r.Context(), kind, data)
		}
	}
	go pass(daemon, browser, m.noteRequest)
	pass(browser, daemon, m.noteReply)
}

func (m *meter) noteRequest(request protocol.Request) {
	if m.beforeRequest != nil {
		m.beforeRequest(request)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.counting && request.ID != 0 { // one without an id gets no reply
		m.steps[request.ID] = m.answered + 1
		m.trace = append(m.trace, fmt.Sprintf("%d:%s", m.answered+1, request.Op))
	}
}

func (m *meter) noteReply(reply protocol.Request) {
	m.mu.Lock()
	step := m.steps[reply.ID]
	m.mu.Unlock()
	if step == 0 {
		return
	}
	time.Sleep(latency)
	m.mu.Lock()
	defer m.mu.Unlock()
	m.answered = max(m.answered, step)
}

func (m *meter) count(work func()) (trips int, trace []string) {
	m.mu.Lock()
	m.counting, m.steps, m.answered, m.trace = true, map[int]int{}, 0, nil
	m.mu.Unlock()
	work()
	m.mu.Lock()
	defer m.mu.Unlock()
	m.counting, m.steps = false, nil
	return m.answered, m.trace
}

// newAgent returns an agent whose browser is behind the meter.
func (m *meter) newAgent(t *testing.T) *rig.Agent {
	l := sharedLaptop(t)
	proxy := httptest.NewUnstartedServer(m)
	s := newServer(t, "--public-url", "ws://"+proxy.Listener.Addr().String())
	m.port = s.port
	proxy.Start()
	t.Cleanup(proxy.Close)
	l.pair(s.link(t))
	return s.NewAgent(t)
}

func TestAClickTakesAtMostThreeSequentialRoundTrips(t *testing.T) {
	m := new(meter)
	agent := m.newAgent(t)
	agent.Load(`<button onclick="out.textContent++">Add</button><p id="out">0</p>`)

	for i, target := range []string{agent.Ref(`button "Add"`), "button", `button "Add"`} {
		trips, trace := m.count(func() { rig.Contains(t, agent.Do("click", target), fmt.Sprintf(`+ "%d"`, i+1)) })
		t.Logf("click %s: %s", target, strings.Join(trace, " "))
		if trips == 0 || trips > 3 {
			t.Errorf("click %s took %d sequential round trips", target, trips)
		}
	}
}

func TestAnExpectationHoldsIfItsTargetAppearsJustAfterTheFirstCheck(t *testing.T) {
	site, show, shown := rig.NewSite(t), make(chan struct{}), make(chan struct{})
	site.Handle("/show", func(_ http.ResponseWriter, r *http.Request) {
		select {
		case <-show:
		case <-r.Context().Done():
		}
	})
	site.Handle("/shown", func(http.ResponseWriter, *http.Request) { close(shown) })
	showTarget := sync.OnceFunc(func() { close(show); <-shown })
	m := meter{beforeRequest: func(request protocol.Request) {
		if strings.Contains(fmt.Sprint(request.Args), "selector:#pay] function:probe") {
			showTarget()
		}
	}}
	agent := m.newAgent(t)
	agent.Do("navigate", site.Page("/", `<p id=total>0</p><button id=pay hidden onclick="total.append(' paid')">Pay</button>`))
	agent.Eval(`void fetch("/show").then(() => { pay.hidden = false; total.textContent = "12"; fetch("/shown") })`)
	rig.Contains(t, agent.Do("click", "#pay", "--expect", `[{"target": "#total", "field": "text", "equals": "12"}]`), "12 paid")
}

func TestANameMeansWhatIsOnThePageNowNotWhatWasObserved(t *testing.T) {
	agent := rig.Visit(t, `<button onclick="out.append('old')">Add</button><p id="out"></p>`)
	agent.Do("observe")
	agent.Eval(`document.body.insertAdjacentHTML("beforeend", '<button onclick="out.append(\'new\')">Add</button>')`)
	agent.Fails(client.InvalidParams, "ambiguous_target", "click", `button "Add"`)
	agent.Eval(`document.querySelector("button").textContent = "Remove"`)
	agent.Do("click", `button "Add"`)
	rig.Equal(t, agent.Eval("out.textContent"), "new")
}
