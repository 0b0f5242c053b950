// Describes a control for a recording, so that a replay can find it again or know that it is gone.

import type { Item, Locator, Place, Subject } from "../../protocol.gen";
import { lineage } from "../dom";
import { forget } from "../memo";
import { destinationOf, itemOf, locate, numbering } from "../nodes";
import { capture } from "../read/capture";
import { rowContext, rowMarks, rowTexts } from "../read/rows";
import { clip, sameWords, tidy } from "../text";

const MAX_ELEMENTS = 100_000;
const MAX_LEVELS = 12;
const MAX_TEXT = 60;

export interface Described {
  element: Element;
  subject: Subject;
  /** False for an element that an observation gives no ref. */
  isControl: boolean;
}

export function isChecked(element: Element): boolean {
  return element instanceof HTMLInputElement ? element.checked : element.ariaChecked === "true";
}

export function whereabouts(locator: Locator): Place {
  const element = locate(locator);
  const [row, context] = [rowTexts(element), rowContext(element)];
  return { origin, row, context, destination: destinationOf(element), checked: isChecked(element) };
}

/** Describes the control that holds an element, as the page is at this moment. */
export function describeAround(start: Element): Described {
  forget();
  try {
    const controls = capture({ maxElements: MAX_ELEMENTS })
      .lines.flatMap((line) => line.items)
      .filter((item) => item.node);
    for (const inner of lineage(start).take(MAX_LEVELS)) {
      if (inner.localName === "body" && !(inner as HTMLElement).isContentEditable) break;
      const element = (inner instanceof HTMLLabelElement && inner.control) || inner;
      const { node } = itemOf(element);
      const item = controls.find((control) => control.node === node);
      if (item) return { element, subject: subjectOf(element, item, controls), isControl: true };
    }
    const { role = "", name = "" } = itemOf(start);
    const subject = { key: "", role, name: clip(tidy(name), MAX_TEXT), context: "", origin, unmatched: true };
    return { element: start, subject, isControl: false };
  } finally {
    forget();
  }
}

function subjectOf(element: Element, { node, role = "", name = "" }: Item, controls: Item[]): Subject {
  const { document } = numbering();
  // Even a control that is alone keeps its row: by the replay, another record may be the one left.
  const marks = rowMarks(element);
  const context = sameWords(marks.join(" "), name) ? [] : marks;
  const destination = destinationOf(element);
  const isTwin = (item: Item): boolean => {
    if (item.node === node || item.role !== role || (item.name ?? "") !== name) return false;
    const other = locate({ document, node: item.node });
    const row = rowTexts(other);
    return context.every((mark, i) => row[i] === mark) && (!destination || destinationOf(other) !== destination);
  };
  return {
    key: `${document} ${node}`,
    role,
    name,
    context: context.join(" "),
    origin,
    unmatched: controls.some(isTwin),
  };
}
