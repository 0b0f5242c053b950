// A word for a control or a picture that has none, from what its author called it for other programs.

import { childrenOf, styleOf } from "../dom";
import { clip, tidy } from "../text";
import { words } from "./roles";

const MAX_PARTS = 12;
const MAX_TIP = 40;
const MAX_WORDS = 3;
const TIP = /^(title|aria-label|aria-description|data-.*(tooltip|title|tip|tippy)(-content|-text)?)$/;
const ICON = /^(icon|name|data-(.*-)?(icon|lucide|feather))$/;
const PURPOSE = /^data-(.*-)?(test-?id|test|qa|cy|action|command)$/;
/** The prefixes of icon sets. */
const SETS = /^(fa|bi|mdi|ri|ti|pi|ph|bx|la|uil|lucide|feather|\w*icons?)$/;
const NOISE = words(
  "icon icons ico btn button svg img image png jpg jpeg gif webp avif sprite symbol root mui solid regular light outline outlined rounded filled fill line fw sm md lg xl xs small medium large only wrapper container inner px the js has is with",
);
/** Most classes are about layout, so of those that do not say "icon" only such words count. */
const MEANINGS = words(
  "add archive attach back bell bold bookmark calendar cancel cart chat check clear close collapse comment copy cut delete dismiss download drag duplicate edit expand export favorite favourite filter flag folder forward fullscreen gear heart help history home import info italic like lock logout mail maximize menu minimize minus more mute next pause pencil pin play plus prev previous print redo refresh reload remove rename reply save search send settings share sort star stop strike trash underline undo unlock upload zoom",
);

/** A piece with a digit is a size or a hash, and may be a part of a secret. */
function wordsIn(identifier: string): string[] {
  const pieces = identifier.split(/[^\p{L}\p{N}]+/u).filter((piece) => !/\d/.test(piece));
  const parts = pieces.flatMap((piece) => piece.split(/(?<=\p{Ll})(?=\p{Lu})/u));
  return parts.filter((part) => part.length <= 15).map((part) => part.toLowerCase());
}

function phrase(all: string[]): string {
  const telling = all.filter((word) => (word.length > 1 || word === "x") && !NOISE.has(word) && !SETS.test(word));
  return [...new Set(telling)].slice(-MAX_WORDS).join(" ");
}

function valuesOf(element: Element, names: RegExp): string[] {
  return element.getAttributeNames().flatMap((name) => (names.test(name) && element.getAttribute(name)) || []);
}

/** The symbol of a sprite, or else the file. */
function drawingOf(part: Element): string[] {
  const { backgroundImage, maskImage } = styleOf(part);
  const styled = [backgroundImage, maskImage].flatMap((image) => /^url\("([^"]*)"\)$/.exec(image)?.[1] ?? []);
  const addresses = part.matches("img, input, use") ? valuesOf(part, /^(src|href|xlink:href)$/) : styled;
  return addresses
    .filter((address) => !/^(data|blob):/.test(address))
    .map((address) => address.replace(/\?[^#]*/, "").replace(/^.*[/#]/, ""))
    .filter((name) => /^[\w.@-]{1,40}$/.test(name));
}

function fromIconClass(part: Element): string[] {
  return [...part.classList]
    .filter((name) => !name.includes(":"))
    .flatMap((name) => {
      const all = wordsIn(name);
      const at = all.findIndex((word, i) => (i === 0 ? SETS.test(word) : word === "icon"));
      if (at < 0) return [];
      // In "icon-trash" the word follows. In "trash-icon" it comes first, as does that of a component in "toolbar-icon".
      return at < all.length - 1 ? phrase(all.slice(at + 1)) : phrase(all.filter((word) => MEANINGS.has(word)));
    });
}

function fromAnyName(part: Element): string[] {
  const names = [...part.classList, part.id].filter((name) => !name.includes(":"));
  return names.map((name) => phrase(wordsIn(name).filter((word) => MEANINGS.has(word))));
}

/** A shape in a diagram is known by what its class adds to that of its group: "port input" within a "node". */
function fromShapeClass(shape: Element): string[] {
  if (!(shape instanceof SVGGeometryElement)) return [];
  const wrapper = shape.parentElement?.textContent === "" ? shape.parentElement : shape;
  const known = new Set([...(wrapper.parentElement?.classList ?? [])].flatMap(wordsIn));
  return [...wrapper.classList, ...shape.classList]
    .map(wordsIn)
    .filter(([family = ""]) => known.has(family))
    .map((all) =>
      all
        .filter((word) => !known.has(word))
        .slice(-MAX_WORDS)
        .join(" "),
    );
}

/** What comes before a colon names the set. */
const spelt = (identifiers: string[]): string[] =>
  identifiers.map((identifier) => phrase(wordsIn(identifier.replace(/^.*:/, ""))));

/** The surest first. */
const SOURCES: ((part: Element) => string[])[] = [
  (part) =>
    [...valuesOf(part, TIP), part.localName === "title" ? part.textContent : ""]
      .filter((tip) => /\p{L}/u.test(tip) && !/^(true|false|top|bottom|left|right)$/.test(tip))
      .map((tip) => clip(tidy(tip), MAX_TIP)),
  (part) => spelt([...valuesOf(part, ICON), ...(part.localName === "use" ? drawingOf(part) : [])]),
  fromIconClass,
  (part) => spelt(valuesOf(part, PURPOSE)),
  fromAnyName,
  (part) => spelt(drawingOf(part)),
  fromShapeClass,
  (part) => (styleOf(part).cursor.endsWith("-resize") ? ["resize"] : []),
];

export function guessOf(control: Element): string | undefined {
  const parts = [control];
  for (const part of parts) {
    // Anything with more parts is a region, whose icons are not its own.
    if (parts.length > MAX_PARTS || part instanceof HTMLFormElement) return undefined;
    const inner = part.localName === "svg" ? part.querySelectorAll(":scope > title, use") : childrenOf(part, MAX_PARTS);
    // A toggle holds both its icons, and displays one.
    for (const child of inner)
      if (child instanceof Element && (child.localName === "title" || styleOf(child).display !== "none"))
        parts.push(child);
  }
  for (const source of SOURCES) {
    const guess = parts.flatMap(source).find(Boolean);
    if (guess) return guess;
  }
  return undefined;
}
