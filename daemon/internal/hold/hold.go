// Package hold knows whose agents the person has stopped. A hold is on a principal or on all of them,
// and lasts until it is lifted, whatever becomes of sessions, browsers and the daemon.
package hold

import (
	"cmp"
	"context"
	"crypto/rand"
	"slices"
	"time"

	"bsk/client"
	"bsk/daemon/internal/audit"
	"bsk/daemon/internal/link"
	"bsk/daemon/internal/watch"
	"bsk/extension/protocol"
	"bsk/sidecar"
)

// Reason is that of the error for a command that a hold keeps out.
const Reason = "human_intervention"

// Agent is a principal in one browser. Without a browser, only the holds that count in every browser cover it.
type Agent struct {
	Principal sidecar.Principal
	Browser   client.BrowserID
}

// entry is a hold, and where it was placed.
type entry struct {
	protocol.Hold
	// Browser is empty for the host's.
	Browser client.BrowserID `json:"browser,omitempty"`
	Remote  bool             `json:"remote,omitempty"`
	// Lifted marks one that was lifted elsewhere, and that its browser still has.
	Lifted bool `json:"lifted,omitempty"`
}

// everywhere is false for a remote browser's pause of all agents: its person does not own the server.
func (e entry) everywhere() bool { return !e.Lifted && (!e.Remote || e.Principal != "") }

// covers follows the extension, which keeps out all of a server's agents and takes no server's word for a lift.
func (e entry) covers(a Agent) bool {
	return e.Remote && e.Browser == a.Browser || e.everywhere() && (e.Principal == "" || e.Principal == string(a.Principal))
}

func (e entry) describe() client.Hold {
	hold := client.Hold{How: string(e.How), Principal: e.Principal, Browser: e.Browser, SinceMS: e.AtMS}
	if !e.everywhere() {
		hold.Principal, hold.OnlyThere = "", true
	}
	return hold
}

// Table has the holds. [Open] makes one.
type Table struct {
	hub   *link.Hub
	trail *audit.Trail
	path  string

	// mu guards the rest. It is never held while the hub is asked.
	mu       watch.Mutex
	entries  []entry
	running  map[*work]bool
	browsers map[client.BrowserID]*listener
}

// work is a command that a new hold ends.
type work struct {
	Agent
	interrupt context.CancelCauseFunc
}

func (t *Table) onLocked(a Agent) protocol.HoldKind {
	if i := slices.IndexFunc(t.entries, func(e entry) bool { return e.covers(a) }); i >= 0 {
		return t.entries[i].How
	}
	return ""
}

// On says how an agent is held, and is empty if it is not.
func (t *Table) On(a Agent) protocol.HoldKind {
	return watch.Read(&t.mu, func() protocol.HoldKind { return t.onLocked(a) })
}

func refusal(how protocol.HoldKind) error {
	what := cmp.Or(map[protocol.HoldKind]string{
		protocol.HeldByStop:     "has stopped you",
		protocol.HeldByTakeover: "has taken over",
		protocol.HeldByDebugger: "cancelled the browser's debugging bar, which pauses all agents",
	}[how], "has paused you")
	return client.Errorf(client.UserAborted, "the person %s", what).WithReason(Reason).With("held", string(how)).
		WithHint("no session works until they resume; tell them what you were doing, wait with `bsk session heartbeat --wait`, then observe")
}

// Unless fails if an agent is held, and otherwise returns a context that ends when it is.
func (t *Table) Unless(ctx context.Context, a Agent) (_ context.Context, stop func(), _ error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if how := t.onLocked(a); how != "" {
		return nil, nil, refusal(how)
	}
	ctx, cancel := context.WithCancelCause(ctx)
	w := &work{a, cancel}
	t.running[w] = true
	return ctx, func() {
		cancel(nil)
		t.mu.Lock()
		defer t.mu.Unlock()
		delete(t.running, w)
	}, nil
}

// AwaitResume returns once an agent is not held.
func (t *Table) AwaitResume(ctx context.Context, a Agent) error {
	return t.mu.Until(ctx, func() bool { return t.onLocked(a) == "" })
}

// List returns the holds on a principal in any browser, or for "" all of them.
func (t *Table) List(who sidecar.Principal) []client.Hold {
	t.mu.Lock()
	defer t.mu.Unlock()
	holds := []client.Hold{}
	for _, e := range t.entries {
		if e.covers(Agent{cmp.Or(who, sidecar.Principal(e.Principal)), e.Browser}) {
			holds = append(holds, e.describe())
		}
	}
	return holds
}

// Pause holds a principal, or for "" all of them, for the host.
func (t *Table) Pause(by sidecar.Caller, who sidecar.Principal) error {
	return t.change(func() {
		if slices.ContainsFunc(t.entries, func(e entry) bool { return e.Browser == "" && e.Principal == string(who) }) {
			return
		}
		e := entry{Hold: protocol.Hold{ID: rand.Text(), How: protocol.HeldByPause, Principal: string(who), AtMS: time.Now().UnixMilli()}}
		t.entries = append(t.entries, e)
		t.record(audit.Pause, e, byHost(by))
	})
}

// Resume lifts the holds on a principal, or for "" every hold, for the host.
func (t *Table) Resume(by sidecar.Caller, who sidecar.Principal) error {
	// No hold names the empty principal but one on all.
	if who != "" && t.On(Agent{}) != "" {
		return client.Errorf(client.InvalidParams, "all agents are paused, so %s would stay held", who).
			WithReason("all_paused").WithHint("run `bsk resume` without --principal")
	}
	return t.change(func() {
		t.liftLocked(byHost(by), func(e entry) bool { return who == "" || e.Principal == string(who) })
	})
}

func (t *Table) liftLocked(by audit.Record, chosen func(entry) bool) {
	for i, e := range t.entries {
		if e.everywhere() && chosen(e) {
			t.entries[i].Lifted = true
			t.record(audit.Resume, e, by)
		}
	}
	t.entries = slices.DeleteFunc(t.entries, func(e entry) bool { return e.Lifted && e.Browser == "" })
}

// change puts a change into force, even if it cannot be stored.
func (t *Table) change(edit func()) (err error) {
	t.mu.Change(func() {
		before := slices.Clone(t.entries)
		if edit(); !slices.Equal(before, t.entries) {
			for w := range t.running {
				if how := t.onLocked(w.Agent); how != "" {
					w.interrupt(refusal(how))
				}
			}
			err = t.saveLocked()
		}
		for browser := range t.browsers {
			go t.tellSoon(browser)
		}
	})
	return err
}

func byHost(caller sidecar.Caller) audit.Record { return audit.Record{By: "host", PID: caller.PID} }

func (t *Table) record(kind audit.Kind, e entry, r audit.Record) {
	r.Kind, r.Principal, r.Session, r.Reason = kind, e.Principal, e.Session, string(e.How)
	t.trail.Note(r)
}
