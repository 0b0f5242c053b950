// Makes a random page, changes it at random, and after each change compares the page script's capture of what has
// changed with its capture of the whole. It runs beside a copy of that script, in the page's own world.

let state = 0;
function random() {
  state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
  return state / 2 ** 32;
}
const below = (count) => Math.floor(random() * count);
const one = (list) => list[below(list.length)];
const some = (count, make) => Array.from({ length: count }, make).join(one(["", "\n"]));
const maybe = (chance, text) => (random() < chance ? text : "");

const WORDS = "Amber Birch Cedar Delta Ember Fjord Grove Heath Name City Save".split(" ");
const CLASSES = ["a", "b", "c", "d", "e", "f", "g", "h", "w-1/2", "on:x"];
const word = () => one(WORDS);
const words = () => `${word()} ${word().toLowerCase()} ${below(1000)}`;
const id = () => `i${below(40)}`;
const marks = () => maybe(0.3, ` class="${one(CLASSES)}"`) + maybe(0.05, ` id="${id()}"`);

const inline = () =>
  one([
    words,
    words,
    () => `<span${marks()}>${words()}</span>`,
    () => `<a href="/${word()}"${marks()}>${word()}</a>`,
    () => `<button${marks()}>${word()}</button>`,
    () => `<button aria-labelledby="${id()}">x</button>`,
    () => `<input type="checkbox"${marks()}>`,
    () => `<input placeholder="${word()}"${marks()}>`,
    () => `<label for="${id()}">${word()}</label>`,
    () => `<label>${word()} <input${marks()}></label>`,
    () => `<select${marks()}><option>${word()}<option>${word()}</select>`,
  ])();
const row = () => `<tr${marks()}><td>${words()}<td>${inline()}<td><button>Delete</button>`;
const item = () => `<li${marks()}>${inline()} ${inline()}`;
const leaf = () =>
  one([
    () => `<p${marks()}>${some(1 + below(3), inline)}</p>`,
    () => `<div${marks()}>${inline()}</div>`,
    () => `<h2${marks()}>${words()}</h2>`,
    () => `<div>${word()}</div><div><input aria-label="${word()}"></div>`,
    () => `<div class="card"><b>${words()}</b> <button>Edit</button></div>`,
    () => `<div role="alert">${maybe(0.5, words())}</div>`,
    () => `<div popover="manual">${words()}</div>`,
  ])();
function block(size) {
  if (size < 6) return leaf();
  const count = 2 + below(7);
  const inner = () => some(count, () => block((size / count) * (0.5 + random())));
  return one([
    () => `<div${marks()}>${inner()}</div>`,
    () => `<div${marks()}>${inner()}</div>`,
    () => `<section aria-label="${word()}"${marks()}>${inner()}</section>`,
    () => `<article${marks()}>${inner()}</article>`,
    () => `<fieldset${marks()}>${inner()}</fieldset>`,
    () => `<details open${marks()}><summary>${word()}</summary>${inner()}</details>`,
    () => `<div style="overflow: ${one(["hidden", "auto"])}; max-height: ${200 + below(1500)}px">${inner()}</div>`,
    () => `<x-box${marks()}>${inner()}</x-box>`,
    () => `<table${marks()}>${some(Math.min(size / 5, 40), row)}</table>`,
    () => `<ol${marks()}>${some(Math.min(size / 3, 50), item)}</ol>`,
  ])();
}

const simple = () =>
  one([
    () => `.${CSS.escape(one(CLASSES))}`,
    () => `.${CSS.escape(one(CLASSES))}`,
    () => `.${CSS.escape(one(CLASSES))}`,
    () => `#${id()}`,
    () => `[data-state="${one(["x", "y"])}"]`,
    () => `[class*="${one(["w-", "on"])}"]`,
    () => one(["p", "li", "tr", "input", "span", "button"]),
  ])();
const PSEUDOS =
  `:checked :focus :focus-within :first-child :last-child :nth-child(3n) :nth-last-child(2) :empty :disabled
  :placeholder-shown :target :last-of-type`.split(/\s+/);
const pseudo = () =>
  one([
    () => one(PSEUDOS),
    () => one(PSEUDOS),
    () => `:not(${simple()})`,
    () => `:has(${one(["", "> ", "+ "])}${simple()}${maybe(0.3, one(PSEUDOS))})`,
    () => `:is(${simple()}${maybe(0.5, one(PSEUDOS))}${one([" ", " ~ ", " + "])}*)`,
    () => `:nth-child(2n of ${simple()})`,
  ])();
const compound = () => simple() + maybe(0.4, pseudo());
const selector = () => some(1, compound) + some(below(3), () => one([" ", " ", " > ", " + ", " ~ "]) + compound());
const declaration = () =>
  one([
    "display: none",
    "display: none",
    "visibility: hidden",
    "visibility: visible",
    "opacity: 0",
    "color: white",
    "background: black",
    "text-decoration: line-through",
    "cursor: pointer",
    "display: flex",
    "display: inline",
    "height: 0; overflow: hidden",
    "margin-top: 300px",
    "position: absolute; left: -5000px",
    "--shown: none",
    "display: var(--shown, block)",
    "font-size: 1px",
  ]);
const rule = () =>
  one([
    () => `${selector()} { ${declaration()} }`,
    () => `${selector()} { ${declaration()} }`,
    () => `${selector()} { ${declaration()} }`,
    () => `${selector()}::after { content: "${word()}" }`,
    () => `${compound()} { ${one(["&", "& >", "& +"])} ${compound()} { ${declaration()} } }`,
    () => `@media (min-width: 1px) { ${selector()} { ${declaration()} } }`,
  ])();

customElements.define(
  "x-box",
  class extends HTMLElement {
    connectedCallback() {
      if (this.shadowRoot) return;
      const sheet = `:host { display: block } :host(.a) p, ::slotted(.b) { visibility: hidden } ${rule()}`;
      this.attachShadow({ mode: "open" }).innerHTML = `<style>${sheet}</style>${leaf()}<slot></slot>${leaf()}`;
    }
  },
);

function any(selectors) {
  const roots = [document.body, ...[...document.querySelectorAll("x-box")].map((box) => box.shadowRoot)];
  return one(roots.flatMap((root) => [...root.querySelectorAll(selectors)]));
}
const element = () => any(":not(style, slot, option)");
const small = () => any("p, li, tr, span, h2, .card, label, button, input");
const sheet = () => document.styleSheets[0];

const CHANGES = {
  class: () => element().classList.toggle(one(CLASSES)),
  "class again": () => any("[class]").classList.toggle(one(CLASSES)),
  "classes gone": () => any("[class]").removeAttribute("class"),
  "class of the body": () => document.body.classList.toggle(one(CLASSES)),
  id: () => element().setAttribute("id", id()),
  data: () => element().setAttribute("data-state", one(["x", "y"])),
  attribute: () => element().toggleAttribute(one(["hidden", "disabled", "open", "reversed", "aria-disabled"])),
  role: () => small().setAttribute("role", one(["button", "status", "none"])),
  for: () => any("label")?.setAttribute("for", id()),
  style: () => element().setAttribute("style", declaration()),
  "style gone": () => any("[style]")?.removeAttribute("style"),
  text: () => any("span, h2, b, td, label, [role=alert]").replaceChildren(maybe(0.9, one([word, words])())),
  "text node": () => Object.assign(any("span, h2, b, td, p").firstChild ?? {}, { nodeValue: words() }),
  insert: () => any("p, div, h2").insertAdjacentHTML(one(["beforebegin", "afterend"]), block(below(20))),
  "insert a row": () => any("tr")?.insertAdjacentHTML(one(["beforebegin", "afterend"]), row()),
  "insert an item": () => any("li")?.insertAdjacentHTML("beforebegin", item()),
  "insert a text": () => any("p, div, h2").before(words()),
  remove: () => small().remove(),
  move: () => {
    const moved = any("li, tr, p, .card");
    one([...moved.parentNode.children].filter((other) => other !== moved))?.before(moved);
  },
  tick: () => Object.assign(any("[type=checkbox]") ?? {}, { checked: random() < 0.7 }),
  value: () => Object.assign(any("input") ?? {}, { value: maybe(0.8, words()) }),
  choose: () => Object.assign(any("select") ?? {}, { selectedIndex: below(2) }),
  focus: () => any("input, button, a").focus(),
  hash: () => location.replace(`#${id()}`),
  popover: () => any("[popover]")?.togglePopover(),
  scroll: () => any("[style*=overflow]")?.scrollTo(0, below(1000)),
  "scroll the page": () => scrollTo(0, below(5000)),
  animate: () => element().animate({ opacity: below(2) }, { duration: 0, fill: "forwards" }),
  listener: () => bskPage.noteListeners([["click"]], element()),
  "new rule": () => sheet().insertRule(rule(), below(sheet().cssRules.length)),
  "rule gone": () => sheet().deleteRule(below(sheet().cssRules.length)),
  "rule edited": () => Object.assign(one([...sheet().cssRules]).style ?? {}, { cssText: declaration() }),
  "selector edited": () => Object.assign(one([...sheet().cssRules]), { selectorText: selector() }),
  "inner rule": () => one([...sheet().cssRules].filter((outer) => outer.media))?.insertRule(rule()),
  "shadow root": () => {
    const host = any("div, p, span, section");
    if (!host.shadowRoot) host.attachShadow({ mode: "open" }).innerHTML = `<slot></slot>${maybe(0.7, word())}`;
  },
  dialog: () =>
    document.querySelector("dialog").open
      ? document.querySelector("dialog").close()
      : random() < 0.4 && document.querySelector("dialog").showModal(),
};

async function capture(args) {
  const calls = [{ function: "capture", args: { maxElements: 100_000, ...args } }];
  const [{ value, obstacle }] = JSON.parse(await bskPage.call(JSON.stringify({ calls, selectors: [] })));
  if (obstacle) throw new Error(obstacle.message);
  delete value.modal?.behind; // an estimate, which no receipt shows
  return value;
}

const printed = (value) =>
  JSON.stringify(value, (_, part) =>
    part?.constructor === Object ? Object.fromEntries(Object.entries(part).sort()) : part,
  );

const withoutContexts = (line) => printed({ ...line, items: line.items.map(({ context: _, ...item }) => item) });

/** Returns the first difference, or else how many of all lines were reused. */
globalThis.compareCaptures = async (seed, steps) => {
  state = Math.imul(seed, 2654435761) >>> 0;
  document.head.innerHTML = `<style>${some(25, rule)}</style>`;
  document.body.className = "";
  document.body.innerHTML = `${some(6, () => block(200))}<dialog>${block(60)}</dialog>`;
  let last = await capture({ keep: "anew" });
  const counts = { lines: 0, reused: 0 };
  for (let step = 0; step < steps; step++) {
    const names = Array.from({ length: 1 + below(2) }, () => one(Object.keys(CHANGES)));
    for (const name of names) CHANGES[name]();
    await new Promise((resolve) => scheduler.postTask(resolve));
    const { edition, reused = [], ...kept } = await capture({ keep: "changes", since: last.edition });
    for (const { at, from, count } of reused.toReversed()) {
      kept.lines.splice(at, 0, ...last.lines.slice(from, from + count));
      counts.reused += count;
    }
    counts.lines += kept.lines.length;
    const known = new Set(last.lines.map(withoutContexts));
    last = { edition, lines: kept.lines };
    const whole = await capture({});
    // A line that has not changed is in no receipt, and may keep the contexts that the agent was shown.
    const shown = (line) => (known.has(withoutContexts(line)) ? withoutContexts(line) : printed(line));
    const at = whole.lines.findIndex((line, i) => shown(line) !== shown(kept.lines[i] ?? { items: [] }));
    const rest = (outline) => printed({ ...outline, lines: outline.lines.length });
    if (at < 0 && rest(kept) === rest(whole)) continue;
    const near = (outline) =>
      at < 0
        ? rest(outline)
        : outline.lines
            .slice(Math.max(at - 1, 0), at + 2)
            .map(printed)
            .join("\n");
    return { difference: `step ${step}, after ${names.join(" and ")}:\n${near(kept)}\nand not\n${near(whole)}` };
  }
  return counts;
};
