// Puts the page's focus where keys should go.

import type { FocusArgs, Focused } from "../../protocol.gen";
import { focusedElement, isFrame, isRendered, isWithin, visibleLabels } from "../dom";
import { inputOf, isCodeEditor } from "../editors";
import { noteTypedIn } from "../handover";
import { hasElement, itemOf, locate } from "../nodes";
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

export function focus(args: FocusArgs): Focused {
  const named = hasElement(args);
  const element = named ? locate(args) : (focusedElement() ?? document.documentElement);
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
  const editable = isTextInput(element) && !element.readOnly;
  return { element: described, wasFocused, focused: hasFocus(element), editable, frame };
}
