// Returns what a person can see of a document's main content, with its structure.

import type { Prose, ProseArgs, Span } from "../../protocol.gen";
import { isVisible, matches, parentOf, styleOf } from "../dom";
import { drawnText, isCodeEditor } from "../editors";
import { addressOf, itemOf, locate } from "../nodes";
import { clip, spellInvisible, tidy, withoutInvisible } from "../text";
import { Blocks } from "./blocks";
import { excerptsIn } from "./excerpts";
import { affixesOf } from "./generated";
import { findOverlay } from "./modal";
import { MAX_LABEL, MAX_NAME } from "./names";
import { Ordinals } from "./ordinals";
import { roleOf, words } from "./roles";
import { drawnChildren, isSeen, lineAround, UNDRAWN } from "./seen";
import { isInline, isShown, MIN_LEGIBLE_PX, sightWithin } from "./sight";
import { isTextInput, shownValue } from "./states";
import { cellsOf, isTable, type Row, rowsOf, spanOf } from "./tables";

const MAX_DEPTH = 400;
const CHARS_PER_ELEMENT = 40;
const MAX_SPAN = 50;
const FURNITURE = words("navigation banner contentinfo complementary search");
const BLOCKS = "p, div, h1, h2, h3, h4, h5, h6, ul, ol, dl, table, pre, blockquote, section, article";

/** What an element inherits. */
interface Scope {
  depth: number;
  style: Omit<Span, "text">;
  /** In a block of code, which has no links. */
  verbatim?: boolean;
  /** The parent lays its children out side by side. */
  sideBySide?: boolean;
}

const isDrawn = (element: Element): boolean => isShown(element, styleOf(element), sightWithin(element));

class Reading {
  readonly out = new Blocks();
  hidden = 0;
  tooDeep = false;
  unreadable = 0;
  skipsFurniture = false;
  skipped = false;
  private elements = 0;
  private charsLeft: number;
  private readonly ordinals = new Ordinals();

  constructor(private readonly args: ProseArgs) {
    this.charsLeft = args.maxElements * CHARS_PER_ELEMENT;
  }

  get isFull(): boolean {
    return this.elements > this.args.maxElements || this.charsLeft < 0;
  }

  /** A form's fields hide its methods of the same name, which must not cost the rest of the page. */
  visit(element: Element, outer: Scope): void {
    try {
      this.visitElement(element, outer);
    } catch (error) {
      if (!(error instanceof TypeError && element instanceof HTMLFormElement)) throw error;
      this.unreadable++;
    }
  }

  private visitElement(element: Element, outer: Scope): void {
    this.elements++;
    this.tooDeep ||= outer.depth > MAX_DEPTH;
    const { display, flexDirection, contentVisibility } = styleOf(element);
    if (this.isFull || outer.depth > MAX_DEPTH || display === "none" || contentVisibility === "hidden") return;
    const [tag, role] = element instanceof HTMLFormElement ? ["form", ""] : [element.localName, roleOf(element)];
    if (UNDRAWN.has(tag)) return;
    if (this.skipsFurniture && FURNITURE.has(role)) {
      this.skipped = true;
      return;
    }
    const style = { ...outer.style };
    if (!outer.verbatim && /^(code|kbd|samp|tt|pre)$/.test(tag)) style.code = true;
    if (!outer.verbatim && tag === "a") style.url = addressOf(element);
    const sideBySide = display.endsWith("flex") && flexDirection === "row";
    const scope: Scope = { ...outer, depth: outer.depth + 1, style, sideBySide };

    const beside = outer.sideBySide && !Element.prototype.querySelector.call(element, BLOCKS);
    const flows = beside || /^(inline|ruby)/.test(display);
    const separate = (): void => {
      if (isInline(display)) return;
      if (flows && !outer.verbatim) this.out.separate(" ", outer.style);
      else if (!flows) this.out.endBlock(outer.style);
    };
    separate();
    if (tag === "br") this.out.breakLine(outer.style);
    else if (!this.visitLeaf(element, role, scope) && (this.out.isJoining || !this.visitBlock(element, role, scope)))
      this.visitChildren(element, scope);
    separate();
  }

  private visitChildren(element: Element, scope: Scope): void {
    const [before, after] = affixesOf(element);
    const keepsSpaces = styleOf(element).whiteSpaceCollapse !== "collapse";
    this.out.addText(before, element, scope.style);
    for (const child of drawnChildren(element)) {
      if (this.isFull) return;
      if (child instanceof Element) this.visit(child, scope);
      else if (child instanceof Text) this.visitText(child, scope, keepsSpaces);
    }
    this.out.addText(after, element, scope.style);
  }

  private visitText(node: Text, { style }: Scope, keepsSpaces: boolean): void {
    const [parent, text] = [parentOf(node), clip(node.data, this.charsLeft)];
    if (!parent) return;
    const [plain, readable] = [withoutInvisible(text), !/\S/.test(text) || isSeen(node)];
    if (readable || this.args.hidden) this.charsLeft -= node.length;
    if (readable) this.out.addText(plain, parent, style, keepsSpaces);
    // A single zero-width space is typography, and what the browser does not draw hides nothing.
    if (readable ? text.length - plain.length < 2 : !parent.checkVisibility({ visibilityProperty: true })) return;
    this.hidden++;
    if (this.args.hidden) this.out.addLabelled("hidden", tidy(spellInvisible(text)), style);
  }

  /** Takes an element that shows something other than its children. */
  private visitLeaf(element: Element, role: string, { style }: Scope): boolean {
    const show = (label: string, text: string): true => {
      this.charsLeft -= text.length;
      if (text && isDrawn(element)) this.out.addLabelled(label, text, style);
      return true;
    };
    if (element instanceof HTMLImageElement) return show("image", clip(tidy(element.alt), MAX_NAME));
    if (isTextInput(element)) return show("field", shownValue(element, element.value, this.charsLeft));
    if (element instanceof HTMLSelectElement)
      return show("field", Array.from(element.selectedOptions, ({ label }) => tidy(label)).join(", "));
    if (element instanceof HTMLInputElement && role !== "button") return show("box", element.checked ? "x" : "off");
    if (element instanceof HTMLInputElement) return show("button", clip(tidy(element.value), MAX_LABEL));
    if (role !== "iframe") return matches(element, "canvas, video, audio");
    if (isDrawn(element) && Math.min(element.clientWidth, element.clientHeight) >= 2 * MIN_LEGIBLE_PX) {
      this.out.endBlock();
      this.out.push({ frame: itemOf(element).node });
    }
    return true;
  }

  /** Takes an element that Markdown has a form for. */
  private visitBlock(element: Element, role: string, scope: Scope): boolean {
    const { out } = this;
    const content = (): void => this.visitChildren(element, scope);
    if (role === "heading") {
      const level = Number(element.ariaLevel) || Number(element.localName[1]) || 2;
      const spans = out.joined(" ", content);
      if (spans.length > 0) out.push({ kind: "heading", level: Math.min(Math.max(Math.floor(level), 1), 6), spans });
    } else if (role === "textbox" && isCodeEditor(element)) {
      out.endBlock();
      if (isDrawn(element)) out.push({ kind: "code", spans: [{ text: withoutInvisible(drawnText(element)) }] });
    } else if (matches(element, "pre")) {
      const spans = out.joined("\n", () => this.visitChildren(element, { ...scope, style: {}, verbatim: true }));
      if (spans.length > 0) out.push({ kind: "code", language: languageOf(element), spans });
    } else if (role && isTable(element) && !element.querySelector("table, h1, h2, h3, pre, iframe")) {
      return this.visitTable(element, scope);
    } else if (role === "listitem") {
      const ordinal = this.ordinals.next(element);
      out.under(ordinal === undefined ? "- " : `${ordinal}. `, content);
    } else if (matches(element, "blockquote, dd")) {
      out.under(matches(element, "dd") ? ": " : "> ", content);
    } else if (matches(element, "hr")) {
      if (isDrawn(element)) out.push({ kind: "rule" });
    } else {
      if (matches(element, "ul, ol")) out.beginList();
      return false;
    }
    return true;
  }

  private visitTable(table: Element, scope: Scope): boolean {
    const rows = rowsOf(table);
    if (rows.length === 0) return false;
    const caption = table instanceof HTMLTableElement ? table.caption : null;
    if (caption) this.visit(caption, scope);
    const grid = this.gridOf(rows, scope);
    const width = grid.reduce((most, cells) => Math.max(most, cells.length), 0);
    const isHeader = (cell: Element): boolean => roleOf(cell) === "columnheader" || cell.textContent.trim() === "";
    if (!cellsOf(rows[0] as Row).every(isHeader)) grid.unshift([]);
    const shown = grid.filter((cells, i) => i === 0 || cells.some((cell) => cell.length > 0));
    if (!shown.some((cells) => cells.some((cell) => cell.length > 0))) return true;
    for (const [i, cells] of shown.entries())
      this.out.push({ kind: i ? "row" : "header", cells: Array.from({ length: width }, (_, at) => cells[at] ?? []) });
    return true;
  }

  /** A cell that spans several columns or rows is repeated in each. */
  private gridOf(rows: Row[], scope: Scope): Span[][][] {
    const grid = rows.map((): Span[][] => []);
    for (const [top, row] of rows.entries()) {
      let left = 0;
      for (const cell of this.isFull ? [] : cellsOf(row)) {
        while (grid[top]?.[left]) left++;
        const spans = this.out.joined(" ", () => this.visit(cell, scope));
        const right = left + Math.min(spanOf(cell, "col"), MAX_SPAN);
        const size = spans.reduce((sum, { text }) => sum + text.length, 1);
        for (const cells of grid.slice(top, top + spanOf(cell, "row"))) {
          for (let at = left; at < right && !this.isFull; at++) {
            cells[at] = spans;
            if (at > left || cells !== grid[top]) this.charsLeft -= size;
          }
        }
        left = right;
      }
    }
    return grid;
  }
}

function languageOf(code: Element): string | undefined {
  const around = [code.firstElementChild, code, code.parentElement, code.parentElement?.parentElement];
  const classes = around.map((element) => element?.getAttribute?.("class") ?? "").join(" ");
  return /\b(?:language|lang|highlight(?:-source)?)-(?!default|none|text)([a-z][a-z\d+#]{0,15})(?!\S)/.exec(
    classes,
  )?.[1];
}

export function readProse(args: ProseArgs): Prose {
  const target = args.root && locate(args.root);
  const overlay = target ? undefined : findOverlay(args.maxElements);
  const page = document.body ?? document.documentElement;
  const mains = target || overlay ? [] : [...document.querySelectorAll("main, [role=main]")].filter(isVisible);
  const outermost = mains.filter((main) => !mains.some((other) => other !== main && other.contains(main)));
  const roots = target ? [target] : (overlay?.roots ?? (outermost.length > 0 ? outermost : [page]));

  const reading = new Reading(args);
  reading.skipsFurniture = !target && !overlay && outermost.length === 0;
  for (const root of roots) {
    reading.visit(root, { depth: 0, style: {} });
    reading.out.endBlock();
  }
  return {
    blocks: reading.out.blocks,
    onlyMain: outermost.length > 0 || reading.skipped,
    outline: {
      url: location.href,
      title: tidy(document.title),
      width: innerWidth,
      height: innerHeight,
      loading: document.readyState === "loading",
      lines: [],
      modal: overlay && { cover: overlay.cover, behind: overlay.behind },
      excerpts: roots.flatMap((root) => excerptsIn(root)),
      around: target && lineAround(target),
      hidden: reading.hidden,
      cut: reading.isFull,
      tooDeep: reading.tooDeep,
      unreadable: reading.unreadable,
    },
  };
}
