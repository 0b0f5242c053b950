package acting

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"bsk/client"
	"bsk/e2e/rig"
)

func TestFillTypesAsAPersonDoes(t *testing.T) {
	a := rig.Visit(t, `<form onsubmit="log.push('submit'); return false"><input id="user" onkeyup="go.disabled = !this.value"></form>
		<button id="go" disabled>Continue</button> <textarea id="notes"></textarea>
		<script>var log = [];
		addEventListener("keydown", (e) => log.push(e.key));
		addEventListener("change", (e) => log.push("change:" + e.target.value))</script>`)
	logged := func() string { return a.Eval(`log.splice(0).join()`) }
	a.Do("fill", "#user", "--value", "Ki m")
	rig.Equal(t, a.Eval("[go.disabled, document.activeElement.id]"), `[false,"user"]`)
	rig.Equal(t, logged(), "K,i, ,m,change:Ki m")
	a.Do("click", "#go")
	rig.Equal(t, logged(), "")

	long := strings.Repeat("long ", 20) + "end"
	a.Do("fill", "#user", "--value", long)
	rig.Equal(t, logged(), "Unidentified,d,change:"+long)

	// What is typed after a fill is a change of its own.
	a.Do("press", "s")
	a.Do("press", "Tab")
	rig.Equal(t, logged(), "s,Tab,change:"+long+"s")

	a.Do("fill", "#user", "--value", "one\ntwo\n")
	a.Do("fill", "#notes", "--value", "one\ntwo\n")
	rig.Equal(t, a.Eval("[user.value, notes.value]"), `["one two","one\ntwo\n"]`)
	rig.Lacks(t, logged(), "Enter", "submit")
}

func TestKeysStopWhereThePageMovesTheFocus(t *testing.T) {
	a := rig.Visit(t, `<input onkeyup="wipe.focus()"><button id="wipe" onclick="this.textContent = 'Wiped'">Wipe</button>`)
	rig.Contains(t, a.Fails(client.CDPFailed, "fill_value_mismatch", "fill", "input", "--value", "a b").Message, `it holds "a"`)
	rig.Equal(t, a.Eval("wipe.textContent"), "Wipe")
	rig.Contains(t, a.Do("press", "Space"), "Wiped")
}

func TestAPageNeverSeesAPartOfASecret(t *testing.T) {
	a := rig.Visit(t, `<input onkeyup="ups++" oninput="echo.append(this.value + ';')"><p id="echo"></p><script>var ups = 0</script>`)
	for _, command := range [][]string{{"fill", "input"}, {"type"}} {
		a.Eval(`document.querySelector("input").value = ""`)
		typing := a.Command(append(command, "--env", "PHRASE", "--observe")...)
		typing.Env = append(typing.Env, "PHRASE=correct-horse")
		rig.Lacks(t, rig.Run(t, typing).OK(), "corr", "c;")
	}
	rig.Equal(t, a.Eval("ups"), "2")
}

func TestAChangedMeaningFailsAndAChangedFormatPasses(t *testing.T) {
	const masks = `<input id="whole" oninput="value = value.replace(/\D/g, '')">
		<input id="cents" oninput="value = (value.replace(/\D/g, '') / 100).toFixed(2).replace('.', ',')">
		<input id="day" oninput="value = value.replace(/\D/g, '').replace(/^(\d\d)(\d\d?)(\d*)/, '$1/$2/$3')">
		<input id="phone" oninput="value = '+1 (' + value.replace(/^\+1|\D/g, '').replace(/^(\d{3})(\d)/, '$1) $2')">
		<p id="spread"><input size="1"><input size="1"><input size="1"><input size="1"></p>
		<p id="hop"><input maxlength="1"><input maxlength="1"><input maxlength="1"></p>
		<p><input id="full" maxlength="1"><input maxlength="1" value="2"></p>
		<script>spread.oninput = ({ target: { value } }) => value.length > 1 && [...spread.children].forEach((box, i) => box.value = value[i] ?? "");
		hop.oninput = (e) => e.target.nextSibling?.focus()</script>`
	for _, listener := range []string{"", `<script>spread.onkeyup = (e) => e.target.nextSibling?.focus()</script>`} {
		a := rig.Visit(t, masks+listener)
		for _, c := range [][3]string{{"#whole", "12,50", "1250"}, {"#cents", "1250", "12,50"}, {"#day", "1/12/2026", "11/22/026"}, {"#full", "12", "1"}} {
			rig.Contains(t, a.Fails(client.CDPFailed, "fill_value_mismatch", "fill", c[0], "--value", c[1]).Message, "it holds "+`"`+c[2])
		}
		rig.Contains(t, a.Do("fill", "#phone", "--value", "2025550143"), `reformatted it to "+1 (202) 5550143"`)
		rig.Contains(t, a.Do("fill", "#spread > :first-child", "--value", "1234"), `several boxes, which hold "1234"`)
		rig.Contains(t, a.Do("fill", "#hop > :first-child", "--value", "789"), `several boxes, which hold "789"`)
		a.Fails(client.CDPFailed, "fill_value_mismatch", "fill", "#spread > :first-child", "--value", "567890")
	}
}

func TestFillFailsWhenAnEditorUndoesAPasteLater(t *testing.T) {
	a := rig.Visit(t, `<div contenteditable onpaste="event.preventDefault(); this.textContent = event.clipboardData.getData('text');
		setTimeout(() => this.textContent = 'old', 400)">old</div>`)
	rig.Contains(t, a.Fails(client.CDPFailed, "fill_value_mismatch", "fill", "div", "--value", "new").Message, `it holds "old"`)
}

func TestFillFailsHoweverThePagePutsOffUndoingIt(t *testing.T) {
	a := rig.Visit(t, `<input id="task" oninput="scheduler.postTask(() => value = '', {delay: 300})">
		<input id="frames" oninput="const end = performance.now() + 300, f = () => performance.now() > end ? value = '' : requestAnimationFrame(f); f()">
		<input id="turns" oninput="let n = 0; const id = setInterval(() => ++n === 3 && (clearInterval(id), value = ''), 100)">
		<input id="chain" oninput="const f = (n) => n ? setTimeout(f, 100, n - 1) : value = ''; f(3)">
		<input id="asks" oninput="checker.postMessage(value)">
		<script>const checker = new Worker(URL.createObjectURL(new Blob(["postMessage('ready'); onmessage = () => setTimeout(postMessage, 50, '')"])));
		checker.onmessage = ({data}) => asks.value = data</script>`)
	rig.Eventually(t, "the worker runs", func() bool { return a.Eval("asks.value") == "ready" })
	for _, id := range []string{"#task", "#frames", "#turns", "#chain", "#asks"} {
		a.Fails(client.CDPFailed, "fill_value_mismatch", "fill", id, "--value", "new")
	}
}

func TestFillFollowsAFieldThatThePageReplaces(t *testing.T) {
	a := rig.Visit(t, `<form onsubmit="this.after('sent ' + kept.value); return false">
		<input id="kept" onkeyup="" oninput="this.replaceWith(this.cloneNode())"></form>
		<input id="emptied" oninput="this.outerHTML = '<input id=emptied readonly>'">
		<input id="removed" oninput="value.length > 2 && this.remove()">
		<input id="leaving" oninput="if (value.length > 2) location = '/next'">`)
	a.Site.Page("/next", "<h1>Next</h1>")
	rig.Contains(t, a.Do("fill", "#kept", "--value", "Kim", "--submit"), "sent Kim")
	rig.Contains(t, a.Fails(client.CDPFailed, "fill_value_mismatch", "fill", "#emptied", "--value", "Kim").Message, `it holds ""`)
	rig.Equal(t, a.Fails(client.CDPFailed, "input_outcome_unknown", "fill", "#removed", "--value", "Kim").Effect(), client.EffectUnknown)
	a.Do("observe")
	rig.Contains(t, a.Do("fill", "#leaving", "--value", "Kim"), "navigated to /next")
}

func TestFillSendsNoShortcutAndLeavesNoMark(t *testing.T) {
	a := rig.Visit(t, `<div><p id="one" contenteditable>First</p><p id="two" contenteditable>Second</p></div>
		<span id="month" role="spinbutton" contenteditable>00</span>/<span id="day" role="spinbutton" contenteditable>00</span>
		<input id="login" value="old" onfocus="for (const ms of [0, 2, 4]) setTimeout(() => value == 'old' && this.setSelectionRange(3, 3), ms)">
		<div id="restless" contenteditable onfocus="setTimeout(() => getSelection().collapseToEnd())">old</div>
		<div id="saved" contenteditable onpaste="event.preventDefault(); this.innerHTML = event.clipboardData.getData('text/html')">Old</div>
		<script>var shortcuts = 0; onkeydown = (e) => { shortcuts += e.ctrlKey || e.metaKey }</script>`)
	for _, id := range []string{"#two", "#month", "#login", "#restless"} {
		a.Do("fill", id, "--value", "03")
	}
	rig.Equal(t, a.Eval("[one, two, month, day, restless].map((e) => e.textContent) + ',' + login.value"), "First,03,03,00,03,03")
	a.Do("fill", "#saved", "--value", "One\n\nTwo  <b>")
	rig.Equal(t, a.Eval("saved.innerHTML"), "<p>One</p><p><br></p><p>Two&nbsp; &lt;b&gt;</p>")
	a.Do("fill", "#two", "--value", "")
	rig.Equal(t, a.Eval("[one.textContent, two.textContent, shortcuts]"), `["First","",0]`)
}

func TestTypeWithoutATargetTypesAtTheCaret(t *testing.T) {
	inner := rig.NewSite(t).Page("/", `<input aria-label="Inner" onkeydown="event.key === 'Enter' && this.after('sent ' + this.value)">`)
	a := rig.Visit(t, fmt.Sprintf(`<textarea id="code">line 1</textarea> <div id="rich" contenteditable>ac</div>
		<button id="wipe" onclick="this.remove()">Wipe</button> <input id="deaf" onkeydown="return false">
		<p><canvas id="blind" tabindex="0"></canvas></p> <iframe src=%q></iframe>
		<div><input id="prompt1" onkeydown="this.before(event.key); return false"></div>`, inner))
	rig.Equal(t, a.Fails(client.InvalidParams, "no_caret", "type", "--value", "x").Effect(), client.EffectNone)
	a.Do("focus", "#wipe")
	a.Fails(client.InvalidParams, "no_caret", "type", "--value", "\n")

	a.Do("press", "Control+Home", "--selector", "#code")
	rig.Contains(t, a.Do("type", "--value", "X\nY"), "type ok", "length=3")
	rig.Contains(t, a.Do("type", "#code", "--value", "!", "--no-clear"), "fill ok")
	rig.Equal(t, a.Eval("code.value"), "X\nYline 1!")

	a.Do("press", "ArrowRight", "--selector", "#rich")
	a.Do("type", "--value", "b")
	rig.Equal(t, a.Eval("rich.textContent"), "abc")

	a.Do("focus", `textbox "Inner"`)
	rig.Contains(t, a.Do("type", "--value", "hello", "--submit"), "sent hello")

	a.Do("focus", "#deaf")
	a.Fails(client.CDPFailed, "fill_value_mismatch", "type", "--value", "x")
	a.Do("focus", "#blind")
	rig.Equal(t, a.Fails(client.CDPFailed, "input_outcome_unknown", "type", "--value", "x").Effect(), client.EffectUnknown)
	a.Do("observe")
	rig.Contains(t, a.Do("fill", "#prompt1", "--value", "pwd"), "the page took the keys")
}

func TestReplaceChangesTheOneOccurrence(t *testing.T) {
	a := rig.Visit(t, `<textarea id="notes">one two
two aaa</textarea> <input id="mail" type="email" value="kim@old.test">
		<div id="rich" contenteditable><p>Say <b>hello
			there</b> and <i>bye</i></p><p>Next</p></div>`)
	a.Do("fill", "#notes", "--replace", "two\nt", "--value", "2\nT")
	a.Do("fill", "#notes", "--replace", "one ", "--value", "")
	a.Do("fill", "#mail", "--replace", "old", "--value", "new")
	rig.Equal(t, a.Eval("[notes.value, mail.value]"), `["2\nTwo aaa","kim@new.test"]`)
	a.Do("fill", "#rich", "--replace", "hello there", "--value", "hi")
	rig.Equal(t, strings.ReplaceAll(a.Eval("rich.innerHTML"), "&nbsp;", " "), "<p>Say <b>hi</b> and <i>bye</i></p><p>Next</p>")

	none := a.Fails(client.NotFound, "text_not_found", "fill", "#notes", "--replace", "three", "--value", "3")
	several := a.Fails(client.InvalidParams, "ambiguous_text", "fill", "#notes", "--replace", "aa", "--value", "b")
	rig.Contains(t, none.Message+several.Message, "0 times", "2 times")
	rig.Equal(t, none.Effect()+several.Effect(), client.EffectNone+client.EffectNone)
	a.Fails(client.InvalidParams, "", "fill", "#notes", "--replace", "", "--value", "b")
	rig.Equal(t, a.Eval("notes.value"), "2\nTwo aaa")
}

func TestReplaceReachesWhatAnEditorDoesNotDraw(t *testing.T) {
	var source strings.Builder
	for i := range 300 {
		fmt.Fprintf(&source, "let v%d;\n", i)
	}
	source.WriteString("end")
	a := editors(t)
	for _, name := range []string{"prosemirror", "codemirror", "monaco"} {
		target := fmt.Sprintf("textbox %q", name)
		a.Do("fill", target, "--value", source.String())
		rig.Equal(
			t,
			a.Fails(client.InvalidParams, "ambiguous_text", "fill", target, "--replace", "v10", "--value", "w").Effect(),
			client.EffectNone,
		)
		a.Do("fill", target, "--replace", "v10;", "--value", "w;")
		rig.Equal(t, a.Eval("held."+name+"()"), strings.Replace(source.String(), "v10;", "w;", 1))
	}
}

func TestReplaceCannotTestAGuessAtAMaskedValue(t *testing.T) {
	a := rig.Visit(t, `<input id="pass" type="password" value="hunter2!"> <textarea id="copy">my hunter2! here</textarea>
		<textarea id="token">key ghp_`+strings.Repeat("hunt3r", 6)+`</textarea>`)
	for id, reason := range map[string]string{"#pass": "value_masked", "#copy": "text_not_found", "#token": "text_not_found"} {
		code := map[string]client.Code{"value_masked": client.PermissionDenied, "text_not_found": client.NotFound}[reason]
		right := a.Fails(code, reason, "fill", id, "--replace", "hunt", "--value", "x")
		wrong := a.Fails(code, reason, "fill", id, "--replace", "fish", "--value", "x")
		rig.Equal(t, right.Message, wrong.Message)
	}
}

func TestAPlanTypesAndReadsVariablesOnTheCommandLineOnly(t *testing.T) {
	a := rig.Visit(t, `<input id="name"><input id="phrase">`)
	plan := a.Command("plan", "--json", "--steps", `[{"action": "type", "target": "#name", "value": "Ki"}, {"action": "type", "value": "mm"},
		{"action": "fill", "target": "#name", "replace": "mm", "value": "m"}, {"action": "fill", "target": "#phrase", "env": "PHRASE"}]`)
	plan.Env = append(plan.Env, "PHRASE=correct horse")
	rig.Lacks(t, rig.Run(t, plan).OK()+a.Do("snapshot"), "horse")
	rig.Equal(t, a.Eval(`[document.getElementById("name").value, phrase.value.length]`), `["Kim",13]`)

	a.Fails(client.Local, "", "plan", "--steps", `[{"action": "type", "env": "UNSET"}]`)
	session := client.New(client.Config{Home: a.Host.Home}).Session(a.Info.SessionID)
	_, err := session.Plan(t.Context(), client.PlanParams{Steps: []client.Step{{"action": "fill", "target": "#name", "env": "PATH"}}})
	rig.Contains(t, fmt.Sprint(err), `"env" is not a parameter`)
}

func TestAPlanStopsAtAFailedWriteOrAValidationError(t *testing.T) {
	a := rig.Visit(t, `<button id="refused" onclick="fetch('/refuse', {method: 'POST'})">A</button>
		<button id="dropped" onclick="fetch('/drop', {method: 'POST'})">B</button>
		<button id="reads" onclick="fetch('/refuse')">C</button>
		<button id="tracks" onclick="fetch(tracker, {method: 'POST'})">T</button>
		<form oninput="checkValidity()"><input id="first" onkeyup="" pattern=".{3}"><input required aria-label="Needed"><button id="invalid">D</button></form>
		<input id="after">`)
	a.Site.Handle("/refuse", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnprocessableEntity) })
	a.Site.Handle("/drop", func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	steps := func(id string) string {
		return `[{"action": "click", "target": "#` + id + `"}, {"action": "fill", "target": "#after", "value": "ran"}]`
	}
	for id, line := range map[string]string{"refused": "POST /refuse 422", "dropped": "POST /drop failed", "invalid": `textbox "Needed"`} {
		result := a.Run("plan", "--steps", steps(id))
		rig.Equal(t, result.Exit, client.CDPFailed.ExitCode())
		rig.Contains(t, result.Stdout+result.Stderr, "plan stopped completed=0/2 not_run=[2]", line, "effect_state=committed")
	}
	rig.Equal(t, a.Eval("after.value"), "")
	a.Do("plan", "--steps", steps("reads"))
	tracker := rig.NewSite(t)
	a.Eval(fmt.Sprintf("tracker = %q", tracker.URL("/count")))
	a.Host.Person(t).Worker().Eval(fmt.Sprintf(`chrome.declarativeNetRequest.updateDynamicRules({removeRuleIds: [1],
		addRules: [{id: 1, action: {type: "block"}, condition: {requestDomains: [%q]}}]})`, tracker.Hostname))
	rig.Contains(t, a.Do("plan", "--steps", steps("tracks")), "ERR_BLOCKED_BY_CLIENT", "completed=2/2")
	a.Do("plan", "--steps", `[{"action": "fill", "target": "#first", "value": "abc"}]`)
}

func TestTypeGoesOnThroughMarksThatBecomeFormatting(t *testing.T) {
	a := rig.Visit(t, `<style>[contenteditable] { white-space: pre-wrap; min-height: 20px }</style>
		<main id="blocks"><p id="block" contenteditable></p></main> <div id="doc" contenteditable><p><br></p></div>
		<div id="plain" contenteditable></div> <div id="deaf" contenteditable onbeforeinput="return false"></div>
		<script>
		block.oninput = () => { // the new block gets the caret only later
			if (block.textContent !== "## ") return;
			blocks.innerHTML = "<h2 contenteditable></h2>";
			setTimeout(() => blocks.firstChild.focus(), 30);
		};
		doc.oninput = () => {
			const html = doc.innerHTML.replace("<p>- </p>", "<ul><li><br></li></ul>").replace(/\*+(\w+)\*\*/, "<b>$1</b>\u200b");
			if (html === doc.innerHTML) return;
			doc.innerHTML = html;
			getSelection().selectAllChildren(doc.querySelector("li"));
			getSelection().collapseToEnd();
		};
		</script>`)
	typeIn := func(editor, text string) rig.Result {
		a.Do("focus", editor)
		return a.Run("type", "--value", text)
	}
	rig.Contains(t, typeIn("#block", "## Berths").OK(), `took the marks in "## " for formatting`)
	rig.Contains(t, typeIn("#doc", "- a **free** berth").OK(), `took the marks in "a **free** berth"`)
	rig.Lacks(t, typeIn("#plain", "> 1. a *b*").OK(), "formatting")
	rig.Equal(
		t,
		a.Eval(`[blocks.querySelector("h2"), doc.querySelector("li b"), plain].map((e) => e.textContent).join()`),
		"Berths,free,> 1. a *b*",
	)

	rig.Contains(t, typeIn("#deaf", "# Title").Stderr, "did not take the text")
	// Within a word or a sum, a mark is meant as it stands.
	rig.Contains(t, typeIn("#doc", "2**3**4").Stderr, "did not take the text")
}
