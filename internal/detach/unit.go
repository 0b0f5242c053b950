package detach

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"
)

const unitPoll = 250 * time.Millisecond

// SelfAsUnit is [Self] for a service. A child of one would end with it and inherit its restrictions, so the user's
// systemd starts the process, with the variables of the present login. It returns nil where there is no such
// manager. The process is watched until ctx ends.
func SelfAsUnit(ctx context.Context, name string, args, env []string, outputPath string) (*Process, error) {
	runtimeDir := cmp.Or(os.Getenv("XDG_RUNTIME_DIR"), fmt.Sprint("/run/user/", os.Getuid()))
	if _, err := os.Stat(filepath.Join(runtimeDir, "systemd", "private")); runtime.GOOS != "linux" || err != nil {
		return nil, nil
	}
	manager := func(tool string, args ...string) ([]byte, error) {
		cmd := exec.CommandContext(ctx, tool, append([]string{"--user", "--quiet"}, args...)...)
		cmd.Env = append(os.Environ(), "XDG_RUNTIME_DIR="+runtimeDir)
		return cmd.CombinedOutput()
	}
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	if err := os.WriteFile(outputPath, nil, 0o600); err != nil {
		return nil, err
	}
	unit := name + "-" + strings.ToLower(rand.Text()[:8]) + ".service"
	// At logout only the process itself is signalled, so that it can end its children in order.
	options := []string{"--unit=" + unit, "--collect", "--property=KillMode=mixed", "--property=StandardOutput=append:" + outputPath}
	for _, variable := range env {
		options = append(options, "--setenv="+variable)
	}
	if said, err := manager("systemd-run", slices.Concat(options, []string{"--", program}, args)...); err != nil {
		return nil, fmt.Errorf("systemd-run: %w: %s", err, strings.TrimSpace(string(said)))
	}
	exited := make(chan struct{})
	go func() {
		for range time.Tick(unitPoll) {
			if _, err := manager("systemctl", "is-active", unit); ctx.Err() != nil {
				return
			} else if err != nil {
				close(exited)
				return
			}
		}
	}()
	return &Process{Exited: exited, output: outputPath}, nil
}
