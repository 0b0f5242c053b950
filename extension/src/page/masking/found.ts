// Gathers a document's secrets: what its sensitive fields hold, what it shows under a label, and what the policy selects.

import { byTag } from "../dom";
import { isHiddenSecret, isSensitive, markSensitive } from "../sensitive";
import { findings } from "./findings";
import { strengthOf } from "./strength";

/** A shorter value would mask ordinary words and numbers. */
const MIN_FIELD_VALUE = 6;
const MIN_SELECTED_TEXT = 3;

let selectors: string[] = [];
let invalid: string | undefined;

/** Sets the policy's selectors. */
export function hideSelectors(list: string[]): void {
  selectors = list.filter(isSelector);
  invalid = list.find((selector) => !selectors.includes(selector));
}

function isSelector(selector: string): boolean {
  try {
    new DocumentFragment().querySelector(selector);
    return true;
  } catch {
    return false;
  }
}

export function isSelected(element: Element): boolean {
  return selectors.some((selector) => element.matches(selector));
}

export function invalidSelector(): string | undefined {
  return invalid;
}

/** Whether each weak value is also something else on this page. */
const ordinary = new Map<string, boolean>();
const typed: string[] = [];

function isShown(value: string): boolean {
  const others = [...findings().fields.keys()].filter((field) => field.type !== "hidden" && !isSensitive(field));
  const text = [document.title, document.body?.innerText, ...others.map((field) => field.value)].join("\n");
  return new RegExp(`(?<![a-z\\d])${value}(?![a-z\\d])`, "i").test(text);
}

/** Notes a text before it goes into a field. Only then can a page's own use of it be told from its echo. */
export function noteTyping(text: string, sensitive: boolean): void {
  if (text.length < MIN_FIELD_VALUE) return;
  if (strengthOf(text) !== "strong") ordinary.set(text, !sensitive || (ordinary.get(text) ?? isShown(text)));
  if (sensitive) typed.push(text);
}

function treatmentOf(value: string): "secrets" | "words" | "ordinary" {
  const strength = strengthOf(value);
  if (strength === "word" && !ordinary.has(value)) ordinary.set(value, isShown(value));
  return ordinary.get(value) ? "ordinary" : strength === "word" ? "words" : "secrets";
}

/** The secrets that have been typed since the last call. */
export function takeTyped(): string[] {
  return typed.splice(0).filter((text) => treatmentOf(text) === "secrets");
}

function selectedTexts(page: Document): string[] {
  const texts: string[] = [];
  for (const selected of selectors.flatMap((selector) => [...page.querySelectorAll(selector)])) {
    for (const field of [selected, ...selected.querySelectorAll("input, textarea")]) {
      if (field.matches("input, textarea")) markSensitive(field);
    }
    const walker = document.createTreeWalker(selected, NodeFilter.SHOW_TEXT);
    while (walker.nextNode()) {
      const text = walker.currentNode.nodeValue?.trim() ?? "";
      if (text.length >= MIN_SELECTED_TEXT) texts.push(text);
    }
  }
  return texts;
}

/** Tokens are the secrets that only the markup has. */
export function secretsOfPage(page = document): Record<"secrets" | "tokens" | "words" | "ordinary", string[]> {
  const selected = selectedTexts(page);
  const { secrets: labelled, fields } = findings(page);
  const held = [...fields.keys()].filter((field) => field.value.length >= MIN_FIELD_VALUE && isSensitive(field));
  const isToken = (field: { type: string; value: string }): boolean =>
    field.type === "hidden" && strengthOf(field.value) === "strong";
  const values = Map.groupBy(held, (field) => (isToken(field) ? "tokens" : treatmentOf(field.value)));
  const valuesOf = (key: Parameters<typeof values.get>[0]): string[] =>
    values.get(key)?.map(({ value }) => value) ?? [];
  const inHead = [...byTag(page, "meta")].flatMap((meta) => {
    const { name, id, content } = meta;
    const names = [name, id, meta.getAttribute("property") ?? ""];
    return isHiddenSecret(names, content) && strengthOf(content) === "strong" ? content : [];
  });
  return {
    secrets: [...new Set([...valuesOf("secrets"), ...labelled, ...selected])],
    tokens: [...new Set([...valuesOf("tokens"), ...inHead])],
    words: valuesOf("words"),
    ordinary: valuesOf("ordinary"),
  };
}
