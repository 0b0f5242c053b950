package hold_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"bsk/client"
	"bsk/daemon/internal/audit"
	"bsk/daemon/internal/gate/gatetest"
	"bsk/daemon/internal/hold"
	"bsk/daemon/internal/link"
	"bsk/daemon/internal/link/linktest"
	"bsk/extension/protocol"
	"bsk/sidecar"
)

var (
	host        = sidecar.Caller{Principal: sidecar.Host}
	sandbox, ci = hold.Agent{Principal: sidecar.Sandbox}, hold.Agent{Principal: "sidecar:ci"}
	stopped     = []protocol.Hold{{ID: "1", How: protocol.HeldByStop, Principal: "sandbox", Session: "abcd"}}
)

type daemon struct {
	*hold.Table
	t     *testing.T
	hub   *link.Hub
	trail *audit.Trail
	path  string
}

type observer struct{ *hold.Table }

func (o observer) Connected(id client.BrowserID, _ protocol.Hello) { o.Table.Connected(id) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newDaemon(t *testing.T) daemon {
	return daemon{t: t, trail: gatetest.Services(t, "").Trail, path: filepath.Join(t.TempDir(), "holds.json")}.restart()
}

func (d daemon) restart() daemon {
	d.hub = &link.Hub{Log: d.trail.Errors}
	table, err := hold.Open(d.path, d.hub, d.trail)
	must(d.t, err)
	d.Table, d.hub.Observer = table, observer{table}
	return d
}

// connect returns a browser, and a function for what it has been told by now.
func (d daemon) connect(id client.BrowserID) (*linktest.Browser, func() protocol.HoldNews) {
	var told protocol.HoldNews
	b := linktest.New()
	linktest.Handle(b, protocol.HoldsSet.Name, func(news protocol.HoldNews) any { told = news; return nil })
	b.Connect(d.t, d.hub, protocol.Hello{Protocol: protocol.Version, InstanceID: string(id)})
	return b, func() protocol.HoldNews { must(d.t, d.Tell(d.t.Context(), id)); return told }
}

func (d daemon) want(agent hold.Agent, how protocol.HoldKind) {
	d.t.Helper()
	if got := d.On(agent); got != how {
		d.t.Errorf("%v is held by %q, want %q", agent, got, how)
	}
}

func TestAStopEndsThePrincipalsWorkInEveryBrowser(t *testing.T) {
	d := newDaemon(t)
	first, toldFirst := d.connect("first")
	second, toldSecond := d.connect("second")
	working, stop, _ := d.Unless(t.Context(), hold.Agent{Principal: sidecar.Sandbox, Browser: "second"})
	defer stop()
	linktest.Emit(first, "", protocol.HoldsChanged, stopped)
	_, _, refusal := d.Unless(t.Context(), sandbox)
	if client.ReasonOf(context.Cause(working)) != hold.Reason || client.ReasonOf(refusal) != hold.Reason {
		t.Errorf("got %v and %v", context.Cause(working), refusal)
	}
	d.want(ci, "")
	if len(d.List(ci.Principal)) != 0 || len(d.List("")) != 1 || len(toldSecond().Elsewhere) != 1 {
		t.Errorf("listed as %v, and told as %v", d.List(""), toldSecond())
	}

	linktest.Emit(second, "", protocol.HoldsResumed, []string{"1"})
	must(t, d.AwaitResume(t.Context(), sandbox))
	if got := fmt.Sprint(toldFirst(), toldSecond()); got != "{[] [1]} {[] []}" {
		t.Errorf("the browsers were told %s", got)
	}
	linktest.Emit(first, "", protocol.HoldsChanged, nil)
	for _, kind := range []audit.Kind{audit.Pause, audit.Resume} {
		if r := gatetest.Records(t, d.trail, kind); len(r) != 1 || r[0].Principal != "sandbox" || r[0].By != "person" {
			t.Errorf("on record as %s: %+v", kind, r)
		}
	}
}

func TestAHoldAndItsLiftOutlastTheDaemonAndTheBrowser(t *testing.T) {
	d := newDaemon(t)
	b, _ := d.connect("b")
	linktest.Emit(b, "", protocol.HoldsChanged, stopped)
	must(t, d.Pause(host, ci.Principal))
	d = d.restart()
	d.want(sandbox, protocol.HeldByStop)
	must(t, d.Resume(host, sidecar.Sandbox))
	d = d.restart()
	b, told := d.connect("b")
	linktest.Emit(b, "", protocol.HoldsChanged, stopped)
	d.want(sandbox, "")
	d.want(ci, protocol.HeldByPause)
	if news := told(); len(news.Lifted) != 1 || len(news.Elsewhere) != 1 {
		t.Errorf("the browser was told %v", news)
	}
}

func TestOnePrincipalIsNotResumedWhileAllArePaused(t *testing.T) {
	d := newDaemon(t)
	must(t, d.Pause(host, ""))
	if err := d.Resume(host, sidecar.Sandbox); client.ReasonOf(err) != "all_paused" {
		t.Errorf("got %v", err)
	}
	d.want(hold.Agent{Principal: sidecar.Host}, protocol.HeldByPause)
	must(t, d.Resume(host, ""))
	d.want(sandbox, "")
}

func TestAFileThatCannotBeReadLiftsNothing(t *testing.T) {
	d := newDaemon(t)
	for _, content := range []string{`{"version": 2}`, `{"vers`} {
		must(t, os.WriteFile(d.path, []byte(content), 0o600))
		if _, err := hold.Open(d.path, d.hub, d.trail); err == nil {
			t.Errorf("%s was opened", content)
		}
	}
}
