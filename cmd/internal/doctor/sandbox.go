package doctor

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"bsk/client"
	"bsk/client/mailbox"
	"bsk/client/socket"
	"bsk/cmd/internal/harness"
	"bsk/internal/command"
	"bsk/internal/dirs"
)

// Caller is the check whose detail, if it passes in a sandbox, is the principal.
const Caller = "caller"

const (
	daemonRunning  = "daemon running"
	stateHidden    = "host state hidden"
	browsersHidden = "own browsers hidden"
	homeReadOnly   = "person's home read-only"
)

// Containment names the checks that a contained agent passes without a warning.
var Containment = []string{daemonRunning, Caller, stateHidden, browsersHidden, homeReadOnly}

const hideHint = "ask the person to run `bsk setup` in their own terminal or, for another sandbox than it sets up, to hide that directory"

// warn reports something that works, but is not safe.
func warn(name, detail, hint string) command.Check {
	return command.Check{Name: name, OK: true, Status: "warn", Detail: detail, Hint: hint}
}

// seemsSandboxed tells an agent from the person when the daemon cannot say.
func seemsSandboxed(statusErr error) bool {
	return len(harness.OfAgent()) > 0 || onMailbox() ||
		slices.Contains([]string{"sockets_blocked", "sidecar_removed"}, client.ReasonOf(statusErr))
}

func onMailbox() bool {
	home, err := client.DefaultHome()
	return err == nil && mailbox.Exists(home)
}

func checkCaller(me client.Identity) command.Check {
	const name = Caller
	switch agent := harness.Name(""); {
	case me.Principal == "":
		return notApplicable(name, "needs: daemon running")
	case me.Principal != "host":
		return pass(name, "%s", me.Principal)
	case agent != "":
		return warn(name, "this command ran in "+agent+" as host, which needs no consent, can change the policy and can read the keys",
			"the person gives an agent a principal of its own with `bsk setup`")
	default:
		return pass(name, "host, with every right; `bsk setup` keeps agents from running as host")
	}
}

// checkSandbox looks for what a sandbox should not be able to do. It needs no daemon.
func checkSandbox(me client.Identity) []command.Check {
	return []command.Check{checkMount(me), checkHidden(me), checkOwnBrowsers(), checkUserHome()}
}

func checkMount(me client.Identity) command.Check {
	const name = "endpoint read-only"
	home, err := client.DefaultHome()
	switch {
	case err != nil || me.Principal == "":
		return notApplicable(name, "needs: daemon running")
	case me.Via == "mailbox":
		return notApplicable(name, "a mailbox must be writable")
	case writable(home) || writable(filepath.Dir(socket.In(home))):
		return warn(name, "this process can write to "+home+", and so delete or replace the socket", "mount it read-only")
	}
	return pass(name, "%s", home)
}

// checkHidden sees only what is visible under its path on the host, as when a sandbox mounts / or the home.
func checkHidden(me client.Identity) command.Check {
	const name = stateHidden
	for _, state := range stateDirs() {
		if key, err := os.Open(state.Link()); err == nil {
			_ = key.Close()
			return warn(
				name,
				"this process can see the state directory ("+state.State+"), and can read its keys and its profiles' cookies",
				hideHint,
			)
		}
	}
	for _, file := range me.OutOfBounds {
		if _, err := os.Lstat(file.Path); err == nil {
			return warn(name, fmt.Sprintf("this process can see %s (%s), so it is not contained", file.PartOf, filepath.Dir(file.Path)), hideHint)
		}
	}
	if me.Principal == "" {
		return pass(name, "no state directory is readable at its usual path")
	}
	return pass(name, "the state directory is not visible at its path on the host")
}

// stateDirs are all that can be found without the daemon. A sandbox's BSK_HOME does not tell which is its host's.
func stateDirs() (found []dirs.Dirs) {
	if state := os.Getenv("BSK_STATE_DIR"); state != "" {
		found = append(found, dirs.Dirs{State: state})
	}
	root, _ := dirs.StateRoot()
	entries, _ := os.ReadDir(root)
	for _, entry := range entries {
		found = append(found, dirs.Dirs{State: filepath.Join(root, entry.Name())})
	}
	return found
}

func checkOwnBrowsers() command.Check {
	const name = browsersHidden
	for _, dir := range dirs.OwnBrowsers() {
		// Some sandboxes hide a directory under an empty one.
		if entries, _ := os.ReadDir(dir); len(entries) > 0 {
			return warn(name, "this process can read "+dir+", which holds the person's cookies or their keys", hideHint)
		}
	}
	return pass(name, "no browser's profile is readable at its usual path")
}

// checkUserHome knows the person's home from a sandbox's own by the mailbox that the host keeps in it.
func checkUserHome() command.Check {
	const name = homeReadOnly
	home, _ := client.DefaultHome()
	userHome, err := os.UserHomeDir()
	switch {
	case err != nil || !onMailbox() || !dirs.Holds(dirs.Canonical(userHome), dirs.Canonical(home)):
		return notApplicable(name, "it is not known to be in this sandbox")
	case writable(userHome):
		return warn(name, "this process can write to "+userHome+", and so to files that run outside the sandbox",
			"start the agent in a project's directory, and do not let its sandbox write to the home directory")
	}
	return pass(name, "%s", userHome)
}
