package launch

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"bsk/client"
	"bsk/extension"
	"bsk/extension/protocol"
	"bsk/internal/dirs"
)

const (
	installTimeout = 30 * time.Second
	installPoll    = 50 * time.Millisecond

	// The browser's numbers for an extension that was loaded unpacked, and for one that it drops at its next start.
	locationUnpacked = 4
	flagViaDebugger  = 1 << 15
)

// isBrandedChrome reports whether the browser is one that ignores --load-extension.
func isBrandedChrome(ctx context.Context, program string) bool {
	if runtime.GOOS == "windows" { // where --version opens a window
		return strings.Contains(strings.ToLower(program), `google\chrome`)
	}
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	version, _ := exec.CommandContext(ctx, program, "--version").Output()
	return strings.HasPrefix(string(version), "Google Chrome") && !strings.Contains(string(version), "for Testing")
}

// run runs the browser with the extension, and in developer mode, outside which a reload would switch the extension off.
//
// Branded Chrome takes an extension from a program only over a debugging pipe, and only on Linux can a program write
// developer mode into the preferences. With the pipe a browser tells every page that it is automated, and some then refuse
// the person's sign-in. So the pipe is used once, in a run of its own.
func (p Profile) run(ctx context.Context, recipe Recipe, unasked bool) error {
	branded := isBrandedChrome(ctx, recipe.Program)
	needsInstall := branded || !writableDeveloperMode
	if needsInstall && !p.hasExtension() {
		if err := p.install(ctx, recipe); err != nil {
			fmt.Println("install the extension for good:", err)
		}
	}
	installed := needsInstall && p.hasExtension()
	if err := extension.AllowReload(p.Extension, installed || writableDeveloperMode); err != nil {
		return err
	}
	cmd := p.command(ctx, recipe, unasked)
	switch {
	case installed:
	case branded:
		return p.runWithPipe(cmd)
	default:
		cmd.Args = append(cmd.Args, "--load-extension="+p.Extension)
	}
	return cmd.Run()
}

// runWithPipe is for a Chrome that does not keep the extension.
func (p Profile) runWithPipe(cmd *exec.Cmd) error {
	debugger, err := startWithPipe(cmd)
	if err != nil {
		return err
	}
	defer debugger.close()
	err = p.loadExtension(debugger)
	if _, refused := errors.AsType[*refusal](err); refused {
		_ = cmd.Cancel()
		_ = cmd.Wait()
		return client.Errorf(client.Local, "the extension was not loaded: %v", err).WithReason("extension_refused").
			WithHint("if chrome://policy bars unpacked extensions, ask its administrator, or name another browser in BSK_BROWSER")
	}
	return cmd.Wait() // any other failure is the browser's end
}

func (p Profile) loadExtension(debugger *pipe) error {
	return debugger.call("", "Extensions.loadUnpacked", map[string]any{"path": p.Extension}, nil)
}

// hasExtension reports whether the browser will load the extension by itself.
func (p Profile) hasExtension() bool {
	var stored struct {
		Extensions struct {
			UI struct {
				DeveloperMode bool `json:"developer_mode"`
			}
			Settings map[string]struct {
				Path     string
				Location int
				Flags    int `json:"creation_flags"`
			}
		}
	}
	for _, name := range []string{"Preferences", "Secure Preferences"} {
		content, _ := os.ReadFile(filepath.Join(p.Dir, "Default", name))
		_ = json.Unmarshal(content, &stored) // what cannot be read is not there
	}
	own := stored.Extensions.Settings[protocol.ExtensionID]
	return stored.Extensions.UI.DeveloperMode && own.Location == locationUnpacked && own.Flags&flagViaDebugger == 0 &&
		dirs.Canonical(own.Path) == dirs.Canonical(p.Extension)
}

// install does what a person would on the extensions page, in a headless run.
func (p Profile) install(ctx context.Context, recipe Recipe) error {
	ctx, cancel := context.WithTimeout(ctx, installTimeout)
	defer cancel()
	recipe.Headless = true
	cmd := p.command(ctx, recipe, false)
	// Without a network the extension cannot reach the daemon, which would take this run for the real one.
	cmd.Args = append(cmd.Args, "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND")
	debugger, err := startWithPipe(cmd)
	if err != nil {
		return err
	}
	defer debugger.close()
	if err = p.loadExtension(debugger); err == nil {
		err = reloadInDeveloperMode(debugger)
	}
	_ = debugger.call("", "Browser.close", nil, nil) // it may end before it answers
	return errors.Join(err, cmd.Wait())
}

// reloadInDeveloperMode turns the debugger's extension into an ordinary unpacked one, which the browser keeps.
func reloadInDeveloperMode(debugger *pipe) error {
	var page struct{ TargetID, SessionID string }
	err := debugger.call("", "Target.createTarget", map[string]any{"url": "chrome://extensions"}, &page)
	if err == nil {
		err = debugger.call("", "Target.attachToTarget", map[string]any{"targetId": page.TargetID, "flatten": true}, &page)
	}
	script := `globalThis.chrome?.developerPrivate?.updateProfileConfiguration({inDeveloperMode: true})
		.then(() => chrome.developerPrivate.reload("` + protocol.ExtensionID + `", {failQuietly: true, populateErrorForUnpacked: true}))
		.then((failure) => failure?.error ?? "", String)`
	for ; err == nil; time.Sleep(installPoll) {
		var answer struct{ Result struct{ Value *string } }
		err = debugger.call(page.SessionID, "Runtime.evaluate", map[string]any{"expression": script, "awaitPromise": true}, &answer)
		if _, refused := errors.AsType[*refusal](err); refused {
			err = nil // the page is still being replaced
		} else if problem := answer.Result.Value; problem != nil && *problem != "" {
			return &refusal{*problem}
		} else if problem != nil {
			return nil
		}
	}
	return err
}
