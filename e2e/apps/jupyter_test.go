//go:build apps && unix

package apps

import (
	"testing"

	"bsk/e2e/rig"
	"bsk/e2e/rig/scripted"
)

func TestJupyterLab(t *testing.T) {
	const cities = "city,people\nOslo,717710\n"
	root := newFolder(t, map[string]string{"notes.txt": "Call the harbour.\n"})
	address := rig.ServeJupyter(t, root.dir)
	a := newAgent(t, address, map[string]string{"cities.csv": cities})

	a.task("make a notebook, run a cell, read its output, rename and save it", func() {
		a.Open("http://" + address + "/lab?token=open-sesame")
		a.Plan(scripted.Await(`button "No"`), scripted.Click(`button "No"`), scripted.Observe()) // to news
		a.Plan(
			scripted.Click(a.Control(`button "Python 3.*\[ctx: Notebook\]`)),
			scripted.Await(`button "Python 3 (ipykernel) | Idle"`),
			scripted.Observe(),
		)
		a.Plan(
			scripted.Fill(a.Control(`textbox.* \[focused\]`), "print(1234 * 5)"), scripted.Press("Shift+Enter"), scripted.Await(`text "6170"`),
			scripted.Click(`listitem "Untitled.ipynb"`).With("button", "right"),
		)
		a.Run("click", a.Seek("Rename", `menuitem "Rename`))
		a.Plan(
			scripted.Fill(a.Control(`textbox.*="Untitled.ipynb"`), "answer.ipynb").Submit(),
			scripted.Await(`listitem "answer.ipynb"`),
			scripted.Press("Control+s"),
		)
		root.comesToHold("answer.ipynb", "print(1234 * 5)", `"6170\n"`)
		root.lacks("Untitled.ipynb")
	})
	a.task("download it", func() {
		a.Plan(scripted.Click(`menuitem "File"`), scripted.Find("Download"))
		a.Run("download", a.Seek("Download", `menuitem "Download"`), "--out", "answer.ipynb")
		rig.Equal(t, a.files.comesToHold("answer.ipynb", "6170"), root.comesToHold("answer.ipynb", "6170"))
	})
	a.task("export it as HTML", func() {
		a.Plan(scripted.Click(`menuitem "File"`), scripted.Find("Export"))
		a.Run("click", a.Seek("Export", `listitem "Save and Export Notebook`))
		a.Plan(scripted.Click(a.Seek("HTML", `menuitem "HTML"`)), scripted.Await(`button "Ok"`))
		a.Run("download", `button "Ok"`, "--out", "answer.html")
		a.files.comesToHold("answer.html", "<html", "6170")
	})
	a.task("wait for a slow cell and read its traceback", func() {
		a.Run("observe", "--interactive")
		rig.Contains(t, a.Plan(
			scripted.Fill(a.Control(`textbox.* \[empty\]`), "import time\ntime.sleep(5)\nraise ValueError(f'berth {6 * 7} is taken')"),
			scripted.Press("Shift+Enter"), scripted.Await(`text "berth 42 is taken"`), scripted.Find("berth 42"), scripted.Press("Control+s"),
		), "ValueError: berth 42 is taken")
		root.comesToHold("answer.ipynb", `"evalue": "berth 42 is taken"`)
	})
	a.task("upload a CSV", func() {
		a.Run("upload", `button "Upload Files"`, "--file", "cities.csv")
		a.Plan(scripted.Await(`listitem "cities.csv"`))
		rig.Equal(t, root.comesToHold("cities.csv", "Oslo"), cities)
	})
	a.task("move a file into a new folder", func() {
		a.Run("click", `button "New Folder"`)
		a.Plan(
			scripted.Fill(a.Seek("Untitled Folder", `textbox.*="Untitled Folder"`), "data").Submit(), scripted.Await(`listitem "data"`),
			scripted.Step{"action": "drag", "source": `listitem "notes.txt"`, "to": `listitem "data"`},
		)
		root.comesToHold("data/notes.txt", "Call the harbour.")
		root.lacks("notes.txt")
	})
	a.task("run a terminal command", func() {
		a.Plan(
			scripted.Click(`button "New Launcher"`), scripted.Click(`button "Terminal"`), scripted.Await(`textbox "Terminal input"`),
			scripted.Type("wc -l < cities.csv > count.txt\n"),
		)
		rig.Equal(t, root.comesToHold("count.txt", "\n"), "2\n")
	})
	a.Run("close")
}
