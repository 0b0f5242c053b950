// Follows a target through what the pointer's own arrival does to it: a menu that unfolds inside
// it, or an icon that is swapped for another.

import type { Gesture, Point } from "../../protocol.gen";
import { elementAt, isVisible, isWithin, lineage } from "../dom";
import { forget } from "../memo";
import { destinationOf } from "../nodes";
import { Stopped } from "../obstacle";
import { nameOf } from "../read/names";
import { isControl, roleOf } from "../read/roles";
import { rowHolds, rowMarks } from "../read/rows";
import type { Witness } from "./witness";

/** How far above an icon the page may redraw. */
const MAX_LEVELS = 3;
const MAX_ICON_PX = 64;

const hasText = (element: Element): boolean =>
  element instanceof HTMLElement && /[\p{L}\p{N}]/u.test(element.innerText);

/** Pages swap these under the pointer, and no click follows a press on an element that has gone. */
export function isIcon(hit: Element | null): boolean {
  if (!hit || hit.matches("input, textarea, select, canvas, iframe")) return false;
  if (hit instanceof SVGElement || hit instanceof HTMLImageElement) return true;
  return hit.clientWidth <= MAX_ICON_PX && hit.clientHeight <= MAX_ICON_PX && !hasText(hit);
}

/** An element as it was before the pointer came. */
export class Hovered {
  /** The pointer has come onto the element, and it was still the one that was aimed at. */
  entered = false;

  private readonly role: string;
  private readonly name: string;
  private readonly destination: string;
  private readonly marks: string[];
  private readonly address = location.href;
  private readonly around: Element[];
  /** What could come to be under the pointer by the element's merely going. */
  private readonly neighbours: Element[];
  /** The elements at the point, the topmost first. */
  readonly beneath: Element[];
  private readonly watching = new AbortController();

  constructor(
    readonly element: Element,
    readonly point: Point,
    witness: Witness,
    gesture: Gesture,
  ) {
    this.role = roleOf(element);
    this.name = nameOf(element, this.role || "clickable");
    this.destination = destinationOf(element);
    this.marks = rowMarks(element);
    this.around = lineage(element)
      .take(MAX_LEVELS + 1)
      .toArray();
    this.neighbours = this.around
      .flatMap((part) => [part.previousElementSibling ?? [], part.nextElementSibling ?? []].flat())
      .filter(isVisible);
    this.beneath = document.elementsFromPoint(point.x, point.y);
    // By now a style for :hover applies, which may show more of the row, but changes no node.
    const enter = ({ isTrusted }: Event): void => {
      forget();
      this.entered ||= isTrusted && (witness.mutations === 0 || rowHolds(element, this.marks));
      // That is all of a hover. What it opens may rename the element, cover it or take its place.
      if (this.entered && gesture === "move") witness.delivery = "delivered";
    };
    element.addEventListener("pointerover", enter, { capture: true, signal: this.watching.signal });
  }

  dismiss(): void {
    this.watching.abort();
  }

  /** Returns the element, or its stand-in under the pointer, if that still means the same. */
  successor(): Element {
    const { element, point } = this;
    const scope = this.around.findLast((part) => part.isConnected);
    const isStandIn = (other: Element): boolean =>
      this.entered &&
      scope !== undefined &&
      isWithin(other, scope) &&
      !this.beneath.includes(other) &&
      !this.neighbours.some((neighbour) => isWithin(other, neighbour));
    const stays = element.isConnected && isVisible(element);
    const candidates = stays ? [element] : lineage(elementAt(point.x, point.y)).filter(isStandIn).toArray();
    const found = candidates.find((candidate) => this.meansTheSame(candidate));
    if (found) return found;
    // A new image has no size until it has loaded.
    if (!stays) throw new Stopped("element_not_visible", "went away when the pointer came onto it");
    throw new Stopped("ref_not_found", "now stands for something else");
  }

  private meansTheSame(other: Element): boolean {
    const name = nameOf(other, this.role || "clickable");
    // A control's words are its meaning. A wrapper is named by all that it shows, and an icon's name may go into a tooltip.
    const mayGrow = !isControl(other) || !hasText(other);
    const named = name === this.name || (this.entered && mayGrow && (name.includes(this.name) || name === ""));
    return (
      named &&
      roleOf(other) === this.role &&
      destinationOf(other) === this.destination &&
      location.href === this.address &&
      rowHolds(other, this.marks)
    );
  }
}
