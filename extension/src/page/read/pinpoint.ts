// Turns the texts and structures that a capture printed into numbered elements.

import type { Item, PinpointArgs, Printed } from "../../protocol.gen";
import { isWithin, labelsOf, lineage, parentOf, styleOf } from "../dom";
import { itemOf, pinnedText } from "../nodes";
import { clip, tidy } from "../text";
import { MAX_NAME, nameOf } from "./names";
import { isControl, roleOf, TEXT_ENTRY } from "./roles";
import { boxesOfText, essenceOf, type Run, runsIn, seenTextsIn } from "./runs";
import { sourceOf } from "./sources";

/** Gaps between two texts, as parts of their size: within a word, and within a phrase. */
const WITHIN_WORD = 0.08;
const WITHIN_PHRASE = 0.4;

/** What a place stands for: a run of text, unless there is none or it is all of a control. */
interface Hit {
  element: Element;
  run?: Run;
  isAll?: boolean;
  name: string;
}

function holderOf(nodes: Node[]): Element | undefined {
  const elements = nodes.flatMap((node) => (node instanceof Element ? node : (parentOf(node) ?? [])));
  return lineage(elements[0] ?? null).find((outer) => elements.every((element) => isWithin(element, outer)));
}

/** Whether the second text goes on from the first, on the same line and no further off than a gap. */
function follows(first: Text | undefined, second: Text | undefined, gap: number): boolean {
  const [a, b, parent] = [
    first && boxesOfText(first).at(-1),
    second && boxesOfText(second)[0],
    first && parentOf(first),
  ];
  if (!a || !b || !parent || a.bottom <= b.top + b.height / 2 || b.bottom <= a.top + a.height / 2) return false;
  return Math.max(b.left - a.right, a.left - b.right) < gap * Number.parseFloat(styleOf(parent).fontSize);
}

/** A part of a text is never taken for the whole: not "Delete" for "Delete all", nor a file's name without its ending. */
function standsAlone({ nodes, before, after }: Run): boolean {
  const holder = holderOf(nodes);
  if (!holder) return false;
  const ownsElement = seenTextsIn(holder).length === nodes.length;
  const inName = lineage(holder).some((outer) => isControl(outer) && !TEXT_ENTRY.has(roleOf(outer)));
  const gap = ownsElement && !inName ? WITHIN_WORD : WITHIN_PHRASE;
  return !follows(before, nodes[0], gap) && !follows(nodes.at(-1), after, gap);
}

/** The words of a run, with a space wherever one is seen. */
function wordsOf({ nodes }: Run): string {
  const spaced = nodes.map(
    (node, i) => (i === 0 || follows(nodes[i - 1], node, WITHIN_WORD) ? "" : " ") + node.data.trim(),
  );
  return tidy(spaced.join(""));
}

function hitsInText(place: Printed, item: Item, elements: Element[], text: string): Hit[] {
  const holder = holderOf(elements);
  if (!holder) return [];
  const own = new Set<Element | null>(elements);
  const isOwn = (node: Text): boolean => own.has(parentOf(node));
  const name = item.name ?? "";
  const isWhole = (run: Run): boolean => place.whole === true && essenceOf(name) === essenceOf(wordsOf(run));
  const runs = runsIn(holder)(place.search ? text : name).filter((run) => run.nodes.every(isOwn));
  let found = runs.filter(standsAlone);
  // A whole text may touch a link beside it. It may also be printed with a number or a mark that no node holds.
  if (found.length === 0) found = runs.filter(isWhole).slice(0, 1);
  if (found.length > 0 || !place.whole)
    return found.map((run) => ({ element: holder, run, name: isWhole(run) ? name : wordsOf(run) }));
  const parts = seenTextsIn(holder).filter((node) => isOwn(node) && essenceOf(name).includes(essenceOf(node.data)));
  const [longest] = parts.sort((a, b) => b.length - a.length);
  return [{ element: holder, run: longest && { nodes: [longest], before: undefined, after: undefined }, name }];
}

function hitsInElement(place: Printed, item: Item, element: Element, text: string): Hit[] {
  const search = (root: Element): Run[] => (place.search ? runsIn(root)(text).filter(standsAlone) : []);
  const whole = { element, name: item.name ?? "" };
  if (labelsOf(element).some((label) => search(label).length > 0)) return [whole];
  return search(element).map((run) => {
    const isAll = item.node !== undefined && place.whole && run.nodes.length === seenTextsIn(element).length;
    return { element, run, isAll, name: wordsOf(run) };
  });
}

function numbered({ element, run, isAll, name }: Hit): Item {
  const holder = run && holderOf(run.nodes);
  if (!run || !holder || isAll) return itemOf(element);
  // A press on a control's text is one on the control. A text in an editor is only a place in it.
  const control = lineage(holder).find(isControl);
  const target = control && !TEXT_ENTRY.has(roleOf(control)) ? control : holder;
  const text = run.nodes.map((node) => node.data).join("");
  const nth = runsIn(target)(text).findIndex((other) => other.nodes[0] === run.nodes[0]);
  return pinnedText(target, { text, nth }, clip(name, MAX_NAME));
}

function namelessAround({ element, run }: Hit, role: string): Element | undefined {
  const found = lineage((run && holderOf(run.nodes)) ?? element).find((outer) => roleOf(outer) === role);
  return found && (role === "listitem" || nameOf(found, role) === "") ? found : undefined;
}

export function pinpoint({ places, text, role }: PinpointArgs): Item[] {
  const [seen, unseen]: [Hit[], Hit[]] = [[], []];
  for (const place of places) {
    const { item, elements } = sourceOf(place);
    const [element] = elements;
    if (!element) continue;
    const hits = text
      ? item.role
        ? hitsInElement(place, item, element, text)
        : hitsInText(place, item, elements, text)
      : [];
    seen.push(...hits);
    // An icon's name or a field's value is printed as text is, but no node shows it.
    if (hits.length === 0 && place.whole) unseen.push({ element, name: item.name ?? "" });
  }
  // A text is also printed as the name of what is around it. The innermost comes last.
  const hits =
    seen.length > 0 ? [...new Map(seen.map((hit) => [hit.run?.nodes[0] ?? hit.element, hit])).values()] : unseen;
  const items = role ? hits.flatMap((hit) => namelessAround(hit, role) ?? []).map(itemOf) : hits.map(numbered);
  return [...new Map(items.map((item) => [item.node, item])).values()];
}
