package link

import (
	"bytes"
	"encoding/json"
	"image/png"
	"net/http"
	"strings"
	"testing"

	"bsk/e2e/mock"
	"bsk/e2e/rig"
	"bsk/extension/protocol"
)

var hidingSalaries = protocol.Rules{Requests: []protocol.RequestRule{}, Selectors: []string{".salary"}}

func TestADocumentThatArrivesDuringAReadIsMaskedToo(t *testing.T) {
	link, site, next := misbehave(t), rig.NewSite(t), rig.NewSite(t)
	s, release := link.Open("abcd", "host"), make(chan struct{})
	s.Ask(protocol.SessionRules.Name, hidingSalaries).OK()
	slow := next.Handle("/slow", func(w http.ResponseWriter, r *http.Request) {
		select {
		case <-release:
		case <-r.Context().Done():
		}
		rig.WriteHTML(w, `<p>Salary <b class="salary">95,000</b>`)
	})
	s.Navigate(site.Page("/", "<p>First"))
	s.Page(s.TabID, "html", `{"maxBytes": 1000}`).OK()
	navigate := protocol.Command{Method: "Page.navigate", Params: map[string]string{"url": slow}}
	s.Begin(protocol.CDP.Name, protocol.Commands{TabID: s.TabID, Commands: []protocol.Command{navigate}})
	rig.Eventually(t, "the next page is asked for", func() bool { return len(next.Requests("GET", "/slow")) > 0 })

	// The browser holds this back until the next document is there.
	html := protocol.PageCall{Function: "html", Args: json.RawMessage(`{"maxBytes": 1000}`)}
	reading := s.Begin(protocol.Page.Name, protocol.PageCalls{TabID: s.TabID, Calls: []protocol.PageCall{html}})
	s.Ask(protocol.TabList.Name, protocol.Empty{}).OK()
	close(release)
	reading().OK()
	rig.Eventually(t, "the next page is read", func() bool {
		return strings.Contains(s.Page(s.TabID, "html", `{"maxBytes": 1000}`).OK(), "Salary")
	})
	rig.Lacks(t, link.Heard(), "95,000")
}

func TestWhatADocumentLogsAsItLeavesIsMaskedOrLeftOut(t *testing.T) {
	link, site := misbehave(t), rig.NewSite(t)
	s := link.Open("abcd", "host")
	s.Ask(protocol.SessionRules.Name, hidingSalaries).OK()
	site.Page("/next", `<script>console.log("arrived")</script>`)
	leaving := site.Page("/leaving", `<b class="salary">95,000</b><script>
		onpagehide = onbeforeunload = () => console.log(document.querySelector("b").textContent); location = "/next"</script>`)
	s.CDP(s.TabID, "Page.navigate", `{"url": "`+leaving+`"}`).OK()
	rig.Eventually(t, "the next page has logged", func() bool { return strings.Contains(link.Heard(), "arrived") })
	rig.Lacks(t, link.Heard(), "95,000")
}

func TestAPictureIsRefusedIfAFrameArrivesAfterItsCovers(t *testing.T) {
	s := misbehave(t).Open("abcd", "host")
	s.Ask(protocol.SessionRules.Name, hidingSalaries).OK()
	// A cover is an animation, so the page can add a frame at the worst moment. Its blank document arrives at once.
	s.Navigate(rig.NewSite(t).Page("/", `<b class="salary">95,000</b><script>(function watch() {
		if (document.getAnimations().length === 0) return requestAnimationFrame(watch)
		document.body.appendChild(document.createElement("iframe")).contentDocument.body.innerHTML = '<b class="salary">96,000</b>'
	})()</script>`))
	s.CDP(s.TabID, "Page.captureScreenshot", `{}`).Refused("document_gone")
	s.CDP(s.TabID, "Page.captureScreenshot", `{}`).OK()
}

func TestAPictureIsRefusedIfAFrameMovesIntoIt(t *testing.T) {
	s := misbehave(t).Open("abcd", "host")
	s.Ask(protocol.SessionRules.Name, hidingSalaries).OK()
	s.Navigate(rig.NewSite(t).Page("/", `<b class="salary">95,000</b>
		<iframe id=far style="position: absolute; top: 5000px" srcdoc="<b class=salary>96,000</b>"></iframe><script>(function watch() {
			if (document.getAnimations().length === 0) return requestAnimationFrame(watch)
			far.style.top = 0
		})()</script>`))
	picture := protocol.Pictured{TabID: s.TabID, Picture: protocol.Command{Method: "Page.captureScreenshot"}}
	s.Ask(protocol.PageTexts.Name, picture).OK()
	s.CDP(s.TabID, "Page.captureScreenshot", `{}`).Refused("document_gone")
	s.CDP(s.TabID, "Page.captureScreenshot", `{}`).OK()
}

func TestAPictureIsRefusedIfAFrameIsInItOnlyWhileItIsCovered(t *testing.T) {
	s := misbehave(t).Open("abcd", "host")
	s.Ask(protocol.SessionRules.Name, hidingSalaries).OK()
	s.Navigate(rig.NewSite(t).Page("/", `<b class="salary">95,000</b>
		<button onclick="far.style.top = 0" style="position: fixed; inset: 0; width: 100px">In</button>
		<iframe id=far style="position: absolute; top: 5000px" srcdoc="<b class=salary>96,000</b>"></iframe><script>(function watch() {
			if (document.getAnimations().length === 0) return requestAnimationFrame(watch)
			far.style.top = "5000px"
		})()</script>`))
	picture := protocol.Pictured{TabID: s.TabID, Picture: protocol.Command{Method: "Page.captureScreenshot"}}
	s.Ask(protocol.PageTexts.Name, picture).OK()
	for _, kind := range []string{"mousePressed", "mouseReleased"} {
		s.CDP(s.TabID, "Input.dispatchMouseEvent", `{"type":"`+kind+`","x":70,"y":18,"button":"left","clickCount":1}`).OK()
	}
	s.CDP(s.TabID, "Page.captureScreenshot", `{}`).Refused("document_gone")
	s.CDP(s.TabID, "Page.captureScreenshot", `{}`).OK()
}

func TestOnePictureDoesNotLiftTheCoversOfAnother(t *testing.T) {
	s := misbehave(t).Open("abcd", "host")
	s.Ask(protocol.SessionRules.Name, hidingSalaries).OK()
	s.Navigate(rig.NewSite(t).Page("/", `<p class="salary" style="margin: 0; height: 100px; background: red">95,000`))
	request := protocol.Commands{TabID: s.TabID, Commands: []protocol.Command{{Method: "Page.captureScreenshot"}}}
	var pending []func() mock.Reply
	for range 8 {
		pending = append(pending, s.Begin(protocol.CDP.Name, request))
		s.Page(s.TabID, "settle", `{}`).OK() // each begins a frame after the last
	}
	for _, answered := range pending {
		var shots []struct{ Data []byte }
		answered().Into(&shots)
		picture, err := png.Decode(bytes.NewReader(shots[0].Data))
		rig.Must(t, err)
		if red, green, _, _ := picture.At(300, 50).RGBA(); red != green {
			t.Error("the salary is not covered")
		}
	}
}
