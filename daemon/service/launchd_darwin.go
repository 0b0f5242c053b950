package service

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"slices"
	"strings"

	"bsk/launchd"
)

// The statuses of launchctl.
const (
	exitNoSuchProcess = 3   // bootout: the job has gone meanwhile
	exitInProgress    = 36  // bootout: the job is still ending
	exitNoSuchService = 113 // the job is not loaded
)

func exitedWith(err error, statuses ...int) bool {
	exit, ok := errors.AsType[*exec.ExitError](err)
	return ok && slices.Contains(statuses, exit.ExitCode())
}

type launchdManager struct {
	definitionFile
	domain string
}

func newManager(_ context.Context, config Config) (manager, error) {
	dir, domain := "/Library/LaunchDaemons", "system"
	if !config.System {
		me, err := user.Current()
		if err != nil {
			return nil, noManager(err.Error())
		}
		dir, domain = filepath.Join(me.HomeDir, "Library", "LaunchAgents"), "gui/"+me.Uid
	}
	return launchdManager{definitionFile{config, filepath.Join(dir, config.name()+".plist")}, domain}, nil
}

func (m launchdManager) target() string { return m.domain + "/" + m.config.name() }

func (m launchdManager) describe() Status {
	return Status{Name: m.config.name(), Manager: "launchd", Path: m.path}
}

func (m launchdManager) render() (string, error) {
	return launchd.Job{
		Label:       m.config.name(),
		Executable:  m.config.Executable,
		Arguments:   m.config.Arguments,
		Environment: m.config.variables(),
		User:        m.config.User,
		ErrorLog:    filepath.Join(m.config.StateDir, "service.log"),
	}.Render()
}

func (m launchdManager) available(ctx context.Context) error {
	if _, err := command(ctx, "launchctl", "print", m.domain); err != nil {
		return noManager("launchd has no desktop session for this user: " + err.Error())
	}
	return nil
}

func (m launchdManager) install(_ context.Context, plist string) error {
	return m.replace(plist)
}

func (m launchdManager) start(ctx context.Context) error {
	// A loaded job is kept alive, and loading it again is an error.
	if state, err := m.state(ctx); err != nil || state != Stopped {
		return err
	}
	// launchd opens the log before the daemon can create its directory. A system job's user makes that after the install.
	if _, err := os.Stat(m.config.StateDir); m.config.StateDir != "" && err != nil {
		return fmt.Errorf("the state directory must exist: %w", err)
	}
	_, err := command(ctx, "launchctl", "bootstrap", m.domain, m.path)
	return err
}

func (m launchdManager) stop(ctx context.Context) error {
	if state, err := m.state(ctx); err != nil || state == Stopped {
		return err
	}
	_, err := command(ctx, "launchctl", "bootout", m.target())
	if err != nil && !exitedWith(err, exitNoSuchProcess, exitInProgress, exitNoSuchService) {
		return err
	}
	// bootout returns early, and bootstrap fails until the job has gone.
	return awaitStopped(ctx, m)
}

func (m launchdManager) state(ctx context.Context) (State, error) {
	out, err := command(ctx, "launchctl", "print", m.target())
	if exitedWith(err, exitNoSuchService) {
		return Stopped, nil
	}
	switch {
	case err != nil:
		return "", err
	case strings.Contains(out, "\n\tstate = running\n"):
		return Running, nil
	default:
		return Starting, nil
	}
}
