package session_test

import (
	"log/slog"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"bsk/client"
	"bsk/daemon/internal/audit"
	"bsk/daemon/internal/gate"
	"bsk/daemon/internal/gate/gatetest"
	"bsk/daemon/internal/link"
	"bsk/daemon/internal/link/linktest"
	"bsk/daemon/internal/session"
	"bsk/extension/protocol"
	"bsk/sidecar"
)

var agent, other = sidecar.Caller{Principal: "sandbox", Via: "socket"}, sidecar.Caller{Principal: "sidecar:ci"}

var quiet = slog.New(slog.DiscardHandler)

type daemon struct {
	*session.Manager
	browser *linktest.Browser
	t       *testing.T
}

// boot starts a manager on a directory, with a browser that has the given sessions.
func boot(t *testing.T, services gate.Services, dir string, sessions ...string) daemon {
	trail := services.Trail
	m := &session.Manager{Hub: &link.Hub{Log: trail.Errors}, Gate: &services, Trail: trail, Log: trail.Errors, Dir: dir}
	m.HoldsFile = filepath.Join(dir, "holds")
	m.Hub.Observer = m
	if err := m.Restore(); err != nil {
		t.Fatal(err)
	}
	d := daemon{m, linktest.New(), t}
	d.browser.Connect(t, m.Hub, protocol.Hello{Protocol: protocol.Version, InstanceID: "b", Sessions: sessions})
	return d
}

func newDaemon(t *testing.T) daemon { return boot(t, gatetest.Services(t, ""), t.TempDir()) }

func (d daemon) start(caller sidecar.Caller, p client.StartSessionParams) *session.Session {
	d.t.Helper()
	s, err := d.Start(d.t.Context(), session.Starter{Caller: caller, Scope: "default"}, p)
	if err != nil {
		d.t.Fatal(err)
	}
	return s
}

// find looks a session up, and wants the reason of the failure, or "" for none. It returns the failure's data.
func (d daemon) find(caller sidecar.Caller, id client.SessionID, reason string) map[string]any {
	d.t.Helper()
	_, err := d.Find(caller.Principal, id, "default")
	if client.ReasonOf(err) != reason {
		d.t.Fatalf("finding %q: got %v, want %q", id, err, reason)
	}
	if err == nil {
		return nil
	}
	return client.AsError(err).Data
}

func TestASessionIsFoundOnlyByItsOwnPrincipal(t *testing.T) {
	d := newDaemon(t)
	first := d.start(agent, client.StartSessionParams{})
	d.find(agent, "", "")
	d.find(other, first.ID(), "session_not_found")
	d.find(sidecar.Caller{Principal: sidecar.Host}, first.ID(), "session_not_found")
	d.start(agent, client.StartSessionParams{})
	d.find(agent, "", "session_required")
	implicit, _ := d.Implicit(t.Context(), session.Starter{Caller: agent, Scope: "default"}, client.StartSessionParams{})
	again, _ := d.Implicit(t.Context(), session.Starter{Caller: agent, Scope: "default"}, client.StartSessionParams{})
	if found, err := d.Find(agent.Principal, "", "default"); found != implicit || again != implicit || err != nil {
		t.Errorf("the implicit session is not the scope's one: %v", err)
	}
	if host, theirs := len(d.Visible(sidecar.Host)), len(d.Visible(other.Principal)); host != 3 || theirs != 0 {
		t.Errorf("the host sees %d sessions, and another principal %d", host, theirs)
	}
}

func TestOnePrincipalsQuotaLeavesAnotherFree(t *testing.T) {
	d := newDaemon(t)
	for range session.MaxSessions {
		d.start(agent, client.StartSessionParams{})
	}
	if _, err := d.Start(
		t.Context(),
		session.Starter{Caller: agent, Scope: "default"},
		client.StartSessionParams{},
	); client.ReasonOf(
		err,
	) != "too_many_sessions" {
		t.Errorf("one more: %v", err)
	}
	d.start(other, client.StartSessionParams{})
}

// inVirtualTime runs a test whose sleeps take no time.
func inVirtualTime(t *testing.T, test func(*testing.T, daemon)) {
	dir, services := t.TempDir(), gatetest.Services(t, "") // outside, since its file watcher would stop the clock
	synctest.Test(t, func(t *testing.T) {
		log, err := audit.Open(filepath.Join(dir, "audit"), func(text string) string { return text })
		if err != nil {
			t.Fatal(err)
		}
		defer log.Close()
		services.Trail = &audit.Trail{Log: log, Errors: quiet}
		test(t, boot(t, services, dir))
	})
}

// idle lets minutes pass, with the browser's heartbeats.
func (d daemon) idle(minutes int) {
	for range 2 * minutes {
		time.Sleep(30 * time.Second)
		linktest.Emit(d.browser, "", protocol.HoldsChanged, nil)
	}
	synctest.Wait()
}

func TestByDefaultAnIdleSessionRestsLongBeforeItEnds(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, d daemon) {
		s, chosen := d.start(agent, client.StartSessionParams{}), d.start(other, client.StartSessionParams{TTL: new(20 * time.Minute)})
		d.browser.Answer(protocol.TabBorrow.Name, protocol.Loan{Kind: protocol.BorrowedTab})
		d.browser.Answer(protocol.SessionRest.Name, protocol.Rested{Closed: protocol.Closed{Returned: []int{7, 8}}, Emptied: []int{1}})
		if _, _, err := s.Borrow(t.Context(), 7, time.Second); err != nil {
			t.Fatal(err)
		}
		for _, step := range []struct{ minutes, rests int }{{4, 0}, {2, 1}, {13, 1}} {
			if d.idle(step.minutes); d.browser.Asked(protocol.SessionRest.Name) != step.rests {
				t.Fatalf("asked to rest %d times, want %d", d.browser.Asked(protocol.SessionRest.Name), step.rests)
			}
		}
		if _, err := s.Tab(t.Context(), 0, false); client.ReasonOf(err) != "tab_returned" {
			t.Errorf("a command for the tab that went back: %v", err)
		}
		var report client.Report
		for range 2 {
			s.Drain(time.Now(), &report)
		}
		if e := report.Earlier; len(e) != 2 || e[0].TabID != 8 || e[1].TabID != 1 {
			t.Errorf("told of %v", e)
		}
		d.find(other, chosen.ID(), "")
		d.idle(40)
		d.find(other, chosen.ID(), "session_not_found")
		d.find(agent, s.ID(), "")
		d.idle(2)
		d.find(agent, s.ID(), "session_not_found")
	})
}

func TestALeaseRunsOnlyWhileTheSessionIsIdleAndNotHeld(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, d daemon) {
		s := d.start(agent, client.StartSessionParams{TTL: new(2 * time.Second)})
		_, leave, _ := s.Enter(t.Context(), true)
		time.Sleep(5 * time.Second)
		linktest.Emit(d.browser, "", protocol.HoldsChanged, []protocol.Hold{{How: protocol.HeldByStop, Principal: "sandbox"}})
		leave()
		time.Sleep(5 * time.Second)
		d.find(agent, s.ID(), "")
		linktest.Emit(d.browser, "", protocol.HoldsChanged, nil)
		time.Sleep(3 * time.Second)
		if ended := d.find(agent, s.ID(), "session_not_found")["ended"]; ended != "lease_expired" {
			t.Errorf("it ended as %v", ended)
		}
		if ends := gatetest.Records(t, d.Trail, audit.SessionEnd); len(ends) != 1 || ends[0].Release != audit.Leaked {
			t.Errorf("on record: %+v", ends)
		}
	})
}

func TestASessionThatCannotReturnATabGoesOn(t *testing.T) {
	d := newDaemon(t)
	s := d.start(agent, client.StartSessionParams{})
	d.browser.Answer(protocol.TabBorrow.Name, protocol.Loan{Kind: protocol.BorrowedTab})
	if _, _, err := s.Borrow(t.Context(), 7, time.Second); err != nil {
		t.Fatal(err)
	}
	if _, _, err := d.start(other, client.StartSessionParams{}).
		Borrow(t.Context(), 7, time.Second); client.ReasonOf(
		err,
	) != "borrow_conflict" {
		t.Errorf("a second borrower: %v", err)
	}
	d.browser.Answer(protocol.SessionClose.Name, protocol.Closed{Failures: []protocol.FailedTab{{TabID: 7}}})
	if _, err := d.Stop(t.Context(), s, "test"); client.ReasonOf(err) != "cleanup_failed" {
		t.Errorf("stopping: %v", err)
	}
	d.find(agent, s.ID(), "")
	d.browser.Answer(protocol.SessionClose.Name, protocol.Closed{Returned: []int{7}})
	if _, err := d.Stop(t.Context(), s, "test"); err != nil {
		t.Error(err)
	}
	d.find(agent, s.ID(), "session_not_found")
	borrows, returns := gatetest.Records(t, d.Trail, audit.Borrow), gatetest.Records(t, d.Trail, audit.Return)
	if len(borrows) != 1 || len(returns) != 1 {
		t.Errorf("on record: %+v and %+v", borrows, returns)
	}
}

func TestTheNextDaemonKeepsOnlySessionsThatTheBrowserStillHas(t *testing.T) {
	d := newDaemon(t)
	kept, lost := d.start(agent, client.StartSessionParams{}), d.start(agent, client.StartSessionParams{})
	if err := os.WriteFile(filepath.Join(d.Dir, "next.json"), []byte(`{"version": 99}`), 0o600); err != nil {
		t.Fatal(err)
	}
	next := boot(t, *d.Gate, d.Dir, string(kept.ID()))
	next.find(agent, kept.ID(), "")
	next.find(agent, lost.ID(), "session_not_found")
	next.find(agent, "next", "store_unreadable")
}
