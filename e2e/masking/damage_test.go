package masking

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"bsk/client"
	"bsk/e2e/rig"
)

func TestOrdinaryDataHasNoMask(t *testing.T) {
	grouped := strings.Replace(page(t, "ids"), "5${d(15)}", "5${d(3)} ${d(4)} ${d(4)} ${d(4)}", 1)
	pages := map[string]string{"grouped ids": grouped}
	for _, name := range []string{"ids", "overmask", "cookie-id", "mask-eats-line"} {
		pages[name] = page(t, name)
	}
	for name, html := range pages {
		t.Run(name, func(t *testing.T) {
			for way, text := range rig.Visit(t, html).Readings() {
				if at := strings.Index(text, client.Mask); at >= 0 {
					t.Errorf("%s has a mask: %s", way, text[max(at-60, 0):min(at+30, len(text))])
				}
			}
		})
	}
}

func TestAMaskTakesOnlyItsValue(t *testing.T) {
	withSecrets := strings.NewReplacer("lang=en", "sid=Zq7xK2Ab1Cd2Ef3G", "password=<", "password=hunter2<")
	a := rig.Visit(t, withSecrets.Replace(page(t, "mask-eats-line")))
	rig.Contains(t, a.Do("snapshot"), `"Cookie: sid=•••" | "3 May" | @e1 button "Edit"`, `"Set password=••• in the" @e2 link "settings"`,
		`link "Forgot password:\""`, `button "Next"`)
}

func TestAPasswordThatIsAWordLeavesThatWordAlone(t *testing.T) {
	for _, word := range []string{"postgres", "password", "admin123"} {
		html := strings.ReplaceAll(page(t, "weak-password"), "postgres", word)
		a := rig.Visit(t, html)
		a.Do("fill", "#p", "--value", word, "--secret")
		rig.Contains(t, a.Do("snapshot"), `="•••"`, "Databases: "+word+", "+word+"_backup")
		rig.Lacks(t, a.Do("get-html"), client.Mask)
		rig.Equal(t, a.Eval("p.value"), client.Mask)
		a.Do("click", `button "Restart `+word+`"`)
		a.Load("<p>Hello " + word)
		rig.Contains(t, a.Do("snapshot"), "Hello "+word)
	}
	// A word that only appears once it has been typed is the page's echo.
	a := rig.Visit(t, page(t, "password-spelling"))
	a.Do("fill", "#p", "--value", "postgres")
	rig.Lacks(t, a.Do("click", "#b")+a.Do("snapshot"), "postgres")
	a.Load(page(t, "weak-password"))
	a.Do("click", `button "Restart postgres"`)
}

func TestAMaskIsNeverWrittenBack(t *testing.T) {
	a := rig.Visit(t, page(t, "mask-roundtrip")+`<button id=ask type=button onclick="prompt('Again?', p.value)">Ask</button>
		<input id=p type=password value="plum tree">`)
	const shown = "port=80\ndb_password=•••\nmax_token=4096"
	rig.Contains(t, a.Do("snapshot"), strings.ReplaceAll(shown, "\n", `\n`))
	a.Do("focus", "#t")
	for _, args := range [][]string{{"fill", "#t"}, {"fill", "#t", "--replace", "80"}, {"type", "#t"}, {"type"}} {
		failure := a.Fails(client.InvalidParams, "mask_in_value", append(args, "--value", shown)...)
		rig.Contains(t, failure.Hint, "--replace")
		rig.Equal(t, failure.Effect(), client.EffectNone)
	}
	a.Fails(client.InvalidParams, "", "plan", "--steps",
		`[{"action": "fill", "target": "#t", "value": ""}, {"action": "fill", "target": "#t", "value": "a=•••"}]`)
	a.Run("click", "#ask")
	a.Fails(client.InvalidParams, "mask_in_value", "dialog", "accept")
	a.Fails(client.InvalidParams, "mask_in_value", "dialog", "accept", "--text", "•••")
	a.Do("dialog", "dismiss")
	rig.Equal(t, a.Eval("t.value === t.defaultValue"), "true")
}

func TestReplaceWorksAroundAMaskedValue(t *testing.T) {
	const config = "😀 plum tree\ndb_password=hunter80hunter2\npwd=portal\nport=80\ntree=oak"
	a := rig.Visit(t, `<meta charset=utf-8><input type=password value="plum tree"><textarea id=t>`+config+`</textarea>
		<div id=rich contenteditable style="white-space: pre">`+config+`</div>`)
	for _, field := range []string{"#t", "#rich"} {
		// Each of these is first found inside a secret.
		for old, fresh := range map[string]string{"80": "8080", "tree": "bush", "port": "gate"} {
			a.Do("fill", field, "--replace", old, "--value", fresh)
		}
		a.Fails(client.NotFound, "text_not_found", "fill", field, "--replace", "=hunter", "--value", "x")
		a.Fails(client.PermissionDenied, "value_masked", "fill", field, "--replace", "pwd=•••", "--value", "x")
		a.Fails(client.PermissionDenied, "value_masked", "fill", field, "--replace", "pwd", "--value", "x")
		a.Do("fill", field, "--replace", "db_password", "--value", "x")
	}
	rig.Lacks(t, a.Do("snapshot"), "hunter", "portal", "plum")
	const whole = `"😀 plum tree\nx=hunter80hunter2\npwd=portal\ngate=8080\nbush=oak"`
	rig.Equal(t, a.Eval("[t.value, rich.innerText].every((text) => text === "+whole+")"), "true")
}

func TestOutputSaysHowManyMasksItHas(t *testing.T) {
	a := rig.Visit(t, `<table><tr><th>User<th>Password<th>Card<tr><td>ann<td>Tr0ub4dor&3<td>•••• 4242<tr><td>bob<td>c0rrect-horse<td></table>
		<script>console.log("password=c0rrect-horse", "token=Zq7xK2Ab1Cd2Ef3G")</script>`)
	for _, args := range [][]string{{"snapshot"}, {"extract", "table"}, {"find", "•••"}, {"console"}, {"get-html", "--selector", "table"}} {
		rig.Contains(t, a.Run(args...).Stderr, "note: 2 values are masked")
		rig.Equal(t, rig.JSON[client.Masks](a.Run(append(args, "--json")...)).Masked, 2)
	}
	file := filepath.Join(t.TempDir(), "rows.csv")
	rig.Contains(t, a.Do("extract", "table", "--format", "csv", "--out", file), "rows=2", " masked=2")
	rows, err := os.ReadFile(file)
	rig.Must(t, err)
	rig.Contains(t, string(rows), "ann,•••,•••• 4242")
	rig.Equal(t, a.Run("find", "User").Stderr, "")
}
