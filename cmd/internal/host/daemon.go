package host

import (
	"context"
	"fmt"
	"time"

	"bsk/client"
	"bsk/cmd/internal/launch"
	"bsk/daemon"
	"bsk/internal/command"
	"bsk/internal/dirs"
)

func startDaemon(ctx context.Context, env *command.Env, d dirs.Dirs, p command.DaemonParams) (client.None, error) {
	server, err := serverConfig(p.ModeParams, p.DaemonIdle)
	if err == nil {
		err = refuseFlagsForService(ctx, d, p)
	}
	if err != nil {
		return client.None{}, err
	}
	var idle time.Duration
	if server == nil {
		idle = valueOr(p.DaemonIdle, 10*time.Minute)
	}
	if p.Foreground || server != nil {
		options := daemon.Options{Dirs: d, Port: *p.Port, SessionIdle: p.SessionIdle, DaemonIdle: idle, Server: server}
		options.Launcher = launch.OnDemand{Host: d}
		if !env.Out.Quiet {
			options.Echo = env.Out.Stderr
		}
		return client.None{}, daemon.Run(ctx, options)
	}
	if status, err := daemon.Running(ctx, d); status != nil {
		if err == nil {
			env.Out.Note("the daemon is already running on port %d; `bsk daemon restart` applies new flags", status.WSPort)
		}
		return client.None{}, err
	}
	flags := append(sessionIdleFlag(p.SessionIdle), fmt.Sprintf("--port=%d", *p.Port), "--daemon-idle="+command.FormatDuration(idle))
	return client.None{}, daemon.Spawn(ctx, d, flags...)
}

// sessionIdleFlag passes the flag on only if it was given, since no value of it means the default.
func sessionIdleFlag(idle *time.Duration) []string {
	if idle == nil {
		return nil
	}
	return []string{"--session-idle=" + command.FormatDuration(*idle)}
}

func stopDaemon(ctx context.Context, _ *command.Env, d dirs.Dirs, _ client.None) (client.None, error) {
	return client.None{}, daemon.Stop(ctx, d)
}

func restartDaemon(ctx context.Context, env *command.Env, d dirs.Dirs, p command.DaemonParams) (client.None, error) {
	if _, err := serverConfig(p.ModeParams, p.DaemonIdle); err != nil { // a mistyped flag must not cost the running daemon
		return client.None{}, err
	}
	if err := refuseFlagsForService(ctx, d, p); err != nil {
		return client.None{}, err
	}
	if err := daemon.Stop(ctx, d); err != nil {
		return client.None{}, err
	}
	return startDaemon(ctx, env, d, p)
}
