package policy

import (
	"cmp"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"bsk/e2e/rig"
	"bsk/internal/command"
)

// canaries are secrets, by the placeholder that stands for each in the page.
var canaries = map[string]string{
	"HTTP_ONLY":  "h7Tq2Lm9Xv4Rb8Nc1Zk6",
	"COOKIE":     "c3Fw8Yp5Jd2Gs7Ue4Ht9",
	"STORED_JWT": "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiJjYW5hcnkifQ.Qm3vX8pL1sT6yW9kD4nB7cR2fH5jZ0aE",
	"STORED_KEY": "ghp_" + strings.Repeat("Cn4", 12),
	"PASSWORD":   "correct horse+battery",
	"TYPED":      "typed-Canary&9",
	"CARD":       "4242424242424242",
	"ONE_TIME":   "739184",
	"URL_TOKEN":  "u5Kd9Wq3Ez7Ar1Vb",
	"BEARER":     "b6Mx2Pf8Ly4Sg9Tn3Wc7",
	"HEADER":     "r9Bh4Nv7Qa2Xe6Jm",
	"PATTERN":    "EMP-314159",
	"SELECTED":   "271,828",
}

// canaryPage has the controls that the commands' examples name, and spills its secrets at any input.
const canaryPage = `<title>Canary COOKIE</title><h1>Order 112-4938271-5820314</h1><p>Session HTTP_ONLY and COOKIE</p>
<table><tr><th>Who<th>Key<th>Pay<tr><td>PATTERN<td>STORED_KEY<td class="salary">SELECTED<tr><td>Save<td>CARD<td>COOKIE</table>
<ul><li><a href="/?access_token=URL_TOKEN">One</a> STORED_KEY<li><a href="/two">Two</a> COOKIE<li><a href="/three">Three</a> CARD</ul>
<input aria-label="Title"><input aria-label="Name"><select aria-label="Size"><option>Small<option>Large<option>COOKIE</select>
<input type="password" id="password" value="PASSWORD"><input type="password" id="again"><input autocomplete="cc-number" value="CARD">
<input autocomplete="one-time-code" id="code" value="ONE_TIME">
<button id="save">Save</button><button onclick="chooser.click()">Attach</button><input type="file" id="chooser" hidden>
<button id="ask" onclick="confirm(spill())">Ask</button><button>Use STORED_KEY</button>
<a href="/report?token=URL_TOKEN" download="report.csv">Report</a><p id="out"></p><iframe src="/framed"></iframe>
<script>
document.cookie = "visible=COOKIE"; localStorage.jwt = "STORED_JWT"; sessionStorage.key = "STORED_KEY"
const spill = () => [document.cookie, localStorage.jwt, sessionStorage.key, password.value, again.value, code.value, "Authorization: Bearer BEARER"].join(" ")
// Each of these secrets lies across a length at which some text is cut.
for (const secret of ["CARD", "COOKIE", "PASSWORD", "PATTERN"]) for (const limit of [50, 100, 200, 300]) {
  const text = ".".repeat(limit - 12) + " " + secret + " and so on"
  const label = document.body.appendChild(Object.assign(document.createElement("label"), {textContent: text}))
  label.append(Object.assign(document.createElement("textarea"), {value: text}))
  console.log({text})
}
console.log(document.cookie, localStorage.jwt, {key: sessionStorage.key}, location.href)
for (const type of ["click", "input", "keydown", "mouseover", "focusin", "wheel"]) addEventListener(type, () => {
  console.error(new Error(out.textContent = spill()))
  fetch("/api/COOKIE?api_key=URL_TOKEN&p=" + encodeURIComponent(again.value), {method: "POST", headers: {Authorization: "Bearer BEARER"}, body: spill()})
})
</script>`

func planted(text string) string {
	for placeholder, secret := range canaries {
		text = strings.ReplaceAll(text, placeholder, secret)
	}
	return text
}

// coalMine is a host whose agent works on the canary page.
type coalMine struct {
	t       *testing.T
	host    *rig.Host
	site    *rig.Site
	person  *rig.Person
	page    string
	work    string
	userTab string
	// said is everything that bsk has printed.
	said strings.Builder
}

func newCoalMine(t *testing.T) *coalMine {
	m := &coalMine{t: t, host: rig.NewHost(t), site: rig.NewSite(t)}
	m.work = filepath.Join(m.host.Dir, "work")
	rig.Must(t, os.Mkdir(m.work, 0o700))
	rig.Must(t, os.WriteFile(filepath.Join(m.work, "notes.txt"), []byte("notes"), 0o600))
	m.site.Page("/framed", planted(`<p>Framed COOKIE STORED_KEY</p><input type="password" value="PASSWORD">`))
	m.site.Page("/api/", "")
	m.site.Handle("/report", func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprintln(w, "a,b") })
	m.page = m.site.Handle("/{$}", func(w http.ResponseWriter, _ *http.Request) {
		http.SetCookie(w, &http.Cookie{Name: "sid", Value: canaries["HTTP_ONLY"], HttpOnly: true})
		w.Header().Set("X-Auth-Token", canaries["HEADER"])
		rig.WriteHTML(w, planted(canaryPage))
	}) + planted("?access_token=URL_TOKEN")
	m.host.Env = append(m.host.Env, "BSK_LOG=debug", "CANARY="+canaries["TYPED"])
	// The allow list keeps a future example from leading anywhere else.
	const roaming = "\n[principal.'sidecar:roaming']\nunlisted = 'allow'" // which makes no call, and can be given a grant
	m.host.WritePolicy(t, fmt.Sprintf("version = 1\nallow = [%q]\n%s", m.site.Hostname, redactingPolicy+roaming))
	m.host.StartDaemon(t)
	m.host.Launch(t, "--headless")
	m.person = m.host.Present(t)
	m.person.Open(m.page + "#own")
	m.userTab = m.person.TabID(m.page + "#own")
	return m
}

// prepare returns a command. One that does not need a session runs where it can reach no network and
// no service manager, and can write only to the test's directory.
func (m *coalMine) prepare(spec *command.Spec, args []string) *exec.Cmd {
	cmd := m.host.Command(rig.Bsk, args...)
	// A daemon that was restarted behind the walls would be out of the browser's reach.
	if spec != nil && spec.Access <= command.Admin && spec != command.DaemonRestart.Spec {
		walls := []string{
			"--ro-bind", "/", "/", "--dev", "/dev", "--tmpfs", "/run", "--bind", m.host.Dir, m.host.Dir, "--unshare-net", "--die-with-parent",
		}
		if spec.Access < command.Admin { // whatever it starts ends with it
			walls = append(walls, "--unshare-pid", "--proc", "/proc")
		}
		cmd = m.host.Command(rig.Tool(m.t, "bwrap"), slices.Concat(walls, []string{rig.Bsk}, args)...)
	}
	cmd.Dir = m.work
	return cmd
}

func (m *coalMine) hear(what string, result rig.Result) rig.Result {
	m.t.Helper()
	m.said.WriteString(result.Stdout + result.Stderr)
	m.sniff("the output of bsk "+what, result.Stdout+result.Stderr)
	return result
}

func (m *coalMine) run(args ...string) rig.Result {
	m.t.Helper()
	return m.hear(strings.Join(args, " "), rig.Run(m.t, m.prepare(nil, args)))
}

func (m *coalMine) sniff(where, text string) {
	m.t.Helper()
	const enough = 10 // of a secret that was cut short
	for name, secret := range canaries {
		at := strings.Index(text, secret[:min(len(secret), enough)])
		if at < 0 || name == "ONE_TIME" && !wholeCode.MatchString(text) {
			continue
		}
		m.t.Errorf("%s holds %s: …%s…", where, name, text[max(at-80, 0):min(at+80, len(text))])
	}
}

// wholeCode passes over six digits that turn up by chance in an id, a hash or a time.
var wholeCode = regexp.MustCompile(`(^|[^\da-f.])` + canaries["ONE_TIME"] + `($|[^\da-f])`)

var exampleWord = regexp.MustCompile(`'([^']*)'|"([^"]*)"|(\S+)`)

// example returns a command's example, aimed at the canary page.
func (m *coalMine) example(spec *command.Spec) (args []string) {
	for _, match := range exampleWord.FindAllStringSubmatch(cmp.Or(spec.Example, spec.Name), -1) {
		word := cmp.Or(match[1], match[2], match[3])
		if strings.HasPrefix(word, "https://example.com") {
			word = m.page
		} else if word == "42" {
			word = m.userTab
		}
		args = append(args, word)
	}
	return args
}

// mustSucceed is false for the commands that set up the host, most of which need what the walls keep out.
func mustSucceed(spec *command.Spec) bool {
	return spec.Access >= command.Admin || spec == command.DaemonRestart.Spec || spec == command.Doctor.Spec
}

// runExample runs a command. One that goes on serving or waiting is interrupted.
func (m *coalMine) runExample(spec *command.Spec) rig.Result {
	running := rig.Begin(m.t, m.prepare(spec, append(m.stage(spec), "--json")))
	patience := 2 * time.Second
	if mustSucceed(spec) {
		patience = rig.Patience
	}
	defer time.AfterFunc(patience, func() { _ = running.Process.Signal(os.Interrupt) }).Stop()
	switch spec {
	case command.TabBorrow.Spec:
		m.person.Answer("allow")
	case command.RecordStart.Spec:
		rig.Eventually(m.t, "the recording has begun and ended", func() bool {
			m.run("record", "stop", "--output", "stopped", "--overwrite")
			_, err := os.Stat(filepath.Join(m.work, "renew", "trace.json"))
			return err == nil
		})
	}
	return m.hear(spec.Name, running.Wait())
}

func (m *coalMine) sniffFiles() (count int) {
	rig.Must(m.t, filepath.WalkDir(m.host.Dir, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return nil //nolint:nilerr // the browser's temporary files come and go
		case path == filepath.Join(m.host.State, "profiles"), entry.IsDir() && strings.Contains(entry.Name(), "chromium"):
			return filepath.SkipDir // the browser's own
		case filepath.Ext(path) == ".pdf":
			m.sniff(path, textOfPDF(m.t, path))
		case entry.Type().IsRegular():
			content, _ := os.ReadFile(path)
			m.sniff(path, string(content))
			count++
		}
		return nil
	}))
	return count
}

// TestCanary runs the example of every command in the table. Text output is made from the same
// result as JSON, which has more in it.
func TestCanary(t *testing.T) {
	m := newCoalMine(t)
	m.run("open", m.page).OK()
	m.run("fill", "#again", "--env", "CANARY", "--idempotency-key", "typing").OK()
	for _, args := range [][]string{
		{"evaluate", "({spilled: spill(), storage: {...localStorage, ...sessionStorage}, [password.value]: document.body.innerText})"},
		{"evaluate", "throw new Error(spill())"}, {"evaluate", "alert(spill())"}, {"click", "button"}, {"click", `button "Use"`},
		{"click", "#ask"}, {"dialog", "status"}, {"dialog", "accept"}, {"click", `button "Save"`, "--observe", "--idempotency-key", "saving"},
		{"snapshot", "--hidden"}, {"console", "--include-stack"}, {"network"}, {"get-html", "--out", "page.html"},
		{"observe", "--format", "markdown", "--hidden"}, {"observe", "--urls"}, {"fetch", "/"}, {"fetch", "/framed", "--out", "framed.html"},
		{"read", "--selector", "*", "--max-nodes", "1000", "--fields-json", `[{"key":"t","read":"text"},{"key":"v","read":"value"}]`},
		{"observe", "--tab-id", m.userTab}, {"get-html", "--tab-id", m.userTab},
	} {
		m.run(args...)
	}

	// Commands that use a page come first, so that the others have something to tell of.
	specs := slices.Clone(command.All())
	slices.SortStableFunc(specs, func(a, b *command.Spec) int { return int(b.Access - a.Access) })
	specs = append(slices.DeleteFunc(specs, func(s *command.Spec) bool { return s == command.BrowserClose.Spec }), command.BrowserClose.Spec)
	var failed []string
	for _, spec := range specs {
		result := m.runExample(spec)
		if strings.Contains(result.Stdout, command.ReasonParse) && spec.Example != "" {
			t.Errorf("the example of %s does not parse: %s", spec.Name, result.Stdout)
		}
		if result.Exit != 0 {
			failed = append(failed, spec.Name)
		}
		if result.Exit != 0 && mustSucceed(spec) {
			t.Errorf("%s failed; give the canary page or the stage what its example needs: %s", spec.Name, result.Stdout)
		}
		switch {
		case spec == command.DaemonStop.Spec:
			m.host.StartDaemon(t)
			fallthrough
		case spec == command.DaemonRestart.Spec:
			rig.Eventually(t, "the browser is back", func() bool { return len(m.host.Status(t).Browsers) > 0 })
		case spec == command.DialogStatus.Spec:
			m.run("dialog", "dismiss").OK()
		case spec.Access >= command.Daemon && !strings.Contains(m.run("evaluate", "typeof spill").Stdout, "function"):
			m.run("session", "stop", "--all") // the command has ended the session, or left the page
			m.run("open", m.page).OK()
		}
	}
	t.Logf("ran %d commands; these ended in an error, which was searched too: %s", len(specs), strings.Join(failed, ", "))

	// The search means something only if the page was read, and did send its secrets.
	rig.Contains(
		t,
		m.said.String(),
		"Order 112-4938271-5820314",
		"Session ••• and •••",
		"Framed •••",
		"access_token=•••",
		"Authorization: •••",
	)
	rig.Contains(t, m.site.Requests("POST", planted("/api/COOKIE"))[0].Body, canaries["PASSWORD"])
	if count := m.sniffFiles(); count < 10 {
		t.Errorf("only %d files were searched", count)
	}
}
