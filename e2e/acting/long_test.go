package acting

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"bsk/client"
	"bsk/e2e/rig"
)

// The browser's own insertion takes a step for each line, and each step raises an input event.
func TestALongTextGoesInWithOneStep(t *testing.T) {
	a := rig.Visit(t, `<textarea id="area">old</textarea><textarea id="short" maxlength="100"></textarea>
		<textarea id="refusing" onbeforeinput="return false"></textarea>
		<div id="rich" contenteditable><p>old</p></div><div id="kept" contenteditable style="white-space: pre-wrap">old</div>
		<div id="plain" contenteditable="plaintext-only">old</div>
		<script>
		let heard = [];
		for (const type of ["beforeinput", "input", "change"])
			addEventListener(type, (e) => heard.push(type + (e.isTrusted ? "" : "*") + (type === "beforeinput" ? e.data.length : "")));
		</script>`)
	text := strings.Repeat("  two  spaces\tand <b>&amp;</b> \n\n", 300) + "the end 😀"
	file := filepath.Join(a.Dir, "text")
	rig.Must(t, os.WriteFile(file, []byte(text), 0o600))
	before := fmt.Sprintf("beforeinput%d,input", len(text)-2) // the face is four bytes, and two units

	rig.Lacks(t, a.Do("fill", "#area", "--file", file), "reformatted")
	rig.Equal(t, a.Eval(`heard.splice(0).join()`), before+",change*")
	a.Do("fill", "#area", "--file", file, "--no-clear")
	rig.Equal(t, a.Eval(fmt.Sprintf("area.value === %q", text+text)), "true")
	for _, editor := range []string{"#rich", "#kept", "#plain"} {
		a.Eval(`heard = []`)
		rig.Lacks(t, a.Do("fill", editor, "--file", file), "reformatted")
		rig.Equal(t, a.Eval(`heard.join()`), before)
	}
	rig.Equal(t, a.Eval(`rich.querySelectorAll("p").length + " " + document.querySelectorAll("b").length`), "601 0")

	a.Fails(client.CDPFailed, "fill_value_mismatch", "fill", "#short", "--file", file)
	rig.Equal(t, a.Eval(fmt.Sprintf("short.value === %q", text[:100])), "true")
	a.Fails(client.CDPFailed, "fill_value_mismatch", "fill", "#refusing", "--file", file)
	rig.Equal(t, a.Eval(`refusing.value`), "")
}
