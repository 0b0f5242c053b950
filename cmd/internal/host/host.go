// Package host implements the commands that only the host binary has.
package host

import (
	"cmp"
	"context"
	"os"

	"bsk/client"
	"bsk/cmd/internal/setup"
	"bsk/daemon"
	"bsk/internal/command"
	"bsk/internal/dirs"
)

// Register gives the host commands their implementations.
func Register() {
	command.MCP.Runs(serveMCP)
	implement(command.DaemonStart, startDaemon)
	implement(command.DaemonRestart, restartDaemon)
	implement(command.DaemonStop, stopDaemon)
	registerService()
	onMachine(command.SetUp, setup.Machine.Setup)
	onMachine(command.Uninstall, setup.Machine.Uninstall)
	command.SidecarRelay.Runs(runRelay)
	command.SecretAdd.Runs(addSecret)
	implement(command.Logs, printLogs)
	implement(command.ExtensionInstall, installExtension)
	implement(command.ExtensionTrust, trustExtension)
	implement(command.BrowserLaunch, launchBrowser)
	implement(command.BrowserKeep, keepBrowser)
	implement(command.BrowserClose, closeBrowser)
}

// implement ties a command to a function that needs the host's directories.
func implement[P, R any](def command.Def[P, R], run func(context.Context, *command.Env, dirs.Dirs, P) (R, error)) {
	def.Runs(func(ctx context.Context, env *command.Env, params P) (none R, _ error) {
		d, err := dirs.FromEnvironment()
		if err != nil {
			return none, err
		}
		return run(ctx, env, d, params)
	})
}

// ClientConfig reaches the daemon as the host or, for an agent that is set up, as its own principal.
// It starts the daemon on demand unless BSK_AUTO_START is 0.
func ClientConfig() client.Config {
	// Without a state directory the shared socket may still work, as it does in a sandbox.
	d, err := dirs.FromEnvironment()
	var config client.Config
	if err == nil {
		config = client.Config{Home: d.Home, ControlSocket: d.ControlSocket()}
		if endpoint, err := setup.AgentEndpoint(d); endpoint != "" || err != nil {
			config = client.Config{Home: cmp.Or(endpoint, d.Home)}
		}
	}
	if os.Getenv("BSK_AUTO_START") != "0" {
		config.Start = func(ctx context.Context) error {
			if err != nil {
				return err
			}
			return daemon.AutoStart(ctx, d)
		}
	}
	return config
}
