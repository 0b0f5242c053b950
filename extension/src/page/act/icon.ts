// What hints at the meaning of a control that has no words.

import type { ControlIcon } from "../../protocol.gen";
import { childrenOf } from "../dom";
import { clip, tidy } from "../text";

/** Anything with more elements than this is a region, whose icons are not its own. */
const MAX_PARTS = 30;
const MAX_HINTS = 40;
const MAX_HINT = 200;
const TIP = /^(title|alt|aria-label|aria-description|data-.*(tooltip|title|tip|tippy)(-content|-text)?)$/;
const NAME = /^(class|id|name|icon|data-(.*-)?(test-?id|test|qa|cy|icon|lucide|action|method))$/;
const ADDRESS = /^(formaction|data-(.*-)?(url|href)|(data-)?hx-(post|put|patch))$/;
/** Classes that come and go with the pointer. An approval would not outlast them. */
const PASSING = /hover|focus|active|pressed|ripple|tooltip/i;

export function iconOf(control: Element): ControlIcon | undefined {
  const parts = [control];
  for (const part of parts) {
    if (parts.length > MAX_PARTS || part instanceof HTMLFormElement) return undefined;
    if (part.localName === "svg") parts.push(...part.querySelectorAll("title, use"));
    else parts.push(...childrenOf(part, MAX_PARTS).filter((child) => child instanceof Element));
  }
  return {
    tips: hints(parts, (part) => [...valuesOf(part, TIP), part.localName === "title" ? part.textContent : ""]),
    names: hints(parts, namesOf),
    addresses: hints(parts, (part) => valuesOf(part, ADDRESS)),
  };
}

function hints(parts: Element[], of: (part: Element) => string[]): string[] {
  const all = new Set(parts.flatMap(of).map((hint) => clip(tidy(hint), MAX_HINT)));
  return [...all].filter((hint) => hint !== "").slice(0, MAX_HINTS);
}

function valuesOf(element: Element, names: RegExp): string[] {
  return [...element.attributes].filter(({ name }) => names.test(name)).map(({ value }) => value);
}

function namesOf(part: Element): string[] {
  const picture = part.matches("img, input, use") ? valuesOf(part, /^(src|href|xlink:href)$/) : [];
  return [
    ...valuesOf(part, NAME).flatMap((value) => value.split(/\s+/).filter((name) => !PASSING.test(name))),
    ...part.getAttributeNames().filter((name) => name.endsWith("-delete")), // as in hx-delete
    ...picture.filter((address) => !address.startsWith("data:")).map(fileName),
    // An icon font draws a word as a picture.
    part.childElementCount === 0 && part.localName !== "title" ? part.textContent : "",
  ];
}

/** The last part of an address: the symbol of a sprite, or else the file. */
function fileName(address: string): string {
  return address.replace(/\?[^#]*/, "").replace(/^.*[/#]/, "");
}
