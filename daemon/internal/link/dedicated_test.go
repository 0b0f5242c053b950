package link_test

import (
	"context"
	"errors"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"bsk/client"
	"bsk/daemon/internal/link"
	"bsk/daemon/internal/link/linktest"
	"bsk/extension/protocol"
)

// launcher's browsers connect, or crash, a second after their start.
type launcher struct {
	t        *testing.T
	hub      *link.Hub
	profiles []link.Profile
	crashes  bool
	started  []string
	browser  *linktest.Browser
}

func newLauncher(t *testing.T, profiles ...link.Profile) *launcher {
	l := &launcher{t: t, hub: newHub(), profiles: profiles}
	l.hub.Dedicated.Launcher = l
	return l
}

func (l *launcher) Profiles() []link.Profile { return append([]link.Profile{}, l.profiles...) }

func (l *launcher) Run(ctx context.Context, name string) error {
	l.started = append(l.started, name)
	time.Sleep(time.Second)
	if l.crashes {
		return errors.New("it crashed")
	}
	l.browser = linktest.New()
	l.browser.Connect(l.t, l.hub, protocol.Hello{Protocol: protocol.Version, InstanceID: name + "-id", Profile: name})
	<-ctx.Done()
	return ctx.Err()
}

// expect has three agents ask at once. want is their error's code and reason, and started every start so far.
func (l *launcher) expect(wanted, want, started string) {
	l.t.Helper()
	var agents sync.WaitGroup
	for range 3 {
		agents.Go(func() {
			got := ""
			if _, err := l.hub.Choose(l.t.Context(), wanted); err != nil {
				got = strings.TrimSpace(string(client.AsError(err).Code) + " " + client.ReasonOf(err))
			}
			if got != want {
				l.t.Errorf("for %q: got %q, want %q", wanted, got, want)
			}
		})
	}
	agents.Wait()
	synctest.Wait()
	if got := strings.Join(l.started, " "); got != started {
		l.t.Errorf("for %q: started %q, want %q", wanted, got, started)
	}
}

func TestOnlyTheProfileThatCanBeMeantIsStarted(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := newLauncher(t, link.Profile{Name: "home"}, link.Profile{Name: "work", ID: "work-id"}, link.Profile{Name: "old", Closed: true})
		l.expect("", "multiple_browsers_online", "")
		l.expect("old", "no_browser_connected browser_closed", "")
		l.expect("../home", "no_browser_connected", "")
		l.expect("work-id", "", "work")
		l.expect("", "", "work")
		l.expect("home", "", "work home")
	})
}

func TestThePersonsOwnBrowserHasTimeToFindANewDaemon(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := newLauncher(t, link.Profile{Name: "default"})
		l.hub.Dedicated.OthersBy = time.Now().Add(link.ReconnectWait)
		var agents sync.WaitGroup
		agents.Go(func() { l.expect("", "", "") })
		time.Sleep(30 * time.Second)
		connect(t, l.hub, "own", "")
		agents.Wait()
	})
}

func TestABrowserThatKeepsEndingIsNotStartedInALoop(t *testing.T) {
	const failed = "no_browser_connected browser_start_failed"
	synctest.Test(t, func(t *testing.T) {
		l := newLauncher(t, link.Profile{Name: "p"})
		l.crashes = true
		l.expect("", failed, "p")
		l.crashes = false
		l.expect("", failed, "p")
		time.Sleep(15 * time.Second)
		for _, started := range []string{"p p", "p p p", "p p p p", "p p p p p"} {
			l.expect("", "", started)
			l.browser.Disconnect()
			synctest.Wait()
		}
		l.expect("", failed, "p p p p p")
		time.Sleep(2 * time.Minute)
		l.expect("", "", "p p p p p p")
	})
}

func TestAnExtensionOfAnotherVersionIsRefusedWithItsCure(t *testing.T) {
	for cure, hello := range map[string]protocol.Hello{
		"`bsk browser close --profile work`": {Protocol: protocol.Version - 1, Profile: "work"},
		"reload button":                      {Protocol: protocol.Version - 1},
		"`bsk daemon restart`":               {Protocol: protocol.Version + 1, Profile: "work"},
	} {
		hub := newHub()
		linktest.New().Connect(t, hub, hello)
		if _, err := hub.Choose(t.Context(), ""); err == nil || !strings.Contains(client.AsError(err).Hint, cure) {
			t.Errorf("%+v: %#v", hello, err)
		}
	}
}
