// Reads a virtual or an endless list, a view at a time. The daemon puts the views together.

import type { ExtractArgs, Item, ScrollArgs, Scrolled } from "../../protocol.gen";
import { isWithin, lineage, matches, styleOf } from "../dom";
import { pinnedPoint } from "../nodes";
import { Stopped } from "../obstacle";
import { findRows, type Rows } from "../read/extract";
import { tidy } from "../text";
import { drawn, Scroller } from "./scroller";

/** How long rows may take to be drawn, or to replace what stands in for them. */
const DRAWING_MS = 3000;
const LEAST_MS = 100;
const SPINNER =
  "[role=progressbar], progress, [aria-busy=true], [class*=spinner i], [class*=loading i], [class*=loader i]";
const WAITING = /^(loading\b.{0,20}|\D{0,20}(…|\.\.\.))$/i;

let reading: { rows: Rows; scroller: Scroller; patienceMs: number } | undefined;

export function beginRows(args: ExtractArgs): Item {
  // The daemon counts the rows, since a view begins with some that it has.
  const rows = findRows({ ...args, maxRows: Number.POSITIVE_INFINITY });
  const all = rows.elements();
  const middle = all[all.length >> 1];
  if (!middle) throw new Stopped("nothing_to_extract", "shows no rows to scroll");
  reading = { rows, scroller: new Scroller(middle), patienceMs: DRAWING_MS };
  const { element, isPage } = reading.scroller;
  reading.scroller.noteRead([middle]);
  // By its name, the holder would be another as soon as a row changes.
  return pinnedPoint(isPage ? middle : element, { x: 1, y: 1 }, false);
}

const boxOf = (row: Element): DOMRect => row.getBoundingClientRect();
const isWaiting = (row: Element): boolean => WAITING.test(tidy(row.textContent));
const isBlank = (row: Element): boolean => row.textContent.trim() === "" && !row.querySelector("img");

/** The rows that scroll, from the top. A list may keep a focused or a sticky row drawn far from its place. */
function flowing(rows: Element[], scroller: Scroller): Element[] {
  const { view, element } = scroller;
  const isStuck = (row: Element): boolean =>
    element.scrollTop > 0 &&
    styleOf(row).position === "sticky" &&
    boxOf(row).top <= view.top + (Number.parseFloat(styleOf(row).top) || 0) + 1;
  const isSpacer = (row: Element): boolean =>
    row.childElementCount === 0 && isBlank(row) && boxOf(row).height > view.height / 2;
  const placed = rows
    .filter((row) => isWithin(row, element) && !isStuck(row) && !isSpacer(row))
    .map((row) => ({ row, box: boxOf(row) }));
  placed.sort((a, b) => Math.round(a.box.top - b.box.top) || a.box.left - b.box.left);
  const isFar = (a?: { box: DOMRect }, b?: { box: DOMRect }): boolean =>
    !!a && !!b && b.box.top - a.box.bottom > view.height;
  const isPlaced = (row?: Element): boolean => !!row && styleOf(row).position === "absolute";
  if (
    isFar(placed.at(-2), placed.at(-1)) &&
    isPlaced(placed.at(-1)?.row) &&
    (placed.at(-1)?.box.top ?? 0) > view.bottom
  )
    placed.pop();
  const from = Math.min(view.top, scroller.origin + scroller.reached);
  return placed.filter(({ box }) => box.height > 0 && box.bottom > from).map(({ row }) => row);
}

function isExpecting(last: Element | undefined): boolean {
  const after = lineage(last ?? null)
    .take(4)
    .flatMap((part) => (part.nextElementSibling ? [part.nextElementSibling] : []));
  return after.some(
    (next) => next.checkVisibility() && (isWaiting(next) || matches(next, `${SPINNER}, :has(${SPINNER})`)),
  );
}

/** Whether the view has stand-ins for rows, or lacks some. The last row of an endless list stands in for its next batch. */
function isUnfinished(shown: Element[], { element, view }: Scroller, isVirtual: boolean): boolean {
  if (!isVirtual) return shown.slice(0, -1).some(isWaiting);
  const last = shown.at(-1);
  const atEnd = element.scrollTop + element.clientHeight >= element.scrollHeight - 1;
  const stopsShort = !last || (!atEnd && boxOf(last).bottom + boxOf(last).height < view.bottom);
  return stopsShort || shown.some((row) => isWaiting(row) || isBlank(row));
}

export async function scrollRows({ toStart = false }: ScrollArgs): Promise<Scrolled> {
  if (!reading?.scroller.element.isConnected) throw new Stopped("ref_not_found", "the list is no longer on the page");
  const { rows, scroller } = reading;
  const moved = await scroller.move(toStart);
  const isVirtual = rows.state().excerpts?.some(({ unit }) => unit === "rows") ?? false;
  let shown = flowing(rows.elements(), scroller);
  for (
    const limit = performance.now() + reading.patienceMs;
    (moved || toStart) && isUnfinished(shown, scroller, isVirtual);
  ) {
    if (performance.now() > limit) {
      reading.patienceMs = Math.max(reading.patienceMs / 2, LEAST_MS); // this list may simply look so
      break;
    }
    await drawn();
    shown = flowing(rows.elements(), scroller);
  }

  const { read, sources } = rows.read(
    shown.filter((row) => !(/^loading\b/i.test(tidy(row.textContent)) && isWaiting(row))),
  );
  const { origin, view } = scroller;
  scroller.noteRead(sources);
  const pinned = rows.elements().filter((row) => !isWithin(row, scroller.element));
  const state = rows.state();
  return {
    ...read,
    ...state,
    busy: state.busy || shown.some((row) => isWaiting(row) && !sources.includes(row)),
    boxes: sources.map(boxOf).map(({ x, y, width, height }) => ({ x, y: y - origin, width, height })),
    above: rows.read(pinned.filter((row) => boxOf(row).top < view.top)).read.rows,
    below: rows.read(pinned.filter((row) => boxOf(row).top >= view.top)).read.rows,
    moved,
    expecting: isExpecting(shown.at(-1)),
  };
}
