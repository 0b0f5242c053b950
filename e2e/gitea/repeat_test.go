//go:build figures

package gitea

import (
	"encoding/json"
	"fmt"
	"testing"

	"bsk/e2e/rig"
)

func TestAnIssueIsFiledSavedAndFiledAgain(t *testing.T) {
	host := rig.NewHost(t)
	host.KeepDefaultPolicy(t)
	host.StartDaemon(t)
	host.Launch(t, "--headless")
	gitea, person := startServer(t), host.Present(t)
	signIn(person, gitea.URL).Close()
	a := &agent{t: t, host: host, dir: t.TempDir(), person: person, answer: "task", sandboxed: true}

	a.run("access", "request", "--write", gitea.URL, "--reason", "File an issue")
	a.run("open", gitea.URL+"/alice/seed")
	listed := map[int]bool{}
	for page := 1; page <= 2; page++ {
		var issues []struct{ Number int }
		rig.Must(
			t,
			json.Unmarshal([]byte(a.run("fetch", fmt.Sprint("/alice/seed/issues/search?limit=50&page=", page), "--keys", "number")), &issues),
		)
		for _, issue := range issues {
			listed[issue.Number] = true
		}
	}
	rig.Equal(t, len(listed), seededIssues)

	a.run("click", a.ref(`link "Issues`), "--observe")
	a.run("click", a.ref(`link "New Issue"`), "--observe")
	title, create := a.ref(`textbox [empty] [required] placeholder="Title"`), a.ref(`button "Create Issue"`)
	a.run("fill", title, "--value", " ")
	a.run("fill", a.ref(`textbox "Leave a comment"`), "--value", "Seen on Monday.")
	rig.Contains(t, a.run("click", create), `400 "Title cannot be empty"`)
	a.run("fill", title, "--value", "The export is empty")
	a.run("click", create, "--expect", `[{"target": "`+title+`", "field": "value", "equals": "The export is empty"}]`)
	a.run("read", "--selector", "#issue-title-display h1")
	rig.Contains(t, a.run("session", "save", "--output", "file-issue", "--purpose", "File an issue"), "left out: click")
	a.run("close")

	replayed := a.run("replay", "file-issue", "--set", "title=The import is slow", "--set", "leave_a_comment=Seen on Friday.")
	rig.Contains(t, replayed, "replay ok", `{"number":1}`, "The import is slow", "#62")
	a.run("close")
	if len(a.questions) != 2 {
		t.Errorf("want a question for the task and one for its replay, got %q", a.questions)
	}
	for number, want := range map[int]string{61: "{The export is empty Seen on Monday.}", 62: "{The import is slow Seen on Friday.}", 63: "{ }"} {
		var issue struct{ Title, Body string }
		_, content := gitea.request("GET", fmt.Sprint("/api/v1/repos/alice/seed/issues/", number), nil)
		rig.Must(t, json.Unmarshal(content, &issue))
		rig.Equal(t, fmt.Sprint(issue), want)
	}
	t.Logf("the replay printed %d tokens", rig.Tokens(t, replayed))
}
