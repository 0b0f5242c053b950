package bench

import (
	"cmp"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
	"time"

	bolt "go.etcd.io/bbolt"

	"bsk/e2e/rig"
)

// askTheBrowser runs in the page script's world. Its walks put more and more of the questions that a capture must put,
// and do nothing with the answers. They take turns with a whole capture.
const askTheBrowser = `async () => {
	const styles = new WeakMap();
	const range = new Range();
	const gather = (element, asks, found) => {
		if (!styles.has(element)) styles.set(element, getComputedStyle(element));
		const style = styles.get(element);
		const { display } = style;
		if (display === "none") return found;
		found.all.push(style);
		if (display !== "inline") found.blocks.push(style);
		if (asks > 2 && /^(span|div|p|section)$/.test(element.localName)) found.hosts.push(element);
		let inked = false;
		for (let child = element.firstChild; child; child = child.nextSibling) {
			if (child.nodeType === Node.ELEMENT_NODE) gather(child, asks, found);
			else if (child.nodeType === Node.TEXT_NODE && child.data.trim()) inked = found.texts.push(child);
		}
		if (inked) found.inked.push(style);
		return found;
	};
	// One question at a time, which is the fastest order.
	const walk = (root, asks) => {
		const { all, blocks, inked, texts, hosts } = gather(root, asks, { all: [], blocks: [], inked: [], texts: [], hosts: [] });
		const ofStyles = [
			[all, (s) => s.opacity, (s) => s.cursor, (s) => s.backgroundColor, (s) => s.backgroundImage],
			[blocks, (s) => s.filter, (s) => s.position, (s) => s.clipPath, (s) => s.overflow],
			[inked, (s) => s.visibility, (s) => s.fontSize, (s) => s.webkitTextFillColor],
		];
		if (asks > 0) for (const [some, ...properties] of ofStyles) for (const property of properties) some.forEach(property);
		if (asks > 1) for (const text of texts) range.selectNodeContents(text), range.getBoundingClientRect().left;
		for (const host of hosts) chrome.dom.openOrClosedShadowRoot(host);
	};
	const questions = [0, 1, 2, 3].map((asks) => () => walk(document.body, asks));
	questions.push(() => bskPage.call('{"calls": [{"function": "capture", "args": {"maxElements": 100000}}], "selectors": []}'));
	const times = questions.map(() => []);
	for (let round = 0; round < 9; round++) {
		for (const [i, ask] of questions.entries()) {
			const began = performance.now();
			await ask();
			times[i].push(performance.now() - began);
		}
	}
	return times.map((all) => all.sort((a, b) => a - b)[4].toFixed(0)).join(" | ");
}`

// BenchmarkTimelineOfACapture prints how much of a capture is the browser's answering.
func BenchmarkTimelineOfACapture(b *testing.B) {
	site, agent := benchSite(b), rig.Shared(b).NewAgent(b)
	worker := rig.Shared(b).Person(b).Worker()
	defer worker.Leave()
	fmt.Print("\n| Page | A bare walk | With styles | And the texts' boxes | And closed shadow roots | A whole capture |\n")
	fmt.Print("|---|---|---|---|---|---|\n")
	for _, page := range []string{"json.html", "stdtypes.html"} {
		url := site.URL("/docs/library/" + page)
		agent.Do("navigate", url)
		agent.Do("snapshot")
		times := worker.Eval(fmt.Sprintf(`chrome.tabs.query({url: %q})
			.then(([tab]) => chrome.scripting.executeScript({target: {tabId: tab.id}, func: %s})).then(([{result}]) => result)`, url, askTheBrowser))
		rig.Contains(b, times, " | ") // a script that throws gives null
		fmt.Printf("| %s | %s |\n", page, times)
	}
}

// bareCalls runs in the extension's worker. It times the browser's part of a command, with nothing of bsk's around it.
const bareCalls = `(async (url, kind) => {
	const { id: tabId } = (await chrome.tabs.query({})).find((tab) => tab.url === url);
	const send = (method, params) => chrome.debugger.sendCommand({ tabId }, method, params);
	const run = (expression) => send("Runtime.evaluate", { expression, awaitPromise: true, returnByValue: true });
	const at = (await run("add.getBoundingClientRect().toJSON()")).result.value;
	const mouse = (type) => send("Input.dispatchMouseEvent", { type, x: at.x + 5, y: at.y + 5, button: "left", clickCount: 1 });
	const key = (type) => send("Input.dispatchKeyEvent", { type, key: "Unidentified" });
	const idle = () => run("scheduler.postTask(() => {}, { priority: 'background' })");
	const note = (i) => chrome.storage.session.set({ floor: i });
	// The policy must see the target before the input leaves, and a receipt comes after the page's reaction.
	const act = (i, events) => run("document.elementFromPoint(9, 9), 0").then(() => note(i)).then(() => Promise.all(events())).then(idle);
	const work = {
		snapshot: () => run("0"),
		evaluate: (i) => note(i).then(() => run("0")),
		click: (i) => act(i, () => ["mouseMoved", "mousePressed", "mouseReleased"].map(mouse)),
		fill: (i) => act(i, () => [key("rawKeyDown"), send("Input.insertText", { text: "Name " + i }), key("keyUp")]),
	}[kind];
	const times = [];
	for (let round = 0; round < 33; round++) {
		await run("who.select(), new Promise((resolve) => setTimeout(resolve, 50 + 17 * Math.random()))");
		const began = performance.now();
		await work(round);
		times.push(performance.now() - began);
	}
	return String(times.sort((a, b) => a - b)[16]);
})(%q, %q)`

// BenchmarkTimelineOfTheFloor adds up the parts that a command cannot do without. It reads nothing and has no receipt.
func BenchmarkTimelineOfTheFloor(b *testing.B) {
	site, agent, peer := benchSite(b), rig.Shared(b).NewAgent(b), agentBrowser(b)
	worker := agent.Host.Person(b).Worker()
	defer worker.Leave()
	whoami := side{
		1,
		func(int) *exec.Cmd { return agent.Command("whoami") },
		func(_ int, output string) { rig.Contains(b, output, "sandbox") },
	}
	fmt.Print(
		"\n| Work | A command without a browser | The journal | The browser's part | agent-browser | Least ratio |\n|---|---|---|---|---|---|\n",
	)
	for _, w := range chosenWorks(b, site) {
		isRead := w.kind == "snapshot" && w.page == "/form"
		if !isRead && !slices.Contains([]string{"evaluate", "click", "fill"}, w.kind) {
			continue
		}
		runs, _ := takeTurns(b, w.rounds, whoami, peer.at(b, site, w.page, w.name))
		url := site.URL(w.page)
		agent.Do("navigate", url)
		inBrowser, err := strconv.ParseFloat(worker.Eval(fmt.Sprintf(bareCalls, url, w.kind)), 64)
		rig.Must(b, err)
		rig.Equal(b, agent.Eval("count.textContent + who.value"), cmp.Or(map[string]string{"click": "33", "fill": "0Name 32"}[w.kind], "0"))
		process, journal, peers := medianTime(runs[0]), 0.0, medianTime(runs[1])
		if !isRead {
			journal = twoCommits(b)
		}
		fmt.Printf("| %s | %.1f | %.1f | %.1f | %.1f | %.2f |\n", w.name, process, journal, inBrowser, peers, (process+journal+inBrowser)/peers)
	}
}

// twoCommits times an action's two writes to a store like the journal's.
func twoCommits(b *testing.B) float64 {
	db, err := bolt.Open(filepath.Join(b.TempDir(), "db"), 0o600, nil)
	rig.Must(b, err)
	defer db.Close()
	var runs []run
	for range 64 {
		began := time.Now()
		for range 2 {
			rig.Must(b, db.Update(func(*bolt.Tx) error { return nil }))
		}
		runs = append(runs, run{began, time.Now()})
	}
	return medianTime(runs)
}
