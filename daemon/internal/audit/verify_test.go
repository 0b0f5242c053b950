package audit

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// trail writes three files of three records each.
func trail(t *testing.T) string {
	dir := t.TempDir()
	for range 3 {
		must(t, open(t, dir, click, click, click).Close())
	}
	return dir
}

func rewrite(t *testing.T, path string, change func(lines []string) []string) {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	lines := change(slices.Collect(strings.Lines(string(data))))
	if lines == nil {
		must(t, os.Remove(path))
		return
	}
	must(t, os.WriteFile(path, []byte(strings.Join(lines, "")), 0o600))
}

func TestVerifyFindsTampering(t *testing.T) {
	remove := func([]string) []string { return nil }
	resealLast := func(l []string) []string {
		r, err := parseLine([]byte(strings.TrimSpace(l[2])))
		must(t, err)
		r.Command = "hover"
		line, err := r.seal()
		must(t, err)
		return append(l[:2], string(line))
	}
	for _, tt := range []struct {
		name, file string
		change     func([]string) []string
		want       string
	}{
		{"edit", "00000002.jsonl", func(l []string) []string { l[1] = strings.Replace(l[1], "click", "hover", 1); return l }, "line 2: the record was edited"},
		{"edit with a new hash", "00000002.jsonl", resealLast, "replaced"},
		{"edit the last with a new hash", "00000003.jsonl", resealLast, "replaced"},
		{"remove", "00000002.jsonl", func(l []string) []string { return slices.Delete(l, 1, 2) }, "record 5 is missing"},
		{"repeat", "00000002.jsonl", func(l []string) []string { return append(l, l[0]) }, "record 4 is repeated"},
		{"cut within", "00000002.jsonl", func(l []string) []string { l[0] = l[0][:30] + "\n"; return l }, "not a whole record"},
		{"remove the last", "00000003.jsonl", func(l []string) []string { return l[:2] }, "record 9 is missing"},
		{"cut the last", "00000003.jsonl", func(l []string) []string { return append(l[:2], l[2][:30]) }, "record 9 is missing"},
		{"remove the first file", "00000001.jsonl", remove, "records 1 to 3 are missing"},
		{"remove a file", "00000002.jsonl", remove, "records 4 to 6 are missing"},
		{"remove the last file", "00000003.jsonl", remove, "records 7 to 9 are missing"},
		{"remove the head", headName, remove, "head file is missing"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			dir := trail(t)
			rewrite(t, filepath.Join(dir, tt.file), tt.change)
			for _, when := range []string{"at once", "after more records"} {
				if v, err := verifyAtStart(t, dir); err != nil || !strings.Contains(fmt.Sprint(v.Problems), tt.want) {
					t.Errorf("%s: got %v, %v; want %q", when, v.Problems, err, tt.want)
				}
				must(t, open(t, dir, click).Close())
			}
		})
	}
}

func TestCrashesAreTolerated(t *testing.T) {
	for name, tt := range map[string]struct{ lost, records int }{"after the line": {0, 10}, "before the newline": {1, 10}, "within the line": {40, 9}} {
		t.Run(name, func(t *testing.T) {
			dir := trail(t)
			stale, err := readHead(dir)
			must(t, err)
			must(t, open(t, dir, click).Close())
			must(t, stale.write(dir, false))
			rewrite(t, segment(4).path(dir), func(l []string) []string { return []string{l[0][:len(l[0])-tt.lost]} })
			wantIntact(t, dir, tt.records)
			must(t, open(t, dir, click).Close())
			wantIntact(t, dir, tt.records+1)
		})
	}
}

func TestRunningLogNoticesItsFileBeingEmptied(t *testing.T) {
	dir := t.TempDir()
	l := open(t, dir, click, click)
	must(t, os.Truncate(segment(1).path(dir), 0))
	if v, err := l.Verify(); err != nil || !strings.Contains(fmt.Sprint(v.Problems), "records 1 to 2 are missing") {
		t.Errorf("got %+v, %v", v, err)
	}
	must(t, l.Append(click))
	if _, seqs := query(t, dir, Filter{}); !slices.Equal(seqs, []uint64{3}) {
		t.Errorf("got records %v", seqs)
	}
}
