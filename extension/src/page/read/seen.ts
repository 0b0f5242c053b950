// The text that a person sees in one element, for uses that do not walk the whole page.

import { PAST_CUT } from "../cuts";
import { childrenOf, lineage, matches, parentOf, styleOf } from "../dom";
import { remembered } from "../memo";
import { withoutInvisible } from "../text";
import { affixesOf } from "./generated";
import { Pen, spelled } from "./marks";
import { boxOf, isInBounds, isInline, isLegible, sightWithin } from "./sight";

/** Elements whose text is never drawn as such. */
export const UNDRAWN = new Set("script style noscript template head title desc defs datalist".split(" "));

const showsText = remembered((element: Element): boolean => {
  const style = styleOf(element);
  const drawn = style.display === "contents" || element.checkVisibility();
  return drawn && style.visibility === "visible" && isLegible(element, style, sightWithin(element));
});

export function isSeen(text: Text): boolean {
  const parent = parentOf(text);
  return parent !== null && showsText(parent) && isInBounds(boxOf(text), sightWithin(parent));
}

/** Grids reuse their rows and cells, and then only these numbers give the order in which they are drawn. */
function inStatedOrder(children: Node[]): Node[] {
  const first = children.length > 1 ? children.find((child) => child instanceof Element) : undefined;
  if (!first || !matches(first, "[aria-rowindex], [aria-colindex]")) return children;
  const parts = children.filter((child) => child instanceof Element);
  const [row, column] = [(e: Element) => Number(e.ariaRowIndex), (e: Element) => Number(e.ariaColIndex)];
  if (!parts.every(row) && !parts.every(column)) return children;
  parts.sort((a, b) => (row(a) && row(b) && row(a) - row(b)) || column(a) - column(b));
  return children.map((child) => (child instanceof Element ? (parts.shift() ?? child) : child));
}

/** The children that are drawn: a closed details element shows only its summary. */
export function drawnChildren(element: Element): Node[] {
  const children = childrenOf(element);
  const shut = element instanceof HTMLDetailsElement && !element.open;
  return shut ? children.filter((child) => child.nodeName === "SUMMARY") : inStatedOrder(children);
}

/** The text of the line that an element is a part of, as far as a secret in it and its name may reach. */
export function lineAround(element: Element): string | undefined {
  const block = lineage(element).find((around) => !isInline(styleOf(around).display));
  if (!block || block === element || !block.contains(element)) return undefined;
  const range = new Range();
  range.setStart(block, 0);
  range.setEndBefore(element);
  const start = range.toString().length;
  return block.textContent.slice(Math.max(start - PAST_CUT, 0), start + 4 * PAST_CUT);
}

type Replace = (element: Element) => string | undefined;

/**
 * Returns the text with a line for each block, and stops soon after limit. Where replace returns
 * a text for an element, that stands for the element.
 */
export function seenText(root: Element, limit: number, replace?: Replace): string {
  return spelled(writtenText(root, limit, replace));
}

/** The same, as a Pen writes it. */
export function writtenText(root: Element, limit: number, replace?: Replace): string {
  let text = "";
  const pen = new Pen();
  const separate = (gap: string): void => {
    if (gap) pen.lift();
    text += gap;
  };
  for (const pending: (Node | (() => void))[] = [root]; pending.length > 0 && text.length <= limit; ) {
    const node = pending.pop();
    if (typeof node === "function") {
      node();
    } else if (node instanceof Text) {
      const plain = withoutInvisible(node.data).replace(/\s+/g, " ");
      if (node.data.trim() === "") separate(plain);
      else if (isSeen(node)) text += pen.write(plain, parentOf(node) ?? root);
    } else if (node instanceof Element && !UNDRAWN.has(node.localName)) {
      const { display } = styleOf(node);
      if (display === "none") continue;
      const gap = node.localName === "br" ? "\n" : isInline(display) ? "" : display.startsWith("inline") ? " " : "\n";
      const standIn = replace?.(node);
      separate(standIn === undefined ? gap : ` ${standIn} `);
      if (standIn !== undefined) continue;
      const [before, after] = affixesOf(node);
      text += pen.write(before, node);
      pending.push(() => {
        text += pen.write(after, node);
        separate(gap);
      });
      for (const child of drawnChildren(node).reverse()) pending.push(child);
    }
  }
  return text.replace(/\s+/g, (gap) => (gap.includes("\n") ? "\n" : " ")).trim();
}
