//go:build unix

package launch

import (
	"maps"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"bsk/client"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestArguments(t *testing.T) {
	for _, c := range []struct {
		recipe      Recipe
		in          situation
		want, never string
	}{
		{Recipe{}, situation{os: "linux"}, "--disable-sync", "--no-sandbox --no-startup-window --headless"},
		{Recipe{}, situation{os: "linux", elevated: true}, "--no-sandbox", "--do-not-de-elevate"},
		{Recipe{}, situation{os: "darwin", unasked: true}, "--no-startup-window", "--headless"},
		{Recipe{Headless: true}, situation{os: "linux", unasked: true}, "--headless --disable-sync", "--no-startup-window"},
		{Recipe{}, situation{"windows", true, true}, "--do-not-de-elevate --edge-skip-compat-layer-relaunch", "--no-sandbox --no-startup-window"},
	} {
		c.recipe.Args = []string{"--disable-features=Own", "--own"}
		args := Profile{}.arguments(c.recipe, c.in)
		for _, flag := range strings.Fields(c.want + " --own " + c.never) {
			if slices.Contains(args, flag) == slices.Contains(strings.Fields(c.never), flag) {
				t.Errorf("%+v: wrong about %s in %v", c.in, flag, args)
			}
		}
		features := slices.DeleteFunc(args, func(arg string) bool { return !strings.HasPrefix(arg, disableFeatures) })
		if len(features) != 1 || !strings.Contains(features[0], "msImplicitSignin") || !strings.HasSuffix(features[0], ",Own") {
			t.Errorf("%+v: %v", c.in, features)
		}
	}
}

func TestARecordedEnvironmentFitsThePresentLogin(t *testing.T) {
	dir, err := os.MkdirTemp("/tmp", "x") // short enough for a socket
	must(t, err)
	defer os.RemoveAll(dir)
	for _, name := range []string{"X0", "X7", "wayland-0"} {
		listener, err := net.Listen("unix", filepath.Join(dir, name))
		must(t, err)
		defer listener.Close()
	}
	key := filepath.Join(dir, "key")
	must(t, os.WriteFile(key, nil, 0o600))
	type env = environment
	wayland := env{"WAYLAND_DISPLAY": "wayland-0", "XDG_RUNTIME_DIR": dir}
	for name, c := range map[string]struct{ recorded, present, want env }{
		"a service without a display": {env{"DISPLAY": ":0", "TZ": "UTC"}, env{"TZ": "EET", "LANG": "C"}, env{"DISPLAY": ":0", "TZ": "UTC"}},
		"a new key": {
			env{"DISPLAY": ":0", "XAUTHORITY": dir}, env{"DISPLAY": ":0", "XAUTHORITY": key}, env{"DISPLAY": ":0", "XAUTHORITY": key},
		},
		"a display of its own":    {env{"DISPLAY": ":7.0"}, env{"DISPLAY": ":0"}, env{"DISPLAY": ":7.0"}},
		"another kind of display": {env{"DISPLAY": ":1", "XDG_RUNTIME_DIR": "/old"}, wayland, wayland},
		"logged out":              {env{"DISPLAY": ":1"}, nil, nil},
		"a key that is gone":      {env{"DISPLAY": ":0", "XAUTHORITY": key + "2"}, nil, nil},
		"a forwarded display":     {env{"DISPLAY": "localhost:0"}, nil, nil},
	} {
		if got, shown := c.recorded.renewed(c.present, dir); shown != (c.want != nil) || shown && !maps.Equal(got, c.want) {
			t.Errorf("%s: %v, %t", name, got, shown)
		}
	}
}

func TestWhichProgramAProfileGets(t *testing.T) {
	home, bin := t.TempDir(), t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("PATH", bin)
	t.Setenv("BSK_BROWSER", "")
	add := func(name, text string) {
		must(t, os.WriteFile(filepath.Join(bin, name), []byte("#!/bin/sh\n"+text), 0o755))
	}
	add("snap", "")
	must(t, os.Symlink("snap", filepath.Join(bin, "chromium")))
	add("chromium-browser", "if ! [ -x /snap/bin/chromium ]; then exit 1; fi\nexec /snap/bin/chromium \"$@\"\n")
	add("microsoft-edge", "")
	add("google-chrome", "")
	profileIn := func(dir string) Profile {
		p := Profile{Name: "default", Dir: filepath.Join(home, dir, "profiles", "default")}
		must(t, os.MkdirAll(p.Dir, 0o700))
		return p
	}
	expect := func(p Profile, want string) {
		t.Helper()
		if program, err := p.program(); err == nil && program != filepath.Join(bin, want) || err != nil && client.ReasonOf(err) != want {
			t.Errorf("in %s: got %q, %v; want %s", p.Dir, program, err, want)
		}
	}
	expect(profileIn("snap/chromium/common/bsk"), "chromium")
	expect(profileIn("state"), "chromium")
	expect(profileIn("snap/other/common"), "google-chrome")
	p := profileIn(".local/state/bsk")
	expect(p, "google-chrome")
	if _, err := p.firstUsable([]string{filepath.Join(bin, "chromium-browser")}); client.ReasonOf(err) != "browser_confined" {
		t.Errorf("with only a snap: %v", err)
	}

	must(t, os.WriteFile(filepath.Join(p.Dir, "Local State"), nil, 0o600))
	expect(p, "microsoft-edge")
	must(t, p.write(Record{Recipe: Recipe{Program: "/moved/google-chrome"}}))
	add("brave", "")
	expect(p, "google-chrome")
	must(t, os.Remove(filepath.Join(bin, "google-chrome")))
	expect(p, "browser_not_found")
	t.Setenv("BSK_BROWSER", "brave")
	expect(p, "brave")

	const newer = `{"version": 2, "program": "brave"}`
	must(t, os.WriteFile(p.recordPath(), []byte(newer), 0o600))
	must(t, p.keepClosed())
	kept, _ := os.ReadFile(p.recordPath())
	if _, err := p.program(); err == nil || string(kept) != newer {
		t.Errorf("a newer record gave %v, and became %s", err, kept)
	}
}
