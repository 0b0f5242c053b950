package launch

import (
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"bsk/client"
	"bsk/internal/dirs"
)

// wrapsSnap finds the command in a script such as Ubuntu's chromium-browser.
var wrapsSnap = regexp.MustCompile(`(?s)^#!.*?\bexec "?[\w/]*/snap/bin/([a-z0-9-]+)`)

// snapOf returns the name of the snap that a program runs, if it runs one.
func snapOf(program string) string {
	// A snap's command is a link to the program snap, which goes by the name that it was called by.
	if filepath.Base(dirs.Canonical(program)) == "snap" {
		name, _, _ := strings.Cut(filepath.Base(program), ".")
		return name
	}
	file, err := os.Open(program)
	if err != nil {
		return ""
	}
	defer file.Close()
	head, _ := io.ReadAll(io.LimitReader(file, 16<<10))
	if found := wrapsSnap.FindSubmatch(head); found != nil {
		return string(found[1])
	}
	return ""
}

// checkReach fails if the program is a snap that may not use a directory of the state. The profile is not moved to where
// it may, because sandboxes hide only the state directory.
func checkReach(program, dir string) error {
	name := snapOf(program)
	if name == "" {
		return nil
	}
	home, _ := os.UserHomeDir()
	own := filepath.Join(dirs.Canonical(home), "snap", name)
	inside, err := filepath.Rel(dirs.Canonical(home), dirs.Canonical(dir))
	top, _, _ := strings.Cut(inside, "/")
	if dirs.Holds(own, dirs.Canonical(dir)) || err == nil && top != "snap" && !strings.HasPrefix(top, ".") {
		return nil
	}
	return client.Errorf(client.Local, "%s is a snap, which may not use %s", program, dir).WithReason("browser_confined").
		WithHint("install Chrome or Brave from its maker's package; or set BSK_STATE_DIR=%s for every bsk command, and set bsk up anew",
			filepath.Join(own, "common", "bsk"))
}

// ConfinedBrowser says why an installed browser could not load the extension from dir, if there is such a browser.
func ConfinedBrowser(dir string) error {
	for _, program := range installed(brands) {
		if err := checkReach(program, dir); err != nil {
			return err
		}
	}
	return nil
}
