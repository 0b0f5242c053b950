//go:build figures

package gitea

import (
	"net/http"
	"strings"
	"testing"

	"bsk/e2e/rig"
)

func TestConsentForTheNineTasks(t *testing.T) {
	host := rig.NewHost(t)
	host.KeepDefaultPolicy(t)
	host.StartDaemon(t)
	host.Launch(t, "--headless")
	w := newTasks(t, host)
	w.Person, w.Answer = host.Present(t), "task"
	w.Run("access", "request", "--write", w.gitea.URL, "--reason", "Tidy the notes")
	w.Answer = "once"
	w.doAll()
	if len(w.Questions) != 2 {
		t.Fatalf("want a question for the task and one for the deletion, got %q", w.Questions)
	}
	rig.Contains(t, w.Questions[0], "Tidy the notes")
	rig.Contains(t, w.Questions[1], "Delete This Repository")
}

const browsing = `
/-/admin/users | .admin-setting-content [name=q] < bob | .admin-setting-content td a[href$="/users/2"] | bob@example.test
/-/admin/users | #user-list-search-form .dropdown:has([name^=status_filter]) | label:has([name="status_filter[is_admin]"][value="0"]) | carol
/-/admin/users | [data-sortt-asc=alphabetically] | carol
/-/admin/repos | .admin-setting-content a[href$=unadopted] | Unadopted Repositories
/-/admin/emails | [type=search][name=q]:not(.modal *) < second | second@example.test
/-/admin/monitor/queue | .admin-setting-content td a[href$="queue/1"] | Pool Settings
/alice/seed/issues | link "Next" | link "Next" | leap years
/alice/seed/issues | .issue-list-search [name=q] < leap years | leap years
/alice/seed/issues | .label-filter | .label-filter a[data-label-id] | No results
/alice/seed/issues/1 | #comment-form [data-tab-for=markdown-writer] | Seen too.
/alice/seed/pulls/61 | a.item[href$="61/files"] | delete.go
/alice/seed/src/branch/topic | #repo-files-table a[href$="delete.go"] | link "Blame" | delete.go
/alice/seed/wiki?action=_pages | .wiki-pages-list a[href$="Publish"] | Publish
/explore/repos?q=delete | a.name[href="/alice/delete"] | README.md
`

func TestConsentToReadIsEnough(t *testing.T) {
	gitea := startServer(t, "--admin")
	gitea.furnish()
	front := rig.NewFront(t, gitea.URL)
	var menus string
	r := rig.NewReader(t, front.URL, func(person *rig.Person) *rig.View {
		tab := signIn(person, front.URL)
		for _, page := range []string{"/-/admin", "/user/settings", "/alice/seed/settings", "/org/acme/settings"} {
			tab.Go(front.URL + page)
			menus += tab.Eval(
				`[...document.querySelectorAll(":is(.flex-container-nav, .overflow-menu-items) a[href]")].map((link) => link.href + " ").join("")`,
			)
		}
		return tab
	})
	start := len(front.Sent())
	r.Follow(front.URL, browsing)
	r.Leaf(strings.Fields(menus))
	for _, sent := range front.Sent()[start:] {
		if sent.Method != http.MethodGet {
			t.Errorf("%s %s arrived", sent.Method, sent.URL)
		}
	}
	if t.Logf("%d pages of the menus, %d inputs", r.Pages, r.Inputs); r.Pages < 35 {
		t.Error("the menus have lost pages")
	}
}
