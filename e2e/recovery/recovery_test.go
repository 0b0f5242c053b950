package recovery

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"bsk/client"
	"bsk/e2e/rig"
)

func TestASessionSurvivesItsDaemonAndItsWorker(t *testing.T) {
	s := newShop(t)
	s.Borrow(s.person, s.tab)
	order := s.Ref(`button "Order"`)
	first := s.Do("click", order, "--idempotency-key", "one")
	for i, crash := range []func(){s.crashDaemon, s.workerStopper()} {
		crash()
		s.Do("click", order)
		rig.Equal(t, s.Do("click", order, "--idempotency-key", "one"), first)
		rig.Equal(t, s.orders(""), i+2)
	}
	s.Fails(client.InvalidParams, "idempotency_key_reused", "click", "input", "--idempotency-key", "one")
	s.crashDaemon()
	s.Do("reload")
	if again := s.Ref(`button "Order"`); again == order {
		t.Errorf("%s was given out twice", order)
	}
	rig.Contains(t, s.Do("session", "stop"), "returned borrowed tabs: ["+s.tab+"]")
	rig.Equal(t, s.place(), s.home)

	t.Run("but not its browser", func(t *testing.T) {
		a := s.Host.NewAgent(t)
		s.Host.Kill(s.t, s.daemon()) // or it would hear the window close
		s.Host.Bsk(t, "browser", "close").OK()
		s.Host.StartDaemon(t)
		s.Host.Launch(t, "--headless")
		rig.Contains(t, a.Fails(client.NotFound, "session_not_found", "click", "button").Message, "browser was restarted")
	})
}

func TestAKeySendsNothingAfterUnknownAndRunsAgainAfterNone(t *testing.T) {
	s := newShop(t)
	s.Borrow(s.person, s.tab)
	script := []string{
		"evaluate",
		`fetch("/orders/1", {method: "POST"}), new Promise(done => window.ready && done())`,
		"--idempotency-key",
		"k",
	}
	running := rig.Begin(t, s.Command(append(script, "--json")...))
	rig.Eventually(t, "the order arrives", func() bool { return s.orders(1) == 1 })
	s.crashDaemon()
	rig.Equal(t, running.Wait().Fails(client.Local, "connection_lost").Effect(), client.EffectUnknown)
	failure := s.Fails(client.ProtocolError, "input_outcome_unknown", script...)
	s.Fails(client.PermissionDenied, "uncertain_prior_effect", "click", "button")
	rig.Equal(t, s.orders(1), 1)
	s.page.Eval("window.ready = true")
	s.Do("ledger", "resolve", "--operation-id", fmt.Sprint(failure.Data["operation_id"]), "--as", "none")
	s.Do(script...)
	rig.Eventually(t, "the order arrives again", func() bool { return s.orders(1) == 2 })

	// A click that landed while the daemon was dead is settled from the extension's record.
	answer := make(chan struct{})
	s.Site.Handle("POST /orders/", func(http.ResponseWriter, *http.Request) { <-answer })
	running = rig.Begin(t, s.Command("click", "button", "--idempotency-key", "click"))
	rig.Eventually(t, "the order arrives", func() bool { return s.orders("") == 1 })
	s.Host.Kill(s.t, s.daemon())
	close(answer)
	running.Wait().Exits(2)
	s.person.Worker().
		Await(rig.StoredSessions + `.then(sessions => Object.values(sessions[0].dispatched.stages).at(-1) === "acknowledged")`)
	s.Host.StartDaemon(t)
	rig.Contains(t, s.Do("ledger", "status", "--limit", "1"), "RECONCILED", "committed", "acknowledged")
	rig.Contains(t, s.Do("click", "button", "--idempotency-key", "click"), "landed earlier")
	rig.Equal(t, s.orders(""), 1)
}

func TestTheExtensionReturnsTabsWhenTheDaemonStaysAway(t *testing.T) {
	s := newShop(t)
	s.Borrow(s.person, s.tab)
	s.Host.Kill(s.t, s.daemon())
	worker := s.person.Worker()
	worker.Await(rig.StoredSessions + `.then(sessions => sessions[0].awaySince > 0)`)
	worker.Eval(`{ const now = Date.now; Date.now = () => now() + 120000 }`)
	rig.Eventually(t, "the tab is back", func() bool { return s.place() == s.home })
	s.Host.StartDaemon(t)
	s.Fails(client.PermissionDenied, "agent_window_scope", "click", "button", "--tab-id", s.tab)
	rig.Equal(t, s.Eval("location.href"), "about:blank")
}

func TestAStoreThatCannotBeReadIsReportedAndKept(t *testing.T) {
	host := rig.NewHost(t)
	journal, session := filepath.Join(host.State, "journal.db"), filepath.Join(host.State, "sessions", "abcd.json")
	damaged, newer := strings.Repeat("not a journal ", 2000), `{"version": 2, "info": []}`
	rig.Must(t, os.MkdirAll(filepath.Dir(session), 0o700))
	rig.Must(t, os.WriteFile(journal, []byte(damaged), 0o600))
	rig.Must(t, os.WriteFile(session, []byte(newer), 0o600))
	rig.Contains(t, host.Bsk(t, "daemon", "start", "--port", "0").Exits(2).Stderr, "journal.db cannot be used")
	rig.Must(t, os.Rename(journal, journal+".old"))
	host.StartDaemon(t)
	rig.Contains(t, host.Client(t, "observe", "--session", "abcd", "--json").Fails(client.NotFound, "store_unreadable").Message, "newer bsk")
	for path, want := range map[string]string{journal + ".old": damaged, session: newer} {
		content, _ := os.ReadFile(path)
		rig.Equal(t, string(content), want)
	}
}
