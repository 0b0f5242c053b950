// Puts the page's focus where keys should go.

import type { FocusArgs, Focused } from "../../protocol.gen";
import { focusedElement, isFrame, isRendered, isWithin, lineage, matches, visibleLabels } from "../dom";
import { inputOf, isCodeEditor } from "../editors";
import { noteTypedIn } from "../handover";
import { hasElement, itemOf, locate, pinOf } from "../nodes";
import { Stopped } from "../obstacle";
import { isDisabled, isTextInput } from "../read/states";
import { describe } from "./describe";
import { arm } from "./witness";

export function hasFocus(element: Element): boolean {
  return isWithin(focusedElement(), element);
}

export function checkUsable(element: Element): void {
  if (!isRendered(element) && visibleLabels(element).length === 0)
    throw new Stopped("element_not_visible", "is not visible");
  if (isDisabled(element)) throw new Stopped("element_disabled", "is disabled");
}

/** Focuses an element, or fails: keys must not go to whatever had the focus before. */
export function takeFocus(element: Element): void {
  noteTypedIn(element);
  const focusable = isCodeEditor(element) ? inputOf(element) : (element as HTMLElement);
  // A body counts as focused even while its frame is not.
  if (!hasFocus(element) || element === document.body) focusable?.focus();
  if (!hasFocus(element)) throw new Stopped("target_not_focusable", "does not take the focus");
}

/** A text or a point stands for what a click there would focus. */
function focusableOf(args: FocusArgs): Element {
  const element = locate(args);
  if (!pinOf(args, element)) return element;
  const takesFocus = (outer: Element): boolean =>
    isCodeEditor(outer) ||
    matches(outer, "a[href], button, input, select, textarea, summary, [tabindex], [contenteditable]");
  return (element instanceof HTMLLabelElement && element.control) || (lineage(element).find(takesFocus) ?? element);
}

export function focus(args: FocusArgs): Focused {
  const named = hasElement(args);
  const element = named ? focusableOf(args) : (focusedElement() ?? document.documentElement);
  const wasFocused = hasFocus(element);
  if (named && !args.blur) checkUsable(element);
  const described = element === document.body ? { url: location.href } : describe(element);
  if (!args.checkOnly) {
    const isRight = (): boolean => !named || hasFocus(element);
    arm({ first: "keydown", rest: ["keypress", "keyup", "beforeinput"], isRight }, element);
    if (!named) noteTypedIn(element);
    if (args.blur && wasFocused) (focusedElement() as HTMLElement).blur();
    else if (named && !args.blur) takeFocus(element);
  }
  const frame = !named && isFrame(element) ? itemOf(element).node : undefined;
  const editable = isTextInput(element) && !element.readOnly && element.ariaReadOnly !== "true";
  return { element: described, wasFocused, focused: hasFocus(element), editable, frame };
}
