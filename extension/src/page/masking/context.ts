// Which of a page's texts say what a value is.

import { lineage, matches, parentOf } from "../dom";
import { remembered } from "../memo";
import { withSingleSpaces } from "../text";
import { apparentHeaderOf, CELL, headerOf, ORNAMENT } from "./columns";
import { announces, describes, kindOf, leadsToId, wordsOf } from "./labels";

const MAX_SENTENCE = 400;
/** How many texts away a label may be, and how many elements up. */
const MAX_DISTANCE = 8;
const MAX_WRAPPERS = 4;
const BLOCK = "p, div, li, dd, dt, td, th, label, h1, h2, h3, h4, h5, h6";
const HEADING = "h1, h2, h3, h4, h5, h6, caption, legend";
const NAMING = ["aria-label", "label", "data-label", "title", "id", "data-testid"];
/** A badge, a date, or the stump that a page shows of a secret. */
const ASIDE =
  /^\(?(active|new|live|test|production|staging|sandbox|default|hidden|required|optional|show|hide|reveal|copy|copied)\)?!?$|^(created|added|expires|last used)\b.*\d|[•●…]|\*{3}|\w\.{3}\w/i;
const SENTENCE = /\s.*[.!]$|[。！]$|^(\S+\s+){6}/;
/** A header that leaves it to the row, or to the table's title, to say what is under it. */
const NEUTRAL = /^(value|key|wert|valeur|valor|значение|值|値)$/i;

/** A place among a document's texts. */
export interface Place {
  /** A text, or an element that has a value. */
  node: Node;
  texts: readonly Text[];
  /** How many of the texts come before it. */
  index: number;
}

const elementOf = (node: Node): Element | null => (node instanceof Element ? node : node.parentElement);

export function closest(node: Node, selector: string): Element | null {
  const element = elementOf(node);
  return element && Element.prototype.closest.call(element, selector);
}

const holds = (outer: Element, inner: Node | undefined): boolean => Node.prototype.contains.call(outer, inner ?? null);
const isTelling = (label: string): boolean => kindOf(label) !== undefined || describes(label);

/** The texts before a place that may be words about it, nearest first. */
function* textsBefore({ node, texts, index }: Place): Generator<Text, undefined> {
  let hasColon = false;
  const item = closest(node, "li");
  for (const text of texts.slice(Math.max(index - MAX_DISTANCE, 0), index).reverse()) {
    const data = text.data.trim();
    const isWorded = /\p{L}/u.test(data);
    // In highlighted source code, the word before a value is a variable, and in a path it is a folder.
    const code = closest(text, "pre, code");
    if ((code && holds(code, node)) || (!isWorded && /[=,(/›>]/.test(data))) return;
    if (item && closest(text, "li")?.parentNode === item.parentNode && !holds(item, text)) return;
    hasColon ||= /[:：]$/.test(data);
    if (!isWorded || ASIDE.test(data) || closest(text, ORNAMENT)) continue;
    // A link leads to something else: the file named "token" is not followed by one.
    if (!closest(text, "a[href]") || hasColon) yield text;
    else if (!/\s/.test(data) || !/\bmore$|\?$/i.test(data)) return;
  }
}

const sentenceIn = remembered((block: Element): string => {
  const sentence = block.textContent.length <= 4 * MAX_SENTENCE ? withSingleSpaces(block.textContent) : "";
  return sentence.length <= MAX_SENTENCE ? sentence : "";
});

/** The sentence that a text is a part of, if that may be about the value at a place. */
function sentenceOf(text: Text, { node }: Place): string {
  const block = closest(text, BLOCK);
  const sentence = block ? sentenceIn(block) : "";
  // A block that has the value in it may also have the labels of other values.
  return block && (!holds(block, node) || announces(sentence)) ? sentence : "";
}

/** The nearest words before a place, with their sentence, and the title that such sentences explain. */
function wordsBefore(place: Place): string[] {
  const labels: string[] = [];
  for (const text of textsBefore(place)) {
    const words = withSingleSpaces(text.data).slice(-MAX_SENTENCE);
    const sentence = isTelling(words) ? "" : sentenceOf(text, place);
    if (labels.length === 0) labels.push(words, sentence);
    // Past a sentence, "Password" or "Tokens" is more often a section's title than a value's label.
    else if (!SENTENCE.test(words) && kindOf(words) !== "password" && !words.endsWith("s")) labels.push(words);
    const explains = SENTENCE.test(words) || SENTENCE.test(sentence);
    if (!explains || isTelling(words) || leadsToId(words) || closest(text, CELL)) break;
  }
  return labels;
}

function titleBefore(table: Element, { texts, index }: Place): string {
  let [low, high] = [0, index];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (holds(table, texts[middle])) high = middle;
    else low = middle + 1;
  }
  const near = texts.slice(Math.max(low - MAX_DISTANCE, 0), low + 1);
  return near.findLast((text) => closest(text, HEADING))?.data.trim() ?? "";
}

/** The label of a cell in a table that has headers. */
function labelInTable(place: Place, cell: Element, header: string): string {
  const before = textsBefore(place).next().value;
  const [words, cellBefore] = [before?.data.trim() ?? "", before && closest(before, CELL)];
  if (cellBefore === cell && isTelling(words)) return words;
  const row = cell.parentElement;
  const namesRow = NEUTRAL.test(header) || row?.childElementCount === 2 || cellBefore?.matches("th, [role=rowheader]");
  if (!isTelling(header) && cellBefore?.parentElement === row && namesRow && kindOf(words)) return words;
  const table = NEUTRAL.test(header) && cell.closest("table, [role=table], [role=grid]");
  return table && kindOf(titleBefore(table, place)) === "key" ? "API key" : header;
}

/** The elements around a place, as far up as they hold no text before it. */
function beginningWith({ node, texts, index }: Place): Element[] {
  const around = lineage(elementOf(node)).take(MAX_WRAPPERS);
  return around.filter((element) => !holds(element, texts[index - 1])).toArray();
}

/** What a box says of the value that it begins with: by an attribute, by a caption after it, or by a button to copy it. */
function ownLabels(place: Place, boxes: Element[]): string[] {
  const { node, texts, index } = place;
  const [next, afterNext] = texts.slice(node instanceof Text ? index + 1 : index, index + 3);
  const wrappers = boxes.filter((box) => !holds(box, next));
  const named = wrappers.flatMap((box) =>
    NAMING.flatMap((name) => Element.prototype.getAttribute.call(box, name) ?? []),
  );
  const box = boxes.find((box) => holds(box, next));
  const isCaption =
    next &&
    wordsOf(next.data).split(" ").length <= 3 &&
    box &&
    !holds(box, afterNext) &&
    !closest(next, `a[href], ${ORNAMENT}, ${CELL}`);
  const buttons = boxes.flatMap((box) => (box.childElementCount <= 3 ? [...box.children] : []));
  const copies = buttons.flatMap(
    (button) => (matches(button, "button") && (button.ariaLabel ?? button.textContent)) || [],
  );
  const labels = [...named, ...(isCaption ? [next.data] : []), ...copies.filter((name) => /^\s*copy\b/i.test(name))];
  return labels.filter(kindOf);
}

/** The texts that may say what is at a place, the likeliest first. */
export function labelsAt(place: Place): string[] {
  const [cell, boxes] = [closest(place.node, CELL), beginningWith(place)];
  const header = cell && headerOf(cell);
  if (cell && header) {
    const label = labelInTable(place, cell, header);
    return describes(label) ? [label] : [label, ...ownLabels(place, boxes)];
  }
  const before = wordsBefore(place);
  const box = boxes.findLast((box) => parentOf(box) && apparentHeaderOf(box));
  const apparent = box && apparentHeaderOf(box);
  const [nearest = ""] = before;
  if (apparent && isTelling(apparent.header) && (apparent.isFirst || !isTelling(nearest))) return [apparent.header];
  return describes(nearest) ? before : [...before, ...ownLabels(place, boxes)];
}
