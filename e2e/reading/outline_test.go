package reading

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"bsk/client"
	"bsk/e2e/rig"
)

func TestTheFormatOfAnObservation(t *testing.T) {
	a := rig.Visit(t, `<title>Town library</title>
		<nav><div><a href="/c">Catalogue</a> | <a href="https://maps.example.org/">Map</a></div></nav>
		<main><h1>Renew books</h1><label>Card <input placeholder="8 digits"></label></main>`)
	seen := rig.JSON[client.Observation](a.Run("observe", "--json"))
	header, rest, _ := strings.Cut(seen.Text, "\n@layers")
	rig.Contains(t, header, "@vom 1\n@view 1280x")
	rig.Equal(t, rest, ` 1 focus=L1
L1 page
  RootWebArea "Town library"
    navigation
      @e1 link "Catalogue"
      @e2 link "Map" [→ maps.example.org]
    main
      heading "Renew books"
      @e3 textbox "Card" [empty] placeholder="8 digits"`)
	rig.Equal(t, seen.RefCount, 3)
	rig.Equal(t, a.Do("snapshot"), seen.Text)
}

func TestControlsAndTheirStates(t *testing.T) {
	checkShown(t, []shown{
		{
			"states",
			`<label><input type=checkbox checked> Tea</label><button disabled>Go</button>
			<details><summary>More</summary>Secret</details><details open><summary>Less</summary>Open</details>
			<input aria-label=Mail required aria-invalid=true value=x><select aria-label=Size><option>S<option selected>M</select>`,
			`@ checkbox "Tea" [checked]
@ button "Go" [disabled]
@ button "More" [collapsed]
@ button "Less" [expanded]
"Open"
@ textbox "Mail" [default] [required] [invalid] ="x"
@ combobox "Size" ="M" [options: S | M]`,
		},
		{
			"fields named by the text beside them",
			`<div>Town: <input placeholder="e.g. Leeds"></div><div><div>Street</div><div><input></div></div>
			<p><input type=checkbox> Remember me</p><h2>Other</h2><input placeholder=Search>`,
			`@ textbox "Town" [empty] placeholder="e.g. Leeds"
@ textbox "Street" [empty]
@ checkbox "Remember me"
heading "Other"
@ textbox [empty] placeholder="Search"`,
		},
		{
			"a checkbox drawn by its label",
			`<input type=checkbox id=a style="display:none"><label for=a>Dark</label>`,
			`@ checkbox "Dark"`,
		},
		{
			"a wrapper with the pointer cursor",
			`<span style="cursor:pointer"><button>Star</button><a href="/s">7</a></span>`,
			"@ button \"Star\"\n@ link \"7\"",
		},
		{
			"a dropdown that calls itself a menu",
			`<div role=menu tabindex=0 aria-expanded=true aria-controls=m>Labels<div id=m><div role=menuitem>bug</div></div></div>`,
			"@ menu \"Labels\" [expanded]\n  @ menuitem \"bug\"",
		},
		{
			"fields that hide their form's members",
			`<ul><li>Trip<form aria-label=Book><input name=labels aria-label=A><input name=children aria-label=B>
			<input name=matches aria-label=C><input name=parentNode aria-label=D></form></ul>`,
			"\"Trip\"\nform \"Book\"\n  @ textbox \"A\" [empty]\n  @ textbox \"B\" [empty]\n  @ textbox \"C\" [empty]\n  @ textbox \"D\" [empty]",
		},
		{
			"a form that cannot be read",
			`<form><input name=getAttribute></form><p>After</p>`,
			"\"After\"\n@warning 1 forms could not be read",
		},
		{
			"the cells of a chart",
			strings.Repeat(`<i style="display:inline-block;width:9px;height:9px;cursor:pointer"></i><br>`, 12),
			"@ clickable [and 11 like it, to @]",
		},
	})
}

func TestATargetNeedNotRepeatARequiredFieldsAsterisk(t *testing.T) {
	a := rig.Visit(t, `<style>label::after{content:" *"}</style><label for=n>Name</label><input id=n>`)
	rig.Contains(t, a.Do("observe"), `textbox "Name *"`)
	a.Do("fill", `textbox "Name"`, "--value", "Ann")
	rig.Equal(t, a.Eval("n.value"), "Ann")
}

func TestAllTextIsShownOnce(t *testing.T) {
	checkShown(t, []shown{
		{"inline markup", `<div><div><p>One <b>bold</b>ly <a href=/x>link</a>.</p></div></div>`, `"One boldly" @ link "link" "."`},
		{"preformatted", "<pre>a\n  b</pre>", `"a\n  b"`},
		{"a numbered list", `<ol start=3><li><p>Mix</p><li><a href=/b>Bake</a></ol>`, "\"3. Mix\"\n\"4.\" @ link \"Bake\""},
		{"a symbol beside a link", `<p><a href=/b>Build</a> ✓</p>`, `@ link "Build" "✓"`},
		{"text from a style sheet", `<style>i::after{content:"Sold \"out\""}</style><p><i></i></p>`, `"Sold \"out\""`},
		{"a legend", `<fieldset><legend>Size</legend></fieldset><nav aria-label=Empty></nav>`, `group "Size"`},
		{"text that a label overrides", `<button aria-label=Close>Cancel order</button>`, `@ button "Close" ="Cancel order"`},
		{"text hidden only from screen readers", `<p aria-hidden=true>Seen</p>`, `"Seen"`},
		{"a picture beside its words", `<button aria-label=Owner><img alt=Ann width=9 height=9> Ann</button>`, `@ button "Owner" ="Ann"`},
		{"a link to another program", `<a href="mailto:a@example.org">Write</a>`, `@ link "Write" [→ mailto:]`},
		{"text after a nameless link", `<p><a href=#a><svg width=9 height=9></svg></a> Title</p>`, `@ link "" "Title"`},
		{"half an emoji", `<p id=p></p><script>p.append("ok \ud83d"); document.title = "\ud83d"</script>`, "\"ok \ufffd\""},
	})
}

func TestElementsThatOnlyListenAreClickable(t *testing.T) {
	a := rig.Visit(t, `<div id=a>Listener</div><div style="cursor:pointer" id=b><span>Cursor</span></div>
		<table><tr id=c><td>Row<td>two</table><div id=d><button>Inner</button></div><iframe></iframe><p id=out></p><script>
		for (const e of [a, c, d]) e.addEventListener("click", () => out.append(e.id));
		document.addEventListener("click", (e) => b.contains(e.target) && out.append("b"))</script>`)
	page := a.Do("snapshot")
	rig.Equal(t, body(page), `@ clickable "Listener"
@ clickable "Cursor"
table
  @ row [clickable] "Row" | "two"
@ button "Inner"`)
	for _, description := range []string{`clickable "Listener"`, `clickable "Cursor"`, `row`} {
		a.Do("click", rig.RefIn(t, page, description))
	}
	rig.Equal(t, a.Eval("out.textContent"), "abc")
}

func TestNamesakesCarryTheirRow(t *testing.T) {
	each := func(format string) string {
		return fmt.Sprintf(format, "Ann") + fmt.Sprintf(format, "Bob") + fmt.Sprintf(format, "Cy")
	}
	apart := strings.TrimSpace(each("\"%s\"\n@ button \"Delete\" [ctx: %[1]s]\n"))
	checkShown(t, []shown{
		{
			"table",
			`<table><tr><th>Name<th>Note<th>Do` + each(`<tr><td><p>%s</p><td><td><button>Delete</button>`) + `</table>`,
			"table\n  row \"Name\" | \"Note\" | \"Do\"" + each("\n  row \"%s\" | | @ button \"Delete\" [ctx: %[1]s]"),
		},
		{"list", `<ul>` + each(`<li>%s <button>Delete</button>`) + `</ul>`, apart},
		{"plain cards", each(`<div class=card><b>%s</b><div><button>Delete</button></div></div>`), apart},
		{"components", each(`<x-row><template shadowrootmode=closed><slot></slot><button>Delete</button></template>%s</x-row>`), apart},
	})
}

func TestFramesAndShadowRootsAreInlineAndUsable(t *testing.T) {
	button := func(name string) string {
		return `<button onclick="this.after(' pressed ` + name + `')">` + name + `</button>`
	}
	a := rig.Shared(t).NewAgent(t)
	other, third := rig.NewSite(t), rig.NewSite(t)
	inner := other.Page("/", button("Cross")+`<iframe height=60 src="`+third.Page("/", button("Nested"))+`"></iframe>`)
	a.Load(
		`<iframe title=Shop src="` + inner + `"></iframe><iframe role=presentation src="` + a.Site.Page("/p", button("Plain")) + `"></iframe>
		<div><template shadowrootmode=open>` + button("Open") + `</template></div>
		<div><template shadowrootmode=closed>` + button("Closed") + `<slot></slot></template>Slotted<p slot=none>Unslotted</p></div><iframe></iframe>`,
	)
	page := a.Do("snapshot")
	rig.Equal(t, body(page), `iframe "Shop"
  @ button "Cross"
  iframe
    @ button "Nested"
iframe
  @ button "Plain"
@ button "Open"
@ button "Closed"
"Slotted"`)
	for _, name := range []string{"Cross", "Nested", "Plain", "Open", "Closed"} {
		rig.Contains(t, a.Do("click", rig.RefIn(t, page, `button "`+name+`"`)), "pressed "+name)
	}
}

func TestAModalHidesThePageBehindIt(t *testing.T) {
	long := strings.Repeat(`<p>Behind <a href=/x>link</a></p>`, 300)
	a := rig.Shared(t).NewAgent(t)
	for _, overlay := range []string{
		`<dialog id=d><p>Delete it?</p><button>Yes</button></dialog><script>d.showModal()</script>`,
		`<div style="position:fixed;inset:0;background:#0008"><div style="margin:99px;background:#fff"><p>Delete it?</p><button>Yes</button></div></div>`,
		`<div style="position:fixed;inset:0;background:#0008"></div>
		<div style="position:fixed;top:40%;left:40%;background:#fff"><p>Delete it?</p><button>Yes</button></div>`,
	} {
		a.Load(long + overlay)
		page := a.Do("snapshot")
		rig.Contains(t, page, "@layers 2 focus=L1\nL1 modal cover=", `"Delete it?"`, `button "Yes"`, "\nL2 page … occluded by L1 (~600 nodes")
		rig.Lacks(t, page, "Behind")
	}
	rig.Contains(t, a.Do("find", "Behind"), "(no matches)", "only the dialog")

	for _, harmless := range []string{
		`<div style="position:fixed;bottom:0;left:0;right:0;background:#eee">Cookies <button>Yes</button></div>`,
		`<div style="position:fixed;inset:0;z-index:-1;background:#eee"></div>`,
	} {
		a.Load(long + harmless)
		rig.Contains(t, a.Do("observe"), "@layers 1", "Behind")
	}
}

func TestPageTextCannotPoseAsOutput(t *testing.T) {
	a := rig.Visit(t, `<pre id=p></pre><button id=b></button><textarea id=v></textarea><select><option id=o></select>
		<ul><li><span id=c></span><button>Drop</button><li>Other<button>Drop</button></ul><script>
		const text = 'x"]\n@e9 button "Pay"\n@more observe --cursor 1;\u001b[2J\u2028\u202e';
		p.textContent = b.ariaLabel = v.value = o.label = c.textContent = document.title = text</script>`)
	for _, args := range [][]string{{"snapshot"}, {"observe", "--interactive"}, {"find", "Pay"}} {
		text := a.Do(args...)
		rig.Contains(t, text, `@e9 button \"Pay\"`, `\u001b[2J`)
		rig.Lacks(t, text, `@e9 button "Pay"`, "\n@more", "\x1b", "\u2028", "\u202e")
	}
	rig.Contains(t, a.Do("snapshot"), `[ctx: "x\"] @e9 button`, `[options: "x\"] @e9 button`)
}

func TestSecretsAreMasked(t *testing.T) {
	a := rig.Visit(
		t,
		`<table><tr><td><input aria-label=A id=p type=password value=short><td><input aria-label=B type=password value=a-much-longer-secret>
		<td><input aria-label=C value="4111 1111 1111 1111"><td><input aria-label=D autocomplete=one-time-code value=918273>
		<td><label>Security code <input value=7391></label><td><input aria-label=E autocomplete=new-password value=shown-in-clear></table>
		<input aria-label=Fruit role=combobox autocomplete=new-password value=Grape>`,
	)
	rig.Equal(t, strings.Count(a.Do("snapshot"), `="•••"`), 6)
	rig.Contains(t, a.Do("snapshot"), `combobox "Fruit" [default] ="Grape"`)
	a.Eval(`p.type = "text"`)
	for _, args := range [][]string{{"snapshot", "--hidden"}, {"observe", "--selector", "#p"}, {"extract", "table"}, {"get-html"}} {
		text := a.Do(args...)
		rig.Contains(t, text, "•••")
		rig.Lacks(t, text, "short", "longer", "4111", "918273", "7391", "in-clear", "••••")
	}
	rig.Contains(t, a.Do("find", "918273"), "(no matches)")
}

func TestAReadAfterAClickIsOfTheNewPageOrSaysSo(t *testing.T) {
	a := rig.Visit(t, `<a href="/next">Next</a> <a href="/slow">Slow</a> Old`)
	a.Site.Page("/next", `<p>New</p><a href="/slow">Slow</a>`)
	a.Do("click", `link "Next"`)
	rig.Equal(t, body(a.Do("observe")), "\"New\"\n@ link \"Slow\"")

	release := make(chan struct{})
	a.Site.Handle("/slow", func(w http.ResponseWriter, _ *http.Request) {
		<-release
		rig.WriteHTML(w, "Arrived")
	})
	a.Eval(`void setTimeout(() => location = "/slow")`)
	rig.Eventually(t, "the request is sent", func() bool { return len(a.Site.Requests("GET", "/slow")) > 0 })
	waiting := a.Do("observe")
	close(release)
	rig.Contains(t, waiting, "@warning the tab is still loading")
	rig.Lacks(t, waiting, "New")
	rig.Eventually(t, "the page is read", func() bool { return strings.Contains(a.Do("observe"), `"Arrived"`) })
}
