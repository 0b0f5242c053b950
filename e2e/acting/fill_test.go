package acting

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/evanw/esbuild/pkg/api"

	"bsk/client"
	"bsk/e2e/rig"
)

func editors(t *testing.T) *rig.Agent {
	t.Helper()
	built := t.TempDir()
	result := api.Build(api.BuildOptions{
		EntryPoints: []string{"testdata/editors.js"}, Outdir: built, Bundle: true, Write: true,
		Define: map[string]string{"process.env.NODE_ENV": `"production"`},
	})
	if len(result.Errors) > 0 {
		t.Fatalf("bundle the editors (`make test` installs them): %s", result.Errors[0].Text)
	}
	a := rig.Shared(t).NewAgent(t)
	a.Site.Handle("/editors.js", http.FileServer(http.Dir(built)).ServeHTTP)
	a.Site.Handle("/editors.css", http.FileServer(http.Dir(built)).ServeHTTP)
	a.Site.Handle("/vs/", http.FileServer(http.Dir(filepath.Join(rig.Root, "node_modules/monaco-editor/min"))).ServeHTTP)
	a.Load(`<link rel="stylesheet" href="/editors.css">
		<div contenteditable aria-label="plain" id="plain" style="white-space: pre-wrap">old</div>
		<script src="/vs/loader.js"></script><script src="/editors.js"></script>
		<script>held.plain = () => [...plain.childNodes].map((line) => line.textContent).join("\n")</script>`)
	rig.Contains(t, a.Do("wait-for-element", `textbox "monaco"`, "--timeout", "1m"), "satisfied=true")
	return a
}

func TestFillReplacesTheContentOfEditorsExactly(t *testing.T) {
	// Typed key by key, this would gain indents and closing brackets. It is longer than an editor draws.
	source := "if (ready) {\n    run(\"你好 😀\", [1,  2]);\n\n  }\n<b>&amp;</b> ("
	for i := range 60 {
		source += fmt.Sprintf("\n// line %d", i)
	}
	a := editors(t)
	// The person's clipboard is out of reach, so any use of it would show as a trusted event.
	a.Eval(
		`window.clipboardUses = 0; for (const type of ["copy", "cut", "paste"]) addEventListener(type, (e) => clipboardUses += e.isTrusted, true)`,
	)
	for _, name := range []string{"react", "vue", "plain", "prosemirror", "codemirror", "monaco"} {
		target, held := fmt.Sprintf("textbox %q", name), "JSON.stringify(held."+name+"())"
		holds := func(want string) {
			t.Helper()
			if got := a.Eval("JSON.parse(" + held + ")"); got != want {
				t.Errorf("%s holds %q, want %q", name, got, want)
			}
		}
		rig.Lacks(t, a.Do("fill", target, "--value", source), "reformatted", "read back")
		holds(source)
		a.Do("type", target, "--value", " end")
		holds(source + " end")
		a.Do("fill", target, "--value", "")
		holds("")
	}
	rig.Equal(t, a.Eval("clipboardUses"), "0")

	// On a busy machine, Monaco gets the pasted text after later keys.
	a.Eval(`const { getAsString } = DataTransferItem.prototype;
		DataTransferItem.prototype.getAsString = function (take) { getAsString.call(this, (text) => setTimeout(take, 300, text)) }`)
	a.Do("fill", `textbox "monaco"`, "--value", "one end")
	a.Do("type", `textbox "monaco"`, "--value", " end")
	rig.Equal(t, a.Eval("held.monaco()"), "one end end")
}

func TestFillFailsWhereTheFieldHoldsSomethingElse(t *testing.T) {
	a := rig.Visit(t, `<input id="short" maxlength="5"> <input id="reverted" value="kept" oninput="this.value = 'kept'">
		<input id="late" value="kept" oninput="requestAnimationFrame(() => this.value = 'kept')">
		<input id="timed" value="kept" oninput="setTimeout(() => this.value = 'kept')">
		<input id="tasked" value="kept" oninput="scheduler.postTask(() => this.value = 'kept')">
		<input id="whole" oninput="this.value = this.value.replace(/\D/g, '')"> <input id="secret" type="password" maxlength="3">`)
	for id, c := range map[string][2]string{
		"short": {"hello!", "hello"}, "reverted": {"new", "kept"}, "late": {"new", "kept"},
		"timed": {"new", "kept"}, "tasked": {"new", "kept"}, "whole": {"1.50", "150"}, "secret": {"hunter2", "•••"},
	} {
		failure := a.Fails(client.CDPFailed, "fill_value_mismatch", "fill", "#"+id, "--value", c[0])
		rig.Contains(t, failure.Message, `it holds "`+c[1]+`"`)
		rig.Equal(t, failure.Effect(), client.EffectCommitted)
	}
}

func TestTypingThatReplacesAnEditorsTextIsAFailure(t *testing.T) {
	a := rig.Visit(
		t,
		`<div contenteditable onpaste="event.preventDefault(); this.textContent = event.clipboardData.getData('text')">old</div>`,
	)
	rig.Contains(t, a.Fails(client.CDPFailed, "fill_value_mismatch", "type", "div", "--value", "new").Message, `it holds "new"`)
	a.Eval(`document.querySelector("div").innerHTML = "<span contenteditable=false>Write here</span><br>"`)
	a.Do("type", "div", "--value", "over a placeholder")
}

func TestFillSeesWhatARunningAnimationLoopDoesToTheField(t *testing.T) {
	a := rig.Visit(t, `<input value="kept"><script>
		const loop = () => { document.querySelector("input").value = "kept"; requestAnimationFrame(loop) }; loop()</script>`)
	for range 5 {
		a.Fails(client.CDPFailed, "fill_value_mismatch", "fill", "input", "--value", "new")
	}
}

func TestAMaskThatOnlyReformatsIsASuccess(t *testing.T) {
	a := rig.Visit(t, `<input id="phone" oninput="this.value = this.value.replace(/(\d{3})(\d{3})(\d+)/, '($1) $2-$3')">
		<input id="price" oninput="this.value = '$' + Number(this.value).toLocaleString('en', {minimumFractionDigits: 2})">`)
	rig.Contains(t, a.Do("fill", "#phone", "--value", "5550100123"), `reformatted it to "(555) 010-0123"`)
	rig.Contains(t, a.Do("fill", "#price", "--value", "1200.5"), `reformatted it to "$1,200.50"`)
}

func TestFillRefusesWhatAPersonCouldNotTypeInto(t *testing.T) {
	a := rig.Visit(t, `<input id="readonly" readonly value="kept"> <input id="disabled" disabled value="kept">
		<fieldset disabled><input id="fenced" value="kept"></fieldset> <button id="button" value="kept">Go</button>
		<input id="thief" value="kept"> <input id="robbed" value="kept" onfocus="thief.focus()">`)
	for _, id := range []string{"readonly", "disabled", "fenced", "button"} {
		rig.Equal(t, a.Fails(client.InvalidParams, "target_not_fillable", "fill", "#"+id, "--value", "new").Effect(), client.EffectNone)
	}
	a.Fails(client.InvalidParams, "target_not_focusable", "fill", "#robbed", "--value", "new")
	rig.Equal(t, a.Eval(`[...document.querySelectorAll("[id]")].every((e) => e.value === "kept")`), "true")
}

func TestFillTakesEveryKindOfInput(t *testing.T) {
	values := map[string]string{
		"date": "2030-02-28", "time": "13:45", "datetime-local": "2030-02-28T13:45", "month": "2030-02", "week": "2030-W09",
		"range": "70", "color": "#12ab34", "number": "-1.5", "email": "a@example.test", "text": "中文 日本語 👩‍👩‍👧 é",
	}
	page := `<script>var told = {}; addEventListener("input", (e) => told[e.target.id] = e.target.value)</script>`
	for kind := range values {
		page += fmt.Sprintf(`<input type=%q id=%q>`, kind, kind)
	}
	a := rig.Visit(t, page)
	for kind, value := range values {
		a.Do("fill", "#"+kind, "--value", value)
		rig.Equal(t, a.Eval(fmt.Sprintf("told[%q]", kind)), value)
	}
	rig.Contains(t, a.Fails(client.InvalidParams, "invalid_value", "fill", "#date", "--value", "28/02/2030").Message, "YYYY-MM-DD")
	a.Fails(client.InvalidParams, "invalid_value", "fill", "#range", "--value", "101")
	a.Do("fill", "#email", "--no-clear", "--value", ".org")
	rig.Equal(t, a.Eval("[date.value, range.value, email.value]"), `["2030-02-28","70","a@example.test.org"]`)
}

func TestFillTakesItsTextFromAFileStdinOrTheEnvironment(t *testing.T) {
	a := rig.Visit(t, `<textarea id="notes"></textarea><form action="/find"><input name="q" id="q" aria-label="Query"></form>`)
	a.Site.Page("/find", "<h1>Results</h1>")
	for name, content := range map[string]string{
		"plain": "a\n中", "windows": "\ufeffa\r\n中", "utf16": "\xff\xfea\x00\r\x00\n\x00\x2d\x4e",
	} {
		rig.Must(t, os.WriteFile(filepath.Join(a.Dir, name), []byte(content), 0o600))
		a.Do("fill", "#notes", "--file", name)
		rig.Equal(t, a.Eval("notes.value"), "a\n中")
	}
	piped := a.Command("fill", "#notes", "--file", "-")
	piped.Stdin = strings.NewReader("piped")
	rig.Run(t, piped).OK()
	rig.Equal(t, a.Eval("notes.value"), "piped")

	secret := a.Command("fill", "#q", "--env", "PHRASE", "--observe")
	secret.Env = append(secret.Env, "PHRASE=correct horse")
	output := rig.Run(t, secret).OK() + a.Do("snapshot") + a.Do("get-html")
	rig.Contains(t, output, "length=hidden", `="•••"`)
	rig.Lacks(t, output, "horse")
	rig.Equal(t, a.Host.Person(t).Find(a.Site.Hostname).Eval("q.value"), "correct horse")
	a.Fails(client.Local, "", "fill", "#q", "--env", "UNSET")

	rig.Contains(t, a.Do("fill", "#q", "--value", "dune", "--submit"), "navigated to /find?q=dune", `heading "Results"`)
}

func TestPress(t *testing.T) {
	a := rig.Visit(
		t,
		`<input id="first"><input id="second"><script>var keys = []; addEventListener("keydown", (e) => keys.push(e.key + ":" + e.code))</script>`,
	)
	for _, key := range []string{"+", "?", "é", "A", "Shift+b", "Space", "中"} {
		a.Do("press", key, "--selector", "#first")
	}
	rig.Equal(t, a.Eval("first.value"), "+?éAB 中")
	rig.Equal(t, a.Eval("keys.slice(0, 4).join()"), "+:Equal,?:Slash,é:,A:KeyA")
	a.Do("press", "Ctrl+A")
	a.Do("press", "Backspace", "--hold-ms", "10")
	a.Do("press", "Tab")
	rig.Equal(t, a.Eval("[first.value, document.activeElement.id]"), `["","second"]`)
	a.Fails(client.InvalidParams, "", "press", "Entr")
	for _, keys := range [][]string{{"Ctrl+V"}, {"Ctrl+C"}, {"Mod+V"}, {"x", "--modifiers", "meta"}, {"Shift+Delete"}} {
		a.Fails(client.PermissionDenied, "clipboard_off_limits", append([]string{"press"}, keys...)...)
	}
}

func TestTheEditingKeysOfAMacEdit(t *testing.T) {
	a := rig.Visit(t, "<textarea id=note>ab\ncd\nef</textarea>")
	for _, step := range [][2]string{
		{"Meta+ArrowDown", "ab cd ef 8 8"}, {"Meta+Shift+ArrowLeft", "ab cd ef 6 8"}, {"Meta+ArrowUp", "ab cd ef 0 0"},
		{"Meta+ArrowRight", "ab cd ef 2 2"}, {"Meta+Backspace", " cd ef 0 0"}, {"Meta+Z", "ab cd ef"}, {"Meta+Shift+Z", " cd ef 0 0"},
		{"Mod+A", " cd ef 0 6"},
	} {
		a.Do("press", step[0], "--selector", "#note")
		if got := a.Eval(`[...note.value.split("\n"), note.selectionStart, note.selectionEnd].join(" ")`); !strings.HasPrefix(got, step[1]) {
			t.Fatalf("after %s: got %q, want %q", step[0], got, step[1])
		}
	}
}

func TestKeysFollowTheFocusIntoFrames(t *testing.T) {
	form := rig.NewSite(t).Page("/", `<input aria-label="Inner" onkeydown="event.key === 'Enter' && this.after('sent ' + this.value)">`)
	a := rig.Visit(t, fmt.Sprintf(`<iframe src=%q></iframe>`, form))
	a.Do("fill", `textbox "Inner"`, "--value", "hello")
	rig.Contains(t, a.Do("press", "Enter"), `"sent hello"`)
}
