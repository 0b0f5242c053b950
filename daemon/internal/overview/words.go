package overview

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"bsk/daemon/internal/audit"
	"bsk/daemon/internal/policy"
	"bsk/extension/protocol"
	"bsk/internal/printable"
)

// verb words a command. A %s stands for its element, or for the address that it named.
type verb struct {
	past, plain string
	loads       bool
}

var verbs = map[string]verb{
	"open":             {"Opened %s", "open %s", true},
	"navigate":         {"Opened %s", "open %s", true},
	"tab create":       {"Opened a tab with %s", "open a tab with %s", true},
	"navigate-back":    {"Went back", "go back", true},
	"navigate-forward": {"Went forward", "go forward", true},
	"reload":           {"Reloaded the page", "reload the page", true},
	"click":            {"Clicked %s", "click %s", false},
	"hover":            {"Pointed at %s", "point at %s", false},
	"fill":             {"Filled in %s", "fill in %s", false},
	"type":             {"Typed into %s", "type into %s", false},
	"type (Enter)":     {"Pressed Enter in %s", "press Enter in %s", false},
	"press":            {"Pressed a key in %s", "press a key in %s", false},
	"press (Enter)":    {"Pressed Enter in %s", "press Enter in %s", false},
	"select":           {"Made a choice in %s", "make a choice in %s", false},
	"focus":            {"Moved to %s", "move to %s", false},
	"blur":             {"Left %s", "leave %s", false},
	"scroll-to":        {"Scrolled to %s", "scroll to %s", false},
	"wheel":            {"Scrolled %s", "scroll %s", false},
	"drag":             {"Dragged %s", "drag %s", false},
	"upload":           {"Gave a file to %s", "give a file to %s", false},
	"download":         {"Downloaded a file from %s", "download a file from %s", false},
	"evaluate":         {"Ran a script in the page", "run a script in the page", false},
	"dialog accept":    {"Answered OK to the page’s question", "answer OK to the page’s question", false},
	"dialog dismiss":   {"Dismissed the page’s question", "dismiss the page’s question", false},
	"extract table":    {"Read on in a table with %s", "read a table", false},
	"extract list":     {"Read on in a list with %s", "read a list", false},
	"observe":          {"Looked at %s", "read the page", false},
	"snapshot":         {"Looked at %s", "read the page", false},
	"fetch":            {"Read data from %s", "read data from %s", true},
	"debug start":      {"Began to capture the page’s requests", "capture the page’s requests", false},
	"debug request":    {"Read a captured request", "read a captured request", false},
	"record start":     {"Began to record what you do", "record what you do", false},
	"tab borrow":       {"Borrowed your tab", "borrow your tab", false},
	"access request":   {"Asked for access", "have the access that it asked for", false},
	"request-help":     {"Asked for your help", "ask for your help", false},
}

func verbOf(r audit.Record) verb {
	if v, known := verbs[r.Command]; known {
		return v
	}
	command := "“" + r.Command + "”"
	return verb{past: "Ran " + command + " on %s", plain: "run " + command}
}

func loadsPage(r audit.Record) bool { return verbOf(r).loads }

func did(r audit.Record) string { return strings.Replace(verbOf(r).past, "%s", objectOf(r), 1) }

func toDo(r audit.Record) string { return strings.Replace(verbOf(r).plain, "%s", objectOf(r), 1) }

var roleWords = map[string]string{"textbox": "field", "searchbox": "search field", "combobox": "list", "menuitem": "menu item"}

func objectOf(r audit.Record) string {
	role, quoted, _ := strings.Cut(r.Element, " ")
	name, err := strconv.Unquote(quoted)
	if err != nil { // the trail has cut it short
		name = strings.Trim(quoted, `"`)
	}
	switch role = cmp.Or(roleWords[role], role); {
	case loadsPage(r):
		return addressOf(r.URL)
	case name != "":
		return fmt.Sprintf("the %s “%s”", role, printable.Clip(name, 100))
	default:
		return "the " + cmp.Or(role, "page")
	}
}

func siteOf(address string) string {
	if u, err := url.Parse(address); err == nil {
		return printable.Clip(u.Host, 260)
	}
	return ""
}

// addressOf leaves out the query, which a person seldom needs.
func addressOf(address string) string {
	u, err := url.Parse(address)
	if err != nil || u.Host == "" {
		return cmp.Or(printable.Clip(address, 100), "a page")
	}
	return siteOf(address) + printable.Clip(strings.TrimSuffix(u.Path, "/"), 100)
}

func requestLine(request audit.Request, site string) string {
	address := addressOf(request.URL)
	if siteOf(request.URL) == site {
		address = cmp.Or(strings.TrimPrefix(address, site), "/")
	}
	line := "Sent " + printable.Clip(request.Method, 20) + " to " + address
	if request.Status >= 400 {
		line += fmt.Sprintf(", which the site answered with error %d", request.Status)
	}
	return line
}

var refusalWords = map[string]string{
	"user_denied":                 "You refused.",
	"confirmation_timeout":        "You did not answer in time.",
	"confirmation_ui_unavailable": "Nobody was there to ask.",
	"too_many_questions":          "It had asked you too often.",
	"consent_required":            "It has no grant for that.",
	"site_denied":                 "The policy denies this site.",
	"action_denied":               "The policy does not allow that here.",
	"host_only":                   "Only the host may do that.",
	"tab_not_found":               "It has no such tab.",
	"agent_window_scope":          "The tab is not its own.",
}

var holdWords = map[string]string{"stop": "You stopped it", "takeover": "You took over"}

// describe words a record that stands alone. Without a text, it is not worth a line.
func describe(r audit.Record) (kind protocol.EntryKind, text string, details []string) {
	switch r.Kind {
	case audit.Refusal:
		text = "Was not allowed to " + toDo(r)
		if method, _, blocked := strings.Cut(r.Outcome, " request "); blocked {
			text = "A request was stopped: " + printable.Clip(method, 20) + " " + addressOf(r.URL)
		}
		return protocol.RefusalEntry, text, sentences(cmp.Or(refusalWords[r.Reason], strings.ReplaceAll(r.Reason, "_", " ")))
	case audit.Attach:
		if r.Command != "" { // only in a tab of the person's
			text = "Read your tab at " + addressOf(r.URL)
		}
		return protocol.ReadingEntry, text, nil
	case audit.SessionStart:
		text = "Started work"
	case audit.SessionEnd:
		if text = "Ended its work"; r.Reason != r.Principal+" stopped it" {
			text, details = "Its session ended", sentences(r.Reason)
		}
	case audit.Borrow:
		text = "Borrowed your tab"
	case audit.Return:
		text = cmp.Or(map[string]string{"returned": "Returned your tab", "closed": "Your tab closed while it was borrowed"}[r.Outcome],
			"Its loan of your tab ended")
	case audit.PolicyChange:
		text, details = "The policy changed", slices.Concat(listed("Added", r.Added), listed("Removed", r.Removed))
	case audit.Grant:
		text, details = giver(r)+" allowed it to "+allowance(r), grantTerms(r)
	case audit.Revoke:
		text = giver(r) + " revoked its grant to " + allowance(r)
	case audit.Pause:
		text = cmp.Or(holdWords[r.Reason], "Paused")
		if r.Principal == "" {
			text = "All agents were paused"
		}
	case audit.Resume:
		if text = "Resumed"; r.Principal == "" {
			text = "All agents were resumed"
		}
	case audit.HeadLost:
		text = "The audit trail was damaged"
	}
	return protocol.NoteEntry, text, details
}

func giver(r audit.Record) string {
	if r.By == "person" {
		return "You"
	}
	return "The host"
}

// allowance words what a grant lets an agent do.
func allowance(r audit.Record) string {
	switch method, rest, _ := strings.Cut(r.Outcome, " "); {
	case r.Outcome == policy.MayRead.String():
		return "read " + siteOf(r.URL)
	case r.Outcome == policy.MayWrite.String():
		return "read and change " + siteOf(r.URL)
	case rest == "only reads":
		return "send " + method + " to " + addressOf(r.URL) + " as reading"
	default:
		return "send " + cmp.Or(method, "data") + " to " + addressOf(r.URL)
	}
}

func grantTerms(r audit.Record) []string {
	scope, _, timed := strings.Cut(r.Rule, "until ")
	if scope = strings.Replace(scope, "this task", "for this task", 1); timed {
		scope += "for a limited time"
	}
	if r.Reason == "" {
		return sentences(scope)
	}
	return append(sentences(scope), "Its reason: “"+printable.Clip(r.Reason, 200)+"”")
}

func listed(how string, items []string) []string {
	if len(items) == 0 {
		return nil
	}
	return []string{how + ": " + printable.Clip(strings.Join(items, "; "), 200)}
}

// sentences makes one of a phrase, or none of nothing.
func sentences(phrase string) []string {
	letters := []rune(strings.TrimSuffix(phrase, "."))
	if len(letters) == 0 {
		return nil
	}
	return []string{strings.ToUpper(string(letters[:1])) + string(letters[1:]) + "."}
}
