package masking

import (
	"bytes"
	"os"
	"regexp"
	"strings"
	"testing"

	"bsk/client"
	"bsk/e2e/rig"
)

func TestNoWayOfReadingShowsACredential(t *testing.T) {
	leak := regexp.MustCompile(`.{0,40}LEAK.{0,20}`)
	for _, name := range []string{"eye-toggle", "csrf", "shadow-password", "labels", "layouts"} {
		t.Run(name, func(t *testing.T) {
			// The passwords are revealed before bsk has seen the page.
			html := page(t, name) + `<script>document.querySelectorAll("[onclick]").forEach((eye) => eye.click())</script>`
			a := rig.Visit(t, html)
			for way, text := range a.Readings() {
				if leaks := leak.FindAllString(text, -1); leaks != nil {
					t.Errorf("%s shows %q", way, leaks)
				}
			}
			rig.Contains(t, a.Do("find", "LEAK"), "(no matches)")
			rig.Equal(t, strings.Count(a.Do("snapshot"), "KEEP"), strings.Count(html, "KEEP"))
		})
	}
}

func TestAScreenshotDoesNotDependOnALabelledSecret(t *testing.T) {
	html := `<style>* { font: 12px monospace; margin: 0 }</style><form><input name=firstChild><input name=nextSibling></form>` +
		page(t, "eye-toggle") + page(t, "labels") + page(t, "layouts")
	shoot := func(html string) []byte {
		picture, err := os.ReadFile(rig.Visit(t, html).Do("screenshot", "--full-page"))
		rig.Must(t, err)
		return picture
	}
	first := shoot(html)
	if !bytes.Equal(first, shoot(strings.ReplaceAll(html, "LEAK", "HEAT"))) {
		t.Error("the picture changes with the secrets")
	}
	if bytes.Equal(first, shoot(strings.ReplaceAll(html, "KEEP", "SEEN"))) {
		t.Error("the picture hides ordinary text")
	}
}

func TestAPictureHidesTheCodeThatSetsUpAnAuthenticator(t *testing.T) {
	shoot := func(text, colour string) []byte {
		a := rig.Visit(t, `<p>`+text+`</p><svg width=120 height=120><rect width=60 height=60 fill=`+colour+`></rect></svg>`)
		picture, err := os.ReadFile(a.Do("screenshot"))
		rig.Must(t, err)
		return picture
	}
	for text, hidden := range map[string]bool{"Scan this with your authenticator app": true, "Scan this at the gate": false} {
		if bytes.Equal(shoot(text, "red"), shoot(text, "blue")) != hidden {
			t.Errorf("under %q, the code should be hidden: %v", text, hidden)
		}
	}
}

func TestAValueIsMaskedWithoutItsLabel(t *testing.T) {
	for _, command := range []string{"snapshot", "get-html"} {
		a := rig.Visit(t, page(t, "labels"))
		rig.Lacks(t, a.Do(command, "--selector", "#highlighted"), "LEAK")
	}
	a := rig.Visit(t, page(t, "eye-toggle"))
	a.Do("snapshot")
	a.Load("<p>LEAK5x9f8e7d6c5b4a39281706f5e4d3c2b1 LEAK9-Tr0ub4dor LEAK13-Tr0ub4dor")
	rig.Contains(t, a.Do("snapshot"), `"••• ••• •••"`)
}

func TestASecretThatAnAddressHadFirstIsMaskedThere(t *testing.T) {
	a := rig.Visit(t, `<p id=out></p><button onclick="const key = 'LE' + 'AK9f8e7d6c5b4a3928'; history.pushState(0, '', '/s/' + key);
		fetch('/keys/' + key, {method: 'POST'}).then(() => out.innerHTML = '<b>API key</b> <code>' + key)">Make</button>`)
	said := a.Do("click", "button") + a.Do("network") + a.Do("console")
	rig.Contains(t, said, "navigated to /s/•••", "POST /keys/•••")
	rig.Lacks(t, said, "LEAK")
}

func TestADialogShowsNoLabelledSecret(t *testing.T) {
	a := rig.Visit(t, `<button id=a onclick="alert('Ihr Passwort lautet LEAK-pw1.')">A</button>
		<button id=b onclick="prompt('Copy your API key', 'LEAK9f8e7d6c5b4a3928')">B</button>`)
	said := a.Do("click", "#a") + a.Run("click", "#b", "--json").Stdout + a.Do("dialog", "status", "--json")
	rig.Contains(t, said, "Ihr Passwort lautet •••.", "default_prompt")
	rig.Lacks(t, said, "LEAK")
}

func TestAKnownPasswordIsMaskedInEverySpelling(t *testing.T) {
	a := rig.Visit(t, page(t, "password-spelling"))
	fill := a.Command("fill", "#p", "--env", "PASSWORD")
	fill.Env = append(fill.Env, `PASSWORD=zebra  "quokka" & <wombat>'é`)
	said := rig.Run(t, fill).OK() + a.Do("click", "#b") + a.Do("tab", "list") + a.Eval("location.href")
	for _, text := range a.Readings() {
		said += text
	}
	rig.Contains(t, said, "Key •••", "?k=•••", `data-v="•••"`)
	rig.Lacks(t, said, "zebra", "quokka", "wombat")
}

func TestASelectorOrANameCannotTestAGuess(t *testing.T) {
	a := rig.Visit(t, page(t, "csrf")+page(t, "shadow-password")+`<input type=radio value=LEAP><button>Use password=hunter2hunter2</button>`)
	matchesNothing := func(selector string) bool {
		return rig.JSON[client.ElementWait](a.Run("wait-for-element", "css="+selector, "--state", "detached", "--json")).Satisfied
	}
	for _, guess := range []string{
		`[value^=LEAK2]`, `[\76 alue*="leak7" i]`, `form:has([*|value$="0ub4dor"])`, `meta[content^='L']`, `a[href*="token=L"]`,
		`a[href*="/reset/L"]`, `[data-page*="LEAK9"]`, `x-input[value="LEAK-shadow-pw1"]`, `[name=password]:not(:not([value^=L]))`,
	} {
		if !matchesNothing(guess) {
			t.Errorf("%s confirms a guess", guess)
		}
	}
	for _, selector := range []string{`[value^=LEA]`, `a[href*="access_token="]`, `[name="password"]`, `[name=password]:not([value^=L])`} {
		rig.Equal(t, rig.JSON[client.ElementWait](a.Run("wait-for-element", "css="+selector, "--state", "attached", "--json")).Satisfied, true)
	}
	a.Fails(client.NotFound, "selector_not_found", "click", `button "Use password=hunter2hunter2"`)
	a.Do("click", `button "Use password=•••"`)
}
