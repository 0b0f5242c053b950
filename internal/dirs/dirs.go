// Package dirs says where the host keeps things.
package dirs

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"runtime"

	"bsk/client"
	"bsk/client/socket"
)

// Dirs are bsk's two directories.
type Dirs struct {
	// Home is BSK_HOME, which sandboxes mount. It holds no secret, and is not trusted.
	Home string
	// State is BSK_STATE_DIR, which only the host sees.
	State string
}

// FromEnvironment resolves both directories. It creates nothing.
func FromEnvironment() (Dirs, error) {
	home, err := client.DefaultHome()
	if err != nil {
		return Dirs{}, err
	}
	return resolve(home, ownStateBase)
}

func ownStateBase() (string, error) {
	if base := os.Getenv(stateVariable()); filepath.IsAbs(base) {
		return base, nil
	}
	userHome, err := os.UserHomeDir()
	return stateBase(userHome), err
}

// StateRoot holds the state directory of each of the user's BSK_HOMEs, unless BSK_STATE_DIR moves one.
func StateRoot() (string, error) {
	base, err := ownStateBase()
	return filepath.Join(base, "bsk"), err
}

// OfUser is FromEnvironment on behalf of the user with the given home directory.
func OfUser(userHome string) (Dirs, error) {
	home, err := filepath.Abs(cmp.Or(os.Getenv("BSK_HOME"), filepath.Join(userHome, ".bsk")))
	if err != nil {
		return Dirs{}, err
	}
	return resolve(home, func() (string, error) { return stateBase(userHome), nil })
}

// resolve gives each home a state directory of its own under base, unless one is set.
func resolve(home string, base func() (string, error)) (_ Dirs, err error) {
	state := os.Getenv("BSK_STATE_DIR")
	if state == "" {
		state, err = base()
		sum := sha256.Sum256([]byte(Canonical(home)))
		state = filepath.Join(state, "bsk", fmt.Sprintf("%x", sum[:4]))
	}
	if err == nil {
		state, err = filepath.Abs(state)
	}
	if err != nil {
		return Dirs{}, client.Errorf(client.Local, "find the state directory: %v", err).WithHint("set BSK_STATE_DIR")
	}
	if Holds(Canonical(home), Canonical(state)) {
		return Dirs{}, client.Errorf(client.Local, "the state directory %s is inside BSK_HOME, which sandboxes can read", state).
			WithHint("set BSK_STATE_DIR to a directory outside %s", home)
	}
	return Dirs{Home: home, State: state}, nil
}

func stateVariable() string {
	if runtime.GOOS == "windows" {
		return "LOCALAPPDATA"
	}
	return "XDG_STATE_HOME"
}

// stateBase is the platform's usual place for a user's state.
func stateBase(userHome string) string {
	places := map[string]string{"darwin": "Library/Application Support", "windows": "AppData/Local"}
	return filepath.Join(userHome, cmp.Or(places[runtime.GOOS], ".local/state"))
}

// Holds reports whether path is dir or lies in it. It resolves no links.
func Holds(dir, path string) bool {
	inside, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(inside)
}

// Canonical resolves the links in the part of path that exists.
func Canonical(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(Canonical(parent), filepath.Base(path))
	}
	return path
}

// Environment returns the variables with which another process finds the same directories.
func (d Dirs) Environment() []string {
	return []string{"BSK_HOME=" + d.Home, "BSK_STATE_DIR=" + d.State}
}

// SharedSocket is the socket that sandboxes use.
func (d Dirs) SharedSocket() string { return socket.In(d.Home) }

// ControlSocket is the socket on which the host administers the daemon.
func (d Dirs) ControlSocket() string { return filepath.Join(d.State, "control.sock") }

// Log is the daemon's log.
func (d Dirs) Log() string { return filepath.Join(d.State, "daemon.log") }

// Link holds the key with which the daemon and the extension know each other.
func (d Dirs) Link() string { return filepath.Join(d.State, "link.json") }

// Extension is the unpacked extension for the person's own browser.
func (d Dirs) Extension() string { return filepath.Join(d.State, "extension") }

// Sidecars holds the directories of the sidecars that were given none of their own.
func (d Dirs) Sidecars() string { return filepath.Join(d.State, "sidecars") }

// Profiles holds the dedicated browser profiles.
func (d Dirs) Profiles() string { return filepath.Join(d.State, "profiles") }

// Profile is one dedicated profile.
func (d Dirs) Profile(name string) string { return filepath.Join(d.Profiles(), name) }

// ProfileExtension is a profile's own copy of the extension, which tells the daemon its name.
func (d Dirs) ProfileExtension(name string) string {
	return filepath.Join(d.Profile(name), "bsk-extension")
}
