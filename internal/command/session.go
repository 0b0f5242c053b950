package command

import (
	"context"
	"time"

	"bsk/client"
	"bsk/internal/printable"
)

// StartParams add the flags that older scripts pass.
type StartParams struct {
	client.StartSessionParams
	NoFocus    bool `json:"-" flag:"no-focus" hidden:"true" help:"the default"`
	Unattended bool `json:"-" flag:"unattended" hidden:"true" help:"has no effect"`
}

// SessionStart opens an Agent Window.
var SessionStart = refreshingSkill(define(Spec{
	Name: "session start", Group: Sessions, Access: Daemon, Example: "session start",
	Summary: "Open an Agent Window and print the session's id",
}, func(out *Printer, p StartParams, r client.SessionInfo) {
	if p.Unattended {
		out.Note("warning: --unattended has no effect: the person sets prompts in the extension")
	}
	out.Line("%s", r.SessionID)
}))

// SessionStop ends sessions.
var SessionStop = define(Spec{
	Name: "session stop", Aliases: []string{"release"}, Group: Sessions, Access: Daemon, Example: "session stop --all",
	Summary: "End a session and close its tabs",
}, func(out *Printer, _ client.StopSessionParams, r client.StopSessionResult) {
	printStopped(out, "stopped %s", r)
}).Runs(stopSessions)

// Close is SessionStop in the words of the open, sync, close loop.
var Close = define(Spec{
	Name: "close", Group: Sessions, Access: Daemon, SendsAs: "session stop", Example: "close",
	Summary: "End the implicit session, or the one named",
}, func(out *Printer, _ client.StopSessionParams, r client.StopSessionResult) {
	printStopped(out, "[closed session=%s]", r)
}).Runs(stopSessions)

func stopSessions(ctx context.Context, env *Env, p client.StopSessionParams) (client.StopSessionResult, error) {
	var r client.StopSessionResult
	err := env.Session.Do(ctx, client.Call{Command: "session stop", Params: p}, &r)
	if len(r.Failed) > 0 {
		env.Out.Exit = r.Failed[0].Code.ExitCode()
	}
	return r, err
}

func printStopped(out *Printer, format string, r client.StopSessionResult) {
	for _, id := range r.Stopped {
		out.Line(format, id)
	}
	if len(r.ReturnedTabIDs) > 0 {
		out.Line("returned borrowed tabs: %s", bracketed(r.ReturnedTabIDs))
	}
	for _, failure := range r.ReturnFailures {
		out.Problem("error: tab %d was not returned: %s", failure.TabID, failure.Message)
	}
	for _, failure := range r.Failed {
		out.Problem("error: session %s was not stopped: %s", failure.SessionID, failure.Message)
	}
	if len(r.Stopped)+len(r.Failed) == 0 {
		out.Line("(no active sessions)")
	}
}

// SessionList lists sessions.
var SessionList = define(Spec{
	Name: "session list", Group: Sessions, Access: Daemon, Example: "session list",
	Summary: "List your sessions",
}, func(out *Printer, _ client.None, r []client.SessionInfo) {
	list(out, r, "(no active sessions)", []any{"SESSION", "BROWSER", "AGENT WINDOW"}, func(s client.SessionInfo) []any {
		return []any{s.SessionID, s.BrowserInstanceID, s.AgentWindowID}
	})
})

// OpenParams add the flag that older scripts pass.
type OpenParams struct {
	client.OpenParams
	NoFocus bool `json:"-" flag:"no-focus" hidden:"true" help:"the default"`
}

// Open is session start, navigate and observe in one call.
var Open = refreshingSkill(define(Spec{
	Name: "open", Group: Sessions, Access: DriveTab, Timeout: 30 * time.Second,
	Mutates: true, SingleInput: true, Leaves: true, StartsSession: true, Expects: true,
	Summary: "Go to a page in the implicit session, starting it if need be, and observe", Example: "open https://example.com/",
}, printState[OpenParams]))

// Sync prints where the session is and what it sees.
var Sync = define(Spec{
	Name: "sync", Group: Sessions, Access: ReadTab, Timeout: 30 * time.Second, Example: "sync",
	Summary: "Print where the session is and what it sees",
}, printState[client.SyncParams])

func printState[P any](out *Printer, _ P, r client.PageState) {
	out.Line("[state session=%s tab=%d ctx=%s url=%s title=%s]",
		r.SessionID, r.TabID, r.Ctx, printable.Quote(r.URL), printable.Quote(r.Title))
	out.Text(r.VOM)
}
