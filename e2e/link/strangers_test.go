package link

import (
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"bsk/client"
	"bsk/e2e/mock"
	"bsk/e2e/rig"
	"bsk/extension/protocol"
)

func linkURL(port int) string { return fmt.Sprintf("ws://127.0.0.1:%d%s", port, protocol.Path) }

// tryLink opens a WebSocket to the link from inside the browser.
func tryLink(from *rig.View, port int) string {
	return from.Eval(fmt.Sprintf(`new Promise((resolve) => {
		const socket = new WebSocket(%q);
		socket.onopen = () => { resolve("opened"); socket.close(); };
		socket.onerror = () => resolve("refused");
	})`, linkURL(port)))
}

func TestAWebPageIsRefused(t *testing.T) {
	h := rig.Shared(t)
	person, port := h.Person(t), configOf(t, h).Port
	page := person.Open(rig.NewSite(t).Page("/", "<p>A page"))
	defer page.Close()
	rig.Equal(t, tryLink(page, port), "refused")
	rig.Equal(t, tryLink(person.Worker(), port), "opened")
}

func TestAnotherExtensionIsRefusedEvenWithTheKey(t *testing.T) {
	h := rig.Shared(t)
	config := configOf(t, h)
	person := rig.NewHost(t).LaunchUnpaired(t, func(dir string) {
		writeConfig(t, dir, config)
		path := filepath.Join(dir, "manifest.json")
		manifest, err := os.ReadFile(path)
		rig.Must(t, err)
		rig.Must(t, os.WriteFile(path, regexp.MustCompile(`"key": ".*",`).ReplaceAll(manifest, nil), 0o600))
	})
	worker := person.Find("/worker")
	worker.Await(rig.WorkerHasStarted)
	rig.Lacks(t, worker.URL, protocol.ExtensionID)
	rig.Equal(t, tryLink(worker, config.Port), "refused")
	rig.Equal(t, len(h.Status(t).Browsers), 1)
}

// poseAsExtension goes through the handshake from this process, with the proof that prove makes.
func poseAsExtension(t *testing.T, port, version int, prove func(protocol.Challenge) string) (welcome protocol.Welcome, _ error) {
	t.Helper()
	options := &websocket.DialOptions{HTTPHeader: http.Header{"Origin": {rig.ExtensionOrigin}}}
	conn, _, err := websocket.Dial(t.Context(), linkURL(port), options) //nolint:bodyclose // the library closes it
	rig.Must(t, err)
	t.Cleanup(func() { _ = conn.CloseNow() })
	var challenge protocol.Challenge
	rig.Must(t, wsjson.Write(t.Context(), conn, protocol.Challenge{Nonce: "ours"}))
	rig.Must(t, wsjson.Read(t.Context(), conn, &challenge))
	hello := protocol.Hello{Protocol: version, InstanceID: "0123abcd", ExtensionVersion: "9.9.9"}
	rig.Must(t, wsjson.Write(t.Context(), conn, protocol.Proof{Proof: prove(challenge), Hello: hello}))
	err = wsjson.Read(t.Context(), conn, &welcome)
	return welcome, err
}

func TestALocalProcessWithoutTheKeyIsRefused(t *testing.T) {
	h := rig.Shared(t)
	config := configOf(t, h)
	for name, prove := range map[string]func(protocol.Challenge) string{
		"no proof": func(protocol.Challenge) string { return "" },
		"another key": func(c protocol.Challenge) string {
			return mock.Prove("guess", "extension", config.Port, "ours", c.Nonce)
		},
		"the daemon's own": func(c protocol.Challenge) string { return c.Proof },
		"an earlier one": func(protocol.Challenge) string {
			return mock.Prove(config.Key, "extension", config.Port, "ours", "old")
		},
		"one for elsewhere": func(c protocol.Challenge) string {
			return mock.Prove(config.Key, "extension", config.Port+1, "ours", c.Nonce)
		},
	} {
		if _, err := poseAsExtension(t, config.Port, protocol.Version, prove); err == nil {
			t.Errorf("%s was welcomed", name)
		}
	}
	for name, options := range map[string]*websocket.DialOptions{
		"no origin":      {},
		"a rebound name": {Host: fmt.Sprintf("rebound.example:%d", config.Port), HTTPHeader: http.Header{"Origin": {rig.ExtensionOrigin}}},
	} {
		_, response, err := websocket.Dial(t.Context(), linkURL(config.Port), options) //nolint:bodyclose // the library closes it
		if err == nil || response == nil || response.StatusCode != http.StatusForbidden {
			t.Errorf("%s: got %v, want status 403", name, err)
		}
	}
	rig.Equal(t, len(h.Status(t).Browsers), 1)
}

func TestSilentConnectionsAreLimitedAndDropped(t *testing.T) {
	h := rig.Shared(t)
	port := configOf(t, h).Port
	var silent []net.Conn
	for range 300 {
		conn, err := net.Dial("tcp", fmt.Sprintf("127.0.0.1:%d", port))
		rig.Must(t, err)
		defer conn.Close()
		silent = append(silent, conn)
	}
	rig.Equal(t, len(h.Status(t).Browsers), 1)

	// The default client would reuse a connection that an earlier test left open.
	fresh := &websocket.DialOptions{HTTPClient: &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}}
	_, response, _ := websocket.Dial(t.Context(), linkURL(port), fresh) //nolint:bodyclose // the library closes it
	rig.Equal(t, response != nil && response.StatusCode == http.StatusForbidden, true)
	// That one had to wait for room, which only dropping others can have made.
	rig.Equal(t, slices.ContainsFunc(silent, func(conn net.Conn) bool {
		_ = conn.SetReadDeadline(time.Now().Add(time.Millisecond))
		_, err := conn.Read(make([]byte, 1))
		return !errors.Is(err, os.ErrDeadlineExceeded)
	}), true)
}

func TestTheExtensionRefusesAListenerWithoutTheKey(t *testing.T) {
	stranger := mock.Local(t, "guess", protocol.Version)
	divert(t, stranger)
	rig.Shared(t).Person(t).Popup().Await(`document.querySelector("#status").textContent === "Refused a stranger"`)
	rig.Eventually(t, "the extension has tried twice", func() bool { return len(stranger.Handshakes()) >= 2 })
	for _, message := range stranger.Handshakes() {
		var fields map[string]any
		rig.Must(t, json.Unmarshal([]byte(message), &fields))
		if len(fields) != 1 || fields["nonce"] == nil {
			t.Errorf("the stranger learnt more than a nonce: %s", message)
		}
	}
}

func TestTheDaemonGivesNoWorkToAnExtensionOfAnotherVersion(t *testing.T) {
	h := rig.Shared(t)
	config := configOf(t, h)
	t.Cleanup(func() {
		rig.Eventually(t, "the odd browser has gone", func() bool { return len(h.Status(t).Browsers) == 1 })
	})
	welcome, err := poseAsExtension(t, config.Port, protocol.Version+1, func(c protocol.Challenge) string {
		return mock.Prove(config.Key, "extension", config.Port, "ours", c.Nonce)
	})
	rig.Must(t, err)
	rig.Equal(t, welcome.Protocol, protocol.Version)
	rig.Eventually(t, "the status shows the skew", func() bool { return len(h.Status(t).VersionSkewBrowsers) == 1 })
	rig.Contains(t, h.Bsk(t, "status").Stderr, "browser 0123abcd has extension 9.9.9")
	failure := h.Client(t, "session", "start", "--browser", "0123abcd", "--json").Fails(client.VersionTooOld, "")
	rig.Contains(t, failure.Hint, "bsk daemon restart")
}

func TestTheExtensionDoesNoWorkForADaemonOfAnotherVersion(t *testing.T) {
	h := rig.Shared(t)
	daemon := mock.Local(t, configOf(t, h).Key, protocol.Version+1)
	divert(t, daemon)
	reply := daemon.Accept().As("abcd").Ask(protocol.SessionOpen.Name, protocol.OpenSession{Principal: "host"})
	if reply.Error == nil || reply.Error.Code != string(client.VersionTooOld) {
		t.Errorf("got %+v, want version_too_old", reply.Message)
	}
	h.Person(t).Popup().Await(`document.querySelector("#status").textContent === "Versions differ"`)
}
