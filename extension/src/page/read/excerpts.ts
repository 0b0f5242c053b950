// Finds the tables, lists and terminals that have only some of their content in the document.

import type { Excerpt } from "../../protocol.gen";
import { PAST_CUT } from "../cuts";
import { isVisible, isWithin, lineage, matches, parentOf } from "../dom";
import { TERMINAL, terminalLines } from "../editors";
import { clip, tidy } from "../text";
import { nameOf } from "./names";
import { roleOf } from "./roles";
import { seenText } from "./seen";
import { cellsOf, isTable, type Row, rowsOf, spanOf } from "./tables";
import { SIZED, virtualRun } from "./virtual";

/** The elements that may give such a thing away. */
export const SIGNS = `[aria-rowcount], [aria-colcount], [aria-setsize], ${TERMINAL}, ${SIZED}`;
const SETS = "ul, ol, [role=list], [role=listbox], [role=tree], [role=feed], [role=menu], [role=grid], [role=treegrid]";
const MAX_START = 40;
/** How far above a list its signs are looked for. */
const MAX_LEVELS = 3;

interface Found extends Omit<Excerpt, "of"> {
  whole: Element;
  rows: Element[];
}

/** ARIA's count for "more than these, but not known". */
const UNKNOWN = -1;

/** The page may have written any number. */
const count = (stated: number): number => (Number.isSafeInteger(stated) && stated > 0 ? stated : 0);

function ofTable(table: Element): Found[] {
  const all = rowsOf(table);
  const isHeader = (row: Row): boolean => cellsOf(row).some((cell) => roleOf(cell) === "columnheader");
  const headers = Math.max(
    all.findIndex((row) => !isHeader(row)),
    0,
  );
  const widthOf = (row: Row): number => cellsOf(row).reduce((sum, cell) => sum + spanOf(cell, "col"), 0);
  const width = Math.max(0, ...all.slice(0, headers + 3).map(widthOf));
  const [rowCount, columnCount] = [Number(table.ariaRowCount), Number(table.ariaColCount)];
  const found: Found[] = [];
  const of = { whole: table, rows: all.flat() };
  if (rowCount > all.length || rowCount === UNKNOWN)
    found.push({ ...of, unit: "rows", shown: all.length - headers, total: count(rowCount - headers) });
  if (columnCount > width && width > 0) found.push({ ...of, unit: "columns", shown: width, total: count(columnCount) });
  return found;
}

function ofSet(set: Element, members: Element[]): Found[] {
  const sizes = members.map((member) => Number(member.ariaSetSize));
  const total = sizes.reduce((most, size) => Math.max(most, size), 0);
  // Members that are in the document but not displayed, as a carousel's, count as there.
  const present = Math.max(members.length, set.querySelectorAll("[aria-setsize]").length, set.childElementCount);
  const partial = total > present || sizes.includes(UNKNOWN);
  return partial && isVisible(set)
    ? [{ whole: set, rows: members, unit: "rows", shown: members.length, total: count(total) }]
    : [];
}

function ofShape(sign: Element): Found[] {
  if (matches(sign, TERMINAL)) {
    const rows = terminalLines(sign);
    return rows ? [{ whole: sign, rows, unit: "lines", shown: rows.length }] : [];
  }
  const run = sign instanceof HTMLFormElement ? undefined : virtualRun(sign);
  const first = run?.rows[0];
  if (!run || !first) return [];
  const whole = lineage(first).drop(1).take(MAX_LEVELS).find(isTable) ?? parentOf(first) ?? sign;
  return [{ ...run, whole, unit: "rows", shown: run.rows.length, estimated: true, scrolls: true }];
}

/** A list whose page gives its size, and which looks virtual too, is told once. */
function find(signs: Element[]): Found[] {
  const tables = signs.filter((sign) => matches(sign, "[aria-rowcount], [aria-colcount]") && isTable(sign));
  const members = signs.filter((sign) => matches(sign, "[aria-setsize]"));
  const sets = Map.groupBy(members, (member) => member.parentElement?.closest(SETS) ?? parentOf(member) ?? member);
  const all = [
    ...tables.filter(isVisible).flatMap(ofTable),
    ...[...sets].flatMap(([set, itsMembers]) => ofSet(set, itsMembers)),
    ...signs.flatMap(ofShape),
  ];
  const overlap = (a: Found, b: Found): boolean =>
    a.unit === b.unit && (isWithin(a.whole, b.whole) || isWithin(b.whole, a.whole));
  const told: Found[] = [];
  for (const found of all) {
    const earlier = told.find((other) => overlap(other, found));
    if (earlier) earlier.scrolls ||= found.scrolls;
    else told.push(found);
  }
  return told;
}

function described({ whole, rows, ...counts }: Found): Excerpt {
  const role = isTable(whole) || matches(whole, "[role=tree], [role=listbox]") ? roleOf(whole) : "";
  const name = role ? nameOf(whole, role) : "";
  const start = role || !rows[0] ? "" : clip(tidy(seenText(rows[0], MAX_START + PAST_CUT)), MAX_START);
  const kind = role || (counts.unit === "lines" ? "terminal" : "list");
  return { ...counts, of: { role: kind, name: name || undefined, context: start || undefined } };
}

/** The excerpts that some signs give away. */
export function excerptsFrom(signs: Element[]): Excerpt[] {
  return find(signs).map(described);
}

/** The excerpts that have rows in an element. Their signs may lie beside it, or around it. */
export function excerptsIn(subject: Element): Excerpt[] {
  const around = lineage(subject)
    .take(2 * MAX_LEVELS)
    .toArray();
  const near = around.slice(0, MAX_LEVELS).flatMap((top) => [...Element.prototype.querySelectorAll.call(top, SIGNS)]);
  const signs = new Set([...around.filter((element) => matches(element, SIGNS)), ...near]);
  const isInside = ({ whole, rows }: Found): boolean =>
    isWithin(whole, subject) || rows.filter((row) => isWithin(row, subject)).length > 1;
  return find([...signs])
    .filter(isInside)
    .map(described);
}
