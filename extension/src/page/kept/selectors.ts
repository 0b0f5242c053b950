// Which elements a selector may begin or cease to match when one feature of one element changes.
// The selectors are those that the browser has written out, so they are valid and spelled in one way.

/**
 * A feature is ".class", "#id", "[attribute", or one of those below. A state, such as ":hover" or
 * ".card:has(:checked)", is a feature too, and is spelled as a selector of the elements that are in it.
 */
export const FEATURES = {
  /** Pseudo-classes that follow from attributes, as :disabled does. */
  attributes: /:(any-link|link|visited|enabled|disabled|required|optional|read-only|read-write|lang|dir)\b/,
  /** What depends on the sibling next to an element, on those before it, on those after it, and on its content. */
  neighbour: /\+|:(first|last|only)-child\b/,
  earlier: /~|:(nth-child|nth-of-type|first-of-type|only-of-type)\b/,
  later: /:(nth-last-child|nth-last-of-type|last-of-type|only-of-type)\b/,
  content: /:empty\b/,
};

/** Where the matches are, seen from the element that has changed. Beyond itself, they may also be inside those named. */
export type Reach = "self" | "inside" | "next" | "following" | "siblings";

export interface Mention {
  feature: string;
  isState: boolean;
  /** What the element's name and attributes must match for the feature to matter, and the same with its ancestors. */
  own: string;
  filter: string;
  reach: Reach;
  /** What the affected elements match, before the change and after it. */
  subject: string;
}

interface Simple {
  text: string;
  /** Of a pseudo-class that is a function. */
  args?: string;
}

interface Compound {
  /** What joins it to the one before: "", " ", ">", "+" or "~". */
  combinator: string;
  simples: Simple[];
}

const NAME = String.raw`(?:\\(?:[\da-f]{1,6} ?|.)|[\w\-\u0080-\uffff])+`;
const STRING = String.raw`"(?:\\.|[^"\\])*"`;
const TOKEN = new RegExp(String.raw` ?([>+~,]) ?|( )|::?${NAME}|[.#]?${NAME}|\[(?:${STRING}|\\.|[^\]])*\]|.`, "gy");
const BRACKET = new RegExp(String.raw`\\.|${STRING}|[()]`, "g");
const AMPERSAND = new RegExp(String.raw`\\.|${STRING}|&`, "g");
const LOGICAL = /^:(is|where|not|-webkit-any)$/;
const CONSTANT = /^:(root|scope|host|host-context)$/;

function closingBracket(text: string, opening: number): number {
  let depth = 0;
  for (const { 0: token, index } of text.slice(opening).matchAll(BRACKET)) {
    depth += Number(token === "(") - Number(token === ")");
    if (depth === 0) return opening + index;
  }
  return text.length;
}

/** Splits a list of selectors into their compounds. What follows a pseudo-element is about that, and is left out. */
function parse(list: string): Compound[][] {
  const selectors: Compound[][] = [[{ combinator: "", simples: [] }]];
  let inPseudoElement = false;
  for (let at = 0; at < list.length; ) {
    TOKEN.lastIndex = at;
    const [text, sign, space] = TOKEN.exec(list) ?? [list.slice(at)];
    const start = at + text.length;
    at = text.startsWith(":") && list[start] === "(" ? closingBracket(list, start) + 1 : start;
    const [selector, combinator] = [selectors.at(-1) as Compound[], sign ?? space];
    const { simples } = selector.at(-1) as Compound;
    inPseudoElement = combinator === undefined && (inPseudoElement || text.startsWith("::"));
    if (combinator === ",") selectors.push([{ combinator: "", simples: [] }]);
    else if (combinator) selector.push({ combinator, simples: [] });
    else if (text === "|")
      simples.pop(); // a namespace
    else if (!inPseudoElement) simples.push({ text, args: at > start ? list.slice(start + 1, at - 1) : undefined });
  }
  return selectors;
}

/** The part of a compound that only the element's own name and attributes decide. */
function fixedPart({ simples }: Compound): string {
  const isFixed = (compounds: Compound[]): boolean =>
    compounds.length === 1 && compounds.every((one) => one.simples.every(({ text }) => !/^[:&]/.test(text)));
  return simples
    .map(({ text, args }) => {
      if (args !== undefined) return /^:(is|where)$/.test(text) && parse(args).every(isFixed) ? `:is(${args})` : "";
      return /^[:&*]/.test(text) ? "" : text;
    })
    .join("");
}

/** The fixed parts of a compound and of its ancestors. Its siblings may be what has changed. */
function filterOf(compounds: Compound[]): string {
  let [ancestors, own] = ["", ""];
  for (const compound of compounds) {
    const { combinator } = compound;
    if (combinator === " " || combinator === ">")
      ancestors = own ? `${ancestors}${own} ${combinator} ` : ancestors.replace(/> $/, "");
    own = fixedPart(compound);
  }
  return ancestors + (own || "*");
}

/** How far a change in a compound reaches through those that come after it, and then as far as their selector does. */
function reachOf([next, further]: Compound[], outer: Reach): Reach {
  if (!next) return outer;
  if (next.combinator === " " || next.combinator === ">") return "inside";
  if (outer === "siblings") return outer;
  const goesOn = further ? /[+~]/.test(further.combinator) : outer === "next" || outer === "following";
  return next.combinator === "+" && !goesOn ? "next" : "following";
}

const featuresIn = (text: string): string[] =>
  Object.entries(FEATURES).flatMap(([feature, pattern]) => (pattern.test(text) ? feature : []));

function* mentionsIn(compounds: Compound[], outer: Reach, subject: string): Generator<Mention, undefined> {
  for (const [i, compound] of compounds.entries()) {
    const [own, filter] = [fixedPart(compound) || "*", filterOf(compounds.slice(0, i + 1))];
    const place = { own, filter, reach: reachOf(compounds.slice(i + 1), outer), subject };
    const mention = (feature: string, isState = false): Mention => ({ feature, isState, ...place });
    yield* featuresIn(compound.combinator).map((feature) => mention(feature));
    for (const { text, args } of compound.simples) {
      const known = text.startsWith(":") ? featuresIn(text) : [];
      yield* known.map((feature) => mention(feature));
      if (/^[.#]/.test(text)) yield mention(text);
      else if (text.startsWith("["))
        yield mention(`[${/^\[(?:[\w*-]*\|(?!=))?([\w-]*)/.exec(text)?.[1]}`.toLowerCase());
      else if (text === ":has") yield mention(`${own}:has(${args})`, true);
      else if (LOGICAL.test(text))
        for (const inner of parse(args ?? "")) yield* mentionsIn(inner, place.reach, subject);
      else if (args?.includes(" of "))
        for (const inner of parse(args.replace(/^.*? of /, ""))) yield* mentionsIn(inner, "siblings", subject);
      else if (text.startsWith(":") && known.length === 0 && !CONSTANT.test(text))
        yield mention(args === undefined ? text : `${text}(${args})`, true);
    }
  }
}

const subjectOf = (compounds: Compound[]): string => fixedPart(compounds.at(-1) as Compound) || "*";

export function mentionsOf(list: string): Mention[] {
  return parse(list).flatMap((compounds) => [...mentionsIn(compounds, "self", subjectOf(compounds))]);
}

/** Writes out a nested rule's selectors. An ampersand in a string or an escape does not stand for the outer ones. */
export function nestedIn(outer: string, list: string): string {
  return list.replace(AMPERSAND, (token) => (token === "&" ? `:is(${outer})` : token));
}

/** A selector that matches all that a list can. */
export function subjectsOf(list: string): string {
  return parse(list).map(subjectOf).join();
}

/** Classes of which all that a list matches has one, if there are such. */
export function subjectClassesOf(list: string): string[] | undefined {
  const classes = parse(list).map((compounds) =>
    compounds.at(-1)?.simples.findLast(({ text }) => /^\.[\w-]+$/.test(text)),
  );
  return classes.every((simple) => simple !== undefined) ? classes.map(({ text }) => text.slice(1)) : undefined;
}
