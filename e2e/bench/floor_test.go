package bench

import (
	"fmt"
	"testing"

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
