// Asks the browser about the elements that a walk is coming to. It answers one question about many
// elements much faster than many questions about each in turn, so they are asked in batches.

import { countChildren, matches, shadowOf, styleOf, tagOf, textIn, typeOf } from "../dom";
import type { Stretch, Stretches } from "../kept/stretches";
import { SIGNS } from "./excerpts";
import { KEYED } from "./items";
import { isStruck } from "./marks";
import { roleOf } from "./roles";
import { drawnChildren, UNDRAWN } from "./seen";
import { mayHavePseudo } from "./sheets";
import { type Bounds, type BoxStyle, boxOf, type InkStyle, isInline } from "./sight";

/** Batches begin small, for a walk that ends early, and then double. */
const BATCH = { first: 256, most: 16_384 };
/** A walk often passes over the content of these, so it is asked about only on arrival. */
const PASSED_OVER = new Set("svg select textarea canvas video audio iframe".split(" "));
export const MARKED_ZONES = "[dropzone], [aria-dropeffect]";
const SPECIAL = `[aria-live], [draggable], [hidden], [tabindex], ${KEYED}, ${SIGNS}, ${MARKED_ZONES}`;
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

export type Child = Drawn | DrawnText | Stretch;

/** An element, with those of its styles that a walk is sure to need. */
export class Drawn implements BoxStyle, InkStyle {
  readonly tag: string;
  stage: "found" | "queued" | "asked" = "found";
  children: Child[] | undefined = undefined;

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
    this.tag = tagOf(element);
    this.style = styleOf(element);
  }
}

export class Tree {
  /** The next in document order is last. */
  private readonly pending: Drawn[] = [];
  private batchSize = BATCH.first;

  /** Nothing is asked about the nodes of a stretch that has been kept. */
  constructor(private readonly kept: Stretches | undefined) {}

  /** The nodes of a stretch that turns out not to hold. */
  open({ nodes }: Stretch, parent: Drawn): Child[] {
    const children = nodes.map(childOf);
    askAboutTexts([parent], () => children);
    return children;
  }

  /** Makes sure that an element has been asked about. Elements must come in document order. */
  reach(drawn: Drawn): void {
    if (drawn.stage === "asked") return;
    const pending = drawn.stage === "queued" ? this.pending : [];
    // What comes before it is content that the walk has passed over.
    pending.length = Math.max(pending.lastIndexOf(drawn), 0);
    const batch = this.gather(drawn, pending);
    askAboutMarkup(batch);
    askAboutBoxes(batch);
    askAboutTexts(batch, ({ children }) => children ?? []);
  }

  /** Returns the next elements that are displayed. */
  private gather(first: Drawn, pending: Drawn[]): Drawn[] {
    const batch: Drawn[] = [];
    for (
      let drawn: Drawn | undefined = first;
      drawn;
      drawn = batch.length < this.batchSize ? pending.pop() : undefined
    ) {
      drawn.stage = "asked";
      drawn.display = drawn.style.display;
      if (drawn.display === "none") continue;
      batch.push(drawn);
      const children = childrenOf(drawn, this.kept);
      drawn.children = children;
      if (PASSED_OVER.has(drawn.tag)) continue;
      for (let i = children.length - 1; i >= 0; i--) {
        const child = children[i];
        if (!(child instanceof Drawn)) continue;
        if (pending === this.pending) child.stage = "queued";
        pending.push(child);
      }
    }
    if (batch.length === this.batchSize) this.batchSize = Math.min(2 * batch.length, BATCH.most);
    return batch;
  }
}

const childOf = (node: Node): Child =>
  typeOf(node) === Node.ELEMENT_NODE ? new Drawn(node as Element) : new DrawnText(textIn(node) ?? "", node);

function isDrawable(node: Node): boolean {
  const type = typeOf(node);
  if (type === Node.ELEMENT_NODE) return !UNDRAWN.has(tagOf(node as Element));
  return type === Node.TEXT_NODE || type === Node.CDATA_SECTION_NODE;
}

function childrenOf({ element, tag }: Drawn, kept: Stretches | undefined): Child[] {
  // Most texts are all that their element holds, and are read faster through it.
  if (PHRASES.has(tag) && countChildren(element) === 0 && !shadowOf(element, tag)) {
    const text = textIn(element);
    return text ? [new DrawnText(text, element)] : [];
  }
  const nodes = drawnChildren(element).filter(isDrawable);
  if (!kept) return nodes.map(childOf);
  const children: Child[] = [];
  for (let i = 0; i < nodes.length; ) {
    const stretch = kept.at(nodes, i);
    children.push(stretch ?? childOf(nodes[i] as Node));
    i += stretch?.nodes.length ?? 1;
  }
  return children;
}

function askAboutMarkup(batch: Drawn[]): void {
  for (const drawn of batch) drawn.special = matches(drawn.element, SPECIAL);
  for (const drawn of batch) if (drawn.tag !== "form") drawn.role = roleOf(drawn.element);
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

function askAboutTexts(batch: Drawn[], childrenOf: (drawn: Drawn) => Child[]): void {
  const inked: Drawn[] = [];
  const texts: DrawnText[] = [];
  for (const drawn of batch) {
    const before = texts.length;
    for (const child of childrenOf(drawn)) if (child instanceof DrawnText && /\S/.test(child.text)) texts.push(child);
    if (texts.length > before) inked.push(drawn);
  }
  for (const drawn of inked) drawn.visibility = drawn.style.visibility;
  for (const drawn of inked) drawn.fontSize = drawn.style.fontSize;
  for (const drawn of inked) drawn.webkitTextFillColor = drawn.style.webkitTextFillColor;
  for (const drawn of inked) drawn.struck = isStruck(drawn.element, drawn.style, drawn.hasPseudo);
  for (const text of texts) text.box = boxOf(text.holder);
}
