// Finds an overlay that blocks the page, whether or not it calls itself a dialog.

import { childrenOf, elementAt, isWithin, lineage, matches, parentOf } from "../dom";
import { isControl } from "./roles";

export interface Overlay {
  backdrop: Element;
  /** What lies on top, in document order: the dialog, and any menu or toast above it. */
  roots: Element[];
  /** The part of the viewport that the overlay's content takes, in percent. */
  cover: number;
  behind: number;
}

const SAMPLES = [0.03, 0.5, 0.97];
const FULL = 0.9;
const SURELY_COVERED = 20;
const MAX_PROBES = 400;
const POPUPS = "dialog, [aria-modal=true], [role=dialog], [role=alertdialog]";

function share(element: Element): number {
  const { left, right, top, bottom } = element.getBoundingClientRect();
  const width = Math.min(right, innerWidth) - Math.max(left, 0);
  const height = Math.min(bottom, innerHeight) - Math.max(top, 0);
  return width > 0 && height > 0 ? (width * height) / (innerWidth * innerHeight) : 0;
}

function floats(element: Element): boolean {
  const { position } = getComputedStyle(element);
  return position === "fixed" || position === "absolute";
}

/** A modal dialog element, or a floating box that fills the viewport, with only floating things above it. */
function findBackdrop(): Element | undefined {
  const [width, height] = [document.documentElement.clientWidth || innerWidth, innerHeight - 20];
  let backdrop: Element | undefined;
  for (const [x, y] of SAMPLES.flatMap((x) => SAMPLES.map((y) => [x * width, y * height] as const))) {
    const layers = lineage(elementAt(x, y)).filter(floats).toArray();
    if (layers.length === 0) return undefined;
    backdrop ??= layers.find((layer) => matches(layer, "dialog:modal") || share(layer) >= FULL);
  }
  return backdrop;
}

/** A dialog or a menu need not float itself: one box may float for it and for its backdrop. */
function isLayer(element: Element, aroundBackdrop: Set<Element>): boolean {
  if (floats(element) || matches(element, POPUPS)) return true;
  const holder = parentOf(element);
  if (!holder || !aroundBackdrop.has(holder) || !floats(holder)) return false;
  return (
    share(holder) < FULL ||
    (getComputedStyle(holder).position === "fixed" && holder.childElementCount <= 3 && holder !== document.body)
  );
}

function isOnTop(element: Element): boolean {
  const { left, right, top, bottom } = element.getBoundingClientRect();
  const x = (Math.max(left, 0) + Math.min(right, innerWidth)) / 2;
  const y = (Math.max(top, 0) + Math.min(bottom, innerHeight)) / 2;
  return share(element) > 0 && isWithin(elementAt(x, y), element);
}

function hasOwnContent(element: Element, children: Node[]): boolean {
  return isControl(element) || children.some((child) => child instanceof Text && child.data.trim() !== "");
}

/** An earlier one may be given if nothing has changed outside it. */
export function findOverlay(maxElements: number, earlier?: Overlay): Overlay | undefined {
  const backdrop = findBackdrop();
  if (!backdrop || !document.body) return undefined;
  if (earlier?.backdrop === backdrop && earlier.roots.every((root) => root === backdrop || isOnTop(root)))
    return { ...earlier, cover: coverOf(earlier.roots) };
  const around = new Set(lineage(backdrop));
  const overlay: Overlay = { backdrop, roots: [], cover: 0, behind: 0 };
  let covered = 0;
  let probes = 0;
  let visited = 0;
  for (const pending: Element[] = [document.body]; pending.length > 0; ) {
    const element = pending.pop() as Element;
    if (getComputedStyle(element).display === "none") continue;
    if (element === backdrop || (!around.has(element) && isLayer(element, around) && isOnTop(element))) {
      overlay.roots.push(element);
      continue;
    }
    const children = childrenOf(element);
    if (hasOwnContent(element, children)) {
      overlay.behind++;
      if (!around.has(element) && share(element) > 0 && probes++ < MAX_PROBES) {
        if (!isOnTop(element)) covered++;
        else if (covered < SURELY_COVERED)
          return undefined; // the box is a background
        else {
          overlay.roots.push(element); // raised above the backdrop, so it can be used
          overlay.behind--;
          continue;
        }
      }
    }
    // On a huge page, only what stands beside the backdrop's ancestors is still looked at.
    if (++visited > maxElements && !around.has(element)) continue;
    for (const child of children.reverse()) if (child instanceof Element) pending.push(child);
  }
  // An application whose whole layout floats covers nothing.
  if (covered === 0 && !matches(backdrop, "dialog:modal")) return undefined;
  return { ...overlay, cover: coverOf(overlay.roots) };
}

function coverOf(roots: Element[]): number {
  const boxes = roots.flatMap((root) =>
    share(root) >= FULL && root.firstElementChild ? [...root.querySelectorAll(":scope > *")] : [root],
  );
  const panels = boxes.map(share).filter((part) => part < FULL);
  return Math.ceil(100 * (panels.reduce((a, b) => Math.max(a, b), 0) || 1));
}
