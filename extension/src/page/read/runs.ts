// Finds a text among the text nodes that a person sees in an element.

import { childrenOf, styleOf } from "../dom";
import { remembered } from "../memo";
import { withoutInvisible, withoutSpaces } from "../text";
import { isSeen, UNDRAWN } from "./seen";

/** Text nodes that follow each other. */
export interface Run {
  nodes: [Text, ...Text[]];
  before: Text | undefined;
  after: Text | undefined;
}

/** A text without what may differ between the page and its print. */
export const essenceOf = (text: string): string => withoutSpaces(withoutInvisible(text)).toLowerCase();

export const seenTextsIn = remembered((root: Element): Text[] => {
  const texts: Text[] = [];
  for (const pending: Node[] = [root]; pending.length > 0; ) {
    const node = pending.pop();
    if (node instanceof Text) {
      if (essenceOf(node.data) !== "" && isSeen(node)) texts.push(node);
    } else if (node instanceof Element && !UNDRAWN.has(node.localName) && styleOf(node).display !== "none") {
      for (const child of childrenOf(node).reverse()) pending.push(child);
    }
  }
  return texts;
});

/** The runs of whole nodes that read as a text, in any case and with any spacing. */
export const runsIn = remembered((root: Element) =>
  remembered((text: string): Run[] => {
    const [wanted, texts] = [essenceOf(text), seenTextsIn(root)];
    const essences = texts.map((node) => essenceOf(node.data));
    return texts.flatMap((first, start): Run | [] => {
      let [end, read] = [start, 0];
      for (let next = essences[end]; next && wanted.startsWith(next, read); next = essences[++end]) read += next.length;
      if (read === 0 || read < wanted.length) return [];
      return { nodes: [first, ...texts.slice(start + 1, end)], before: texts[start - 1], after: texts[end] };
    });
  }),
);

/** Where a text node's letters are drawn, line by line. */
export function boxesOfText(text: Text): DOMRect[] {
  const range = new Range();
  range.setStart(text, text.length - text.data.trimStart().length);
  range.setEnd(text, text.data.trimEnd().length);
  return [...range.getClientRects()].filter((box) => box.width > 0 && box.height > 0);
}
