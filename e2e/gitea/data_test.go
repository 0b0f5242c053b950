//go:build figures

package gitea

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"bsk/client"
	"bsk/e2e/rig"
)

func TestGiteasDataIsReadWithoutAScript(t *testing.T) {
	gitea, a := startServer(t), rig.Shared(t).NewAgent(t)
	a.Do("navigate", gitea.URL+"/user/login")
	a.Do("debug", "start")
	a.Do("fill", "#user_name", "--value", user)
	a.Do("fill", "#password", "--value", password, "--submit")
	signIn := rig.JSON[client.Debugged](a.Run("debug", "requests", "--method", "POST", "--json")).Requests[0].ID
	rig.Contains(t, a.Do("debug", "request", signIn, "--part", "request"), "user_name=alice&password=•••")

	titles := map[int]string{}
	for page := 1; page <= 2; page++ {
		var issues []struct {
			Number int
			Title  string
		}
		listed := a.Do("fetch", fmt.Sprint("/alice/seed/issues/search?limit=50&page=", page), "--keys", "number,title")
		rig.Must(t, json.Unmarshal([]byte(listed), &issues))
		t.Logf("%d issues: %d tokens", len(issues), rig.Tokens(t, listed))
		for _, issue := range issues {
			titles[issue.Number] = issue.Title
		}
	}
	rig.Equal(t, len(titles), seededIssues)
	rig.Equal(t, titles[needleNumber], needle)

	a.Do("navigate", gitea.URL+"/alice/seed/issues?page=3")
	rig.Contains(t, a.Do("observe", "--format", "markdown"), fmt.Sprintf("[%s](/alice/seed/issues/%d)", needle, needleNumber))
	rig.Contains(t, a.Do("read", "--selector", "#issue-list .issue-title"), `{"text":"`+needle+`"}`)

	a.Do("debug", "stop")
	a.Do("navigate", gitea.URL+"/alice/seed/issues/new")
	a.Do("fill", "#issue_title", "--value", " ")
	rig.Contains(t, a.Do("click", `button "Create Issue"`), `POST /alice/seed/issues/new 400 "Title cannot be empty"`)
}

func TestPythonsDocsAsMarkdown(t *testing.T) {
	a, base := rig.Shared(t).NewAgent(t), pythonDocs(t)
	for _, path := range []string{"library/json.html", "library/stdtypes.html", "tutorial/controlflow.html"} {
		a.Do("navigate", base+path, "--timeout", "2m")
		markdown := a.Do("observe", "--format", "markdown", "--max-tokens", "0", "--timeout", "2m")
		count := func(selector string) int {
			return rig.JSON[client.Elements](a.Run("read", "--selector", "[role=main] "+selector, "--max-nodes", "1", "--json")).Total
		}
		var headings, fences, tables int
		for line := range strings.Lines(markdown) {
			switch line = strings.TrimLeft(line, " :"); {
			case strings.HasPrefix(line, "```"):
				fences++
			case fences%2 == 0 && strings.HasPrefix(line, "#"):
				headings++
			case fences%2 == 0 && strings.HasPrefix(line, "|-|"):
				tables++
			}
		}
		rig.Equal(t, [3]int{headings, fences / 2, tables}, [3]int{count(":is(h1, h2, h3, h4)"), count("pre"), count("table")})
		t.Logf("%s: %d headings, %d pieces of code, %d tables; %d tokens, and %d as a snapshot with addresses",
			path, headings, fences/2, tables, rig.Tokens(t, markdown), rig.Tokens(t, a.Do("snapshot", "--urls", "--timeout", "2m")))
	}
}
