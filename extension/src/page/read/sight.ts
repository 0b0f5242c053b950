// Whether a person could see something that the browser does render.

import { parentOf, styleOf } from "../dom";
import { inherited } from "../memo";
import { type Background, blankPaper, type Paper, paperOf, standsOut } from "./colour";

export interface Bounds {
  left: number;
  top: number;
  right: number;
  bottom: number;
}

/** The styles that are asked of every box, and of every element with text. A computed style has them all. */
export type BoxStyle = Background &
  Pick<CSSStyleDeclaration, "opacity" | "filter" | "position" | "clipPath" | "overflow">;
export type InkStyle = Pick<CSSStyleDeclaration, "fontSize" | "webkitTextFillColor">;

/** What an element's ancestors do to it. */
export interface Sight {
  /** Where content must lie for scrolling to bring it into view. */
  bounds: Bounds;
  /** The same for absolutely positioned content, which escapes static ancestors. */
  positionedBounds: Bounds;
  opacity: number;
  paper: Paper;
}

const FAR = Number.POSITIVE_INFINITY;
const NOWHERE: Bounds = { left: 0, top: 0, right: 0, bottom: 0 };
const FAINT = 0.05;
/** Nothing can be read in a smaller font, or through a smaller opening. */
export const MIN_LEGIBLE_PX = 4;
const CLIPPED_AWAY = /^(inset\((50|100)%|circle\(0(px|%)?[ )]|polygon\((0(px|%)?,? ?)+\))/;

/** From this corner on, as far as scrolling goes. Right-to-left content scrolls the other way. */
function scrollable(left: number, top: number, style: CSSStyleDeclaration): Bounds {
  const reversed = style.flexDirection.endsWith("reverse");
  return {
    left: style.direction === "rtl" || style.writingMode === "vertical-rl" || reversed ? -FAR : left,
    top: reversed ? -FAR : top,
    right: FAR,
    bottom: FAR,
  };
}

function pageSight(): Sight {
  const style = getComputedStyle(document.body ?? document.documentElement);
  const bounds = scrollable(-scrollX, -scrollY, style);
  // A page that is locked while a dialog is open is still long, but it is never wide.
  if ([style, getComputedStyle(document.documentElement)].some(({ overflowX }) => /hidden|clip/.test(overflowX)))
    bounds.right = innerWidth;
  return { bounds, positionedBounds: bounds, opacity: 1, paper: blankPaper() };
}

function overlap(a: Bounds, b: Bounds): Bounds {
  return {
    left: Math.max(a.left, b.left),
    top: Math.max(a.top, b.top),
    right: Math.min(a.right, b.right),
    bottom: Math.min(a.bottom, b.bottom),
  };
}

function hasRoom({ left, top, right, bottom }: Bounds, least: number): boolean {
  return right - left > least && bottom - top > least;
}

/** Something that is fading in is about to be seen. */
function isFading(element: Element): boolean {
  return element
    .getAnimations()
    .some(({ playState, effect }) => playState === "running" && Number(effect?.getComputedTiming().endTime) < 5000);
}

function opacityOf(element: Element, style: BoxStyle, inline: boolean): number {
  const filtered = inline || style.filter === "none" ? 1 : Number(/opacity\(([\d.]+)\)/.exec(style.filter)?.[1] ?? 1);
  const opacity = Number(style.opacity) * filtered;
  return opacity < 1 && isFading(element) ? 1 : opacity;
}

/** Returns what holds for the element's own box, and what holds for its content. */
export function look(element: Element, style: BoxStyle, inline: boolean, outer: Sight): [own: Sight, inner: Sight] {
  const opacity = opacityOf(element, style, inline);
  const paper = paperOf(element, style, outer.paper);
  let own = opacity === 1 && paper === outer.paper ? outer : { ...outer, paper, opacity: outer.opacity * opacity };
  if (inline) return [own, own];

  const { position } = style;
  if (position === "absolute" || position === "fixed") {
    const viewport = { left: 0, top: 0, right: innerWidth, bottom: innerHeight };
    // A transformed ancestor makes a fixed box scroll with the page, and gives it an offset parent.
    const pinned = position === "fixed" && !(element as HTMLElement).offsetParent;
    const clipped = /^rect\((\d(px)?,? ?){4}\)$/.test(styleOf(element).clip);
    const bounds = clipped || own.positionedBounds === NOWHERE ? NOWHERE : pinned ? viewport : own.positionedBounds;
    own = { ...own, bounds };
  }
  if (CLIPPED_AWAY.test(style.clipPath)) own = { ...own, bounds: NOWHERE, positionedBounds: NOWHERE };
  const clips = style.overflow !== "visible" && element !== document.body && element !== document.documentElement;
  if (position === "static" && !clips) return [own, own];
  const bounds = clips ? contentBounds(element, own.bounds) : own.bounds;
  return [own, { ...own, bounds, positionedBounds: position === "static" ? own.positionedBounds : bounds }];
}

function contentBounds(element: Element, outer: Bounds): Bounds {
  const style = styleOf(element);
  const box = element.getBoundingClientRect();
  const reach = scrollable(box.left - element.scrollLeft, box.top - element.scrollTop, style);
  const shown = overlap(box, outer);
  const axis = (overflow: string): Bounds =>
    overflow === "visible" ? outer : /auto|scroll/.test(overflow) ? reach : shown;
  const [x, y] = [axis(style.overflowX), axis(style.overflowY)];
  const shut = x !== outer && y !== outer && !hasRoom(shown, MIN_LEGIBLE_PX - 1);
  return shut ? { ...NOWHERE } : { left: x.left, right: x.right, top: y.top, bottom: y.bottom };
}

/** What holds for an element's content. A walk from the top passes this down instead. */
export const sightWithin = inherited(parentOf, pageSight, (element, outer): Sight => {
  const style = styleOf(element);
  return look(element, style, isInline(style.display), outer)[1];
});

export function isInline(display: string): boolean {
  return display === "inline" || display === "contents";
}

/** 1 for an inline box that is raised above its parent's line, -1 for one that is lowered, else 0. */
export function shiftOf(style: CSSStyleDeclaration, parent: CSSStyleDeclaration): number {
  const { verticalAlign: align, fontVariantPosition: variant } = style;
  const size = Number.parseFloat(parent.fontSize);
  if (align === "super" || (variant === "super" && parent.fontVariantPosition !== variant)) return 1;
  if (align === "sub") return -1;
  if (align.endsWith("top")) return Number.parseFloat(style.fontSize) < size ? 1 : 0;
  const aligned = (Number.parseFloat(align) || 0) * (align.endsWith("%") ? size / 100 : 1);
  const rise = aligned - (style.position === "relative" ? Number.parseFloat(style.top) || 0 : 0);
  return Math.abs(rise) < size / 6 ? 0 : Math.sign(rise);
}

export function isTransparent(sight: Sight): boolean {
  return sight.opacity <= FAINT;
}

export function isInBounds(box: Bounds, { bounds }: Sight): boolean {
  return hasRoom(overlap(box, bounds), 1);
}

/** Whether an element's own box can be seen. */
export function isShown(element: Element, style: CSSStyleDeclaration, sight: Sight): boolean {
  return style.visibility === "visible" && !isTransparent(sight) && isInBounds(element.getBoundingClientRect(), sight);
}

/** Whether the text that stands directly in an element is drawn so that it could be read. */
export function isLegible(element: Element, style: InkStyle, sight: Sight): boolean {
  return (
    !isTransparent(sight) &&
    Number.parseFloat(style.fontSize) >= MIN_LEGIBLE_PX &&
    standsOut(element, style.webkitTextFillColor, sight.opacity, sight.paper)
  );
}

let range: Range | undefined;

/** Where a text, or all that a node holds, is drawn. Its element's box says little: text may overflow it, or be mere fallback. */
export function boxOf(holder: Node): Bounds {
  range ??= new Range();
  range.selectNodeContents(holder);
  const { left, top, right, bottom } = range.getBoundingClientRect();
  return { left, top, right, bottom };
}
