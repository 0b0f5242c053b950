// The tree as it is drawn: shadow roots in place of their hosts' children, and slots filled.

import { pictureOf, shapeOf } from "./imagemap";
import { dependOn, dependOnId } from "./kept/watches";
import { remembered } from "./memo";

const SHADOW_HOSTS = new Set(
  "article aside blockquote body div footer h1 h2 h3 h4 h5 h6 header main nav p section span".split(" "),
);

const anyShadowRoot: ((host: HTMLElement) => ShadowRoot | null) | undefined =
  globalThis.chrome?.dom?.openOrClosedShadowRoot;

/** A form's fields hide its own members of the same name. A getter is also quicker than a look-up on nodes of many kinds. */
function getter<Owner, Name extends keyof Owner>(prototype: Owner, name: Name): (owner: Owner) => Owner[Name] {
  const { get } = Object.getOwnPropertyDescriptor(prototype, name) as { get: () => Owner[Name] };
  return Function.prototype.call.bind(get);
}

export const tagOf = getter(Element.prototype, "localName");
export const typeOf = getter(Node.prototype, "nodeType");
export const textIn = getter(Node.prototype, "textContent");
export const countChildren = getter(Element.prototype, "childElementCount");
export const openRootOf = getter(Element.prototype, "shadowRoot");
export const firstElementIn = getter(Element.prototype, "firstElementChild");
export const elementAfter = getter(Element.prototype, "nextElementSibling");
const firstChildOf = getter(Node.prototype, "firstChild");
const nextSiblingOf = getter(Node.prototype, "nextSibling");
const parentNodeOf = getter(Node.prototype, "parentNode");

const styles = new WeakMap<Element, CSSStyleDeclaration>();

/** A computed style is live, and a new one for each element at each capture keeps the garbage collector busy. */
export function styleOf(element: Element): CSSStyleDeclaration {
  let style = styles.get(element);
  if (!style) {
    style = getComputedStyle(element);
    styles.set(element, style);
  }
  return style;
}

export const mayHost = (tag: string): boolean => SHADOW_HOSTS.has(tag) || tag.includes("-");

export function shadowOf(element: Element, tag = tagOf(element)): ShadowRoot | null {
  return mayHost(tag) ? openOrClosedRoot(element) : null;
}

const shadowRoots = new Set<ShadowRoot>();

const openOrClosedRoot = remembered((host: Element) => {
  const root = anyShadowRoot !== undefined && host instanceof HTMLElement ? anyShadowRoot(host) : host.shadowRoot;
  if (root) shadowRoots.add(root);
  return root;
});

/** The shadow roots in the document that have been asked for so far. */
export function knownShadowRoots(): ShadowRoot[] {
  for (const root of shadowRoots) if (!root.isConnected) shadowRoots.delete(root);
  return [...shadowRoots];
}

export function childrenOf(element: Element, most = Number.POSITIVE_INFINITY): Node[] {
  const tag = tagOf(element);
  if (tag === "slot" && element instanceof HTMLSlotElement) {
    const assigned = element.assignedNodes();
    if (assigned.length > 0) return assigned.slice(0, most);
  }
  const children: Node[] = [];
  let child = firstChildOf(shadowOf(element, tag) ?? element);
  for (; child && children.length < most; child = nextSiblingOf(child)) children.push(child);
  return children;
}

/** The slot of each child of a host. assignedSlot is null for a closed root, so ask the slots. */
const slotsIn = remembered((host: Element): Map<Node, Element> | undefined => {
  const slots = shadowOf(host)?.querySelectorAll("slot");
  return slots && new Map([...slots].flatMap((slot) => slot.assignedNodes().map((node) => [node, slot] as const)));
});

export function parentOf(node: Node): Element | null {
  const parent = parentNodeOf(node);
  if (parent instanceof ShadowRoot) return parent.host;
  return parent instanceof Element ? (slotsIn(parent)?.get(node) ?? parent) : null;
}

/** For an element that may be a form, whose fields hide its own members of the same name. */
export function matches(element: Element, selector: string): boolean {
  return Element.prototype.matches.call(element, selector);
}

export function removesElements({ removedNodes }: MutationRecord): boolean {
  return [...removedNodes].some((node) => node instanceof Element);
}

/** The element, then its ancestors. */
export function* lineage(element: Element | null): Generator<Element, undefined> {
  for (let current = element; current; current = parentOf(current)) yield current;
}

export function isWithin(element: Element | null, ancestor: Element): boolean {
  return lineage(element).some((candidate) => candidate === ancestor);
}

/** The element that a pointer at this point would reach. The document's own answer may be given, if it is known. */
export function elementAt(x: number, y: number, outermost = document.elementFromPoint(x, y)): Element | null {
  let element = outermost;
  while (element) {
    const inner = shadowOf(element)?.elementFromPoint(x, y);
    if (!inner || inner === element || inner.getRootNode() === element.getRootNode()) break;
    element = inner;
  }
  return element;
}

export function focusedElement(): Element | null {
  let element = document.activeElement;
  for (let inner = element; inner; inner = shadowOf(inner)?.activeElement ?? null) element = inner;
  return element;
}

export function isFrame(element: Element): boolean {
  return element.localName === "iframe" || element.localName === "frame";
}

export function isRendered(element: Element): boolean {
  if (element.checkVisibility({ visibilityProperty: true })) return true;
  if (getComputedStyle(element).display !== "contents") return pictureOf(element) !== undefined;
  const parent = parentOf(element);
  return parent !== null && isRendered(parent);
}

/** The boxes that an element fills. One without a size of its own has those of its content. */
export function boxesOf(element: Element): DOMRect[] {
  if (element instanceof HTMLAreaElement) return [shapeOf(element) ?? []].flat();
  if (element instanceof SVGGeometryElement) return [strokeBoxOf(element) ?? []].flat();
  const sized = (boxes: DOMRectList): DOMRect[] => [...boxes].filter((box) => box.width > 0 && box.height > 0);
  const own = sized(element.getClientRects());
  if (own.length > 0 || getComputedStyle(element).overflow !== "visible") return own;
  const range = document.createRange();
  range.selectNodeContents(element);
  return sized(range.getClientRects());
}

/** The box of a level or an upright line has no area until its stroke is counted. */
function strokeBoxOf(shape: SVGGeometryElement): DOMRect | undefined {
  const box = shape.getBoundingClientRect();
  if (box.width > 0 && box.height > 0) return box;
  const { stroke, strokeWidth } = getComputedStyle(shape);
  const thickness = stroke === "none" ? 0 : Number.parseFloat(strokeWidth);
  if (!(thickness > 0) || box.width + box.height === 0) return undefined;
  return box.width > 0
    ? new DOMRect(box.x, box.y - thickness / 2, box.width, thickness)
    : new DOMRect(box.x - thickness / 2, box.y, thickness, box.height);
}

export function isVisible(element: Element): boolean {
  return isRendered(element) && boxesOf(element).length > 0;
}

/** A document keeps this list until an element comes or goes, where a query would search it each time. */
export function byTag<Tag extends keyof HTMLElementTagNameMap>(
  root: Node,
  tag: Tag,
): Iterable<HTMLElementTagNameMap[Tag]> & { length: number } {
  if (root instanceof Document) return root.getElementsByTagName(tag);
  return (root as ParentNode).querySelectorAll<HTMLElementTagNameMap[Tag]>(CSS.escape(tag));
}

const labelsIn = remembered((root: Node) =>
  Map.groupBy(byTag(root, "label"), (label): Element | null => label.control),
);

/** An element's own list of labels searches the whole document, which is too slow to ask of each. */
export function labelsOf(element: Element): HTMLLabelElement[] {
  const labelable = "labels" in element && !(element instanceof HTMLFormElement);
  const labels = (labelable && labelsIn(element.getRootNode()).get(element)) || [];
  if (labelable) dependOnId(element.id);
  labels.forEach(dependOn);
  return labels;
}

/** The labels of a form control that a person can see. */
export function visibleLabels(element: Element): HTMLLabelElement[] {
  return labelsOf(element).filter(isVisible);
}
