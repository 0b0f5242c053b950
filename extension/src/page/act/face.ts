// What a dropdown shows apart from its list: a text, or chips that can be taken away.

import type { FaceText } from "../../protocol.gen";
import { childrenOf, isVisible, isWithin, lineage, parentOf, styleOf } from "../dom";
import { itemOf } from "../nodes";
import { choiceOf, isBox, isChooser } from "../read/choice";
import { seenText } from "../read/seen";
import { isTextInput, shownValue } from "../read/states";
import { clip, tidy } from "../text";

export const LISTS = "[role=listbox], [role=menu], [role=tree]";
const FIELDS = "input:not([type=hidden], [aria-hidden=true]), textarea, select, [role=combobox], [aria-haspopup]";
/** What a chip's button says. */
const CROSS = /^([×✕✖⨯x]|remove)$/i;
const MAX_TEXT = 2000;
const MAX_LEVELS = 3;
const MAX_ELEMENTS = 500;

const hasWords = (text: string): boolean => /[\p{L}\p{N}]/u.test(text);
const widthOf = (element: Element | null): number => element?.getBoundingClientRect().width ?? 0;
const isCross = (element: Element): boolean => CROSS.test(tidy(element.textContent));

/** The lines of an element's text, without the crosses of its chips. */
function linesOf(element: Element, leaveOut: (part: Element) => boolean = () => false): string[] {
  const skips = (part: Element): boolean =>
    part !== element &&
    (leaveOut(part) || (isCross(part) && hasWords(element.textContent.replace(part.textContent, ""))));
  const text = seenText(element, MAX_TEXT, (part) => (skips(part) ? "\n" : undefined));
  return text
    .split(/[\n×✕]/)
    .map(tidy)
    .filter(Boolean);
}

/** A chip's button that has no words. Without sure, a bare icon after its text will do. */
function removerOf(chip: Element, sure: boolean): Element | undefined {
  const parts = [...chip.querySelectorAll("*")].filter(
    (part) => isVisible(part) && !part.closest("a[href]:not([href^='#'])"),
  );
  const isMute = (part: Element): boolean => isCross(part) || !hasWords(seenText(part, MAX_TEXT));
  const last = childrenOf(chip).findLast((node) =>
    node instanceof Element ? isVisible(node) : tidy(node.textContent ?? ""),
  );
  return (
    parts.findLast((part) => part.matches("button, [role=button]") && isMute(part)) ??
    parts.findLast(isCross) ??
    (!sure && last instanceof Element && isMute(last) ? last : undefined)
  );
}

/** The outermost elements under root that pass a test. */
function outermost(
  root: Element,
  passes: (element: Element) => boolean,
  skips: (element: Element) => boolean,
): Element[] {
  const found: Element[] = [];
  const pending = childrenOf(root).reverse();
  for (let seen = 0; pending.length > 0 && seen < MAX_ELEMENTS; seen++) {
    const node = pending.pop();
    if (!(node instanceof Element) || skips(node) || styleOf(node).display === "none") continue;
    if (passes(node)) found.push(node);
    else pending.push(...childrenOf(node).reverse());
  }
  return found;
}

/** The widest element around a control that holds no other field. */
function surroundingsOf(control: Element, isList: (element: Element) => boolean): Element {
  const isOther = (field: Element): boolean =>
    !isWithin(field, control) && !isWithin(control, field) && isVisible(field) && !lineage(field).some(isList);
  let widest = control;
  for (const element of lineage(control).drop(1).take(MAX_LEVELS)) {
    if (Iterator.from(element.querySelectorAll(FIELDS)).some(isOther)) break;
    widest = element;
  }
  return widest;
}

export function faceOf(
  control: Element,
  list: Element | undefined,
  candidates: Element[],
): { face: FaceText[]; chips: Element[] } {
  if (control.matches("[role=listbox]") && !control.hasAttribute("aria-expanded")) return { face: [], chips: [] };
  const choice = isChooser(control) ? choiceOf(control) : undefined;
  const frame = choice?.frame ?? control;
  const floats = (element: Element): boolean =>
    /absolute|fixed/.test(styleOf(element).position) && candidates.some((option) => isWithin(option, element));
  const isList = (element: Element): boolean =>
    !isWithin(control, element) &&
    (element === list || element.matches(`${LISTS}, [role=option], [role^=menuitem]`) || floats(element));

  const isChip = (element: Element): boolean => {
    if (isWithin(control, element) || isOrHoldsField(element) || linesOf(element).length !== 1) return false;
    const inside = isWithin(element, frame);
    // A row that fills its list is a record, and its button would delete that.
    if (inside ? widthOf(element) >= 0.9 * widthOf(frame) : widthOf(element) >= 0.9 * widthOf(parentOf(element)))
      return false;
    const remover = removerOf(element, true);
    const holdsOne =
      remover !== undefined &&
      element.querySelectorAll(remover.localName === "button" ? "button" : "[role=button]").length <= 2;
    return (holdsOne && parentOf(remover) === element) || (isBox(element) && (inside || holdsOne));
  };
  const surroundings = surroundingsOf(frame, isList);
  const chips = outermost(surroundings, isChip, isList);
  const face = chips.map((chip): FaceText => {
    const remover = removerOf(chip, false);
    return {
      text: linesOf(chip).join(" "),
      chip: true,
      beside: !isWithin(chip, frame),
      remover: remover && itemOf(remover),
    };
  });

  const isApart = (part: Element): boolean => isList(part) || chips.includes(part) || candidates.includes(part);
  const inChips = new Set(face.map(({ text }) => text));
  const texts = choice ? choice.chosen.filter((text) => !inChips.has(text)) : linesOf(control, isApart);
  face.push(...texts.map((text) => ({ text })));
  for (const input of [control, ...control.querySelectorAll("input")]) {
    if (
      !isTextInput(input) ||
      !input.value ||
      !isVisible(input) ||
      input.ariaHidden === "true" ||
      lineage(input).some(isList)
    )
      continue;
    face.push({ text: clip(tidy(shownValue(input, input.value, MAX_TEXT)), MAX_TEXT), typed: !input.readOnly });
  }
  return { face, chips };
}

function isOrHoldsField(element: Element): boolean {
  return element.matches(FIELDS) || Iterator.from(element.querySelectorAll(FIELDS)).some(isVisible);
}
