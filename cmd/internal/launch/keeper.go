package launch

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"time"

	"bsk/client/socket"
	"bsk/internal/command"
	"bsk/internal/filelock"
)

// quitTimeout is how long the browser has to save its cookies and leave before it is killed.
const quitTimeout = 15 * time.Second

func (p Profile) arguments(recipe Recipe, unasked bool) []string {
	args := []string{"--user-data-dir=" + p.Dir, "--no-first-run", "--no-default-browser-check", "--hide-crash-restore-bubble"}
	// The debugging bar would be in every prompt, where its Cancel is the boldest button.
	args = append(args, "--silent-debugger-extension-api")
	if isRoot() {
		args = append(args, "--no-sandbox")
	}
	if recipe.Headless {
		args = append(args, "--headless", "--disable-gpu", "--window-size=1280,900", "--screen-info={1920x1080}",
			"--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic", "about:blank",
			// Each window would load two hidden pages for an address bar that nobody sees.
			"--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,PreloadTopChromeWebUI,InitialWebUI")
	} else if unasked && runtime.GOOS != "windows" { // which lets no program in the background take the focus
		// A first window would take the focus. Without any, the browser stays only if it is told to.
		args = append(args, "--no-startup-window", "--keep-alive-for-test")
	}
	return append(args, recipe.Args...)
}

// Keep runs the browser until it ends, ctx ends, or [Profile.Close] is called.
func (p Profile) Keep(ctx context.Context, how command.KeepParams) error {
	// Another command may be looking at the lock just now.
	locking, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	lock, err := filelock.Wait(locking, p.lockPath())
	if err != nil {
		return fmt.Errorf("the profile is in use: %w", err)
	}
	defer lock.Close()

	ctx, end := context.WithCancel(ctx)
	defer end()
	_ = os.Remove(p.socketPath())
	requests, err := socket.Listen(p.socketPath())
	if err != nil {
		return err
	}
	defer requests.Close()
	go func() {
		if conn, err := requests.Accept(); err == nil {
			_ = conn.Close()
			end()
		}
	}()

	// The record is read only now, so that a request to close either finds a listener or is found here.
	recipe, err := p.recipeFor(how)
	if err != nil {
		return err
	}
	if err := p.setPreferences(); err != nil {
		return fmt.Errorf("set the profile's preferences: %w", err)
	}
	cmd := exec.CommandContext(ctx, recipe.Program, p.arguments(recipe, how.Recorded)...)
	cmd.Env = recipe.Env.over(os.Environ())
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = os.Stdout, os.Stderr, quitTimeout
	cmd.Cancel = func() error { return askToQuit(cmd.Process) }
	if isBrandedChrome(ctx, recipe.Program) {
		return p.runWithPipe(cmd)
	}
	cmd.Args = append(cmd.Args, "--load-extension="+p.Extension)
	return logExit(cmd.Run())
}

// logExit adds the browser's exit status to its output. That is no failure of the keeper's.
func logExit(err error) error {
	if exit, ended := errors.AsType[*exec.ExitError](err); ended {
		_, err = fmt.Println(exit)
	}
	return err
}

func (p Profile) recipeFor(how command.KeepParams) (Recipe, error) {
	if how.Recorded {
		return p.recorded()
	}
	return p.recipe(how.Headless)
}

// runWithPipe loads the extension over a private debugging pipe. The browser ends when that closes.
func (p Profile) runWithPipe(cmd *exec.Cmd) error {
	browserReads, requests, err := os.Pipe()
	if err != nil {
		return err
	}
	defer requests.Close()
	replies, browserWrites, err := os.Pipe()
	if err != nil {
		return err
	}
	defer replies.Close()
	cmd.Args = append(cmd.Args, "--remote-debugging-pipe", "--enable-unsafe-extension-debugging")
	if err = passPipe(cmd, browserReads, browserWrites); err == nil {
		err = cmd.Start()
	}
	_, _ = browserReads.Close(), browserWrites.Close()
	if err != nil {
		return err
	}
	if err := loadExtension(requests, replies, p.Extension); err != nil {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		return fmt.Errorf("load the extension: %w", err)
	}
	return logExit(cmd.Wait())
}

func loadExtension(requests io.Writer, replies io.Reader, path string) error {
	request, _ := json.Marshal(map[string]any{"id": 1, "method": "Extensions.loadUnpacked", "params": map[string]string{"path": path}})
	if _, err := requests.Write(append(request, 0)); err != nil {
		return err
	}
	line, err := bufio.NewReader(replies).ReadBytes(0)
	if err != nil {
		return err
	}
	var reply struct{ Error *struct{ Message string } }
	if err := json.Unmarshal(line[:len(line)-1], &reply); err != nil || reply.Error == nil {
		return err
	}
	return fmt.Errorf("the browser says: %s", reply.Error.Message)
}
