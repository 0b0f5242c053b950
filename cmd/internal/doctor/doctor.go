// Package doctor checks the whole chain from the calling process to a page.
package doctor

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"bsk/client"
	"bsk/internal/command"
)

// Register implements the doctor command. onHost says whether this is the host binary.
func Register(onHost bool) {
	command.Doctor.Runs(func(ctx context.Context, env *command.Env, _ client.None) ([]command.Check, error) {
		// The daemon comes first because an auto-start creates the home.
		status, statusErr := env.Client.Status(ctx, command.BrowserWait("BSK_DOCTOR_BROWSER_WAIT_MS"))
		chain := checkChain(ctx, env.Client, status, statusErr)
		var me client.Identity
		if chain[0].OK {
			me, _ = env.Client.WhoAmI(ctx) // the chain has reported whatever can go wrong here
		}
		sandboxed := me.Principal != "host" && (me.Principal != "" || !onHost || seemsSandboxed(statusErr))
		checks := append([]command.Check{checkHome(onHost && !sandboxed), checkSkill()}, chain...)
		checks = append(checks, checkPolicy(ctx, env, me.Principal != ""), checkCaller(me))
		if sandboxed {
			checks = append(checks, checkSandbox(me)...)
		}
		for _, check := range checks {
			if !check.OK {
				env.Out.Exit = 1
			}
		}
		return checks, nil
	})
}

func pass(name, format string, args ...any) command.Check {
	return command.Check{Name: name, OK: true, Status: "ok", Detail: fmt.Sprintf(format, args...)}
}

func notApplicable(name, detail string) command.Check {
	return command.Check{Name: name, OK: true, Status: "na", Detail: detail}
}

func fail(name string, err error) command.Check {
	failure := client.AsError(err)
	return command.Check{Name: name, Status: "fail", Detail: failure.Message, Hint: failure.Hint}
}

func checkHome(onHost bool) command.Check {
	const name = "bsk home writable"
	home, err := client.DefaultHome()
	if err != nil {
		return fail(name, err)
	}
	if !onHost {
		return notApplicable(name, "a sandbox only reads "+home)
	}
	probe, err := os.CreateTemp(home, ".doctor-")
	if err != nil {
		return fail(name, client.AsError(err).WithHint("run `bsk daemon start`, or set BSK_HOME to a directory that you own"))
	}
	_ = probe.Close()
	_ = os.Remove(probe.Name())
	return pass(name, "%s", home)
}

// checkChain runs the checks that depend on each other. Those after a failure do not apply.
func checkChain(ctx context.Context, c *client.Client, status client.Status, statusErr error) []command.Check {
	tooOld := statusErr != nil && client.AsError(statusErr).Code == client.VersionTooOld
	steps := []struct {
		name string
		run  func() (string, error)
	}{
		{daemonRunning, func() (string, error) {
			if tooOld {
				return "it answers", nil
			}
			return fmt.Sprintf("version %s, pid %d", status.DaemonVersion, status.PID), statusErr
		}},
		{"protocol compatible", func() (string, error) { return "protocol " + status.ProtocolVersion, statusErr }},
		{"extension connected", func() (string, error) { return connected(status) }},
		{"browser protocol compatible", func() (string, error) { return compatible(status) }},
		{"session works", func() (string, error) { return trySessions(ctx, c, status) }},
	}
	var checks []command.Check
	failed := ""
	for _, step := range steps {
		if failed != "" {
			checks = append(checks, notApplicable(step.name, "needs: "+failed))
		} else if detail, err := step.run(); client.ReasonOf(err) == "human_intervention" {
			checks = append(checks, notApplicable(step.name, client.AsError(err).Message))
		} else if err != nil {
			checks, failed = append(checks, fail(step.name, err)), step.name
		} else {
			checks = append(checks, pass(step.name, "%s", detail))
		}
	}
	for _, hold := range status.Holds {
		checks = append(checks, command.Check{
			Name: "agents held", OK: true, Status: "warn", Detail: command.DescribeHold(hold),
			Hint: "the person lifts this with Resume in the extension's popup",
		})
	}
	return checks
}

func connected(status client.Status) (string, error) {
	var names []string
	for _, browser := range append(status.Browsers, status.VersionSkewBrowsers...) {
		names = append(names, fmt.Sprintf("%s %s (%s)", browser.BrowserName, browser.BrowserVersion, browser.InstanceID))
	}
	if len(names) == 0 && len(status.OnDemand) > 0 {
		return "none yet; the browser of profile " + status.OnDemand[0] + " starts when needed", nil
	}
	if len(names) == 0 {
		return "", client.Errorf(client.NoBrowserConnected, "no browser is connected").
			WithHint("on the host, run `bsk browser launch`, or `bsk extension install` for your own browser")
	}
	return strings.Join(names, ", "), nil
}

func compatible(status client.Status) (string, error) {
	if len(status.VersionSkewBrowsers) > 0 {
		return "", command.CheckVersion(status.VersionSkewBrowsers[0])
	}
	if len(status.Browsers) == 0 {
		return "it starts with this release's extension", nil
	}
	return "protocol " + status.Browsers[0].ExtensionProtocolVersion, nil
}

func trySessions(ctx context.Context, c *client.Client, status client.Status) (string, error) {
	var browsers []string
	for _, browser := range status.Browsers {
		browsers = append(browsers, string(browser.InstanceID))
	}
	if len(browsers) == 0 {
		browsers = status.OnDemand[:1]
	}
	for _, browser := range browsers {
		info, err := c.StartSession(ctx, client.StartSessionParams{Browser: browser, Name: "doctor"})
		if err != nil {
			return "", err
		}
		session := c.Session(info.SessionID)
		if _, err = session.Observe(ctx, client.ObserveParams{}); err == nil {
			_, err = session.Screenshot(ctx, client.ScreenshotParams{}, io.Discard)
		}
		stopped, stopErr := c.StopSession(context.WithoutCancel(ctx), client.StopSessionParams{ID: info.SessionID})
		switch {
		case err != nil:
			return "", err
		case stopErr != nil:
			return "", stopErr
		case len(stopped.Failed) > 0:
			return "", client.Errorf(stopped.Failed[0].Code, "%s", stopped.Failed[0].Message)
		}
	}
	return "opened a window, read it, took a screenshot and closed it", nil
}
