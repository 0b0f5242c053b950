// What using an element would set off. The daemon judges from this whether to ask the person.

import type { Control, ControlDialog, ControlForm } from "../../protocol.gen";
import { isWithin, lineage, matches } from "../dom";
import { findOverlay } from "../read/modal";
import { nameOf } from "../read/names";
import { isControl, isEditingHost, roleOf, TEXT_ENTRY } from "../read/roles";
import { clip, tidy } from "../text";
import { iconOf } from "./icon";

const MAX_TEXT = 2000;
const MAX_FIELDS = 50;
const MAX_LANGUAGE = 35;
const MAX_BEHIND = 2000;
const FRAME = "iframe, frame, object, embed";
const ACCORDION_HEADER = ":is(h1, h2, h3, h4, h5, h6, [role=heading]) > [aria-expanded]:only-child";
const DIALOG = "dialog, [role=dialog], [role=alertdialog], [aria-modal=true]";

export function controlOf(target: Element): Control {
  const element = activatedBy(target);
  const role = roleOf(element) || "clickable";
  const takesText =
    isEditingHost(element) || (TEXT_ENTRY.has(role) && element.matches("input, textarea")) || isTextInput(element);
  const submitsOnEnter = element.matches("select, input:not([type=submit], [type=image], [type=button], [type=reset])");
  const name = labelOf(element, role);
  return {
    role,
    name,
    inputType: element instanceof HTMLInputElement ? element.type : undefined,
    href: element.getAttribute("href") ?? undefined,
    hrefType: (element instanceof HTMLAnchorElement && element.type) || undefined,
    takesText,
    submitsOnEnter,
    opaque: element.matches(FRAME) || element.querySelector(FRAME) !== null,
    folds: element.matches(ACCORDION_HEADER) || undefined,
    form: takesText || submitsOnEnter || submits(element) ? formOf(element) : undefined,
    dialog: dialogOf(element),
    icon: takesText || submitsOnEnter || /\p{L}/u.test(name) ? undefined : iconOf(element),
    language: languageOf(element),
  };
}

/** A click on an icon is one on its button, and a click on a label one on its control. */
export function activatedBy(target: Element): Element {
  for (const element of lineage(target)) {
    if (element instanceof HTMLLabelElement && element.control) return element.control;
    if (element === document.body) break;
    if (isControl(element)) return element;
  }
  return target;
}

/** A list item or a cell has no name, and may still be what a page uses for a button. */
function isWordedLikeButton(element: Element, role: string): boolean {
  return /^(listitem|cell|gridcell)$/.test(role) && !element.querySelector("a[href], button, input, [role]");
}

/** A button's name for screen readers may differ from the words on it, and either may say "Pay". */
function labelOf(element: Element, role: string): string {
  const name = nameOf(element, role) || (isWordedLikeButton(element, role) ? nameOf(element, "clickable") : "");
  const shown = role === "button" && element instanceof HTMLElement ? tidy(element.innerText) : "";
  return clip(name.includes(shown) ? name : `${shown} ${name}`, MAX_TEXT);
}

function isTextInput(element: Element): boolean {
  return element instanceof HTMLInputElement && /^(password|date.*|month|week|time)$/.test(element.type);
}

export function submits(element: Element): boolean {
  return (
    (element instanceof HTMLButtonElement || element instanceof HTMLInputElement) &&
    /^(submit|image)$/.test(element.type)
  );
}

/** The default button of the form that Enter in this element would submit. */
export function defaultButtonOf(element: Element): Element | undefined {
  const form = (element as HTMLInputElement).form;
  const buttons = (form?.getRootNode() as ParentNode | undefined)?.querySelectorAll("button, input") ?? [];
  return [...buttons].find((button) => submits(button) && (button as HTMLButtonElement).form === form);
}

function formOf(element: Element): ControlForm | undefined {
  const form = (element as HTMLInputElement).form;
  if (!form) return undefined;
  // A field named "action" or "getAttribute" hides the form's own property.
  const attribute = (name: string): string | undefined =>
    element.getAttribute(`form${name}`) ?? Element.prototype.getAttribute.call(form, name) ?? undefined;
  const fields = [...Element.prototype.querySelectorAll.call(form, "input, select, textarea")]
    .filter((field) => !submits(field) && field.getAttribute("type") !== "hidden")
    .map((field) => `${field.getAttribute("name") ?? field.id} ${field.getAttribute("autocomplete") ?? ""}`.trim());
  const button = defaultButtonOf(element);
  return {
    action: attribute("action"),
    method: attribute("method"),
    fields: fields.slice(0, MAX_FIELDS),
    submitLabel: button && labelOf(button, "button"),
  };
}

/** Many dialogs have no role, and are only a box above a backdrop. */
function dialogOf(element: Element): ControlDialog | undefined {
  const dialog =
    lineage(element).find((ancestor) => ancestor.matches(DIALOG)) ??
    findOverlay(MAX_BEHIND)?.roots.find((root) => isWithin(element, root));
  if (!(dialog instanceof HTMLElement)) return undefined;
  const heading = dialog.querySelector("h1, h2, h3, h4, [role=heading]")?.textContent ?? "";
  return {
    title: labelOf(dialog, "dialog") || clip(tidy(heading), MAX_TEXT),
    text: clip(tidy(dialog.innerText), MAX_TEXT),
  };
}

function languageOf(element: Element): string | undefined {
  const declaring = lineage(element).find((ancestor) => matches(ancestor, "[lang]"));
  return declaring && clip(Element.prototype.getAttribute.call(declaring, "lang") ?? "", MAX_LANGUAGE);
}
