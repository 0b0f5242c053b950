// Gathers all that may have changed how a page reads since it was last captured, and outdates its stretches.

import { ROOT_ATTACHED } from "../../page-world/questions";
import { isWithin, knownShadowRoots, matches, parentOf, removesElements, shadowOf } from "../dom";
import { numbering } from "../nodes";
import { findOverlay, type Overlay } from "../read/modal";
import { likeLists } from "../read/zones";
import type { Mention } from "./selectors";
import type { Root } from "./states";
import { Stretches } from "./stretches";
import { isInherited, Styles } from "./styles";

/** Past this many mutations, reading the page anew is cheaper than following them. */
const MAX_RECORDS = 5000;
const OBSERVED = { subtree: true, childList: true, characterData: true, attributes: true, attributeOldValue: true };
/** Attributes that mean nothing to an element's content, unless a style sheet says so. */
const OWN_ATTRIBUTE = /^(class|id|style|data-.*|aria-(?!disabled).*|tabindex|title|inert)$/;
const MEDIA = ["print", "(prefers-color-scheme: dark)", "(prefers-reduced-motion)", "(hover)", "(forced-colors)"];

/** What bears on every part of a page. */
function surroundings(): string {
  const { document: token, route } = numbering();
  const media = MEDIA.map((query) => matchMedia(query).matches);
  const base = document.baseURI.replace(/#.*/, "");
  const top = [document.designMode, document.fullscreenElement !== null];
  return [token, route, base, innerWidth, innerHeight, devicePixelRatio, ...top, ...media].join();
}

/** Whether a mutation is one of more than texts. */
function changesElements({ type, addedNodes, removedNodes }: MutationRecord): boolean {
  return type === "attributes" || [...addedNodes, ...removedNodes].some((node) => !(node instanceof Text));
}

function changedProperties(then: string, now: string): string[] {
  const [before, after] = [then, now].map((text) =>
    Object.assign(document.createElement("p").style, { cssText: text }),
  );
  const valueIn = (style: CSSStyleDeclaration | undefined, name: string): string =>
    `${style?.getPropertyValue(name)}${style?.getPropertyPriority(name)}`;
  // A shorthand with a variable leaves its parts empty.
  const isChanged = (name: string): boolean => valueIn(before, name) !== valueIn(after, name) || !valueIn(after, name);
  return [...(before ?? []), ...(after ?? [])].filter(isChanged);
}

const classesIn = (text: string | null): Set<string> => new Set(text?.split(/\s+/).filter(Boolean));

function attributeOf({ target, attributeNamespace, attributeName }: MutationRecord): string | null {
  return Element.prototype.getAttributeNS.call(target as Element, attributeNamespace, attributeName ?? "");
}

function featuresOf(change: MutationRecord): string[] {
  const [name, then, now] = [change.attributeName ?? "", change.oldValue, attributeOf(change)];
  const classes = name === "class" ? [...classesIn(then).symmetricDifference(classesIn(now))] : [];
  const ids = name === "id" ? [then, now].filter((id) => id !== null) : [];
  const escaped = (sign: string, names: string[]): string[] => names.map((one) => sign + CSS.escape(one));
  return [`[${name.toLowerCase()}`, ...escaped(".", classes), ...escaped("#", ids)];
}

let inert: Document | undefined;

/** A copy of an element with the attributes that it had, in a document where nothing loads or runs. */
function formerSelf(element: Element, changes: MutationRecord[]): Element {
  inert ??= document.implementation.createHTMLDocument();
  const copy = inert.importNode(element);
  for (const { attributeName, oldValue } of changes) {
    if (oldValue === null) copy.removeAttribute(attributeName ?? "");
    else copy.setAttribute(attributeName ?? "", oldValue);
  }
  return copy;
}

function* elementsFrom(node: Node | null, way: "nextSibling" | "previousSibling"): Generator<Element, undefined> {
  for (let sibling = node; sibling; sibling = sibling[way]) if (sibling instanceof Element) yield sibling;
}

export class Changes {
  readonly stretches = new Stretches();
  private readonly surroundings = surroundings();
  private readonly styles = new Map<Node, Styles>();
  private records: MutationRecord[] = [];
  private readonly watching = new AbortController();
  private readonly observer = new MutationObserver((records) => {
    this.records = this.records.concat(records);
    if (this.records.length > MAX_RECORDS) this.stop();
  });
  zones = likeLists(document);
  /** Whether elements have come or changed since listeners were last looked for. */
  hasNewElements = true;
  private animations = new Map<Animation, string>();
  /** Pictures that have loaded, slots that show something else, popovers, and new hosts. */
  private readonly signalled = new Set<Element>();

  /** Where the page was scrolled to when an overlay was last looked for, and what was found. */
  private searched: { scroll: string; overlay: Overlay | undefined } | undefined;

  /** Looking for an overlay takes in the whole page. A text cannot make one, nor a change within one reveal another. */
  overlay(maxElements: number): Overlay | undefined {
    const [{ reported }, scroll, last] = [this.stretches, `${scrollX} ${scrollY}`, this.searched?.overlay];
    const isInside = (element: Element): boolean =>
      !element.isConnected || (last?.roots.some((root) => isWithin(parentOf(element), root)) ?? false);
    const holds = this.searched?.scroll === scroll && (last ? reported.values().every(isInside) : reported.size === 0);
    reported.clear();
    const overlay = holds && !last ? undefined : findOverlay(maxElements, holds ? last : undefined);
    this.searched = { scroll, overlay };
    return overlay;
  }

  /** Watches the document, and the shadow roots that a walk has come across. */
  watch(): void {
    const fresh = [document, ...knownShadowRoots()].filter((root) => !this.styles.has(root));
    for (const root of fresh) {
      this.styles.set(root, new Styles(root, this.stretches));
      this.observer.observe(root, OBSERVED);
      for (const type of ["load", "error", "slotchange", "beforetoggle", ROOT_ATTACHED])
        root.addEventListener(type, this.noteSignal, { capture: true, signal: this.watching.signal });
      for (const [animation, progress] of progressIn(root)) this.animations.set(animation, progress);
    }
  }

  private readonly noteSignal = ({ type, target }: Event): void => {
    this.hasNewElements ||= type === ROOT_ATTACHED;
    if (target instanceof Element && this.signalled.add(target).size > MAX_RECORDS) this.stop();
  };

  completeSheets(): void {
    for (const styles of this.styles.values()) styles.completeSheets();
  }

  stop(): void {
    this.observer.disconnect();
    this.watching.abort();
    this.records = [];
    this.signalled.clear();
  }

  /** Outdates what has changed. Returns false if that may be anything. */
  follow(): boolean {
    const records = this.records.concat(this.observer.takeRecords());
    this.records = [];
    if (this.watching.signal.aborted || records.length > MAX_RECORDS || this.surroundings !== surroundings())
      return false;
    for (const [root, styles] of this.styles) {
      if (!root.isConnected) this.forgetRoot(root as ShadowRoot);
      else if (!styles.followSheets()) return false;
    }
    for (const styles of this.styles.values()) for (const element of styles.followStates()) this.followAcross(element);
    this.hasNewElements ||= records.some(changesElements);
    const formerIds = records.flatMap(({ attributeName, oldValue }) => (attributeName === "id" && oldValue) || []);
    this.followAttributes(records.filter(({ type }) => type === "attributes"));
    this.followContent(records.filter(({ type }) => type !== "attributes"));
    this.followAnimations();
    this.followHosts(records);
    for (const element of this.signalled) this.stretches.restyle(element);
    this.signalled.clear();
    const zones = this.stretches.reported.size > 0 ? likeLists(document) : this.zones;
    for (const zone of this.zones.symmetricDifference(zones)) this.stretches.touch(zone);
    this.zones = zones;
    this.stretches.settle(formerIds);
    return true;
  }

  private forgetRoot(root: ShadowRoot): void {
    this.stretches.restyle(root.host);
    this.styles.delete(root);
  }

  /** The sheets of other roots may style an element as their host, as slotted content or as a part. */
  private followAcross(element: Element): void {
    const { parentElement: parent } = element;
    const isShared = shadowOf(element) || (parent instanceof Element && shadowOf(parent)) || element.part.length > 0;
    if (isShared) this.stretches.restyle(element);
    for (const [root, styles] of this.styles.size > 1 ? this.styles : [])
      if (root instanceof ShadowRoot && styles.looksOutside) this.stretches.restyle(root.host);
  }

  private followAttributes(records: MutationRecord[]): void {
    for (const [target, its] of Map.groupBy(records, (record) => record.target)) {
      const [element, styles] = [target as Element, this.styles.get(target.getRootNode())];
      const changed = [...Map.groupBy(its, (record) => record.attributeName).values()]
        .map(([first]) => first as MutationRecord)
        .filter((first) => first.oldValue !== attributeOf(first));
      if (changed.length === 0) continue;
      const isOwn = changed.every(({ attributeName }) => OWN_ATTRIBUTE.test(attributeName ?? ""));
      const former = isOwn ? formerSelf(element, changed) : undefined;
      const concerns = ({ own }: Mention): boolean =>
        !former || [former, element].some((one) => matches(one, `:is(${own})`));
      for (const feature of [...changed.flatMap(featuresOf), ...(isOwn ? [] : ["attributes"])])
        styles?.follow(feature, [element], concerns);
      const style = changed.find(({ attributeName }) => attributeName === "style");
      if (!isOwn || (style && changedProperties(style.oldValue ?? "", attributeOf(style) ?? "").some(isInherited)))
        this.stretches.restyle(element);
      this.stretches.touch(element);
      this.followAcross(element);
    }
  }

  private followContent(records: MutationRecord[]): void {
    const { stretches } = this;
    const parents = new Map<Node, Node[]>();
    for (const record of records) {
      const { type, target, addedNodes, removedNodes, previousSibling, nextSibling } = record;
      const parent = type === "childList" ? target : target.parentNode;
      const holder = target instanceof ShadowRoot ? target.host : target;
      if (removesElements(record)) stretches.touch(holder);
      else stretches.touchContent(holder);
      for (const node of [...addedNodes, ...removedNodes]) stretches.restyle(node);
      const beside = [previousSibling, nextSibling].filter((node) => node !== null);
      for (const node of beside) stretches.touchContent(node);
      if (!parent) continue;
      const places = parents.get(parent) ?? [];
      if ([...addedNodes, ...removedNodes].some((node) => node instanceof Element)) places.push(...beside);
      parents.set(parent, places);
    }
    for (const [parent, places] of parents) {
      const styles = this.styles.get(parent.getRootNode());
      if (parent instanceof Element) styles?.follow("content", [parent]);
      const here = new Set(places.filter((node) => node.parentNode === parent));
      if (styles && here.size > 0) followSiblings(styles, parent, here);
    }
  }

  private followHosts(records: MutationRecord[]): void {
    const { hosts } = this.stretches;
    if (records.some(removesElements)) hosts.forgetRemoved();
    for (const host of hosts.takeNew()) {
      this.stretches.restyle(host);
      this.hasNewElements = true;
    }
  }

  private followAnimations(): void {
    const then = this.animations;
    this.animations = new Map([...this.styles.keys()].flatMap((root) => progressIn(root as Root)));
    for (const animation of new Set([...then.keys(), ...this.animations.keys()])) {
      const { effect } = animation;
      if (then.get(animation) === this.animations.get(animation) || !(effect instanceof KeyframeEffect)) continue;
      if (effect.target) this.stretches.restyle(effect.target);
    }
  }
}

function progressIn(root: Root): [Animation, string][] {
  return root.getAnimations().map((animation) => [animation, `${animation.playState} ${animation.currentTime}`]);
}

/** Follows what depends on the place of elements among their siblings. Others have come or gone beside the given nodes. */
function followSiblings(styles: Styles, parent: Node, places: Set<Node>): void {
  const ways = ["previousSibling", "nextSibling"] as const;
  const near = [...places].flatMap((node) => ways.flatMap((way) => elementsFrom(node, way).take(1).toArray()));
  for (const element of new Set(near)) styles.follow("neighbour", [element]);
  if (!styles.mentions("earlier") && !styles.mentions("later")) return;
  const nodes = [...parent.childNodes];
  const [first, last] = [nodes.find((node) => places.has(node)), nodes.findLast((node) => places.has(node))];
  // The change may have been before the first child, or after the last.
  styles.follow("earlier", [...elementsFrom(first ?? null, "nextSibling")]);
  styles.follow("later", [...elementsFrom(last ?? null, "previousSibling")].reverse());
}
