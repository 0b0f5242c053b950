// Gathers texts and controls into the lines of an outline.

import type { Item, Line } from "../../protocol.gen";
import { lettersOf, sameWords, withSingleSpaces } from "../text";
import { Pen, STRUCK, spelled } from "./marks";
import { isNotingSources, noteSource } from "./sources";

const isText = (item: Item): boolean => item.role === undefined;
const isSeparator = (item: Item): boolean => isText(item) && !item.states && /^[\s|·•»›>/,]+$/.test(item.name ?? "");
/** A sentence, a count or an amount stays in the text, even where it is all that names a field. */
const isProse = (text: string): boolean => /[.!?。！？]$|\d/.test(text) || text.split(" ").length > 4;

/** A text beside a field or under a container is often its name or its choice, which is then already said. */
function isSaidBy(field: Item, text: string, precedes: boolean): boolean {
  if (field.role === "link" || field.role === "button" || field.role === "heading") return false;
  const typed = field.states?.some((state) => state === "filled" || state === "default");
  if (field.role === "combobox" && !field.options && !typed && (text === field.value || text === field.placeholder))
    return true;
  if (!sameWords(field.name ?? "", text)) return false;
  if (text.includes(STRUCK) && text !== field.name && !field.states?.includes("struck")) return false;
  return !(field.node && precedes && isProse(text));
}

/** An item may take the place of the lines before it, as a field does of its label. */
const MAX_ABOVE = 3;

/** A place between two lines. */
export interface Rest {
  length: number;
  pushed: number;
  above: Line[];
}

/** The lines that were added from one rest to another. They would be again, under lines that say the same. */
export interface Passage {
  lines: Line[];
  depth: number;
  pushed: number;
  /** The lines that it took the place of, after the one that it then looked at. */
  above: Line[];
  replaced: number;
}

/** What the item after a line can learn of it. */
function bearingOf({ depth, items }: Line): string {
  const [{ node, role, name, value, placeholder, states, options, cells } = {}, second] = items;
  return second ? "" : JSON.stringify([depth, !node, role, name, value, placeholder, states, !options, cells]);
}

export class Lines {
  readonly lines: Line[] = [];
  /** The number of a list's item, which goes before whatever comes next. */
  marker = "";
  /** About how many characters the items take to print, and no more. */
  size = 0;
  private depth = 0;
  /** While above zero, everything stays on one line, as in a table row. */
  private joined = 0;
  private items: Item[] = [];
  private text = "";
  private readonly holders = new Set<Element>();
  private readonly pen = new Pen();
  private preformatted = false;
  private cells = 0;
  private pushed = 0;

  addText(text: string, element: Element, preformatted = false, struck?: boolean): void {
    this.text += this.pen.write(text, element, struck);
    this.preformatted ||= preformatted;
    if (isNotingSources() && /\S/.test(text)) this.holders.add(element);
  }

  addSpace(): void {
    this.text += " ";
    this.pen.lift();
  }

  /** Ends a text without ending the line. */
  endText(): void {
    if (this.text === "") return;
    const text = spelled(this.text);
    const name = this.preformatted ? text.replace(/^\s*\n|\s+$/g, "") : withSingleSpaces(text);
    this.pen.lift();
    this.text = "";
    this.preformatted = false;
    if (name.trim() !== "") this.push(noteSource({ name }, this.holders));
    if (this.holders.size > 0) this.holders.clear();
  }

  /** Adds an item to the flow of text, as a link is. */
  addInline(item: Item): void {
    this.endText();
    this.push(item);
  }

  /** Adds an item on a line of its own. */
  addBlock(item: Item): void {
    this.endLine();
    this.push(item);
    this.endLine();
  }

  addFrame(item: Item, frame: number): void {
    this.flush();
    this.lines.push({ depth: this.depth, items: [item], frame });
  }

  beginCell(): void {
    this.endText();
    this.cells++;
  }

  private push(item: Item): void {
    this.pushed++;
    this.size += (item.name?.length ?? 0) + (item.role?.length ?? 0) + (item.node ? 7 : 3);
    if (this.marker) {
      const { marker } = this;
      this.marker = "";
      if (isText(item)) item.name = `${marker} ${item.name}`;
      else this.push({ name: marker });
    }
    if (this.cells > 0) item.cells = this.cells;
    this.cells = 0;
    // A combobox may follow both its label and its choice.
    for (let last = this.last(); last && !item.cells && isText(last) !== isText(item); last = this.last()) {
      const [field, text] = isText(item) ? [last, item] : [item, last];
      if (!isSaidBy(field, text.name ?? "", text === last)) break;
      // Of a picture and the same words beside it, the words stay.
      if (field.role === "img" && !field.node ? field === item : isText(item)) return;
      item.cells = (this.items.pop() ?? this.lines.pop()?.items[0])?.cells;
      if (item.role !== "combobox") break;
    }
    this.items.push(item);
  }

  /** The item before the next one, unless it is part of another line, or in another container such as an alert. */
  private last(): Item | undefined {
    const above = this.lines.at(-1);
    return this.items.at(-1) ?? (above?.items.length === 1 && above.depth <= this.depth ? above.items[0] : undefined);
  }

  endLine(): void {
    if (this.joined > 0) this.endText();
    else this.flush();
  }

  private flush(): void {
    this.endText();
    const { items, depth } = this;
    if (items.length === 0) return;
    this.items = [];
    if (this.joined > 0 || items.some((item) => isText(item) && !isSeparator(item))) this.lines.push({ depth, items });
    // Links in a row with only separators between them are a menu, not a sentence.
    else for (const item of items) if (!isText(item)) this.lines.push({ depth, items: [item] });
  }

  /** Puts what fill adds on one line, after a lead. An empty line is dropped. */
  joinAfter(lead: Item, fill: () => void): void {
    if (this.joined > 0) {
      if (lead.node) this.addInline(lead);
      this.endText();
      fill();
      this.endText();
      return;
    }
    this.flush();
    this.items.push(lead);
    this.joined++;
    fill();
    this.endText();
    const [first, second] = this.items;
    if (first === lead && !second && !lead.node) this.items = [];
    if (first === lead && lead.node && second && isText(second) && second.name === lead.name) this.items.splice(1, 1);
    else if (first === lead && lead.name && this.repeats(lead.name)) lead.name = undefined;
    if (first === lead && lead.role === "heading" && second && isText(second) && !second.states && !lead.node) {
      this.items.splice(0, 2, Object.assign(lead, { name: second.name }));
    }
    this.flush();
    this.joined--;
    this.cells = 0;
  }

  /** Whether the items after the lead say all that its name does. */
  private repeats(name: string): boolean {
    const texts = this.items.slice(1).flatMap((item) => item.name ?? []);
    return lettersOf(texts.join("")).includes(lettersOf(name));
  }

  /** Indents what fill adds under a lead. An empty container is dropped. */
  nestUnder(lead: Item, fill: () => void): void {
    if (this.joined > 0) {
      this.joinAfter(lead, fill);
      return;
    }
    this.flush();
    const count = this.lines.push({ depth: this.depth++, items: [lead] });
    const { pushed } = this;
    fill();
    this.flush();
    this.depth--;
    // Its only text may have been its name, which is then not said twice.
    const said = this.pushed > pushed;
    if (this.lines.length === count && this.lines.at(-1)?.items[0] === lead && !lead.node && !said) this.lines.pop();
  }

  get isAtRest(): boolean {
    return this.text === "" && this.items.length === 0 && this.joined === 0 && this.cells === 0 && this.marker === "";
  }

  rest(): Rest | undefined {
    const { lines, pushed } = this;
    return this.isAtRest ? { length: lines.length, pushed, above: lines.slice(-MAX_ABOVE) } : undefined;
  }

  since({ length, pushed, above }: Rest): Passage | undefined {
    const replaced = above.filter((line, i) => this.lines[length - above.length + i] !== line).length;
    if (!this.isAtRest || replaced === MAX_ABOVE) return undefined;
    const lines = this.lines.slice(length - replaced);
    return { lines, depth: this.depth, pushed: this.pushed - pushed, above: above.slice(-replaced - 1), replaced };
  }

  /** Adds a passage again, if it would come out the same here. */
  repeat({ lines, depth, pushed, above, replaced }: Passage): boolean {
    const now = this.lines.slice(-replaced - 1);
    const isAlike = (line: Line, i: number): boolean =>
      line === now[i] || bearingOf(line) === bearingOf(now[i] ?? line);
    if (!this.isAtRest || depth !== this.depth || now.length !== above.length || !above.every(isAlike)) return false;
    this.lines.length -= replaced;
    for (const line of lines) this.lines.push(line);
    this.pushed += pushed;
    return true;
  }

  /** Adds lines that were gathered apart, under a control if there is one. */
  adopt(lead: Item | undefined, inner: Line[]): void {
    if (lead) this.addBlock(lead);
    else this.endLine();
    for (const line of inner) {
      if (this.joined > 0 && !line.frame) for (const item of line.items) this.push(item);
      else this.lines.push({ ...line, depth: this.depth + (lead ? 1 : 0) + line.depth });
    }
  }
}
