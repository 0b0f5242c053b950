// The header above a value: in a table, or in boxes that are laid out as one.

import { childrenOf, matches, parentOf } from "../dom";
import { remembered } from "../memo";
import { withSingleSpaces } from "../text";
import { describes } from "./labels";

export const CELL = "td, th, [role=cell], [role=gridcell], [role=rowheader]";
/** What stands in a label and is no part of it. */
export const ORNAMENT =
  "button, [role=button], [role=tooltip], [aria-hidden=true], svg title, [class*=material-icons], [class*=material-symbols]";
const TABLE = "table, [role=table], [role=grid], [role=treegrid]";
const ROW = "tr, [role=row]";
const HEADER = "th, [role=columnheader]";
const MAX_COLUMNS = 100;
const MAX_HEADER = 60;

const elementsIn = remembered((parent: Element) => childrenOf(parent).filter((child) => child instanceof Element));
const placesIn = remembered((parent: Element) => new Map(elementsIn(parent).map((child, i) => [child, i])));

/** A header's words, without those of a button beside them. */
const wordsIn = remembered((cell: Element): string => {
  const texts: Text[] = [];
  const walker = document.createTreeWalker(cell, NodeFilter.SHOW_TEXT);
  while (texts.length < 10 && walker.nextNode()) texts.push(walker.currentNode as Text);
  const worded = texts.filter(({ data }) => /[\p{L}\d]/u.test(data));
  const plain = worded.filter((text) => !Element.prototype.closest.call(text.parentElement, ORNAMENT));
  return withSingleSpaces((plain.length > 0 ? plain : worded.slice(0, 1)).map(({ data }) => data).join(" "));
});

const spanOf = (cell: Element, way: "colSpan" | "rowSpan"): number =>
  cell instanceof HTMLTableCellElement ? cell[way] : 1;

/** The column at which each cell of a table begins. */
const columnsOf = remembered((table: Element): Map<Element, number> => {
  const columns = new Map<Element, number>();
  const freeFrom: number[] = [];
  for (const [y, row] of rowsOf(table).entries()) {
    let x = 0;
    for (const cell of row.children) {
      while ((freeFrom[x] ?? 0) > y) x++;
      columns.set(cell, x);
      for (const end = x + spanOf(cell, "colSpan"); x < end; x++) freeFrom[x] = y + spanOf(cell, "rowSpan");
    }
  }
  return columns;
});

const rowsOf = remembered((table: Element): Element[] =>
  [...table.querySelectorAll(ROW)].filter((row) => row.closest(TABLE) === table),
);

function isHeaderRow(row: Element): boolean {
  const cells = [...row.children];
  return row.closest("thead") !== null || cells.slice(cells.length > 1 ? 1 : 0).some((cell) => matches(cell, HEADER));
}

/** A table whose body scrolls may have its header in another table, just before it. */
function detachedHead(table: Element): Element | undefined {
  for (let up = 0, box = parentOf(table); box && up < 3; up++, box = parentOf(box)) {
    const first: Element | null = Element.prototype.querySelector.call(box, TABLE);
    if (first && first !== table) return rowsOf(first).every(isHeaderRow) ? first : undefined;
  }
  return undefined;
}

const headersOf = remembered((table: Element): string[] => {
  const [first] = rowsOf(table);
  const head = first && isHeaderRow(first) ? table : detachedHead(table);
  const headers: string[] = [];
  for (const row of head ? rowsOf(head) : []) {
    if (!head || !isHeaderRow(row)) break;
    for (const cell of row.children) {
      const start = columnsOf(head).get(cell) ?? 0;
      for (let x = start; x < start + spanOf(cell, "colSpan"); x++) headers[x] = wordsIn(cell) || (headers[x] ?? "");
    }
  }
  return headers;
});

/** The header that a table declares for a cell. */
export function headerOf(cell: Element): string {
  const table = cell.closest(TABLE);
  return (table && headersOf(table)[columnsOf(table).get(cell) ?? -1]) ?? "";
}

function asHeaders(cells: Element[]): string[] {
  const headers = cells.length >= 2 && cells.length <= MAX_COLUMNS ? cells.map(wordsIn) : [];
  return headers.every((header) => header.length <= MAX_HEADER && !/\d/.test(header)) ? headers : [];
}

/** The first line of a CSS grid, if it is all words. */
const firstLineOf = remembered((box: Element): string[] => {
  const { display, gridTemplateColumns } = getComputedStyle(box);
  return display.endsWith("grid") ? asHeaders(elementsIn(box).slice(0, gridTemplateColumns.split(" ").length)) : [];
});

/** The words of a row that has the same shape as this one, and comes first in its list or just before that. */
function firstRowLike(row: Element): string[] {
  const list = parentOf(row);
  const above = list && parentOf(list);
  const rows = [above && elementsIn(above)[(placesIn(above).get(list) ?? 0) - 1], list && elementsIn(list)[0]];
  const like = rows.filter((other) => other && other !== row && elementsIn(other).length === elementsIn(row).length);
  return like.map((other) => asHeaders(elementsIn(other as Element))).find((words) => words.length > 0) ?? [];
}

/** What looks like the header of a box that no table declares one for, and whether the box begins its line. */
export function apparentHeaderOf(box: Element): { header: string; isFirst: boolean } | undefined {
  const row = parentOf(box);
  if (!row || elementsIn(row).length < 2) return undefined;
  const [place, line] = [placesIn(row).get(box) ?? 0, firstLineOf(row)];
  const headers = line.length > 0 && place >= line.length ? line : firstRowLike(row);
  // Two columns are more often names beside their values.
  const header = headers.length > 2 || describes(headers[0] ?? "") ? headers[place % headers.length] : undefined;
  return header ? { header, isFirst: place % headers.length === 0 } : undefined;
}
