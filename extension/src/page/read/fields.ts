// Reads texts, values, states and attributes of elements as the document has them, drawn or not.

import { MASK } from "../../batch";
import type { ElementRead, FieldsArgs, FieldsRead, FieldValue, WantedField } from "../../protocol.gen";
import { matches, styleOf } from "../dom";
import { withoutGuesses } from "../masking/guesses";
import { itemOf, locate, matching } from "../nodes";
import { Stopped } from "../obstacle";
import { isMirror, isSensitive, isUnfinished } from "../sensitive";
import { excerptsIn } from "./excerpts";
import { lineAround } from "./seen";
import { isInline } from "./sight";
import { fieldText } from "./states";

/** A selector is kept from guessing at secrets only in the document itself, and these attributes hold none. */
const TESTS_ANY_VALUE = /\[(?!\s*(type|name|id|class|role|slot|part|aria-\w+|data-testid)\s*[~|^$*]?=)[^\]]*=/i;

const attributeOf = (element: Element, name: string): string | null =>
  Element.prototype.getAttribute.call(element, name);

function piecesOf(root: Element): string[] {
  const pieces: string[] = [];
  let piece = "";
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_ELEMENT | NodeFilter.SHOW_TEXT);
  const blocks = new Map<Node | null, Element>([[root, root]]);
  let last = root;
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    const block = blocks.get(node.parentNode) ?? root;
    if (node instanceof Element) blocks.set(node, isInline(styleOf(node).display) ? block : node);
    if (node.nodeName === "BR" || (node instanceof Text && block !== last)) {
      pieces.push(piece);
      [piece, last] = ["", block];
    }
    if (node instanceof Text) piece += node.parentElement && isSensitive(node.parentElement) ? MASK : node.data;
  }
  return [...pieces, piece];
}

function valueOfField(element: Element): FieldValue {
  const hasValue = matches(element, "input, select, option, button, output, data, meter, progress");
  const value = hasValue ? String((element as HTMLInputElement).value) : fieldText(element);
  if (value === undefined) return {};
  if (value && (isSensitive(element) || isUnfinished(element))) return { pieces: [MASK] };
  return { pieces: [value], name: nameOfHidden(element) };
}

/** The page script judges the fields that a person sees, and the daemon the others by their names. */
function nameOfHidden(element: Element): string | undefined {
  if (!matches(element, "meta, input[type=hidden]")) return undefined;
  return attributeOf(element, "name") ?? attributeOf(element, "id") ?? undefined;
}

function valueOfAttribute(element: Element, given: string): FieldValue {
  const [value, name] = [attributeOf(element, given), given.toLowerCase()];
  if (value === null) return {};
  if (isMirror(element, name)) return { pieces: [MASK] };
  return { pieces: [value], name: (/^(value|content)$/.test(name) && nameOfHidden(element)) || name };
}

function checkedOf(element: Element): boolean | undefined {
  if (element instanceof HTMLInputElement && /^(checkbox|radio)$/.test(element.type)) return element.checked;
  const stated = attributeOf(element, "aria-checked");
  return stated === "true" || stated === "false" ? stated === "true" : undefined;
}

function readerOf({ key, read, selector, attribute = "" }: WantedField): (item: Element) => FieldValue {
  const field = `the field ${JSON.stringify(key)}`;
  let safe = "";
  try {
    if (selector) safe = withoutGuesses(selector);
  } catch {
    throw new Stopped("invalid_field", `cannot be read: the selector of ${field} is not valid CSS`);
  }
  return (item) => {
    if (selector && item.getRootNode() !== document && TESTS_ANY_VALUE.test(selector))
      throw new Stopped("invalid_field", `is in a shadow root, where ${field} may not test that attribute's value`);
    const found = selector ? Element.prototype.querySelectorAll.call(item, safe) : [item];
    const element = found[0];
    if (read === "exists") return { flag: element !== undefined };
    if (found.length > 1)
      throw new Stopped("ambiguous_field", `has ${found.length} elements for ${field}`, [itemOf(item)]);
    if (!element) return {};
    if (read === "checked") return { flag: checkedOf(element) };
    if (read === "value") return valueOfField(element);
    if (read === "attribute") return valueOfAttribute(element, attribute);
    return { pieces: piecesOf(element), around: lineAround(element) };
  };
}

export function readFields({ root, fields, maxNodes, maxChars }: FieldsArgs): FieldsRead {
  const page = document.body ?? document.documentElement;
  const all = root?.selector ? matching(root.selector) : [root ? locate(root) : page];
  const readers = fields.map(readerOf);
  const elements: ElementRead[] = [];
  let room = maxChars;
  for (const element of all.slice(0, maxNodes)) {
    const values = readers.map((read) => read(element));
    for (const { pieces = [] } of values) for (const piece of pieces) room -= piece.length;
    if (room < 0) break;
    elements.push({ item: itemOf(element), values });
  }
  return { elements, total: all.length, excerpts: excerptsIn(root?.selector ? page : (all[0] ?? page)) };
}
