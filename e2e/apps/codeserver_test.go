//go:build apps && unix

package apps

import (
	"fmt"
	"strings"
	"testing"

	"bsk/e2e/rig"
)

// Left on, port forwarding would offer whatever else listens on the machine.
const editorSettings = `{"security.workspace.trust.enabled": false, "remote.autoForwardPorts": false}`

func TestCodeServer(t *testing.T) {
	var long strings.Builder
	for n := 1; n <= 300; n++ {
		fmt.Fprintf(&long, "entry %d\n", n)
	}
	project := newFolder(t, map[string]string{
		"calc.py": "def add(a, b):\n    return a - b\n", "long.txt": long.String(),
		"one.txt": "colour first\n", "two.txt": "second colour\n", "README.md": "# Guide\n\nThe **harbour** opens at nine.\n",
	})
	data, address := newFolder(t, map[string]string{"User/settings.json": editorSettings}), rig.FreeAddress(t)
	rig.Serve(t, "code-server/bin/code-server", address, project.dir, "--auth", "none", "--bind-addr", address, "--disable-telemetry",
		"--disable-update-check", "--user-data-dir", data.dir, "--extensions-dir", data.path("extensions"))
	a := newAgent(t, address, nil)
	workbench := "http://" + address + "/?folder=" + project.dir
	edit := func(file string) string {
		a.click(a.await(fmt.Sprintf("treeitem %q", file)))
		return a.find(file, `textbox "`+file)
	}

	a.task("fix and save a file", func() {
		a.run("open", workbench)
		a.fill(edit("calc.py"), "a + b", "--replace", "a - b")
		a.run("press", "Control+s")
		rig.Equal(t, project.comesToHold("calc.py", "a + b"), "def add(a, b):\n    return a + b\n")
	})
	a.task("insert text at line 250 of 300, and read that line", func() {
		edit("long.txt")
		a.run("press", "Control+g")
		a.run("type", "--value", "250\n")
		a.run("type", "--value", "checked: ")
		a.run("press", "Control+s")
		rig.Contains(t, a.run("find", "checked:"), "checked: entry 250")
		rig.Equal(t, project.comesToHold("long.txt", "checked"), strings.Replace(long.String(), "entry 250", "checked: entry 250", 1))
	})
	a.task("rename by the context menu", func() {
		a.clickFound("two.txt", `treeitem "two.txt"`, "--button", "right")
		a.clickFound("Rename", `menuitem "Rename`)
		a.fill(a.find("two.txt", `textbox "Type file name`), "last.txt", "--submit")
		project.comesToHold("last.txt", "second colour")
		project.lacks("two.txt")
	})
	a.task("replace in all files", func() {
		a.clickFound("Search", `tab "Search`)
		a.fill(a.find("Search", `textbox "Search`), "colour", "--submit")
		a.await(`text "2 results in 2 files"`)
		a.fill(a.find("Replace", `textbox "Replace`), "hue")
		a.clickFound("Replace All", `button "Replace All \(Ctrl`)
		a.click(a.await(`button "Replace"`))
		rig.Equal(t, project.comesToHold("one.txt", "hue")+project.comesToHold("last.txt", "hue"), "hue first\nsecond hue\n")
	})
	a.task("run a terminal command", func() {
		a.run("press", "Control+`")
		a.find("Terminal 1", `textbox "Terminal 1.*\[focused\]`)
		a.run("type", "--value", "wc -l < long.txt > count.txt\n")
		rig.Equal(t, project.comesToHold("count.txt", "\n"), "300\n")
	})
	a.task("change three settings", func() {
		a.clickFound("Manage", `button "Manage"`)
		a.clickFound("Settings", `menuitem "Settings`)
		setting := func(role, key string) string {
			a.fill(a.find("Search settings", `textbox "Search settings`), "@id:"+key)
			a.await(`textbox "Search settings. 1 Setting Found"`)
			return a.await(fmt.Sprintf("%s %q", role, key))
		}
		a.fill(setting("spinbutton", "editor.fontSize"), "17", "--submit")
		a.on("select", setting("combobox", "editor.wordWrap"), "--label", "bounded")
		a.click(setting("checkbox", "files.trimTrailingWhitespace"))
		data.comesToHold("User/settings.json", `"editor.fontSize": 17`, `"editor.wordWrap": "bounded"`, `"files.trimTrailingWhitespace": true`)
	})
	a.run("close")

	// The preview is served by a service worker, which is off in a session under site rules. The host's has none.
	a.program = rig.Bsk
	a.task("read a Markdown preview (as the host)", func() {
		a.run("open", workbench)
		a.await(`tab "Explorer (Ctrl+Shift+E)"`)
		a.run("press", "Control+p")
		a.run("type", "--value", "README.md")
		a.clickFound("README.md", `option "README.md`)
		a.clickFound("Open Preview", `button "Open Preview`)
		a.await(`heading "Guide"`)
		rig.Contains(t, a.run("find", "opens at"), `"The harbour opens at nine."`)
	})
	a.run("close")
}
