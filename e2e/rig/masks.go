package rig

import (
	"maps"
	"os/exec"
	"regexp"
	"slices"
	"strings"

	"bsk/client"
)

// Readings returns what each way of reading says of the agent's page. One that finds no rows says nothing.
func (a *Agent) Readings() map[string]string {
	a.t.Helper()
	const textAndFields = `[document.documentElement.innerText, ...[...document.querySelectorAll("input, textarea")].map((f) => f.value)]`
	return map[string]string{
		"snapshot":      a.Do("snapshot", "--hidden"),
		"get-html":      a.Do("get-html"),
		"console":       a.Do("console"),
		"extract table": a.Run("extract", "table").Stdout,
		"extract list":  a.Run("extract", "list").Stdout,
		"evaluate":      a.Eval(textAndFields),
		"pdf":           Run(a.t, exec.Command(Tool(a.t, "pdftotext"), a.Do("pdf"), "-")).OK(),
	}
}

// Hides fails the test if a secret that the page holds is in a receipt, a reading or a log. The script returns
// the secret from the person's side.
func (a *Agent) Hides(name, receipt, script string) (secret string) {
	a.t.Helper()
	person := a.Host.Person(a.t)
	secret = strings.TrimSpace(person.Find(a.Eval("location.origin + location.pathname")).Eval(script))
	if len(secret) < 8 {
		a.t.Fatalf("the page has no %s: %q", name, secret)
	}
	said := a.Readings()
	said["receipt"], said["network"] = receipt, a.Do("network", "--limit", "200")
	ways := len(said)
	maps.DeleteFunc(said, func(_, text string) bool { return !strings.Contains(text, secret) })
	a.t.Logf("%s: shown in %d of %d ways", name, len(said), ways)
	for _, way := range slices.Sorted(maps.Keys(said)) {
		at := strings.Index(said[way], secret)
		a.t.Errorf("%s shows the %s: %s", way, name, said[way][max(at-100, 0):at+len(secret)])
	}
	return secret
}

// CountMasks reads pages, logs each mask in their snapshots with the text before it, and returns how many there are.
func (a *Agent) CountMasks(base string, paths ...string) (masks int) {
	a.t.Helper()
	return a.CountMasksWith("body", base, paths...)
}

// CountMasksWith is CountMasks for pages that are ready once they have an element.
func (a *Agent) CountMasksWith(ready, base string, paths ...string) (masks int) {
	a.t.Helper()
	words, before := 0, regexp.MustCompile(`.{0,70}`+client.Mask)
	for _, path := range paths {
		a.Do("navigate", base+path, "--timeout", "2m")
		a.Do("wait-for-element", "css="+ready, "--state", "attached", "--timeout", "2m")
		snapshot := a.Do("snapshot", "--timeout", "2m")
		for _, context := range before.FindAllString(snapshot, -1) {
			a.t.Logf("%s: %s", path, context)
		}
		words, masks = words+len(strings.Fields(snapshot)), masks+client.CountMasks(snapshot)
	}
	a.t.Logf("%d pages, %d words, %d masks", len(paths), words, masks)
	return masks
}
