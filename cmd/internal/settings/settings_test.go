package settings

import (
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

const awkward = `/home/é "a" \ b's <&> $x`

var (
	jsonEntries = slices.Concat([]Entry{Set(awkward, "env", "HOME"), Set(true, "box", "on")}, Items([]string{"a", "b"}, "box", "deny"))
	tomlEntries = []Entry{Set("bsk", "default"), Set("deny", "box", "files", awkward), Set("0", "env", "set", "AUTO")}
)

func entriesFor(name string) []Entry {
	if strings.HasSuffix(name, ".toml") {
		return tomlEntries
	}
	return jsonEntries
}

type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

// merge stores the change and reads it back, as a later run does.
func merge(t failer, name string, content []byte, earlier *Change, wanted []Entry) Edit {
	t.Helper()
	edit, err := File{name, content}.Merge(earlier, wanted)
	if err != nil {
		t.Fatalf("merge into %q: %v", content, err)
	}
	stored, _ := json.Marshal(edit.Change)
	edit.Change = nil
	if err := json.Unmarshal(stored, &edit.Change); err != nil {
		t.Fatalf("%v", err)
	}
	return edit
}

func TestEntriesFollowTheLayoutOfTheFile(t *testing.T) {
	item, key := Items([]string{"x"}, "l"), []Entry{Set("v", "a", "b", "k")}
	for _, c := range []struct {
		name, before, after string
		wanted              []Entry
	}{
		{"s.json", "", "{\n  \"l\": [\n    \"x\"\n  ]\n}\n", item},
		{"s.json", `{"l": ["w"]}`, `{"l": ["w", "x"]}`, item},
		{"s.json", `{"l": [], "l": ["w"]}`, `{"l": [], "l": ["w", "x"]}`, item},
		{"s.json", "\ufeff{\r\n\t\"z\": 1 // why\r\n}", "\ufeff{\r\n\t\"z\": 1, // why\r\n\t\"l\": [\r\n\t\t\"x\"\r\n\t]\r\n}", item},
		{"s.json", "{\n    \"l\": [\n        \"w\",\n    ],\n} // end", "{\n    \"l\": [\n        \"w\",\n        \"x\",\n    ],\n} // end", item},
		{"s.toml", "z = 1 # why", "z = 1 # why\n\n[a.b]\nk = \"v\"", key},
		{"s.toml", "[a.b]\r\nz = [\r\n1]\r\n\r\n# next\r\n[c]\r\n", "[a.b]\r\nz = [\r\n1]\r\nk = \"v\"\r\n\r\n# next\r\n[c]\r\n", key},
		{"s.toml", "[a]\nb = { z = 1 }\n", "[a]\nb = { k = \"v\", z = 1 }\n", key},
		{"s.toml", "a = { z = 1 }\n", "a = { b.k = \"v\", z = 1 }\n", key},
		{"s.toml", "[a]\nb.z = 1\ny = 2\n", "[a]\nb.z = 1\nb.k = \"v\"\ny = 2\n", key},
		{"s.toml", "z = '''\n[a.b]\n'''\n", "z = '''\n[a.b]\n'''\n\n[a.b]\nk = \"v\"\n", key},
		{"s.toml", "#:schema x\n[a]\nz = 1\n", "#:schema x\nk = \"v\"\n[a]\nz = 1\n", []Entry{Set("v", "k")}},
	} {
		if got := string(merge(t, c.name, []byte(c.before), nil, c.wanted).Content); got != c.after {
			t.Errorf("%q became\n%q, want\n%q", c.before, got, c.after)
		}
	}
}

func TestAValueOfThePersonsIsNeverReplaced(t *testing.T) {
	const theirs = `{"env": null, "box": {"on": false, "deny": "all"}}`
	edit := merge(t, "s.json", []byte(theirs), nil, jsonEntries)
	if string(edit.Content) != theirs || edit.Change != nil || !reflect.DeepEqual(edit.Blocked, jsonEntries) {
		t.Errorf("got %s, blocked %v", edit.Content, edit.Blocked)
	}
}

func TestAFileThatDoesNotParseNamesTheCause(t *testing.T) {
	for _, c := range [][3]string{
		{"s.json", "{\n\"a\": }", "line 2"},
		{"s.json", "[]", "not a JSON object"},
		{"s.json", "\xff\xfe{\x00}\x00", "UTF-8"},
		{"s.toml", "a = 1\nb = \n", "line 2"},
		{"s.toml", "a = 1\na = 2\n", "already defined"},
	} {
		if _, err := (File{c[0], []byte(c[1])}).Merge(nil, entriesFor(c[0])); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%q: got %v, want %q", c[1], err, c[2])
		}
	}
}

func TestUndoKeepsWhatThePersonDidSince(t *testing.T) {
	for _, c := range []struct{ name, before, old, edited, want string }{
		{"s.json", "{\n  \"z\": 1\n}\n", `"z": 1`, `"z": 2`, "{\n  \"z\": 2\n}\n"},
		{"s.json", "", `"b"`, `"b", "mine"`, `{"box":{"deny":["mine"]}}`},
		{"s.json", "", `"on": true`, `"on": false`, `{"box":{"on":false}}`},
		{"s.json", "", `"a",`, `"a", /*why*/`, `{"box":{"deny":[/*why*/]}}`},
		{"s.json", "", `"on": true`, `"on": /*why*/ true`, `{"box":{"on":/*why*/true}}`},
		{"s.toml", "z = 1\n", "z = 1", "z = 2", "z = 2\n"},
		{"s.toml", "", `AUTO = "0"`, "AUTO = \"0\" # why\nMINE = 1", "[env.set]#whyMINE=1"},
	} {
		done := merge(t, c.name, []byte(c.before), nil, entriesFor(c.name))
		edited := []byte(strings.Replace(string(done.Content), c.old, c.edited, 1))
		if again := merge(t, c.name, edited, done.Change, entriesFor(c.name)); string(again.Content) != string(edited) {
			t.Errorf("a second run changed\n%s\nto\n%s", edited, again.Content)
		}
		got := string(merge(t, c.name, edited, done.Change, nil).Content)
		if c.before == "" {
			got = strings.Join(strings.Fields(got), "")
		}
		if got != c.want {
			t.Errorf("undoing %q left %q, want %q", edited, got, c.want)
		}
	}
}

func TestALaterRunReplacesItsOwnEntries(t *testing.T) {
	first := merge(t, "s.json", nil, nil, jsonEntries)
	second := merge(t, "s.json", first.Content, first.Change, []Entry{Set("/moved", "env", "HOME")})
	if want := (Values{"env": map[string]any{"HOME": "/moved"}}); !reflect.DeepEqual(second.Values, want) || len(second.Removed) != 4 {
		t.Errorf("got %s, removed %v", second.Content, second.Removed)
	}
	if undone := merge(t, "s.json", second.Content, second.Change, nil); undone.Content != nil {
		t.Errorf("a file that we made is left as %q", undone.Content)
	}
}

func anyJSON(t *rapid.T) string {
	gap := rapid.SampledFrom([]string{"", " ", "\n", "\n\t", " // a, }\n", "/* ] */"})
	list := func(opening, closing string, parts []string) string {
		var kept []string
		for _, part := range parts {
			if rapid.Bool().Draw(t, "keep") {
				kept = append(kept, gap.Draw(t, "gap")+part+gap.Draw(t, "gap"))
			}
		}
		if len(kept) > 0 && rapid.Bool().Draw(t, "trailing comma") {
			kept = append(kept, "")
		}
		return opening + strings.Join(kept, ",") + gap.Draw(t, "gap") + closing
	}
	box := list("{", "}", []string{`"deny":` + list("[", "]", []string{`"z"`, `"a"`, "{}"}), `"z": [1]`})
	return list("{", "}", []string{`"box":` + box, `"env": ` + list("{", "}", []string{`"A": "}"`}), `"z": 1`})
}

func anyTOML(t *rapid.T) string {
	one := func(choices ...string) string { return rapid.SampledFrom(choices).Draw(t, "part") }
	env := []string{"", "env = {}\n", "env = {set = {A = 1}}\n", "env = {set.A = 1}\n", "env.set.A = 1 # c\n", "env.z = 1\n",
		"[env]\n", "[env]\nset = { }\n", "[ env . 'set' ] # c\nA = [\n1]\n", "[env.set.deep]\n"}
	return one("", "# c\n", "z = \"\"\"\n[box]\"\"\"\n") + one(env...) + one("", "[box]\nz = 1\n", "\n[box.files]\n") +
		one("", "[[many]]\ndefault = 1\n", "# last")
}

func TestMergingOnlyInsertsAndCanBeUndone(t *testing.T) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
	for name, draw := range map[string]func(*rapid.T) string{"s.json": anyJSON, "s.toml": anyTOML} {
		rapid.Check(t, func(t *rapid.T) {
			eol := rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "line ending")
			before := []byte(rapid.SampledFrom([]string{"", byteOrderMark}).Draw(t, "mark") + strings.ReplaceAll(draw(t), "\n", eol))
			done := merge(t, name, before, nil, entriesFor(name))
			rest := strings.Join(strings.Fields(string(before)), "")
			for _, b := range done.Content {
				rest = strings.TrimPrefix(rest, string([]byte{b}))
			}
			if len(done.Blocked) > 0 || rest != "" {
				t.Fatalf("%q became %q", before, done.Content)
			}
			if again := merge(t, name, done.Content, done.Change, entriesFor(name)); string(again.Content) != string(done.Content) {
				t.Fatalf("a second run made %q of %q", again.Content, done.Content)
			}
			if undone := merge(t, name, done.Content, done.Change, nil); string(undone.Content) != string(before) {
				t.Fatalf("undone to %q, want %q", undone.Content, before)
			}
			undone := merge(t, name, append(done.Content, eol...), done.Change, nil)
			if got, want := strings.Fields(
				string(undone.Content),
			), strings.Fields(
				string(before),
			); strings.Join(
				got,
				"",
			) != strings.Join(
				want,
				"",
			) {
				t.Fatalf("after an edit, undone to %q, want %q", undone.Content, before)
			}
		})
	}
}

func TestReplaceKeepsALinkAndPermissionsAndAnotherWritersWork(t *testing.T) {
	dir := t.TempDir()
	target, link := filepath.Join(dir, "dotfile"), filepath.Join(dir, "s.json")
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	must(os.Symlink("dotfile", link))
	if _, err := Read(link); err == nil {
		t.Error("a dangling link was taken for no file")
	}
	must(os.WriteFile(target, []byte("{}"), 0o600))
	must(os.Chmod(target, 0o640))
	file, err := Read(link)
	must(err)
	must(file.Replace([]byte(`{"a":1}`)))
	info, err := os.Lstat(target)
	must(err)
	if err := file.Replace([]byte(`{"b":1}`)); err == nil {
		t.Error("a file that had changed was overwritten")
	}
	content, _ := os.ReadFile(target)
	if to, _ := os.Readlink(link); to != "dotfile" || info.Mode() != 0o640 || string(content) != `{"a":1}` {
		t.Errorf("link to %q, mode %v, content %s", to, info.Mode(), content)
	}
	must(os.Chmod(target, 0o444))
	if file.CheckWritable() == nil {
		t.Error("a read-only file counts as writable")
	}
}
