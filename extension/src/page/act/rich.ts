// Reads, selects and pastes in a contenteditable element, by the DOM alone: what Ctrl+A selects is the page's to say.

import { focusedElement, styleOf } from "../dom";
import { Stopped } from "../obstacle";
import { withoutSpaces } from "../text";
import { afterFrame } from "../waits";
import { paste } from "./clipboard";

const SELECTION_TRIES = 3;
/** The runs of a text, where spaces collapse and where they do not. Neither has the characters without width. */
const WORDS_AND_SPACES = /([ \t\n]+)|[^ \t\n\ufeff\u200b]+/g;
const AS_WRITTEN = /[^\ufeff\u200b]+/g;

type Position = [Node, number];

/** An editor's text and, if that is wanted, where each of its characters begins and ends. */
class Flattened {
  private readonly parts: string[] = [];
  readonly starts: Position[] = [];
  readonly ends: Position[] = [];
  /** An empty editor may hold a placeholder, which cannot be edited. */
  isWritten = false;
  /** A space that the browser draws only if more follows in its line. */
  private space: Position | undefined;
  /** How many line breaks have come since the last character. */
  private breaks = 0;

  constructor(
    host: Element,
    private readonly placed: boolean,
  ) {
    for (const child of host.childNodes) this.visit(child);
  }

  get text(): string {
    return this.parts.join("").replace(/\n$/, "");
  }

  private get inLine(): boolean {
    return this.parts.at(-1)?.endsWith("\n") === false;
  }

  private visit(node: Node): void {
    if (node instanceof Text && node.parentElement) this.addText(node, node.parentElement);
    if (!(node instanceof Element)) return;
    const { display } = styleOf(node);
    if (display === "none") return;
    const isBlock = !/^(inline|contents|ruby)/.test(display);
    if (node.localName === "br" || (isBlock && this.inLine)) this.breakLine(node);
    for (const child of node.childNodes) this.visit(child);
    if (isBlock && this.inLine) this.breakLine(node);
  }

  private breakLine(at: Node): void {
    this.space = undefined;
    this.add("\n", this.breaks === 0 ? (this.ends.at(-1) ?? [at, 0]) : [at, 0], [at, 0]);
    this.breaks++;
  }

  private addText(node: Text, parent: HTMLElement): void {
    const collapses = styleOf(parent).whiteSpaceCollapse === "collapse";
    this.isWritten ||= parent.isContentEditable && withoutSpaces(node.data) !== "";
    for (const { 0: run, 1: spaces, index } of node.data.matchAll(collapses ? WORDS_AND_SPACES : AS_WRITTEN)) {
      if (spaces) {
        if (this.inLine) this.space ??= [node, index];
        continue;
      }
      if (this.space) this.add(" ", this.space, [node, index]);
      if (this.breaks > 0 && this.placed) this.ends[this.ends.length - 1] = [node, index];
      [this.space, this.breaks] = [undefined, 0];
      this.parts.push(run.replaceAll("\u00a0", " "));
      for (let i = index; this.placed && i < index + run.length; i++) this.place([node, i], [node, i + 1]);
    }
  }

  private add(char: string, start: Position, end: Position): void {
    this.parts.push(char);
    if (this.placed) this.place(start, end);
  }

  private place(start: Position, end: Position): void {
    this.starts.push(start);
    this.ends.push(end);
  }
}

export function richText(host: Element): string {
  const { text, isWritten } = new Flattened(host, false);
  return isWritten ? text : "";
}

/** Selects the characters of [richText] from one index up to another. */
export function selectRichPart(host: Element, from: number, to: number): void {
  const { starts, ends } = new Flattened(host, true);
  const [start, end] = [starts[from], ends[to - 1]];
  if (start && end) getSelection()?.setBaseAndExtent(...start, ...end);
}

/** Says where the selection is by the text before it and in it, since an editor may name the same place by other nodes. */
function selectionIn(host: Element): string {
  const selection = getSelection();
  if (!selection?.rangeCount) return "";
  const [selected, before] = [selection.getRangeAt(0), new Range()];
  before.setStart(host, 0);
  before.setEnd(selected.startContainer, selected.startOffset);
  return `${withoutSpaces(before.toString()).length} ${withoutSpaces(selected.toString()).length}`;
}

/** An editor hears of a selection only in a later task, and one that has just got the focus may put its old one back. */
export async function selectForGood(host: Element, select: () => void): Promise<void> {
  for (let tries = 0; tries < SELECTION_TRIES; tries++) {
    select();
    const wanted = selectionIn(host);
    await afterFrame();
    if (selectionIn(host) === wanted || richText(host) === "") return;
  }
  throw new Stopped("target_not_fillable", "keeps moving its selection, so the text would go elsewhere");
}

/** Says whether the editor took the paste. */
export function pasteRich(host: Element, text: string): boolean {
  // Such an editor would save a space at either end of a pasted line as a no-break space.
  if (/^ .*$|^.* $/.test(text) && styleOf(host).whiteSpaceCollapse === "collapse") return false;
  return paste(focusedElement() ?? host, text, text.includes("\n") ? asParagraphs(host, text) : undefined);
}

/** Markup for the editors that would merge the blank lines of plain text, or make one paragraph of it. */
function asParagraphs(host: Element, text: string): string | undefined {
  // ProseMirror merges spaces unless the markup has its mark, which any other editor would save.
  const marked = host.classList.contains("ProseMirror");
  if (!marked && styleOf(host).whiteSpaceCollapse !== "collapse") return undefined;
  const paragraphs = text.split("\n").map((line) => {
    const paragraph = document.createElement("p");
    if (marked) paragraph.setAttribute("data-pm-slice", "1 1 []");
    paragraph.append(marked ? line : line.replace(/^ | $| (?= )/g, "\u00a0") || document.createElement("br"));
    return paragraph.outerHTML;
  });
  // Paragraphs alone may be taken for plain text.
  return `<html>${paragraphs.join("")}</html>`;
}
