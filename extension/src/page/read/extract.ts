// Reads a table or a list as rows of text.

import type { ExtractArgs, Extracted } from "../../protocol.gen";
import { PAST_CUT } from "../cuts";
import { childrenOf, isVisible, isWithin, lineage, matches, parentOf } from "../dom";
import { destinationOf, locate, matching } from "../nodes";
import { Stopped } from "../obstacle";
import { clip, tidy } from "../text";
import { excerptsIn } from "./excerpts";
import { findOverlay } from "./modal";
import { MAX_LABEL, nameOf } from "./names";
import { roleOf } from "./roles";
import { drawnChildren, seenText, UNDRAWN } from "./seen";
import { isShown, sightWithin } from "./sight";
import { fieldText, isTextInput, shownValue } from "./states";
import { cellsOf, descendants, elementsIn, isTable, kindOf, type Row, rowsOf, spanOf } from "./tables";

const MAX_ELEMENTS = 100_000;
/** How many columns `extract` reads. */
//bsk:limit page
const MAX_COLUMNS = 200;
/** How many characters of a cell `extract` reads. */
//bsk:limit page
const MAX_CELL = 10_000;
const MAX_CHARS = 16_000_000;
/** An item's text counts up to here, so that a few long sections lose to a list of many records. */
const ITEM_WEIGHT = 150;
const BUSY = "[aria-busy=true]";
const SURROUNDINGS = "nav, header, footer, aside, [role=navigation], [role=menu], [role=menubar], [role=tablist]";

function isInSight(element: Element): boolean {
  return isShown(element, getComputedStyle(element), sightWithin(element));
}

function fieldValue(element: Element): string | undefined {
  if (!/^(input|textarea|select)$/.test(element.localName)) return undefined;
  if (!isInSight(element)) return "";
  if (element instanceof HTMLSelectElement) return Array.from(element.selectedOptions, ({ label }) => label).join(", ");
  if (isTextInput(element)) return shownValue(element, fieldText(element) ?? "", MAX_CELL);
  const { type, checked } = element as HTMLInputElement;
  return type === "checkbox" || type === "radio" ? (checked ? "[x]" : "[ ]") : nameOf(element, "button");
}

class Reader {
  /** Says what was left out. */
  cut: string | undefined;
  private chars = 0;

  constructor(private readonly maxRows: number) {}

  /** What an element shows or, if that is only an icon, what the icon is called. */
  text(element: Element, without?: Element): string {
    const text = tidy(seenText(element, MAX_CELL + PAST_CUT, (inner) => (inner === without ? "" : fieldValue(inner))));
    if (text.length > MAX_CELL) this.cut ??= `a cell holds more than ${MAX_CELL} characters`;
    this.chars += text.length;
    if (text || without) return clip(text, MAX_CELL);
    const icon = element.querySelector("img[alt], svg[aria-label], [role=img]");
    return icon && isInSight(icon) ? clip(nameOf(icon, "img"), MAX_LABEL) : "";
  }

  isFull(rows: unknown[]): boolean {
    if (this.chars > MAX_CHARS) this.cut = `the rows hold more than ${MAX_CHARS} characters`;
    return rows.length >= this.maxRows || this.chars > MAX_CHARS;
  }
}

type Read = Pick<Extracted, "columns" | "rows"> & { sources: Element[] };

const isHead = (cell: Element): boolean => roleOf(cell) === "columnheader";

/** A cell that spans several columns or rows is repeated in each. */
function readTable(all: Row[], reader: Reader): Read {
  const sources: Element[] = [];
  const headers: string[][] = [];
  const rows: string[][] = [];
  const hanging: { text: string; rows: number }[] = [];
  for (const row of all) {
    if (reader.isFull(rows)) break;
    const cells = cellsOf(row);
    const texts: (string | undefined)[] = Array.from(hanging, (cell) =>
      cell && --cell.rows > 0 ? cell.text : undefined,
    );
    let column = 0;
    for (const cell of cells) {
      const text = reader.text(cell);
      for (let left = spanOf(cell, "col"); left > 0 && column < MAX_COLUMNS; left--) {
        while (texts[column] !== undefined) column++;
        hanging[column] = { text, rows: spanOf(cell, "row") };
        texts[column++] = text;
      }
    }
    if (cells.length > MAX_COLUMNS) reader.cut ??= `a row has more than ${MAX_COLUMNS} columns`;
    const filled = Array.from(
      texts.slice(0, texts.findLastIndex((text) => text !== undefined) + 1),
      (text) => text ?? "",
    );
    const heads = (cell: Element, i: number): boolean => isHead(cell) || (i === 0 && !filled[0]);
    const isHeader = rows.length === 0 && (matches(row[0], "thead > *") || cells.every(heads));
    if (filled.some(Boolean)) (isHeader ? headers : rows).push(filled);
    if (filled.some(Boolean) && !isHeader) sources.push(row[0]);
  }
  const width = [...headers, ...rows].reduce((most, row) => Math.max(most, row.length), 0);
  const columns = Array.from({ length: width }, (_, i) =>
    [...new Set(headers.map((row) => row[i] ?? ""))].join(" ").trim(),
  );
  return { columns, rows: rows.map((row) => columns.map((_, i) => row[i] ?? "")), sources };
}

function tableShape(table: Element): string {
  const [first] = rowsOf(table);
  const heads = first ? cellsOf(first).filter(isHead) : [];
  return [kindOf(table), ...heads.map((cell) => tidy(seenText(cell, MAX_LABEL)))].join("\n");
}

function largest<T>(candidates: Iterable<T>, sizeOf: (candidate: T) => number): T | undefined {
  let [best, most]: [T | undefined, number] = [undefined, 0];
  for (const candidate of candidates) {
    const size = sizeOf(candidate);
    if (size > most) [best, most] = [candidate, size];
  }
  return best;
}

function findTable(roots: Element[], target: Element | undefined, shape: string | undefined): Element | undefined {
  if (target && isTable(target)) return target;
  const tables = descendants(roots).filter((table) => isTable(table) && (!shape || tableShape(table) === shape));
  const sizeOf = (table: Element): number => {
    const rows = isVisible(table) ? rowsOf(table) : [];
    // The first and the last may be a title, a total or a spacer.
    const samples = [rows[0], rows[rows.length >> 1], rows.at(-1)];
    return rows.length * Math.max(...samples.map((row) => (row ? cellsOf(row).length : 0)));
  };
  return largest(tables, sizeOf) ?? lineage(target ?? null).find(isTable);
}

/** Siblings of one kind. */
interface Group {
  items: Element[];
  shape: string;
}

function groupsIn(parent: Element): Group[] {
  // The first class of a list's item may be only "odd" or "selected".
  const kind = (item: Element): string => (/^(listitem|row|article)$/.test(roleOf(item)) ? roleOf(item) : kindOf(item));
  const children = drawnChildren(parent)
    .filter((child) => child instanceof Element)
    .filter((child) => !UNDRAWN.has(child.localName));
  return Array.from(Map.groupBy(children, kind), ([key, items]) => ({ items, shape: `${kindOf(parent)} ${key}` }));
}

function findItems(roots: Element[], target: Element | undefined, shape: string | undefined): Group | undefined {
  const elements = descendants(roots).toArray();
  const lengths = new Map<Node, number>();
  for (const element of elements.toReversed()) {
    const length = (child: Node): number =>
      child instanceof Text ? child.data.trim().length : (lengths.get(child) ?? 0);
    lengths.set(
      element,
      childrenOf(element).reduce((sum, child) => sum + length(child), 0),
    );
  }
  const weigh = ({ items }: Group): number => {
    const weights = items.map((item) => Math.min(lengths.get(item) ?? 0, ITEM_WEIGHT)).filter(Boolean);
    const [first] = items;
    const declared = first !== undefined && /^(listitem|article|option)$/.test(roleOf(first));
    if (!first || weights.length < (shape || declared ? 1 : 2) || !isVisible(first)) return 0;
    const factor = matches(first, `:is(${SURROUNDINGS}) *, p, td, th`) ? 0.1 : declared ? 2 : 1;
    return factor * weights.reduce((sum, weight) => sum + weight, 0);
  };
  const isList = target !== undefined && matches(target, "ul, ol, [role=list], [role=listbox], [role=feed]");
  const groups = Iterator.from(isList ? [target] : elements).flatMap(groupsIn);
  return largest(shape ? groups.filter((group) => group.shape === shape) : groups, weigh);
}

/** The group that an element is an item of, or stands in an item of. */
function groupAround(target: Element): Group | undefined {
  const holdsIt = ({ items }: Group): boolean => items.length > 1 && lineage(target).some((e) => items.includes(e));
  const groups = lineage(target).drop(1).flatMap(groupsIn).filter(holdsIt);
  return largest(groups.take(3), ({ items }) => items.length);
}

function readItem(item: Element, reader: Reader): string[] {
  const inside = descendants([item]).take(500).toArray();
  const links = inside.filter((element) => /^https?:/.test(destinationOf(element)) && isInSight(element));
  const heading = inside.find((element) => roleOf(element) === "heading" && seenText(element, 1) !== "");
  const title = heading ?? largest(links, (link) => seenText(link, ITEM_WEIGHT).length);
  const link = links.find((other) => title && (title.contains(other) || other.contains(title))) ?? links[0];
  return [title ? reader.text(title) : "", reader.text(item, title), link ? destinationOf(link) : ""];
}

function readList(items: Element[], reader: Reader): Read {
  const rows: string[][] = [];
  const sources: Element[] = [];
  for (const item of items) {
    if (reader.isFull(rows)) break;
    const row = readItem(item, reader);
    if (!row.some(Boolean)) continue;
    rows.push(row);
    sources.push(item);
  }
  return { columns: ["title", "text", "url"], rows, sources };
}

/** What else there is to say of the rows in an element. */
function stateOf(holder: Element, reader: Reader): Pick<Extracted, "cut" | "excerpts" | "busy"> {
  const isBusy = (element: Element): boolean => matches(element, BUSY);
  const busy =
    lineage(holder).some(isBusy) || Element.prototype.querySelector.call(holder, `:scope > ${BUSY}`) !== null;
  return { cut: reader.cut, excerpts: excerptsIn(holder), busy };
}

function holderOf(items: Element[]): Element {
  const last = items.at(-1) ?? null;
  return (
    lineage(items[0] ?? null)
      .drop(1)
      .find((around) => isWithin(last, around)) ?? document.documentElement
  );
}

/** The rows of one table or list, which may be looked at again after it has scrolled. */
export interface Rows {
  elements(): Element[];
  /** Reads the given rows, or else all. The sources are the elements of the rows that hold something. */
  read(only?: Element[]): { read: Pick<Extracted, "columns" | "rows" | "shape">; sources: Element[] };
  state(): ReturnType<typeof stateOf>;
}

function tableRows(table: Element, reader: Reader): Rows {
  let hasRows = true;
  return {
    elements: () =>
      rowsOf(table).flatMap((row) => (cellsOf(row).every(isHead) || matches(row[0], "thead > *") ? [] : row[0])),
    read(only) {
      const all = rowsOf(table);
      const byElement = new Map(all.map((row) => [row[0], row]));
      const body = new Set(only && this.elements());
      const chosen = only
        ? [...all.filter((row) => !body.has(row[0])), ...only.map((row) => byElement.get(row) ?? ([row] as Row))]
        : all;
      const { sources, ...read } = readTable(chosen, reader);
      hasRows = only !== undefined || read.rows.length > 0;
      return { read: { ...read, shape: tableShape(table) }, sources };
    },
    // Some tables are only the header of rows that are drawn beside them.
    state: () => stateOf(hasRows ? table : (lineage(table).take(3).toArray().at(-1) ?? table), reader),
  };
}

function listRows(first: Element[], shape: string, again: () => Element[], reader: Reader): Rows {
  const holder = holderOf(first);
  return {
    elements: again,
    read(only) {
      const { sources, ...read } = readList(only ?? first, reader);
      return { read: { ...read, shape }, sources };
    },
    state: () => stateOf(holder.isConnected ? holder : holderOf(again()), reader),
  };
}

export function findRows({ root, list, itemSelector, shape, maxRows }: ExtractArgs): Rows {
  const target = root && locate(root);
  const roots = target ? [target] : (findOverlay(MAX_ELEMENTS)?.roots ?? [document.body ?? document.documentElement]);
  const reader = new Reader(maxRows);
  const none = (what: string): Stopped => new Stopped("nothing_to_extract", `shows no ${what}`);
  if (!list) {
    const table = findTable(roots, target, shape);
    if (!table) throw none("table");
    return tableRows(table, reader);
  }
  if (itemSelector) {
    const selected = (): Element[] =>
      matching(itemSelector).filter((item) => roots.some((top) => top.contains(item)) && isVisible(item));
    const items = selected();
    if (items.length === 0) throw none("element that --item-selector matches");
    return listRows(items, "", selected, reader);
  }
  const group = findItems(roots, target, shape) ?? (target && groupAround(target));
  if (!group) throw none("list");
  // A feed may put each batch that it loads into a box of its own.
  const parent = holderOf(group.items);
  const outer = parent === target ? null : parentOf(parent);
  const again = (): Element[] =>
    (outer ? elementsIn(outer) : [parent])
      .flatMap(groupsIn)
      .flatMap((other) => (other.shape === group.shape ? other.items : []));
  return listRows(group.items, group.shape, again, reader);
}

export function extract(args: ExtractArgs): Extracted {
  const rows = findRows(args);
  return { ...rows.read().read, ...rows.state() };
}
