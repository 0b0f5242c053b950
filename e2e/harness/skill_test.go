package harness

import (
	"fmt"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"bsk/e2e/rig"
	"bsk/internal/skill"
)

const library = `<title>Library</title><form onsubmit="fetch('/renew', {method: 'POST', body: this.book.value}); return false">
	<label>Title <input name=book></label><label>Weeks <select><option>1<option>2</select></label><button>Renew</button></form>
	<label>PIN <input type=password></label><button onclick="confirm('Start over?')">Clear</button>
	<a href=/report>Report</a><input type=file aria-label=Attach><table><tr><th>Book<th>Due<tr><td>Dune<td>May<tr><td>Emma<td>June</table>`

var (
	shellBlock = regexp.MustCompile("(?s)```sh\n(.*?)```")
	link       = regexp.MustCompile(`\]\((references/.*?)\)`)
)

func TestTheSkillIsShortAndLinksItsReferences(t *testing.T) {
	files := skill.Bundled()
	text := string(files[skill.Main])
	atMostTokens(t, skill.Main, text, 1500)
	linked := []string{skill.Main}
	for _, match := range link.FindAllStringSubmatch(text, -1) {
		linked = append(linked, match[1])
	}
	slices.Sort(linked)
	rig.Equal(t, fmt.Sprint(linked), fmt.Sprint(slices.Sorted(maps.Keys(files))))
}

// Each file's commands run in order, in a shell whose bsk is the sandbox client. Only the example's
// address, tab number and key are replaced.
func TestEveryCommandInTheSkillRuns(t *testing.T) {
	runTheSkill(t, func(line string) *exec.Cmd { return exec.Command("sh", "-c", line) })
}

func runTheSkill(t *testing.T, inShell func(line string) *exec.Cmd) {
	h, site, bin := rig.Shared(t), rig.NewSite(t), t.TempDir()
	rig.Must(t, os.Symlink(rig.Client, filepath.Join(bin, "bsk")))
	start := site.Page("/library", library)
	site.Page("/renew", "")
	site.Handle("/report", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Disposition", "attachment; filename=report.csv")
		_, _ = w.Write([]byte("book\nDune\n"))
	})
	site.Handle("/api/loans", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = w.Write([]byte(`{"items":[{"id":1,"book":{"title":"Dune"}}]}`))
	})
	person, mail := h.Present(t), site.Page("/mail", "<title>Mail</title>")
	defer person.Open(mail).Close()
	examples := strings.NewReplacer("https://example.com/", start, " 42", " "+person.TabID(mail), "renew-dune", site.Hostname)

	for name, text := range skill.Bundled() {
		work, ran := t.TempDir(), 0
		for _, block := range shellBlock.FindAllStringSubmatch(string(text), -1) {
			for line := range strings.SplitSeq(strings.TrimSpace(block[1]), "\n") {
				shell := inShell(examples.Replace(line))
				shell.Dir, shell.Env = work, append(slices.Clone(h.Env), "PATH="+bin+":"+os.Getenv("PATH"), "LIBRARY_PIN=730155")
				running := rig.Begin(t, shell)
				playThePerson(t, person, line, start)
				exit := 0
				if strings.Contains(line, "'Clear'") { // it opens a dialog
					exit = 6
				}
				rig.Lacks(t, running.Wait().Exits(exit).Stdout, "satisfied=false", "(no matches)")
				ran++
			}
		}
		rig.Equal(t, ran, strings.Count(string(text), "\nbsk "))
		if left := sessionIDs(t, h); len(left) > 0 {
			t.Fatalf("%s leaves sessions open: %v", name, left)
		}
	}
	var renewed []string
	for _, request := range site.Requests("POST", "/renew") {
		renewed = append(renewed, request.Body)
	}
	slices.Sort(renewed)
	rig.Equal(t, strings.Join(renewed, " "), "Dune Dune Dune Emma Persuasion Sanditon Ulysses")
}

// These are the arguments that arrive when a shell has dropped a ref or some quotes.
func TestWhatAShellHasTakenIsHintedAt(t *testing.T) {
	a := rig.Visit(t, `<button onclick="this.textContent = 'Kept'">Don't save</button>`)
	for line, hint := range map[string]string{
		"click":                     "PowerShell drops @e3",
		"press|Enter|--ref":         "PowerShell drops @e3",
		"press|Enter|--ref|--quiet": "PowerShell drops @e3",
		"drag|e1|--to":              "PowerShell drops @e3",
		"click|'button|Save'":       "cmd has no single quotes",
		"click|button Save":         "quotes that the shell leaves in",
	} {
		rig.Contains(t, a.Run(strings.Split(line, "|")...).Stderr, hint)
	}
	rig.Contains(t, a.Do("click", "button 'Don't save'"), "Kept")
}

func playThePerson(t *testing.T, person *rig.Person, line, start string) {
	t.Helper()
	switch {
	case strings.Contains(line, "tab borrow"):
		person.Answer("allow")
	case strings.Contains(line, "request-help"):
		person.Answer("done")
	case strings.Contains(line, "record start"):
		notice := person.Find(rig.ExtensionOrigin + "/recording.html")
		notice.Await(`document.querySelector("#steps").textContent === "0"`)
		tab := person.Find(start)
		tab.Type("[name=book]", "Ulysses")
		tab.Click("form button")
		notice.Click("#finish")
	}
}
