// Finds a point at which a pointer reaches an element, and nothing else.

import type { AimArgs, Aimed, Box, Gesture, Point, ThroughArgs } from "../../protocol.gen";
import { boxesOf, elementAt, isFrame, isRendered, isVisible, isWithin, lineage, visibleLabels } from "../dom";
import { ALL_OVER, pictureOf } from "../imagemap";
import { forget } from "../memo";
import { hasElement, itemOf, locate, numbering, pinOf } from "../nodes";
import { Stopped } from "../obstacle";
import { isChooser, surfaceOf } from "../read/choice";
import { listedItems } from "../read/items";
import { isControl, roleOf } from "../read/roles";
import { boxesOfText, runsIn } from "../read/runs";
import { isInBounds, sightWithin } from "../read/sight";
import { isDisabled } from "../read/states";
import { hasStayedPut } from "../stillness";
import { afterFrame, nextFrame } from "../waits";
import { describe } from "./describe";
import { heldDestination, holdDestination } from "./destination";
import { Hovered, isIcon } from "./hovered";
import { arm, type Expectation } from "./witness";

/** Where in a box to try, as fractions of its size. */
const SPOTS = [
  [0.5, 0.5],
  [0.2, 0.5],
  [0.8, 0.5],
  [0.5, 0.15],
  [0.5, 0.85],
  [0.05, 0.1],
  [0.95, 0.9],
] as const;
/** The later alignments get an element out from under a sticky header or footer. */
const ALIGNMENTS: ScrollLogicalPosition[] = ["center", "end", "start"];
const CLICKS = ["click", "auxclick", "contextmenu"];

const EVENTS: Record<Exclude<Gesture, "look" | "drop">, [first: string, ...rest: string[]]> = {
  press: ["pointerdown", "mousedown", "pointerup", "mouseup", "dblclick", ...CLICKS],
  move: ["pointermove", "mousemove"],
  wheel: ["wheel"],
};

function visiblePart(box: DOMRect): Box | undefined {
  const [x, y] = [Math.max(box.left, 0), Math.max(box.top, 0)];
  const [width, height] = [Math.min(box.right, innerWidth) - x, Math.min(box.bottom, innerHeight) - y];
  return width > 0 && height > 0 ? { x, y, width, height } : undefined;
}

/** A combobox that does not search, a slider or a tick keeps its input out of sight, and is used by the box around it. */
function frameOf(element: Element): Element[] {
  if (!(element instanceof HTMLInputElement)) return [];
  const box = element.getBoundingClientRect();
  const clipped = !isChooser(element) && visibleLabels(element).length === 0 && !isInBounds(box, sightWithin(element));
  const frame = (isChooser(element) ? box.width <= 1 : clipped) ? surfaceOf(element) : undefined;
  return frame ? [frame] : [];
}

/** What a person would point at to use an element: itself, its box, or its label. */
function surfacesOf(element: Element): Element[] {
  const own = isRendered(element) && boxesOf(element).length > 0 ? [element] : [];
  return [...frameOf(element), ...own, ...visibleLabels(element)];
}

/** Whether a press on a part of the target would be the part's own business. */
function isSeparate(part: Element, target: Element): boolean {
  const control = (part instanceof HTMLLabelElement && part.control) || part;
  if (listedItems.has(part)) return true;
  // The field inside a combobox is a part of it.
  return isControl(control) && control !== target && !(roleOf(target) === "combobox" && control.localName === "input");
}

/** In a drawing, a text is no child of its shape. It is drawn after it, in its group, and lets the pointer through. */
function isCaptionOf(text: Element, shape: Element): boolean {
  if (!(shape instanceof SVGGeometryElement) || !(text instanceof SVGElement) || text.textContent.trim() === "")
    return false;
  return (
    shape.parentNode instanceof SVGGElement &&
    shape.parentNode.contains(text) &&
    !isControl(shape) &&
    Boolean(shape.compareDocumentPosition(text) & Node.DOCUMENT_POSITION_FOLLOWING) &&
    getComputedStyle(text).pointerEvents === "none"
  );
}

/** Whether a press on hit is a press on the target, and not on another control inside it. */
function reaches(hit: Element | null, target: Element, gesture: Gesture): boolean {
  const surfaces = [target, ...frameOf(target), ...visibleLabels(target)];
  for (const element of lineage(hit)) {
    if (surfaces.includes(element)) return true;
    if (gesture === "press" && isSeparate(element, target)) break;
  }
  if (hit && isCaptionOf(target, hit)) return true;
  if (!hit || !isWithin(target, hit)) return false;
  // Some buttons let the pointer through their icon and their text, and some lists through their rows during a drag.
  return isControl(hit) || (gesture === "drop" && getComputedStyle(target).pointerEvents === "none");
}

/** Where the text or the point is that a target names, if it names one. */
function partBoxes(element: Element, args: AimArgs): DOMRect[] | undefined {
  const pin = pinOf(args, element)?.pin;
  if (pin && "x" in pin) {
    const { left, top } = element.getBoundingClientRect();
    return [new DOMRect(left + pin.x, top + pin.y, 0.01, 0.01)];
  }
  return pin && runsIn(element)(pin.text)[pin.nth]?.nodes.flatMap(boxesOfText);
}

function candidates(element: Element, args: AimArgs): Point[] {
  const { offsetX, offsetY } = args;
  if (offsetX !== undefined || offsetY !== undefined) {
    const { left, top, width, height } = element.getBoundingClientRect();
    return [{ x: left + (offsetX ?? width / 2), y: top + (offsetY ?? height / 2) }];
  }
  const inView = (all: DOMRect[]): Box[] => all.flatMap((box) => visiblePart(box) ?? []).slice(0, 5);
  const part = partBoxes(element, args);
  const boxes = part ? inView(part) : surfacesOf(element).flatMap((surface) => inView(boxesOf(surface)));
  const spots = element instanceof HTMLAreaElement ? [...SPOTS, ...ALL_OVER] : SPOTS;
  return boxes.flatMap((box) => spots.map(([x, y]) => ({ x: box.x + box.width * x, y: box.y + box.height * y })));
}

function covered(hit: Element | null): Stopped {
  if (!hit) return new Stopped("element_not_visible", "cannot be scrolled into view");
  const chain = lineage(hit).toArray();
  const floats = (element: Element): boolean => /fixed|sticky|absolute/.test(getComputedStyle(element).position);
  return new Stopped("element_covered", "is covered by", [itemOf(chain.find(isControl) ?? chain.find(floats) ?? hit)]);
}

/** Scrolls to a part of an element that is too large to be in view as a whole. */
function revealPart(element: Element, partBox: () => DOMRect | undefined): void {
  for (const scroller of lineage(element)) {
    const part = partBox();
    if (!part) return;
    const isPage = scroller === document.scrollingElement;
    const view = isPage ? new DOMRect(0, 0, innerWidth, innerHeight) : scroller.getBoundingClientRect();
    const left = part.left < view.left || part.left >= view.right ? part.left - view.left - view.width / 2 : 0;
    const top = part.top < view.top || part.bottom > view.bottom ? part.top - view.top - view.height / 2 : 0;
    if (left !== 0 || top !== 0) scroller.scrollBy({ left, top, behavior: "instant" });
  }
}

/** During a drag, a page may put a clear sheet under the pointer, to keep the cursor and the events for itself. */
function isShielded(destination: Element, { x, y }: Point): boolean {
  const isClear = (cover: Element): boolean =>
    !isWithin(destination, cover) &&
    !isWithin(cover, destination) &&
    !isFrame(cover) &&
    !isControl(cover) &&
    cover.textContent.trim() === "" &&
    getComputedStyle(cover).backgroundColor === "rgba(0, 0, 0, 0)";
  return reaches(document.elementsFromPoint(x, y).find((layer) => !isClear(layer)) ?? null, destination, "drop");
}

type HitTest = (x: number, y: number) => Element | null;

/** Repeats its last answer for the same point, so it serves until something is scrolled. A test is slow on a crowded page. */
function reusedHitTest(): HitTest {
  let last: (Point & { hit: Element | null }) | undefined;
  return (x, y) => {
    if (last?.x !== x || last.y !== y) last = { x, y, hit: elementAt(x, y) };
    return last.hit;
  };
}

function findPoint(element: Element, args: AimArgs, unscrolled: HitTest = elementAt): Point {
  const surface = pictureOf(element) ?? surfacesOf(element)[0];
  if (!surface) throw new Stopped("element_not_visible", "is not visible");
  const reachable = (hitAt: HitTest): Point | undefined =>
    candidates(element, args).find(
      ({ x, y }) =>
        args.gesture === "look" ||
        reaches(hitAt(x, y), element, args.gesture) ||
        (args.gesture === "drop" && args.again && isShielded(element, { x, y })),
    );
  // In a frame, only scrolling can tell whether the frame itself is in view. A point has just been seen.
  const isPoint = "x" in (pinOf(args, element)?.pin ?? {});
  let point = (window === top || isPoint) && args.gesture !== "look" ? reachable(unscrolled) : undefined;
  for (const block of ALIGNMENTS) {
    if (point) return point;
    surface.scrollIntoView({ block, inline: "nearest", behavior: "instant" });
    revealPart(element, () => partBoxes(element, args)?.[0]);
    point = reachable(elementAt);
  }
  if (point) return point;
  surface.scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" });
  const [spot] = candidates(element, args);
  throw covered(spot ? elementAt(spot.x, spot.y) : null);
}

function areaOf(element: Element): number {
  return boxesOf(element).reduce((sum, { width, height }) => sum + width * height, 0);
}

/** The control that leaves no room to press the element around it. Among several, none is chosen. */
function fillerOf(element: Element, args: AimArgs, hitAt: HitTest): Element | undefined {
  const fillers = new Set<Element>();
  for (const { x, y } of args.gesture === "press" ? candidates(element, args) : []) {
    const hit = hitAt(x, y);
    if (!isWithin(hit, element) || reaches(hit, element, "press")) return undefined;
    const path = lineage(hit).toArray();
    fillers.add(path.slice(0, path.indexOf(element)).findLast((part) => isSeparate(part, element)) ?? element);
  }
  const [filler] = fillers;
  if (!filler || (fillers.size === 1 && areaOf(filler) >= areaOf(element) / 2)) return filler;
  throw new Stopped("ambiguous_target", "has no spot to press but on a control inside it", [...fillers].map(itemOf));
}

/** A press on a mere wrapper is one on the control that fills it, and is judged as that. */
function findTarget(element: Element, args: AimArgs): [Element, Point] {
  if (args.gesture === "press" && isDisabled(element)) throw new Stopped("element_disabled", "is disabled");
  const hitAt = reusedHitTest();
  let filler = fillerOf(element, args, hitAt);
  try {
    if (!filler) return [element, findPoint(element, args, hitAt)];
  } catch (error) {
    filler = fillerOf(element, args, elementAt); // it is in view by now
    if (!filler) throw error;
  }
  const [outer, inner] = [element.getBoundingClientRect(), filler.getBoundingClientRect()];
  const shifted = (offset: number | undefined, by: number): number | undefined =>
    offset === undefined ? undefined : offset + by;
  return findTarget(filler, {
    ...args,
    offsetX: shifted(args.offsetX, outer.x - inner.x),
    offsetY: shifted(args.offsetY, outer.y - inner.y),
  });
}

/** For input by keys: a person could not type into a field behind a dialog either. */
export function checkUncovered(field: Element): void {
  try {
    findPoint(field, { gesture: "move" });
  } catch (error) {
    // A floating label or a drawn placeholder lies over many a field, and is a part of it.
    const [spot] = candidates(field, { gesture: "move" });
    const hit = spot ? elementAt(spot.x, spot.y) : null;
    const wrapper = lineage(field)
      .drop(1)
      .take(3)
      .find((ancestor) => isWithin(hit, ancestor));
    if (!wrapper || wrapper.getBoundingClientRect().height > 3 * Math.max(field.getBoundingClientRect().height, 30))
      throw error;
  }
}

function isAnimated(element: Element): boolean {
  return lineage(element).some((e) => e.getAnimations().some((animation) => animation.playState === "running"));
}

/** Fails if the element's middle moves from frame to frame. One that only pulses can be hit. */
async function awaitStill(element: Element): Promise<void> {
  const middle = (): Point => {
    const { x, y, width, height } = element.getBoundingClientRect();
    return { x: x + width / 2, y: y + height / 2 };
  };
  const before = middle();
  // An animation's clock may stand still for one frame.
  for (let frames = isAnimated(element) ? 3 : 1; frames > 0; frames--) {
    await nextFrame();
    forget();
    const { x, y } = middle();
    if (Math.hypot(x - before.x, y - before.y) > 0.1) throw new Stopped("element_moving", "keeps moving");
  }
}

function expectation(
  gesture: Gesture,
  isRight: (event: MouseEvent) => boolean,
  isClick?: (event: MouseEvent) => boolean,
): Expectation | undefined {
  if (gesture === "look" || gesture === "drop") return undefined;
  const [first, ...rest] = EVENTS[gesture];
  const clicks =
    gesture === "press" && isClick
      ? (event: Event) => CLICKS.includes(event.type) && isClick(event as MouseEvent)
      : undefined;
  return { first, rest, isRight: (event) => isRight(event as MouseEvent), isClick: clicks };
}

/** Input is addressed to the visual viewport, which differs where the page is pinched or scaled. */
function forInput({ x, y }: Point): Point {
  const view = window === top ? visualViewport : null;
  return { x: x - (view?.offsetLeft ?? 0), y: y - (view?.offsetTop ?? 0) };
}

/** The target of the last aim that pointer input was to follow. */
let hovered: Hovered | undefined;

function targetOf(args: AimArgs): Element {
  if (!args.again) return locate(args);
  if (args.gesture === "drop") return heldDestination().check();
  if (!hovered) throw new Stopped("ref_not_found", "belongs to a page that has gone");
  return hovered.successor();
}

export async function aim(args: AimArgs): Promise<Aimed> {
  if (!hasElement(args)) {
    arm(expectation(args.gesture, () => true));
    const box = { x: 0, y: 0, width: innerWidth, height: innerHeight };
    return { element: { url: location.href }, point: { x: innerWidth / 2, y: innerHeight / 2 }, box };
  }
  if (args.again) {
    await afterFrame(); // the page's turn to answer the pointer
    forget();
  }
  let [element, point] = findTarget(targetOf(args), args);
  if (!hasStayedPut(element) || isAnimated(element)) {
    await awaitStill(element);
    [element, point] = findTarget(targetOf(args), args);
  }

  const described = describe(element, args);
  const pinned = { document: numbering().document, node: described.node };
  const isRight = (event: MouseEvent): boolean => {
    try {
      const target = args.gesture === "wheel" && hovered?.entered ? element : locate(pinned);
      return reaches(elementAt(event.clientX, event.clientY), target, args.gesture);
    } catch {
      return false; // it has gone, or means something else now
    }
  };
  // Seen from the window, a closed shadow root hides what is inside it.
  const isClick = (event: MouseEvent): boolean => {
    const [innermost] = event.composedPath();
    return innermost instanceof Element && (element.getRootNode() !== document || reaches(innermost, element, "move"));
  };
  const witness = arm(expectation(args.gesture, isRight, isClick), element);
  hovered?.dismiss();
  hovered =
    args.gesture === "drop" || args.gesture === "look" ? undefined : new Hovered(element, point, witness, args.gesture);
  if (args.gesture === "drop" && args.again) heldDestination().watch(point);
  else if (args.gesture === "drop") holdDestination(element);
  const hit = args.gesture === "press" ? elementAt(point.x, point.y, hovered?.beneath[0]) : null;
  const whole = partBoxes(element, args)?.[0] ?? (surfacesOf(element)[0] ?? element).getBoundingClientRect();
  const box = visiblePart(whole) ?? { ...point, width: 0, height: 0 };
  return { element: described, point: forInput(point), box, overIcon: isIcon(hit) && !hit?.matches(":hover") };
}

/** How an element's own coordinates are scaled and turned on their way to the viewport. */
function distortion(element: Element): DOMMatrix {
  let matrix = new DOMMatrix().scale(element.currentCSSZoom);
  for (const ancestor of lineage(element)) {
    const { transform, rotate, scale } = getComputedStyle(ancestor);
    const turned = /^[-\d.e]+deg$/.test(rotate) ? `rotate(${rotate})` : "";
    const scaled = scale === "none" ? "" : `scale(${scale.split(" ").slice(0, 2).join(",")})`;
    const own = new DOMMatrix(`${turned} ${scaled} ${transform === "none" ? "" : transform}`.trim());
    matrix = new DOMMatrix([own.a, own.b, own.c, own.d, 0, 0]).multiply(matrix);
  }
  return matrix;
}

/** Carries a point from inside a frame element into this document. */
export function outOfFrame(frame: HTMLElement, inner: Point): Point {
  const style = getComputedStyle(frame);
  // A transform takes the middle of a box to the middle of its bounding box.
  const fromMiddle = distortion(frame).transformPoint({
    x: inner.x + frame.clientLeft + Number.parseFloat(style.paddingLeft) - frame.offsetWidth / 2,
    y: inner.y + frame.clientTop + Number.parseFloat(style.paddingTop) - frame.offsetHeight / 2,
  });
  const { left, top, width, height } = frame.getBoundingClientRect();
  return { x: left + width / 2 + fromMiddle.x, y: top + height / 2 + fromMiddle.y };
}

/** The reverse of [outOfFrame]. */
export function intoFrame(frame: HTMLElement, outer: Point): Point {
  const origin = outOfFrame(frame, { x: 0, y: 0 });
  const { x, y } = distortion(frame)
    .inverse()
    .transformPoint({ x: outer.x - origin.x, y: outer.y - origin.y });
  return { x, y };
}

export async function aimThrough(args: ThroughArgs): Promise<Point> {
  const frame = locate(args) as HTMLElement;
  if (!isVisible(frame)) throw new Stopped("element_not_visible", "is in a frame that is not visible");
  // Two frames, so that the browser also routes input by the new positions.
  await awaitStill(frame);
  await awaitStill(frame);
  const point = outOfFrame(frame, args.point);
  const hit = elementAt(point.x, point.y);
  if (hit !== frame && args.gesture !== "look") {
    if (!hit) frame.scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" });
    throw covered(hit);
  }
  // Input meant for the frame never shows here, so any press that does has gone astray.
  if (args.gesture === "press") arm(expectation("press", () => false));
  return forInput(point);
}
