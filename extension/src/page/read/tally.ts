// What a walk gathers besides its lines.

import type { Excerpt, Item } from "../../protocol.gen";

/** The text that a capture may hold, for each element that it may read. */
const CHARS_PER_ELEMENT = 40;

const COUNTS = ["elements", "chars", "hidden", "hiddenChars", "tooDeep", "unreadable"] as const;

/** How far a tally had come. */
export type Mark = Record<(typeof COUNTS)[number] | "controls" | "excerpts" | "signs", number>;

export class Tally {
  controls: [Item, Element][] = [];
  /** The fields that show only a part of their value. */
  excerpts: Excerpt[] = [];
  /** The elements that may tell of a list that is drawn in part. */
  signs: Element[] = [];
  elements = 0;
  chars = 0;
  /** How many texts and controls no person can see. */
  hidden = 0;
  hiddenChars = 0;
  tooDeep = 0;
  unreadable = 0;
  /** The percentage of the page that a walk has left, since it had enough. */
  unread = 0;

  constructor(private readonly maxElements: number) {}

  get charsLeft(): number {
    return this.maxElements * CHARS_PER_ELEMENT - this.chars;
  }

  get isFull(): boolean {
    return this.elements > this.maxElements || this.charsLeft < 0 || this.unread > 0;
  }

  hasRoomFor(part: Tally): boolean {
    return this.elements + part.elements <= this.maxElements && part.chars <= this.charsLeft;
  }

  mark(): Mark {
    const { elements, chars, hidden, hiddenChars, tooDeep, unreadable } = this;
    const [controls, excerpts, signs] = [this.controls.length, this.excerpts.length, this.signs.length];
    return { elements, chars, hidden, hiddenChars, tooDeep, unreadable, controls, excerpts, signs };
  }

  since(mark: Mark): Tally {
    const part = new Tally(this.maxElements);
    for (const count of COUNTS) part[count] = this[count] - mark[count];
    part.controls = this.controls.slice(mark.controls);
    part.excerpts = this.excerpts.slice(mark.excerpts);
    part.signs = this.signs.slice(mark.signs);
    return part;
  }

  add(part: Tally): void {
    for (const count of COUNTS) this[count] += part[count];
    for (const control of part.controls) this.controls.push(control);
    for (const excerpt of part.excerpts) this.excerpts.push(excerpt);
    for (const sign of part.signs) this.signs.push(sign);
  }
}
