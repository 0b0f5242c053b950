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
)

const (
	maxCalls  = 45
	maxTokens = 7000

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

// tasks are given only the addresses of the server, of the repository "seed" and of the one that they make.
type tasks struct {
	*agent
	gitea server
}

func TestNineTasks(t *testing.T) {
	w := tasks{&agent{t: t, host: rig.Start(t), dir: t.TempDir()}, startServer(t)}
	w.doAll()
	calls, spent := len(w.outputs), rig.Tokens(t, strings.Join(w.outputs, ""))
	t.Logf("nine tasks: %d calls, %d tokens", calls, spent)
	if calls > maxCalls || spent > maxTokens {
		t.Errorf("the limits are %d calls and %d tokens", maxCalls, maxTokens)
	}
}

func (w tasks) doAll() {
	for _, task := range []func(){
		w.signIn, w.createRepository, w.createLabels, w.openIssue, w.editFile, w.closeIssue, w.extractIssues, w.downloadArchive, w.deleteRepository,
	} {
		if task(); w.t.Failed() {
			w.t.FailNow()
		}
	}
	w.run("close")
}

// signIn is confirmed by the next task, in which the API shows who owns the new repository.
func (w tasks) signIn() {
	w.run("open", w.gitea.URL+"/user/login")
	receipt := w.plan(fill(w.ref(`textbox "Username`), user), fill(w.ref(`textbox "Password`), password).submit())
	rig.Contains(w.t, receipt, "POST /user/login 303")
	rig.Lacks(w.t, receipt, password, "still loading")
	rig.Lacks(w.t, get[struct {
		LastLogin string `json:"last_login"`
	}](w.gitea, "user").LastLogin, "1970", "0001")
}

func (w tasks) createRepository() {
	w.run("click", w.ref(`link "New Repository"`))
	w.run("find", "Initialize")
	w.plan(click(w.ref(`checkbox "Initialize`)), fill(w.ref(`textbox "Repository Name`), "notes").submit())
	rig.Equal(w.t, get[struct{ Empty bool }](w.gitea, "repos/alice/notes").Empty, false)
}

func (w tasks) createLabels() {
	w.run("find", "Issues")
	w.run("click", w.ref(`link "Issues"`))
	w.run("find", "Labels")
	w.run("click", w.ref(`link "Labels"`))
	w.run("click", w.ref(`button "New Label"`))
	refused := w.tryPlan(fill(w.ref(`textbox "Color"`), "#ee0701"), click(w.ref(`textbox "Name"`)), click(w.ref(`button "Save"`)))
	rig.Contains(w.t, refused.Exits(3).Stdout, `invalid: `+w.ref(`textbox "Name"`))
	rig.Equal(w.t, len(get[[]any](w.gitea, "repos/alice/notes/labels")), 0)
	w.plan(
		fill(w.ref(`textbox "Name"`), "bug"), click(w.ref(`button "Save"`)), click(w.named(`button "New Label"`)),
		fill(w.named(`textbox "Color"`), "#0075ca"), fill(w.named(`textbox "Name"`), "docs"), click(w.named(`button "Save"`)),
	)
	labels := get[[]struct{ Name, Color string }](w.gitea, "repos/alice/notes/labels")
	rig.Equal(w.t, fmt.Sprint(labels), "[{bug ee0701} {docs 0075ca}]")
}

func (w tasks) openIssue() {
	rig.Must(w.t, os.WriteFile(filepath.Join(w.dir, "log.txt"), []byte(attachment), 0o600))
	w.run("find", "Issues")
	w.run("click", w.ref(`link "Issues"`))
	w.run("find", "New Issue")
	w.run("click", w.ref(`link "New Issue"`))
	w.run("observe", "--interactive")
	w.plan(
		fill(w.ref(`textbox [empty] [required] placeholder="Title"`), title), fill(w.ref(`textbox "Leave a comment"`), text),
		step{"action": "select", "target": w.ref(`combobox ="Labels"`), "value": "bug"},
	)
	w.run("upload", w.ref(`button "Drop files`), "--file", "log.txt")
	w.run("click", w.ref(`button "Create Issue"`))

	opened := get[issue](w.gitea, "repos/alice/notes/issues/1")
	rig.Equal(w.t, fmt.Sprint(opened.Title, opened.Body, opened.Labels, len(opened.Assets)), title+text+"[{bug ee0701}] 1")
	for _, asset := range opened.Assets {
		_, content := w.gitea.request("GET", asset.URL, nil)
		rig.Equal(w.t, asset.Name+" "+string(content), "log.txt "+attachment)
	}
}

func (w tasks) editFile() {
	w.run("click", w.named(`link "Code"`))
	w.run("click", w.ref(`link "Edit File"`))
	w.plan(fill(w.ref(`textbox "Editor`), readme), click(w.ref(`button "Commit Changes"`)))
	var content []byte
	rig.Eventually(w.t, "the commit, which a receipt may call still loading, is done", func() bool {
		_, content = w.gitea.request("GET", "/api/v1/repos/alice/notes/raw/README.md", nil)
		return len(content) > 0 && !strings.HasPrefix(string(content), "# notes")
	})
	rig.Equal(w.t, string(content), readme)
}

func (w tasks) closeIssue() {
	w.run("navigate", w.gitea.URL+"/alice/seed/issues")
	w.run("find", "Search…")
	w.run("fill", w.ref(`searchbox`), "--value", "leap years", "--submit")
	w.run("click", w.ref(`link "`+needle))
	w.run("find", "Close")
	w.run("click", w.ref(`button "Close Issue"`))
	closed := get[[]issue](w.gitea, "repos/alice/seed/issues?state=closed")
	rig.Equal(w.t, len(closed), 1)
	rig.Equal(w.t, get[issue](w.gitea, fmt.Sprint("repos/alice/seed/issues/", needleNumber)).State, "closed")
}

func (w tasks) extractIssues() {
	w.run("navigate", w.gitea.URL+"/alice/seed/issues")
	w.run("find", "Next")
	w.run("extract", "list", "--next", w.ref(`link "Next"`), "--format", "csv", "--out", "issues.csv")
	saved, err := os.ReadFile(filepath.Join(w.dir, "issues.csv"))
	rig.Must(w.t, err)
	rows, err := csv.NewReader(strings.NewReader(string(saved))).ReadAll()
	rig.Must(w.t, err)
	titles := map[string]string{}
	for _, row := range rows[1:] {
		titles[row[2]] = row[0]
	}
	open := append(
		get[[]issue](w.gitea, "repos/alice/seed/issues?limit=50"),
		get[[]issue](w.gitea, "repos/alice/seed/issues?limit=50&page=2")...)
	rig.Equal(w.t, [2]int{len(rows) - 1, len(open)}, [2]int{seededIssues - 1, seededIssues - 1})
	for _, one := range open {
		rig.Equal(w.t, titles[fmt.Sprint(w.gitea.URL, "/alice/seed/issues/", one.Number)], one.Title)
	}
	w.t.Logf("the file of issues, which is not output, has %d tokens", rig.Tokens(w.t, string(saved)))
}

func (w tasks) downloadArchive() {
	w.plan(step{"action": "navigate", "url": w.gitea.URL + "/alice/notes"}, click(w.named(`button "Code"`)))
	w.run("find", "ZIP")
	w.run("download", w.ref(`link "Download ZIP"`), "--out", "notes.zip")
	archive, err := zip.OpenReader(filepath.Join(w.dir, "notes.zip"))
	rig.Must(w.t, err)
	defer archive.Close()
	content, err := fs.ReadFile(archive, "notes/README.md")
	rig.Must(w.t, err)
	_, served := w.gitea.request("GET", "/api/v1/repos/alice/notes/raw/README.md", nil)
	rig.Equal(w.t, string(content), string(served))
}

func (w tasks) deleteRepository() {
	w.run("click", w.named(`link "Settings"`))
	w.run("find", "Delete This")
	w.run("click", w.ref(`button "Delete This Repository"`))
	w.plan(fill(w.ref(`textbox "Repository Name`), "notes"), click(w.ref(`button "Delete Repository"`)))
	status, _ := w.gitea.request("GET", "/api/v1/repos/alice/notes", nil)
	rig.Equal(w.t, status, http.StatusNotFound)
}
