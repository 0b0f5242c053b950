package rig

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
)

// Desktop is a private X display with a window manager.
type Desktop struct {
	host *Host
	t    testing.TB
}

// NewDesktop starts a display, on which the host's browsers then open unless they are headless.
func NewDesktop(t testing.TB, h *Host) *Desktop {
	t.Helper()
	ready, announce, err := os.Pipe()
	Must(t, err)
	defer ready.Close()
	// A server resets when its last client leaves, and drops one that is just connecting.
	server := exec.Command(Tool(t, "Xvfb"), "-displayfd", "3", "-noreset", "-screen", "0", "1600x1000x24", "-nolisten", "tcp")
	server.ExtraFiles = []*os.File{announce}
	Begin(t, server)
	t.Cleanup(func() {
		_ = h.Command(Bsk, "browser", "close").Run() // while it still has its display
		_ = server.Process.Signal(syscall.SIGTERM)   // so that it removes its socket
		_ = server.Wait()
	})
	Must(t, announce.Close())
	number, err := bufio.NewReader(ready).ReadString('\n')
	Must(t, err)
	h.Env = append(h.Env, "DISPLAY=:"+strings.TrimSpace(number))

	d := &Desktop{host: h, t: t}
	Begin(t, d.Command("openbox"))
	Eventually(t, "the window manager runs", func() bool { return d.Command("xdotool", "get_num_desktops").Run() == nil })
	return d
}

// Command prepares a program to run on the display.
func (d *Desktop) Command(program string, args ...string) *exec.Cmd {
	d.t.Helper()
	return d.host.Command(Tool(d.t, program), args...)
}

// Do runs xdotool, as the person's hands.
func (d *Desktop) Do(args ...string) string {
	d.t.Helper()
	return Run(d.t, d.Command("xdotool", args...)).OK()
}

// Window waits for a window whose title holds the text, and returns its id.
func (d *Desktop) Window(title string) (id string) {
	d.t.Helper()
	Eventually(d.t, "there is a window "+title, func() bool {
		found, _ := d.Command("xdotool", "search", "--name", title).Output()
		id, _, _ = strings.Cut(string(found), "\n")
		return id != ""
	})
	return id
}

// Press moves the pointer to what a selector finds in a page, and at once holds its button down for so many milliseconds.
func (d *Desktop) Press(page *View, selector string, ms int) {
	d.t.Helper()
	d.Do(append(d.moveTo(page, selector), holding(ms)...)...)
}

// Hold presses where the pointer is.
func (d *Desktop) Hold(ms int) {
	d.t.Helper()
	d.Do(holding(ms)...)
}

func holding(ms int) []string {
	return []string{"mousedown", "1", "sleep", fmt.Sprint(float64(ms) / 1000), "mouseup", "1"}
}

// Reach follows what a selector finds with the pointer, in a window that is still opening.
func (d *Desktop) Reach(page *View, selector string) {
	d.t.Helper()
	Eventually(d.t, "the pointer is on "+selector, func() bool {
		d.Do(append([]string{"mousemove_relative", "1", "1"}, d.moveTo(page, selector)...)...)
		return page.Eval(fmt.Sprintf("document.querySelector(%q).matches(':hover')", selector)) == "true"
	})
}

func (d *Desktop) moveTo(page *View, selector string) []string {
	d.t.Helper()
	element := fmt.Sprintf("document.querySelector(%q)", selector)
	page.Await(element + "?.checkVisibility() && !" + element + ".disabled")
	// A window's frame is as wide below the page as beside it. A toolbar popup has none, and gives the size
	// that it had before it grew down and to the left.
	point := strings.Fields(page.Eval(`{
		` + element + `.scrollIntoView({block: "nearest"});
		const box = ` + element + `.getBoundingClientRect(), frame = Math.max(outerWidth - innerWidth, 0) / 2;
		const left = screenX + outerWidth - frame - innerWidth, top = screenY + Math.max(outerHeight - frame - innerHeight, 0);
		[left + box.x + box.width / 2, top + box.y + box.height / 2].map(Math.round).join(" ")
	}`))
	return append([]string{"mousemove"}, point...)
}
