package setup

import (
	"context"
	"errors"
	"os"
	"runtime"

	"bsk/client"
	"bsk/cmd/internal/launch"
	"bsk/daemon"
	"bsk/daemon/service"
	"bsk/internal/command"
)

// Setup implements `bsk setup`.
func (m Machine) Setup(ctx context.Context, params command.SetupParams) (none command.SetupReport, _ error) {
	p, err := m.newPlan(ctx, params.Confirmation)
	if err != nil {
		return none, err
	}
	if params.Undo {
		return p.undo(ctx, params)
	}
	chosen, err := choose(params.Harnesses, harness.installed)
	if err != nil {
		return none, err
	}
	if len(chosen) == 0 {
		return none, client.Errorf(client.NotFound, "no agent harness was found").WithReason("no_harness").
			WithHint("name one of %s; for any other, `bsk sidecar add NAME` gives its sandbox an endpoint", allIDs())
	}
	definition, err := p.planDaemon(ctx)
	if err != nil {
		return none, err
	}
	var targets []*target
	for _, h := range chosen {
		targets = append(targets, p.planHarness(ctx, h, definition))
	}
	p.planBrowser()

	agreed, err := p.agree(ctx, params.Confirmation)
	if agreed {
		err = p.carryOut(ctx)
	}
	if err != nil {
		return none, err
	}
	for _, t := range targets {
		p.report.Harnesses = append(p.report.Harnesses, p.conclude(ctx, t, params.Print))
	}
	if p.report.Applied {
		p.note("Restart your agents, so that they read their new settings. `bsk setup --undo` restores the old ones.")
	}
	if !onPath("bsk") && !onPath("bsk-client") {
		p.note("Put %s on PATH, where agents look for it.", p.Program)
	}
	return p.report, nil
}

// planDaemon has a daemon run, as a service where it can. It returns the file that defines the service.
func (p *plan) planDaemon(ctx context.Context) (definition string, _ error) {
	s, err := daemon.ServiceOf(ctx, p.Dirs)
	installed := s != nil
	if err == nil && !installed {
		if s, err = service.New(ctx, service.Config{Home: p.Dirs.Home}); err == nil {
			err = s.Available(ctx)
		}
	}
	switch {
	case errors.Is(err, service.ErrNoManager):
		p.note("There is no service manager here, so run `bsk daemon start` after each reboot.")
	case err != nil:
		return "", err
	case installed:
		definition = s.Describe().Path
	default:
		p.add(forHost, "install the "+s.Describe().Manager+" service, which starts the daemon at login", p.installService).vital = true
		return s.Describe().Path, nil
	}
	if running, err := daemon.Running(ctx, p.Dirs); running != nil {
		return definition, err
	}
	p.add(forHost, "start the daemon", p.startDaemon).vital = true
	return definition, nil
}

// startDaemon takes any port if the usual one is taken, as by another user's bsk. The extension follows.
func (p *plan) startDaemon(ctx context.Context) error {
	if err := daemon.AutoStart(ctx, p.Dirs); client.ReasonOf(err) != "port_unavailable" {
		return err
	}
	return daemon.Spawn(ctx, p.Dirs, "--port", "0")
}

func (p *plan) installService(ctx context.Context) error {
	if err := p.startDaemon(ctx); err != nil { // the service takes over its port
		return err
	}
	if _, err := invoke(ctx, p.Env, command.ServiceInstall, command.ServiceInstallParams{}); err != nil {
		return err
	}
	p.record.Service = true
	return p.save()
}

// planBrowser launches a first dedicated browser, since the daemon starts only one that the person has launched before.
func (p *plan) planBrowser() {
	if profiles, _ := os.ReadDir(p.Dirs.Profiles()); len(profiles) > 0 || exists(p.Dirs.Extension()) {
		return
	}
	profile, _ := launch.ProfileOf(p.Dirs, "default")
	if err := profile.CheckBrowser(); err != nil {
		p.note("No browser was started: %s; %s. Then run `bsk browser launch`.", client.AsError(err).Message, client.AsError(err).Hint)
		return
	}
	if runtime.GOOS == "linux" && os.Getenv("DISPLAY")+os.Getenv("WAYLAND_DISPLAY") == "" {
		p.note("No browser was started, since there is no display. Run `bsk browser launch` on your desktop.")
		return
	}
	p.add(forHost, "start a browser on a profile of its own", func(ctx context.Context) error {
		_, err := invoke(ctx, p.Env, command.BrowserLaunch, command.LaunchParams{})
		if err == nil {
			p.note("In the browser that has opened, sign in to the sites that your agents need.")
		}
		return err
	})
}
