//go:build figures

package wordpress

import (
	"strings"
	"testing"

	"bsk/client"
	"bsk/e2e/rig"
	"bsk/e2e/rig/wordpress"
)

// content is all that people have written. Opening an editor makes an empty draft, as on any visit.
const content = `select ID, post_status, post_modified, md5(post_content) from wp_posts where post_status != 'auto-draft' and post_type != 'wp_global_styles';
	select comment_ID, comment_approved from wp_comments; select term_id, name from wp_terms where slug != 'twentytwentythree'; select ID, user_email from wp_users`

const browsing = `
edit.php | .tablenav.top .next-page | Previous page
edit.php | #post-search-input < delete | Search results for
edit.php | #cat = Trash | #post-query-submit | Why we delete
edit.php | .subsubsub .trash a | Old
edit.php | .subsubsub .draft a | Activate
edit.php | thead #title a | Activate
edit.php | #current-page-selector < 2 | Previous page
edit.php | #the-list tr:nth-child(2) a[href$="tag=delete"] | Why we delete
edit.php | #show-settings-link | #tags-hide | Pagination
edit.php | #menu-comments > a | .subsubsub .spam a | Remove it
edit-comments.php | .subsubsub .trash a | Remove it
edit-comments.php | .subsubsub .approved a | #comment-search-input < Remove | Search results for
edit-comments.php | #filter-by-comment-type = Comments | #post-query-submit | Remove it
edit-tags.php?taxonomy=post_tag | #tag-search-input < publish | Search results for
edit-tags.php?taxonomy=category | #the-list tr:first-child .row-title | Edit Category
upload.php?mode=list | #attachment-filter = Unattached | #post-query-submit | No media files found
users.php | #user-search-input < bob | #the-list .username strong a | Edit User bob
plugins.php | #collapse-button | #collapse-button | Plugins
themes.php | #contextual-help-link | #tab-link-overview a | managing your installed themes
index.php | #dashboard_right_now .handlediv | #dashboard_right_now .handlediv | At a Glance
site-health.php | .health-check-tab[href$=debug] | [aria-controls$=wp-server] | PHP version
options-privacy.php | .privacy-settings-tab[href$=policyguide] | Introduction
`

func TestConsentToReadIsEnough(t *testing.T) {
	s := wordpress.Start(t)
	var menu string
	r := rig.NewReader(t, s.URL, func(person *rig.Person) *rig.View {
		tab := s.SignIn(person)
		menu = tab.Eval(`[...new Set([...document.querySelectorAll("#adminmenu a")].map((link) => link.href))].join(" ")`)
		return tab
	})
	before := s.SQL(content)
	r.Follow(s.URL+"/wp-admin/", browsing)

	// The grid fetches by POST. In a tab that has had input it stays empty, and the agent must hear why.
	told := r.Do("navigate", s.URL+"/wp-admin/upload.php?mode=grid")
	rig.Eventually(t, "the agent is told", func() bool {
		told += r.Do("observe")
		return strings.Contains(told, "the page may lack data")
	})
	r.Do("tab", "create", "--url", s.URL+"/wp-admin/upload.php?mode=grid")
	rig.Eventually(t, "a new tab has the grid", func() bool { return strings.Contains(r.Do("observe"), `checkbox "delete"`) })

	r.Leaf(strings.Fields(menu), "Set New Password", "Publish") // these open a panel, but not to read
	rig.Equal(t, s.SQL(content), before)
	if t.Logf("%d pages of the menu, %d inputs", r.Pages, r.Inputs); r.Pages < 25 {
		t.Error("the menu has lost pages")
	}
}

func TestConsentIsAskedToTrash(t *testing.T) {
	s := wordpress.Start(t)
	r := rig.NewReader(t, s.URL, s.SignIn)
	before := s.SQL(content)
	const row = "#the-list tr:first-child"
	routes := map[string]func(*rig.Agent) []string{
		"link": func(a *rig.Agent) []string {
			a.Do("hover", row+" .row-title")
			return []string{"click", row + " .submitdelete", "--json"}
		},
		"bulk": func(a *rig.Agent) []string {
			a.Do("click", row+" .check-column input")
			a.Do("select", "#bulk-action-selector-top", "--value", "Move to Trash")
			return []string{"click", "#doaction", "--json"}
		},
	}
	// Each try has a session of its own, since a refusal is not asked again.
	try := func(route string) (*rig.Agent, []string) {
		a := r.Host.NewAgent(t)
		a.Do("navigate", s.URL+"/wp-admin/edit.php")
		return a, routes[route](a)
	}
	for _, level := range [][]string{nil, {"--write"}} {
		r.Host.Grant(t, s.URL, level...)
		for route := range routes {
			a, trash := try(route)
			result, questions := r.Person.Attend(a.Command(trash...), "refuse")
			rig.Equal(t, result.Fails(client.Cancelled, "user_denied").Data["effect_state"], "none")
			rig.Equal(t, len(questions), 1)
			rig.Contains(t, strings.Join(questions, ""), "GET", "/wp-admin/", "trash", "may not be possible to undo")
			a.Do("session", "stop")
		}
	}
	r.Host.Bsk(t, "access", "revoke", s.URL, "--principal", "sandbox").OK()
	r.Host.Grant(t, s.URL)
	for route := range routes {
		a, trash := try(route)
		waiting := rig.Begin(t, a.Command(trash...))
		r.Person.Prompt()
		rig.Equal(t, waiting.Wait().Fails(client.Timeout, "").Data["effect_state"], "none")
		a.Do("session", "stop")
		rig.Eventually(t, "the question has gone", func() bool { return len(r.Person.Targets(rig.PromptPage)) == 0 })
	}
	rig.Equal(t, s.SQL(content), before)
	for _, sent := range s.Sent() {
		rig.Lacks(t, sent.URL, "action=trash")
	}

	// The same steps do trash a post, once the person agrees.
	for route := range routes {
		a, trash := try(route)
		result, questions := r.Person.Attend(a.Command(trash...), "once")
		rig.Contains(t, result.OK(), "1 post moved to the Trash")
		rig.Equal(t, len(questions), 1)
	}
	rig.Equal(t, s.SQL("select count(*) from wp_posts where post_status = 'trash'"), "3")
}
