// Keeps hold of where a drag is going. A drag changes the roles, names and states of what it
// passes, so a destination is judged only by whether it has gone or has been given to another record.

import type { Point } from "../../protocol.gen";
import { isWithin, lineage, parentOf } from "../dom";
import { itemOf } from "../nodes";
import { Stopped } from "../obstacle";
import { roleOf } from "../read/roles";
import { tidy } from "../text";

const ROWS = "tr, li, [role=row], [role=listitem]";
const KEYS = /^(id|href|data-(.+-)?(id|key|path))$/;
const MAX_LEVELS = 5;
const MAX_TEXTS = 20;

const wordsOf = (text: string): string[] => text.toLowerCase().match(/\p{L}+|\p{N}+/gu) ?? [];
const isNumber = (word: string): boolean => /\p{N}/u.test(word);

function textsOf(element: Element): string[] {
  const texts = [element.ariaLabel ?? ""];
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  while (texts.length < MAX_TEXTS && walker.nextNode()) {
    const text = tidy(walker.currentNode.nodeValue ?? "");
    if (text) texts.push(text);
  }
  return texts;
}

const vocabularyOf = (elements: Element[]): Set<string> => new Set(elements.flatMap(textsOf).flatMap(wordsOf));

/** The siblings that make an element one of a list. Only a list reuses its elements. */
function peersOf(element: Element): Element[] {
  const [role, kind] = [roleOf(element), element.classList[0]];
  const isPeer = (other: Element | null): other is Element =>
    other?.localName === element.localName &&
    ((kind !== undefined && other.classList[0] === kind) || (role !== "" && roleOf(other) === role));
  return [element.previousElementSibling, element.nextElementSibling].filter(isPeer);
}

/** The first words that tell a row from its peers. A rank or a count changes, so numbers serve only where words do not. */
function signOf(row: Element): string[] {
  const peers = peersOf(row).map((peer) => vocabularyOf([peer]));
  const texts = textsOf(row).map(wordsOf);
  const tells = (words: string[]): boolean =>
    words.length > 0 && peers.every((peer) => words.some((word) => !peer.has(word)));
  return texts.map((words) => words.filter((word) => !isNumber(word))).find(tells) ?? texts.find(tells) ?? [];
}

const keysOf = (element: Element): [string, string][] =>
  [...element.attributes].filter(({ name }) => KEYS.test(name)).map(({ name, value }) => [name, value]);

/** A row as it was before the drag. */
class Row {
  private readonly sign: string[];
  private readonly words: Set<string>;

  constructor(readonly element: Element) {
    this.sign = signOf(element);
    this.words = vocabularyOf([element]);
  }

  /** Whether it has lost its sign for words of its own. A "Drop here" on every row is not that. */
  isRecycled(): boolean {
    const now = vocabularyOf([this.element]);
    if (this.sign.every((word) => now.has(word))) return false;
    const peers = peersOf(this.element);
    const isPrompt = peers.length > 0 && peers.every((peer) => peer.textContent === this.element.textContent);
    return !isPrompt && now.difference(this.words).size > 0;
  }
}

class Destination {
  private readonly rows: Row[];
  private readonly keys: [Element, string, string][];
  private readonly holder: Element | null;
  private readonly path = location.pathname;
  /** Once the pointer is over it, a page may redraw it to show what a drop would do. */
  private reached = false;
  private readonly watching = new AbortController();

  constructor(readonly element: Element) {
    const around = lineage(element).take(MAX_LEVELS).toArray();
    const row = around.find((part) => (part.matches(ROWS) || peersOf(part).length > 0) && signOf(part).length > 0);
    const outer = around.find((part) => part !== row && part.matches(ROWS));
    this.rows = [row, outer].flatMap((part) => (part ? new Row(part) : []));
    this.keys = [element, ...this.rows.map((one) => one.element)].flatMap((part) =>
      keysOf(part).map(([name, value]): [Element, string, string] => [part, name, value]),
    );
    this.holder = row ? null : parentOf(element);
  }

  /** Returns the element, unless it has gone or stands for another record. */
  check(): Element {
    const { element } = this;
    if (!element.isConnected) throw new Stopped("ref_not_found", "is no longer on the page");
    const rekeyed = this.keys.some(([part, name, value]) => (part.getAttribute(name) ?? value) !== value);
    const recycled = this.rows.some((row) => isWithin(element, row.element) && row.isRecycled());
    if (rekeyed || recycled || location.pathname !== this.path)
      throw new Stopped("ref_not_found", "now stands for something else", [itemOf(element)]);
    return element;
  }

  /** Notes when the pointer comes onto the element, or into the box that a lone one is the placeholder of. */
  watch(point: Point): void {
    const area = this.holder && this.holder !== document.body ? this.holder : this.element;
    const arrive = (event: Event): void => {
      const { clientX, clientY, isTrusted } = event as MouseEvent;
      const { left, right, top, bottom } = area.getBoundingClientRect();
      const within = (x: number, y: number): boolean => left <= x && x <= right && top <= y && y <= bottom;
      // A list that makes room for what is dragged moves the element from the point.
      const near = within(clientX, clientY) || Math.hypot(clientX - point.x, clientY - point.y) < 1;
      if (this.reached || !isTrusted || !near) return;
      try {
        this.check();
        this.reached = true;
      } catch {
        // The check before the drop says why.
      }
    };
    for (const type of ["pointerover", "pointermove", "dragenter", "dragover"])
      addEventListener(type, arrive, { capture: true, signal: this.watching.signal });
  }

  checkDrop(): void {
    this.dismiss();
    if (!this.reached) this.check();
  }

  dismiss(): void {
    this.watching.abort();
  }
}

let held: Destination | undefined;

export function holdDestination(element: Element): void {
  held?.dismiss();
  held = new Destination(element);
}

export function heldDestination(): Destination {
  if (!held) throw new Stopped("ref_not_found", "belongs to a page that has gone");
  return held;
}

export function checkDrop(): Record<string, never> {
  heldDestination().checkDrop();
  return {};
}
