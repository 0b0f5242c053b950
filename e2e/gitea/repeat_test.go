//go:build figures

package gitea

import (
	"encoding/json"
	"fmt"
	"testing"

	"bsk/e2e/rig"
	"bsk/e2e/rig/scripted"
)

func TestAnIssueIsFiledSavedAndFiledAgain(t *testing.T) {
	host := rig.NewHost(t)
	host.KeepDefaultPolicy(t)
	host.StartDaemon(t)
	host.Launch(t, "--headless")
	gitea, person := startServer(t), host.Present(t)
	signIn(person, gitea.URL).Close()
	a := scripted.New(t, host, gitea.URL+"/alice/seed")
	a.Person, a.Answer, a.Sandboxed = person, "task", true

	a.Run("access", "request", "--write", gitea.URL, "--reason", "File an issue")
	a.Run("open", gitea.URL+"/alice/seed")
	listed := map[int]bool{}
	for page := 1; page <= 2; page++ {
		var issues []struct{ Number int }
		rig.Must(
			t,
			json.Unmarshal([]byte(a.Run("fetch", fmt.Sprint("/alice/seed/issues/search?limit=50&page=", page), "--keys", "number")), &issues),
		)
		for _, issue := range issues {
			listed[issue.Number] = true
		}
	}
	rig.Equal(t, len(listed), seededIssues)

	a.Run("click", a.Control(`link "Issues`), "--observe")
	a.Run("click", a.Control(`link "New Issue"`), "--observe")
	title, create := a.Control(`textbox .*placeholder="Title"`), a.Control(`button "Create Issue"`)
	a.Run("fill", title, "--value", " ")
	a.Run("fill", a.Control(`textbox "Leave a comment"`), "--value", "Seen on Monday.")
	rig.Contains(t, a.Run("click", create), `400 "Title cannot be empty"`)
	a.Run("fill", title, "--value", "The export is empty")
	a.Run("click", create, "--expect", `[{"target": "`+title+`", "field": "value", "equals": "The export is empty"}]`)
	a.Run("find", "#6")
	rig.Contains(t, a.Run("session", "save", "--output", "file-issue", "--purpose", "File an issue"), "left out: click")
	a.Run("close")

	replayed := a.Run("replay", "file-issue", "--set", "title=The import is slow", "--set", "leave_a_comment=Seen on Friday.")
	rig.Contains(t, replayed, "replay ok", `{"number":1}`, "The import is slow", "#62")
	a.Run("close")
	if len(a.Questions) != 2 {
		t.Errorf("want a question for the task and one for its replay, got %q", a.Questions)
	}
	for number, want := range map[int]string{61: "{The export is empty Seen on Monday.}", 62: "{The import is slow Seen on Friday.}", 63: "{ }"} {
		var issue struct{ Title, Body string }
		_, content := gitea.request("GET", fmt.Sprint("/api/v1/repos/alice/seed/issues/", number), nil)
		rig.Must(t, json.Unmarshal(content, &issue))
		rig.Equal(t, fmt.Sprint(issue), want)
	}
	t.Logf("the replay printed %d tokens", rig.Tokens(t, replayed))
}
