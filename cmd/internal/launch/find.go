package launch

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"

	"bsk/client"
)

// brand says where a browser is: under which names on the PATH, and in which usual place on each system.
type brand struct {
	names               []string
	linux, mac, windows string
}

var (
	chromium = brand{[]string{"chromium", "chromium-browser"}, "/usr/bin/chromium", "Chromium", `Chromium\Application\chrome.exe`}
	brave    = brand{
		[]string{"brave-browser", "brave"}, "/opt/brave.com/brave/brave", "Brave Browser", `BraveSoftware\Brave-Browser\Application\brave.exe`,
	}
	chrome = brand{
		[]string{"google-chrome", "google-chrome-stable", "chrome"},
		"/opt/google/chrome/chrome", "Google Chrome", `Google\Chrome\Application\chrome.exe`,
	}
	edge = brand{
		[]string{"microsoft-edge", "microsoft-edge-stable"},
		"/opt/microsoft/msedge/msedge", "Microsoft Edge", `Microsoft\Edge\Application\msedge.exe`,
	}

	// brands has Edge last, since only undocumented flags keep it from signing in as the person.
	brands = []brand{chromium, brave, chrome, edge}
	// formerBrands is the order that chose the browser of a profile from before there were records.
	formerBrands = []brand{chromium, brave, edge, chrome}
)

func (b brand) places() (places []string) {
	roots, program := []string{"/"}, b.linux
	switch runtime.GOOS {
	case "darwin":
		roots, program = []string{"/Applications", os.Getenv("HOME") + "/Applications"}, b.mac+".app/Contents/MacOS/"+b.mac
	case "windows":
		roots, program = []string{os.Getenv("LOCALAPPDATA"), os.Getenv("ProgramFiles"), os.Getenv("ProgramFiles(x86)")}, b.windows
	}
	for _, root := range roots {
		if filepath.IsAbs(root) {
			places = append(places, filepath.Join(root, program))
		}
	}
	return places
}

// installed lists the programs of those on the PATH, then of those in the usual places.
func installed(order []brand) (programs []string) {
	var names, places []string
	for _, b := range order {
		names, places = append(names, b.names...), append(places, b.places()...)
	}
	for _, name := range slices.Concat(names, places) {
		if path, err := exec.LookPath(name); err == nil {
			programs = append(programs, path)
		}
	}
	return programs
}

// program returns the browser that BSK_BROWSER names, or else the profile's own, or else the first one that can be used.
func (p Profile) program() (string, error) {
	record, err := p.record()
	if err != nil {
		return "", err
	}
	if chosen := os.Getenv("BSK_BROWSER"); chosen != "" {
		if abs, err := filepath.Abs(chosen); err == nil && filepath.Base(chosen) != chosen {
			chosen = abs
		}
		path, err := exec.LookPath(chosen)
		if err != nil {
			return "", client.Errorf(client.Local, "BSK_BROWSER cannot be run: %v", err).WithHint("set it to a browser's program, or unset it")
		}
		return path, checkReach(path, p.Dir)
	}
	if record != nil {
		return p.relocate(record.Program)
	}
	if _, err := os.Stat(filepath.Join(p.Dir, "Local State")); err == nil {
		return p.firstUsable(installed(formerBrands))
	}
	return p.firstUsable(installed(brands))
}

func (p Profile) firstUsable(programs []string) (string, error) {
	var confined error
	for _, program := range programs {
		err := checkReach(program, p.Dir)
		if err == nil {
			return program, nil
		}
		confined = cmp.Or(confined, err)
	}
	if confined != nil {
		return "", confined
	}
	return "", client.Errorf(client.Local, "found no Chromium, Brave, Chrome or Edge").WithReason("browser_not_found").
		WithHint("install one, but not as a Flatpak (on Debian: `sudo apt-get install chromium`), or set BSK_BROWSER")
}

// relocate finds a profile's program, which an update may have moved. Another brand could not read its sign-ins.
func (p Profile) relocate(program string) (string, error) {
	for _, name := range []string{program, filepath.Base(program)} {
		if path, err := exec.LookPath(name); err == nil {
			return path, checkReach(path, p.Dir)
		}
	}
	return "", client.Errorf(client.Local, "profile %s belongs to %s, which is gone", p.Name, program).WithReason("browser_not_found").
		WithHint("install it again; or name another in BSK_BROWSER, which may lose the profile's sign-ins")
}
