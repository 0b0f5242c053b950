// The frames of a document, as the worker asks for them.

import type { Box } from "../protocol.gen";
import { isVisible } from "./dom";

/** A frame's shadow or blur reaches beyond its box. */
const MARGIN = 100;
const ASKED_SINGLY = 16;

const numbers = new WeakMap<Element, number>();
let lastNumber = 0;

/** A number that stays with an iframe element, so that the worker asks only once which frame it holds. */
export function numberOfFrame(owner: Element): number {
  if (!numbers.has(owner)) numbers.set(owner, ++lastNumber);
  return numbers.get(owner) as number;
}

/** Asking for a frame's window makes this script's world there, if both are in one process. */
export function withWorld(owner: Element | undefined): Element | undefined {
  void (owner as HTMLIFrameElement | undefined)?.contentWindow;
  return owner;
}

/** What a picture shows of a document: a part of the viewport's plane, the viewport, or everything. */
export type Area = Box | "viewport" | "all";

/** Those of the siblings whose boxes pass a test that any box around them passes too. */
function search(siblings: Element[], passes: (box: DOMRect) => boolean): Element[] {
  if (siblings.length <= ASKED_SINGLY) return siblings.filter((owner) => passes(owner.getBoundingClientRect()));
  const range = new Range();
  range.setStartBefore(siblings[0] as Element);
  range.setEndAfter(siblings.at(-1) as Element);
  if (!passes(range.getBoundingClientRect())) return [];
  const half = siblings.length >> 1;
  return [...search(siblings.slice(0, half), passes), ...search(siblings.slice(half), passes)];
}

const inDocumentOrder = (a: Element, b: Element): number =>
  a.compareDocumentPosition(b) & Node.DOCUMENT_POSITION_FOLLOWING ? -1 : 1;

/** Those of the frames that can be seen in an area. The browser visits all frames for each question about the layout. */
export function seenIn(area: Area, owners: Element[]): Element[] {
  if (area === "all" || owners.length === 0) return owners.filter(isVisible);
  const { x, y, width, height } = area === "viewport" ? { x: 0, y: 0, width: innerWidth, height: innerHeight } : area;
  const overlaps = ({ left, right, top, bottom }: DOMRect): boolean =>
    right > x - MARGIN && left < x + width + MARGIN && bottom > y - MARGIN && top < y + height + MARGIN;
  // Slots may draw siblings in another order.
  const families = Map.groupBy(owners, ({ parentNode }) => parentNode).values();
  return [...families].flatMap((siblings) => search(siblings.sort(inDocumentOrder), overlaps)).filter(isVisible);
}
