package acting

import (
	"flag"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"bsk/e2e/rig"
)

// reaction is what a generated page does to its field f, and whether the text outlives that.
type reaction struct {
	script string
	keeps  bool
}

var reactions = []reaction{
	{`f.title = f.value`, true},
	{`f.value = f.value.toUpperCase()`, true},
	{`f.replaceWith(f.cloneNode())`, true},
	{`const wrapper = f.parentNode.cloneNode(); wrapper.append(f.cloneNode()); f.parentNode.replaceWith(wrapper)`, true},
	{`f.value = "old"`, false},
	{`f.value = ""`, false},
	{`f.value = f.value.slice(0, 2)`, false},
	{`f.value = f.value.replace(/\d/g, "x")`, false},
	{`const fresh = f.cloneNode(); fresh.value = "old"; f.replaceWith(fresh)`, false},
	{`f.remove()`, false},
}

// delays each call react, some after MS milliseconds.
var delays = []string{
	`react()`, `queueMicrotask(react)`, `requestAnimationFrame(react)`, `setTimeout(react, MS)`,
	`clearTimeout(window.debounce); window.debounce = setTimeout(react, MS)`, `fetch("/check", {method: "POST"}).then(react)`,
}

// seeded makes a run the same each time, and short, unless rapid's own flags say otherwise.
func seeded(t *testing.T) {
	t.Helper()
	given := map[string]bool{}
	flag.Visit(func(f *flag.Flag) { given[f.Name] = true })
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "30", "rapid.nofailfile": "true"} {
		if !given[name] {
			rig.Must(t, flag.Set(name, value))
		}
	}
}

func TestFillSucceedsExactlyWhenTheFieldEndsUpHoldingTheText(t *testing.T) {
	seeded(t)
	a := rig.Shared(t).NewAgent(t)
	a.Site.Handle("/check", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnprocessableEntity) })
	a.Site.Handle("/generated", func(w http.ResponseWriter, r *http.Request) { rig.WriteHTML(w, r.FormValue("html")) })
	rapid.Check(t, func(t *rapid.T) {
		field := rapid.SampledFrom([]string{`<input name="f" value="old">`, `<textarea name="f">old</textarea>`}).Draw(t, "field")
		event := rapid.SampledFrom([]string{"input", "keyup", "change"}).Draw(t, "event")
		does := rapid.SampledFrom(reactions).Draw(t, "reaction")
		delay := strings.ReplaceAll(rapid.SampledFrom(delays).Draw(t, "delay"), "MS", fmt.Sprint(rapid.IntRange(0, 40).Draw(t, "delay")*10))
		text := rapid.StringMatching(`[a-z]{2}\d[a-z0-9 é]{0,50}z`).Draw(t, "text")
		a.Do("navigate", a.Site.URL("/generated?html="+url.QueryEscape(fmt.Sprintf(`<meta charset="utf-8"><div>%s</div><script>
			const field = () => document.querySelector("[name=f]");
			const react = () => { const f = field(); if (f) { %s } };
			addEventListener(%q, () => { %s });
			// Timers that are set later and for longer fire later.
			const ending = () => new Promise((end) => fetch("/check").then(() => setTimeout(() => end(field()?.value ?? "gone"), 400)))
			</script>`, field, does.script, event, delay))))

		result := a.Run("fill", "[name=f]", "--value", text)
		a.Do("observe") // after an unknown outcome, the next action waits for that
		held := a.Eval("ending()")
		if succeeded := result.Exit == 0; succeeded != strings.EqualFold(held, text) || succeeded != does.keeps {
			t.Fatalf("fill exited %d, and the field holds %q\n%s%s", result.Exit, held, result.Stdout, result.Stderr)
		}
	})
}
