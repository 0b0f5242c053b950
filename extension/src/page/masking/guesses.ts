// A selector such as [value^="a"] would spell a secret out, letter by letter. So it sees attributes as the agent does.

import { MASK } from "../../batch";
import { isMirror } from "../sensitive";
import { secretsOfPage } from "./found";
import { fits, kindOf } from "./labels";
import { looksGenerated } from "./strength";

/** An escape, or a test of an attribute's value, as the browser writes them. */
const TEST = /\\.|\[(?:[\w*]*\|(?!=))?((?:[\w-]|\\.|\P{ASCII})+)[~|^$*]?="(?:[^"\\]|\\.)*"(?: [is])?\]/gu;
/** A value after its name or after a part of a path. These take in what the daemon masks in an address or in JSON. */
const NAMED = /(?<=([\w-]{2,64})(?:\]?\\?["']?\s*[=:]\s*\\?["']?|\/))(?<!\/\/)[^\s&"'#,;/\\]+/g;
const MAY_NAME_SECRET = /key$|sig|code$|auth|sid$|session|ticket|pass|pw|reset|recover|activat|verify|magic|invite/i;

function shownValue(element: Element, { name, value }: Attr, secrets: string[]): string {
  const kind = kindOf(name);
  if (isMirror(element, name) || (kind && fits(kind, value))) return MASK;
  return secrets
    .reduce((rest, secret) => rest.replaceAll(secret, MASK), value)
    .replace(NAMED, (named, label: string) => {
      const isLong = named.length >= 16 && looksGenerated(named);
      return kindOf(label) === "password" || (kindOf(label) ? named.length >= 8 : isLong && MAY_NAME_SECRET.test(label))
        ? MASK
        : named;
    });
}

function pathOf(element: Element): string {
  const steps: string[] = [];
  for (let step = element; step.parentElement; step = step.parentElement)
    steps.unshift(
      `:nth-child(${[...step.parentElement.childNodes].filter((n) => n instanceof Element).indexOf(step) + 1})`,
    );
  return [":root", ...steps].join(">");
}

/** Makes a test come out, for each element that holds a secret, as it would for the mask. */
function blinded(test: string, name: string, secrets: string[]): string {
  const [passing, failing]: [string[], string[]] = [[], []];
  const standIn = document.implementation.createHTMLDocument().createElement("p");
  for (const element of document.querySelectorAll(`[${name}]`)) {
    const attribute: Attr | null = Element.prototype.getAttributeNode.call(element, name.replace(/\\(.)/g, "$1"));
    const shown = attribute && shownValue(element, attribute, secrets);
    if (!attribute || shown === attribute.value) continue;
    standIn.setAttributeNode(Object.assign(attribute.cloneNode() as Attr, { value: shown }));
    const passes = standIn.matches(test);
    if (passes !== Element.prototype.matches.call(element, test)) (passes ? passing : failing).push(pathOf(element));
  }
  return `:is(${[failing.length > 0 ? `${test}:not(${failing.join()})` : test, ...passing].join()})`;
}

/** Throws for a selector that is not valid. */
export function withoutGuesses(selector: string): string {
  new DocumentFragment().querySelector(selector);
  if (!selector.includes("=")) return selector;
  const sheet = new CSSStyleSheet();
  sheet.insertRule(`${selector}{}`);
  const { secrets, tokens } = secretsOfPage();
  return (sheet.cssRules[0] as CSSStyleRule).selectorText.replace(TEST, (test, name?: string) =>
    name ? blinded(test, name, [...secrets, ...tokens]) : test,
  );
}
