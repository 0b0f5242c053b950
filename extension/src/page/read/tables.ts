// The rows and cells of a table, in the order in which they are drawn.

import { childrenOf } from "../dom";
import { CELLS, roleOf } from "./roles";
import { drawnChildren, UNDRAWN } from "./seen";

const TABLES = new Set(["table", "grid", "treegrid"]);

/** The drawn elements under some roots, in document order, but not under those at which to stop. */
export function* descendants(roots: Element[], stopsAt?: (element: Element) => boolean): Generator<Element, undefined> {
  for (const pending: Node[] = roots.toReversed(); pending.length > 0; ) {
    const node = pending.pop();
    if (!(node instanceof Element) || UNDRAWN.has(node.localName) || getComputedStyle(node).display === "none")
      continue;
    yield node;
    if (!stopsAt?.(node)) for (const child of drawnChildren(node).reverse()) pending.push(child);
  }
}

export function elementsIn(element: Element): Element[] {
  return childrenOf(element).filter((child) => child instanceof Element);
}

export const isTable = (element: Element): boolean => TABLES.has(roleOf(element));

function partsOf(whole: Element, isPart: (element: Element) => boolean): Element[] {
  return descendants([whole], (element) => element !== whole && (isPart(element) || isTable(element)))
    .drop(1)
    .filter(isPart)
    .toArray();
}

/** A row is several elements where a grid draws its pinned columns apart. */
export type Row = [Element, ...Element[]];

export function rowsOf(table: Element): Row[] {
  const rows = partsOf(table, (element) => roleOf(element) === "row");
  const index = (row: Element): number => Number(row.ariaRowIndex);
  const byIndex = Map.groupBy(rows, index);
  // Some grids count their header rows apart, so that two rows share a number.
  const isOneRow = ([first, ...rest]: Element[]): boolean =>
    rest.every((piece) => piece.getBoundingClientRect().top === first?.getBoundingClientRect().top);
  if (byIndex.has(0) || !byIndex.values().every(isOneRow)) return rows.map((row) => [row]);
  return [...byIndex].sort(([a], [b]) => a - b).map(([, pieces]) => pieces as Row);
}

export function cellsOf(row: Row): Element[] {
  return row.flatMap((piece) => partsOf(piece, (element) => CELLS.has(roleOf(element))));
}

export function spanOf(cell: Element, name: "col" | "row"): number {
  const span = Number(cell.getAttribute(`${name}span`) ?? cell.getAttribute(`aria-${name}span`));
  return span >= 1 ? Math.floor(span) : 1;
}

export function kindOf(element: Element): string {
  return `${element.localName}.${element.classList[0] ?? ""}`;
}
