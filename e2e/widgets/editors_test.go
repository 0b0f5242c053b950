//go:build widgets

package widgets

import "testing"

const (
	code  = `@ textbox "Code"`
	story = `@ textbox "Story"`
)

var codeTasks = tasks{
	"read":   {shows(`[filled] ="let v1;\nlet v2;"`), omits("@warning")},
	"fill":   {fill(code, "if (a) {\n  b(\"c\");\n}"), holds("text()", `"if (a) {\n  b(\"c\");\n}"`)},
	"append": {do("type", code, "--value", " // end"), holds("text()", `"let v1;\nlet v2; // end"`)},
	"empty":  {fill(code, ""), holds("text()", `""`), shows(`"Code" [empty]`)},
	"read a part#long": {
		shows("[partial]", "of about 600 lines"), do("find", "v500"), says("of about 600 lines"),
	},
	"read all#long": {
		do(
			"press",
			"ArrowDown",
			"--ref",
			code,
		),
		do("observe", "--ref", code),
		says(`1 "let v1;"`, `600 "let v600;"`),
		omits("@warning", "partial"),
		do("type", "--value", "x"),
		holds(`text().split("\n").slice(0, 3)`, `["let v1;","xlet v2;","let v3;"]`),
		do("observe", "--ref", code, "--max-tokens", "500"),
		says("@more"),
		omits("v600"),
	},
	"replace#long": {
		do("fill", code, "--replace", "v500;", "--value", "w;"),
		holds(`text().split("\n").slice(498, 501)`, `["let v499;","let w;","let v501;"]`), holds(`text().split("\n").length`, "600"),
	},
}

func TestCodeMirror(t *testing.T) { codeTasks.run(t, "codemirror") }

func TestMonaco(t *testing.T) {
	codeTasks.and(tasks{
		"read a wrapped line#wrapped": {do("observe", "--ref", code), says(`word word"`), omits(`\n`, "@warning")},
	}).run(t, "monaco")
}

var richTasks = tasks{
	"read":   {shows(`[filled] ="Old text"`), omits("@warning")},
	"fill":   {fill(story, "One\nTwo <b>"), holds("text()", `"One\nTwo <b>"`), shows(`="One\nTwo <b>"`)},
	"append": {do("type", story, "--value", " too"), holds("text()", `"Old text too"`)},
	"empty":  {fill(story, ""), holds("text()", `""`), shows(`"Story" [empty]`)},
}

func TestQuill(t *testing.T)   { richTasks.run(t, "quill") }
func TestLexical(t *testing.T) { richTasks.run(t, "lexical") }

func TestTinyMCE(t *testing.T) {
	const body = "@ textbox"
	tasks{
		"read":   {shows(`[filled] ="Old text"`), omits("@warning")},
		"fill":   {fill(body, "One\nTwo <b>"), holds("saved()", `"<p>One</p>\n<p>Two &lt;b&gt;</p>"`)},
		"append": {do("type", body, "--value", " too"), holds("saved()", `"<p>Old text too</p>"`)},
		"empty":  {fill(body, ""), holds("saved()", `""`), shows("textbox [empty]")},
		"menu": {
			click(`@ menuitem "Edit"`), click(`@ menuitem "Select all`), click(`@ button "Bold"`),
			holds("saved()", `"<p><strong>Old text</strong></p>"`),
		},
	}.run(t, "tinymce")
}

func TestXterm(t *testing.T) {
	const input = `@ textbox "Terminal input"`
	tasks{
		"read":              {shows(`"$"`), omits("has only", "shows only")},
		"fill":              {do("fill", input, "--value", "ls -l", "--submit"), holds("received()", `"ls -l\r"`), says("done")},
		"type at the caret": {do("focus", input), do("type", "--value", "pwd"), holds("received()", `"pwd"`)},
		"scrollback#long":   {shows(`"line 200"`, "has only 10 of"), do("find", "line 50"), says("has only 10 of")},
	}.run(t, "xterm")
}
