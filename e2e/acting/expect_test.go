package acting

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"bsk/client"
	"bsk/e2e/rig"
)

const order = `<p id=total>12.50</p><input id=note aria-label=Note value=old><input id=gift type=checkbox checked aria-label=Gift>
	<input id=pin type=password value=Xk29-vq81-Lm4z><p id=key>API key: ghp_a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8</p>
	<select aria-label=Size><option>S<option>M</select><input type=file aria-label=Card><a href=/file>File</a><button id=pay>Go</button>
	<input id=moody aria-label=Moody onfocus="total.textContent = '99'"><button id=late hidden>Late</button>
	<script>heard = []; for (const kind of ["pointerdown", "pointermove", "keydown", "input", "change", "focusin", "wheel"])
		addEventListener(kind, (event) => heard.push(kind), true)</script>`

func expecting(target, field string, equals any) string {
	encoded, _ := json.Marshal([]client.Expectation{{Target: client.Target(target), Field: field, Equals: equals}})
	return string(encoded)
}

func TestExpectationsGuardEveryAction(t *testing.T) {
	a := rig.Visit(t, order)
	rig.Must(t, os.WriteFile(filepath.Join(a.Dir, "card.txt"), nil, 0o600))
	wrong, right := expecting("#total", "text", "9.99"), expecting("#total", "text", "12.50")
	for _, line := range []string{
		"click #pay", "hover #pay", "fill #note --value x", "type #note --value x", "type --value x", "press a", "select select --value M",
		"focus #note", "blur #note", "scroll-to #pay", "wheel --delta-y 9", "drag #pay --to #total", "evaluate heard.push(1)", "reload",
		"upload [type=file] --file card.txt", "download a --out got", "navigate " + a.Site.URL("/away"), "open " + a.Site.URL("/away"),
		"navigate-back",
	} {
		failure := a.Fails(client.PermissionDenied, "precondition_failed", append(strings.Fields(line), "--expect", wrong)...)
		rig.Equal(t, failure.Message, `expected text of #total to be "9.99", but it is "12.50"`)
		rig.Equal(t, failure.Effect(), client.EffectNone)
	}
	steps := `[{"action": "wait-for-element", "target": "#pay"}, {"action": "click", "target": "#pay", "expect": %s}]`
	rig.Contains(t, a.Run("plan", "--steps", fmt.Sprintf(steps, wrong)).Exits(1).Stderr, "step 2 (click): expected")
	rig.Contains(t, a.Run("--expect", wrong, "plan", "--steps", fmt.Sprintf(steps, right)).Exits(1).Stderr, "step 2 (click): expected")
	rig.Equal(t, a.Eval("heard.join()"), "")
	rig.Equal(t, len(a.Site.Requests("GET", "/"))+len(a.Site.Requests("GET", "/away")), 1)

	// Each field.
	a.Do("fill", "#note", "--value", "new", "--submit", "--expect", fmt.Sprintf(`[{"target": %q, "field": "value", "equals": "old"},
			{"target": "#gift", "field": "checked", "equals": true}, {"target": "#none", "field": "exists", "equals": false},
			{"target": "p", "field": "exists", "equals": true}, {"target": "a", "field": "attribute", "attribute": "href", "equals": "/file"},
			{"target": "a", "field": "attribute", "attribute": "rel", "equals": null}]`, a.Ref(`textbox "Note"`)))
	absent := `[{"target": "#none", "field": "attribute", "attribute": "rel", "equals": null}]`
	rig.Contains(t, a.Fails(client.PermissionDenied, "precondition_failed", "click", "#pay", "--expect", absent).Message, "no such element")
	a.Fails(client.InvalidParams, "ambiguous_target", "click", "#pay", "--expect", expecting("p", "text", "12.50"))

	// A right guess fails as a wrong one does.
	for _, c := range [][4]string{
		{"#pin", "value", "Xk29-vq81-Lm4z", "Xk29-vq81-Lm4y"},
		{"#key", "text", "API key: ghp_a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8", "API key: ghp_a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R9"},
	} {
		guess := func(text string) string {
			return a.Run("click", "#pay", "--json", "--expect", expecting(c[0], c[1], text)).Exits(1).Stdout
		}
		rig.Equal(t, guess(c[2]), guess(c[3]))
	}
	a.Fails(client.PermissionDenied, "precondition_failed", "click", "#pay", "--expect", expecting(`#pin[value^="Xk"]`, "exists", true))

	// Bad input.
	for _, bad := range []string{
		"", "{}", "[1]", "[{", `[{"target": "a", "field": "text"}]`, expecting("a", "colour", "red"), expecting("a", "checked", "true"),
		expecting("a", "text", 5), expecting("a", "attribute", "x"), "[" + strings.Repeat(right[1:len(right)-1]+",", 16) + right[1:],
	} {
		rig.Contains(t, a.Fails(client.InvalidParams, "", "click", "#pay", "--expect", bad).Message, "--expect is not valid")
	}
	for _, line := range []string{"observe", "dialog accept", "download --out got", "tab create"} {
		a.Fails(client.InvalidParams, "expect_unsupported", append(strings.Fields(line), "--expect", right)...)
	}

	// A target is waited for, and the check comes last.
	a.Eval(`setTimeout(() => { late.hidden = false; note.value = "late" }, 500)`)
	a.Do("click", "#late", "--expect", expecting("#note", "value", "late"))
	a.Fails(client.PermissionDenied, "precondition_failed", "fill", "#moody", "--value", "x", "--expect", right)
	rig.Equal(t, a.Eval("moody.value"), "")
}
