// Whether an element that is no control by its markup answers a click all the same.

import { matches, parentOf, styleOf } from "../dom";
import { consult } from "../kept/watches";
import { listensTo } from "../listening";
import { remembered } from "../memo";
import { tidy } from "../text";
import { type Host, isActionIcon, isHighlighted, isItem, isOperated, listedItems, MAX_HOST_LEVELS } from "./items";
import { nameOf } from "./names";
import { isControl, roleOf } from "./roles";
import { isInBounds, isShown, sightWithin } from "./sight";
import type { Drawn } from "./tree";
import type { Visit } from "./visit";

const ANY_CONTROL = "a[href], button, input, select, textarea, iframe, [role], [tabindex]";
const MAX_UNSEEN = 3;

export function sizeOf(element: Element): number {
  const { width, height } = element.getBoundingClientRect();
  return width * height;
}

const isVast = remembered(
  (element: Element): boolean => matches(element, "html, body") || sizeOf(element) > 0.7 * innerWidth * innerHeight,
);

/** The host for an element's content. */
export function hostWithin(element: Element, hasCursor: boolean, outer: Host | undefined): Host | undefined {
  const hears = (hasCursor || listensTo(element, "click")) && !listensTo(element, "all");
  if (hears && !matches(element, "html, body")) return { element, levels: 1 };
  return outer && outer.levels < MAX_HOST_LEVELS ? { element: outer.element, levels: outer.levels + 1 } : undefined;
}

/** "item" is for one of several under a shared listener, and "own" for any other. */
export function clickabilityOf(visit: Visit): "own" | "item" | undefined {
  const { element, style, own, scope } = visit;
  if (scope.labelling) return undefined;
  const kind = hasOwnSign(visit) ? "own" : isListed(visit) ? "item" : undefined;
  return kind && !isVast(element) && !isSeparator(element) && isShown(element, style, own) ? kind : undefined;
}

function isListed({ element, role, outer, drawn }: Visit): boolean {
  const { host, control, listsChoices } = outer;
  if ((drawn.special || listsChoices) && isOperated(element, role)) return true;
  if (control && isControl(control)) return false;
  if (control && listedItems.has(control) && isActionIcon(element)) return true;
  const isNear = host && (host.levels <= 2 || !consult(host.element, () => isVast(host.element)) || isKeyed(element));
  if (host && isNear && isItem(element, role, host)) return true;
  return drawn.special && !control && isHighlighted(element, role);
}

/** A menu's listener is often on every child, also on the lines between its items. */
function isSeparator(element: Element): boolean {
  if (element.textContent.trim() !== "" || !Element.prototype.closest.call(element, "[role=menu]")) return false;
  const { width, height } = element.getBoundingClientRect();
  return width > 4 * height && !element.querySelector("img, svg");
}

/** Under a listener that serves a whole application, it takes more than a list's shape. */
function isKeyed(element: Element): boolean {
  return matches(element, "[tabindex], [aria-selected]");
}

function hasOwnSign({ drawn, element, style, scope, hasCursor }: Visit): boolean {
  const draggable = (drawn.special && element.getAttribute("draggable") === "true") || isHandle(drawn);
  if (hasCursor && letsPointerThrough(element, style)) return false;
  if (hasCursor || draggable) return true;
  if (!listensTo(element, "click")) return false;
  // The text of a control often passes the pointer on to it.
  if (scope.pointer && element.childElementCount === 0 && style.pointerEvents === "none") return false;
  // A listener around other controls is there for their sake, and one on a backdrop closes a dialog.
  return !holdsControl(element);
}

/** A tick or an arrow that is drawn over a field has the field's cursor, and leaves the click to it. */
function letsPointerThrough(element: Element, style: CSSStyleDeclaration): boolean {
  if (style.pointerEvents !== "none" || element.textContent.trim() !== "") return false;
  return Iterator.from(element.querySelectorAll("*")).every((part) => styleOf(part).pointerEvents === "none");
}

/** A control that is there only for screen readers leaves the click to the card around it. */
function holdsControl(element: Element): boolean {
  const isReachable = (control: Element): boolean =>
    !matches(control, "a, button") || isInBounds(control.getBoundingClientRect(), sightWithin(control));
  const first = element.querySelector(ANY_CONTROL);
  if (!first || isReachable(first)) return first !== null;
  const controls = element.querySelectorAll(ANY_CONTROL);
  return controls.length > MAX_UNSEEN || [...controls].some(isReachable);
}

/** An item that the cursor offers to move. A larger thing with that cursor, such as a map, holds controls of its own. */
function isHandle({ element, cursor, role }: Drawn): boolean {
  if (cursor !== "grab" && cursor !== "move") return false;
  const parent = parentOf(element);
  return (
    (role === "listitem" || element.querySelectorAll("*").length < 10) &&
    parent !== null &&
    styleOf(parent).cursor !== cursor
  );
}

/** Whether an element is only the inner workings of the control around it. */
export function isTwin(element: Element, role: string, control: Element): boolean {
  const fills = (): boolean => sizeOf(element) >= sizeOf(control) / 2;
  if (role === "button" || role === "link") {
    const name = nameOf(element, role);
    return (name === "" || (role === roleOf(control) && name === nameOf(control, role))) && fills();
  }
  const textOf = (part: Element): string => tidy(part instanceof HTMLElement ? part.innerText : part.textContent);
  const [text, all] = [textOf(element), textOf(control)];
  if (text !== "") return text === all;
  return isControl(control) ? all === "" || fills() : all === "" && fills();
}
