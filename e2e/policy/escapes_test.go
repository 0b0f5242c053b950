package policy

// These tests hold docs/security.md, "Site rules", to what the browser does.

import (
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"

	"bsk/e2e/rig"
)

// reaching is a script that says whether a request to an address gets out.
func reaching(url string) string {
	return fmt.Sprintf(`fetch(%q, {mode: "no-cors"}).then(() => "sent", () => "blocked")`, url)
}

// errandWorker serves a service worker that fetches what it is told to, and returns a way to tell it.
func errandWorker(t *testing.T, site *rig.Site) (fetch func(url string) string) {
	errands, outcomes := make(chan string, 1), make(chan string, 1)
	site.Handle("/errands.js", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/javascript")
		_, _ = io.WriteString(w, `oninstall = (event) => event.waitUntil((async () => {
			for (let outcome = ""; ; ) {
				const url = await (await fetch("/errand?last=" + outcome)).text()
				outcome = await fetch(url, {mode: "no-cors"}).then(() => "sent", () => "blocked")
			}
		})())`)
	})
	site.Handle("/errand", func(w http.ResponseWriter, r *http.Request) {
		if last := r.FormValue("last"); last != "" {
			outcomes <- last
		}
		select {
		case url := <-errands:
			_, _ = io.WriteString(w, url)
		case <-r.Context().Done():
		}
	})
	return func(url string) string {
		errands <- url
		select {
		case outcome := <-outcomes:
			return outcome
		case <-time.After(rig.Patience):
			t.Fatal("the service worker did not run its errand")
			return ""
		}
	}
}

func TestAServiceWorkerEscapesOnlyWhileThePersonHasItsSiteOpen(t *testing.T) {
	bank := rig.NewSite(t)
	a := under(t, fmt.Sprintf("preset = 'open'\ndeny = [%q]", bank.Hostname))
	fetch := errandWorker(t, a.Site)
	a.Load("<p>Home</p>")
	a.Eval(`void navigator.serviceWorker.register("/errands.js")`)
	rig.Equal(t, fetch(bank.URL("/present")), "blocked")
	a.Do("navigate", rig.NewSite(t).Page("/", "<p>Elsewhere</p>"))
	rig.Equal(t, fetch(bank.URL("/left")), "blocked")
	recorded(t, a.Host, "refusal", a.ID(), bank.URL("/left"))

	own := a.Host.Person(t).Open(a.Site.Page("/own", "<p>Own</p>"))
	rig.Eventually(t, "the worker is left alone", func() bool { return fetch(bank.URL("/shared")) == "sent" })
	own.Close()
	rig.Eventually(t, "the worker is held again", func() bool { return fetch(bank.URL("/shared")) == "blocked" })
}

func TestAConnectionThatWasOpenBeforeTheRuleOrTheBorrowStaysOpen(t *testing.T) {
	a, bank := under(t, `preset = "open"`), rig.NewSite(t)
	socket := strings.Replace(bank.Handle("/echo", func(w http.ResponseWriter, r *http.Request) {
		conn, err := websocket.Accept(w, r, &websocket.AcceptOptions{OriginPatterns: []string{"*"}})
		if err != nil {
			return
		}
		defer func() { _ = conn.CloseNow() }()
		for err == nil {
			if _, _, err = conn.Read(t.Context()); err == nil {
				err = conn.Write(t.Context(), websocket.MessageText, []byte("heard"))
			}
		}
	}), "http", "ws", 1)
	const talk = `new Promise((end) => { line.onmessage = ({data}) => end(data); line.send("hello") })`
	dial := fmt.Sprintf(`new Promise((end) => { line = new WebSocket(%q); line.onopen = line.onerror = ({type}) => end(type) })`, socket)
	// Opened later, it would be a new tab, which may be taken for a popup for an instant.
	person := a.Host.Present(t)
	own := person.Open(a.Site.Page("/own", "<p>Own</p>"))
	defer own.Close()
	a.Load("<p>Home</p>")
	rig.Equal(t, a.Eval(dial), "open")
	a.Host.Bsk(t, "policy", "deny", bank.Hostname).OK()
	rig.Equal(t, a.Eval(talk), "heard")
	rig.Equal(t, a.Eval(dial), "error")

	rig.Equal(t, own.Eval(dial), "open")
	tab := person.TabID(own.URL)
	borrowing := rig.Begin(t, a.Command("tab", "borrow", tab))
	person.Answer("allow")
	borrowing.Wait().OK()
	rig.Equal(t, a.Do("evaluate", talk, "--tab-id", tab), "heard")
	rig.Equal(t, a.Do("evaluate", dial, "--tab-id", tab), "error")
	a.Do("tab", "return", tab)
}

func TestAnotherNameForAServerEscapesADenyListButNotAnAllowlist(t *testing.T) {
	bank := rig.NewSite(t)
	a := under(t, fmt.Sprintf("preset = 'open'\ndeny = [%q]", bank.Hostname))
	a.Load("<p>Home</p>")
	for _, spelling := range []string{bank.Hostname, strings.ToUpper(bank.Hostname), bank.Hostname + ".", "www." + bank.Hostname} {
		rig.Equal(t, a.Eval(reaching(fmt.Sprintf("http://%s:%d/named", spelling, bank.Port))), "blocked")
	}
	alias := reaching(fmt.Sprintf("http://alias.localhost:%d/alias", bank.Port))
	rig.Equal(t, a.Eval(alias), "sent")
	a.Host.Bsk(t, "policy", "allow", a.Site.Hostname).OK()
	rig.Equal(t, a.Eval(alias), "blocked")
	rig.Equal(t, len(bank.Requests("GET", "/alias")), 1)
}

func TestWebRTCEscapesEvenAnAllowlist(t *testing.T) {
	relay, err := new(net.ListenConfig).ListenPacket(t.Context(), "udp4", "127.0.0.1:0")
	rig.Must(t, err)
	defer func() { _ = relay.Close() }()
	a := under(t, `preset = "open"`)
	a.Host.Bsk(t, "policy", "allow", a.Site.Hostname).OK()
	a.Load("<p>Home</p>")
	// With only a relay to try, the browser announces nothing on the local network.
	a.Eval(fmt.Sprintf(`call = new RTCPeerConnection({iceTransportPolicy: "relay",
		iceServers: [{urls: "turn:%s", username: "a", credential: "b"}]}); call.createDataChannel(""); call.setLocalDescription()`,
		relay.LocalAddr()))
	rig.Must(t, relay.SetReadDeadline(time.Now().Add(rig.Patience)))
	packet := make([]byte, 1500)
	_, _, err = relay.ReadFrom(packet)
	rig.Must(t, err)
	const stunMagic = 0x2112a442
	rig.Equal(t, binary.BigEndian.Uint32(packet[4:]), stunMagic)
}
