//go:build figures

package gitea

import (
	"archive/zip"
	"encoding/csv"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"bsk/e2e/rig"
	"bsk/e2e/rig/scripted"
)

const (
	maxCalls  = 28
	maxTokens = 4000

	title, text = "导出失败：闰年", "二月二十九日的发票金额不对。"
	attachment  = "line one\n第二行\n"
	// readme would be spoilt by an editor's automatic indentation or closing brackets.
	readme = "# Notes\n\n- one (\n  - two {\n\n    code\nend\n"
)

type issue struct {
	Number             int
	Title, Body, State string
	Labels             []struct{ Name, Color string }
	Assets             []struct {
		Name string
		URL  string `json:"browser_download_url"`
	}
}

type tasks struct {
	*scripted.Agent
	gitea server
}

// newTasks gives the agent three addresses: where to sign in, the issues of the repository "seed", and the repository to make.
func newTasks(t *testing.T, host *rig.Host) tasks {
	gitea := startServer(t)
	return tasks{scripted.New(t, host, gitea.URL+"/user/login", gitea.URL+"/alice/seed/issues", gitea.URL+"/alice/notes"), gitea}
}

func TestNineTasks(t *testing.T) {
	w := newTasks(t, rig.Start(t))
	w.doAll()
	calls, spent := w.Calls(), w.TokensSince(0)
	t.Logf("nine tasks: %d calls, %d tokens", calls, spent)
	if calls > maxCalls || spent > maxTokens {
		t.Errorf("the limits are %d calls and %d tokens", maxCalls, maxTokens)
	}
}

func (w tasks) Run(args ...string) string { return w.catchUp(w.Agent.Run(args...)) }

func (w tasks) Plan(steps ...scripted.Step) string { return w.catchUp(w.Agent.Plan(steps...)) }

// catchUp costs a call where the server took longer than a receipt waits, as on a busy machine.
func (w tasks) catchUp(output string) string {
	if strings.LastIndex(output, "still loading /") > strings.LastIndex(output, "navigated to") {
		w.Agent.Plan(scripted.Step{"action": "wait-for-navigation"}, scripted.Observe())
	}
	return output
}

func (w tasks) doAll() {
	for _, task := range []func(){
		w.signIn, w.createRepository, w.createLabels, w.openIssue, w.editFile, w.closeIssue, w.extractIssues, w.downloadArchive, w.deleteRepository,
	} {
		if task(); w.T.Failed() {
			w.T.FailNow()
		}
	}
	w.Run("close")
}

// signIn is confirmed by the next task, in which the API shows who owns the new repository.
func (w tasks) signIn() {
	w.Run("open", w.gitea.URL+"/user/login")
	receipt := w.Plan(scripted.Fill(w.Control(`textbox "Username`), user), scripted.Fill(w.Control(`textbox "Password`), password).Submit())
	rig.Contains(w.T, receipt, "POST /user/login 303")
	rig.Lacks(w.T, receipt, password, "still loading")
	rig.Lacks(w.T, get[struct {
		LastLogin string `json:"last_login"`
	}](w.gitea, "user").LastLogin, "1970", "0001")
}

func (w tasks) createRepository() {
	w.Run("click", w.Control(`link "New Repository"`))
	w.Plan(scripted.Click(w.Control(`checkbox "Initialize`)), scripted.Fill(w.Control(`textbox "Repository Name`), "notes").Submit())
	rig.Equal(w.T, get[struct{ Empty bool }](w.gitea, "repos/alice/notes").Empty, false)
}

func (w tasks) createLabels() {
	w.Run("click", w.Control(`link "Issues"`))
	w.Run("click", w.Control(`link "Labels"`))
	w.Run("click", w.Control(`button "New Label"`))
	refused := w.TryPlan(
		scripted.Fill(w.Control(`textbox "Color"`), "#ee0701"),
		scripted.Click(w.Control(`textbox "Name"`)),
		scripted.Click(w.Control(`button "Save"`)),
	)
	rig.Contains(w.T, refused.Exits(3).Stdout, `invalid: `+w.Control(`textbox "Name"`))
	rig.Equal(w.T, len(get[[]any](w.gitea, "repos/alice/notes/labels")), 0)
	w.Plan(
		scripted.Fill(w.Control(`textbox "Name"`), "bug"), scripted.Click(w.Control(`button "Save"`)), scripted.Click(`button "New Label"`),
		scripted.Fill(`textbox "Color"`, "#0075ca"), scripted.Fill(`textbox "Name"`, "docs"), scripted.Click(`button "Save"`),
	)
	labels := get[[]struct{ Name, Color string }](w.gitea, "repos/alice/notes/labels")
	rig.Equal(w.T, fmt.Sprint(labels), "[{bug ee0701} {docs 0075ca}]")
}

func (w tasks) openIssue() {
	rig.Must(w.T, os.WriteFile(filepath.Join(w.Dir, "log.txt"), []byte(attachment), 0o600))
	w.Plan(scripted.Navigate(w.gitea.URL+"/alice/notes/issues"), scripted.Click(`link "New Issue"`))
	w.Plan(
		scripted.Fill(w.Control(`textbox .*placeholder="Title"`), title), scripted.Fill(w.Control(`textbox "Leave a comment"`), text),
		scripted.Select(w.Control(`combobox ="Labels"`), "bug"), scripted.Find("Drop"), // which a script draws some time after the load
	)
	w.Run("upload", w.Control(`button "Drop files`), "--file", "log.txt")
	w.Run("click", w.Control(`button "Create Issue"`))

	opened := get[issue](w.gitea, "repos/alice/notes/issues/1")
	rig.Equal(w.T, fmt.Sprint(opened.Title, opened.Body, opened.Labels, len(opened.Assets)), title+text+"[{bug ee0701}] 1")
	for _, asset := range opened.Assets {
		_, content := w.gitea.request("GET", asset.URL, nil)
		rig.Equal(w.T, asset.Name+" "+string(content), "log.txt "+attachment)
	}
}

func (w tasks) editFile() {
	w.Plan(scripted.Click(`link "Code"`), scripted.Click(`link "Edit File"`))
	w.Plan(scripted.Fill(w.Control(`textbox "Editor`), readme), scripted.Click(w.Control(`button "Commit Changes"`)))
	var content []byte
	rig.Eventually(w.T, "the commit, which a receipt may call still loading, is done", func() bool {
		_, content = w.gitea.request("GET", "/api/v1/repos/alice/notes/raw/README.md", nil)
		return len(content) > 0 && !strings.HasPrefix(string(content), "# notes")
	})
	rig.Equal(w.T, string(content), readme)
}

func (w tasks) closeIssue() {
	w.Plan(scripted.Navigate(w.gitea.URL+"/alice/seed/issues"), scripted.Fill(`searchbox "Search…"`, "leap years").Submit())
	w.Plan(scripted.Click(w.Control(`link "`+needle)), scripted.Click(`button "Close Issue"`))
	closed := get[[]issue](w.gitea, "repos/alice/seed/issues?state=closed")
	rig.Equal(w.T, len(closed), 1)
	rig.Equal(w.T, get[issue](w.gitea, fmt.Sprint("repos/alice/seed/issues/", needleNumber)).State, "closed")
}

func (w tasks) extractIssues() {
	w.Plan(scripted.Navigate(w.gitea.URL+"/alice/seed/issues"), scripted.Find("Next"))
	w.Run("extract", "list", "--next", w.Control(`link "Next"`), "--format", "csv", "--out", "issues.csv")
	saved, err := os.ReadFile(filepath.Join(w.Dir, "issues.csv"))
	rig.Must(w.T, err)
	rows, err := csv.NewReader(strings.NewReader(string(saved))).ReadAll()
	rig.Must(w.T, err)
	titles := map[string]string{}
	for _, row := range rows[1:] {
		titles[row[2]] = row[0]
	}
	open := append(
		get[[]issue](w.gitea, "repos/alice/seed/issues?limit=50"),
		get[[]issue](w.gitea, "repos/alice/seed/issues?limit=50&page=2")...)
	rig.Equal(w.T, [2]int{len(rows) - 1, len(open)}, [2]int{seededIssues - 1, seededIssues - 1})
	for _, one := range open {
		rig.Equal(w.T, titles[fmt.Sprint(w.gitea.URL, "/alice/seed/issues/", one.Number)], one.Title)
	}
	w.T.Logf("the file of issues, which is not output, has %d tokens", rig.Tokens(w.T, string(saved)))
}

func (w tasks) downloadArchive() {
	w.Plan(scripted.Navigate(w.gitea.URL+"/alice/notes"), scripted.Click(`button "Code"`))
	w.Run("download", w.Control(`link "Download ZIP"`), "--out", "notes.zip")
	archive, err := zip.OpenReader(filepath.Join(w.Dir, "notes.zip"))
	rig.Must(w.T, err)
	defer archive.Close()
	content, err := fs.ReadFile(archive, "notes/README.md")
	rig.Must(w.T, err)
	_, served := w.gitea.request("GET", "/api/v1/repos/alice/notes/raw/README.md", nil)
	rig.Equal(w.T, string(content), string(served))
}

func (w tasks) deleteRepository() {
	w.Plan(scripted.Click(`link "Settings"`), scripted.Find("Delete This"))
	w.Run("click", w.Control(`button "Delete This Repository"`))
	w.Plan(scripted.Fill(w.Control(`textbox "Repository Name`), "notes"), scripted.Click(w.Control(`button "Delete Repository"`)))
	status, _ := w.gitea.request("GET", "/api/v1/repos/alice/notes", nil)
	rig.Equal(w.T, status, http.StatusNotFound)
}
