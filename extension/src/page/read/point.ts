// Finds what lies at a point of a picture.

import type { Box, Picture, Point, PointArgs, Pointed } from "../../protocol.gen";
import { intoFrame } from "../act/aim";
import { elementAt, isFrame, lineage, parentOf, styleOf } from "../dom";
import { itemOf, numbering, pinnedPoint } from "../nodes";
import { Stopped } from "../obstacle";
import { tidy } from "../text";
import { isControl } from "./roles";
import { rowMarks, rowOf } from "./rows";
import { boxesOfText, seenTextsIn } from "./runs";

/** How far around the point a large element must look as it did. */
const REACH_PX = 24;
const SMALL = { width: 600, height: 120 };

/** The address at each picture, and the first picture at which each element was there. */
const addresses: string[] = [];
const firstPictures = new WeakMap<Element, number>();

export function notePicture(): Picture {
  const number = addresses.push(location.href) - 1;
  for (const element of document.querySelectorAll("*"))
    if (!firstPictures.has(element)) firstPictures.set(element, number);
  return {
    document: numbering().document,
    number,
    view: { x: scrollX, y: scrollY, width: innerWidth, height: innerHeight },
  };
}

const stale = (why: string): Stopped => new Stopped("visual_capture_stale", `is out of date: ${why}`);

function carried(point: Point, { document: token, number, view }: Picture, follow = false): Point {
  if (token !== numbering().document || addresses[number] !== location.href) throw stale("the tab shows another page");
  if (view.width !== innerWidth || view.height !== innerHeight) throw stale("the window has another size");
  const now = (): Point => ({ x: point.x + view.x - scrollX, y: point.y + view.y - scrollY });
  const { x, y } = now();
  if (!follow && (x !== point.x || y !== point.y)) throw stale("the page has scrolled");
  if (follow && !document.elementFromPoint(x, y)) {
    const left = x < 0 || x >= innerWidth ? Math.round(x - innerWidth / 2) : 0;
    scrollBy({ left, top: Math.round(y - innerHeight / 2), behavior: "instant" });
  }
  return now();
}

function isSmall(element: Element): boolean {
  const { width, height } = element.getBoundingClientRect();
  return width <= SMALL.width && height <= SMALL.height;
}

/** A press on an icon is one on the thing that it is the icon of, whose words the person may be asked about. */
function subjectOf(hit: Element): Element {
  const startsPointer = (element: Element): boolean => {
    const parent = parentOf(element);
    return (
      styleOf(element).cursor === "pointer" && (!parent || styleOf(parent).cursor !== "pointer") && isSmall(element)
    );
  };
  return lineage(hit).find(isControl) ?? lineage(hit).find(startsPointer) ?? hit;
}

function tellingBoxes(subject: Element, { x, y }: Point): Box[] {
  const around = { x: x - REACH_PX, y: y - REACH_PX, width: 2 * REACH_PX, height: 2 * REACH_PX };
  const [row, marks] = [rowOf(subject), rowMarks(subject).map((mark) => mark.replace(/…$/, ""))];
  const texts = row ? seenTextsIn(row).filter((text) => marks.some((mark) => tidy(text.data).startsWith(mark))) : [];
  const boxes = [isSmall(subject) ? subject.getBoundingClientRect() : around, ...texts.flatMap(boxesOfText)];
  return boxes.map((box) => ({ x: box.x, y: box.y, width: box.width, height: box.height }));
}

export function pointAt({ point: given, picture, follow }: PointArgs): Pointed {
  const point = picture ? carried(given, picture, follow) : given;
  const hit = elementAt(point.x, point.y);
  if (!hit) throw new Stopped("element_not_visible", "lies on a scroll bar, or outside the page");
  const inDocument = lineage(hit).find((element) => element.getRootNode() === document) ?? hit;
  if (picture && (firstPictures.get(inDocument) ?? Number.POSITIVE_INFINITY) > picture.number)
    throw stale("something new lies there");
  if (isFrame(hit)) return { item: itemOf(hit), point, inner: intoFrame(hit as HTMLElement, point), telling: [] };
  const subject = subjectOf(hit);
  const { left, top } = subject.getBoundingClientRect();
  const item = pinnedPoint(subject, { x: point.x - left, y: point.y - top }, isControl(subject) || isSmall(subject));
  return { item, point, telling: tellingBoxes(subject, point) };
}
