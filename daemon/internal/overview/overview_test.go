package overview

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"bsk/client"
	"bsk/daemon/internal/audit"
	"bsk/daemon/internal/consent"
	"bsk/daemon/internal/gate/gatetest"
	"bsk/daemon/internal/link"
	"bsk/daemon/internal/link/linktest"
	"bsk/daemon/internal/pipeline"
	"bsk/daemon/internal/policy"
	"bsk/daemon/internal/session"
	"bsk/extension/protocol"
	"bsk/sidecar"
)

// newServer has a session in browser "mine", with a grant for its task and a lasting one.
func newServer(t *testing.T, rules string) (*Server, *linktest.Browser) {
	services, browser := gatetest.Services(t, rules), linktest.New()
	hub := &link.Hub{Log: services.Log}
	s := New(
		pipeline.New(
			hub,
			&session.Manager{Hub: hub, Gate: &services, Trail: services.Trail, Log: services.Log, Dir: t.TempDir()},
			services.Log,
		),
	)
	s.Services, hub.Observer = services, s
	restored := s.Sessions.Restore()
	browser.Connect(t, hub, protocol.Hello{Protocol: protocol.Version, InstanceID: "mine"})
	by := session.Starter{Caller: sidecar.Caller{Principal: sidecar.Sandbox}, Harness: "Codex"}
	task, started := s.Sessions.Start(t.Context(), by, client.StartSessionParams{})
	if err := errors.Join(restored, started); err != nil {
		t.Fatal(err)
	}
	err := s.Grant(audit.Record{By: "person"},
		consent.Grant{Principal: "sandbox", Site: policy.Site{Host: "git.test"}, Level: policy.MayWrite, Session: task.ID(), Reason: "File it"},
		consent.Grant{Principal: "sandbox", Site: policy.Site{Host: "docs.test"}, Level: policy.MayRead, Reason: "Look it up"},
	)
	if err != nil {
		t.Fatal(err)
	}
	return s, browser
}

func grantsIn(overview protocol.Overview) (all []string) {
	for _, access := range overview.Access {
		for _, grant := range access.Grants {
			all = append(all, fmt.Sprint(grant.Site, " ", grant.Write, " ", grant.Reason))
		}
	}
	return all
}

func TestAWatcherSeesGrantsAndRevokesThem(t *testing.T) {
	s, browser := newServer(t, "")
	shown := make(chan protocol.Overview, 16)
	linktest.Handle(browser, protocol.OverviewShow.Name, func(overview protocol.Overview) any { shown <- overview; return nil })
	linktest.Emit(browser, "", protocol.OverviewWatched, protocol.Watching{On: true})
	overview := <-shown
	if got := grantsIn(overview); !slices.Equal(got, []string{"git.test true File it", "docs.test false Look it up"}) {
		t.Errorf("the grants are %q", got)
	}
	const granted = "Codex: You allowed it to read and change git.test [For this task. Its reason: “File it”]"
	if e := overview.History[1]; fmt.Sprintf("%s: %s %s", e.Harness, e.Text, e.Details) != granted {
		t.Errorf("the history has %+v", e)
	}

	linktest.Emit(browser, "", protocol.OverviewRevoke, protocol.Revocation{Principal: "sandbox", Site: "git.test"})
	for overview.History[0].Text != "You revoked its grant to read and change git.test" || len(grantsIn(overview)) != 1 {
		overview = <-shown
	}
	if left := s.Grants.All(); len(left) != 1 || left[0].Site.Host != "docs.test" {
		t.Errorf("left in force: %v", left)
	}
}

func TestARemoteBrowserNeitherSeesNorRevokesTheGrantOfAnothersTask(t *testing.T) {
	s, _ := newServer(t, "")
	stranger := viewer{browser: "theirs", remote: true}
	if got := grantsIn(s.access(stranger)); !slices.Equal(got, []string{"docs.test false "}) {
		t.Errorf("it sees %q", got)
	}
	s.revoke(stranger, protocol.Revocation{Principal: "sandbox", Site: "git.test"})
	if left := s.Grants.All(); len(left) != 2 {
		t.Errorf("left in force: %v", left)
	}
}

func TestWhatThePolicyAllowsIsToldBesideTheGrants(t *testing.T) {
	s, _ := newServer(t, `deny = ["bank.test"]
		[principal.sandbox]
		preset = "open"
		allow = ["wiki.test"]
		deny = ["hr.test"]`)
	overview := s.access(viewer{})
	want := []string{
		"By the policy, it never has to ask.", "The policy allows it wiki.test.",
		"Every site that the policy does not allow is denied.", "It is also denied hr.test.",
	}
	if got := overview.Access[0].Rules; !slices.Equal(got, want) || !slices.Equal(overview.Denied, []string{"bank.test"}) {
		t.Errorf("told %q, and denied %q", got, overview.Denied)
	}
}
