// Finds the elements in view that are likely to open a menu under the pointer.

import type { Item } from "../../protocol.gen";
import { PAST_CUT } from "../cuts";
import { childrenOf, elementAt, isWithin, lineage } from "../dom";
import { listensTo } from "../listening";
import { itemOf } from "../nodes";
import { clip, tidy } from "../text";
import { MAX_LABEL } from "./names";
import { concealedActions } from "./revealed";
import { isControl } from "./roles";
import { seenText, UNDRAWN } from "./seen";

const MENU_ITEMS = "a[href], button, [role=menuitem], [role=button], [role=option]";
const MAX_ELEMENTS = 20_000;
/** A larger element is a part of the page, not a menu's title. */
const MAX_HEIGHT = 120;

function isConcealed(element: Element): boolean {
  const { display, visibility, opacity, overflowY } = getComputedStyle(element);
  const folded = overflowY === "hidden" && element.clientHeight === 0;
  return display === "none" || visibility !== "visible" || opacity === "0" || folded;
}

function isUnderPointer(element: Element): boolean {
  const { x, y, width, height } = element.getBoundingClientRect();
  return width > 0 && height <= MAX_HEIGHT && isWithin(elementAt(x + width / 2, y + height / 2), element);
}

/** What opens a hidden menu: the control before it, or else the element around both. */
function titleOf(menu: Element, parent: Element): Element {
  const before = menu.previousElementSibling;
  const only = parent.querySelector(MENU_ITEMS);
  if (before && isControl(before)) return before;
  return only && before?.contains(only) ? only : parent;
}

export function hoverTitles(): Item[] {
  const titles = new Set<Element>();
  const pending = document.body ? [document.body as Element] : [];
  for (let visited = 0; pending.length > 0 && visited < MAX_ELEMENTS; visited++) {
    const element = pending.pop() as Element;
    const declared = (element.getAttribute("aria-haspopup") ?? "false") !== "false";
    if ((declared && element.ariaExpanded !== "true") || listensTo(element, "hover")) titles.add(element);
    const shown: Element[] = [];
    for (const child of childrenOf(element)) {
      if (!(child instanceof Element) || UNDRAWN.has(child.localName)) continue;
      if (!isConcealed(child)) shown.push(child);
      else if (child.querySelector(MENU_ITEMS) && !titles.has(element)) titles.add(titleOf(child, element));
    }
    for (const child of shown.reverse()) pending.push(child);
  }
  const holders = new Set([...titles].flatMap((title) => lineage(title).take(2).toArray()));
  for (const host of concealedActions().keys()) {
    const first = host.querySelector(MENU_ITEMS);
    if (!holders.has(host)) titles.add(first && isUnderPointer(first) ? first : host);
  }
  // The text is for finding the line of a title that is no control.
  const described = (title: Element): Item => ({
    ...itemOf(title),
    value: clip(tidy(seenText(title, MAX_LABEL + PAST_CUT)), MAX_LABEL),
  });
  return [...titles].filter(isUnderPointer).map(described);
}
