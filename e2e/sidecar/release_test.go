//go:build linux

package sidecar

import (
	"archive/zip"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"sync"
	"testing"

	"bsk/client/wire"
	"bsk/e2e/rig"
)

var buildRelease sync.Once

// released returns the path of a file that `make dist` has built for this machine.
func released(t *testing.T, name string) string {
	t.Helper()
	dist := filepath.Join(rig.Root, ".tools", "e2e-dist")
	buildRelease.Do(func() {
		rig.Must(t, os.RemoveAll(dist))
		run(t, "env", "PLATFORMS=linux/"+runtime.GOARCH, "make", "-C", rig.Root, "dist", "DIST="+dist)
	})
	return filepath.Join(dist, name)
}

func TestPlatformsAreChosenByVariableOrByArgument(t *testing.T) {
	planned := func(words ...string) string {
		return run(t, "env", slices.Concat([]string{"-u", "MAKEFLAGS", "-u", "PLATFORMS"}, words, []string{"-nC", rig.Root, "dist"})...) + "\n"
	}
	rig.Contains(t, planned("make"), "dist.sh dist linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64\n")
	rig.Contains(t, planned("PLATFORMS=linux/arm64 darwin/arm64", "make"), "dist.sh dist linux/arm64 darwin/arm64\n")
	rig.Contains(t, planned("make", "PLATFORMS=windows/amd64"), "dist.sh dist windows/amd64\n")
}

func TestTheDebsInstallAndDoTheMainJob(t *testing.T) {
	root := t.TempDir() // with a package database of its own
	for _, name := range []string{"bsk", "bsk-client", "bsk-mcp"} {
		run(t, "dpkg", "--root", root, "--log", root+"/log", "--install", released(t, name+"_"+wire.Version+"_"+runtime.GOARCH+".deb"))
	}
	rig.Equal(t, run(t, root+"/usr/bin/bsk-mcp", "--version"), "bsk-mcp "+wire.Version)
	h := rig.NewHost(t)
	installed := func(args ...string) *exec.Cmd { return h.Command(root+"/usr/bin/bsk", args...) }
	rig.Run(t, installed("daemon", "start", "--port", "0")).OK()
	doMainJob(t, newInbox(t, os.Getpid()).signIn(t, installed), bubblewrap(t, root+"/usr/bin/bsk-client", h.Home))

	for _, name := range []string{"bsk", "bsk-client"} {
		// What bash does on a tab, less the helper that the package bash-completion would bring.
		const press = `. "$0/usr/share/bash-completion/completions/$1"; PATH=$0/usr/bin:$PATH
			_get_comp_words_by_ref() { words=("${COMP_WORDS[@]}") cword=1 cur=${COMP_WORDS[1]}; }
			COMP_WORDS=("$1" whoa); "$(complete -p "$1" | awk '{print $(NF-1)}')"; echo "${COMPREPLY[@]}"`
		rig.Equal(t, run(t, "bash", "-c", press, root, name), "whoami")
	}
}

func TestTheReleaseHasChecksumsAndAnExtensionWithoutAKey(t *testing.T) {
	check := exec.Command("sha256sum", "--check", "--strict", "SHA256SUMS")
	check.Dir = released(t, "")
	checked := rig.Run(t, check).OK()
	files, err := os.ReadDir(check.Dir)
	rig.Must(t, err)
	for _, file := range files {
		if file.Name() != "SHA256SUMS" {
			rig.Contains(t, checked, file.Name()+": OK")
		}
	}
	rig.Contains(t, checked, ".tar.gz", "bsk-"+wire.Version+"-1.", "bsk-client-"+wire.Version+"-1.")

	// It holds what `bsk extension install` writes, but for the file with this installation's key.
	packed, err := zip.OpenReader(released(t, "bsk-extension_"+wire.Version+".zip"))
	rig.Must(t, err)
	defer packed.Close()
	written, err := os.ReadDir(rig.Shared(t).ExtensionDir())
	rig.Must(t, err)
	for _, file := range written {
		name := regexp.MustCompile(`^worker-\w+`).ReplaceAllString(file.Name(), "worker") // installing adds its checksum
		has := slices.ContainsFunc(packed.File, func(f *zip.File) bool { return f.Name == name })
		if file.Name()[0] != '_' && has == (file.Name() == "config.json") { // the browser adds _metadata
			t.Errorf("%s: in the zip is %t", file.Name(), has)
		}
	}
}
