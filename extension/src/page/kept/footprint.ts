// Where a stretch lay. A change elsewhere can resize it, or push it out of a box that clips.

import type { Bounds, Sight } from "../read/sight";

/** Scrolling rounds positions. */
const TOLERANCE_PX = 0.1;

const isSame = (a: number, b: number): boolean => a === b || Math.abs(a - b) < TOLERANCE_PX;

export class Footprint {
  private readonly first: DOMRect;
  private readonly last: DOMRect;

  /** The ends are its first and last elements that have a box. Top and bottom are those of all that it shows. */
  constructor(
    private readonly ends: [Element, Element],
    private readonly sight: Sight,
    readonly top: number,
    readonly bottom: number,
  ) {
    [this.first, this.last] = this.boxes();
    this.top = Math.min(top, this.first.top);
    this.bottom = Math.max(bottom, this.last.bottom);
  }

  private boxes(): [DOMRect, DOMRect] {
    const [first, last] = this.ends;
    const box = Element.prototype.getBoundingClientRect.call(first);
    return [box, last === first ? box : Element.prototype.getBoundingClientRect.call(last)];
  }

  /** Returns how far it has moved down, or what keeps it from looking as it did. */
  shift(sight: Sight): number | "width" | "shape" {
    const [first, last] = this.boxes();
    if (!isSame(first.width, this.first.width) || !isSame(last.width, this.last.width)) return "width";
    const [x, y] = [first.x - this.first.x, first.y - this.first.y];
    const isRigid = [last.x - this.last.x - x, last.y - this.last.y - y].every((offset) => isSame(offset, 0));
    const isAsHigh = isSame(first.height, this.first.height) && isSame(last.height, this.last.height);
    const isCutAlike = (then: Bounds, now: Bounds): boolean =>
      isSame(then.left + x, now.left) &&
      isSame(then.right + x, now.right) &&
      (isSame(then.top + y, now.top) || (then.top <= this.top && now.top <= this.top + y)) &&
      (isSame(then.bottom + y, now.bottom) || (then.bottom >= this.bottom && now.bottom >= this.bottom + y));
    const { bounds, positionedBounds } = this.sight;
    const isAlike = isCutAlike(bounds, sight.bounds) && isCutAlike(positionedBounds, sight.positionedBounds);
    return isRigid && isAsHigh && isAlike ? y : "shape";
  }
}
