// What there is to say about a control beside its role and name.

import { MASK } from "../../batch";
import type { Excerpt, Item } from "../../protocol.gen";
import { PAST_CUT } from "../cuts";
import { lineage, styleOf } from "../dom";
import { drawnPart, drawnText, isCodeEditor } from "../editors";
import { ANYTHING, consult } from "../kept/watches";
import { remembered } from "../memo";
import { destinationOf } from "../nodes";
import { isKnownSensitive, isSensitive, isUnfinished } from "../sensitive";
import { clip, tidy, withoutInvisible } from "../text";
import { choiceOf, isChooser } from "./choice";
import { MAX_LABEL } from "./names";
import { isEditingHost } from "./roles";
import { seenText } from "./seen";

export const MAX_VALUE = 200;
const MAX_OPTIONS = 12;
/** For a select element whose whole value is asked for. */
const MAX_ALL_OPTIONS = 5000;
const PICKERS = /^(date|time|month|week|datetime-local|color)$/;

export function isDisabled(element: Element): boolean {
  return element.matches(":disabled") || lineage(element).some((e) => e.getAttribute("aria-disabled") === "true");
}

export function isTextInput(element: Element): element is HTMLInputElement | HTMLTextAreaElement {
  if (element instanceof HTMLTextAreaElement) return true;
  return (
    element instanceof HTMLInputElement &&
    !/^(button|submit|reset|image|file|checkbox|radio|hidden)$/.test(element.type)
  );
}

export function isField(element: Element): boolean {
  return isTextInput(element) || isCodeEditor(element) || isEditingHost(element);
}

/** The text of a field, or undefined for an element that is none. */
export function fieldText(element: Element): string | undefined {
  if (isTextInput(element)) return element.value;
  if (isCodeEditor(element)) return drawnText(element);
  return isEditingHost(element)
    ? isBlank(element)
      ? ""
      : (element as HTMLElement).innerText.replace(/\n$/, "")
    : undefined;
}

/** Unlike a mention or a picture, an editor's placeholder is out of the pointer's reach. */
function isPlaceholder(element: Element): boolean {
  if (element.getAttribute("contenteditable") !== "false") return false;
  return element.ariaHidden === "true" || styleOf(element).pointerEvents === "none";
}

/** An emptied editor keeps a line break, a zero-width character or a placeholder, for the caret's sake. */
function isBlank(editor: Element): boolean {
  const texts = document.createTreeWalker(editor, NodeFilter.SHOW_ELEMENT | NodeFilter.SHOW_TEXT, (node) => {
    if (node instanceof Element) return isPlaceholder(node) ? NodeFilter.FILTER_REJECT : NodeFilter.FILTER_SKIP;
    return /[^\s\u200B-\u200D\u2060]/.test(node.nodeValue ?? "") ? NodeFilter.FILTER_ACCEPT : NodeFilter.FILTER_SKIP;
  });
  return !texts.nextNode();
}

/** Rich text can hide words as a page can. */
function richText(editor: Element, limit: number): string {
  return isBlank(editor) ? "" : seenText(editor, limit + PAST_CUT, (part) => (isPlaceholder(part) ? "" : undefined));
}

const holdsPicture = (editor: Element): boolean =>
  Iterator.from(editor.querySelectorAll("img, video, iframe")).some((picture) => picture.clientWidth > 1);

/** Frameworks copy a field's value into its attribute, so that alone does not tell what it came with. */
const firstTexts = new WeakMap<Element, string | undefined>();

function isUntouched(field: HTMLInputElement | HTMLTextAreaElement): boolean {
  if (!firstTexts.has(field))
    firstTexts.set(field, field.matches(":user-valid, :user-invalid") ? undefined : field.value);
  return field.value === field.defaultValue && field.value === firstTexts.get(field);
}

export function shownValue(element: Element, value: string, limit = MAX_VALUE): string {
  return value && (isSensitive(element) || isUnfinished(element)) ? MASK : clip(withoutInvisible(value), limit);
}

/** How much of its value a field shows, if not all. */
export type Shortfall = Omit<Excerpt, "of">;

/** What a script or a person can change about a field without any mutation. */
function heldBy(field: HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement): string {
  const flags = `${field.matches(":user-invalid")} ${isKnownSensitive(field)} ${isUnfinished(field)}`;
  if (field instanceof HTMLSelectElement) return `${flags} ${Array.from(field.selectedOptions, ({ index }) => index)}`;
  const { checked, indeterminate, files, list } = field as Partial<HTMLInputElement>;
  return `${flags} ${checked} ${indeterminate} ${files?.length} ${Boolean(list)} ${field.value}`;
}

export function addStates(item: Item, element: Element, maxValue = MAX_VALUE): Shortfall | undefined {
  const states: string[] = [];
  let shortfall: Shortfall | undefined;
  if (item.role === "link" && !element.hasAttribute("role")) addHost(item, element);
  else if (item.role === "canvas") states.push("visual:screenshot");
  else if (element instanceof HTMLSelectElement) addOptions(item, element, maxValue);
  else shortfall = addValue(item, element, states, maxValue);

  // Most controls are plain links, and two questions then save a dozen.
  if (!isPlainLink(element)) states.push(...flagsOf(item, element));
  if (states.length > 0) item.states = states;
  if (
    element instanceof HTMLInputElement ||
    element instanceof HTMLTextAreaElement ||
    element instanceof HTMLSelectElement
  )
    consult(ANYTHING, () => heldBy(element));
  return shortfall;
}

function isPlainLink(element: Element): boolean {
  const says = (name: string): boolean => name.startsWith("aria-") || name === "readonly" || name === "required";
  return element.localName === "a" && !element.getAttributeNames().some(says) && !element.closest("[aria-disabled]");
}

function flagsOf(item: Item, element: Element): string[] {
  const aria = (name: string): string | null => element.getAttribute(`aria-${name}`);
  const input = element instanceof HTMLInputElement ? element : undefined;
  const toggled =
    input?.type === "checkbox" && input.indeterminate ? "mixed" : input?.checked ? "true" : aria("checked");
  const opens =
    element.localName === "summary" ? String(element.parentElement?.hasAttribute("open")) : aria("expanded");
  const flags: [string, boolean][] = [
    ["checked", toggled === "true"],
    ["mixed", toggled === "mixed"],
    ["pressed", aria("pressed") === "true"],
    ["selected", aria("selected") === "true"],
    ["current", (aria("current") ?? "false") !== "false"],
    ["expanded", opens === "true"],
    ["has-submenu", opens !== "true" && item.role !== "combobox" && (aria("haspopup") ?? "false") !== "false"],
    ["collapsed", opens === "false" && (aria("haspopup") ?? "false") === "false" && item.role !== "combobox"],
    ["disabled", element.matches(":disabled") || element.closest("[aria-disabled=true]") !== null],
    ["readonly", element.hasAttribute("readonly") || aria("readonly") === "true"],
    ["required", element.hasAttribute("required") || aria("required") === "true"],
    ["invalid", (aria("invalid") ?? "false") !== "false" || element.matches(":user-invalid")],
  ];
  return flags.flatMap(([state, on]) => (on ? [state] : []));
}

const siteOf = remembered(({ location }: Document) => `${location.origin}/`);

function addHost(item: Item, link: Element): void {
  const destination = destinationOf(link);
  if (!destination || destination.startsWith(siteOf(document)) || destination.startsWith("blob:")) return;
  const { host, protocol } = link as HTMLAnchorElement;
  // A link of another scheme starts another program.
  if (!/^https?:$/.test(protocol)) item.host = clip(protocol, MAX_LABEL);
  // A blank frame has no host in its address, only in the origin that it inherits.
  else if (host !== (location.host || URL.parse(origin)?.host)) item.host = clip(host, MAX_LABEL);
}

function addOptions(item: Item, select: HTMLSelectElement, maxValue: number): void {
  const options = [...select.options].filter((option) => !option.hidden);
  const most = maxValue > MAX_VALUE ? MAX_ALL_OPTIONS : MAX_OPTIONS;
  item.value =
    clip(Array.from(select.selectedOptions, (option) => tidy(option.label)).join(", "), maxValue) || undefined;
  item.options = options.slice(0, most).map((option) => clip(tidy(option.label), 60));
  if (options.length > most) item.options.push(`… ${options.length - most} more`);
}

function addValue(item: Item, element: Element, states: string[], maxValue: number): Shortfall | undefined {
  if (element instanceof HTMLInputElement && element.type === "file") {
    states.push("file");
    item.value = Array.from(element.files ?? [], (file) => file.name).join(", ") || undefined;
    return undefined;
  }
  const rich = isEditingHost(element);
  const typed = rich ? richText(element, maxValue) : fieldText(element);
  if (typed === undefined) {
    const spoken = element.getAttribute("aria-valuetext") ?? element.getAttribute("aria-valuenow");
    item.value = clip(tidy(spoken ?? ""), MAX_LABEL) || undefined;
    return undefined;
  }
  const untouched = isTextInput(element) && isUntouched(element);
  const choice = typed === "" && isChooser(element) ? choiceOf(element) : undefined;
  const text = typed || (choice?.chosen.join(", ") ?? "");
  const part = isCodeEditor(element) ? drawnPart(element) : undefined;
  if (text === "" && !part && !(rich && holdsPicture(element))) states.push("empty");
  else if (item.role !== "slider" && !choice) states.push(untouched ? "default" : "filled");
  if (part) states.push("partial");
  if (element instanceof HTMLInputElement && PICKERS.test(element.type)) states.push(element.type);
  // A choice is the page's text, and not the input's.
  if (text !== "") item.value = choice ? clip(text, maxValue) : shownValue(element, text, maxValue);
  const drawn = isTextInput(element) ? choice?.placeholder || element.getAttribute("placeholder") : null;
  const placeholder = tidy(drawn ?? clip(element.getAttribute("aria-placeholder") ?? "", MAX_LABEL));
  if (text === "" && placeholder && placeholder !== item.name) item.placeholder = clip(placeholder, MAX_VALUE);
  else if (placeholder && !item.name) item.hint = clip(placeholder, MAX_VALUE);

  if (part) return { ...part, unit: "lines", estimated: true };
  if (item.value === MASK || withoutInvisible(text).length <= maxValue) return undefined;
  return {
    unit: "characters",
    shown: maxValue,
    total: rich ? element.textContent.length : text.length,
    estimated: rich,
  };
}
