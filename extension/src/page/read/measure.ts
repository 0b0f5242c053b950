// Where elements are, for pictures.

import type { Box, FramedBoxes, MeasureArgs } from "../../protocol.gen";
import { outOfFrame as pointOutOfFrame } from "../act/aim";
import { elementAt, isVisible, isWithin, lineage, matches, parentOf, styleOf, visibleLabels } from "../dom";
import { pictureOf, shapeOf } from "../imagemap";
import { locate } from "../nodes";

const EMPTY: Box = { x: 0, y: 0, width: 0, height: 0 };
const SPOTS = [
  [0.5, 0.5],
  [0.1, 0.15],
  [0.9, 0.15],
  [0.1, 0.85],
  [0.9, 0.85],
] as const;

/** What the boxes around an element leave of its own. */
function unclipped(element: Element, box: DOMRect): Box {
  let { left, top, right, bottom } = box;
  let escapes = styleOf(element).position;
  for (const around of lineage(element).drop(1)) {
    if (escapes === "fixed" || matches(around, "html, body")) break;
    const { overflowX, overflowY, position } = styleOf(around);
    if (escapes === "absolute" && position === "static") continue;
    escapes = position;
    const frame = overflowX === "visible" && overflowY === "visible" ? undefined : around.getBoundingClientRect();
    if (frame && overflowX !== "visible") [left, right] = [Math.max(left, frame.left), Math.min(right, frame.right)];
    if (frame && overflowY !== "visible") [top, bottom] = [Math.max(top, frame.top), Math.min(bottom, frame.bottom)];
  }
  return right > left && bottom > top ? { x: left, y: top, width: right - left, height: bottom - top } : EMPTY;
}

/** Whether something else lies over all of a box. Outside the viewport that cannot be asked. */
function isCovered(element: Element, { x, y, width, height }: Box): boolean {
  return SPOTS.every(([across, down]) => {
    const hit = elementAt(x + width * across, y + height * down);
    // A field's drawing or label lies beside it in the tree.
    const near = matches(element, "input, textarea") ? (parentOf(element) ?? element) : element;
    return hit !== null && !isWithin(hit, near) && !isWithin(element, hit) && pictureOf(element) !== hit;
  });
}

export function measure({ document, nodes }: MeasureArgs): Box[] {
  return nodes.map((node) => {
    try {
      const element = locate({ document, node });
      const surface = isVisible(element) ? element : visibleLabels(element)[0];
      const whole = surface instanceof HTMLAreaElement ? shapeOf(surface) : surface?.getBoundingClientRect();
      const box = surface && whole ? unclipped(pictureOf(surface) ?? surface, whole) : EMPTY;
      return !surface || isCovered(surface, box) ? EMPTY : box;
    } catch {
      return EMPTY; // it has gone since it was numbered
    }
  });
}

export function outOfFrame({ boxes, ...owner }: FramedBoxes): Box[] {
  const frame = locate(owner) as HTMLElement;
  const bounds = frame.getBoundingClientRect();
  return boxes.map(({ x, y, width, height }) => {
    const corners = [x, x + width].flatMap((cx) =>
      [y, y + height].map((cy) => pointOutOfFrame(frame, { x: cx, y: cy })),
    );
    const [xs, ys] = [corners.map((corner) => corner.x), corners.map((corner) => corner.y)];
    const [left, top] = [Math.max(Math.min(...xs), bounds.left), Math.max(Math.min(...ys), bounds.top)];
    const [right, bottom] = [Math.min(Math.max(...xs), bounds.right), Math.min(Math.max(...ys), bounds.bottom)];
    return right > left && bottom > top ? { x: left, y: top, width: right - left, height: bottom - top } : EMPTY;
  });
}
