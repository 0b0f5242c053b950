// Gathers texts into the blocks of a document's prose.

import type { Block, Span } from "../../protocol.gen";
import { Pen, spelled } from "./marks";

type Style = Omit<Span, "text">;

export class Blocks {
  readonly blocks: Block[] = [];
  private spans: Span[] = [];
  private readonly pen = new Pen();
  /** The lists and quotations that we are in. A mark is used once, by the first block under it. */
  private readonly levels: { mark: string; indent: string; isItem: boolean; used: boolean }[] = [];
  /** What stands for a break between blocks, while all goes into one heading, cell or piece of code. */
  private joint: string | undefined;
  private lastWasListed = false;

  get isJoining(): boolean {
    return this.joint !== undefined;
  }

  /** Unless it keeps its spaces, a text adds none after another, or at the start of a line. */
  addText(text: string, element: Element, style: Style, keepsSpaces = false): void {
    const before = this.spans.at(-1)?.text ?? "\n";
    const collapsed = keepsSpaces ? text : text.replace(/\s+/g, " ");
    const shown = !keepsSpaces && /[ \n]/.test(before.slice(-1)) ? collapsed.trimStart() : collapsed;
    this.add(this.pen.write(shown, element), style);
  }

  private add(text: string, style: Style): void {
    const last = this.spans.at(-1);
    if (text === "") return;
    if (last && !style.label && !last.label && last.code === style.code && last.url === style.url) last.text += text;
    else this.spans.push({ ...style, text });
  }

  addLabelled(label: string, text: string, style: Style): void {
    this.pen.lift();
    this.spans.push({ url: style.url, label, text });
  }

  separate(gap: string, style: Style): void {
    this.pen.lift();
    const last = this.spans.at(-1)?.text.slice(-1);
    if (last !== undefined && last !== gap && last !== "\n") this.add(gap, style);
  }

  breakLine(style: Style): void {
    if (this.joint === " ") this.separate(" ", style);
    else this.add("\n", style);
    this.pen.lift();
  }

  endBlock(style: Style = {}): void {
    if (this.joint !== undefined) {
      this.separate(this.joint, style);
      return;
    }
    const spans = this.take();
    if (spans.length > 0) this.push({ spans });
  }

  private take(): Span[] {
    const spans = this.spans.map((span) => ({ ...span, text: spelled(span.text) }));
    this.spans = [];
    this.pen.lift();
    return spans.some(({ text, label }) => label || /\S/.test(text)) ? spans : [];
  }

  /** Returns all that fill adds as one run of text. */
  joined(joint: string, fill: () => void): Span[] {
    this.endBlock();
    this.joint = joint;
    try {
      fill();
    } finally {
      this.joint = undefined;
    }
    return this.take();
  }

  push(block: Block): void {
    const { levels } = this;
    const lead = levels.map(({ mark, indent, used }) => (used ? indent : mark)).join("");
    const beginsItem = levels.some(({ isItem, used }) => isItem && !used);
    const tight = block.kind === "row" || (beginsItem && this.lastWasListed);
    const indent = levels.map((level) => level.indent).join("");
    const gap =
      levels
        .map(({ indent, used }) => (used ? indent : ""))
        .join("")
        .trimEnd() || undefined;
    this.blocks.push({
      ...block,
      gap,
      lead: lead || undefined,
      indent: indent || undefined,
      tight: tight || undefined,
    });
    for (const level of levels) level.used = true;
    this.lastWasListed = levels.some(({ isItem }) => isItem);
  }

  /** Puts what fill adds under the mark of a list's item, a definition or a quotation. */
  under(mark: string, fill: () => void): void {
    this.endBlock();
    const isQuote = mark === "> ";
    this.levels.push({
      mark,
      indent: isQuote ? mark : " ".repeat(mark.length),
      isItem: /^[-\d]/.test(mark),
      used: false,
    });
    try {
      fill();
    } finally {
      this.endBlock();
      this.levels.pop();
    }
  }

  /** The next item begins a list of its own, unless that is inside another. */
  beginList(): void {
    this.endBlock();
    this.lastWasListed &&= this.levels.some(({ isItem }) => isItem);
  }
}
