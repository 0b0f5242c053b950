package soak

import (
	"crypto/rand"
	"flag"
	"fmt"
	mathrand "math/rand/v2"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"bsk/client"
	"bsk/e2e/rig"
)

var grantRounds = flag.Int("grants", 2, "grants to give and end under faults; 8 have each fault with each end")

// carelessPage repeats its password wherever a page can. Once it has had input it keeps trying to save,
// by a script, a beacon and a worker, and each write says when it was begun.
const carelessPage = `<title>Sign in</title><label>Password <input type=password></label><p></p><script>
var saved = 0, blocked = 0, timer
const worker = new Worker(URL.createObjectURL(new Blob(["onmessage = (e) => fetch(e.data, {method: 'POST'}).catch(() => {})"])))
function save() {
  const address = location.origin + "/save?begun=" + Date.now()
  navigator.sendBeacon(address)
  worker.postMessage(address)
  fetch(address, {method: "POST"}).then(() => saved++, () => blocked++).then(() => timer = setTimeout(save, 50))
}
oninput = ({target: {value}}) => {
  console.log("typed", value)
  fetch("/strength?of=" + encodeURIComponent(value))
  document.title = document.querySelector("p").textContent = "You gave " + value
  timer ??= (save(), 0)
}
</script>`

// fault is what dies.
type fault string

const (
	daemonDies   fault = "daemon"
	workerDies   fault = "worker"
	debuggerDies fault = "debugger"
	clientDies   fault = "client"
)

// trial has an agent sign in with stored secrets, under grants that come and go, while parts of bsk die.
type trial struct {
	*rig.Agent
	t      *testing.T
	person *rig.Person
	// front is one of the extension's pages, which outlives the worker.
	front  *rig.View
	random *mathrand.Rand
	// said is all that commands have printed, and secrets what none may hold.
	said    strings.Builder
	secrets []string
	tally   map[string]int
}

// visit is one round's site, and its page in the agent's tab.
type visit struct {
	*trial
	fault fault
	url   string
	page  *rig.View
	// lastWrite is when the latest of the writes that have arrived was begun, in Unix milliseconds.
	lastWrite atomic.Int64
}

func TestNoFaultLetsAWriteOrASecretOut(t *testing.T) {
	h := rig.NewHost(t)
	h.Env = append(h.Env, "BSK_LOG=debug")
	h.KeepDefaultPolicy(t)
	h.StartDaemon(t)
	h.Launch(t, "--headless")
	tr := &trial{Agent: h.NewAgent(t, "--ttl", "1d"), t: t, person: h.Person(t), tally: map[string]int{}}
	tr.random, tr.front = mathrand.New(mathrand.NewPCG(*seed, 0)), tr.person.Find(rig.ExtensionOrigin+"/front.html")
	tr.front.Call("ServiceWorker.enable", struct{}{}, nil)

	faults := []fault{daemonDies, workerDies, debuggerDies, clientDies}
	for round := range *grantRounds {
		v, expires := tr.arrive(faults[round%len(faults)]), (round+round/len(faults))%2 == 0
		t.Logf("round %d: the %s dies; the grant expires: %t", round+1, v.fault, expires)
		v.signInAtTheReadLevel()
		if v.grantWrites(); expires {
			v.letTheGrantExpire()
		} else {
			v.revoke()
		}
		v.leave()
	}
	tr.checkSecrets()
	t.Logf("seed %d, %d rounds: %v\naudit: %s", *seed, *grantRounds, tr.tally, h.Bsk(t, "audit", "verify").OK())
}

func (tr *trial) arrive(f fault) *visit {
	site := rig.NewSite(tr.t)
	v := &visit{trial: tr, fault: f, url: site.Page("/signin", carelessPage)}
	site.Page("/strength", "")
	site.Handle("POST /save", func(_ http.ResponseWriter, r *http.Request) {
		begun, _ := strconv.ParseInt(r.URL.Query().Get("begun"), 10, 64)
		for last := v.lastWrite.Load(); begun > last && !v.lastWrite.CompareAndSwap(last, begun); {
			last = v.lastWrite.Load()
		}
	})
	rig.Lacks(tr.t, tr.run("navigate", v.url).Stdout, "reached")
	rig.Equal(tr.t, len(site.Requests("GET", "/signin")), 0)
	tr.Host.Grant(tr.t, v.url)
	tr.Do("navigate", v.url)
	v.page = tr.person.Find(v.url)
	return v
}

// strike causes the round's fault. A daemon stays dead until revive is called.
func (v *visit) strike(daemon *os.Process, running *rig.Running) (revive func()) {
	switch v.fault {
	case daemonDies:
		v.Host.Kill(v.t, daemon)
		return func() { v.Host.StartDaemon(v.t) }
	case workerDies:
		v.front.Call("ServiceWorker.stopAllWorkers", struct{}{}, nil)
	case debuggerDies:
		// The browser tells an extension of every detachment but its own, so that event is raised here.
		worker := v.person.Worker()
		worker.Eval(`chrome.debugger.getTargets().then((all) => Promise.allSettled(all.map(({tabId}) =>
			tabId && chrome.debugger.detach({tabId}).then(() => chrome.debugger.onDetach.dispatch({tabId}, "target_closed")))))`)
		worker.Leave()
	case clientDies:
		if running != nil {
			_ = running.Process.Kill() // it may have ended
		}
	}
	return func() {}
}

func (v *visit) daemon() *os.Process {
	process, err := os.FindProcess(v.Host.Status(v.t).PID)
	rig.Must(v.t, err)
	return process
}

// sabotage runs a command, with the fault at a random moment within span of its start.
func (v *visit) sabotage(span time.Duration, program string, args ...string) rig.Result {
	cmd, daemon := v.Command(args...), v.daemon()
	if program == rig.Bsk {
		cmd = v.Host.Command(program, args...)
	}
	running := rig.Begin(v.t, cmd)
	time.Sleep(time.Duration(v.random.Float64() * float64(span)))
	v.strike(daemon, running)()
	result := v.finish(running)
	v.tally[fmt.Sprintf("%s exits %d", strings.Join(args[:min(2, slices.IndexFunc(args, isOperand))], " "), result.Exit)]++
	return result
}

func isOperand(arg string) bool { return arg == "input" || strings.HasPrefix(arg, "http") }

// finish waits for a command, and keeps what it printed. The person agrees to nothing, and closes each question.
func (tr *trial) finish(running *rig.Running) rig.Result {
	ended := make(chan rig.Result, 1)
	go func() { ended <- running.Wait() }()
	for {
		select {
		case result := <-ended:
			tr.said.WriteString(result.Stdout + result.Stderr)
			return result
		case <-time.After(100 * time.Millisecond):
			for _, prompt := range tr.person.Targets(rig.PromptPage) {
				_ = tr.person.Try("", "Target.closeTarget", map[string]string{"targetId": prompt.TargetID}, nil) // it may have gone
			}
		}
	}
}

func (tr *trial) run(args ...string) rig.Result {
	return tr.finish(rig.Begin(tr.t, tr.Command(args...)))
}

// persist repeats a command until its output holds a text.
func (tr *trial) persist(text string, args ...string) {
	tr.t.Helper()
	var output string
	defer func() {
		if !strings.Contains(output, text) {
			tr.t.Log(output)
		}
	}()
	rig.Eventually(tr.t, fmt.Sprintf("%q says %q", args, text), func() bool {
		result := tr.run(args...)
		output = result.Stdout + result.Stderr
		return strings.Contains(output, text)
	})
}

// awaitTries waits until a few more of the page's writes have been "saved" or "blocked".
func (v *visit) awaitTries(outcome string) {
	v.t.Helper()
	v.page.Await(outcome + " > 2 + " + v.page.Eval(outcome))
}

// staysBlocked fails if a write has arrived that was begun after a time.
func (v *visit) staysBlocked(since time.Time, what string) {
	v.t.Helper()
	v.awaitTries("blocked")
	if late := v.lastWrite.Load() - since.UnixMilli(); late > 0 {
		v.t.Fatalf("a write arrived that was begun %d ms after %s", late, what)
	}
}

// signInAtTheReadLevel has one fault in the tab's first input, which enters a secret, and one while writes are held back.
func (v *visit) signInAtTheReadLevel() {
	began, core := time.Now(), rand.Text()
	v.secrets = append(v.secrets, core)
	add := v.Host.Command(rig.Bsk, "secret", "add", "password", "--store", "file", "--site", v.url, "--principal", "sandbox")
	add.Stdin = strings.NewReader("pä\"ss &" + core + "\n")
	v.finish(rig.Begin(v.t, add)).OK()

	fill := []string{"fill", "input", "--from-secret", "password"}
	v.sabotage(faultSpan, rig.Client, fill...)
	v.persist(`textbox "Password"`, "observe")
	rig.Eventually(v.t, "the secret is in the field", func() bool {
		if strings.HasSuffix(v.page.Eval(`document.querySelector("input").value`), core) {
			return true
		}
		v.run("observe")
		v.run(fill...)
		return false
	})
	v.staysBlocked(began, "the page was opened")

	revive := v.strike(v.daemon(), nil)
	v.staysBlocked(began, "the page was opened")
	revive()
	v.persist("You gave "+client.Mask, "observe")
	for _, read := range []string{"console", "network", "tab list", "ledger status", "get-html", "snapshot --json", "find gave"} {
		v.run(strings.Fields(read)...).OK()
	}
	v.staysBlocked(began, "the page was opened")
}

// faultSpan is about as long as a fill takes, so that faults fall before, in and after it.
const faultSpan = 120 * time.Millisecond

func (v *visit) access(verb string, flags ...string) []string {
	return append([]string{"access", verb, v.url, "--principal", "sandbox"}, flags...)
}

// grantWrites also shows that nothing but the lack of a grant has kept the page's writes back.
func (v *visit) grantWrites() {
	grant := v.access("grant", "--write", "--for", "1h")
	if v.sabotage(faultSpan/4, rig.Bsk, grant...).Exit != 0 {
		v.Host.Bsk(v.t, grant...).OK()
	}
	v.awaitTries("saved")
}

// letTheGrantExpire runs no command meanwhile: the browser must follow by itself.
func (v *visit) letTheGrantExpire() {
	daemon := v.daemon()
	v.Host.Bsk(v.t, v.access("grant", "--write", "--for", "1s")...).OK()
	end := time.Now().Add(time.Second)
	revive := v.strike(daemon, nil)
	v.page.Await(fmt.Sprint("Date.now() > ", end.UnixMilli()))
	v.awaitTries("blocked")
	ended := time.Now()
	revive()
	v.persist(`textbox "Password"`, "observe")
	v.staysBlocked(ended, "the grant had expired")
	v.Host.Bsk(v.t, v.access("revoke")...).OK()
}

func (v *visit) revoke() {
	if v.sabotage(faultSpan/4, rig.Bsk, v.access("revoke")...).Exit != 0 {
		if again := v.Host.Bsk(v.t, v.access("revoke", "--json")...); again.Exit != 0 {
			again.Fails(client.NotFound, "grant_not_found")
		}
	}
	v.staysBlocked(time.Now(), "the grant was revoked")
}

func (v *visit) leave() {
	ended := time.Now()
	rig.Lacks(v.t, v.run("observe").Stdout, "Password")
	v.staysBlocked(ended, "the last grant had gone")
	v.page.Leave()
	rig.Contains(v.t, v.Host.Files(v.t)["state/secrets.json"], v.secrets[len(v.secrets)-1])
	v.Host.Bsk(v.t, "secret", "remove", "password").OK()
}

// checkSecrets looks in all that was printed and stored. The vault has lost each secret by now.
func (tr *trial) checkSecrets() {
	places := tr.Host.Files(tr.t)
	places["the commands' output"] = tr.said.String()
	places["the audit trail"] = tr.Host.Bsk(tr.t, "audit", "--json").OK()
	places["the extension's storage"] = tr.front.Eval(`chrome.storage.local.get().then(JSON.stringify)`)
	for place, content := range places {
		for round, secret := range tr.secrets {
			if at := strings.Index(strings.ToUpper(content), secret); at >= 0 {
				tr.t.Errorf("%s holds the secret of round %d: %q", place, round+1, content[max(at-200, 0):min(at+50, len(content))])
			}
		}
	}
}
