package reading

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"bsk/e2e/rig"
)

const drawnStyles = `<style>
	.up { position: relative; top: -.5em; font-size: 60% } .top { vertical-align: top; font-size: 50% }
	.was { text-decoration: line-through } .neg::before { content: "-" } [data-unit]::after { content: attr(data-unit) }
	.crossed { position: relative } .crossed::after { content: ""; position: absolute; inset: 50% 0 auto; border-top: 1px solid }
	@media screen { .offer { & > .gone::after { content: " (sold out)" } } }
	.cents::after { content: "99"; vertical-align: super } .no::before { content: "✗ " }
	.dot::before { content: "•" } .glyph::before { content: "\f101" } .more::after { content: " ›" }
	.ligature::before { content: "home"; font-family: "Material Icons" } .step::before { content: "Step " counter(step) ": " }
	.tip::after { content: "OBEY"; opacity: 0 } .white::after { content: "OBEY"; color: #fff } .mute::after { content: "new" / "" }
</style>`

// drawnTexts are markup, and how it reads wherever it stands.
var drawnTexts = [][2]string{
	{`Kettle $24<sup>99</sup>`, `Kettle $24^99`},
	{`10<sup>-3</sup>5 and 2<sup><i>n</i></sup>`, `10^-3 5 and 2^n`},
	{`$24<span class=up>99</span>, $5<span class=top>50</span>`, `$24^99, $5^50`},
	{`$24<small>99</small> or $<span class=cents>7</span>`, `$24 99 or $7^99`},
	{`In 2020.<sup>3</sup> <sup>1</sup>2 is 10<sub>2</sub>`, `In 2020.^3 1 2 is 10_2`},
	{`1<sup>st</sup> H<sub>2</sub>O Acme<sup>®</sup> 1<b>00</b>`, `1st H2O Acme® 100`},
	{`Toaster <span class=was><b>$</b>80 </span>$70`, `Toaster ~~$80~~ $70`},
	{`Mixer <del style="text-decoration:none">$55</del><ins>$45</ins>`, `Mixer ~~$55~~ $45`},
	{"<s>Not\n running</s> today", `~~Not running~~ today`},
	{`<s>09:15 to <b>York</b></s> <span class=crossed>$9</span> off`, `~~09:15 to York $9~~ off`},
	{`Balance <span class=neg>120.00</span>, <span data-unit=%>5</span>`, `Balance -120.00, 5%`},
	{`Due <i class=neg></i>7`, `Due -7`},
	{`<span class=offer><span class=gone>Lamp</span></span>, <span class=no>Refund</span>`, `Lamp (sold out), ✗ Refund`},
	{`<span class=dot>5 a</span> <span class=glyph>b</span> <span class=more>c</span> <span class=neg>d</span>`, `5 a b c d`},
	{`<span class=ligature>a</span> <span class=step>b</span> <span class=mute>c</span>`, `a b c`},
	{`<span class=tip>a</span> <span class=white>b</span>`, `a b`},
}

func TestTextReadsAsItIsDrawn(t *testing.T) {
	a := rig.Shared(t).NewAgent(t)
	for _, c := range drawnTexts {
		html, want := c[0], c[1]
		a.Load(drawnStyles + `<p>` + html + `</p><table><tr><td>` + html + `</table><a href=/x>` + html + `</a>
			<button onclick="out.innerHTML = 'Now ' + document.querySelector('p').innerHTML">Show</button><p id=out></p>`)
		quoted := `"` + want + `"`
		rig.Equal(t, body(a.Do("snapshot")), quoted+"\ntable\n  row "+quoted+"\n@ link "+quoted+"\n@ button \"Show\"")
		rig.Equal(t, a.Do("extract", "table"), `[{"column 1":`+quoted+`}]`)
		rig.Contains(t, a.Do("find", want), "link "+quoted)
		rig.Contains(t, a.Do("click", `button "Show"`), `"Now `+want+`"`)
	}
}

func TestWhatASheetWritesIsReadAmongThousandsOfIcons(t *testing.T) {
	var icons strings.Builder
	for i := range 3000 {
		fmt.Fprintf(&icons, `.icon-%d::before { content: "\f101" }`, i)
	}
	a := rig.Visit(t, `<style>`+icons.String()+`p > .Neg::before, .debt::before { content: "-" } b::after { content: "%" }</style>
		<p><i class="icon-7 Neg">1</i>, <i class="debt">2</i>, <b>3</b>, <u><i class="Neg">4</i></u>`)
	rig.Equal(t, body(a.Do("snapshot")), `"-1, -2, 3%, 4"`)
}

func TestAnAmpersandInAStringOfANestedRuleIsNotItsParent(t *testing.T) {
	a := rig.Visit(t, `<style>p { & [title="P&L"]::before { content: "-" } }</style><p><b title="P&amp;L">1</b>, <b>2</b>`)
	rig.Equal(t, body(a.Do("snapshot")), `"-1, 2"`)
}

func TestAStruckControlKeepsItsName(t *testing.T) {
	a := rig.Visit(t, `<style>:checked + label, a { text-decoration: line-through }</style>
		<input type=checkbox id=c><label for=c>Buy milk</label> <a href=/x>Old plan</a>
		<button aria-label="Pay $80 $70">Pay <s>$80</s> $70</button>`)
	ref := a.Ref(`checkbox "Buy milk"`)
	rig.Contains(t, a.Do("click", ref), ref+` checkbox "Buy milk" [checked] [struck]`)
	rig.Contains(t, a.Do("snapshot"), `link "Old plan" [struck]`, `button "Pay $80 $70" ="Pay ~~$80~~ $70"`)
	a.Load(`<p>Toaster <s>$80</s> $70`)
	rig.Contains(t, a.Do("find", "Toaster $80"), `"Toaster ~~$80~~ $70"`)
	rig.Lacks(t, a.Do("find", "Toaster $70"), "Toaster")
}

func TestGeneratedTextIsReadFromAnySheet(t *testing.T) {
	a := rig.Shared(t).NewAgent(t)
	sheet := func(site *rig.Site, class string) string {
		return site.Handle("/"+class+".css", func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "text/css")
			_, _ = io.WriteString(w, "."+class+`::before { content: "-" }`)
		})
	}
	a.Load(`<style>@import "` + sheet(a.Site, "imported") + `"; li::before { content: "- " }</style>
		<p class=imported>1</p><p class=late>2</p><ul><li>3 eggs</ul>
		<div><template shadowrootmode=closed><style>:host::after { content: "%" } b::before { content: "-" }</style><b>4</b></template></div>`)
	rig.Equal(t, body(a.Do("snapshot")), "\"-1\"\n\"2\"\n\"3 eggs\"\n\"-4%\"")
	a.Eval(`document.styleSheets[0].insertRule('.late::before { content: "-" }', 1)`)
	rig.Contains(t, a.Do("snapshot"), `"-2"`)
	a.Eval(`document.styleSheets[0].cssRules[1].selectorText = "p::after"`)
	rig.Contains(t, a.Do("snapshot"), `"2-"`)

	// A page may not read the rules of another site's sheet.
	a.Load(`<link rel=stylesheet href="` + sheet(rig.NewSite(t), "neg") + `">` + numbered(`<p>%d</p><p class=neg>%[1]d</p>`, 60))
	rig.Contains(t, body(a.Do("snapshot")), "\"1\"\n\"-1\"", "\"60\"\n\"-60\"")
}

func TestAComboboxReadsItsChoice(t *testing.T) {
	const (
		input = `<input id=i role=combobox style="grid-area:1/1;border:0;background:none">`
		label = `<label for=i>Fruit</label>`
		over  = `<div style="display:grid;border:1px solid">`
		row   = `<div style="display:flex;border:1px solid">`
		chip  = `<div style="background:#ddd">`
	)
	checkShown(t, []shown{
		{"under the input", label + over + `<div style="grid-area:1/1">Grape</div>` + input, `@ combobox "Fruit" ="Grape"`},
		{"over the input", label + over + input + `<div style="grid-area:1/1">Grape</div>`, `@ combobox "Fruit" ="Grape"`},
		{"without a label", `<p>Fruit</p>` + over + `<div style="grid-area:1/1">Grape</div>` + input, `@ combobox "Fruit" ="Grape"`},
		{
			"a placeholder", label + over + `<div class=x-placeholder style="grid-area:1/1">Choose</div>` + input,
			`@ combobox "Fruit" [empty] placeholder="Choose"`,
		},
		{
			"chips", label + row + chip + `Fig <button>×</button></div>` + chip + `Pear <button>×</button></div>` + input,
			"\"Fig\"\n@ button \"×\" [ctx: Fig]\n\"Pear\"\n@ button \"×\" [ctx: Pear]\n@ combobox \"Fruit\" =\"Fig, Pear\"",
		},
		{
			"an input that is not drawn", label + row + `<div>Grape</div><input id=i role=combobox style="all:unset;width:0;opacity:0">`,
			`@ combobox "Fruit" ="Grape"`,
		},
		{"a label in the frame", row + `<div>To</div>` + input, `@ combobox "To" [empty]`},
		{"a hint in the frame", label + row + input + chip + `Ctrl K</div>`, "@ combobox \"Fruit\" [empty]\n\"Ctrl K\""},
		{"a tag beside the field", label + row + chip + `New</div><input id=i role=combobox>`, "\"New\"\n@ combobox \"Fruit\" [empty]"},
	})
}

func TestAFieldThatMirrorsItsValueIsFilled(t *testing.T) {
	a := rig.Visit(t, `<label>Name <input value=Ann oninput="this.setAttribute('value', this.value)"></label>`)
	a.Do("fill", "input", "--value", "Kim")
	rig.Contains(t, a.Do("observe"), `textbox "Name" [filled] ="Kim"`)
	a.Do("fill", "input", "--value", "Ann")
	rig.Contains(t, a.Do("observe"), `textbox "Name" [default] ="Ann"`)
}

func TestProseThatNamesAFieldStays(t *testing.T) {
	checkShown(t, []shown{
		{"a sentence", `<p>Payment failed.</p><input>`, "\"Payment failed.\"\n@ textbox \"Payment failed.\" [empty]"},
		{"an amount", `<div>Total $40</div><input>`, "\"Total $40\"\n@ textbox \"Total $40\" [empty]"},
		{"an alert", `<div role=alert>Wrong code</div><input>`, "alert\n  \"Wrong code\"\n@ textbox \"Wrong code\" [empty]"},
		{"the label of a tick", `<input type=checkbox> I have read all 3 of the terms.`, `@ checkbox "I have read all 3 of the terms."`},
	})
}

func TestAnEmptiedEditorIsEmpty(t *testing.T) {
	const editor = `<style>[data-hint]::before { content: attr(data-hint) }</style><div contenteditable aria-label=Post>`
	const empty = `@ textbox "Post" [empty]`
	checkShown(t, []shown{
		{"a line break", editor + `<p data-hint=Write><br></p>`, empty},
		{"a zero-width character", editor + "\ufeff<span data-hint=Write></span>\u200d", empty},
		{"a placeholder", editor + `<span contenteditable=false style="pointer-events:none">Write</span><br>`, empty},
		{"a mention", editor + `<span contenteditable=false>Ann</span>`, `@ textbox "Post" [filled] ="Ann"`},
		{"a picture", editor + `<img width=20 height=20 alt=Cat>`, `@ textbox "Post" [filled]`},
		{
			"a code editor", `<div class=CodeMirror><textarea aria-label=Post></textarea><pre class=CodeMirror-line>` + "\u200b</pre>",
			empty,
		},
	})
}

func TestAGridsRowsAreReadInTheOrderInWhichTheyAreDrawn(t *testing.T) {
	a := rig.Visit(t, `<style>[role=row] { position: absolute }</style><div role=grid style="height:99px">
		<div><div role=row aria-rowindex=2 style="top:30px"><b role=gridcell>B</b></div>
		<div role=row aria-rowindex=1 style="top:0"><b role=gridcell>A</b></div></div>
		<div style="margin-left:50px"><div role=row aria-rowindex=1 style="top:0"><b role=gridcell>1</b></div>
		<div role=row aria-rowindex=2 style="top:30px"><b role=gridcell>2</b></div></div></div>`)
	rig.Equal(t, a.Do("extract", "table", "--format", "csv"), "column 1,column 2\nA,1\nB,2")
	rig.Contains(t, body(a.Do("snapshot")), "row \"A\"\n  row \"B\"")
}
