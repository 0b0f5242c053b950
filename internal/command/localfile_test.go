package command

import (
	"encoding/csv"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"bsk/client"
)

func writing(text string) func(io.Writer) (int, error) {
	return func(w io.Writer) (int, error) { return io.WriteString(w, text) }
}

// expectFiles compares the contents of all files in dir, in the order of their names.
func expectFiles(t *testing.T, dir string, want ...string) {
	t.Helper()
	entries, err := os.ReadDir(dir)
	var got []string
	for _, entry := range entries {
		content, _ := os.ReadFile(filepath.Join(dir, entry.Name()))
		if got = append(got, string(content)); strings.HasSuffix(entry.Name(), ".partial") {
			t.Errorf("%s is there", entry.Name())
		}
	}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("the files hold %q (%v), want %q", got, err, want)
	}
}

func TestDefaultNamesDifferAndTheirDirectoryIsMade(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "not", "yet")
	t.Setenv("TMPDIR", dir)
	var saving sync.WaitGroup
	for range 60 {
		saving.Go(func() {
			if _, _, err := saveOrName("", "shot-%s.png", writing("picture")); err != nil {
				t.Error(err)
			}
		})
	}
	saving.Wait()
	expectFiles(t, dir, slices.Repeat([]string{"picture"}, 60)...)
}

func TestNoPartialFileStays(t *testing.T) {
	for name, c := range map[string]struct {
		overwrite bool
		meanwhile func(path string) error
		left      []string
	}{
		"the transfer fails":          {true, func(string) error { return errors.New("lost") }, nil},
		"a directory takes the name":  {true, func(path string) error { return os.Mkdir(path, 0o700) }, []string{""}},
		"another file takes the name": {false, func(path string) error { return os.WriteFile(path, []byte("theirs"), 0o600) }, []string{"ours", "theirs"}},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			path := filepath.Join(dir, "report.csv")
			_, _, err := save(path, c.overwrite, func(w io.Writer) (int, error) {
				expectFiles(t, dir) // what a process that is killed while it waits would leave
				n, err := io.WriteString(w, "ours")
				return n, errors.Join(err, c.meanwhile(path))
			})
			if err == nil {
				t.Error("it succeeded")
			}
			expectFiles(t, dir, c.left...)
		})
	}
}

func TestAnEmptyFileIsSavedAndABadPathFailsFirst(t *testing.T) {
	dir := t.TempDir()
	if _, _, err := save(filepath.Join(dir, "empty"), false, func(io.Writer) (int, error) { return 0, nil }); err != nil {
		t.Error(err)
	}
	expectFiles(t, dir, "")
	_, _, err := save(filepath.Join(dir, "missing", "file"), false, func(io.Writer) (int, error) { return 0, errors.New("it ran") })
	if err == nil || !strings.Contains(err.Error(), "cannot write") {
		t.Errorf("a path in a missing directory gave %v", err)
	}
}

func TestTextIsReadInTheEncodingsThatEditorsSave(t *testing.T) {
	for content, want := range map[string]string{
		"é😀": "é😀", "\ufeffé😀": "é😀", "\xff\xfe\xe9\x00\x3d\xd8\x00\xde": "é😀", "\xfe\xff\x00\xe9\xd8\x3d\xde\x00": "é😀",
		"a": "a", "": "", "caf\xe9": "", "\ufeffcaf\xe9": "",
	} {
		got, err := readText(&Env{Stdin: strings.NewReader(content)}, "-")
		if refused := content != "" && want == ""; got != want || (err != nil) != refused {
			t.Errorf("%q reads as %q, %v; want %q", content, got, err, want)
		}
	}
}

func TestCSVKeepsAmountsAndDisarmsFormulas(t *testing.T) {
	amounts := []string{
		"-5", "+5", "-.5", "-1e5", "-1,234.50", "-1.234,50", "-1\u202f234,50", "-1'234.50", "-1,23,456", "-12,50 €", "-$1,234.50", "- £3",
		"-CHF 12", "-R$ 5,00", "-12.50 USD", "+3.5%", "-3,5 %", "-100元", "00123", "",
	}
	formulas := []string{
		"=1+1", "+SUM(A1)", "-2+3", "-1-1", "@cmd", "\t=3+3", "＝5+5", "-A1", "-USD5", "-R$5", "-$A$1", "-5%A1", "-1*2", "-1,SUM(A1)",
		"-1|calc!A0", "-5\n=1", "+44 20 7946 0000", "-",
	}
	for _, cell := range slices.Concat(amounts, formulas) {
		want := cell
		if slices.Contains(formulas, cell) {
			want = "'" + cell
		}
		written := formatRows("csv", client.Extraction{Columns: []string{cell, "b"}})
		if row, err := csv.NewReader(strings.NewReader(written)).Read(); err != nil || row[0] != want {
			t.Errorf("%q is written as %q, want the cell %q", cell, written, want)
		}
	}
	got := formatRows("csv", client.Extraction{Columns: []string{"a;=4+4", "a\t=4", `a,"b"`, "l1\n=l2", " =2+2", "plain"}})
	if want := "\"a;=4+4\",\"a\t=4\",\"a,\"\"b\"\"\",\"l1\n=l2\",\" =2+2\",plain\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
