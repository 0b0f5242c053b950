// Finds a secret in a text, however each of its characters is escaped there.

import { strengthOf } from "../../page/masking/strength";

/** A regular expression has a limited size, so a longer secret is sought piece by piece. */
const PIECE_LENGTH = 400;
const ENTITIES: Record<string, string> = { "&": "amp", "<": "lt", ">": "gt", '"': "quot", "'": "apos" };
const ESCAPES: Record<string, string> = { "\b": "b", "\f": "f" };
/** An address inside an address is encoded twice. */
const PERCENT = "%(?:25)*";
const SPACE = String.raw`(?:\s|\+|${PERCENT}(?:20|0[9AaDd]|2[Bb])|%C2%A0|&nbsp;|&#(?:32|10|160);|\\[nrt])`;
/** The end of an escape, which is no part of the word after it. */
const AFTER_ESCAPE = String.raw`(?<=%[\dA-Fa-f]{2}|\\[nrt]|\\u[\dA-Fa-f]{4})`;

export type Span = [start: number, end: number];

function hex(code: number, digits: number): string {
  const inEitherCase = (digit: string): string => `[${digit}${digit.toUpperCase()}]`;
  return code.toString(16).padStart(digits, "0").replace(/[a-f]/g, inEitherCase);
}

/** A character as it is, and as addresses, HTML and JSON spell it. */
function anySpelling(char: string): string {
  if (/[a-z\d]/i.test(char)) return char;
  if (/\s/.test(char)) return `${SPACE}+`;
  const code = char.codePointAt(0) ?? 0;
  const units = char.split("").map((unit) => unit.charCodeAt(0));
  const itself = units.map((unit) => `\\u${unit.toString(16).padStart(4, "0")}`).join("");
  const spellings = [
    Array.from(new TextEncoder().encode(char), (byte) => PERCENT + hex(byte, 2)).join(""),
    `&(?:amp;)?(?:#0*${code}|#[xX]0*${hex(code, 1)}${ENTITIES[char] ? `|${ENTITIES[char]}` : ""});`,
    units.map((unit) => `\\\\+u${hex(unit, 4)}`).join(""),
    ESCAPES[char] ? `\\\\${ESCAPES[char]}` : /["'/\\]/.test(char) ? `\\\\{1,7}${itself}` : undefined,
    itself,
  ];
  return `(?:${spellings.filter(Boolean).join("|")})`;
}

/** A number or a word is a secret only where it stands by itself. */
function patternOf(chars: string[], secret: string): RegExp {
  const body = chars.map(anySpelling).join("");
  const neighbour = /^\d+$/.test(secret) ? "\\d" : strengthOf(secret) === "word" ? "\\w" : "";
  return new RegExp(neighbour ? `(?:(?<!${neighbour})|${AFTER_ESCAPE})${body}(?!${neighbour})` : body, "g");
}

export class Spellings {
  /** A part that every spelling has. Few texts hold it, so few patterns are ever compiled. */
  private readonly anchor: string;
  private patterns: RegExp[] | undefined;

  constructor(readonly secret: string) {
    const plain: string[] = secret.match(/[a-z\d]+/gi) ?? [];
    this.anchor = plain.reduce((longest, part) => (part.length > longest.length ? part : longest), "");
  }

  mayBeIn(text: string): boolean {
    return text.includes(this.anchor);
  }

  spansIn(text: string): Span[] {
    if (!this.mayBeIn(text)) return [];
    this.patterns ??= this.compile();
    return this.patterns.flatMap((pattern) =>
      Array.from(text.matchAll(pattern), ({ index, 0: found }): Span => [index, index + found.length]),
    );
  }

  private compile(): RegExp[] {
    // A page drops the spaces around a text, and collapses those in it.
    const chars = [...this.secret.trim().replace(/\s+/g, " ")];
    const patterns: RegExp[] = [];
    for (let at = 0; at < chars.length; at += PIECE_LENGTH) {
      const start = Math.max(Math.min(at, chars.length - PIECE_LENGTH), 0);
      patterns.push(patternOf(chars.slice(start, start + PIECE_LENGTH), this.secret));
    }
    return patterns;
  }
}

/** Replaces each stretch of a text that is any of the secrets. Those that touch or overlap are one stretch. */
export function replaceSecrets(text: string, secrets: Spellings[], replace: (found: string) => string): string {
  const stretches: Span[] = [];
  for (const [start, end] of secrets.flatMap((secret) => secret.spansIn(text)).sort(([a], [b]) => a - b)) {
    const last = stretches.at(-1);
    if (last && start <= last[1]) last[1] = Math.max(last[1], end);
    else stretches.push([start, end]);
  }
  let [result, done] = ["", 0];
  for (const [start, end] of stretches) {
    result += text.slice(done, start) + replace(text.slice(start, end));
    done = end;
  }
  return result + text.slice(done);
}
