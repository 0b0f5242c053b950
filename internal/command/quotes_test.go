package command

import (
	"regexp"
	"strings"
	"testing"

	"bsk/internal/skill"
)

func TestJSONMayHaveSingleQuotes(t *testing.T) {
	for text, want := range map[string]string{
		`[{'target':'textbox \'Title\'','n':1}]`: `[{"target":"textbox 'Title'","n":1}]`,
		`['say "hi"', 'a\nb\\', 'é\"']`:          `["say \"hi\"", "a\nb\\", "é\""]`,
		`["it's", "a \"b\" \\", "\'"]`:           `["it's", "a \"b\" \\", "\'"]`,
		`['open\`:                                `["open\`,
	} {
		if got := strictJSON(text); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

// A word means the same to sh, cmd and both PowerShells if it is plain, or in double quotes with nothing that one of them expands.
var portableLine = regexp.MustCompile(`^bsk( ([\w./:=+-]+|"([^"$%!\\` + "`" + `]|\\')+"))*$`)

func TestExamplesMeanTheSameInEveryShell(t *testing.T) {
	var lines []string
	for _, spec := range All() {
		if !spec.Hidden {
			lines = append(lines, "bsk "+spec.Example)
		}
	}
	for _, text := range skill.Bundled() {
		for _, block := range regexp.MustCompile("(?s)```sh\n(.*?)\n```").FindAllStringSubmatch(string(text), -1) {
			lines = append(lines, strings.Split(block[1], "\n")...)
		}
	}
	for _, line := range lines {
		if !portableLine.MatchString(line) {
			t.Errorf(`write e3, "button 'Save'" and "[{'key':'value'}]", as sh, cmd and PowerShell all read them: %s`, line)
		}
	}
}
