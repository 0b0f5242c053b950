package rig

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

// Installed returns the path of something that the make targets put in .tools.
func Installed(t testing.TB, path string) string {
	t.Helper()
	path = filepath.Join(Root, ".tools", path)
	if _, err := os.Stat(path); err != nil {
		t.Fatalf("%v; the make target of these tests installs it", err)
	}
	return path
}

// Tokens counts with gpt-tokenizer, in its default encoding.
func Tokens(t testing.TB, text string) int {
	t.Helper()
	cmd := exec.Command(Tool(t, "node"), "-p", `require("gpt-tokenizer").countTokens(fs.readFileSync(0, "utf8"))`)
	cmd.Dir, cmd.Stdin = Installed(t, "tokenizer"), strings.NewReader(text)
	count, err := strconv.Atoi(Run(t, cmd).OK())
	Must(t, err)
	return count
}
