//go:build apps && unix

package apps

import (
	"strings"
	"testing"

	"bsk/e2e/rig"
)

func startJupyter(t *testing.T, root folder) (address string) {
	t.Helper()
	address = rig.FreeAddress(t)
	host, port, _ := strings.Cut(address, ":")
	rig.Serve(t, "jupyterlab/bin/jupyter-lab", address, root.dir, "--allow-root", "--no-browser", "--ip", host, "--port", port,
		"--IdentityProvider.token=open-sesame", "--LabApp.extension_manager=readonly", "--LabApp.news_url=",
		"--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate")
	return address
}

func TestJupyterLab(t *testing.T) {
	const cities = "city,people\nOslo,717710\n"
	root := newFolder(t, map[string]string{"notes.txt": "Call the harbour.\n"})
	address := startJupyter(t, root)
	a := newAgent(t, address, map[string]string{"cities.csv": cities})
	runCell := func(code string) {
		a.fill(a.ref(`textbox.* \[focused\]`), code)
		a.run("press", "Shift+Enter")
	}

	a.task("make a notebook, run a cell, read its output, rename and save it", func() {
		a.run("open", "http://"+address+"/lab?token=open-sesame")
		a.click(a.await(`button "No"`)) // to news
		a.run("observe")
		a.click(a.ref(`button "Python 3.*\[ctx: Notebook\]`))
		a.await(`button "Python 3 (ipykernel) | Idle"`)
		a.run("observe", "--interactive")
		runCell("print(1234 * 5)")
		a.await(`text "6170"`)
		a.click(`listitem "Untitled.ipynb"`, "--button", "right")
		a.click(a.find("Rename", `menuitem "Rename`))
		a.fill(a.ref(`textbox.*="Untitled.ipynb"`), "answer.ipynb", "--submit")
		a.await(`listitem "answer.ipynb"`)
		a.run("press", "Control+s")
		root.comesToHold("answer.ipynb", "print(1234 * 5)", `"6170\n"`)
		root.lacks("Untitled.ipynb")
	})
	a.task("download it", func() {
		a.click(`menuitem "File"`)
		a.on("download", a.find("Download", `menuitem "Download"`), "--out", "answer.ipynb")
		rig.Equal(t, a.files.comesToHold("answer.ipynb", "6170"), root.comesToHold("answer.ipynb", "6170"))
	})
	a.task("export it as HTML", func() {
		a.click(`menuitem "File"`)
		a.click(a.find("Export", `listitem "Save and Export Notebook As"`))
		a.click(a.find("HTML", `menuitem "HTML"`))
		a.on("download", a.await(`button "Ok"`), "--out", "answer.html")
		a.files.comesToHold("answer.html", "<html", "6170")
	})
	a.task("wait for a slow cell and read its traceback", func() {
		a.run("observe", "--interactive")
		a.fill(a.ref(`textbox.* \[empty\]`), "import time\ntime.sleep(5)\nraise ValueError(f'berth {6 * 7} is taken')")
		a.run("press", "Shift+Enter")
		a.await(`text "berth 42 is taken"`)
		rig.Contains(t, a.run("find", "berth 42"), "ValueError: berth 42 is taken")
		a.run("press", "Control+s")
		root.comesToHold("answer.ipynb", `"evalue": "berth 42 is taken"`)
	})
	a.task("upload a CSV", func() {
		a.on("upload", `button "Upload Files"`, "--file", "cities.csv")
		a.await(`listitem "cities.csv"`)
		rig.Equal(t, root.comesToHold("cities.csv", "Oslo"), cities)
	})
	a.task("move a file into a new folder", func() {
		a.click(`button "New Folder"`)
		a.fill(a.find("Untitled Folder", `textbox`), "data", "--submit")
		a.on("drag", `listitem "notes.txt"`, "--to", a.await(`listitem "data"`))
		root.comesToHold("data/notes.txt", "Call the harbour.")
		root.lacks("notes.txt")
	})
	a.task("run a terminal command", func() {
		a.click(`button "New Launcher"`)
		a.click(`button "Terminal"`)
		a.await(`textbox "Terminal input"`)
		a.run("type", "--value", "wc -l < cities.csv > count.txt\n")
		rig.Equal(t, root.comesToHold("count.txt", "\n"), "2\n")
	})
	a.run("close")
}
