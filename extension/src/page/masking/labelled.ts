// Finds the secrets that a page shows under a label: in a cell, a definition, or the line after an announcement.

import { knownShadowRoots, shadowOf } from "../dom";
import { remembered } from "../memo";
import { withSingleSpaces } from "../text";
import { cardsIn } from "./cards";
import { announces, fits, kindOf } from "./labels";

const MAX_TEXT = 5000;
const MAX_SENTENCE = 400;
const MIN_ANNOUNCED = 16;
/** How many texts back a label may be, past buttons and punctuation. */
const MAX_DISTANCE = 4;
const UNREAD = /^(script|style|noscript|template|textarea)$/;
const CELL = "td, th, [role=cell], [role=gridcell], [role=rowheader]";
const BLOCK = "p, div, li, dd, dt, td, th, label, h1, h2, h3, h4, h5, h6";
/** One word that is not a plain one, or groups of characters. */
const MAY_BE_SECRET = /^(?=\S*[\d!#$%^&*+@]|\S{16})\S{6,}$|^(\w{4,6} ){3,}\w{2,6}$/;
const RECOVERY_CODES = /(recovery|backup|scratch|emergency) codes/i;
const RECOVERY_CODE = /^(?=.*\d)(?=.{8,32}$)[a-z\d]{4,}([ -][a-z\d]{4,})*$/i;

type Field = HTMLInputElement | HTMLTextAreaElement;

export interface Findings {
  secrets: string[];
  /** Each field with the text before it. Its value can change unseen, so it is judged at every use. */
  fields: Map<Field, () => string>;
}

const closest = (node: Node, selector: string): Element | null =>
  node.parentElement && Element.prototype.closest.call(node.parentElement, selector);

const headersOf = remembered((table: Element): string[] => {
  const row = table.querySelector("tr, [role=row]");
  const cells = [...(row?.children ?? [])];
  const isHeader = row?.closest("thead") || cells.slice(1).some((cell) => cell.matches("th, [role=columnheader]"));
  if (!isHeader && !(cells.length === 1 && cells[0]?.matches("th, [role=columnheader]"))) return [];
  return cells.flatMap((cell) => Array(spanOf(cell)).fill(withSingleSpaces(cell.textContent)));
});

const spanOf = (cell: Element): number => (cell instanceof HTMLTableCellElement ? cell.colSpan : 1);

function headerOf(cell: Element): string {
  const table = cell.closest("table, [role=table], [role=grid], [role=treegrid]");
  let column = 0;
  for (let left = cell.previousElementSibling; left; left = left.previousElementSibling) column += spanOf(left);
  const header = (table && headersOf(table)[column]) ?? "";
  return /^value$/i.test(header) ? "" : header;
}

/** The text that labels a node: its column's header, or else the nearest words before it. */
function labelOf(node: Node, earlier: Text[]): { label: string; sentence: string } {
  const before = earlier.findLast((text) => /\p{L}/u.test(text.data) && !closest(text, "button, [role=button], svg"));
  const [cell, cellBefore] = [closest(node, CELL), before && closest(before, CELL)];
  const isRowHeader = cellBefore?.parentElement === cell?.parentElement && cellBefore?.matches("th, [role=rowheader]");
  const header = cell ? headerOf(cell) : "";
  const isOwn = before && (cellBefore === cell || isRowHeader) && (!header || kindOf(before.data));
  if (header && !isOwn) return { label: header, sentence: "" };
  // A link leads to something else: the file named "token" is not followed by one.
  if (!before || closest(before, "a[href]")) return { label: "", sentence: "" };
  // In highlighted source code, the word before a value is a variable. The daemon reads such a line as a whole.
  const isCode = earlier.slice(earlier.indexOf(before) + 1).some(({ data }) => /[=,(]/.test(data));
  if (isCode || closest(before, "pre, code")?.contains(node)) return { label: "", sentence: "" };
  const block = closest(before, BLOCK)?.textContent ?? "";
  const sentence = withSingleSpaces(block.length > 4 * MAX_SENTENCE ? before.data : block);
  return { label: withSingleSpaces(before.data), sentence: sentence.length <= MAX_SENTENCE ? sentence : "" };
}

/** Whether a value is a secret by the text before it. */
export function isLabelledSecret(value: string, label: string): boolean {
  const kind = kindOf(label);
  return kind ? fits(kind, value) : value.length >= MIN_ANNOUNCED && announces(label) && fits("key", value);
}

class Search implements Findings {
  readonly secrets: string[] = [];
  readonly fields: Findings["fields"] = new Map();
  private readonly earlier: Text[] = [];
  /** The latest texts, if they are groups of four digits, as a drawn card has them. */
  private groups: string[] = [];

  constructor(readonly roots: Set<Document | ShadowRoot>) {
    const seen = new Set<Node>();
    const visit = (root: Document | ShadowRoot): void => {
      seen.add(root);
      const walker = document.createTreeWalker(root, NodeFilter.SHOW_ELEMENT | NodeFilter.SHOW_TEXT);
      let unread: Node | undefined;
      for (let node = walker.nextNode(); node; node = walker.nextNode()) {
        if (node instanceof Text) {
          if (!unread || node.parentNode !== unread) this.read(node);
          continue;
        }
        const { localName: tag } = node as Element;
        if (UNREAD.test(tag)) unread = node;
        if (tag === "input" || tag === "textarea") this.noteField(node as Field);
        // Asking every element for a closed root would cost more than all the rest.
        const inner =
          typeof tag === "string" && tag.includes("-") ? shadowOf(node as Element) : (node as Element).shadowRoot;
        if (inner instanceof ShadowRoot && roots.add(inner)) visit(inner);
      }
    };
    for (const root of roots) if (!seen.has(root)) visit(root);
  }

  private noteField(field: Field): void {
    const earlier = [...this.earlier];
    this.fields.set(field, () => {
      const { label, sentence } = labelOf(field, earlier);
      return kindOf(label) || !announces(sentence) ? label : sentence;
    });
  }

  private read(node: Text): void {
    const { data } = node;
    const text = data.length > MAX_TEXT ? "" : data.trim();
    if (text === "") return;
    this.groups = /^\d{4}$/.test(text) ? [...this.groups.slice(-3), text] : [];
    const label = (): string => labelOf(node, this.earlier).label;
    const drawn = this.groups.length === 4 ? cardsIn(this.groups.join(" "), label) : [];
    this.secrets.push(...cardsIn(text, label), ...drawn, ...drawn.map((number) => number.replaceAll(" ", "")));
    if (this.readRecoveryCodes(text)) return;
    const colon = text.length <= MAX_SENTENCE ? text.search(/: |：/) : -1;
    const value = text.slice(colon + 1).trim();
    if (MAY_BE_SECRET.test(value) && !closest(node, "a[href]")) {
      const { label, sentence } =
        colon > 0 ? { label: text.slice(0, colon), sentence: "" } : labelOf(node, this.earlier);
      if (isLabelledSecret(value, kindOf(label) ? label : sentence || label)) this.secrets.push(value);
    }
    if (this.earlier.push(node) > MAX_DISTANCE) this.earlier.shift();
  }

  /** They come in a list under one label, so they do not take its place. */
  private readRecoveryCodes(text: string): boolean {
    const codes = /^[\w\s-]{8,}$/.test(text) && /\d/.test(text) ? text.split(/\s*\n\s*/) : [];
    const areCodes = codes.length > 0 && codes.every((code) => RECOVERY_CODE.test(code));
    if (!areCodes || !this.earlier.some(({ data }) => RECOVERY_CODES.test(data))) return false;
    this.secrets.push(...codes);
    return true;
  }
}

let last: { search: Search; changes: MutationObserver } | undefined;

function forgetSearch(): void {
  last?.changes.disconnect();
  last = undefined;
}

/** Searches the document, unless it is as it was the last time. */
export function findings(): Findings {
  const roots = knownShadowRoots();
  if (last?.changes.takeRecords().length === 0 && roots.every((root) => last?.search.roots.has(root)))
    return last.search;
  forgetSearch();
  const [search, changes] = [new Search(new Set([document, ...roots])), new MutationObserver(forgetSearch)];
  for (const root of search.roots) changes.observe(root, { subtree: true, childList: true, characterData: true });
  last = { search, changes };
  return search;
}
