package policy

import (
	"fmt"
	"image/color"
	"image/png"
	"os"
	"strings"
	"testing"

	"bsk/client"
	"bsk/e2e/rig"
)

func TestADeniedSiteIsHiddenFromTheAgentAndOpenToThePerson(t *testing.T) {
	bank := rig.NewSite(t)
	a := under(t, fmt.Sprintf("preset = 'open'\ndeny = [%q]", bank.Hostname))
	person := a.Host.Present(t)
	bank.Page("/widget", "<p>Widget balance</p>")
	bank.Page("/linked", "<title>Linked</title>")
	a.Load("<p>Busy here</p>")
	account := person.Open(bank.Page("/account", "<title>Savings</title><p>Balance</p>"))
	defer account.Close()
	tab := person.TabID(bank.URL("/account"))

	tabs := a.Do("tab", "list")
	rig.Contains(t, tabs, tab, "(hidden by policy)")
	rig.Lacks(t, tabs, "Savings", bank.Hostname)
	for _, args := range [][]string{{"observe", "--tab-id", tab}, {"get-html", "--tab-id", tab}, {"screenshot", "--tab-id", tab}, {"tab", "borrow", tab}} {
		rig.Lacks(t, denied(t, a, "site_denied", args...).Message, bank.Hostname)
	}

	// The person is on the very site that the agent is on, and follows a link from it to a new tab.
	portal := a.Site.Page(
		"/portal",
		fmt.Sprintf(`<p>Portal</p><a target="_blank" href=%q>Bank</a><iframe style="position: fixed; left: 0; top: 200px" src=%q></iframe>`,
			bank.URL("/linked"), bank.URL("/widget")),
	)
	own := person.Open(portal)
	defer own.Close()
	own.Click("a")
	rig.Eventually(t, "the person's link has loaded", func() bool {
		linked := person.Targets(bank.URL("/linked"))
		return len(linked) == 1 && linked[0].Title == "Linked"
	})
	person.Find(bank.URL("/linked")).Close()
	rig.Eventually(t, "the person's frame has loaded", func() bool { return len(bank.Requests("GET", "/widget")) > 0 })
	seen := a.Do("observe", "--tab-id", person.TabID(portal))
	rig.Contains(t, seen, "Portal", "not read")
	rig.Lacks(t, seen, "Widget balance")
	file, err := os.Open(a.Do("screenshot", "--tab-id", person.TabID(portal)))
	rig.Must(t, err)
	defer file.Close()
	picture, err := png.Decode(file)
	rig.Must(t, err)
	if inFrame := color.GrayModel.Convert(picture.At(150, 300)).(color.Gray).Y; inFrame < 120 || inFrame > 135 {
		t.Errorf("the denied frame is not covered in grey: its brightness is %d", inFrame)
	}
	recorded(t, a.Host, "attach", a.ID(), portal, "observe")
}

func TestReadOnlyReadsAndFollowsLinksButChangesNothing(t *testing.T) {
	a := under(t, `preset = "read-only"`)
	a.Site.Page("/next", "<p>Second page</p>")
	a.Load(`<input aria-label="Note"><input type="file"><a href="/next">Next</a><button id="delete">Delete account</button>
		<button id="like" onclick="fetch('/like', {method: 'POST'}); new WebSocket('/socket')">Like</button>`)
	rig.Must(t, os.WriteFile(a.Dir+"/note.txt", []byte("note"), 0o600))
	for _, args := range [][]string{
		{"evaluate", "1"}, {"fill", `textbox "Note"`, "--value", "x"}, {"press", "x"}, {"click", "#delete"},
		{"upload", "[type=file]", "--file", "note.txt"},
	} {
		denied(t, a, "action_denied", args...)
	}
	rig.Contains(t, a.Do("click", "#like"), "POST /like", "the policy refuses this")
	recorded(t, a.Host, "refusal", a.ID(), "/like", "POST request blocked")
	recorded(t, a.Host, "refusal", a.ID(), "/socket")
	untouched(t, a.Site, "/like", "/socket")
	rig.Contains(t, a.Do("click", "a"), "Second page")
}

func TestSiteRulesHoldWithoutTheDebuggerOrTheDaemon(t *testing.T) {
	h, bank := rig.Start(t), rig.NewSite(t)
	h.Bsk(t, "policy", "deny", bank.Hostname).OK()
	a, person := h.NewAgent(t), h.Present(t)
	a.Load("<p>Waiting</p>")
	page, tab := person.Find(a.Site.URL("/")), person.TabID(a.Site.URL("/"))
	h.KillDaemon(t)
	person.Worker().Eval(fmt.Sprintf("chrome.debugger.detach({tabId: %s}).catch(() => {})", tab))

	reach := func(site *rig.Site) string {
		return page.Eval(fmt.Sprintf(`fetch(%q, {mode: "no-cors"}).then(() => "sent", () => "blocked")`, site.URL("/late")))
	}
	rig.Equal(t, reach(bank), "blocked")
	rig.Equal(t, reach(a.Site), "sent")
	untouched(t, bank, "/late")
	h.StartDaemon(t)
	rig.Contains(t, h.Bsk(t, "audit", "verify").OK(), "intact")
}

func TestThePolicyFileIsFollowedAndAMistakeNeverOpensIt(t *testing.T) {
	h := rig.NewHost(t)
	h.KeepDefaultPolicy(t)
	h.StartDaemon(t)
	explain := func(args ...string) string { return h.Bsk(t, append([]string{"policy", "explain"}, args...)...).OK() }
	rig.Contains(t, explain("example.com", "--action", "irreversible"), "ask:")
	rig.Contains(t, explain("example.com", "--action", "evaluate"), "allow:")
	rig.Contains(t, explain("example.com", "--action", "evaluate", "--principal", "sandbox"), "ask:")
	rig.Contains(t, explain("file:///tmp/x"), "deny:")

	rig.Contains(t, h.Bsk(t, "policy", "deny", "https://Bank.Example/login?next=1").OK(), "deny: bank.example")
	rig.Contains(t, h.Bsk(t, "policy", "allow", "wiki.example", "--principal", "sidecar:ci").OK(), "not allowed by name is refused")
	text, err := os.ReadFile(h.PolicyFile())
	rig.Must(t, err)
	rig.Contains(t, string(text), "# What agents may do", "bank.example")
	h.Bsk(t, "policy", "use", "strict", "--json").Fails(client.InvalidParams, "")
	h.Bsk(t, "policy", "deny", "a.example", "--principal", "root", "--json").Fails(client.InvalidParams, "")

	h.WritePolicy(t, "\ufeffversion = 1\r\ndeny = ['Shop.Example']\r\n")
	rig.Eventually(t, "the saved file is in force", func() bool { return strings.HasPrefix(explain("www.shop.example"), "deny:") })
	byCommand := recorded(t, h, "policy_change", "policy deny", "bank.example")
	rig.Equal(t, byCommand.Principal == "host" && byCommand.PID != 0, true)
	rig.Equal(t, recorded(t, h, "policy_change", "shop.example").Principal, "")
	rig.Contains(t, h.Bsk(t, "audit").OK(), `reason="the file was saved" added="deny = \"shop.example\"" removed="deny = \"bank.example\""`)
	h.WritePolicy(t, "version = 1\ndenny = []\n")
	rig.Eventually(t, "the mistake is shown", func() bool { return strings.Contains(h.Bsk(t, "policy", "show").OK(), "line 2") })
	rig.Contains(t, explain("shop.example"), "deny:")
	rig.Contains(t, explain("example.com"), "allow:")
	h.Env = append(h.Env, "BSK_DOCTOR_BROWSER_WAIT_MS=0")
	rig.Contains(t, h.Bsk(t, "doctor").Exits(1).Stdout, "policy valid", "line 2", "the last good policy holds", h.PolicyFile())

	h.Bsk(t, "daemon", "restart", "--port", "0").OK()
	rig.Contains(t, explain("example.com"), "deny:", "line 2")
	fromSandbox := h.Client(t, "doctor").Exits(1).Stdout
	rig.Contains(t, fromSandbox, "line 2", "every site is refused")
	rig.Lacks(t, fromSandbox, h.PolicyFile())
}
