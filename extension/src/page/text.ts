import { noteCut } from "./cuts";

// Characters that draw nothing can carry a message to a model that no person sees. A lone joiner
// and the tags of a regional flag are real writing, and stay.
const INVISIBLE =
  /(\u{1F3F4}[\u{E0061}-\u{E007A}]{5}\u{E007F})|[\u{E0000}-\u{E007F}]+|[\u200B\u2060-\u2064\uFEFF]+|(?:\u200C|\u200D){2,}|\p{Variation_Selector}{2,}/gu;
const MAYBE_INVISIBLE = /[\u200B-\u2064]|[\uFE00-\uFEFF]|\uDB40/;

export function withoutInvisible(text: string): string {
  return MAYBE_INVISIBLE.test(text) ? text.replace(INVISIBLE, "$1") : text;
}

/** Spells invisible characters out. Tag characters mirror ASCII. */
export function spellInvisible(text: string): string {
  const spell = (char: string): string => {
    const code = char.codePointAt(0) ?? 0;
    return code >= 0xe0020 && code < 0xe007f
      ? String.fromCodePoint(code - 0xe0000)
      : `<U+${code.toString(16).toUpperCase()}>`;
  };
  return text.replace(INVISIBLE, (run, flag?: string) => flag ?? Array.from(run, spell).join(""));
}

/** Text as one line, as a person reads it. */
export function tidy(text: string): string {
  return text && withSingleSpaces(withoutInvisible(text));
}

/** A single space is left alone, which spares most texts a copy. */
export function withSingleSpaces(text: string): string {
  return text.replace(/\s{2,}|[^\S ]/g, " ").trim();
}

/** Shortens a text. Nothing else may, or the start of a secret would show. */
export function clip(text: string, limit: number): string {
  if (text.length <= limit) return text;
  const kept = text.slice(0, Math.max(limit - 1, 0)).replace(/[\uD800-\uDBFF]$/, "");
  noteCut(text, kept.length);
  return `${kept}…`;
}

export function lettersOf(text: string): string {
  return text.replace(/[^\p{L}\p{N}]+/gu, "").toLowerCase();
}

/** Whether two texts differ only in case, spaces and punctuation. */
export function sameWords(a: string, b: string): boolean {
  if (a === b) return true;
  const letters = Math.abs(a.length - b.length) < 20 ? lettersOf(a) : "";
  return letters !== "" && letters === lettersOf(b);
}

export function withoutSpaces(text: string): string {
  return text.replace(/\s/g, "");
}
