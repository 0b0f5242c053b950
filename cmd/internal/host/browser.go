package host

import (
	"context"

	"bsk/client"
	"bsk/cmd/internal/launch"
	"bsk/daemon"
	"bsk/extension/protocol"
	"bsk/internal/command"
	"bsk/internal/dirs"
)

func installExtension(ctx context.Context, env *command.Env, d dirs.Dirs, _ client.None) (none command.InstalledExtension, _ error) {
	if _, err := env.Client.Status(ctx, client.BrowserWait{}); err != nil { // starts the daemon, which picks the port
		return none, err
	}
	if err := launch.ConfinedBrowser(d.Extension()); err != nil {
		env.Out.Note("warning: %v; %s", err, client.AsError(err).Hint)
	}
	path, err := daemon.InstallExtension(d, "")
	return command.InstalledExtension{Path: path, ExtensionID: protocol.ExtensionID}, err
}

func launchBrowser(ctx context.Context, env *command.Env, d dirs.Dirs, p command.LaunchParams) (none command.Launched, _ error) {
	profile, err := launch.ProfileOf(d, p.Profile)
	if err != nil {
		return none, err
	}
	if _, err := env.Client.Status(ctx, client.BrowserWait{}); err != nil {
		return none, err
	}
	browser, started, err := profile.Launch(ctx, env.Client, p.Headless, env.Out.Note)
	if err == nil && (len(p.URLs) > 0 || !started && !p.Headless && profile.MayLackWindow()) {
		_, err = command.BrowserOpen.Call(ctx, env, command.OpenPagesParams{Browser: browser.InstanceID, URLs: p.URLs})
	}
	return command.Launched{InstanceID: browser.InstanceID, Profile: p.Profile, ProfileDir: profile.Dir, AlreadyRunning: !started}, err
}

func keepBrowser(ctx context.Context, _ *command.Env, d dirs.Dirs, p command.KeepParams) (client.None, error) {
	profile, err := launch.ProfileOf(d, p.Profile)
	if err == nil {
		err = profile.Keep(ctx, p)
	}
	return client.None{}, err
}

func closeBrowser(ctx context.Context, _ *command.Env, d dirs.Dirs, p command.ProfileParams) (command.ClosedBrowser, error) {
	profile, err := launch.ProfileOf(d, p.Profile)
	if err != nil {
		return command.ClosedBrowser{}, err
	}
	closed, err := profile.Close(ctx)
	return command.ClosedBrowser{Profile: p.Profile, Closed: closed}, err
}
