package host

import (
	"context"
	"os"
	"os/user"
	"reflect"

	"bsk/client"
	"bsk/cmd/internal/launch"
	"bsk/daemon"
	"bsk/daemon/service"
	"bsk/internal/command"
	"bsk/internal/dirs"
)

func registerService() {
	command.ServiceInstall.Runs(installService)
	controls(command.ServiceStatus, func(managed, context.Context) error { return nil })
	controls(command.ServiceStart, managed.start)
	controls(command.ServiceStop, func(m managed, ctx context.Context) error { return m.Stop(ctx) })
	controls(command.ServiceRestart, managed.restart)
	controls(command.ServiceUninstall, func(m managed, ctx context.Context) error { return m.Uninstall(ctx) })
	implement(command.ServiceRun, func(ctx context.Context, _ *command.Env, d dirs.Dirs, p command.ServiceRunParams) (client.None, error) {
		server, err := serverConfig(p.ModeParams, nil)
		if err != nil {
			return client.None{}, err
		}
		options := daemon.Options{Dirs: d, SessionIdle: p.SessionIdle, Server: server, Echo: os.Stderr}
		options.Launcher = launch.OnDemand{Host: d, Service: true}
		return client.None{}, daemon.RunAsService(ctx, options, p.Port)
	})
	implement(command.ServicePrepare, prepareService)
	command.ServiceSupervise.Runs(func(ctx context.Context, _ *command.Env, p command.SuperviseParams) (client.None, error) {
		return client.None{}, service.Supervise(ctx, p.Arguments)
	})
}

// managed is a service with the directories that it serves.
type managed struct {
	*service.Service
	dirs dirs.Dirs
	// account is the user of a system service, if one was named.
	account *user.User
}

// locate finds whose directories a command is about. The service is left to the caller.
func locate(target command.ServiceTarget) (m managed, err error) {
	if target.User == "" {
		m.dirs, err = dirs.FromEnvironment()
		return m, err
	}
	if !target.System {
		return m, client.Errorf(client.InvalidParams, "--user needs --system").WithHint("without either, the service is your own")
	}
	if m.account, err = user.Lookup(target.User); err != nil {
		return m, client.Errorf(client.InvalidParams, "--user: %v", err).WithHint("name an account that exists")
	}
	m.dirs, err = dirs.OfUser(m.account.HomeDir)
	return m, err
}

// controls implements a command that acts on the installed service and then describes it.
func controls(def command.Def[command.ServiceTarget, command.ServiceState], act func(managed, context.Context) error) {
	def.Runs(func(ctx context.Context, _ *command.Env, target command.ServiceTarget) (none command.ServiceState, _ error) {
		m, err := locate(target)
		if err == nil && !target.System {
			m.Service, err = daemon.ServiceOf(ctx, m.dirs)
		}
		if err == nil && m.Service == nil {
			m.Service, err = service.New(ctx, service.Config{Home: m.dirs.Home, System: target.System, User: target.User})
		}
		if err == nil {
			err = act(m, ctx)
		}
		if err != nil {
			return none, daemon.ExplainService(err)
		}
		return m.describe(ctx)
	})
}

func (m managed) describe(ctx context.Context) (command.ServiceState, error) {
	status, err := m.Status(ctx)
	state := command.ServiceState{
		Name: status.Name, Manager: status.Manager, State: string(status.State), Home: m.dirs.Home, PID: daemon.Answering(ctx, m.dirs),
	}
	if status.State != service.NotInstalled {
		state.Path = status.Path
	}
	if status.State == service.Running {
		state.Advice, _ = m.LingerAdvice() // advice that cannot be had is no failure
	}
	return state, daemon.ExplainService(err)
}

func (m managed) start(ctx context.Context) error {
	return daemon.StartService(ctx, m.dirs, m.Service, func() error { return m.stopUnmanaged(ctx) })
}

func (m managed) restart(ctx context.Context) error {
	if err := m.Stop(ctx); err != nil {
		return err
	}
	return m.start(ctx)
}

// stopUnmanaged stops a daemon that the service did not start. The control socket admits only the
// daemon's own user, so root asks as that user.
func (m managed) stopUnmanaged(ctx context.Context) error {
	if m.account == nil {
		return daemon.StopUnmanaged(ctx, m.dirs)
	}
	if daemon.Answering(ctx, m.dirs) == 0 {
		return nil
	}
	return m.prepareAsUser(ctx)
}

func prepareService(ctx context.Context, _ *command.Env, d dirs.Dirs, _ client.None) (none client.None, _ error) {
	starting, err := daemon.LockStart(ctx, d)
	if err != nil {
		return none, err
	}
	defer starting.Close()
	return none, daemon.StopUnmanaged(ctx, d)
}

// refuseFlagsForService keeps `daemon start` from dropping flags that a service would not get.
func refuseFlagsForService(ctx context.Context, d dirs.Dirs, p command.DaemonParams) error {
	var plain command.DaemonParams
	if err := command.Normalize(&plain); err != nil || p.Foreground || p.Mode == "server" || reflect.DeepEqual(p, plain) {
		return err
	}
	installed, err := daemon.ServiceOf(ctx, d)
	if installed == nil {
		return err
	}
	return client.Errorf(client.InvalidParams, "the daemon is a service here, and takes its flags from that").WithReason("service_installed").
		WithHint("give --port or --session-idle to `bsk service install`")
}
