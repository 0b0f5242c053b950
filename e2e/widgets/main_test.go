//go:build widgets

// Package widgets tries bsk on widget libraries from npm. Each task goes by what bsk printed, and
// is judged by the widget's own state. `make widgets` installs the libraries, and runs it.
package widgets

import (
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/evanw/esbuild/pkg/api"

	"bsk/e2e/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

// tasks are those of one page in testdata, by name. What follows a # in a name chooses a variant of the page.
type tasks map[string][]step

func (all tasks) and(more tasks) tasks {
	maps.Copy(more, all)
	return more
}

func (all tasks) run(t *testing.T, page string) {
	built := t.TempDir()
	result := api.Build(api.BuildOptions{
		EntryPoints: []string{"testdata/" + page + ".jsx"}, EntryNames: "page", Outdir: built, Bundle: true, Write: true,
		JSX: api.JSXAutomatic, Define: map[string]string{"process.env.NODE_ENV": `"production"`},
	})
	if len(result.Errors) > 0 {
		t.Fatalf("bundle %s (`make widgets` installs the libraries): %s", page, result.Errors[0].Text)
	}
	html := `<body><script src="/page.js"></script>`
	if _, err := os.Stat(filepath.Join(built, "page.css")); err == nil {
		html = `<link rel="stylesheet" href="/page.css">` + html
	}
	for _, name := range slices.Sorted(maps.Keys(all)) {
		title, variant, _ := strings.Cut(name, "#")
		t.Run(strings.TrimSpace(title), func(t *testing.T) {
			a := rig.Shared(t).NewAgent(t)
			a.Site.Handle("/", http.FileServer(http.Dir(built)).ServeHTTP)
			a.Site.Handle("/node_modules/", http.FileServer(http.Dir(".")).ServeHTTP)
			a.Do("navigate", a.Site.Page("/{$}", html)+"#"+variant)
			rig.Eventually(t, "the widgets are there", func() bool { return a.Eval("Object.keys(truth).length > 0") == "true" })
			u := &user{Agent: a, t: t}
			for _, step := range all[name] {
				if step(u); t.Failed() {
					t.Fatalf("the last command printed:\n%s\nthe page is:\n%s", u.said, a.Do("snapshot"))
				}
			}
		})
	}
}

type user struct {
	*rig.Agent
	t *testing.T
	// said is what the last command printed.
	said string
}

type step func(*user)

// drawing is how long a page may take to draw, or to store, what a command has done.
const drawing = 3 * time.Second

// soon returns what get does, as soon as that is good or else when the page has had its time.
func soon(get func() string, good func(string) bool) string {
	for deadline := time.Now().Add(drawing); ; time.Sleep(50 * time.Millisecond) {
		if got := get(); good(got) || time.Now().After(deadline) {
			return got
		}
	}
}

var refNumber = regexp.MustCompile(`@e\d+`)

func (u *user) snapshot(parts ...string) string {
	return soon(func() string { return u.Do("snapshot") }, func(page string) bool {
		return !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(refNumber.ReplaceAllString(page, "@"), part) })
	})
}

// run runs a command. An argument such as `@ button "Save"` stands for the ref that a snapshot prints there.
func (u *user) run(args []string) rig.Result {
	args = slices.Clone(args)
	for i, arg := range args {
		if description, isTarget := strings.CutPrefix(arg, "@ "); isTarget {
			args[i] = rig.RefIn(u.t, u.snapshot(arg), description)
		}
	}
	result := u.Run(args...)
	u.said = refNumber.ReplaceAllString(result.Stdout+result.Stderr, "@")
	u.t.Logf("bsk %q exited %d", args, result.Exit)
	return result
}

// do is a command that must succeed.
func do(args ...string) step {
	return func(u *user) {
		if u.run(args).Exit != 0 {
			u.t.Errorf("failed, and the widgets hold %.300s", u.Eval("JSON.stringify(Object.entries(truth).map(([name, get]) => [name, get()]))"))
		}
	}
}

// refused is a command that cannot have the result that it asks for, and so must fail.
func refused(args ...string) step {
	return func(u *user) {
		if u.run(args).Exit == 0 {
			u.t.Error("a false success")
		}
	}
}

func fill(target, value string) step { return do("fill", target, "--value", value) }
func click(target string) step       { return do("click", target) }

func choose(target string, labels ...string) step {
	args := []string{"select", target}
	for _, label := range labels {
		args = append(args, "--value", label)
	}
	return do(args...)
}

// says and omits judge what the last command printed.
func says(parts ...string) step  { return func(u *user) { rig.Contains(u.t, u.said, parts...) } }
func omits(parts ...string) step { return func(u *user) { rig.Lacks(u.t, u.said, parts...) } }

// shows takes a snapshot, which must hold the parts.
func shows(parts ...string) step {
	return func(u *user) {
		u.said = refNumber.ReplaceAllString(u.snapshot(parts...), "@")
		rig.Contains(u.t, u.said, parts...)
	}
}

// holds compares an expression over the page's truth, such as `name()`, with JSON.
func holds(expression, want string) step {
	return func(u *user) {
		// The page compares, since bsk would mask a code on its way out.
		state := fmt.Sprintf("JSON.stringify(truth.%s)", expression)
		same := func() string { return u.Eval(fmt.Sprintf("%s === %q", state, want)) }
		if soon(same, func(got string) bool { return got == "true" }) != "true" {
			u.t.Errorf("the widget's %s is %s, want %s", expression, u.Eval(state), want)
		}
	}
}
