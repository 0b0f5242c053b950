// Package rig sets up what the end-to-end tests need: the real binaries, a real browser, sites to
// visit, and a person who uses the browser from outside bsk. Nothing here skips: a missing tool
// fails the test.
package rig

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"bsk/internal/filelock"
)

// Patience is how long a test waits for a condition before it fails.
const Patience = time.Minute

// HungAfter is how long a test waits for a command to end.
const HungAfter = 4 * Patience

// The checkout, and the binaries built from it.
var (
	Root   string
	Bsk    string
	Client string
)

// Race says that the tests, and so the daemon, run with the race detector.
var Race bool

// Main is the TestMain of a package of end-to-end tests.
func Main(m *testing.M) {
	if err := build(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	code := m.Run()
	if shared != nil {
		if err := shared.close(); err != nil {
			fmt.Fprintln(os.Stderr, err)
			code = 1
		}
	}
	os.Exit(code)
}

// build makes the binaries. When the tests run with the race detector, so does the daemon.
func build() error {
	module, err := exec.Command("go", "env", "GOMOD").Output()
	if err != nil {
		return fmt.Errorf("find the checkout: %w", err)
	}
	Root = filepath.Dir(strings.TrimSpace(string(module)))
	info, _ := debug.ReadBuildInfo()
	Race = slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
	dir := filepath.Join(Root, ".tools", map[bool]string{false: "e2e", true: "e2e-race"}[Race])
	suffix := map[string]string{"windows": ".exe"}[runtime.GOOS]
	Bsk, Client = filepath.Join(dir, "bsk"+suffix), filepath.Join(dir, "bsk-client"+suffix)
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	lock, err := filelock.Wait(context.Background(), filepath.Join(dir, "lock"))
	if err != nil {
		return err
	}
	defer lock.Close()
	if err := GoBuild(Bsk, "./cmd/bsk", Race); err != nil {
		return err
	}
	return GoBuild(Client, "./cmd/bsk-client", false)
}

// GoBuild builds one of the checkout's programs, static and stripped unless it detects races.
func GoBuild(out, pkg string, race bool) error {
	cmd := exec.Command("go", "build", "-o", out, "-ldflags=-s -w", pkg)
	cmd.Dir, cmd.Env = Root, append(os.Environ(), "CGO_ENABLED=0")
	if race {
		cmd.Args, cmd.Env = slices.Insert(cmd.Args, 2, "-race"), nil
	}
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("build %s: %w\n%s", pkg, err, output)
	}
	return nil
}

var (
	shared     *Host
	sharedOnce sync.Once
	sharedUp   bool
)

// Shared returns a host with a daemon and a headless browser that all tests of the package use.
// A test that stops, breaks or reconfigures either needs one of its own, from [Start].
func Shared(t testing.TB) *Host {
	t.Helper()
	sharedOnce.Do(func() {
		shared = newHost(t)
		shared.StartDaemon(t)
		shared.Launch(t, "--headless")
		sharedUp = true
	})
	if !sharedUp {
		t.Fatal("the shared host did not start; see the first failure")
	}
	return shared
}

// Tool returns the path of a program that a test needs.
func Tool(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		t.Fatalf("%s is missing; `make test` installs it", name)
	}
	return path
}

// Eventually waits for a condition.
func Eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(Patience); !holds(); time.Sleep(25 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// Contains fails the test unless text holds every part.
func Contains(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("missing %q in:\n%s", part, text)
		}
	}
}

// Lacks fails the test if text holds any part.
func Lacks(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("unexpected %q in:\n%s", part, text)
		}
	}
}

// Equal fails the test unless got is want.
func Equal[T comparable](t testing.TB, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got %#v, want %#v", got, want)
	}
}

// Must stops the test on an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
