// Spells out what the look of a text says: that it is struck through, raised or lowered.

import { byTag, lineage, parentOf, styleOf } from "../dom";
import { remembered } from "../memo";
import { isCrossedOut } from "./generated";
import { mayHavePseudo } from "./sheets";
import { isInline, shiftOf } from "./sight";

// These stand around struck text until its pieces have been joined. Unicode reserves them for such use.
const [START, END] = ["\uFDD0", "\uFDD1"];
export const STRUCK = "~~";
const TOUCHES = /([\p{L}\p{N})]|\d[.,])$/u;
const MAX_LEVELS = 4;

type Decorated = CSSStyleDeclaration & { webkitTextDecorationsInEffect: string };

const hasDeletions = remembered((root: Node): boolean => byTag(root, "del").length > 0);

export function isStruck(element: Element, style = styleOf(element), hasPseudo = mayHavePseudo(element)): boolean {
  // Unlike text-decoration, this includes the lines that ancestors draw.
  if ((style as Decorated).webkitTextDecorationsInEffect.includes("line-through")) return true;
  if (hasDeletions(element.getRootNode()) && Element.prototype.closest.call(element, "del")) return true;
  return hasPseudo && isCrossedOut(element);
}

/** How many steps an element's text stands above its line. */
function levelOf(element: Element): number {
  let level = 0;
  for (const inline of lineage(element).take(MAX_LEVELS)) {
    const [style, parent] = [styleOf(inline), parentOf(inline)];
    if (!parent || !isInline(style.display)) break;
    level += shiftOf(style, styleOf(parent));
  }
  return level;
}

const sizeOf = (element: Element): number => Number.parseFloat(styleOf(element).fontSize);

/** What keeps two texts that touch from reading as one number or word. */
function joint(before: string, from: Element, after: string, to: Element): string {
  if (!TOUCHES.test(before.slice(-2)) || !/^[-+−]?[\p{L}\p{N}]/u.test(after)) return "";
  const [was, is] = [levelOf(from), levelOf(to)];
  if (is > was && is > 0) return /^\p{L}{2,}$/u.test(after) ? "" : "^"; // 1st is a word
  if (is < was && was > 0) return " ";
  if (!/\d$/.test(before) || !/^\d/.test(after)) return "";
  if (is !== was) return is < was ? "_" : " ";
  return Math.abs(Math.log(sizeOf(from) / sizeOf(to))) > 0.15 ? " " : "";
}

/** Writes the texts of a line, in their order. What it returns is put together, and then `spelled`. */
export class Pen {
  private text = "";
  private element: Element | undefined;

  /** Struck may be given by one who has asked already. */
  write(text: string, element: Element, struck?: boolean): string {
    if (text === "") return "";
    const gap = this.element && this.element !== element ? joint(this.text, this.element, text, element) : "";
    this.text = text;
    this.element = element;
    const marked = struck ?? (/\S/.test(text) && isStruck(element));
    return gap + (marked ? text.replace(/\S(.*\S)?/s, `${START}$&${END}`) : text);
  }

  /** The next text does not touch the last. */
  lift(): void {
    this.element = undefined;
  }
}

function merged(written: string): string {
  return written.replace(/\uFDD1([^\S\n]*)\uFDD0/g, "$1");
}

export function spelled(written: string): string {
  if (!written.includes(START)) return written;
  return merged(written)
    .replace(/\uFDD1(?=[\p{L}\p{N}\p{Sc}])/gu, "$& ")
    .replace(/[\uFDD0\uFDD1]/g, STRUCK);
}

/** The text without its marks, if all of it is struck. */
export function whollyStruck(written: string): string | undefined {
  return written.startsWith(START) ? /^\uFDD0([^\uFDD1]*)\uFDD1$/.exec(merged(written))?.[1] : undefined;
}
