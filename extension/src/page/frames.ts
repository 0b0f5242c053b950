// The frames of a document, as the worker asks for them.

import type { Box } from "../protocol.gen";
import { isVisible } from "./dom";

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

/** Those of the frames that can be seen in an area. Among very many, each question about the layout is slow. */
export function seenIn(area: Area, owners: Element[]): Element[] {
  if (area === "all" || owners.length === 0) return owners.filter(isVisible);
  const { x, y, width, height } = area === "viewport" ? { x: 0, y: 0, width: innerWidth, height: innerHeight } : area;
  return owners.filter((owner) => {
    const { left, right, top, bottom } = owner.getBoundingClientRect();
    const overlaps =
      right > x - MARGIN && left < x + width + MARGIN && bottom > y - MARGIN && top < y + height + MARGIN;
    return overlaps && isVisible(owner);
  });
}
