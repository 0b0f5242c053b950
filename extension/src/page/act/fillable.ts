// Which elements take text, and in what way.

import type { FieldKind } from "../../protocol.gen";
import { focusedElement, shadowOf } from "../dom";
import { codeEditorAround, inputOf, TERMINAL } from "../editors";
import { Stopped } from "../obstacle";
import { isEditingHost } from "../read/roles";
import { isTextInput } from "../read/states";

/** What draws its own text, and says that keys are its business. */
const KEY_TAKERS = "canvas, [role=application], [role=textbox]";

const FORMATS: Record<string, string> = {
  date: "YYYY-MM-DD",
  time: "HH:MM",
  month: "YYYY-MM",
  week: "YYYY-Www",
  "datetime-local": "YYYY-MM-DDTHH:MM",
  color: "#rrggbb",
  range: "a number within its range and step",
  number: "a number",
};

/** The field that a target stands for: itself, its label's, or the only one inside it. */
export function fieldOf(target: Element): Element {
  const editor = codeEditorAround(target);
  if (editor) return editor;
  if (isTextInput(target) || isEditingHost(target)) return target;
  const labelled = target instanceof HTMLLabelElement && target.control ? [target.control] : [];
  const inside = [...(shadowOf(target) ?? target).querySelectorAll("input, textarea, [contenteditable]")];
  const [only, second] = [...new Set([...labelled, ...inside])].filter(
    (e) => (isTextInput(e) || isEditingHost(e)) && e.checkVisibility(),
  );
  if (!only || second) throw new Stopped("target_not_fillable", "is not a text field");
  return codeEditorAround(only) ?? only;
}

/** The field that has the focus. On a button or on the page itself, letters would be shortcuts. */
export function focusedField(): Element {
  const focused = focusedElement();
  const field = focused && (codeEditorAround(focused) ?? focused);
  if (field && (kindOf(field) !== "keys" || isTextInput(field) || field.matches(KEY_TAKERS))) return field;
  throw new Stopped("no_caret", "nothing that takes text has the focus");
}

export function terminalAround(field: Element): Element | null {
  return field.closest(TERMINAL);
}

export function kindOf(field: Element): FieldKind {
  if (field instanceof HTMLInputElement && field.type in FORMATS && field.type !== "number") return "value";
  if (isTextInput(field)) return terminalAround(field) ? "keys" : "typed";
  if (codeEditorAround(field)) return "code";
  return field instanceof HTMLElement && field.isContentEditable ? "rich" : "keys";
}

export function checkWritable(field: Element): void {
  const input = kindOf(field) === "code" ? (inputOf(field) ?? field) : field;
  if (input.matches(":disabled")) throw new Stopped("target_not_fillable", "is disabled");
  if (input.hasAttribute("readonly") || input.ariaReadOnly === "true")
    throw new Stopped("target_not_fillable", "is read-only");
}

export function checkFormat(field: Element, text: string): void {
  if (!(field instanceof HTMLInputElement) || !(field.type in FORMATS) || (text === "" && field.type !== "color"))
    return;
  const trial = field.cloneNode() as HTMLInputElement;
  trial.value = text;
  const kept =
    field.type === "range" ? Number(trial.value) === Number(text) : trial.value.toLowerCase() === text.toLowerCase();
  if (!kept && !(field.type === "datetime-local" && trial.value))
    throw new Stopped("invalid_value", `takes ${FORMATS[field.type]}`);
}
