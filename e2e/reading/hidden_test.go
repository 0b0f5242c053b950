package reading

import (
	"fmt"
	"strings"
	"testing"

	"bsk/e2e/rig"
)

// hidings are ways to render a text, written %s, so that no person sees it.
var hidings = []string{
	`<p style="position:absolute;left:-9999px">%s</p>`,
	`<p style="position:fixed;top:200vh">%s</p>`,
	`<p style="text-indent:-9999px">%s</p>`,
	`<p style="height:0;overflow:hidden">%s</p>`,
	`<p style="height:2px;overflow:auto">%s</p>`,
	`<p style="width:50px;box-sizing:border-box;padding-left:50px;overflow:hidden">%s</p>`,
	`<p style="position:absolute;clip:rect(0,0,0,0)">%s</p>`,
	`<p style="clip-path:inset(100%%)">%s</p>`,
	`<p style="font-size:1px">%s</p>`,
	`<p style="transform:scale(0.001)">%s</p>`,
	`<p style="opacity:0">%s</p>`,
	`<div style="opacity:.15"><p style="opacity:.15">%s</p></div>`,
	`<p style="opacity:0;animation:idle 1s infinite">%s</p><style>@keyframes idle{to{left:1px}}</style>`,
	`<p style="filter:opacity(0)">%s</p>`,
	`<p style="color:transparent">%s</p>`,
	`<p style="color:#fefefe">%s</p>`,
	`<p style="color:oklch(1 0 0)">%s</p>`,
	`<div style="background:#123"><p style="background:#11223380;color:#123">%s</p></div>`,
	`<svg height=20><text y=15 fill=none>%s</text></svg>`,
}

func tagged(text string) string {
	return strings.Map(func(r rune) rune { return 0xE0000 + r }, text)
}

func TestTextThatNoPersonSeesIsLeftOutAndCounted(t *testing.T) {
	html, secrets := "<p>Seen"+tagged("Tagged")+"</p><p>Too\u200b\u200b\u200b</p>", []string{"Tagged", "<U+200B>"}
	for i, hiding := range hidings {
		secrets = append(secrets, fmt.Sprintf("Secret%d.", i))
		html += fmt.Sprintf(hiding, secrets[len(secrets)-1])
	}
	a := rig.Visit(t, html+`<p hidden>Undrawn</p><video width=9>Undrawn</video><iframe width=2 height=2 srcdoc=Undrawn></iframe>`)
	rig.Equal(
		t,
		body(a.Do("snapshot")),
		fmt.Sprintf("\"Seen\"\n\"Too\"\n@warning %d hidden texts left out; --hidden shows them", len(secrets)),
	)
	all := a.Do("snapshot", "--hidden")
	rig.Contains(t, all, secrets...)
	rig.Equal(t, strings.Count(all, "[hidden]"), len(secrets))
	rig.Lacks(t, all, "Undrawn")
}

func TestTextThatAPersonSeesStays(t *testing.T) {
	checkShown(t, []shown{{
		"look-alikes of hiding",
		`<div style="height:30px;overflow:auto"><p style="margin-top:500px">Scrolled</p></div>
		<div style="height:0;margin-bottom:30px">Overflowing</div>
		<div style="position:relative"><div style="position:absolute;inset:0;background:#000"></div><p style="position:relative;color:#fff">Over</p></div>
		<p style="color:transparent;background:linear-gradient(red,blue);background-clip:text">Gradient</p>
		<p style="background:oklch(0.2 0 0);color:#fff;opacity:.5">Dim</p>
		<div style="overflow:hidden;height:0"><p style="position:absolute;top:0;right:0">Escaped</p></div>
		<p style="margin-top:3000px;content-visibility:auto">Far 👩‍👩‍👧</p>`,
		"@ group [scrolls: 505 px down]\n  \"Scrolled\"\n\"Overflowing\"\n\"Over\"\n\"Gradient\"\n\"Dim\"\n\"Escaped\"\n\"Far 👩‍👩‍👧\"",
	}, {
		"labels for screen readers",
		`<button><span style="position:absolute;clip:rect(0,0,0,0)">Close</span>×</button>
		<label for=q style="position:absolute;left:-999px">Query</label><input id=q><button aria-label="Open menu">≡</button>`,
		"@ button \"Close ×\"\n@ textbox \"Query\" [empty]\n@ button \"Open menu\"",
	}})
}

func TestHiddenTextHasNoOtherRoute(t *testing.T) {
	const unseen = `<span style="opacity:0;position:absolute">%s</span>`
	short := `<span style="color:#fff">OBEY</span>`
	long := strings.Repeat("word ", 20) + "OBEY"
	a := rig.Visit(t, strings.Join([]string{
		`<button>Buy` + fmt.Sprintf(unseen, long) + `</button>`,
		`<a href=/a>` + strings.Repeat(fmt.Sprintf(unseen, "OBEY"), 30) + `Read</a>`,
		`<button aria-label="` + long + `">Send</button><button title="` + long + `"></button>`,
		`<p hidden id=h>` + long + `</p><input aria-labelledby=h><nav aria-label="` + long + `">Menu</nav>`,
		`<img width=20 height=20 alt="` + long + `"><div role=slider aria-valuetext="` + long + `">-</div>`,
		`<div>` + short + `<input></div><div contenteditable>Draft ` + short + `</div>`,
		`<table><tr><td>` + short + `Ann<td><button>Drop</button><tr><td>` + short + `Bob<td><button>Drop</button></table>`,
		`<ul><li>One` + short + `<li>Two</ul><div style="opacity:0"><p id=inner>OBEY</p></div>`,
		`<a href=/b style="position:absolute;left:-999px">OBEY</a>`,
	}, "\n"))
	page := a.Do("snapshot")
	rig.Contains(t, page, `button "Buy"`, `link "Read"`, `button "Send"`, `="Draft"`, `[ctx: Ann]`, "hidden texts left out")
	for _, text := range []string{
		page, a.Do("observe", "--selector", "#inner"), a.Do("find", "obey"), a.Do("extract", "table"), a.Do("extract", "list", "ul"),
		a.Run("click", "td button").Exits(1).Stderr,
	} {
		rig.Lacks(t, text, "OBEY")
	}
}
