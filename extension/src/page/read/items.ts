// The items of a list that one listener, or one pointer cursor, serves for all of them.

import { PAST_CUT } from "../cuts";
import { childrenOf, matches, parentOf, styleOf } from "../dom";
import { consult } from "../kept/watches";
import { listensTo } from "../listening";
import { remembered } from "../memo";
import { guessOf } from "./guess";
import { isControl, roleOf } from "./roles";
import { seenText, UNDRAWN } from "./seen";
import { Styled } from "./sheets";
import { isInline } from "./sight";
import { elementsIn, kindOf } from "./tables";

/** The nearest element that hears the pointer, and how far above it is. */
export interface Host {
  element: Element;
  levels: number;
}

/** The elements that were printed as items under a shared listener. */
export const listedItems = new WeakSet<Element>();

export const MAX_HOST_LEVELS = 6;
/** A taller box among its like is a pane, unless it is marked as a list's item. */
const MAX_ITEM_PX = 200;
const MIN_TILE_PX = 12;
const MAX_ICON_PX = 40;
/** So many like children are a list, whatever else stands among them. */
const MANY = 5;
const MAX_NODES = 50;
const MAX_LINES = 300;
const PROSE = "p, h1, h2, h3, h4, h5, h6, pre, code, dt, dd, label, legend, thead, tbody, tfoot, th, svg *";
/** An author who gives an element one of these means it to be used. */
const OPERATED = "[tabindex]:is([aria-haspopup], [aria-expanded], [aria-selected], [aria-checked], [aria-pressed])";
export const KEYED = "[data-id], [data-key], [data-value], [data-index], [data-date], [data-name], [data-path]";
const ACTIONS = /\b(trash|delete|remove|close|edit|pencil|star|more|copy|download|add|plus|minus)\b/i;
const CHOICES = "[role=menu], [role=menubar], [role=listbox], [role=tablist], [role=tree]";

/** Whether an element's own attributes say that it can be operated, though it has no such role. */
export function isOperated(element: Element, role: string): boolean {
  if (role !== "" && role !== "listitem") return false;
  const list = parentOf(element);
  return matches(element, OPERATED) || (list !== null && matches(list, CHOICES) && hasOwnText(element));
}

/** Whether an element shows something that is no part of a control in it. */
function hasOwnText(element: Element): boolean {
  const pending = childrenOf(element, MAX_NODES);
  for (let seen = 0; pending.length > 0 && seen < MAX_NODES; seen++) {
    const node = pending.shift();
    if (node instanceof Text && /[\p{L}\p{N}]/u.test(node.data)) return true;
    if (!(node instanceof HTMLElement) || node instanceof HTMLFormElement || UNDRAWN.has(node.localName)) continue;
    if (node.localName === "img") return true;
    if (!isControl(node) && !node.matches("label, ul, ol")) pending.push(...childrenOf(node, MAX_NODES));
  }
  return false;
}

const textLength = remembered((element: Element): number => element.textContent.replace(/\s/g, "").length);

/** It stops at the first text, since the element may hold most of the page. */
function isBlank(element: Element): boolean {
  const texts = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) if (/\S/.test((texts.currentNode as Text).data)) return false;
  return true;
}

const hasData = (element: Element): boolean => element.getAttributeNames().some((name) => /^data-(?!v-)/.test(name));

function isStacked([first, second]: Element[]): boolean {
  return !first || !second || second.getBoundingClientRect().top >= first.getBoundingClientRect().bottom - 1;
}

const isNumber = (element: Element): boolean => /^\d{1,2}$/.test(element.textContent.trim());

/** Inline elements are words of a text, unless each is set off as a box or by its cursor, and nothing else stands among them. */
function areChips(alike: Element[], list: Element): boolean {
  const isSetOff = (chip: Element): boolean => {
    const { paddingLeft, borderLeftWidth, cursor } = styleOf(chip);
    return (
      paddingLeft !== "0px" || borderLeftWidth !== "0px" || (cursor === "pointer" && styleOf(list).cursor !== cursor)
    );
  };
  return alike.reduce((sum, chip) => sum + textLength(chip), 0) === textLength(list) && alike.every(isSetOff);
}

/** The children that look alike, if they are most of what an element holds. The parts of a card differ in their type. */
const likeChildren = remembered((list: Element): Set<Element> => {
  const children = elementsIn(list).filter((child) => !matches(child, PROSE) && !isBlank(child));
  const looksOf = (child: Element): string => {
    const { fontSize, fontWeight, color } = styleOf(child);
    return kindOf(child) + fontSize + (child.classList.length > 0 || hasData(child) ? "" : fontWeight + color);
  };
  const [alike = []] = [...Map.groupBy(children, looksOf).values()].sort((a, b) => b.length - a.length);
  const [first] = alike;
  if (!first || (alike.length < 0.75 * children.length && alike.length < MANY)) return new Set();
  const keyed = alike.every(hasData);
  const isText = isInline(styleOf(first).display) && !keyed && !alike.every(isNumber) && !areChips(alike, list);
  const oneIsChosen = alike.some((child) => child.classList.length !== first.classList.length);
  const least = keyed || oneIsChosen || (first.classList.length > 0 && isStacked(alike)) ? 2 : 3;
  if (isText || alike.length < least) return new Set();
  // The chosen item often has a class of its own.
  const isKin = (child: Element): boolean =>
    first.classList.length === 0 || [...child.classList].some((name) => first.classList.contains(name));
  return new Set(children.filter((child) => child.localName === first.localName && isKin(child)));
});

/** Days, or the numbers of pages. */
const isNumbered = remembered((list: Element): boolean => {
  const alike = [...likeChildren(list)];
  return alike.length >= 3 && alike.every(isNumber);
});

/** Stars, swatches or thumbnails, with nothing else among them. Smaller parts are the strokes of one icon. */
const isGallery = remembered((list: Element): boolean => {
  const children = elementsIn(list);
  const isTile = (child: Element): boolean => {
    const { width, height } = child.getBoundingClientRect();
    return kindOf(child) === kindOf(children[0] ?? child) && Math.min(width, height) >= MIN_TILE_PX;
  };
  return children.length >= 3 && isBlank(list) && !(list instanceof SVGElement) && children.every(isTile);
});

/** The cells of a month or of a keypad are used one by one, and those of other tables by the row. */
const isPad = remembered((body: Element): boolean => {
  const cells = Iterator.from(body.querySelectorAll("td, [role=gridcell], [role=cell]")).take(MAX_NODES).toArray();
  return cells.length >= 9 && cells.every((cell) => textLength(cell) <= 3);
});

/** One of a run of cards or rows, each with its own listener, is a single thing however it is divided. */
function isRepeated(host: Element): boolean {
  const isLike = (other: Element | null): boolean => other !== null && kindOf(other) === kindOf(host);
  return consult(parentOf(host), () => isLike(host.previousElementSibling) || isLike(host.nextElementSibling));
}

const isAmongLike = (element: Element, list: Element): boolean => consult(list, () => likeChildren(list).has(element));

/** Whether an element is one of several things that its host tells apart by where the pointer is. */
export function isItem(element: Element, role: string, host: Host): boolean {
  const parent = parentOf(element);
  if (element instanceof SVGGeometryElement) return matches(element, "[aria-label], :has(> title)");
  if (!parent || matches(element, PROSE)) return false;
  if (host.element === parent && consult(parent, () => isGallery(parent)))
    return !isRepeated(parent) || listensTo(parent, "click");
  const isCell = role === "cell" || role === "gridcell";
  const list = (isCell && parentOf(parent)) || parent;
  if (isCell || role === "row") {
    if (consult(list, () => isPad(list)) !== isCell || (isCell && host.element === parent)) return false;
  } else if (role !== "listitem") {
    if ((role !== "" && role !== "article") || !isAmongLike(element, list)) return false;
    if (consult(list, () => isNumbered(list))) return true;
    if (isNumbered(element) || element.getBoundingClientRect().height > MAX_ITEM_PX) return false;
    if (host.element !== list && element.querySelector("a[href], button, [role=button]")) return false;
    const isPart = isRepeated(host.element) && !hasData(element);
    if (
      isPart &&
      (element.classList.length === 0 || !consult(list, () => isStacked(likeChildren(list).values().take(2).toArray())))
    )
      return false;
  }
  const isBranch = role === "listitem" && listedItems.has(parentOf(list) ?? list);
  const fills =
    isBranch ||
    host.element === list ||
    consult(host.element, () => textLength(list) >= 0.6 * textLength(host.element));
  const { cursor, userSelect } = styleOf(element);
  // Text that cannot be selected, or that keeps the arrow, is there to be pressed.
  const handled = role !== "" && cursor !== "pointer" && (userSelect === "none" || cursor === "default");
  if (!fills && !handled && !isCell && !element.hasAttribute("tabindex")) return false;
  if (role === "row" && element.querySelector("td, [role=cell], [role=gridcell]") === null) return false;
  return hasOwnText(element);
}

/** An icon in an item that names an action is told apart from the item by the same listener. */
export function isActionIcon(element: Element): boolean {
  if (element.childElementCount > 0 && element.localName !== "svg") return false;
  if (!isBlank(element) || element.parentElement instanceof SVGElement) return false;
  const { width, height } = element.getBoundingClientRect();
  return Math.max(width, height) <= MAX_ICON_PX && ACTIONS.test(guessOf(element) ?? "");
}

/** Under a listener on the whole page: a record's key, and a style that answers the pointer. */
export function isHighlighted(element: Element, role: string): boolean {
  if ((role !== "" && role !== "listitem" && role !== "row") || !matches(element, KEYED)) return false;
  if (!highlightedIn(element.getRootNode()).has(element) || element.querySelector("a[href]")) return false;
  return hasOwnText(element) && (role !== "" || isAmongLike(element, parentOf(element) ?? element));
}

const highlightedIn = remembered((root: Node) => new Styled(root, "highlighted"));

const linesOf = remembered((item: Element): string[] => seenText(item, MAX_LINES + PAST_CUT).split("\n"));

/** How many items of a list begin with each line. */
const firstLinesIn = remembered((list: Element) => {
  const items = elementsIn(list).filter((item) => roleOf(item) === "listitem");
  return Map.groupBy(items, (item) => linesOf(item)[0]);
});

/** An item goes by its first line, so that an age or a count after that may change. With namesakes it goes by all. */
export function titleOf(item: Element): string {
  const [lines, list] = [linesOf(item), parentOf(item)];
  const [first = ""] = lines;
  const isEnough =
    lines.length === 1 ||
    (/\p{L}/u.test(first) && list && consult(list, () => firstLinesIn(list).get(first)?.length === 1));
  return isEnough ? first : lines.join(" ");
}
