// The frames of a document, as the worker asks for them.

import type { Box } from "../protocol.gen";

/** A frame's shadow or blur reaches beyond its box. */
const MARGIN = 100;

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

export function isInArea(owner: Element, area: Area): boolean {
  if (area === "all") return true;
  const { x, y, width, height } = area === "viewport" ? { x: 0, y: 0, width: innerWidth, height: innerHeight } : area;
  const { left, right, top, bottom } = owner.getBoundingClientRect();
  return right > x - MARGIN && left < x + width + MARGIN && bottom > y - MARGIN && top < y + height + MARGIN;
}
