package overview

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"bsk/client"
	"bsk/daemon/internal/audit"
)

const page = "https://git.example/issues"

var post = []audit.Request{{Method: "POST", URL: page + "/new?token=1"}}

// told returns the entries for records that come a second apart, oldest first.
func told(h *history, records ...audit.Record) (lines []string) {
	at := time.Unix(1e9, 0)
	for i, r := range records {
		if at = at.Add(time.Second); !r.Time.IsZero() {
			at = r.Time
		}
		r.Seq, r.Time = uint64(i+1), at
		h.add(r)
	}
	for _, e := range slices.Backward(h.newestFirst()) {
		line := fmt.Sprintf("%s: %s", e.Kind, strings.Join(append([]string{e.Text}, e.Details...), " | "))
		if e.Times > 1 {
			line += fmt.Sprintf(" x%d", e.Times)
		}
		lines = append(lines, line)
	}
	return lines
}

func record(kind audit.Kind, command string) audit.Record {
	return audit.Record{
		Kind:    kind,
		Session: "abcd",
		Call:    command,
		Command: command,
		URL:     page,
		Element: `button "Save"`,
		Asked:   command == "open",
	}
}

func result(command, outcome string, requests ...audit.Request) audit.Record {
	r := record(audit.Result, command)
	r.Outcome, r.Requests = outcome, requests
	return r
}

func TestAChangeIsWhatSentDataOrNeededApproval(t *testing.T) {
	const (
		clicked = "Clicked the button “Save”"
		sent    = " | Sent POST to /issues/new"
		after   = "sent by the page, after this action had ended"
	)
	click, visit := record(audit.Action, "click"), audit.Record{Kind: audit.Visit, Session: "abcd", URL: page}
	muchLater := result("click", after, post...)
	muchLater.Time = time.Unix(1e9+60, 0)
	for name, c := range map[string]struct {
		records []audit.Record
		want    []string
	}{
		"a click that sends nothing": {[]audit.Record{click, result("click", "ok")}, []string{"reading: " + clicked}},
		"a click that posts":         {[]audit.Record{click, result("click", "ok", post...)}, []string{"change: " + clicked + sent}},
		"an autosave": {
			[]audit.Record{click, result("click", "ok"), result("click", after, post...)}, []string{"change: " + clicked + sent},
		},
		"requests long after": {
			[]audit.Record{click, result("click", "ok"), muchLater, muchLater},
			[]string{"reading: " + clicked, "change: The page sent data by itself" + sent + " x2"},
		},
		"a page that posts as it loads": {
			[]audit.Record{record(audit.Action, "open"), visit, result("open", "ok", post...)},
			[]string{"reading: Opened git.example/issues" + sent},
		},
		"an approved link": {
			[]audit.Record{record(audit.Approval, "click"), click, visit, result("click", "ok")},
			[]string{"change: " + clicked + " | You allowed this.", "reading: Came to git.example/issues"},
		},
		"a click that was not sent": {
			[]audit.Record{click, result("click", "failed, effect none")}, []string{"reading: Could not click the button “Save”"},
		},
		"an unknown effect": {
			[]audit.Record{click, result("click", "failed, effect unknown")},
			[]string{"change: " + clicked + " | Whether it took effect is not known."},
		},
		"a command without words of its own": {
			[]audit.Record{record(audit.Action, "juggle"), result("juggle", "ok", audit.Request{Method: "PUT", URL: "https://b.example/x", Status: 403})},
			[]string{"change: Ran “juggle” on the button “Save” | Sent PUT to b.example/x, which the site answered with error 403"},
		},
		"a refusal": {
			[]audit.Record{{Kind: audit.Refusal, Session: "abcd", Command: "open", URL: page, Reason: "site_denied"}},
			[]string{"refusal: Was not allowed to open git.example/issues | The policy denies this site."},
		},
	} {
		if got := told(newHistory(viewer{}, nil), c.records...); !slices.Equal(got, c.want) {
			t.Errorf("%s:\n got %q\nwant %q", name, got, c.want)
		}
	}
}

func TestMuchReadingDoesNotPushAChangeOut(t *testing.T) {
	records := []audit.Record{record(audit.Action, "click"), result("click", "ok", post...)}
	records = append(records, slices.Repeat([]audit.Record{record(audit.Action, "hover"), result("hover", "ok")}, 3*maxOfAKind)...)
	if got := told(newHistory(viewer{}, nil), records...); len(got) != maxOfAKind+1 || !strings.HasPrefix(got[0], "change:") {
		t.Errorf("%d entries, of which the oldest is %q", len(got), got[0])
	}
}

func TestARemoteBrowserIsToldOnlyOfItsOwnSessions(t *testing.T) {
	visit := func(session string) audit.Record {
		return audit.Record{Kind: audit.Visit, Session: session, URL: "https://" + session + ".example/"}
	}
	h := newHistory(viewer{browser: "mine", remote: true}, []client.SessionInfo{{SessionID: "old"}})
	got := told(h,
		audit.Record{Kind: audit.SessionStart, Session: "own", Browser: "mine"},
		audit.Record{Kind: audit.SessionStart, Session: "other", Browser: "theirs"},
		audit.Record{Kind: audit.PolicyChange},
		visit("own"), visit("other"), visit("unknown"), visit("old"),
		audit.Record{Kind: audit.SessionStart, Session: "own", Browser: "theirs"}, visit("own"), // its id, used again
	)
	if want := []string{"note: Started work", "reading: Came to own.example", "reading: Came to old.example"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
