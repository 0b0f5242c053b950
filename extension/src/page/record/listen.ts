// Turns a person's input into steps. Only events that the browser made count, never a script's.

import type { Listening, RecordedStep } from "../../protocol.gen";
import { elementAt, focusedElement, isWithin, lineage, shadowOf } from "../dom";
import { codeEditorAround } from "../editors";
import { isCardNumber } from "../masking/cards";
import { isControl } from "../read/roles";
import { fieldText } from "../read/states";
import { isSensitive, markSensitive } from "../sensitive";
import { tidy } from "../text";
import { flush, noteScroll, noteText, report, typingIn } from "./report";
import { type Described, describeAround, isChecked } from "./subject";

const DRAG_DISTANCE = 12;
const HOVER_TRAIL = 12;
const NAMED_KEYS = /^(Enter|Escape|Arrow\w+|Home|End|Page\w+|Delete|Backspace|F\d+)$/;
/** Any other key in a field is part of its text, or edits it. */
const KEYS_IN_FIELDS = /^(Enter|Escape|ArrowUp|ArrowDown)$/;

interface Press extends Described {
  x: number;
  y: number;
  step: RecordedStep;
  changes: MutationObserver;
  changed: boolean;
}

let listening: AbortController | undefined;
let redactValues = false;
let press: Press | undefined;
let lastClick: Press | undefined;
/** The controls that the pointer has crossed since the last click, the latest last. */
let crossed: Element[] = [];
/** Enter in a text area, until it shows whether that makes a line or sends the text. */
let pendingEnter: RecordedStep | undefined;

export function record(args: Listening): Record<string, never> {
  redactValues = args.redactValues ?? false;
  listening?.abort();
  if (!args.on) {
    flush();
    return {};
  }
  listening = new AbortController();
  const options = { capture: true, passive: true, signal: listening.signal };
  const on = <Name extends keyof WindowEventMap>(name: Name, handle: (event: WindowEventMap[Name]) => void): void =>
    addEventListener(name, (event) => event.isTrusted && handle(event), options);
  on("pointerover", onOver);
  on("pointerdown", onDown);
  on("pointerup", onUp);
  on("dragstart", () => press && report({ op: "drag", subject: press.subject }));
  on("dblclick", () => lastClick?.isControl && report({ ...lastClick.step, count: 2 }));
  on("keydown", onKey);
  on("input", onInput);
  on("wheel", (event) => event.ctrlKey || noteScroll(event.deltaX, event.deltaY));
  for (const name of ["focusout", "beforeunload", "pagehide"] as const) on(name, () => flush());
  return {};
}

function modifiersOf(event: MouseEvent | KeyboardEvent): string[] {
  return (["alt", "ctrl", "meta", "shift"] as const).filter((name) => event[`${name}Key`]);
}

function onOver(event: PointerEvent): void {
  const control = lineage(elementAt(event.clientX, event.clientY)).find(isControl);
  if (control && control !== crossed.at(-1)) crossed = [...crossed.slice(1 - HOVER_TRAIL), control];
}

/** The control whose hover seems to hold open the menu that an element is in. */
function menuOpener(element: Element): Element | undefined {
  const menu = lineage(element)
    .drop(1)
    .find((outer) => /absolute|fixed/.test(getComputedStyle(outer).position));
  const around = menu?.parentElement;
  if (!menu || !around || (lastClick && isWithin(lastClick.element, around))) return undefined;
  const isOpener = (control: Element): boolean =>
    !isWithin(control, menu) && isWithin(control, around) && menu.previousElementSibling?.contains(control) === true;
  return around === document.body ? undefined : crossed.findLast(isOpener);
}

function onDown(event: PointerEvent): void {
  flush();
  press?.changes.disconnect();
  press = undefined;
  const hit = elementAt(event.clientX, event.clientY);
  // Choices, dates and files are reported when they change.
  const picker = "select, input:is([type=file], [type=range], [type=color], [type=date], [type=time])";
  if (!hit || hit.closest(picker) || event.button > 2) return;
  const described = describeAround(hit);
  const { element, subject } = described;
  if (element.matches(picker)) return;
  const opener = menuOpener(element);
  if (opener) report({ op: "hover", subject: describeAround(opener).subject });
  crossed = [];

  const step: RecordedStep = {
    op: "click",
    subject,
    button: ["", "middle", "right"][event.button],
    modifiers: modifiersOf(event),
  };
  if (/checkbox|switch|radio/.test(subject.role)) step.checked = /radio/.test(subject.role) || !isChecked(element);
  const changes = new MutationObserver(() => {
    current.changed = true;
  });
  const current: Press = { ...described, x: event.clientX, y: event.clientY, step, changes, changed: false };
  if (!current.isControl) changes.observe(document, { subtree: true, childList: true, attributes: true });
  press = current;
}

function onUp(event: PointerEvent): void {
  const done = press;
  if (!done) return;
  press = undefined;
  const moved = Math.hypot(event.clientX - done.x, event.clientY - done.y) > DRAG_DISTANCE;
  const left = moved && !isWithin(elementAt(event.clientX, event.clientY), done.element);
  if (done.isControl && !moved) {
    lastClick = done;
    report(done.step);
  } else if (done.isControl && fieldText(done.element) === undefined) {
    report(left || done.subject.role === "clickable" ? { op: "drag", subject: done.subject } : done.step);
  } else if (!done.isControl) {
    // A click beside the controls is a step only if the page answered it.
    setTimeout(() => {
      done.changes.disconnect();
      if (done.changed && !moved) report(done.step);
    });
  }
}

function onKey(event: KeyboardEvent): void {
  const focused = focusedElement();
  const element = focused && (codeEditorAround(focused) ?? focused);
  if (!element || event.isComposing || element instanceof HTMLSelectElement) return;
  const inField = fieldText(element) !== undefined;
  const command = (event.ctrlKey || event.metaKey) && !event.altKey;
  const { key } = event;
  // A plain character outside a field may be a digit on a PIN pad, so it is never reported.
  const counts = inField
    ? KEYS_IN_FIELDS.test(key)
    : NAMED_KEYS.test(key) || (key === " " && isControl(element)) || (command && /^[^acflnrtvwx=+\-\d]$/i.test(key));
  const multiline = inField && !(element instanceof HTMLInputElement);
  const picks = element.matches("input:is([type=range], [type=number], [type=date], [type=time])") && key !== "Enter";
  if (!counts || picks) return;
  if (multiline && key !== "Escape" && !command && !(key === "Enter" && element instanceof HTMLTextAreaElement)) return;

  const described = typingIn()?.element === element ? typingIn() : describeAround(element);
  const subject = described?.isControl ? described.subject : undefined;
  const step: RecordedStep = { op: "press", subject, key: key === " " ? "Space" : key, modifiers: modifiersOf(event) };
  if (described && key === " " && /checkbox|switch|radio/.test(described.subject.role)) {
    report({ op: "click", subject, checked: /radio/.test(described.subject.role) || !isChecked(element) });
  } else if (multiline && key === "Enter" && !command) {
    pendingEnter = step;
    setTimeout(() => {
      if (pendingEnter === step && event.defaultPrevented) pressKey(step);
    });
  } else {
    pressKey(step);
  }
}

function pressKey(step: RecordedStep): void {
  pendingEnter = undefined;
  flush(step.key === "Enter" ? "enter" : "blur");
  report(step);
}

function onInput(event: Event): void {
  pendingEnter = undefined;
  const [first] = event.composedPath();
  if (!(first instanceof Element)) return;
  // An event from a closed shadow root seems to come from its host.
  const source = (shadowOf(first) && focusedElement()) || first;
  const element = codeEditorAround(source) ?? source;
  const describe = (): Described =>
    (typingIn()?.element === element ? typingIn() : undefined) ?? describeAround(element);
  if (element instanceof HTMLSelectElement) {
    const selection = Array.from(element.selectedOptions, ({ value, label }) => ({ value, label: tidy(label) }));
    report({ op: "select", subject: describe().subject, selection });
  } else if (element.matches("input[type=file]")) {
    report({ op: "upload", subject: describe().subject });
  } else if (fieldText(element) !== undefined) {
    // A field that once held a secret stays masked, whatever is done to it afterwards.
    // A trace is kept and passed on, so there a card number is masked under any label.
    if (redactValues || isSensitive(element) || isCardNumber(fieldText(element) ?? "")) markSensitive(element);
    noteText(describe());
  }
}
