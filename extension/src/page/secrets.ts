// Values that the worker masks wherever else they turn up: in the console, a URL or a script's result.

import { MAX_SECRETS } from "../batch";
import { type Identity, identity } from "./identity";
import { isSensitive, markSensitive } from "./sensitive";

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

/** What the worker is told with each answer, and does not pass on. */
export interface DocumentReport extends Identity {
  secrets: string[];
  /** A selector of the policy's that is not CSS. Only a browser can tell. */
  invalid?: string;
  /** The document has more secrets than these. */
  overflow: boolean;
}

export function documentReport(): DocumentReport {
  const secrets = secretsOfPage();
  return { ...identity(), secrets: secrets.slice(0, MAX_SECRETS), invalid, overflow: secrets.length > MAX_SECRETS };
}

function secretsOfPage(): string[] {
  const texts: string[] = [];
  for (const selected of selectors.flatMap((selector) => [...document.querySelectorAll(selector)])) {
    for (const field of [selected, ...selected.querySelectorAll("input, textarea")]) {
      if (field.matches("input, textarea")) markSensitive(field);
    }
    const walker = document.createTreeWalker(selected, NodeFilter.SHOW_TEXT);
    while (walker.nextNode()) {
      const text = walker.currentNode.nodeValue?.trim() ?? "";
      if (text.length >= MIN_SELECTED_TEXT) texts.push(text, text.replace(/\s+/g, " "));
    }
  }
  const values = [...document.querySelectorAll<HTMLInputElement>("input, textarea")].flatMap((field) =>
    field.value.length >= MIN_FIELD_VALUE && isSensitive(field) ? field.value : [],
  );
  return [...new Set([...values, ...texts])];
}
