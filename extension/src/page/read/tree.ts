// Asks the browser about the elements that a walk is coming to. It answers one question about many
// elements much faster than many questions about each in turn, so they are asked in batches.

import { matches, shadowOf, styleOf } from "../dom";
import { SIGNS } from "./excerpts";
import { KEYED } from "./items";
import { isStruck } from "./marks";
import { roleOf } from "./roles";
import { drawnChildren, UNDRAWN } from "./seen";
import { mayHavePseudo } from "./sheets";
import { type Bounds, type BoxStyle, boxOf, type InkStyle, isInline } from "./sight";

const BATCH = 512;
/** A walk often passes over the content of these, so it is asked about only on arrival. */
const PASSED_OVER = new Set("svg select textarea canvas video audio iframe".split(" "));
const SPECIAL = `[aria-live], [draggable], [hidden], [tabindex], ${KEYED}, ${SIGNS}`;
const PHRASES = new Set("span a code em strong b i p li td th div".split(" "));

export class DrawnText {
  /** Undefined for white space. */
  box: Bounds | undefined = undefined;

  /** The holder is a node that holds this text and nothing else. */
  constructor(
    readonly text: string,
    readonly holder: Node,
  ) {}
}

/** An element, with those of its styles that a walk is sure to need. */
export class Drawn implements BoxStyle, InkStyle {
  readonly tag: string;
  stage: "found" | "queued" | "asked" = "found";
  children: (Drawn | DrawnText)[] | undefined = undefined;

  /** Undefined for a form, whose fields may hide its methods. */
  role: string | undefined = undefined;
  /** Whether it has one of the attributes that few elements have: see SPECIAL. */
  special = true;

  /** Whether it may have a ::before or an ::after. */
  hasPseudo = false;
  display = "";
  cursor = "";
  opacity = "";
  backgroundColor = "";
  backgroundImage = "";
  // Only where it is not inline.
  filter = "";
  position = "";
  clipPath = "";
  overflow = "";
  // Only where it has a text of its own.
  visibility = "";
  fontSize = "";
  webkitTextFillColor = "";
  struck = false;

  readonly style: CSSStyleDeclaration;

  constructor(readonly element: Element) {
    this.tag = element.localName;
    this.style = styleOf(element);
  }
}

export class Tree {
  /** The next in document order is last. */
  private readonly pending: Drawn[] = [];

  /** Makes sure that an element has been asked about. Elements must come in document order. */
  reach(drawn: Drawn): void {
    if (drawn.stage === "asked") return;
    const pending = drawn.stage === "queued" ? this.pending : [];
    // What comes before it is content that the walk has passed over.
    pending.length = Math.max(pending.lastIndexOf(drawn), 0);
    const batch = this.gather(drawn, pending);
    askAboutMarkup(batch);
    askAboutBoxes(batch);
    askAboutTexts(batch);
  }

  /** Returns the next elements that are displayed. */
  private gather(first: Drawn, pending: Drawn[]): Drawn[] {
    const batch: Drawn[] = [];
    for (let drawn: Drawn | undefined = first; drawn; drawn = batch.length < BATCH ? pending.pop() : undefined) {
      drawn.stage = "asked";
      drawn.display = drawn.style.display;
      if (drawn.display === "none") continue;
      batch.push(drawn);
      const children = childrenOf(drawn);
      drawn.children = children;
      if (PASSED_OVER.has(drawn.tag)) continue;
      for (let i = children.length - 1; i >= 0; i--) {
        const child = children[i];
        if (!(child instanceof Drawn)) continue;
        if (pending === this.pending) child.stage = "queued";
        pending.push(child);
      }
    }
    return batch;
  }
}

function childrenOf({ element, tag }: Drawn): (Drawn | DrawnText)[] {
  // Most texts are all that their element holds, and are read faster through it.
  if (PHRASES.has(tag) && element.childElementCount === 0 && !shadowOf(element)) {
    const text = element.textContent;
    return text ? [new DrawnText(text, element)] : [];
  }
  const children: (Drawn | DrawnText)[] = [];
  for (const child of drawnChildren(element)) {
    if (child instanceof Text) children.push(new DrawnText(child.data, child));
    else if (child instanceof Element && !UNDRAWN.has(child.localName)) children.push(new Drawn(child));
  }
  return children;
}

function askAboutMarkup(batch: Drawn[]): void {
  for (const drawn of batch) drawn.special = matches(drawn.element, SPECIAL);
  for (const drawn of batch) if (!(drawn.element instanceof HTMLFormElement)) drawn.role = roleOf(drawn.element);
}

function askAboutBoxes(batch: Drawn[]): void {
  for (const drawn of batch) drawn.cursor = drawn.style.cursor;
  for (const drawn of batch) drawn.opacity = drawn.style.opacity;
  for (const drawn of batch) drawn.backgroundColor = drawn.style.backgroundColor;
  for (const drawn of batch) drawn.backgroundImage = drawn.style.backgroundImage;
  for (const drawn of batch) drawn.hasPseudo = mayHavePseudo(drawn.element);
  const blocks = batch.filter(({ display }) => !isInline(display));
  for (const drawn of blocks) drawn.filter = drawn.style.filter;
  for (const drawn of blocks) drawn.position = drawn.style.position;
  for (const drawn of blocks) drawn.clipPath = drawn.style.clipPath;
  for (const drawn of blocks) drawn.overflow = drawn.style.overflow;
}

function askAboutTexts(batch: Drawn[]): void {
  const inked: Drawn[] = [];
  const texts: DrawnText[] = [];
  for (const drawn of batch) {
    const before = texts.length;
    for (const child of drawn.children ?? [])
      if (child instanceof DrawnText && /\S/.test(child.text)) texts.push(child);
    if (texts.length > before) inked.push(drawn);
  }
  for (const drawn of inked) drawn.visibility = drawn.style.visibility;
  for (const drawn of inked) drawn.fontSize = drawn.style.fontSize;
  for (const drawn of inked) drawn.webkitTextFillColor = drawn.style.webkitTextFillColor;
  for (const drawn of inked) drawn.struck = isStruck(drawn.element);
  for (const text of texts) text.box = boxOf(text.holder);
}
