// Package recovery tests what survives a crash of the client, the daemon, the worker or the browser.
package recovery

import (
	"fmt"
	"net/http"
	"os"
	"testing"

	"bsk/e2e/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

// shop is an agent on a host of its own, and a tab of the person's in which to place orders.
type shop struct {
	*rig.Agent
	t      *testing.T
	person *rig.Person
	page   *rig.View
	tab    string
	home   string
	// place says where the tab is.
	place func() string
}

// The order is sent synchronously, so the server has counted it by the time that the click is over.
const orderForm = `<input id="number" aria-label="Number"><button onclick="
	const request = new XMLHttpRequest(); request.open('POST', '/orders/' + number.value, false); request.send()">Order</button>`

func newShop(t *testing.T, startFlags ...string) *shop {
	t.Helper()
	host := rig.Start(t)
	s := &shop{Agent: host.NewAgent(t, startFlags...), t: t, person: host.Person(t)}
	s.Site.Handle("POST /orders/", func(http.ResponseWriter, *http.Request) {})
	url := s.Site.Page("/shop", orderForm)
	s.person.Call("Target.createTarget", map[string]any{"url": url, "newWindow": true}, nil)
	s.page = s.person.Find(url)
	s.tab = s.person.TabID(url)
	// A second tab keeps the window open while the first is lent.
	s.person.Worker().Eval("chrome.tabs.get(" + s.tab + ").then(({windowId}) => chrome.tabs.create({windowId, url: 'about:blank'}))")
	s.place = func() string { return s.person.Worker().Eval(s.placeScript()) }
	s.home = s.place()
	return s
}

func (s *shop) orders(number any) int {
	return len(s.Site.Requests("POST", fmt.Sprint("/orders/", number)))
}

// browser is one of the extension's pages, which outlives the worker.
func (s *shop) browser() *rig.View { return s.person.Find(rig.ExtensionOrigin + "/front.html") }

func (s *shop) placeScript() string {
	return "chrome.tabs.get(" + s.tab + ").then(tab => tab.windowId + '/' + tab.index)"
}

func (s *shop) daemon() *os.Process {
	process, err := os.FindProcess(s.Host.Status(s.t).PID)
	rig.Must(s.t, err)
	return process
}

func (s *shop) crashDaemon() {
	s.Host.Kill(s.t, s.daemon())
	s.Host.StartDaemon(s.t)
}

// workerStopper returns a function that stops the extension's worker, as the browser may at any time.
func (s *shop) workerStopper() func() {
	view := s.browser()
	view.Call("ServiceWorker.enable", struct{}{}, nil)
	return func() { view.Call("ServiceWorker.stopAllWorkers", struct{}{}, nil) }
}
