package command

import (
	"cmp"
	"context"
	"os"
	"strconv"
	"time"

	"bsk/client"
)

// BrowserWait returns how long to wait for a first browser: the first of the variables that holds
// a number of milliseconds, else BSK_BROWSER_WAIT_MS, else five seconds.
func BrowserWait(variables ...string) client.BrowserWait {
	for _, name := range append(variables, "BSK_BROWSER_WAIT_MS") {
		if ms, err := strconv.Atoi(os.Getenv(name)); err == nil && ms >= 0 {
			return client.BrowserWait{Wait: client.Millis(min(ms, 60_000))}
		}
	}
	return client.BrowserWait{Wait: 5000}
}

// Status describes the daemon.
var Status = define(Spec{
	Name: "status", Group: Setup, Access: Daemon, Example: "status", Summary: "Describe the daemon",
}, func(out *Printer, _ client.BrowserWait, r client.Status) {
	rows := [][]any{
		{"daemon version", r.DaemonVersion},
		{"protocol version", r.ProtocolVersion},
		{"pid", r.PID},
		{"uptime", time.Duration(r.UptimeSecs) * time.Second},
		{"WS port", r.WSPort},
		{"sock", r.SockPath},
		{"browsers connected", len(r.Browsers)},
		{"active sessions", len(r.Sessions)},
	}
	for _, profile := range r.OnDemand {
		rows = append(rows, []any{"starts when needed", "profile " + profile})
	}
	for _, hold := range r.Holds {
		rows = append(rows, []any{"held", DescribeHold(hold)})
	}
	out.Table(rows)
	for _, browser := range r.VersionSkewBrowsers {
		failure := client.AsError(CheckVersion(browser))
		out.Note("warning: %s; %s", failure.Message, failure.Hint)
	}
}).Runs(func(ctx context.Context, env *Env, _ client.BrowserWait) (client.Status, error) {
	return env.Client.Status(ctx, BrowserWait())
})

// CheckVersion fails, with the cure, if a browser's extension and the daemon cannot work together.
func CheckVersion(b client.Browser) error {
	if !b.VersionSkew {
		return nil
	}
	return client.Errorf(
		client.VersionTooOld,
		"browser %s has extension %s (protocol %s), which does not match the daemon",
		b.InstanceID,
		b.ExtensionVersion,
		b.ExtensionProtocolVersion,
	).WithHint("%s", cmp.Or(b.VersionHint, "run `bsk daemon restart` on the host"))
}

// Browsers lists browsers.
var Browsers = define(Spec{
	Name: "browsers", Group: Setup, Access: Daemon, Example: "browsers", Summary: "List the connected browsers",
}, func(out *Printer, _ client.BrowserWait, r []client.Browser) {
	list(out, r, "(no browsers connected)", []any{"INSTANCE", "BROWSER", "EXT", "LABEL", "SESSIONS"}, func(b client.Browser) []any {
		return []any{b.InstanceID, b.BrowserName + " " + b.BrowserVersion, b.ExtensionVersion, b.Label, b.SessionCount}
	})
}).Runs(func(ctx context.Context, env *Env, _ client.BrowserWait) ([]client.Browser, error) {
	return env.Client.Browsers(ctx, BrowserWait())
})

// Check is one line of the doctor's report.
type Check struct {
	Name   string `json:"name"`
	OK     bool   `json:"ok"`
	Status string `json:"status"` // "ok", "warn", "fail" or "na"
	Detail string `json:"detail"`
	Hint   string `json:"hint"`
}

// Doctor checks the whole chain, from this process to a page.
var Doctor = define(Spec{
	Name: "doctor", Group: Setup, Access: Anywhere, Example: "doctor",
	Summary: "Check the set-up by running a real session",
}, func(out *Printer, _ client.None, checks []Check) {
	labels := map[string]string{"ok": "ok", "warn": "WARN", "fail": "FAIL", "na": "N/A"}
	var rows [][]any
	for _, check := range checks {
		rows = append(rows, []any{labels[check.Status], check.Name, check.Detail})
		if check.Hint != "" {
			rows = append(rows, []any{"", "", "hint: " + check.Hint})
		}
	}
	out.Table(rows)
})
