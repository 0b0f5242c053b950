//go:build figures

package wordpress

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"bsk/e2e/rig"
	"bsk/e2e/rig/wordpress"
)

const pages = `index.php edit.php edit.php?post_status=trash edit.php?s=delete edit.php?s=nothing edit.php?post_type=page
	post.php?post=1&action=edit edit-tags.php?taxonomy=category edit-tags.php?taxonomy=post_tag upload.php?mode=grid upload.php?mode=list
	edit-comments.php edit-comments.php?comment_status=spam edit-comments.php?comment_status=trash comment.php?action=editcomment&c=1
	themes.php plugins.php users.php profile.php user-edit.php?user_id=2 tools.php import.php export.php export-personal-data.php
	options-general.php options-reading.php options-permalink.php options-privacy.php site-editor.php ../ ../?p=1 ../?s=delete`

// offers lists the addresses that a page offers: its links, and each GET form that it shows, with each of its buttons.
// Each bulk action is also chosen, with a row ticked.
const offers = `(() => {
	const all = [...document.links].map((link) => ({ URL: link.href }));
	for (const form of document.forms) {
		if (form.getAttribute("method")?.toLowerCase() === "post" || !form.checkVisibility()) continue;
		const sent = (button, changes = {}) => {
			const query = new URLSearchParams(new FormData(form, button));
			for (const name in changes) query.set(name, changes[name]);
			return new URL("?" + query, new URL(form.getAttribute("action") ?? "", location)).href;
		};
		for (const button of form.querySelectorAll("[type=submit]")) all.push({ URL: sent(button) });
		const row = form.querySelector("tbody .check-column input");
		for (const { value } of row ? form.querySelectorAll("[name=action] option:not([value='-1']), [name=new_role] option:not([value=''])") : []) {
			const name = form.querySelector("option[value='" + value + "']").parentElement.name;
			all.push({ URL: sent(null, { [name]: value, [row.name]: row.value }), Bulk: true });
		}
	}
	return all.filter(({ URL }) => URL.startsWith(location.origin));
})()`

// TestRecordAdministration notes what the pages offer and send. TestWordPress, in package risk, judges the recording.
func TestRecordAdministration(t *testing.T) {
	s := wordpress.Start(t)
	tab := s.SignIn(rig.Start(t).Person(t))
	start := len(s.Sent())
	var offered []json.RawMessage
	for page := range strings.FieldsSeq(pages) {
		tab.Go(s.URL + "/wp-admin/" + page)
		rig.Lacks(t, tab.Eval("document.body.id"), "error-page")
		if tab.Eval("!!window.wp?.heartbeat") == "true" {
			tab.Eval(`new Promise((done) => { jQuery(document).one("heartbeat-tick", () => done()); wp.heartbeat.connectNow() })`)
		}
		var more []json.RawMessage
		rig.Must(t, json.Unmarshal([]byte(tab.Eval(offers)), &more))
		offered = append(offered, more...)
	}
	background := slices.DeleteFunc(s.Sent()[start:], func(sent rig.Sent) bool { return sent.Page })
	rig.SaveRecording(t, "wordpress.json", map[string]any{"Offered": offered, "Background": background})
}
