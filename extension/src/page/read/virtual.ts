// Knows a virtual list by its shape: a run of like rows that fills the view, and beyond it a blank
// that a script has sized, to stand for the other rows.

import { lineage, matches, parentOf, styleOf } from "../dom";
import { elementsIn, kindOf } from "./tables";

/** Scripts give such sizes in the style attribute. */
export const SIZED = '[style*="height"], [style*="padding"]';
const MAX_LEVELS = 4;
/** A page has other reasons for a blank, so it takes more rows there than in a box that scrolls. */
const MIN_ROWS = { box: 3, page: 5 };
const MIN_FILL = 0.7;

export interface Run {
  rows: Element[];
  /** How many rows there would be room for. */
  total: number;
}

const hasContent = (element: Element): boolean =>
  !matches(element, "style, script") &&
  (/\S/.test(element.textContent) || element.shadowRoot !== null || element.querySelector("img") !== null);

/** The largest size in an element's style attribute, in pixels. */
function givenSize(element: Element): number {
  const sizes = (element.getAttribute("style") ?? "").matchAll(/(?<!max-|line-)(?:height|padding)[\w-]*:([^;]*)/g);
  const pixels = [...sizes].flatMap(([, value]) => value?.match(/[\d.]+(e\+\d+)?(?=px)/g) ?? []);
  return Math.max(0, ...pixels.map(Number));
}

/** Whether a script has said where in the blank an element goes. */
function isPlaced(element: Element): boolean {
  const placing = /(^|[\s;])(transform|translate|top|padding(-top|-bottom)?|margin-top):/;
  return styleOf(element).position === "absolute" || placing.test(element.getAttribute("style") ?? "");
}

/** The largest group of like siblings near the top of a region. */
function rowsIn(region: Element): Element[] {
  let [best, level]: [Element[], Element[]] = [[], [region]];
  for (let depth = 0; depth < MAX_LEVELS && best.length < MIN_ROWS.box && level.length <= 8; depth++) {
    const families = level.map((parent) => elementsIn(parent).filter(hasContent));
    for (const group of families.flatMap((family) => [...Map.groupBy(family, (row) => row.localName).values()]))
      if (group.length > best.length) best = group;
    level = families.flat();
  }
  return best;
}

/** The stretch that boxes fill without a hole, and how many lines they stand in. */
function longestStretch(boxes: DOMRect[]): { height: number; count: number; lines: number } {
  let best = { height: 0, count: 0, lines: 0 };
  let [top, bottom, count, lines] = [0, Number.NEGATIVE_INFINITY, 0, 0];
  for (const box of boxes.toSorted((a, b) => a.top - b.top)) {
    if (box.top - bottom > box.height) [top, count, lines] = [box.top, 0, 0];
    if (box.top > bottom - box.height / 2) lines++;
    bottom = Math.max(bottom, box.bottom);
    count++;
    if (bottom - top > best.height) best = { height: bottom - top, count, lines };
  }
  return best;
}

/** How much of a region's height holds something. */
function filledIn(region: Element, rows: Element[]): number {
  const path = lineage(parentOf(rows[0] as Element))
    .take(MAX_LEVELS)
    .toArray();
  const holders = path.slice(0, path.indexOf(region) + 1);
  const parts = holders.flatMap(elementsIn).filter((part) => !holders.includes(part) && hasContent(part));
  let [filled, bottom] = [0, Number.NEGATIVE_INFINITY];
  for (const box of parts.map((part) => part.getBoundingClientRect()).sort((a, b) => a.top - b.top)) {
    // Margins are no blank.
    filled += Math.max(0, box.bottom - (box.top - bottom < box.height ? bottom : box.top));
    bottom = Math.max(bottom, box.bottom);
  }
  return filled;
}

/** Returns the rows that a sized element leaves room beside, if they are a virtual list. */
export function virtualRun(sized: Element): Run | undefined {
  const size = givenSize(sized);
  if (size < 50) return undefined;
  const region = lineage(sized).take(3).find(hasContent);
  if (!region || matches(region, "html, body")) return undefined;
  const scrolls = (box: Element): boolean =>
    box.scrollHeight > box.clientHeight + 1 &&
    !/visible|clip/.test(styleOf(box).overflowY) &&
    !matches(box, "html, body");
  const scroller = lineage(region)
    .take(MAX_LEVELS + 2)
    .find(scrolls);
  const view = scroller?.clientHeight ?? innerHeight;
  const full = region === scroller ? region.scrollHeight : region.getBoundingClientRect().height;
  if (view === 0 || full <= view) return undefined;

  const rows = rowsIn(region);
  const [first] = rows;
  const stretch = longestStretch(rows.map((row) => row.getBoundingClientRect()));
  if (!first || stretch.lines < MIN_ROWS[scroller ? "box" : "page"] || stretch.height < MIN_FILL * view)
    return undefined;
  const pitch = stretch.height / stretch.lines;
  const blank = full - filledIn(region, rows);
  const missing = blank / pitch;
  // A small blank is padding, unless it is just the room for some rows.
  const fits = missing > 0.9 && Math.abs(missing - Math.round(missing)) * pitch < 2 && stretch.height < 3 * view;
  if ((blank < view && !(scroller && fits)) || size < blank / 3 || !standsForRows(sized, region, rows))
    return undefined;
  return { rows, total: rows.length + Math.round((missing * stretch.count) / stretch.lines) };
}

/** Rows are placed in the room that an element makes, or else they follow each other beside an empty one. */
function standsForRows(sized: Element, region: Element, rows: Element[]): boolean {
  const path = lineage(rows[0] ?? null)
    .take(MAX_LEVELS + 1)
    .toArray();
  if (path.slice(0, path.indexOf(region) + 1).some(isPlaced) && region === sized) return true;
  if (region === sized || sized.childElementCount > 1 || isPicture(sized)) return false;
  return path.slice(0, path.indexOf(region)).some(isPlaced) || isRegular(rows);
}

function isPicture(element: Element): boolean {
  const pictures = "img, canvas, svg, video, iframe, embed, object, textarea";
  return matches(element, `${pictures}, :has(${pictures})`) || styleOf(element).backgroundImage !== "none";
}

/** Paragraphs and sections before an empty box are no list. */
function isRegular(rows: Element[]): boolean {
  return !matches(rows[0] as Element, "p, section") && new Set(rows.map(kindOf)).size <= Math.max(2, rows.length / 4);
}
