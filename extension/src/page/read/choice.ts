// What a combobox has chosen. Most keep their input empty, for searching, and draw the choice over
// it, or as chips before it.

import { childrenOf, isWithin, labelsOf, lineage, matches, styleOf } from "../dom";
import { dependOn } from "../kept/watches";
import { remembered } from "../memo";
import { lettersOf, tidy } from "../text";
import { isSeen, seenText } from "./seen";
import { boxOf, isShown, sightWithin } from "./sight";

const MAX_LEVELS = 4;
const MAX_PARTS = 200;
const MAX_TEXT = 2000;
/** How far from an input's edge its own text would begin. */
const INDENT_PX = 16;
const MAX_TICK_PX = 64;
const FIELDS = "input:not([type=hidden], [aria-hidden=true]), textarea, select";
const NO_CHOICE = "label, legend, kbd, select, [aria-haspopup], [role=listbox], [role=alert], [role=status]";
const PLACEHOLDER = '[class*="placeholder" i], [id*="placeholder" i], [data-placeholder]';

export interface Choice {
  /** The box that a person takes for the field, if that is not the input itself. */
  frame?: Element;
  /** The nodes that draw the choice or the placeholder. */
  parts: Node[];
  chosen: string[];
  placeholder: string;
}

function isOutlined(element: Element): boolean {
  const style = styleOf(element);
  return style.borderBottomWidth !== "0px" || style.boxShadow !== "none";
}

export const isBox = (element: Element): boolean =>
  isOutlined(element) || styleOf(element).backgroundColor !== "rgba(0, 0, 0, 0)";

/** The outline may be a layer of its own. */
function isFrame(element: Element): boolean {
  const isLayer = (child: Element): boolean => styleOf(child).position === "absolute" && isOutlined(child);
  const underlined = (): boolean => getComputedStyle(element, "::before").borderBottomWidth !== "0px";
  return isBox(element) || [...element.children].some(isLayer) || underlined();
}

/** The elements around an input that hold no other field. */
function wrappersOf(input: Element): Element[] {
  const around = lineage(input).drop(1).take(MAX_LEVELS).toArray();
  const isShared = (element: Element): boolean =>
    matches(element, "body, form, tr") ||
    Iterator.from(element.querySelectorAll(FIELDS)).some((field) => field !== input && field.checkVisibility());
  const end = around.findIndex(isShared);
  dependOn(around.at(end < 0 ? -1 : Math.max(end - 1, 0)));
  return end < 0 ? around : around.slice(0, end);
}

export const isOrHolds = (node: Node, selector: string): boolean =>
  node instanceof Element && (matches(node, selector) || node.querySelector(selector) !== null);

function isChip(node: Node, frame: Element): boolean {
  const isSmallBox = (part: Element): boolean => isBox(part) && part.clientWidth < 0.9 * frame.clientWidth;
  return node instanceof Element && [node, ...node.querySelectorAll("*")].slice(0, 5).some(isSmallBox);
}

function textsOf(node: Node): string[] {
  const text =
    node instanceof Element ? seenText(node, MAX_TEXT) : node instanceof Text && isSeen(node) ? node.data : "";
  const texts = text.split(node instanceof Text ? /$^/ : /[\n×✕]/).map(tidy);
  return texts.filter((part) => /[\p{L}\p{N}]/u.test(part));
}

export function isChooser(element: Element): element is HTMLInputElement {
  return element instanceof HTMLInputElement && element.matches("[role=combobox], [aria-autocomplete=list]");
}

export const choiceOf = remembered((input: HTMLInputElement): Choice => {
  const wrappers = wrappersOf(input);
  const frame = isOutlined(input) ? undefined : wrappers.find(isFrame);
  const choice: Choice = { frame, parts: [], chosen: [], placeholder: "" };
  const field = input.getBoundingClientRect();
  const labels = [...labelsOf(input), ...(input.ariaLabelledByElements ?? [])];
  const name = lettersOf([input.ariaLabel, ...labels.map((label) => label.textContent)].join(""));

  const isChoice = (node: Node, text: string, precedes: boolean): boolean => {
    const box = boxOf(node);
    const level = box.top < field.bottom && field.top < box.bottom;
    if (level && Math.abs(box.left - field.left) < INDENT_PX && box.right > field.left + 1) return true;
    if (!frame || !precedes || (node instanceof Element && matches(node, "a, button"))) return false;
    if (isChip(node, frame)) return true;
    // Plain text before the input may as well be its label, or a prefix.
    const unseen = !isShown(input, styleOf(input), sightWithin(input));
    return (
      level && (unseen || (name !== "" && !name.includes(lettersOf(text)) && !input.placeholder && !/[:/]$/.test(text)))
    );
  };

  const searched = wrappers.slice(0, frame ? wrappers.indexOf(frame) + 1 : 2);
  for (const wrapper of searched) {
    let precedes = true;
    for (const node of childrenOf(wrapper, MAX_PARTS)) {
      if (node instanceof Element && isWithin(input, node)) {
        precedes = false;
        continue;
      }
      const texts = isOrHolds(node, NO_CHOICE) || labels.some((label) => node.contains(label)) ? [] : textsOf(node);
      const text = texts.join(" ");
      if (!text || lettersOf(text) === name || !isChoice(node, text, precedes)) continue;
      choice.parts.push(node);
      if (isOrHolds(node, PLACEHOLDER)) choice.placeholder = text;
      else choice.chosen.push(...texts);
    }
  }
  return choice;
});

/** What is drawn in place of an input that is itself not: a slider's thumb, a tick's box, or the box of a combobox. */
export function surfaceOf(input: Element): Element | undefined {
  if (isChooser(input)) return choiceOf(input).frame;
  if (!matches(input, "input:is([type=range], [type=checkbox], [type=radio])")) return undefined;
  // It may be hidden by a wrapper that is there for that alone.
  const isDrawn = (around: Element): boolean => isShown(around, styleOf(around), sightWithin(around));
  const drawing = lineage(input).drop(1).take(2).find(isDrawn);
  if (!drawing || matches(input, "[type=range]")) return drawing;
  const isOwn = drawing.textContent.trim() === "" && wrappersOf(input).includes(drawing);
  return isOwn && drawing.clientHeight <= MAX_TICK_PX ? drawing : undefined;
}
