//go:build apps && unix

package apps

import (
	"fmt"
	"strings"
	"testing"

	"bsk/e2e/rig"
	"bsk/e2e/rig/scripted"
)

func TestCodeServer(t *testing.T) {
	var long strings.Builder
	for n := 1; n <= 300; n++ {
		fmt.Fprintf(&long, "entry %d\n", n)
	}
	project := newFolder(t, map[string]string{
		"calc.py": "def add(a, b):\n    return a - b\n", "long.txt": long.String(),
		"one.txt": "colour first\n", "two.txt": "second colour\n", "README.md": "# Guide\n\nThe **harbour** opens at nine.\n",
	})
	data := newFolder(t, nil)
	address := rig.ServeCodeServer(t, project.dir, data.dir)
	a := newAgent(t, address, nil)
	workbench := "http://" + address + "/?folder=" + project.dir
	edit := func(file string) string {
		entry := fmt.Sprintf("treeitem %q", file)
		a.Plan(scripted.Await(entry), scripted.Click(entry))
		return a.Seek(file, `textbox "`+file)
	}

	a.task("fix and save a file", func() {
		a.Open(workbench)
		a.Plan(scripted.Fill(edit("calc.py"), "a + b").With("replace", "a - b"), scripted.Press("Control+s"))
		rig.Equal(t, project.comesToHold("calc.py", "a + b"), "def add(a, b):\n    return a + b\n")
	})
	a.task("insert text at line 250 of 300, and read that line", func() {
		edit("long.txt")
		found := a.Plan(
			scripted.Press("Control+g"),
			scripted.Type("250\n"),
			scripted.Type("checked: "),
			scripted.Press("Control+s"),
			scripted.Find("checked:"),
		)
		rig.Contains(t, found[strings.Index(found, "(find)"):], "checked: entry 250")
		rig.Equal(t, project.comesToHold("long.txt", "checked"), strings.Replace(long.String(), "entry 250", "checked: entry 250", 1))
	})
	a.task("rename by the context menu", func() {
		a.ClickSought("two.txt", `treeitem "two.txt"`, "--button", "right")
		a.ClickSought("Rename", `menuitem "Rename`)
		a.Run("fill", a.Seek("two.txt", `textbox "Type file name`), "--value", "last.txt", "--submit")
		project.comesToHold("last.txt", "second colour")
		project.lacks("two.txt")
	})
	a.task("replace in all files", func() {
		a.ClickSought("Search", `tab "Search`)
		a.Plan(
			scripted.Fill(a.Seek("Search", `textbox "Search`), "colour").Submit(),
			scripted.Await(`text "2 results in 2 files"`),
			scripted.Find("Replace"),
		)
		a.Plan(scripted.Fill(a.Seek("Replace", `textbox "Replace`), "hue"), scripted.Find("Replace All"))
		a.ClickSought("Replace All", `button "Replace All \(Ctrl`)
		a.Plan(scripted.Await(`button "Replace"`), scripted.Click(`button "Replace"`))
		rig.Equal(t, project.comesToHold("one.txt", "hue")+project.comesToHold("last.txt", "hue"), "hue first\nsecond hue\n")
	})
	a.task("run a terminal command", func() {
		a.Run("press", "Control+`")
		a.Seek("Terminal 1", `textbox "Terminal 1.*\[focused\]`)
		a.Run("type", "--value", "wc -l < long.txt > count.txt\n")
		rig.Equal(t, project.comesToHold("count.txt", "\n"), "300\n")
	})
	a.task("change three settings", func() {
		a.ClickSought("Manage", `button "Manage"`)
		a.ClickSought("Settings", `menuitem "Settings`)
		search := a.Seek("Search settings", `textbox "Search settings`)
		const searched = `textbox "Search settings. 1 Setting Found"`
		var steps []scripted.Step
		for _, change := range []scripted.Step{
			scripted.Fill(`spinbutton "editor.fontSize"`, "17").Submit(), scripted.Select(`combobox "editor.wordWrap"`, "bounded"),
			scripted.Click(`checkbox "files.trimTrailingWhitespace"`),
		} {
			setting := change["target"].(string)
			key := strings.Split(setting, `"`)[1]
			steps = append(steps, scripted.Fill(search, "@id:"+key), scripted.Await(searched), scripted.Await(setting), change)
			search = searched // its ref went with its old name
		}
		a.Plan(steps...)
		data.comesToHold("User/settings.json", `"editor.fontSize": 17`, `"editor.wordWrap": "bounded"`, `"files.trimTrailingWhitespace": true`)
	})
	a.Run("close")

	// The preview is served by a service worker, which is off in a session under site rules. The host's has none.
	a.Program = rig.Bsk
	a.task("read a Markdown preview (as the host)", func() {
		a.Open(workbench)
		a.Plan(scripted.Await(`tab "Explorer (Ctrl+Shift+E)"`), scripted.Press("Control+p"), scripted.Type("README.md"))
		a.ClickSought("README.md", `option "README.md`)
		a.ClickSought("Open Preview", `button "Open Preview`)
		rig.Contains(t, a.Plan(scripted.Await(`heading "Guide"`), scripted.Find("opens at")), `"The harbour opens at nine."`)
	})
	a.Run("close")
}
