// Runs in the extension's worker, in place of bsk's own code. It makes the calls that a command cannot do without,
// when the benchmark asks for them over a WebSocket, and does nothing with their answers.

/** Gives the page script's world a function that asks what a reading must ask the browser, and returns the time that took. */
function prepareQuestions() {
  const MARKED = "[role], [hidden], [tabindex], [draggable], [contenteditable], [aria-live], [style]";
  const rules = [...document.styleSheets].flatMap(function within(sheet) {
    return [...(sheet.cssRules ?? [])].flatMap((rule) => [rule, ...(rule.styleSheet ? within(rule.styleSheet) : [])]);
  });
  const selectorsIn = (rule) => [rule.selectorText ?? "", ...[...(rule.cssRules ?? [])].flatMap(selectorsIn)];
  const decorated = rules.flatMap(selectorsIn).filter((text) => /::(before|after)/.test(text));
  const styles = new WeakMap();
  const range = new Range();
  const gather = (element, found) => {
    if (!styles.has(element)) styles.set(element, getComputedStyle(element));
    const style = styles.get(element);
    const { display } = style;
    if (display === "none") return found;
    found.all.push(style);
    if (display !== "inline") found.blocks.push(style);
    found.elements.push(element);
    const tag = element.localName;
    if (/^(span|div|p|section)$/.test(tag)) found.hosts.push(element);
    if (/^(a|button|input|select)$/.test(tag)) found.controls.push(element);
    let inked = false;
    for (let child = element.firstChild; child; child = child.nextSibling) {
      if (child.nodeType === Node.ELEMENT_NODE) gather(child, found);
      else if (child.nodeType === Node.TEXT_NODE && child.data.trim()) inked = found.texts.push(child);
    }
    if (inked) found.inked.push(style);
    return found;
  };
  // One question at a time, which is the fastest order.
  globalThis.askAbout = (root) => {
    const began = performance.now();
    const found = { elements: [], all: [], blocks: [], inked: [], texts: [], hosts: [], controls: [] };
    const { elements, all, blocks, inked, texts, hosts, controls } = gather(root, found);
    const questions = [
      [rules, (rule) => rule.cssText],
      [elements, (element) => element.matches(MARKED)],
      [all, (s) => s.opacity, (s) => s.cursor, (s) => s.backgroundColor, (s) => s.backgroundImage],
      [blocks, (s) => s.filter, (s) => s.position, (s) => s.clipPath, (s) => s.overflow],
      [inked, (s) => s.visibility, (s) => s.fontSize, (s) => s.webkitTextFillColor],
      [inked, (s) => s.webkitTextDecorationsInEffect],
      [texts, (text) => range.selectNodeContents(text) ?? range.getBoundingClientRect().left],
      [hosts, (host) => chrome.dom.openOrClosedShadowRoot(host)],
      [controls, (control) => control.getBoundingClientRect().left, (control) => control.href],
      [controls, (control) => ["aria-label", "aria-labelledby"].map((name) => control.getAttribute(name))],
    ];
    for (const [subjects, ...asks] of questions) for (const question of asks) subjects.forEach(question);
    root.querySelectorAll(`:is(${decorated.join().replace(/::(before|after)/g, ":is(*)")})`);
    return performance.now() - began;
  };
}

/** From now on a reading asks the browser those questions, and then repeats the first reading with the round's text. */
function makeReadingsFree() {
  const { call } = bskPage;
  let first;
  bskPage.call = async (json, element) => {
    const { calls, ...batch } = JSON.parse(json);
    if (calls.at(-1).function !== "capture") return call(json, element);
    const others = JSON.parse(await call(JSON.stringify({ ...batch, calls: calls.slice(0, -1) }), element));
    first ??= (await call(JSON.stringify({ ...batch, calls: calls.slice(-1) }))).slice(1, -1);
    globalThis.askAbout(document.body);
    const reading = first
      .replace(/Round\d+Heading/, document.querySelector("h1").textContent)
      .replace(/Name \d+!/, globalThis.who?.value)
      .replace(/Items: \d+/, `Items: ${globalThis.count?.textContent}`);
    return `[${[...others.map((answer) => JSON.stringify(answer)), reading].join()}]`;
  };
  return "";
}

/** To select the text at once would cost a frame. */
const SELECT = `who.focus(), addEventListener("keydown", () => who.select(), { once: true })`;

/** Serves trips for the tab that shows an address. A snapshot's answer has so many characters. */
globalThis.serveBareTrips = async (address, link, printed) => {
  const { id: tabId } = (await chrome.tabs.query({})).find((tab) => tab.url === address);
  const send = (method, params) => chrome.debugger.sendCommand({ tabId }, method, params);
  const run = async (expression, returnByValue = true) =>
    (await send("Runtime.evaluate", { expression, awaitPromise: true, returnByValue })).result;
  const at = (await run("globalThis.add?.getBoundingClientRect().toJSON()")).value;
  const [page, view] = await Promise.all([run("document", false), run("window", false)]);
  const listenersOf = async ({ objectId }) =>
    (await send("DOMDebugger.getEventListeners", { objectId, depth: -1, pierce: true })).listeners;
  const listeners = [...(await listenersOf(page)), ...(await listenersOf(view))];
  const hearsKeys = listeners.some(({ type }) => type.startsWith("key"));

  const mouse = (type) =>
    send("Input.dispatchMouseEvent", { type, x: at.x + 5, y: at.y + 5, button: "left", clickCount: 1 });
  const key = (type, key, text) => send("Input.dispatchKeyEvent", { type, key, text });
  const type = (text) =>
    hearsKeys
      ? [...text].flatMap((char) => [key("keyDown", char, char), key("keyUp", char)])
      : [key("rawKeyDown", "Unidentified"), send("Input.insertText", { text }), key("keyUp", "Unidentified")];
  // A receipt comes after the page has had its turn.
  const act = (events) =>
    Promise.all(events()).then(() =>
      run("scheduler.postTask(() => document.body.offsetHeight, { priority: 'background' })"),
    );
  const inOwnWorld = async (func) => (await chrome.scripting.executeScript({ target: { tabId }, func }))[0].result;
  await inOwnWorld(prepareQuestions);
  const trips = {
    snapshot: async () => (await Promise.all([run(`"x".repeat(${printed})`), listenersOf(page)]))[0].value,
    evaluate: () => run("0"),
    // The policy must see the target before the input leaves.
    aim: () => run("document.elementFromPoint(9, 9), 0"),
    // Until a listener for keys has been found, it must be looked for.
    focus: () => Promise.all([run(SELECT), trips.aim(), ...(hearsKeys ? [] : [page, view].map(listenersOf))]),
    click: () => act(() => ["mouseMoved", "mousePressed", "mouseReleased"].map(mouse)),
    fill: (round) => act(() => type(`Name ${round}!`)),
    picture: async () => (await send("Page.captureScreenshot", { optimizeForSpeed: true })).data,
    page: () => inOwnWorld(() => globalThis.askAbout(document.body)),
    free: () => inOwnWorld(makeReadingsFree),
    // A receipt reads, before and after, at least the style rules and what has changed.
    receipt: () => inOwnWorld(() => [1, 2].reduce((ms) => ms + globalThis.askAbout(globalThis.count.parentNode), 0)),
  };
  const socket = new WebSocket(link);
  socket.onmessage = async ({ data }) => {
    const [trip, round] = data.split(" ");
    socket.send(await trips[trip](round).catch(String));
  };
};
