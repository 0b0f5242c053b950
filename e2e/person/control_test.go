package person

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"

	"bsk/client"
	"bsk/e2e/rig"
)

const signIn = `<input id="name" aria-label="Name"><input id="secret" type="password" aria-label="Password"><a href="/home">Go</a>`

func TestEveryOutcomeOfARequestForHelp(t *testing.T) {
	d := newDesk(t, counter)
	d.Site.Page("/home", "<h1>Welcome</h1>")
	d.Do("navigate", d.Site.Page("/login", signIn))
	page := d.person.Find(d.Site.URL("/login"))
	ask := func(flags ...string) *rig.Running {
		return rig.Begin(t, d.Command(append([]string{"request-help", "--prompt", "<i>Sign in</i>"}, flags...)...))
	}

	asking := ask("--target", "#secret", "--target", "#absent", "--json")
	d.person.Prompt().Type("#note", "all yours")
	rig.Equal(t, page.Eval("getComputedStyle(secret).outlineWidth"), "3px")
	rig.Contains(t, d.person.Answer("done"), "<i>Sign in</i>")
	result := rig.JSON[client.HelpResult](asking.Wait())
	rig.Equal(
		t,
		fmt.Sprintln(result.Outcome, result.Note, result.ResolvedTargets),
		"continued all yours [{true  #secret} {false  #absent}]\n",
	)

	asking = ask()
	d.person.Answer("refuse")
	rig.Contains(t, asking.Wait().OK(), "outcome=cancelled")
	rig.Contains(t, ask("--timeout", "200ms").Wait().OK(), "outcome=timed_out")

	asking = ask("--target", "#name")
	d.person.Prompt()
	rig.Must(t, asking.Process.Kill())
	d.awaitNoPrompt(t, "")
	page.Await("document.getAnimations().length === 0")

	asking = ask(
		"--completion-criteria",
		`{"all": [{"url_matches": "/home$", "text_exists": "Welcome", "selector_missing": "#secret"}], "stable_for_ms": 0}`,
	)
	d.person.Prompt()
	page.Click("a")
	rig.Contains(t, asking.Wait().OK(), "outcome=completed")
	rig.Contains(t, d.Do("observe"), "Welcome")
	for _, bad := range []string{`{"some": []}`, `{"any": [{}]}`, `{"any": [{"url_matches": "("}]}`, `{"any": [{"selector_exists": "]"}]}`} {
		d.Fails(client.InvalidParams, "", "request-help", "--prompt", "x", "--completion-criteria", bad)
	}
}

func TestThePreferencesSwitchPromptsOff(t *testing.T) {
	d := newDesk(t, counter)
	popup := d.person.Open(rig.ExtensionOrigin + "/popup.html")
	defer popup.Close()
	toggle := func(on bool) {
		for _, name := range [][2]string{{"#confirm-borrow", "confirmBorrow"}, {"#allow-help", "allowHelp"}} {
			popup.Await(fmt.Sprintf("document.querySelector(%q).checked === %t", name[0], !on))
			popup.Click(name[0])
			d.worker.Await(fmt.Sprintf("chrome.storage.local.get().then(stored => stored.settings.%s === %t)", name[1], on))
		}
	}
	toggle(false)
	defer toggle(true)
	d.Do("tab", "borrow", d.tab)
	rig.Contains(t, d.Do("request-help", "--prompt", "Sign in"), "outcome=disabled")
	popup.Await(fmt.Sprintf(`document.querySelector("#sessions").innerText.includes(%q)`, d.Site.Hostname))
	rig.Contains(t, popup.Eval("document.body.innerText"), d.ID(), "sandbox", "“Mine”")
}

// hang starts a script that never ends, and returns once it runs.
func (d *desk) hang(t *testing.T) *rig.Running {
	t.Helper()
	before := len(d.Site.Requests("GET", "/running"))
	running := rig.Begin(t, d.Command("evaluate", `fetch("/running"), new Promise(() => {})`, "--json"))
	rig.Eventually(t, "the script runs", func() bool { return len(d.Site.Requests("GET", "/running")) > before })
	return running
}

func TestStopAndTakeOverHoldTheSessionUntilResumed(t *testing.T) {
	d := newDesk(t, counter)
	d.Load(counter)
	front := d.person.Find("front.html?session=" + d.ID())
	for how, hold := range map[string]func(){
		"stop":     func() { front.Click("[data-control=stop]") },
		"takeover": func() { front.Click("[data-control=takeover]") },
		// A headless browser has no bar to click, so this raises the event that the bar does.
		"debugger": func() { d.worker.Eval(`chrome.debugger.onDetach.dispatch({tabId: 0}, "canceled_by_user")`) },
	} {
		running := d.hang(t)
		hold()
		rig.Equal(t, running.Wait().Fails(client.UserAborted, "human_intervention").Effect(), client.EffectUnknown)
		d.Fails(client.UserAborted, "human_intervention", "observe")
		rig.Contains(t, d.Do("session", "heartbeat"), "held="+how)
		waiting := rig.Begin(t, d.Command("session", "heartbeat", "--wait"))
		front.Click("[data-control=resume]")
		rig.Lacks(t, waiting.Wait().OK(), "held")
		d.Do("observe")
		d.Do("click", "button")
	}
}

func TestAfterCtrlCInputWaitsForAnObservation(t *testing.T) {
	d := newDesk(t, counter)
	d.Load(counter)
	for _, lift := range [][]string{{"observe"}, {"ledger", "resolve"}} {
		running := d.hang(t)
		rig.Must(t, running.Process.Signal(os.Interrupt))
		rig.Equal(t, running.Wait().Fails(client.Cancelled, "").Effect(), client.EffectUnknown)
		rig.Equal(t, d.Fails(client.PermissionDenied, "uncertain_prior_effect", "click", "button").Effect(), client.EffectNone)
		rig.Contains(t, d.Do("ledger", "status"), "UNKNOWN", "blocks input")
		d.Do(lift...)
		d.Do("click", "button")
	}
	rig.Equal(t, d.Eval("out.textContent"), "2")
}

func TestAnExpiredLeaseClearsSecretsAndReturnsTabs(t *testing.T) {
	d := newDesk(t, signIn)
	before, page := d.place(), d.person.Find(d.url)
	a := d.Host.NewAgent(t, "--ttl", "4s")
	a.Borrow(d.person, d.tab)
	a.Do("fill", "#name", "--value", "Ann")
	a.Do("fill", "#secret", "--value", "hunter2")
	rig.Contains(t, a.Do("request-help", "--prompt", "Wait", "--timeout", "5s"), "timed_out") // longer than the lease
	rig.Contains(t, a.Do("session", "heartbeat"), "ttl=4s")
	rig.Eventually(t, "the session has ended", func() bool { return !strings.Contains(d.Do("session", "list"), a.ID()) })
	rig.Equal(t, d.place(), before)
	rig.Equal(t, page.Eval(`[...document.querySelectorAll("input")].map(input => input.value).join()`), "Ann,")
	rig.Contains(t, a.Fails(client.NotFound, "session_not_found", "observe").Message, "ended at 2", "lease expired")
	rig.Contains(t, d.Host.Bsk(t, "logs").OK(), "outcome=leaked")
}

func TestAChangeOfSignInElsewhereStopsTheNextInput(t *testing.T) {
	d := newDesk(t, counter)
	d.Site.Handle("/as", func(w http.ResponseWriter, r *http.Request) {
		http.SetCookie(w, &http.Cookie{Name: "s", Value: r.URL.RawQuery, HttpOnly: true})
	})
	theirs := d.person.Find(d.url)
	d.Load(counter)
	const noticed = rig.StoredSessions + `.then(sessions => sessions.some(s => s.signInChanges?.length > 0))`
	for _, change := range []string{`fetch("/as?bob")`, `localStorage.workspaceId = "other"`, `document.cookie = "auth_token=bob"`} {
		d.Do("observe")
		theirs.Eval(change)
		d.worker.Await(noticed)
		failure := d.Fails(client.PermissionDenied, "stale_origin", "click", "button")
		rig.Equal(t, failure.Effect(), client.EffectNone)
		d.Do("observe")
		d.Do("click", "button")
	}
	d.Do("observe")
	theirs.Eval(`document.cookie = "_ga_session=1"; document.cookie = "_hjSessionUser_1=2"; localStorage.theme = "dark"; fetch("/as?bob")`)
	d.Eval(`fetch("/as?ann").then(() => { document.cookie = "auth_token=ann"; localStorage.workspaceId = "own" })`)
	d.Do("click", "button")
	rig.Equal(t, d.Eval("out.textContent"), "4")
}

func TestASessionCookieThatOnlyRotatesStopsNothing(t *testing.T) {
	d := newDesk(t, counter)
	// Like a site that keeps its sessions in the cookie, this one sends a new value with every answer.
	d.Site.Handle("/app/", func(w http.ResponseWriter, r *http.Request) {
		cookie := &http.Cookie{Name: "s", Value: rand.Text(), Path: "/", HttpOnly: true}
		if r.URL.Path == "/app/bye" {
			cookie.MaxAge = -1
		}
		http.SetCookie(w, cookie)
		if r.URL.Path == "/app/2" {
			http.Redirect(w, r, "/app/", http.StatusFound)
		}
	})
	theirs := d.person.Find(d.url)
	const token = `(localStorage.token = ["{}", JSON.stringify({sub: %q, exp: Math.random()}), ""].map(part => btoa(part).replace(/=/g, "")).join(".").replace("e30", "eyJ9"))`
	theirs.Eval(`fetch("/app/").then(() => ` + fmt.Sprintf(token, "ann") + ")")
	d.Do("navigate", d.Site.Page("/ours", counter))
	ours := d.person.Find(d.Site.URL("/ours"))
	noticed := rig.StoredSessions + `.then(sessions => sessions.some(s => s.signInChanges?.length > 0))`
	d.Do("observe")
	for _, routine := range []string{`fetch("/app/inbox?page=2")`, `fetch("/app/refresh", {method: "POST"})`, fmt.Sprintf(token, "ann")} {
		theirs.Eval(routine)
		d.Do("click", "button")
		d.Do("click", "button") // by now the extension has heard of it
	}
	for _, change := range []string{`fetch("/app/session", {method: "POST"})`, `fetch("/app/2")`, fmt.Sprintf(token, "bob"), `fetch("/app/bye")`} {
		d.Do("observe")
		theirs.Eval(change)
		d.worker.Await(noticed)
		// A later rotation does not hide it, in either tab.
		theirs.Eval(`fetch("/app/inbox")`)
		ours.Eval(`fetch("/app/inbox").then(() => fetch("/app/save", {method: "POST"}))`)
		d.Fails(client.PermissionDenied, "stale_origin", "click", "button")
	}
	d.Do("observe")
	d.Eval(`fetch("/app/save", {method: "POST"}).then(() => fetch("/app/bye"))`)
	d.Do("click", "button")
	d.Do("click", "button")
}
