package person

import (
	"fmt"
	"testing"

	"bsk/e2e/rig"
)

// pictureColour is an expression for the front page: the strongest colour in its picture, or "none".
const pictureColour = `(() => {
	if (!picture.checkVisibility() || !picture.naturalWidth) return "none";
	const canvas = new OffscreenCanvas(1, 1).getContext("2d");
	canvas.drawImage(picture, 0, 0, 1, 1);
	const rgb = [...canvas.getImageData(0, 0, 1, 1).data.slice(0, 3)];
	return rgb.filter(value => value > 128).length === 1 ? ["red", "lime", "blue"][rgb.findIndex(value => value > 128)] : "other";
})()`

func TestTheFrontPagePicturesTheCurrentPage(t *testing.T) {
	h := rig.NewHost(t)
	desktop := rig.NewDesktop(t, h)
	h.StartDaemon(t)
	h.Launch(t, rig.NewSite(t).Page("/", `<title>Letter</title>`))
	a, person := h.NewAgent(t), h.Person(t)
	desktop.Do("windowmove", desktop.Window("Agent Window"), "700", "0")
	desktop.Do("windowactivate", "--sync", desktop.Window("Letter"))
	front, worker := person.Find("front.html"), person.Worker()
	page := func(colour string) string {
		return a.Site.Page("/"+colour, fmt.Sprintf(`<title>%s</title><body bgcolor=%[1]s>`, colour))
	}
	awaitPicture := func(colour string) { front.Await(fmt.Sprintf("%s === %q", pictureColour, colour)) }
	// The worker's next captures, this many, are never answered.
	loseCaptures := func(count int) { worker.Eval(fmt.Sprint("toLose = ", count)) }
	worker.Eval(`{
		const send = chrome.debugger.sendCommand;
		globalThis.toLose = 0;
		chrome.debugger.sendCommand = (tab, method, params) => {
			if (method === "Page.stopScreencast") globalThis.rested = true;
			return method === "Page.captureScreenshot" && toLose-- > 0 ? new Promise(() => {}) : send(tab, method, params);
		};
	}`)
	a.Do("navigate", page("red"))
	awaitPicture("red")

	t.Log("an earlier page's picture goes, even if no new one comes")
	loseCaptures(1000)
	worker.Await("toLose < 1000")
	a.Do("navigate", page("lime"))
	front.Await(`picture.alt.endsWith("lime")`)
	rig.Equal(t, front.Eval(pictureColour), "none")

	t.Log("a capture that was never answered is not the last")
	worker.Eval("rested = false")
	loseCaptures(0)
	awaitPicture("lime")

	t.Log("a page that changes while the agent rests is pictured")
	worker.Await("rested")
	tab := person.Find("/lime")
	tab.Eval(`document.body.bgColor = "blue"`)
	awaitPicture("blue")

	t.Log("so is a tab that the debugger has left")
	tab.Leave()
	current := worker.Eval(rig.StoredSessions + ".then(([session]) => session.currentTabId)")
	worker.Eval(fmt.Sprintf(`chrome.tabs.update(%s, {url: "chrome://version"})`, current)) // the debugger may not stay there
	front.Await(`document.querySelector(".site").textContent === "version"`)
	worker.Eval(fmt.Sprintf(`chrome.tabs.update(%s, {url: %q})`, current, page("red")))
	awaitPicture("red")
	worker.Await(fmt.Sprintf(`chrome.debugger.sendCommand({tabId: %s}, "Page.getFrameTree").then(() => false, () => true)`, current))
	rig.Equal(t, a.Eval("document.title"), "red")
}
