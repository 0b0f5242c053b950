// Hides secrets for the moment of a screenshot or a print. Highlights and animations change how the
// page is drawn but not its DOM, so an editor has nothing to save and a framework nothing to undo.

import { childrenOf, isFrame, parentOf } from "./dom";
import { type Area, numberOfFrame, seenIn } from "./frames";
import { copyOfFrame } from "./glance";
import { isSelected, secretsOfPage } from "./masking/found";
import { asksToScanSeed, mayBeQRCode } from "./masking/qr";
import { type DocumentReport, documentReport } from "./secrets";
import { isSensitive } from "./sensitive";
import { nextFrame } from "./waits";

const HIGHLIGHT = "bsk-cover";
const INLINE = /^(a|abbr|b|bdi|code|em|font|i|kbd|mark|s|samp|slot|small|span|strong|sub|sup|tt|u|var|wbr)$/;
const GREY = { filter: "contrast(0)", backgroundColor: "#000", boxShadow: "inset 0 0 0 9999px #000" };
/** A PDF would keep the text under a grey box. */
const LEFT_OUT = { visibility: "hidden" };
/** The covers lift by themselves if the worker dies before it says so. */
const LONGEST_MS = 120_000;
/** With no more frames than this in a picture, each is visited. */
const FEW_FRAMES = 20;

/** A stretch of the page's text, and the text node or the field that shows it. */
interface Piece {
  start: number;
  end: number;
  node: Text | Element;
}

class Reading {
  text = "";
  readonly pieces: Piece[] = [];
  /** Elements that are secret whatever they hold. */
  readonly secret: Element[] = [];
  readonly frames: Element[] = [];
  readonly squares: Element[] = [];

  constructor(page = document) {
    const pending: (Node | "\n")[] = page.documentElement ? [page.documentElement] : [];
    for (let node = pending.pop(); node; node = pending.pop()) {
      if (node === "\n") this.text += node;
      else if (node instanceof Text) this.add(node, node.data);
      else if (node instanceof Element && this.enter(node)) {
        if (!INLINE.test(node.localName)) {
          this.text += "\n";
          pending.push("\n");
        }
        for (const child of childrenOf(node).reverse()) pending.push(child);
      }
    }
  }

  private add(node: Piece["node"], text: string): void {
    this.pieces.push({ start: this.text.length, end: this.text.length + text.length, node });
    this.text += text;
  }

  /** Notes an element, and says whether its children are to be read. */
  private enter(element: Element): boolean {
    const value = shownValue(element);
    if (mayBeQRCode(element)) this.squares.push(element);
    if (isSelected(element) || (value !== "" && isSensitive(element))) this.secret.push(element);
    else if (value !== undefined) this.add(element, `\n${value}\n`);
    else if (isFrame(element)) this.frames.push(element);
    else return !/^(head|script|style|noscript|template)$/.test(element.localName);
    return false;
  }
}

function shownValue(element: Element): string | undefined {
  if (element instanceof HTMLSelectElement) {
    const shown = element.multiple || element.size > 1 ? element.options : element.selectedOptions;
    return [...shown].map((option) => option.label).join("\n");
  }
  return element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement ? element.value : undefined;
}

/** Text in a drawing keeps its colour under a highlight, and has no box to fill. */
const isDrawnText = (element: Element | null): boolean => element instanceof SVGTextContentElement;

/** The frames that the last survey found in the picture, by their numbers, and the others. */
let frames = new Map<number, Element>();
let outside = new Set<Element>();
let undo: (() => void)[] = [];

export interface Survey {
  report: DocumentReport;
  text: string;
  frames: number[];
  /** The texts of those in which, seen from here, nothing but a text could need a cover. */
  glanced: Record<number, string | undefined>;
  /** Some frames are not in the picture, and so are not read. */
  hasOutside: boolean;
  /** One that was not at the last survey is now. */
  intruded: boolean;
  /** Nothing but a text could need a cover. */
  onlyText: boolean;
}

function glance(owner: Element): string | undefined {
  const copy = copyOfFrame(owner);
  if (!copy || Object.values(secretsOfPage(copy)).some((found) => found.length > 0)) return undefined;
  const { text, secret } = new Reading(copy);
  return secret.length > 0 || asksToScanSeed(text) ? undefined : text;
}

export function survey(area: Area): Survey {
  const { text, secret, squares, frames: all } = new Reading();
  const inside = seenIn(area, all);
  const intruded = inside.some((owner) => outside.has(owner));
  frames = new Map(inside.map((owner) => [numberOfFrame(owner), owner]));
  outside = new Set(all).difference(new Set(inside));
  const onlyText = secret.length + squares.length + inside.length === 0;
  const glanced = Object.fromEntries(
    frames.size > FEW_FRAMES ? [...frames].map(([n, owner]) => [n, glance(owner)]) : [],
  );
  const hasOutside = outside.size > 0;
  return { report: documentReport(), text, frames: [...frames.keys()], glanced, hasOutside, intruded, onlyText };
}

export function surveyedFrame(number: number): Element | undefined {
  return frames.get(number);
}

/** Whether a frame that the last survey left out has moved into the picture. It is the last question about a picture. */
export function hasIntruder(area: Area): boolean {
  const leftOut = [...outside];
  outside.clear();
  return seenIn(area, leftOut).length > 0;
}

export interface Covers {
  texts: string[];
  /** Surveyed frames to cover whole. */
  frames: number[];
  print: boolean;
}

export async function cover(covers: Covers): Promise<void> {
  const reading = new Reading();
  const seeds = reading.squares.length > 0 && asksToScanSeed(reading.text) ? reading.squares : [];
  const elements = new Set([...reading.secret, ...seeds, ...covers.frames.flatMap((one) => frames.get(one) ?? [])]);
  const ranges: Range[] = [];
  for (const [start, end] of occurrences(reading.text, covers.texts)) {
    for (const piece of reading.pieces.filter((piece) => piece.start < end && start < piece.end)) {
      const { node } = piece;
      if (node instanceof Element) elements.add(node);
      else if (covers.print || isDrawnText(parentOf(node))) elements.add(parentOf(node) ?? document.documentElement);
      else {
        const range = new Range();
        range.setStart(node, Math.max(start - piece.start, 0));
        range.setEnd(node, Math.min(end, piece.end) - piece.start);
        ranges.push(range);
      }
    }
  }
  if (elements.size + ranges.length === 0) return;
  for (const element of elements) {
    const style = covers.print || isDrawnText(element) ? LEFT_OUT : GREY;
    const animation = element.animate([style, style], LONGEST_MS);
    undo.push(() => animation.cancel());
  }
  if (ranges.length > 0) highlight(ranges);
  const timer = setTimeout(uncover, LONGEST_MS);
  undo.push(() => clearTimeout(timer));
  // A frame in another process is pictured as it was last drawn.
  await nextFrame();
  await nextFrame();
}

function* occurrences(text: string, sought: string[]): Generator<[start: number, end: number]> {
  for (const part of sought.filter(Boolean)) {
    for (let at = text.indexOf(part); at >= 0; at = text.indexOf(part, at + part.length)) yield [at, at + part.length];
  }
}

function highlight(ranges: Range[]): void {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(`::highlight(${HIGHLIGHT}) { color: #808080; background-color: #808080; text-shadow: none }`);
  // A text right under a shadow root is styled as its host is, from the tree outside.
  const styled = ranges.flatMap(({ startContainer: text }) => [text, parentOf(text) ?? text]);
  for (const root of new Set(styled.map((node) => node.getRootNode() as Document | ShadowRoot))) {
    root.adoptedStyleSheets = [...root.adoptedStyleSheets, sheet];
    undo.push(() => {
      root.adoptedStyleSheets = root.adoptedStyleSheets.filter((other) => other !== sheet);
    });
  }
  const covered = new Highlight(...ranges);
  covered.priority = 2 ** 30;
  CSS.highlights.set(HIGHLIGHT, covered);
  undo.push(() => CSS.highlights.delete(HIGHLIGHT));
}

export function uncover(): void {
  for (const step of undo) step();
  undo = [];
}
