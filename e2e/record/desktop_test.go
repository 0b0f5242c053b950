package record

import (
	"fmt"
	"strings"
	"testing"

	"bsk/e2e/rig"
)

// Here the input comes from the X server, as a hand's does.
func TestRecordingOnADesktop(t *testing.T) {
	h, site := rig.NewHost(t), rig.NewSite(t)
	desktop := rig.NewDesktop(t, h)
	h.StartDaemon(t)
	h.Launch(t)
	start := site.Page("/{$}", `<title>Start</title>`)
	chat := site.Page("/chat", `<title>Chat</title><body style="height: 5000px">
		<textarea aria-label=Message style="position: fixed; inset: 0; width: 100%; height: 100%"></textarea><script>
		onkeydown = (event) => {
			if (event.key !== "Enter") return
			event.preventDefault()
			fetch("/say", {method: "POST", body: event.target.value})
			event.target.value = ""
		}</script>`)

	r := begin(t, h, "--url", start)
	window := desktop.Window("Start") // the person is shown the page itself
	rig.Eventually(t, "the window has the keyboard", func() bool { return desktop.Do("getactivewindow") == window })
	desktop.Do("key", "ctrl+l")
	desktop.Do("type", chat+"\n")
	tab := r.on("Chat", "/chat")
	desktop.Do("mousemove", "--window", window, "300", "400", "click", "1")
	tab.Await(`document.activeElement.localName === "textarea"`)
	desktop.Do("type", "hello\n")
	awaitPosted(t, site, "/say", "hello")
	r.await("recorded 3 steps")
	desktop.Do("key", "alt+Left")
	r.await(fmt.Sprintf("recorded 4 steps, now on %q", "Start"))
	rig.Equal(t, outline(r.finish()), strings.Join([]string{
		"navigate typed", "fill textbox Message = hello", "press Enter textbox Message", "navigate history",
	}, "\n"))

	h.NewAgent(t).Do("replay", r.dir, "--set", "message=goodbye")
	awaitPosted(t, site, "/say", "hello\ngoodbye")

	h.Client(t, "open", site.Page("/shown", "<title>Shown</title>"), "--focus", "--scope", "shown").OK()
	rig.Eventually(t, "the opened page has the keyboard", func() bool { return desktop.Do("getactivewindow") == desktop.Window("Shown") })
}
