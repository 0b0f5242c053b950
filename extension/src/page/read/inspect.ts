// Questions about one element.

import { MASK } from "../../batch";
import type { Excerpt, HTMLArgs, Locator, Markup, Presence } from "../../protocol.gen";
import { isVisible, matches } from "../dom";
import { codeEditorsIn, drawnPart } from "../editors";
import { hasElement, itemOf, locate, matching, pinOf } from "../nodes";
import { isMirror, isSensitive } from "../sensitive";
import { excerptsIn } from "./excerpts";
import { nameOf } from "./names";
import { lineAround } from "./seen";

/** A selector may match several elements here: a visible one, if any, speaks for them. */
export function probe(locator: Locator): Presence {
  const pixelRatio = devicePixelRatio;
  if (!hasElement(locator))
    return { item: {}, visible: true, pixelRatio, box: { x: 0, y: 0, width: innerWidth, height: innerHeight } };
  const all = locator.selector ? matching(locator.selector) : [];
  const element = all.find(isVisible) ?? all[0] ?? locate(locator);
  const { x, y, width, height } = element.getBoundingClientRect();
  const item = pinOf(locator, element)?.item ?? itemOf(element);
  return { item, visible: isVisible(element), pixelRatio, box: { x, y, width, height } };
}

export function html({ root, maxChars }: HTMLArgs): Markup {
  const original = root ? locate(root) : document.documentElement;
  // A copy in a document without a window loads nothing and runs nothing.
  const copy = document.implementation.createHTMLDocument().importNode(original, true);
  const holders = (top: Element): Element[] =>
    [top, ...Element.prototype.querySelectorAll.call(top, "*")].filter(
      (element) => matches(element, "input, textarea, [contenteditable], [value]") || element.localName.includes?.("-"),
    );
  const copies = holders(copy);
  holders(original).forEach((holder, i) => {
    const twin = copies[i];
    if (!twin || twin instanceof HTMLFormElement) return;
    for (const name of twin.getAttributeNames()) if (isMirror(holder, name)) twin.setAttribute(name, MASK);
    if (isSensitive(holder) && twin.textContent) twin.textContent = MASK;
  });
  const markup = (!root && document.doctype ? `<!DOCTYPE ${document.doctype.name}>` : "") + copy.outerHTML;
  // The ellipsis tells the worker that a cookie may have been cut here. The daemon drops the whole end.
  const cut = markup.length > maxChars;
  return { html: cut ? `${markup.slice(0, maxChars)}…` : markup, cut, around: root && lineAround(original) };
}

export function excerpts(locator: Locator): Excerpt[] {
  const root = hasElement(locator) ? locate(locator) : document.documentElement;
  return [...excerptsIn(root), ...editorsIn(root)];
}

function editorsIn(root: Element): Excerpt[] {
  return codeEditorsIn(root).flatMap((editor) => {
    const part = drawnPart(editor);
    const of = { role: "textbox", name: nameOf(editor, "textbox") };
    return part ? { ...part, of, unit: "lines", estimated: true } : [];
  });
}
