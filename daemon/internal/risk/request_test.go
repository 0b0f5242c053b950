package risk

import (
	"strings"
	"testing"
)

// request reads "METHOD PATH NAME=VALUE...".
func request(line string) Request {
	parts := strings.Fields(line)
	r := Request{Method: parts[0], URL: "https://app.example" + parts[1]}
	for _, part := range parts[2:] {
		name, value, _ := strings.Cut(part, "=")
		r.Fields = append(r.Fields, Field{name, value})
	}
	return r
}

func graphQL(operation string, documents ...string) Request {
	return Request{Method: "POST", URL: "https://app.example/graphql", GraphQL: documents, Operation: operation}
}

func TestJudgeRequest(t *testing.T) {
	rules := Rules{Confirm: []string{"close ticket"}, Never: []string{"Send test"}}
	for line, want := range map[string]Kind{
		"DELETE /posts/5":                          Delete,
		"POST /posts/5 _method=delete":             Delete,
		"POST /posts/5?_method=DELETE":             Delete,
		"POST /posts/5/delete":                     Delete,
		"POST /users/delete/bob":                   Delete,
		"POST /a/b/_delete/main/docs/a.txt":        Delete,
		"POST /alice/wiki/labels/delete":           Delete,
		"POST /api/chat.delete":                    Delete,
		"POST /settings action=delete-wiki":        Delete,
		"POST /rpc 0.method=user.remove":           Delete,
		"POST /list delete_selected=Go":            Delete,
		"PUT /pulls/5/merge":                       Publish,
		"POST /posts/5 status=publish":             Publish,
		"POST /v1/charges":                         Pay,
		"POST /step/3 payment.card.number=•••":     Pay,
		"POST /step/3 iban=DE02":                   Transfer,
		"POST /account user[new_password]=•••":     Commit,
		"POST /groups/7/leave":                     Delete,
		"POST /rpc method=leaveWorkspace":          Delete,
		"POST /calls/7/leave":                      "",
		"POST /teams/7/leave-request":              "",
		"POST /api/changePassword":                 Commit,
		"POST /account name=Al old_password=":      "",
		"POST /login password=•••":                 "",
		"POST /mail/sendMessage":                   Send,
		"POST /tickets/5/close-ticket":             Custom,
		"POST /mail/send-test":                     "",
		"POST /mail/send-code":                     "",
		"POST /step/3 card_number=":                "",
		"POST /posts/5 _method=patch title=delete": "",
		"POST /posts/search status=published":      "",
		"POST /issues subject=Crash":               "",
		"POST /a/b/wiki/Publish action=_edit":      "",
		"POST /a/b/_edit/main/delete.go":           "",
		"POST /account/payment-methods":            "",
		"POST /merge/preview":                      "",
		"DELETE /comments/5/reactions/2":           "",
	} {
		if got, found := JudgeRequest(request(line), rules); got.Kind != want || found != (want != "") {
			t.Errorf("%s: got %+v, want %q", line, got, want)
		}
	}
}

func TestGraphQL(t *testing.T) {
	const both = `query Read { a } mutation Write { issueDelete }`
	at := func(method, path string) Request {
		r := request(method + " " + path)
		r.GraphQL = []string{`{ a }`}
		return r
	}
	for _, tt := range []struct {
		request Request
		reads   bool
		kind    Kind
	}{
		{graphQL("", `{ deletePreview }`), true, ""},
		{graphQL("DeleteDialog", "# mutation\nquery DeleteDialog { a(b: \"mutation { c }\") }"), true, ""},
		{graphQL("", `{ a }`, `query { b }`), true, ""},
		{graphQL("Read", both), true, ""},
		{graphQL("Write", both), false, Delete},
		{graphQL("", both), false, Delete},
		{graphQL("Other", both), false, ""},
		{graphQL("Read", `query Read { a }`, both), false, Delete},
		{graphQL("A", `query A { a } mutation A { b }`), false, ""},
		{graphQL("", `mutation { query: mergePullRequest { id } }`), false, Publish},
		{graphQL("", `mutation { ...F } fragment F on Mutation { ...F ... { deleteIssue } }`), false, Delete},
		{graphQL("", `mutation { updateIssue { deleted } }`), false, ""},
		{graphQL("", `subscription { a }`), false, ""},
		{graphQL("", `{ a `), false, ""},
		{graphQL("", ""), false, ""},
		{graphQL("", `fragment F on Query { a }`), false, ""},
		{graphQL("", strings.Repeat("{a", 1<<20)), false, ""},
		{graphQL("DeleteIssue"), false, Delete},
		{graphQL("PaymentsQuery"), false, ""},
		{at("POST", "/graphql?query=mutation%7Ba%7D"), false, ""},
		{at("POST", "/graphql?operationName=Write"), false, ""},
		{at("POST", "/posts/5/delete"), false, Delete},
		{at("DELETE", "/graphql"), false, Delete},
	} {
		if got := OnlyQueries(tt.request); got != tt.reads {
			t.Errorf("%.80v: OnlyQueries is %t", tt.request, got)
		}
		if got, _ := JudgeRequest(tt.request, Rules{}); got.Kind != tt.kind {
			t.Errorf("%.80v: got %+v, want %q", tt.request, got, tt.kind)
		}
	}
}

func TestIsRoutine(t *testing.T) {
	for line, want := range map[string]bool{
		"POST /admin-ajax.php action=heartbeat":   true,
		"POST /session/keep-alive":                true,
		"POST /g/collect?v=2":                     true,
		"POST /api/42/envelope/":                  true,
		"POST /analytics/v1/events":               true,
		"POST /csp-report":                        true,
		"POST /ajax action=get-news":              true,
		"POST /ajax action=release-edit-lock":     true,
		"POST /me ui_state.sidebar=open":          true,
		"POST /me ui_state.sidebar=open name=Bob": false,
		"POST /ajax?action=save action=get-news":  false,
		"POST /ajax action=closed-infoboxes":      true,
		"POST /healthCheckResult":                 true,
		"POST /ui/dismissBanner":                  true,
		"POST /ajax action=hide-comment":          false,
		"POST /ajax action=save-widget":           false,
		"POST /issues/5/lock":                     false,
		"POST /search q=a":                        false,
		"POST /calendar/events":                   false,
		"POST /analytics/settings":                false,
		"POST /ajax action=disable-telemetry":     false,
		"POST /comments text=heartbeat":           false,
		"POST /posts/5/delete action=heartbeat":   false,
		"DELETE /metrics":                         false,
	} {
		if got := IsRoutine(request(line)); got != want {
			t.Errorf("%s: got %t", line, got)
		}
	}
}
