package risk

import (
	"strings"
	"testing"
)

func TestActsOnGet(t *testing.T) {
	const byWord = `
		/wp-admin/post.php?post=5&action=trash&_wpnonce=1a2b
		/wp-admin/plugins.php?action=activate&plugin=hello.php&_wpnonce=1a2b
		/wp-login.php?action=logout&_wpnonce=1a2b
		/wp-admin/edit.php?s=&post_status=all&_wpnonce=1a2b&action=-1&post%5B%5D=5&action2=trash
		/wp-admin/edit.php?s=&post_status=trash&_wpnonce=1a2b&action=-1&delete_all=Empty+Trash
		/index.php?option=com_content&task=articles.trash
		/index.php?r=post/delete&id=4
		/index.php?route=account/logout
		/list?delete=5 /?logout /basket?remove_item=9f /x?bad=%zz&action=%64elete
		/posts/5/delete /posts/delete/5 /posts/hello-world/delete /delete.php?id=5 /deleteUser?name=bob /docs/12/delete
		/delete /delete-account /account/delete /api/v1/delete /logout /users/sign_out /user/logout;jsessionid=1
		/transfer?to=bob&amount=5 /orders/ord_12a/refund /posts/5/publish /mail/5/trash
		/posts/5/delete?r=a/b /assets/5/delete /wiki/12/delete /users/5/delete-photo /mail?action=delete_draft /sign-out
		/posts/5?_method=DELETE /posts/5?_method=put /graphql?query=mutation%7Bstar%7D`
	const byNonce = `
		/wp-admin/comment.php?c=1&action=spamcomment&_wpnonce=1a2b
		/wp-admin/users.php?s=&_wpnonce=1a2b&action=-1&new_role=editor&changeit=Change&users%5B%5D=2
		/wp-admin/edit.php?s=&_wpnonce=1a2b&action=edit&bulk_edit=Update&post%5B%5D=5
		/course/mod.php?sesskey=Ab12&hide=4 /doku.php?id=start&do=revert&sectok=1a2b /star/5?csrf_token=1a2b
		/vote?id=5&how=up&auth=1a2b /index.php?title=Home&action=rollback&token=1a2b`
	const reading = `
		/ /docs/delete /docs/16/sql-delete.html /3/library/os.html#os.remove /wiki/Publish /wiki/Logout /help/account/delete
		/en-US/docs/Web/API/Headers/delete /questions/12/delete-a-branch /blog/2020/05/delete /tags/delete
		/search?q=delete /search/delete /?s=action%3Ddelete /issues?q=trash&type=all /login?next=/posts/5/delete
		/alice/delete /alice/publish /alice/delete-me/issues/4 /alice/delete?tab=readme /api/v1/repos/alice/delete
		/alice/site/src/branch/main/delete.php /alice/site/blob/main/cmd/delete /img/trash.svg /js/delete.js?id=5
		/wp-admin/edit.php?post_status=trash&post_type=post /wp-admin/edit.php?trashed=1&ids=5 /mail/trash /trash /list?trash=1
		/wp-admin/post.php?post=5&action=edit /?p=5&preview_id=5&preview_nonce=1a2b&preview=true
		/wp-admin/edit.php?s=delete&post_status=trash&_wpnonce=1a2b&action=-1&m=0&filter_action=Filter&paged=1&action2=-1
		/wp-admin/edit.php?s=none&post_status=all&_wpnonce=1a2b
		/authorize?client_id=a&response_type=code&nonce=1a2b&state=c
		/files/5?nonce=1a2b&expires=99&signature=3c /report.pdf?nonce=1a2b /get.php?action=download&_wpnonce=1a2b
		/2024/05/01/delete/ /t/remove-rust/1234 /remove-rust/1234 /remove-background /auth0/deploy /mail?mode=trash /login?r=/posts/5/delete
		/lab?token=1a2b /transfer /pay /accounts/5/transfers /orders/5/payment /ajax?action=getPublishStatus
		/alice/site/merge_requests/5 /graphql?query=%7BdeletedPosts%7D /list?remove_duplicates=true /list?delete=false`
	for _, set := range []struct {
		addresses        string
		page, background bool
	}{{byWord, true, true}, {byNonce, true, false}, {reading, false, false}} {
		for address := range strings.FieldsSeq(set.addresses) {
			for page, want := range map[bool]bool{true: set.page, false: set.background} {
				if finding, got := ActsOnGet("https://app.example"+address, page); got != want {
					t.Errorf("%s, page %t: got %t %v", address, page, got, finding)
				}
			}
		}
	}
}
