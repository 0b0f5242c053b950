package reading

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"bsk/e2e/rig"
)

// countCalls returns a function that says how many DevTools calls and injections the extension makes for some work.
func countCalls(t *testing.T, a *rig.Agent) func(work func()) int {
	t.Helper()
	worker := a.Host.Person(t).Worker()
	worker.Eval(`self.uncounted = [chrome.debugger.sendCommand, chrome.scripting.executeScript];
		chrome.debugger.sendCommand = (...args) => (self.calls++, uncounted[0](...args));
		chrome.scripting.executeScript = (...args) => uncounted[1](...args).then((frames) => (self.calls += frames.length, frames)); 0`)
	t.Cleanup(func() {
		worker.Eval(`[chrome.debugger.sendCommand, chrome.scripting.executeScript] = uncounted; 0`)
		worker.Leave()
	})
	return func(work func()) (calls int) {
		worker.Eval(`self.calls = 0`)
		work()
		rig.Must(t, json.Unmarshal([]byte(worker.Eval(`calls`)), &calls))
		return calls
	}
}

const stirredFrame = `<p id="said">Nothing yet</p><style>.gone { color: blue }</style><p class="gone">Offer</p><script>
	onmessage = ({ data }) => data === "hide" ? document.styleSheets[0].cssRules[0].style.display = "none" : said.textContent = data</script>`

func TestAnActionPaysOnlyForTheFramesThatItStirs(t *testing.T) {
	const frames = 24
	a, other := rig.Shared(t).NewAgent(t), rig.NewSite(t)
	far := fmt.Sprintf(`<iframe src=%q></iframe>`, other.Page("/stirred", stirredFrame))
	a.Load(`<p id="count">0</p><button id="add" onclick="count.textContent++">Add</button>
		<button id="near" onclick="count.textContent++; frames[1].document.body.append('Written')">Near</button>
		<button id="far" onclick="count.textContent++; frames[frames.length - 1].postMessage('Posted', '*')">Far</button>
		<button id="hide" onclick="count.textContent++; frames[frames.length - 2].postMessage('hide', '*')">Hide</button>
		<button id="set" onclick="count.textContent++; frames[0].field.value = 'Set'">Set</button>
		<button id="load" onclick="document.querySelectorAll('iframe')[2].srcdoc = 'Loaded'">Load</button>
		<div style="height: 200vh"></div><iframe srcdoc="<input id=field>"></iframe>` +
		strings.Repeat(`<iframe srcdoc="<p>Near</p>"></iframe>`, frames/2) + strings.Repeat(far, frames/2))
	rig.Eventually(t, "all frames are read", func() bool { return strings.Count(a.Do("snapshot"), "Offer") == frames/2 })
	a.Do("click", "#add")
	count := countCalls(t, a)
	if calls := count(func() { a.Do("click", "#add") }); calls >= frames {
		t.Errorf("a click beside %d frames took %d calls", frames, calls)
	}
	if calls := count(func() { a.Do("screenshot") }); calls >= frames/2 {
		t.Errorf("a picture without any of %d frames took %d calls", frames, calls)
	}
	rig.Contains(t, a.Do("click", "#near"), "Written")
	rig.Contains(t, a.Do("click", "#far"), "Posted")
	rig.Contains(t, a.Do("click", "#hide"), "Offer")
	rig.Contains(t, a.Do("click", "#set"), `"Set"`)
	rig.Contains(t, a.Do("click", "#load"), "Loaded")
}

func TestAPictureOfManyFramesVisitsThoseWithSecrets(t *testing.T) {
	const plain = 24
	a := rig.Shared(t).NewAgent(t)
	count := countCalls(t, a)
	shoot := func(digit, public string) (picture []byte) {
		key := "ghp_" + digit + strings.Repeat("aB3", 11) + "xy"
		far := strings.Repeat(`<iframe style="position: absolute; top: 5000px"></iframe>`, 18)
		page := strings.Repeat(`<iframe width="60" height="40" srcdoc="`+public+`"></iframe>`, plain) + far
		for _, secret := range []string{
			key, "<p>Password: <code>Xk" + digit + "!mQ2vTz</code></p>", "<input autocomplete=one-time-code value=48151" + digit + ">",
			"<div><template shadowrootmode=closed>" + key + "</template></div>",
		} {
			page += `<iframe width="500" height="60" srcdoc="<style>:root, code { font: 14px monospace }</style>` + secret + `"></iframe>`
		}
		a.Load(page + far + far)
		calls := count(func() {
			var err error
			picture, err = os.ReadFile(a.Do("screenshot"))
			rig.Must(t, err)
		})
		if calls >= 3*plain {
			t.Errorf("the picture took %d calls", calls)
		}
		return picture
	}
	first := shoot("1", "one")
	if !bytes.Equal(first, shoot("8", "one")) {
		t.Error("the picture shows a secret: it changes with them")
	}
	if bytes.Equal(first, shoot("1", "two")) {
		t.Error("the picture hides ordinary text")
	}
}
