package acting

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"bsk/client"
	"bsk/e2e/rig"
)

func downloadFolder(h *rig.Host) string {
	return filepath.Join(h.State, "profiles", "default", "Downloads")
}

// serveFile answers as its query says.
func serveFile(w http.ResponseWriter, r *http.Request) {
	q := r.URL.Query()
	if q.Has("to") {
		http.Redirect(w, r, q.Get("to"), http.StatusFound)
		return
	}
	w.Header().Set("Content-Type", cmp.Or(q.Get("type"), "text/html"))
	if q.Has("name") {
		w.Header().Set("Content-Disposition", "attachment; filename="+q.Get("name"))
	}
	if q.Has("cut") {
		w.Header().Set("Content-Length", "100000")
	}
	status, _ := strconv.Atoi(cmp.Or(q.Get("status"), "200"))
	w.WriteHeader(status)
	_, _ = io.WriteString(w, q.Get("body"))
}

const saver = `<script>
	function save(name, content) {
		Object.assign(document.createElement("a"), {href: window.URL.createObjectURL(new Blob([content], {type: content.type})), download: name}).click()
	}
	function file(name) { return "/f?type=text/csv&name=" + name + ".csv&body=" + name }
</script>`

func visitFiles(t *testing.T, h *rig.Host, html string) *rig.Agent {
	t.Helper()
	a := h.NewAgent(t)
	a.Site.Handle("/f", serveFile)
	a.Site.Handle("/f/", serveFile)
	a.Load(saver + html)
	return a
}

// saved runs a download, and returns the file's content.
func saved(t *testing.T, a *rig.Agent, args ...string) string {
	t.Helper()
	content, err := os.ReadFile(a.Do(append([]string{"download", "--out", "out", "--overwrite", "--timeout", "40s"}, args...)...))
	rig.Must(t, err)
	return string(content)
}

func notSaved(t *testing.T, a *rig.Agent, code client.Code, reason string, args ...string) client.Error {
	t.Helper()
	failure := a.Fails(code, reason, append([]string{"download", "--out", "never", "--timeout", "40s"}, args...)...)
	if _, err := os.Stat(filepath.Join(a.Dir, "never")); err == nil {
		t.Fatalf("download %v left a file", args)
	}
	return *failure
}

func idIn(failure client.Error) string { return fmt.Sprint(failure.Data["download_id"]) }

func receiptIn(failure client.Error) string { return fmt.Sprint(failure.Receipt()) }

// holdBack serves a path that answers, through then, only once the returned function has been called.
func holdBack(a *rig.Agent, path string, then http.HandlerFunc) (release func()) {
	released := make(chan struct{})
	a.Site.Handle(path, func(w http.ResponseWriter, r *http.Request) {
		select {
		case <-released:
			then(w, r)
		case <-r.Context().Done():
		}
	})
	return func() { close(released) }
}

func awaitRequest(t *testing.T, a *rig.Agent, method, path string) {
	t.Helper()
	rig.Eventually(t, path+" is requested", func() bool { return len(a.Site.Requests(method, path)) > 0 })
}

func TestDownloadSavesNoPageInPlaceOfTheFile(t *testing.T) {
	t.Parallel() // it mostly waits
	a := visitFiles(t, rig.Shared(t), "")
	for _, c := range []struct{ html, reason string }{
		{`<a download="report.csv" href="/f?to=/f%3Fbody=Please+sign+in">`, "download_not_the_file"},
		{`<a download href="/f?to=/f%3Fbody=Please+sign+in">`, "download_not_the_file"},
		{`<a download href="/f/report.pdf?body=Expired">`, "download_not_the_file"},
		{`<a download type="application/pdf" href="/f?body=Expired">`, "download_not_the_file"},
		{`<a download href="/f?body=<input+type=password>">`, "download_not_the_file"},
		{`<a href="/f?name=r.csv&type=text/csv&body=<!DOCTYPE+html>Oops">`, "download_not_the_file"},
		{`<a href="#" onclick="fetch('/f?body=<html>Sign+in').then((r) => r.blob()).then((b) => save('r.csv', b))">`, "download_not_the_file"},
		{`<a href="#" onclick="fetch('/f?status=500&type=text/plain&body=Oops').then((r) => r.blob()).then((b) => save('r.csv', b))">`, "download_not_the_file"},
		{`<a download href="/f?status=404&body=Gone">`, "download_capture_failed"},
		{`<a href="/f?status=500&name=r.csv&body=Oops">`, "download_capture_failed"},
		{`<a href="/f?name=r.zip&type=application/zip&cut&body=PK">`, "download_capture_failed"},
	} {
		t.Log(c.html)
		a.Load(saver + c.html + "Get</a>")
		failure := notSaved(t, a, client.CDPFailed, c.reason, "a")
		rig.Equal(t, failure.Effect(), client.EffectCommitted)
		if strings.Contains(c.html, "Please") {
			rig.Equal(t, saved(t, a, "--id", idIn(failure)), "Please sign in")
		}
	}
	for link, want := range map[string]string{
		`href="/f?name=page.html&body=<!doctype+html>A"`:                                 "<!doctype html>A",
		`download href="/f?to=/f%3Fname=page.html%26body=<html><input%2Btype=password>"`: "<html><input type=password>",
		`download="page.html" href="/f?body=<p>C"`:                                       "<p>C",
		`href="/f?name=sheet.xls&body=<html><table>"`:                                    "<html><table>",
		`download href="/f?name=untyped.csv&body=a,b"`:                                   "a,b",
	} {
		a.Load("<a " + link + ">Get</a>")
		rig.Equal(t, saved(t, a, "a"), want)
	}
}

func TestDownloadTellsOfASecondFile(t *testing.T) {
	a := visitFiles(t, rig.Shared(t), `<button onclick="save('one.txt', 'one'); save('two.txt', 'two')">Both</button>`)
	first := a.Run("download", "button", "--out", "first")
	content, _ := os.ReadFile(first.OK())
	rig.Equal(t, string(content), "one")
	rig.Contains(t, first.Stderr, "download started: \"two.txt\" (save it with `bsk download --id 2 --out FILE`)")
	rig.Lacks(t, first.Stderr, "one.txt")
	rig.Equal(t, saved(t, a, "--id", "2"), "two")
}

func TestDownloadTellsOfAFileThatTheBrowserHoldsBack(t *testing.T) {
	h := rig.NewHost(t)
	preferences := filepath.Join(h.State, "profiles", "default", "Default", "Preferences")
	rig.Must(t, os.MkdirAll(filepath.Dir(preferences), 0o700))
	write(t, preferences, strings.NewReader(`{"profile": {"default_content_setting_values": {"automatic_downloads": 2}}}`))
	h.StartDaemon(t)
	h.Launch(t, "--headless")
	a := visitFiles(t, h, `<button onclick="save('one.txt', 'one'); save('two.txt', 'two')">Both</button>`)
	rig.Contains(t, a.Run("download", "button", "--out", "first").Exits(0).Stderr, "the page asked for 2 files, and 1 began")
}

func TestDownloadWaitsForASlowExport(t *testing.T) {
	t.Parallel() // it mostly waits
	a := visitFiles(t, rig.Shared(t), `<button id="menu" onclick="job.hidden = false">Export</button>
		<button id="job" hidden onclick="setTimeout(() => location = file('late'), 7000)">As CSV</button>`)
	a.Do("click", "#menu")
	rig.Equal(t, saved(t, a, "#job"), "late")
}

const exports = `<button id="jan" onclick="fetch('/jan', {method: 'POST'}).then(() => location = file('jan'))">January</button>
	<button id="feb" onclick="fetch('/feb', {method: 'POST'}).then(() => location = file('feb'))">February</button>
	<a href="/f?type=text/csv&name=link.csv&body=link">Link</a>`

func TestALateFileIsNotSavedAsALaterActions(t *testing.T) {
	t.Parallel() // it mostly waits
	for name, begin := range map[string]func(*rig.Agent){
		"click": func(a *rig.Agent) { a.Do("click", "#jan") },
		"download": func(a *rig.Agent) {
			a.Fails(client.Timeout, "transfer_timeout", "download", "#jan", "--out", "jan", "--timeout", "5s")
		},
	} {
		t.Run(name, func(t *testing.T) {
			a := visitFiles(t, rig.Shared(t), exports)
			finishJanuary, finishFebruary := holdBack(a, "/jan", serveFile), holdBack(a, "/feb", serveFile)
			begin(a)
			rig.Equal(t, saved(t, a, "a"), "link") // its address says whose it is

			february := rig.Begin(t, a.Command("download", "#feb", "--out", "feb", "--json"))
			awaitRequest(t, a, "POST", "/feb")
			finishJanuary()
			failure := february.Wait().Fails(client.CDPFailed, "download_ambiguous")
			rig.Contains(t, failure.Message, "jan.csv")
			notSaved(t, a, client.InvalidParams, "download_ambiguous")
			rig.Equal(t, saved(t, a, "--id", idIn(*failure)), "jan")

			finishFebruary()
			rig.Contains(t, receiptIn(notSaved(t, a, client.InvalidParams, "download_ambiguous")), "feb.csv")
			a.Do("reload")
			rig.Equal(t, saved(t, a, "#feb"), "feb")
		})
	}
}

func TestATimersFileIsNotSavedAsALaterActions(t *testing.T) {
	a := visitFiles(
		t,
		rig.Shared(t),
		`<button id="jan" onclick="const t = setInterval(() => window.asked && (clearInterval(t), save('jan', 'jan')), 50)">
		January</button> <button id="feb" onclick="asked = true">February</button>`,
	)
	a.Do("click", "#jan")
	notSaved(t, a, client.CDPFailed, "download_ambiguous", "#feb")
}

func TestAPromptFileIsSavedAfterOtherClicks(t *testing.T) {
	a := visitFiles(t, rig.Shared(t), `<button id="idle">Idle</button> <button id="sort" onclick="this.textContent = 'Sorted'">Sort</button>
		<button id="get" onclick="save('a.txt', 'a')">Get</button>`)
	a.Do("click", "#idle")
	a.Do("click", "#sort")
	rig.Equal(t, saved(t, a, "#get"), "a")
	rig.Equal(t, saved(t, a, "#get"), "a")
}

func TestADownloadThatLeadsElsewhereFailsWithItsReceipt(t *testing.T) {
	t.Parallel() // it mostly waits
	a := visitFiles(t, rig.Shared(t), `<button id="ask" onclick="question.showModal()">Export</button> <a href="/f?body=Hello">Page</a>
		<dialog id="question">Sanitize the output? <button id="ok" onclick="question.close(); save('a.txt', 'clean')">Ok</button></dialog>
		<button id="tab" onclick="window.open('/f?body=Hello')">Tab</button>`)
	failed := a.Run("download", "#ask", "--out", "never", "--timeout", "40s").Exits(3)
	rig.Contains(t, failed.Stderr, "it opened a dialog", "Sanitize the output?", `button "Ok"`, "effect_state=committed")
	rig.Equal(t, saved(t, a, "#ok"), "clean")
	rig.Contains(t, receiptIn(notSaved(t, a, client.CDPFailed, "download_capture_failed", "#tab")), "new tab")
	rig.Contains(t, receiptIn(notSaved(t, a, client.CDPFailed, "download_capture_failed", "a")), "navigated to /f")
}

func TestADownloadDoesNotWaitBehindADialogOfOptions(t *testing.T) {
	t.Parallel() // it mostly waits
	a := visitFiles(t, rig.Shared(t), `<button onclick="fetch('/f', {method: 'PUT'}); options.showModal()">Export</button>
		<dialog id="options"><label><input type="checkbox">Sanitize</label></dialog>`)
	notSaved(t, a, client.CDPFailed, "download_capture_failed", `button "Export"`)
}

func TestDownloadFollowsAPopup(t *testing.T) {
	t.Parallel() // it mostly waits
	a := visitFiles(t, rig.Shared(t), "")
	const blob = `window.URL.createObjectURL(new Blob(['popup'], {type: 'application/octet-stream'}))`
	for _, script := range []string{
		`window.open(file('popup'))`, `window.open(file('popup'), '_blank', 'noopener')`,
		`window.open(` + blob + `)`, `window.open(` + blob + `, '_blank', 'noopener')`,
		`window.open('/f?to=' + encodeURIComponent(file('popup')), 'w', 'width=300,height=300')`,
		`const w = window.open(); setTimeout(() => w.location = file('popup'), 1500)`,
		`window.open('/f?body=' + encodeURIComponent('<meta http-equiv=refresh content=\'1;url=' + file('popup') + '\'>'))`,
		`document.forms[0].submit()`,
	} {
		t.Log(script)
		a.Load(saver + `<button onclick="` + script + `">Export</button>
			<form method="post" target="_blank" action="/f?type=text/csv&name=popup.csv&body=popup"></form>`)
		rig.Equal(t, saved(t, a, "button"), "popup")
	}
	left, _ := filepath.Glob(filepath.Join(downloadFolder(a.Host), "popup*"))
	rig.Equal(t, len(left), 0)
}

func TestAClicksFileIsFetchedAfterwards(t *testing.T) {
	a := visitFiles(t, rig.Shared(t), exports+`<a id="named" download="named.csv" href="/f?type=text/csv&body=named">Named</a>`)
	notSaved(t, a, client.NotFound, "download_not_found")
	rig.Contains(t, a.Do("click", "#named"), "download started: \"named.csv\" (save it with `bsk download --id 1 --out FILE`)")
	rig.Equal(t, saved(t, a), "named")
	notSaved(t, a, client.NotFound, "download_not_found", "--id", "1")
	rig.Equal(t, len(a.Site.Requests("GET", "/f")), 1)

	a.Do("click", "#named")
	finish := holdBack(a, "/feb", serveFile)
	a.Do("click", "#feb")
	notSaved(t, a, client.InvalidParams, "download_ambiguous") // the one that is there is not February's
	notSaved(t, a, client.InvalidParams, "", "#named", "--id", "2")
	notSaved(t, a.Host.NewAgent(t), client.NotFound, "download_not_found", "--id", "2")
	rig.Equal(t, saved(t, a, "--id", "2"), "named")
	finish()
	rig.Equal(t, saved(t, a), "feb")
}

func TestOnlyASessionsOwnFilesAreFetchedOrDeleted(t *testing.T) {
	h := rig.Start(t)
	person := h.Person(t)
	const link = `<a href="/f?type=text/csv&name=shared.csv&body=shared">Get</a>`
	// The browser would hold a second GET of one address back until the first is answered.
	const form = `<form method="post" action="/slow" target=%q><button>Export</button></form>`
	a := visitFiles(t, h, link+fmt.Sprintf(form, "_blank"))
	files := func(want string) {
		t.Helper()
		rig.Eventually(t, "the download folder holds "+want, func() bool {
			entries, _ := os.ReadDir(downloadFolder(h))
			var names []string
			for _, entry := range entries {
				names = append(names, entry.Name())
			}
			return strings.Join(names, ",") == want
		})
	}

	// While the agent's popup waits for an address, the person and another session download from that very one.
	other := h.NewAgent(t)
	same := a.Site.Page("/same", fmt.Sprintf(form, ""))
	other.Do("navigate", same)
	own := person.Open(a.Site.Page("/own", fmt.Sprintf(form, "")))
	answer := func(name string) http.HandlerFunc { return attachment(name, strings.NewReader(name)) }
	finish := holdBack(a, "/slow", answer("agents"))
	waiting := rig.Begin(t, a.Command("download", "button", "--out", "out"))
	awaitRequest(t, a, "POST", "/slow")
	a.Site.Handle("/slow", answer("persons"))
	own.Click("button")
	files("persons")
	a.Site.Handle("/slow", answer("others"))
	other.Do("click", "button")
	files("others,persons")
	finish()
	content, _ := os.ReadFile(waiting.Wait().OK())
	rig.Equal(t, string(content), "agents")
	notSaved(t, a, client.NotFound, "download_not_found")

	a.Do("click", "a")
	files("others,persons,shared.csv")
	other.Do("session", "stop", other.ID())
	files("persons,shared.csv")

	h.Bsk(t, "browser", "close").OK()
	h.Launch(t, "--headless")
	h.NewAgent(t)
	files("persons")
	_, err := os.Stat(filepath.Join(h.Dir, "Downloads", "persons"))
	rig.Equal(t, os.IsNotExist(err), true)
}
