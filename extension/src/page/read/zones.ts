// Parts of a page that take the wheel or a drop, though not a click.

import { matches, parentOf } from "../dom";
import { listensTo } from "../listening";
import { elementsIn, kindOf } from "./tables";
import { type Drawn, MARKED_ZONES } from "./tree";

/** Less than this is a rounding error, or a shadow that sticks out. */
const MIN_SCROLL_PX = 8;
const MIN_SIDE_PX = 24;
const MAX_DRAGGED = 200;
const MOVED =
  "li:not([role]), [role=listitem], [role=treeitem], [draggable=true]:not([role]), [aria-roledescription=sortable]";
const CONTROLS = "a[href], button, input, select, textarea, [role], [tabindex]";
const NAMED_ZONE = /droppable|drop-?zone/i;

/** Says how far a box can still be scrolled each way, if it is one that scrolls. */
export function scrollRoom({ element, overflow, style, tag }: Drawn): string | undefined {
  if (overflow === "" || overflow === "visible" || tag === "body" || tag === "html") return undefined;
  const scripted = listensTo(element, "wheel");
  if (!scripted && !/auto|scroll/.test(overflow)) return undefined;
  const { clientWidth, clientHeight, scrollTop, scrollLeft, scrollWidth, scrollHeight } = element;
  if (Math.min(clientWidth, clientHeight) < MIN_SIDE_PX) return undefined;

  // In a reversed box, the offsets count down from zero.
  const room = (offset: number, all: number, reversed: boolean): [number, number] =>
    reversed ? [all + offset, -offset] : [offset, all - offset];
  let [up, down] = room(scrollTop, scrollHeight - clientHeight, style.flexDirection === "column-reverse");
  let [left, right] = room(scrollLeft, scrollWidth - clientWidth, style.direction === "rtl");
  // Long lines of code are printed whole.
  if (!/auto|scroll/.test(style.overflowX) || matches(element, "pre, :has(> pre)")) [left, right] = [0, 0];
  if (!/auto|scroll/.test(style.overflowY)) [up, down] = scripted ? scriptedRoom(element) : [0, 0];
  const ways = Object.entries({ up, down, left, right }).filter(([, pixels]) => pixels >= 1);
  if (Math.max(up + down, left + right) < MIN_SCROLL_PX) return undefined;
  return ways.map(([way, pixels]) => `${Math.round(pixels)} px ${way}`).join(", ");
}

/** A script scrolls by moving the box's content, or the content of a box that fills it. */
function scriptedRoom(element: Element): [number, number] {
  const box = element.getBoundingClientRect();
  const content = element.firstElementChild;
  if (!content) return [0, 0];
  const { top, bottom } = content.getBoundingClientRect();
  const hidden = content.scrollHeight - content.clientHeight - content.scrollTop;
  const inner = content.scrollTop > 0 || bottom - top <= box.height ? hidden : 0;
  return [Math.max(box.top - top, 0) + content.scrollTop, Math.max(bottom - box.bottom, 0) + inner];
}

/** The boxes that are like one that holds an item to drag. */
export function likeLists(root: Document): Set<Element> {
  const zones = new Set<Element>();
  const dragged = Iterator.from(
    root.querySelectorAll("[draggable=true]:not(a, img, [role]), [aria-roledescription=sortable]"),
  );
  // A handle in a toolbar moves what the toolbar is for.
  const items = dragged.take(MAX_DRAGGED).filter((item) => !matches(item, "[role=toolbar] *"));
  const lists = new Map(items.flatMap((item) => listOf(item)));
  for (const [kind, name] of lists) {
    const alike = [...root.getElementsByClassName(name)].filter((other) => kindOf(other) === kind);
    if (alike.length > 1 && alike.length <= MAX_DRAGGED) for (const zone of alike) zones.add(zone);
  }
  return zones;
}

function listOf(item: Element): [kind: string, name: string][] {
  const list = parentOf(item);
  const name = list?.classList[0];
  return list && name ? [[kindOf(list), name]] : [];
}

/** A framework hears drops at its root, so there a zone is known by its name, or by its like. */
function looksLikeZone(element: Element, alike: Set<Element>, isSpecial = true): boolean {
  const { className } = element;
  if (typeof className === "string" && NAMED_ZONE.test(className)) return true;
  return (isSpecial && matches(element, MARKED_ZONES)) || alike.has(element);
}

/**
 * An application takes drops all over: on its toolbars, its panes and the whole page. A zone is worth a ref where it
 * is a list of things to move, or is there for nothing else.
 */
export function isDropZone({ element, special }: Drawn, alike: Set<Element>): boolean {
  const takesDrops = (part: Element, isSpecial = true): boolean =>
    listensTo(part, "drop") || looksLikeZone(part, alike, isSpecial);
  if (!takesDrops(element, special) || matches(element, "form, [role=toolbar], [role=tablist], [role=menubar]"))
    return false;
  const { width, height } = element.getBoundingClientRect();
  if (Math.min(width, height) < MIN_SCROLL_PX || width * height > 0.5 * innerWidth * innerHeight) return false;
  const children = elementsIn(element);
  if (children.some((child) => matches(child, MOVED))) return true;
  if (children.some((child) => takesDrops(child))) return false;
  const controls = element.querySelectorAll(CONTROLS);
  const [only] = controls;
  // One with a sentence around its button is for uploads.
  const invites =
    only?.matches("a, button, input[type=file]") && element.textContent.trim() !== only.textContent.trim();
  return !only || (controls.length <= 2 && invites === true) || looksLikeZone(element, alike);
}
