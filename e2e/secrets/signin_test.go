package secrets

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pquerna/otp/totp"

	"bsk/client"
	"bsk/e2e/rig"
)

// carelessPage repeats the password wherever a page can.
const carelessPage = `<title>Sign in</title><form method=post action=/password><label>User <input name=user></label>
	<label>Password <input name=password type=password oninput="console.log('typed', value); fetch('/strength?of=' + encodeURIComponent(value))"></label>
	<button>Sign in</button></form>`

func TestAnAgentSignsInWithTwoFactorsAndNoOutputOrFileHoldsEither(t *testing.T) {
	h, site, lookAlike, password := rig.NewHost(t), rig.NewSite(t), rig.NewSite(t), newPassword()
	h.Env = append(h.Env, "BSK_LOG=debug")
	h.StartDaemon(t)
	h.Launch(t, "--headless")
	site.Page("/strength", "")
	site.Handle("/password", func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("password") == password {
			rig.WriteHTML(w, `<p>You gave `+password+`</p><form action=/code><label>Number <input name=n></label></form>`)
		}
	})
	codes := make(chan string, 1)
	site.Handle("/code", func(w http.ResponseWriter, r *http.Request) {
		if totp.Validate(r.FormValue("n"), seed) {
			codes <- r.FormValue("n")
			rig.WriteHTML(w, `<h1>Welcome</h1><p>`+r.FormValue("n")+` was right for `+password)
		}
	})
	name := store(t, h, password, "--site", site.URL("/login"), "--principal", "sandbox")
	code := store(t, h, seed, "--site", site.URL(""), "--kind", "totp", "--principal", "sandbox")

	work, said := filepath.Join(h.Dir, "work"), new(strings.Builder)
	rig.Must(t, os.Mkdir(work, 0o700))
	agent := func(args ...string) rig.Result {
		result := rig.Run(t, rig.Sandboxed(t, rig.Client, h.Home, work, args...))
		said.WriteString(result.Stdout + result.Stderr)
		return result
	}
	rig.Contains(t, agent("secret", "list").OK(), name, code, "totp", site.URL(""))
	agent("open", lookAlike.Page("/{$}", carelessPage+telling)).OK()
	agent("fill", `textbox "Password"`, "--from-secret", name, "--json").Fails(client.PermissionDenied, "secret_wrong_origin")
	agent("open", site.Page("/{$}", carelessPage)).OK()
	rig.Contains(t, agent("fill", `textbox "Password"`, "--from-secret", name, "--submit", "--idempotency-key", "one").OK(), "length=hidden")
	steps := fmt.Sprintf(`[{"action": "fill", "target": "textbox \"Number\"", "from_secret": %q, "submit": true}]`, code)
	rig.Contains(t, agent("plan", "--steps", steps, "--observe", "--idempotency-key", "two").OK(), "fill ok", `heading "Welcome"`)
	for _, args := range []string{"console", "network", "tab list", "ledger status", "get-html --out page.html", "observe --json"} {
		agent(strings.Fields(args)...).OK()
	}

	// The marks of the origin and the masks outlast the daemon and the worker.
	h.AwaitReconnect(t, func() { h.Bsk(t, "daemon", "restart", "--port", "0").OK() })
	h.AwaitReconnect(t, h.Person(t).Worker().Close)
	rig.Contains(t, agent("observe").OK(), "••• was right for •••")
	agent("evaluate", "1", "--json").Fails(client.PermissionDenied, "script_after_secret")
	agent("close").OK()
	rig.Contains(t, agent("open", site.Page("/profile", "<p>Yours is "+password)).OK(), "Yours is •••")

	rig.Contains(t, h.Bsk(t, "audit").OK(), "fill (from "+name+")", "secret_wrong_origin", "secret add")
	rig.Contains(t, said.String(), "typed •••", "/strength?of=•••")
	rig.Equal(t, len(got(lookAlike)), 0)
	files := h.Files(t)
	rig.Contains(t, files["state/secrets.json"], seed)
	delete(files, "state/secrets.json")
	files["the agent's output"] = said.String()
	leak := regexp.MustCompile(`Tr0ub4dor|` + password[len(password)-8:] + `|` + seed + `|[^\da-f.]` + <-codes + `[^\da-f]`)
	for path, content := range files {
		if found := leak.FindString(content); found != "" {
			t.Errorf("%s holds %q", path, found)
		}
	}
}

func TestAReplayEntersAStoredSecret(t *testing.T) {
	a, name, password := shop(t)
	trace := filepath.Join(a.Dir, "trace.json")
	rig.Must(t, os.WriteFile(trace, fmt.Appendf(nil, `{"version": %d, "entry": {"start_url": %q}, "steps": [
		{"op": "fill", "target": {"role": "textbox", "name": "Password"}, "value": "•••", "redacted": true, "variable": "password"}]}`,
		client.TraceVersion, a.Site.Page("/{$}", `<input type=password aria-label=Password>`+telling)), 0o600))
	rig.Contains(t, a.Fails(client.InvalidParams, "value_required", "replay", trace).Hint, "--from-secret")
	a.Fails(client.NotFound, "secret_not_found", "replay", trace, "--from-secret", "password=other")
	a.Fails(client.InvalidParams, "", "replay", trace, "--from-secret", "password="+name, "--from-secret", "start_url="+name)
	a.Fails(client.NotFound, "secret_not_found", "plan", "--steps",
		fmt.Sprintf(`[{"action": "navigate", "url": %q}, {"action": "fill", "target": "input", "from_secret": "other"}]`, a.Site.URL("/")))
	rig.Equal(t, len(a.Site.Requests("GET", "/")), 0)
	rig.Contains(t, a.Do("replay", trace, "--from-secret", "password="+name), "replay ok", "length=hidden")
	gotOnly(t, a.Site, password)
}

func TestThePersonIsAskedForAPrincipalThatIsNotNamed(t *testing.T) {
	a, password := rig.Shared(t).NewAgent(t), newPassword()
	name := store(t, a.Host, password, "--site", a.Site.URL(""), "--principal", "sidecar:other")
	a.Load(`<input type=password aria-label=Password>` + telling)
	fill := []string{"fill", "input", "--from-secret", name}
	rig.Lacks(t, a.Do("secret", "list"), name)
	rig.Contains(t, a.Fails(client.Unsupported, "confirmation_ui_unavailable", fill...).Hint, "bsk secret add "+name, "--principal sandbox")

	person := a.Host.Present(t)
	asking := rig.Begin(t, a.Command(fill...))
	rig.Contains(t, person.Answer("once"), name, a.Site.URL(""), `textbox "Password"`)
	asking.Wait().OK()
	asking = rig.Begin(t, a.Command(append(fill, "--json")...))
	person.Answer("refuse")
	asking.Wait().Fails(client.Cancelled, "user_denied")
	gotOnly(t, a.Site, password)
}

func TestACodeGoesIntoBoxesOfEveryKind(t *testing.T) {
	a := rig.Shared(t).NewAgent(t)
	boxes := func(count int, attributes string) string {
		return "<div>" + strings.Repeat(`<input aria-label=Digit style="width: 40px" `+attributes+`>`, count) + "</div>"
	}
	const report = `<script>const digits = () => [...document.querySelectorAll("input")].map((box) => box.value).join("")</script>
		<button onclick="fetch('/got', {method: 'POST', body: digits()})">Check</button>`
	for i, page := range []string{
		boxes(6, `maxlength=1`),
		boxes(6, `maxlength=1 oninput="nextSibling?.focus()"`),
		boxes(6, `onkeyup="if (value) nextSibling?.focus()"`),
		boxes(6, `onkeydown="event.preventDefault(); if (/^\d$/.test(event.key)) { value = event.key; nextSibling?.focus() }"`),
		boxes(6, `maxlength=6 oninput="const fresh = cloneNode(); replaceWith(fresh); fresh.nextSibling?.focus()"`),
		boxes(2, `maxlength=3`),
		`<input aria-label=Code type=number value=12>`,
	} {
		name := store(
			t,
			a.Host,
			"otpauth://totp/Shop:ann?secret="+seed+"&period=300",
			"--site",
			a.Site.URL(""),
			"--kind",
			"totp",
			"--principal",
			"sandbox",
		)
		a.Load(page + report)
		a.Do("fill", "input:first-child", "--from-secret", name)
		if page := a.Do("observe"); regexp.MustCompile(`textbox.*= ?"\d`).MatchString(page) || !strings.Contains(page, "•••") {
			t.Errorf("the code is not masked:\n%s", page)
		}
		a.Do("click", "button")
		if valid, _ := totp.ValidateCustom(got(a.Site)[i], seed, time.Now(), totp.ValidateOpts{Period: 300, Skew: 1, Digits: 6}); !valid {
			t.Errorf("%s got %q", page, got(a.Site)[i])
		}
	}

	name := store(t, a.Host, seed, "--site", a.Site.URL(""), "--kind", "totp", "--principal", "sandbox")
	a.Site.Page("/home", "<h1>Welcome</h1>")
	a.Load(`<form action=/home method=post oninput="if (elements[5].value) submit()">` + boxes(6, "name=d maxlength=1") + "</form>")
	rig.Contains(t, a.Do("fill", "input:first-child", "--from-secret", name, "--submit", "--observe"), "Welcome")
	sent := a.Site.Requests("POST", "/home")
	rig.Equal(t, len(sent), 1)
	rig.Equal(t, totp.Validate(strings.NewReplacer("d=", "", "&", "").Replace(sent[0].Body), seed), true)
}

func TestACommandGivesTheValueAtEachUseAndKeepsItsStderr(t *testing.T) {
	a, file := rig.Shared(t).NewAgent(t), filepath.Join(t.TempDir(), "value")
	a.Host.Bsk(t, "secret", "add", "work", "--site", a.Site.URL(""), "--principal", "sandbox", "--command", "echo vault-is-locked >&2; cat "+file).
		OK()
	a.Load(`<input type=password>` + telling)
	failure := a.Fails(client.ProtocolError, "secret_unavailable", "fill", "input", "--from-secret", "work")
	rig.Contains(t, failure.Message, "exit status 1")
	rig.Lacks(t, fmt.Sprint(*failure)+a.Do("secret", "list", "--json"), "vault-is-locked", file)
	passwords := []string{newPassword(), newPassword()}
	for _, password := range passwords {
		rig.Must(t, os.WriteFile(file, []byte(password+"\r\n"), 0o600))
		a.Do("fill", "input", "--from-secret", "work")
	}
	gotOnly(t, a.Site, passwords...)

	for _, args := range [][]string{{"add", "mine", "--site", a.Site.URL(""), "--command", "id"}, {"remove", "work"}} {
		a.Fails(client.PermissionDenied, "host_only", slices.Concat([]string{"secret"}, args)...)
	}
	a.Host.Bsk(t, "secret", "remove", "work").OK()
	a.Fails(client.NotFound, "secret_not_found", "fill", "input", "--from-secret", "work")
}
