// Divides a date or a time among the fields that a page has split it into.

import type { DatePart, FillArgs, SplitDate } from "../../protocol.gen";
import { isVisible, lineage, matches } from "../dom";
import { hasElement, itemOf, locate } from "../nodes";
import { Stopped } from "../obstacle";
import { nameOf } from "../read/names";
import { isControl, roleOf } from "../read/roles";
import { shownValue } from "../read/states";
import { descendants } from "../read/tables";
import { tidy } from "../text";
import { describe } from "./describe";
import { checkUsable } from "./focus";

/** In the order in which they are entered: how many days there are depends on the month and the year. */
const UNITS = ["year", "month", "day", "hour", "minute", "second", "period"] as const;
type Unit = (typeof UNITS)[number];

const WORDS: [Unit, RegExp][] = [
  ["period", /\b(day ?period|meridiem|am ?pm)\b/],
  ["year", /\b(years?|y{2,4}|jahr|j{4}|annee|ano|anno|a{4}|jaar)\b|年|년|год/],
  ["minute", /\b(minutes?|minutos?|minuti|min)\b|分|분/],
  ["month", /\b(months?|mm|monat|mois|mes|mese|maand)\b|月|월|месяц/],
  ["day", /\b(days?|dd|tag|tt|jour|jj|dia|giorno|dag)\b|日|일|день/],
  ["hour", /\b(hours?|hh|stunden?|heures?|horas?|ore|uur)\b|時|时|시/],
  ["second", /\b(seconds?|ss|sekunden?|secondes?|segundos?)\b|秒|초/],
];
const FIELDS = "input:not([type=hidden], [aria-hidden=true]), select, [role=spinbutton]";
const ISO = /^(?:(\d{4})-(\d\d)(?:-(\d\d))?)?(?:(?:^|[T ])(\d\d):(\d\d)(?::(\d\d))?)?$/;
const MAX_LEVELS = 5;
const MAX_FIELDS = 12;

let holder: Element | undefined;

function unitOf(field: Element): Unit | undefined {
  if (matches(field, "input:not([type=text], [type=number], [type=tel], :not([type]))")) return undefined;
  const said = (name: string): string => field.getAttribute(name) ?? "";
  const clues = [
    said("data-type"),
    said("autocomplete"),
    said("aria-label") || nameOf(field, roleOf(field)),
    said("name"),
    said("id"),
    said("placeholder"),
  ];
  for (const clue of clues) {
    const words = clue
      .replace(/(?<=[a-z])(?=[A-Z])|[_/]/g, " ")
      .toLowerCase()
      .normalize("NFD")
      .replace(/[\u0300-\u036f]/g, "")
      .normalize();
    const [only, second] = WORDS.filter(([, pattern]) => pattern.test(words));
    if (only && (!second || only[0] === "period")) return only[0];
  }
  return undefined;
}

/** The fields of an element by their units, if it holds one date or time and no other field. */
function partsIn(element: Element): Map<Unit, Element> | undefined {
  const fields = descendants([element])
    .filter((field) => matches(field, FIELDS) && isVisible(field))
    .take(MAX_FIELDS)
    .toArray();
  const parts = new Map(
    fields.flatMap((field) => UNITS.filter((unit) => unit === unitOf(field)).map((unit) => [unit, field] as const)),
  );
  return parts.size >= 2 && parts.size === fields.length ? parts : undefined;
}

/** The element that holds a split date: the target, or the one that the target is a part or the caption of. */
export function splitDateOf(target: Element): Element | undefined {
  if (matches(target, FIELDS) && !unitOf(target)) return undefined;
  const isCaption = !isControl(target) && target.childElementCount === 0;
  const around = lineage(target)
    .take(unitOf(target) && matches(target, FIELDS) ? MAX_LEVELS : isCaption ? 3 : 1)
    .filter((outer) => !matches(outer, "body, html"))
    .toArray();
  const first = around.findIndex(partsIn);
  const end = around.findIndex((outer, i) => i > first && !partsIn(outer));
  return first < 0 ? undefined : around.at(end < 0 ? -1 : end - 1);
}

export const isDateOrTime = (text: string): boolean => text !== "" && ISO.test(text);

function numbersOf(text: string, parts: Map<Unit, Element>): Map<Unit, number> {
  const given = ISO.exec(text)?.slice(1) ?? [];
  const numbers = new Map(
    UNITS.flatMap((unit, i) => (given[i] === undefined ? [] : [[unit, Number(given[i])] as const])),
  );
  const [year = 2000, month = 1, day = 1, hour = 0, minute = 0, second = 0] = UNITS.map((unit) => numbers.get(unit));
  const exists = new Date(year, month - 1, day).getMonth() === month - 1 && hour < 24 && minute < 60 && second < 60;
  if (parts.has("second")) numbers.set("second", second);
  if (parts.has("period")) numbers.set("period", hour < 12 ? 0 : 1);
  if (parts.has("period") && numbers.has("hour")) numbers.set("hour", hour % 12 || 12);
  if (exists && numbers.size === parts.size && parts.keys().every((unit) => numbers.has(unit))) return numbers;
  const joined = (forms: Partial<Record<Unit, string>>, gap: string): string =>
    UNITS.flatMap((unit) => (parts.has(unit) && forms[unit]) || []).join(gap);
  const format = [
    joined({ year: "YYYY", month: "MM", day: "DD" }, "-"),
    joined({ hour: "HH", minute: "MM", second: "SS" }, ":"),
  ];
  throw new Stopped("invalid_value", `takes a real ${format.filter(Boolean).join("T")}`);
}

function monthNames(month: number): string[] {
  const inLanguage = (language: string): string[] =>
    (["long", "short"] as const).map((style) => new Date(2000, month - 1).toLocaleString(language, { month: style }));
  const declared = /^[a-z]{2,3}\b/i.exec(document.documentElement.lang)?.[0] ?? "en";
  return [declared, navigator.language, "en"].flatMap(inLanguage).map((name) => name.toLowerCase().replace(".", ""));
}

/** Whether a part's text is this value of its unit. */
function reads(text: string, unit: Unit, value: number): boolean {
  const plain = tidy(text).toLowerCase().replace(/\./g, "");
  const digits = /\d+/.exec(plain)?.[0];
  if (unit === "period") return plain.startsWith(value === 0 ? "a" : "p");
  if (digits === undefined) return unit === "month" && monthNames(value).includes(plain);
  return Number(digits) === (unit === "year" && digits.length === 2 ? value % 100 : value);
}

function describePart(field: Element, unit: Unit, value: number): DatePart {
  const item = itemOf(field);
  const showing = (text: string): DatePart["item"] => ({ ...item, value: shownValue(field, tidy(text)) });
  if (field instanceof HTMLSelectElement) {
    const [label, shown] = [
      [...field.options].find((option) => reads(option.label, unit, value))?.label,
      field.selectedOptions[0]?.label ?? "",
    ];
    return { item: showing(shown), kind: "select", text: label ?? String(value), holds: reads(shown, unit, value) };
  }
  const input = field instanceof HTMLInputElement ? field : undefined;
  const isShort = unit === "year" && (input?.maxLength === 2 || /^(yy|jj|aa)$/i.test(input?.placeholder ?? ""));
  const digits = String(isShort ? value % 100 : value).padStart(input?.type === "number" ? 1 : 2, "0");
  const shown = input?.value ?? field.textContent;
  const text = unit === "period" ? (value === 0 ? "AM" : "PM").slice(0, input ? 2 : 1) : digits;
  return { item: showing(shown), kind: input ? "input" : "keys", text, holds: reads(shown, unit, value) };
}

export function dateParts(args: FillArgs): SplitDate {
  const isFirst = hasElement(args);
  const target = isFirst ? locate(args) : holder;
  if (isFirst && target) holder = splitDateOf(target);
  const parts = holder?.isConnected ? partsIn(holder) : undefined;
  if (!target || !parts) throw new Stopped("ref_not_found", "is no longer on the page");
  const numbers = numbersOf(args.text, parts);
  if (isFirst) checkUsable(parts.values().next().value ?? target);
  const described = UNITS.flatMap((unit) => {
    const field = parts.get(unit);
    return field ? describePart(field, unit, numbers.get(unit) ?? 0) : [];
  });
  return { element: describe(target), parts: described };
}
