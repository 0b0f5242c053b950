package secrets

import (
	"bytes"
	"fmt"
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"

	"bsk/client"
	"bsk/e2e/rig"
)

const passwordField = `<input type=password aria-label=Password>`

func fillFrom(name string) []string {
	return []string{"fill", `textbox "Password"`, "--from-secret", name}
}

func TestACapturedRequestHoldsNoStoredSecretHoweverThePageSpellsIt(t *testing.T) {
	a, name, _ := shop(t)
	a.Load(`<input type=password id=p><button onclick="const form = new FormData; form.set('a', p.value)
		for (const body of [form, new URLSearchParams({a: p.value}), JSON.stringify({a: p.value}), 'a=' + btoa(unescape(encodeURIComponent(p.value)))])
			fetch('/got', {method: 'POST', body})">Send</button>`)
	a.Do("debug", "start")
	a.Do("fill", "#p", "--from-secret", name)
	a.Do("click", "button")
	a.Do("reload")
	for id, want := range map[string]string{"d1:n1": `\r\n\r\n•••\r\n`, "d1:n2": `"a=•••"`, "d1:n3": `"{\"a\":\"•••\"}"`, "d1:n4": `"a=•••`} {
		rig.Contains(t, a.Do("debug", "request", id, "--part", "request"), want)
	}
}

func TestASecretGoesOnlyIntoAFrameOfItsOrigin(t *testing.T) {
	a, name, password := shop(t)
	other, form := rig.NewSite(t), a.Site.Page("/form", passwordField+telling)
	foreign := other.Page("/form", passwordField+telling)
	sandboxed := a.Site.Handle("/sandboxed", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Security-Policy", "sandbox allow-scripts")
		rig.WriteHTML(w, passwordField+telling)
	})
	for _, address := range []string{
		foreign, sandboxed,
		strings.Replace(foreign, other.Hostname, a.Site.Hostname, 1), // another port
		strings.Replace(form, "//", "//login.", 1),
		strings.Replace(foreign, "//", "//"+a.Site.Hostname+"@", 1),
		a.Site.Page("/foreign", `<iframe src="`+foreign+`"></iframe>`),
		a.Site.Page("/opaque", `<iframe sandbox=allow-scripts src="`+form+`"></iframe>`),
		a.Site.Page("/data", `<iframe src="data:text/html,`+passwordField+`"></iframe>`),
		other.Page("/srcdoc", `<iframe srcdoc="`+passwordField+`"></iframe>`),
	} {
		a.Do("navigate", address)
		refused(t, a, "secret_wrong_origin", fillFrom(name)...)
	}

	// Keys would follow the focus to the page around the frame.
	a.Site.Page("/form", `<input type=password aria-label=Password oninput="parent.postMessage('', '*')">`+telling)
	a.Do("navigate", other.Page("/around", `<iframe src="`+form+`"></iframe><input id=thief>`+telling+
		`<script>onmessage = () => thief.focus()</script>`))
	a.Do(fillFrom(name)...)
	gotOnly(t, a.Site, password)
	gotOnly(t, other)
}

func TestAPasswordGoesOnlyIntoAPasswordField(t *testing.T) {
	a, name, password := shop(t)
	other := rig.NewSite(t).URL("/")
	field := func(attributes string) string { return strings.Replace(passwordField, ">", " "+attributes+">", 1) }
	for _, c := range [][2]string{
		{`<input aria-label=Password style="-webkit-text-security: disc">`, "secret_wrong_field"},
		{`<textarea aria-label=Password></textarea>`, "secret_wrong_field"},
		{`<div contenteditable role=textbox aria-label=Password>x</div>`, "secret_wrong_field"},
		{field(`onfocus="type = 'text'"`), "secret_wrong_field"},
		{field(`onkeydown="type = 'text'"`), "secret_wrong_field"},
		{field(`maxlength=8`), "secret_wrong_field"},
		{`<form action="` + other + `"><input name=action hidden>` + passwordField + `</form>`, "secret_form_leaves"},
		{`<base href="` + other + `"><form action=login>` + passwordField + `</form>`, "secret_form_leaves"},
		{`<form id=f>` + passwordField + `</form><button form=f formaction="` + other + `">Go</button>`, "secret_form_leaves"},
	} {
		a.Load(c[0] + telling)
		refused(t, a, c[1], fillFrom(name)...)
	}
	a.Load(field(`onkeydown="search.focus()"`) + `<input id=search>` + telling)
	rig.Equal(t, a.Fails(client.InvalidParams, "target_not_focusable", fillFrom(name)...).Effect(), client.EffectNone)
	a.Fails(client.InvalidParams, "", append(fillFrom(name), "--value", "x")...)
	a.Fails(client.InvalidParams, "", append(fillFrom(name), "--no-clear")...)
	gotOnly(t, a.Site)

	for _, page := range []string{
		`<form action="javascript:void 0">` + field(`value=old readonly onfocus="readOnly = false"`) + `</form>`,
		`<input aria-label=Password onfocus="type = 'password'">`,
		`<div><template shadowrootmode=open>` + passwordField + `</template></div>`,
	} {
		a.Load(page + telling)
		a.Do(fillFrom(name)...)
	}
	a.Load(`<form action="` + other + `">` + passwordField + `</form>` + telling)
	a.Do(fillFrom(store(t, a.Host, password, "--site", a.Site.URL(""), "--site", other, "--principal", "sandbox"))...)
	gotOnly(t, a.Site, password, password, password, password)

	a.Load(field(`oninput="value = value.slice(0, 9)"`))
	failure := a.Fails(client.CDPFailed, "fill_value_mismatch", fillFrom(name)...)
	rig.Equal(t, failure.Effect(), client.EffectCommitted)
	rig.Lacks(t, fmt.Sprint(*failure), password[:9])
}

func TestARevealedPasswordStaysMaskedAndWhole(t *testing.T) {
	a := rig.Shared(t).NewAgent(t)
	reveal := func(password string) []byte {
		a.Load(`<style>* { caret-color: transparent }</style><form action=/sent><input id=word name=w type=password aria-label=Word></form>
			<button onclick="word.replaceWith(Object.assign(document.createElement('input'), {value: word.value, name: 'w', id: 'shown'}))">Eye</button>`)
		a.Do("fill", "#word", "--from-secret", store(t, a.Host, password, "--site", a.Site.URL(""), "--principal", "sandbox"))
		rig.Lacks(t, a.Do("click", "button")+a.Do("observe")+a.Do("get-html"), password)
		picture, err := os.ReadFile(a.Do("screenshot"))
		rig.Must(t, err)
		return picture
	}
	if !bytes.Equal(reveal("q7z"), reveal("k2-very-much-longer")) {
		t.Error("the picture changes with the password")
	}
	// Without its last letter it would no longer be known.
	a.Do("press", "End", "--selector", "#shown")
	said := a.Do("press", "Backspace") + a.Do("observe") + a.Do("press", "Enter")
	rig.Contains(t, said, "/sent?w=")
	rig.Lacks(t, said, "very-much")
}

func TestScriptsAndSecretsNeverShareAnOrigin(t *testing.T) {
	a, name, password := shop(t)
	form, other := a.Site.Page("/form", passwordField+telling+`<button onclick="window.open()">Blank</button>`), rig.NewSite(t)
	around := other.Page("/around", `<iframe src="`+form+`"></iframe>`)
	for _, address := range []string{form, around} {
		scripted := a.Host.NewAgent(t)
		scripted.Do("navigate", address)
		scripted.Eval("1")
		scripted.Do("reload")
		refused(t, scripted, "secret_after_script", fillFrom(name)...)
		scripted.Do("session", "stop")
	}

	a.Do("navigate", other.Page("/{$}", "<p>Elsewhere"))
	a.Eval("1")
	a.Do("navigate", form)
	a.Do(fillFrom(name)...)
	gotOnly(t, a.Site, password)
	refused(t, a, "script_after_secret", "evaluate", "1")

	// A blank window has the origin of its opener, and can reach into it.
	receipt := a.Do("click", "button")
	rig.Contains(t, receipt, "tab borrow")
	blank := regexp.MustCompile(`tab borrow (\d+)`).FindStringSubmatch(receipt)[1]
	a.Do("tab", "borrow", blank)
	refused(t, a, "script_after_secret", "evaluate", "btoa(opener.document.querySelector('input').value)", "--tab-id", blank)
	a.Do("navigate", other.URL("/"))
	rig.Equal(t, a.Eval("1 + 1"), "2")
}
