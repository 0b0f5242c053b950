// The numbers behind refs. A number names one element with one meaning, and is never used again.

import type { Item, Locator, Point } from "../protocol.gen";
import { isVisible } from "./dom";
import { codeEditorAround } from "./editors";
import { withoutGuesses } from "./masking/guesses";
import { remembered } from "./memo";
import { Stopped } from "./obstacle";
import { nameOf } from "./read/names";
import { roleOf, TEXT_ENTRY } from "./read/roles";
import { rowContext, rowHolds, rowMarks, watchRow } from "./read/rows";
import { runsIn } from "./read/runs";
import { notePlace } from "./stillness";
import { clip } from "./text";

/** A text in an element: the nth that reads so. */
export interface TextPin {
  text: string;
  nth: number;
}

/** A part of an element. A point is given from its top left corner. */
export type Pin = TextPin | Point;

/** What an element meant when it got its number. */
interface Meaning {
  element: WeakRef<Element>;
  role: string;
  name: string;
  destination: string;
  /** The routes at which it got its number, and at which it was last seen. */
  firstRoute: number;
  lastRoute: number;
  /** The first texts of the control's row. */
  marks: string[];
  /** The number stands for this part of the element. */
  pin?: Pin;
}

const MAX_ADDRESS = 2000;
const MAX_CANDIDATES = 5;
const MAX_MEANINGS = 3;

let token = "";
let count = 0;
let meanings = new Map<number, Meaning>();
/** An element's latest numbers. A button that says "Copied" for a moment gets its old one back. */
let numbers = new WeakMap<Element, number[]>();
/** The same for parts of elements, which must not crowd those out. */
let pinNumbers = new WeakMap<Element, number[]>();
/** The addresses that the document has had. A route's number is its place here, from 1. */
let routes: { path: string; query: string }[] = [];
const cleanup = new FinalizationRegistry<[Map<number, Meaning>, number]>(([map, node]) => map.delete(node));

/** Starts a new document, in which no earlier number means anything. */
export function forgetNodes(): void {
  // Too short to be taken for a cookie, which would hold up every answer.
  token = Array.from(crypto.getRandomValues(new Uint32Array(2)), (part) => part.toString(36)).join("-");
  count = 0;
  meanings = new Map();
  numbers = new WeakMap();
  pinNumbers = new WeakMap();
  routes = [];
}

export function numbering(): { document: string; nodes: number; route: number } {
  return { document: token, nodes: count, route: currentRoute() };
}

/** The address of a link that leads somewhere by itself, which then says all about it. */
export const destinationOf = remembered((element: Element): string => {
  if (!(element instanceof HTMLAnchorElement || element instanceof HTMLAreaElement)) return "";
  return /^\s*(#?!?$|javascript:)/i.test(element.getAttribute("href") ?? "") ? "" : element.href;
});

/** The same, as it is printed. */
export function addressOf(element: Element): string | undefined {
  return clip(destinationOf(element), MAX_ADDRESS) || undefined;
}

function currentRoute(): number {
  const [path, query] = [location.pathname + (/^#[/!]/.test(location.hash) ? location.hash : ""), location.search];
  const last = routes.at(-1);
  return last?.path === path && last.query === query ? routes.length : routes.push({ path, query });
}

/** Asking for the address at every control would slow a capture. */
const routeOf = remembered((_: Document) => currentRoute());

/** An application can keep its Delete button and change the record, by changing only the URL. */
function isAtRoute(meaning: Meaning, route: number): boolean {
  const [then, now] = [routes[route - 1], routes[currentRoute() - 1]];
  // A search field is often mirrored in the query, and stays the same field.
  return then?.path === now?.path && (then?.query === now?.query || TEXT_ENTRY.has(meaning.role));
}

function stillMeans(meaning: Meaning, element: Element, role: string, name: string): boolean {
  if (meaning.pin && "text" in meaning.pin && !runsIn(element)(meaning.pin.text)[meaning.pin.nth]) return false;
  // An anchor without an address counts as a link once its listener has been found, which changes nothing about it.
  const isSame =
    meaning.role === "text" ||
    meaning.role === "point" ||
    (meaning.role === "clickable" && role === "link"
      ? meaning.name === nameOf(element, "clickable")
      : meaning.role === role && meaning.name === name);
  return isSame && meaning.destination === destinationOf(element) && rowHolds(element, meaning.marks);
}

function isSamePin(a: Pin | undefined, b: Pin | undefined): boolean {
  return a === b || JSON.stringify(a) === JSON.stringify(b);
}

/** Returns the element's number: a new one if it has none, or if its meaning has changed. */
export function numberOf(element: Element, role: string, name: string, box?: DOMRect, pin?: Pin): number {
  notePlace(element, box);
  const book = pin ? pinNumbers : numbers;
  const [known, route] = [book.get(element) ?? [], routeOf(document)];
  for (const number of known) {
    const meaning = meanings.get(number);
    if (!meaning || !isSamePin(meaning.pin, pin) || !stillMeans(meaning, element, role, name)) continue;
    meaning.lastRoute = route;
    watchRow(element, meaning.marks);
    return number;
  }
  const destination = destinationOf(element);
  const marks = destination ? [] : rowMarks(element);
  watchRow(element, marks);
  const meaning = { element: new WeakRef(element), role, name, destination, marks, pin };
  meanings.set(++count, { ...meaning, firstRoute: route, lastRoute: route });
  book.set(element, [count, ...known.slice(0, MAX_MEANINGS - 1)]);
  cleanup.register(element, [meanings, count]);
  return count;
}

/** The roles under which elements without one were last printed. */
const casts = new WeakMap<Element, string>();

/** Gives an element without a role the one that it is printed with. */
export function cast(element: Element, role: string): string {
  if (role === "clickable") casts.delete(element);
  else casts.set(element, role);
  return role;
}

function identify(element: Element): { role: string; name: string } {
  const role = roleOf(element) || (casts.get(element) ?? "clickable");
  return { role, name: nameOf(element, role) };
}

/** Numbers and names any element, for a message or a result. */
export function itemOf(element: Element): Item {
  const { role, name } = identify(element);
  const node = numberOf(element, role, name);
  return { node, role, name, context: destinationOf(element) ? undefined : rowContext(element) };
}

/** Numbers a text in an element. */
export function pinnedText(element: Element, pin: TextPin, name: string): Item {
  return { node: numberOf(element, "text", name, undefined, pin), role: "text", name, context: rowContext(element) };
}

/** Numbers a point in an element. A large one is named by all that it shows, which says nothing of the point. */
export function pinnedPoint(element: Element, pin: Point, isNamed: boolean): Item {
  const { role, name } = isNamed ? identify(element) : { role: "point", name: "" };
  return { node: numberOf(element, role, name, undefined, pin), role, name };
}

/** If a locator names a part of this element: which, and how it is called. */
export function pinOf(locator: Locator, element: Element): { pin: Pin; item: Item } | undefined {
  const meaning = meanings.get(locator.node ?? 0);
  if (!meaning?.pin || meaning.element.deref() !== element) return undefined;
  return { pin: meaning.pin, item: { node: locator.node, role: meaning.role, name: meaning.name } };
}

export function hasElement(locator: Locator): boolean {
  return Boolean(locator.node || locator.selector);
}

/** Returns the one element that a locator names, or refuses. */
export function locate(locator: Locator): Element {
  if (locator.selector) return select(locator.selector);
  if (locator.document !== token) throw new Stopped("ref_not_found", "belongs to a page that has gone");
  const meaning = meanings.get(locator.node ?? 0);
  const element = meaning?.element.deref();
  if (!meaning || !element?.isConnected) throw new Stopped("ref_not_found", "is no longer on the page");
  const { role, name } = identify(element);
  if (!stillMeans(meaning, element, role, name))
    throw new Stopped("ref_not_found", "now stands for something else", [itemOf(element)]);
  const seenAt = locator.shownRoute ? [meaning.firstRoute, locator.shownRoute] : [meaning.lastRoute];
  if (!meaning.destination && !seenAt.some((route) => isAtRoute(meaning, route)))
    throw new Stopped("ref_not_found", "was seen at another address than the page has now");
  return element;
}

export function matching(selector: string): Element[] {
  try {
    const all = [...document.querySelectorAll(withoutGuesses(selector))];
    return [...new Set(all.map((element) => codeEditorAround(element) ?? element))];
  } catch {
    throw new Stopped("invalid_selector", "is not a ref, a role with a quoted name, or a valid CSS selector");
  }
}

function select(selector: string): Element {
  const all = matching(selector);
  const [first] = all;
  if (!first) throw new Stopped("selector_not_found", "matches nothing");
  if (all.length === 1) return first;
  const shown = all.slice(0, 200).filter(isVisible);
  throw new Stopped(
    "ambiguous_target",
    `matches ${all.length} elements`,
    (shown.length > 0 ? shown : all).slice(0, MAX_CANDIDATES).map(itemOf),
  );
}
