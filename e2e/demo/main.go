// Command demo shows the main job: an agent in a sandbox writes in a guest book that the person has
// signed in to. It takes the directory of the binaries, uses a daemon and a browser of its own, and
// leaves nothing behind.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net/http/httptest"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"bsk/e2e/guestbook"
)

const message = "Hello from the sandbox 你好 👋"

type demo struct {
	bin, dir  string
	sandboxed bool
}

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: demo BIN-DIRECTORY")
	}
	if err := run(os.Args[1]); err != nil {
		log.Fatal("The demo failed: ", err)
	}
}

func run(bin string) (err error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	d := new(demo)
	if d.bin, err = filepath.Abs(bin); err != nil {
		return err
	}
	if d.dir, err = os.MkdirTemp("", "bsk-demo"); err != nil {
		return err
	}
	defer os.RemoveAll(d.dir)
	defer func() {
		fmt.Println("\n# Clean up.")
		err = errors.Join(err, d.host(context.Background(), "browser", "close"), d.host(context.Background(), "daemon", "stop"))
	}()
	book := guestbook.New()
	site := httptest.NewServer(book)
	defer site.Close()

	if err := d.signIn(ctx, book, site.URL); err != nil {
		return err
	}
	fmt.Println("\n# The person lets the sandbox use that site. Without this, the browser would ask them.")
	if err := d.host(ctx, "access", "grant", site.URL, "--write", "--principal", "sandbox"); err != nil {
		return err
	}
	if err := d.work(ctx, site.URL); err != nil {
		return err
	}
	if entries := book.Entries(); !slices.Equal(entries, []string{message}) {
		return fmt.Errorf("the server has %q", entries)
	}
	fmt.Println("\n# The server has the message, once. The agent saw neither the password nor the cookie.")
	return nil
}

func (d *demo) signIn(ctx context.Context, book *guestbook.Book, url string) error {
	fmt.Println("# On the host: start a daemon and a browser, where the person signs in to a guest book.")
	launch := []string{"browser", "launch", url + "/?autofill"}
	if runtime.GOOS == "linux" && os.Getenv("DISPLAY")+os.Getenv("WAYLAND_DISPLAY") == "" {
		launch = append(launch, "--headless")
	}
	for _, args := range [][]string{{"daemon", "start", "--port", "0"}, launch} {
		if err := d.host(ctx, args...); err != nil {
			return err
		}
	}
	for deadline := time.Now().Add(time.Minute); !book.SignedIn(); time.Sleep(50 * time.Millisecond) {
		if ctx.Err() != nil || time.Now().After(deadline) {
			return errors.New("the sign-in did not finish")
		}
	}
	return nil
}

func (d *demo) work(ctx context.Context, url string) error {
	d.sandboxed = true
	if d.sandboxed = d.client(ctx, "--version").Run() == nil; d.sandboxed {
		fmt.Println("\n# The agent: each command runs in a new bubblewrap sandbox, with no network and only BSK_HOME, read-only.")
	} else {
		fmt.Println("\n# The agent. Bubblewrap does not run here, so there is no sandbox around it.")
	}
	for _, args := range [][]string{
		{"open", url},
		{"fill", `textbox "Message"`, "--value", message},
		{"click", `button "Add"`},
		{"screenshot", "--out", "page.png"},
		{"close"},
	} {
		if err := show("agent", args, d.client(ctx, args...)); err != nil {
			return err
		}
	}
	return nil
}

func (d *demo) home() string { return filepath.Join(d.dir, "home") }

func (d *demo) host(ctx context.Context, args ...string) error {
	cmd := exec.CommandContext(ctx, filepath.Join(d.bin, "bsk"), args...)
	cmd.Env = append(os.Environ(), "BSK_HOME="+d.home(), "BSK_STATE_DIR="+filepath.Join(d.dir, "state"))
	return show("host", args, cmd)
}

func (d *demo) client(ctx context.Context, args ...string) *exec.Cmd {
	program := filepath.Join(d.bin, "bsk-client")
	if d.sandboxed {
		return exec.CommandContext(ctx, "bwrap", append([]string{
			"--unshare-all", "--clearenv", "--ro-bind", program, "/bsk", "--ro-bind", d.home(), "/run/bsk",
			"--tmpfs", "/work", "--chdir", "/work", "--setenv", "BSK_HOME", "/run/bsk", "/bsk",
		}, args...)...)
	}
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Env = d.dir, []string{"BSK_HOME=" + d.home()}
	return cmd
}

func show(who string, args []string, cmd *exec.Cmd) error {
	words := slices.Clone(args)
	for i, word := range words {
		if strings.ContainsAny(word, ` "?`) {
			words[i] = "'" + word + "'"
		}
	}
	fmt.Printf("\n%s$ bsk %s\n", who, strings.Join(words, " "))
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	return cmd.Run()
}
