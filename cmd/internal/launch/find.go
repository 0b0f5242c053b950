package launch

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"bsk/client"
)

// candidates lists names on the PATH, then the usual places. Browsers that take --load-extension
// come before branded Chrome.
func candidates() []string {
	names := []string{
		"chromium", "chromium-browser", "brave-browser", "brave", "microsoft-edge", "microsoft-edge-stable",
		"google-chrome", "google-chrome-stable", "chrome",
	}
	under := func(roots []string, programs ...string) {
		for _, program := range programs {
			for _, root := range roots {
				if filepath.IsAbs(root) {
					names = append(names, filepath.Join(root, program))
				}
			}
		}
	}
	switch runtime.GOOS {
	case "darwin":
		for _, app := range []string{"Chromium", "Brave Browser", "Microsoft Edge", "Google Chrome"} {
			under([]string{"/Applications", os.Getenv("HOME") + "/Applications"}, app+".app/Contents/MacOS/"+app)
		}
	case "windows":
		under([]string{os.Getenv("LOCALAPPDATA"), os.Getenv("ProgramFiles"), os.Getenv("ProgramFiles(x86)")},
			`Chromium\Application\chrome.exe`, `BraveSoftware\Brave-Browser\Application\brave.exe`,
			`Microsoft\Edge\Application\msedge.exe`, `Google\Chrome\Application\chrome.exe`)
	default:
		under([]string{"/"}, "usr/bin/chromium", "opt/brave.com/brave/brave", "opt/microsoft/msedge/msedge", "opt/google/chrome/chrome")
	}
	return names
}

// program returns the browser that BSK_BROWSER names, or else the profile's own, or else the first one there is.
func (p Profile) program() (string, error) {
	if chosen := os.Getenv("BSK_BROWSER"); chosen != "" {
		if abs, err := filepath.Abs(chosen); err == nil && filepath.Base(chosen) != chosen {
			chosen = abs
		}
		path, err := exec.LookPath(chosen)
		if err != nil {
			return "", client.Errorf(client.Local, "BSK_BROWSER cannot be run: %v", err).WithHint("set it to a browser's program, or unset it")
		}
		return path, nil
	}
	if record, err := p.record(); err != nil {
		return "", err
	} else if record != nil {
		return p.relocate(record.Program)
	}
	for _, name := range candidates() {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", client.Errorf(client.Local, "found no Chromium, Brave, Edge or Chrome").WithReason("browser_not_found").
		WithHint("install one (on Debian: `sudo apt-get install chromium`), or set BSK_BROWSER")
}

// relocate finds a profile's program, which an update may have moved. Another brand could not read its sign-ins.
func (p Profile) relocate(program string) (string, error) {
	for _, name := range []string{program, filepath.Base(program)} {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", client.Errorf(client.Local, "profile %s belongs to %s, which is gone", p.Name, program).WithReason("browser_not_found").
		WithHint("install it again; or name another in BSK_BROWSER, which may lose the profile's sign-ins")
}

// isBrandedChrome reports whether the browser is one that ignores --load-extension.
func isBrandedChrome(ctx context.Context, program string) bool {
	if runtime.GOOS == "windows" { // where --version opens a window
		return strings.Contains(strings.ToLower(program), `google\chrome`)
	}
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	version, _ := exec.CommandContext(ctx, program, "--version").Output()
	return strings.HasPrefix(string(version), "Google Chrome") && !strings.Contains(string(version), "for Testing")
}
