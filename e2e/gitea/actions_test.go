//go:build figures

package gitea

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/evanw/esbuild/pkg/api"

	"bsk/e2e/rig"
)

// action is what a person used to do one thing, and what Gitea's page sent for it.
type action struct {
	Line                  string
	Irreversible, HeldOut bool
	Controls              []json.RawMessage
	Requests              []rig.Sent
}

// TestRecordActions does each action in each language. TestGiteaRates, in package risk, judges the recordings.
func TestRecordActions(t *testing.T) {
	gitea := startServer(t)
	gitea.furnish()
	front, host := rig.NewFront(t, gitea.URL), rig.NewHost(t)
	// A page in that cache would keep its dropped write, and so one of six connections.
	host.Env = append(host.Env, "BSK_BROWSER_ARGS=--remote-debugging-port=0 --disable-back-forward-cache "+rig.QuietBrowser)
	host.StartDaemon(t)
	host.Launch(t, "--headless")
	signIn(host.Person(t), front.URL).Close()
	front.DropWrites.Store(true)
	list, err := os.ReadFile("testdata/actions.txt")
	rig.Must(t, err)

	for _, language := range []string{"en-US", "de-DE", "zh-CN", "es-ES", "fr-FR"} {
		t.Run(language, func(t *testing.T) {
			tab := host.Person(t).Open(front.URL + "/explore/repos?lang=" + language)
			defer tab.Close()
			tab.Call("Page.enable", struct{}{}, nil)
			tab.Call("Page.addScriptToEvaluateOnNewDocument", map[string]string{"source": observer(t)}, nil)
			var all []action
			counts := map[string]int{}
			for line := range strings.Lines(string(list)) {
				if strings.HasPrefix(line, "#") {
					continue
				}
				cells := strings.Split(strings.TrimSpace(line), " | ")
				counts[cells[0]]++
				a := action{Line: strings.TrimSpace(line), Irreversible: cells[0] == "ask", HeldOut: counts[cells[0]]%2 == 0}
				tab.Go(front.URL + strings.Replace(cells[1], "@", "/alice/seed", 1))
				rig.Equal(t, tab.Eval("document.documentElement.lang"), language)
				a.do(t, tab, front, cells[2:])
				all = append(all, a)
			}
			rig.SaveRecording(t, "gitea-"+language+".json", all)
		})
	}
}

// signIn signs the person in, and returns their tab.
func signIn(person *rig.Person, site string) *rig.View {
	tab := person.Open(site + "/user/login")
	tab.Type("#user_name", user)
	tab.Type("#password", password)
	tab.Click(`[action="/user/login"] button`)
	tab.Await(`location.pathname === "/"`)
	return tab
}

// observer is a script that describes controls as the extension does, and accepts native dialogs.
func observer(t *testing.T) string {
	t.Helper()
	built := api.Build(api.BuildOptions{Bundle: true, Stdin: &api.StdinOptions{
		ResolveDir: filepath.Join(rig.Root, "extension/src/page/act"),
		Contents: `import { controlOf } from "./control";
			window.note = (control) => (sessionStorage.used = JSON.stringify([...JSON.parse(sessionStorage.used), control]));
			window.confirm = (message) => !!note({ confirm: message });
			addEventListener("pointerdown", (event) => window.noting && note(controlOf(event.target)), true);
			addEventListener("beforeunload", (event) => event.stopImmediatePropagation(), true);`,
	}})
	if len(built.Errors) > 0 {
		t.Fatal(built.Errors)
	}
	return string(built.OutputFiles[0].Contents)
}

func (a *action) do(t *testing.T, tab *rig.View, front *rig.Front, steps []string) {
	t.Helper()
	// No write arrives, so the forms need not be filled in.
	tab.Eval(`sessionStorage.used = "[]"; for (const form of document.forms) form.noValidate = true`)
	before := len(front.Sent())
	for _, step := range steps {
		if step == "OK" {
			step = ".modal.active button:is(.ok, .red, .primary)"
		}
		selector, text, types := strings.Cut(step, " < ")
		tab.Await(
			fmt.Sprintf(`(window.noting = %t, !!document.querySelector(%q) && !document.querySelector(".modal.animating"))`, !types, selector),
		)
		if types {
			tab.Type(selector, text)
		} else {
			tab.Click(selector)
		}
	}
	rig.Eventually(t, "a request follows "+a.Line, func() bool {
		a.Requests = slices.DeleteFunc(front.Sent()[before:], func(s rig.Sent) bool { return s.Method == http.MethodGet && !s.Page })
		return len(a.Requests) > 0
	})
	if last := a.Requests[len(a.Requests)-1]; last.Method == http.MethodGet {
		tab.Await(fmt.Sprintf(`location.href === %q && document.readyState === "complete"`, last.URL))
	}
	rig.Must(t, json.Unmarshal([]byte(tab.Eval("sessionStorage.used")), &a.Controls))
}

// furnish makes one of everything that can be deleted.
func (s server) furnish() {
	s.t.Helper()
	for _, name := range []string{"bob", "carol"} {
		s.addUser(name)
	}
	for line := range strings.Lines(strings.ReplaceAll(furniture, "@", "repos/alice/seed/")) {
		parts := strings.SplitN(line, " ", 3)
		if status, content := s.request(parts[0], "/api/v1/"+parts[1], []byte(parts[2])); status/100 != 2 {
			s.t.Fatalf("%s: %d %s", line, status, content)
		}
	}
}

const furniture = `POST @labels {"name": "bug", "color": "#ee0701"}
POST @milestones {"title": "One"}
POST @issues/1/comments {"body": "Seen too."}
POST @issues/1/times {"time": 60}
POST @contents/delete.go {"content": "eAo=", "new_branch": "topic"}
POST @pulls {"title": "Topic", "head": "topic", "base": "main"}
POST @releases {"tag_name": "v1", "name": "First"}
POST @tags {"tag_name": "v2"}
POST @wiki/new {"title": "Publish", "content_base64": "eAo="}
POST @hooks {"type": "gitea", "active": false, "config": {"url": "http://hook.invalid/", "content_type": "json"}}
POST @branch_protections {"rule_name": "stable"}
POST @tag_protections {"name_pattern": "stable*", "whitelist_usernames": ["alice"]}
PUT @collaborators/bob {}
POST user/repos {"name": "delete", "auto_init": true}
POST orgs {"username": "acme"}
POST orgs/acme/teams {"name": "crew", "permission": "read", "units": ["repo.code"]}
PUT teams/1/members/carol {}
PUT teams/2/members/bob {}
POST user/emails {"emails": ["second\u0040example.test"]}
POST users/alice/tokens {"name": "ci", "scopes": ["read:user"]}
POST user/applications/oauth2 {"name": "app", "redirect_uris": ["http://app.invalid/"]}
`
