// Runs in the extension's worker, in place of bsk's own code. It makes the calls that a command cannot do without,
// when the benchmark asks for them over a WebSocket, and does nothing with their answers.

/** Gives the page script's world a function that asks what a reading must ask the browser, and returns the time that took. */
function prepareQuestions() {
  const MARKED = "[role], [hidden], [tabindex], [draggable], [contenteditable], [aria-live], [style]";
  const HOSTS = new Set(["span", "div", "p", "section"]);
  const CONTROLS = new Set(["a", "button", "input", "select"]);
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
    if (HOSTS.has(tag)) found.hosts.push(element);
    if (CONTROLS.has(tag)) found.controls.push(element);
    let inked = false;
    // Most texts are all that their element holds, and are read faster through it.
    const isLeaf = element.childElementCount === 0;
    if (isLeaf && element.textContent.trim()) inked = found.texts.push(element);
    for (let child = !isLeaf && element.firstChild; child; child = child.nextSibling) {
      if (child.nodeType === Node.ELEMENT_NODE) gather(child, found);
      else if (child.nodeType === Node.TEXT_NODE && child.data.trim()) inked = found.texts.push(child);
    }
    if (inked) found.inked.push(style);
    return found;
  };
  const edges = ({ left, top, right, bottom }) => left + top + right + bottom;
  const generated = (element) => ["::before", "::after"].map((pseudo) => getComputedStyle(element, pseudo).content);
  // One question at a time, which is the fastest order.
  globalThis.askAbout = (root) => {
    const began = performance.now();
    const found = { elements: [], all: [], blocks: [], inked: [], texts: [], hosts: [], controls: [] };
    const { elements, all, blocks, inked, texts, hosts, controls } = gather(root, found);
    const questions = [
      [rules, (rule) => rule.cssText],
      // Roles, and the elements that take a drop.
      [elements, (element) => element.matches(MARKED), (element) => element.className],
      // What can be seen.
      [all, (s) => s.opacity, (s) => s.cursor, (s) => s.backgroundColor, (s) => s.backgroundImage],
      [blocks, (s) => s.filter, (s) => s.position, (s) => s.clipPath, (s) => s.overflow],
      [inked, (s) => s.visibility, (s) => s.fontSize, (s) => s.webkitTextFillColor],
      [inked, (s) => s.webkitTextDecorationsInEffect],
      [texts, (text) => range.selectNodeContents(text) ?? edges(range.getBoundingClientRect())],
      [hosts, (host) => chrome.dom.openOrClosedShadowRoot(host)],
      [root.querySelectorAll(`:is(${decorated.join().replace(/::(before|after)/g, ":is(*)")})`), generated],
      // The places, destinations, names and states of controls.
      [controls, (control) => edges(control.getBoundingClientRect()), (control) => control.href],
      [controls, (control) => control.getAttributeNames(), (control) => control.closest("[aria-disabled]")],
      // What must be masked.
      [document.getElementsByTagName("input"), (field) => field.type + field.value],
      // Whether a dialog covers the page, which a changed text cannot bring about.
      [root === document.body ? [document] : [], (page) => page.elementFromPoint(innerWidth / 2, innerHeight / 2)],
    ];
    for (const [subjects, ...asks] of questions)
      for (const question of asks) for (const subject of subjects) question(subject);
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
    first ??= JSON.parse(await call(JSON.stringify({ ...batch, calls: calls.slice(-1) })))[0];
    globalThis.askAbout(document.body);
    const reading = JSON.stringify(first)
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
  // A receipt of a small page is read anew, and so with its listeners.
  const isSmall = (await run("document.all.length")).value < 400;
  let stored;
  // The policy must see the target before the input leaves, and the extension must have stored that it may leave.
  const prepare = async (expression, roots) => {
    await Promise.all([run(`${expression}, document.elementFromPoint(9, 9), 0`), ...roots.map(listenersOf)]);
    stored = chrome.storage.session.set({ bareTrip: Date.now() });
  };
  // A receipt comes after the page has had its turn.
  const act = async (events) => {
    await stored;
    await Promise.all(events());
    await Promise.all([
      run("scheduler.postTask(() => document.body.offsetHeight, { priority: 'background' })"),
      isSmall && listenersOf(page),
    ]);
  };
  const inOwnWorld = async (func) => (await chrome.scripting.executeScript({ target: { tabId }, func }))[0].result;
  await inOwnWorld(prepareQuestions);
  const trips = {
    snapshot: async () => (await Promise.all([run(`"x".repeat(${printed})`), listenersOf(page)]))[0].value,
    evaluate: () => run("0"),
    aim: () => prepare("0", isSmall ? [page] : []),
    // Until a listener for keys has been found, it must be looked for.
    focus: () => prepare(SELECT, hearsKeys ? [] : [page, view]),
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
