package launch

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"bsk/client"
)

// displayVariables go together, and belong to one login.
var displayVariables = []string{"DISPLAY", "XAUTHORITY", "WAYLAND_DISPLAY", "XDG_SESSION_TYPE"}

// sessionVariables lead to the login's keyring, without which the browser cannot read its cookies.
var sessionVariables = []string{
	"DBUS_SESSION_BUS_ADDRESS",
	"XDG_RUNTIME_DIR",
	"XDG_CURRENT_DESKTOP",
	"DESKTOP_SESSION",
	"KDE_SESSION_VERSION",
}

// settingVariables are the person's choices, which outlast a login.
var settingVariables = []string{
	"LANG", "LANGUAGE", "LC_ALL", "TZ", "http_proxy", "https_proxy", "all_proxy", "no_proxy",
	"HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY",
}

// x11Sockets is where X servers listen.
const x11Sockets = "/tmp/.X11-unix"

// environment holds those of the variables above that are set.
type environment map[string]string

func ownEnvironment() environment {
	own := environment{}
	for _, name := range slices.Concat(displayVariables, sessionVariables, settingVariables) {
		if value := os.Getenv(name); value != "" {
			own[name] = value
		}
	}
	return own
}

// take replaces the named variables by those of another environment.
func (e environment) take(from environment, names []string) {
	for _, name := range names {
		if delete(e, name); from[name] != "" {
			e[name] = from[name]
		}
	}
}

// renewed is a recorded environment as it fits the present login. It reports whether that has a display.
func (e environment) renewed(present environment, sockets string) (_ environment, hasDisplay bool) {
	merged := environment{}
	maps.Copy(merged, e)
	for _, name := range sessionVariables {
		if present[name] != "" {
			merged[name] = present[name]
		}
	}
	// A display may keep its name from one login to the next, but not its key.
	same := e["DISPLAY"] == present["DISPLAY"] && e["WAYLAND_DISPLAY"] == present["WAYLAND_DISPLAY"]
	if same || !merged.hasOwnDisplay(sockets) {
		merged.take(present, displayVariables)
	}
	return merged, merged.hasOwnDisplay(sockets)
}

var localDisplay = regexp.MustCompile(`^(?:unix)?:(\d+)(?:\.\d+)?$`)

// hasOwnDisplay leaves out a forwarded display and another user's: its name may have passed to someone else.
func (e environment) hasOwnDisplay(sockets string) bool {
	if wayland := e["WAYLAND_DISPLAY"]; wayland != "" {
		if !filepath.IsAbs(wayland) {
			wayland = filepath.Join(e["XDG_RUNTIME_DIR"], wayland)
		}
		return isOwnSocket(wayland)
	}
	number := localDisplay.FindStringSubmatch(e["DISPLAY"])
	if _, err := os.Stat(e["XAUTHORITY"]); number == nil || err != nil && e["XAUTHORITY"] != "" {
		return false
	}
	return isOwnSocket(filepath.Join(sockets, "X"+number[1]))
}

// over returns a process's variables with these in place of its own.
func (e environment) over(environ []string) []string {
	known := slices.Concat(displayVariables, sessionVariables, settingVariables)
	environ = slices.DeleteFunc(slices.Clone(environ), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(known, name)
	})
	for _, name := range known {
		if e[name] != "" {
			environ = append(environ, name+"="+e[name])
		}
	}
	return environ
}

// renew fits a recorded recipe to the present login.
func renew(recipe Recipe) (Recipe, error) {
	var hasDisplay bool
	if recipe.Env, hasDisplay = recipe.Env.renewed(ownEnvironment(), x11Sockets); runtime.GOOS != "linux" {
		hasDisplay = hasDesktop()
	}
	// Headless instead, it could ask the person nothing.
	if !recipe.Headless && !hasDisplay {
		return recipe, client.Errorf(client.Local, "the daemon finds no display to show it on")
	}
	return recipe, nil
}
