// Puts text into a field or an editor, and reads it back.

import type { Field, FieldKind, FillArgs, Filled } from "../../protocol.gen";
import { focusedElement, shadowOf } from "../dom";
import { codeEditorAround, drawnText, inputOf } from "../editors";
import { locate } from "../nodes";
import { Stopped } from "../obstacle";
import { isEditingHost } from "../read/roles";
import { fieldText, isTextInput, shownValue } from "../read/states";
import { isSensitive, markSensitive } from "../sensitive";
import { afterFrame, nextFrame } from "../waits";
import { checkUncovered } from "./aim";
import { compare } from "./compare";
import { describe } from "./describe";
import { checkUsable, hasFocus, takeFocus } from "./focus";
import { arm } from "./witness";

interface Filling {
  field: Element;
  kind: FieldKind;
  text: string;
  /** What the field should hold afterwards. */
  expected: string;
  append: boolean;
}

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

const PASTE_WAIT_MS = 5000;

let filling: Filling | undefined;

function unspaced(text: string): string {
  return text.replace(/\s/g, "");
}

function current(): Filling {
  if (!filling) throw new Stopped("document_gone", "the page changed");
  return filling;
}

/** The field that a target stands for: itself, its label's, or the only one inside it. */
function fieldOf(target: Element): Element {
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

function kindOf(field: Element): FieldKind {
  if (field instanceof HTMLInputElement && field.type in FORMATS && field.type !== "number") return "value";
  if (isTextInput(field)) return "typed";
  return codeEditorAround(field) ? "code" : "rich";
}

function checkFormat(field: Element, text: string): void {
  if (!(field instanceof HTMLInputElement) || !(field.type in FORMATS) || (text === "" && field.type !== "color"))
    return;
  const trial = field.cloneNode() as HTMLInputElement;
  trial.value = text;
  const kept =
    field.type === "range" ? Number(trial.value) === Number(text) : trial.value.toLowerCase() === text.toLowerCase();
  if (!kept && !(field.type === "datetime-local" && trial.value))
    throw new Stopped("invalid_value", `takes ${FORMATS[field.type]}`);
}

function selectContent(field: Element, append: boolean): void {
  const selection = getSelection();
  if (isTextInput(field)) field.select();
  else selection?.selectAllChildren(field);
  // setSelectionRange is refused by email and number inputs.
  if (append) selection?.modify("move", "forward", "documentboundary");
}

/** An empty rich editor may hold a placeholder, which cannot be edited. */
function writtenIn(field: Element, kind: FieldKind): string {
  const texts = document.createTreeWalker(field, NodeFilter.SHOW_TEXT, (text) =>
    text.parentElement?.isContentEditable && unspaced(text.nodeValue ?? "")
      ? NodeFilter.FILTER_ACCEPT
      : NodeFilter.FILTER_SKIP,
  );
  return kind === "rich" && !texts.nextNode() ? "" : (fieldText(field) ?? "");
}

export function beginFill(args: FillArgs): Field {
  const field = fieldOf(locate(args));
  const kind = kindOf(field);
  const input = kind === "code" ? (inputOf(field) ?? field) : field;
  if (input.matches(":disabled")) throw new Stopped("target_not_fillable", "is disabled");
  if (input.hasAttribute("readonly") || input.ariaReadOnly === "true")
    throw new Stopped("target_not_fillable", "is read-only");
  checkUsable(field);
  const text = args.text.replace(/\r\n?/g, "\n");
  checkFormat(field, text);
  checkUncovered(field);
  if (args.secret) markSensitive(field);

  takeFocus(field);
  const append = args.append === true && kind !== "value";
  filling = { field, kind, text, append, expected: (append && kind !== "code" ? writtenIn(field, kind) : "") + text };
  if (kind === "typed" || kind === "rich") selectContent(field, append);
  const first = kind === "typed" ? "beforeinput" : "keydown";
  arm(kind === "value" ? undefined : { first, rest: ["beforeinput"], isRight: () => hasFocus(field) }, field);
  return { element: describe(field), kind, sensitive: isSensitive(field) };
}

/** Sends a clipboard event with data of its own. The person's clipboard is not involved. */
function clipboardEvent(type: "paste" | "copy", data: DataTransfer): boolean {
  const event = new ClipboardEvent(type, { clipboardData: data, bubbles: true, cancelable: true, composed: true });
  focusedElement()?.dispatchEvent(event);
  return event.defaultPrevented;
}

/** Editors take pasted text as it is, where typed text gets indented and its brackets closed. */
export async function writeValue(): Promise<boolean> {
  const { field, kind, text, append } = current();
  if (kind !== "value") await awaitSelectionKnown(append && kind === "rich");
  if (!hasFocus(field)) throw new Stopped("target_not_focusable", "lost the focus");
  if (kind === "value") {
    (field as HTMLInputElement).value = text;
    field.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
    field.dispatchEvent(new Event("change", { bubbles: true }));
    return true;
  }
  const data = new DataTransfer();
  data.setData("text/plain", text);
  if (kind === "rich") data.setData("text/html", asParagraphs(text));
  const before = kind === "code" && append ? drawnText(field) : undefined;
  const taken = text !== "" && clipboardEvent("paste", data);
  if (taken && before !== undefined) await awaitPasted(field, before, text);
  return taken;
}

/** An editor hears of the keys' selection only in a later task, and until then would paste over its old one. */
async function awaitSelectionKnown(atEnd: boolean): Promise<void> {
  await afterFrame();
  // One that has just got the focus may put its old selection back.
  for (let tries = 0; atEnd && getSelection()?.isCollapsed === false; tries++) {
    if (tries === 3) throw new Stopped("target_not_fillable", "keeps its text selected, so typing would replace it");
    getSelection()?.collapseToEnd();
    await afterFrame();
  }
}

/** Monaco pastes later, and gives the paste up if the selection changes first, as reading it back would do. */
async function awaitPasted(editor: Element, before: string, text: string): Promise<void> {
  const ending = unspaced(text.slice(text.lastIndexOf("\n") + 1)).slice(-20);
  for (const limit = performance.now() + PASTE_WAIT_MS; performance.now() < limit; await nextFrame()) {
    const drawn = drawnText(editor);
    if (drawn !== before && unspaced(drawn).endsWith(ending)) return;
  }
}

/** As plain text, rich editors merge blank lines; and without the attribute, ProseMirror merges spaces. */
function asParagraphs(text: string): string {
  const paragraphs = text.split("\n").map((line) => {
    const paragraph = document.createElement("p");
    paragraph.setAttribute("data-pm-slice", "1 1 []");
    paragraph.style.whiteSpace = "pre-wrap";
    paragraph.textContent = line;
    return paragraph.outerHTML;
  });
  return paragraphs.join("");
}

/** innerText counts the margins between paragraphs as blank lines. */
function richText(host: Element): string {
  const blocks = [...host.childNodes];
  const isParagraph = (node: Node): node is HTMLElement =>
    node instanceof HTMLElement && getComputedStyle(node).display === "block";
  if (!blocks.some(isParagraph)) return fieldText(host) ?? "";
  return blocks
    .map((node) => (node instanceof HTMLElement ? node.innerText.replace(/\n$/, "") : node.textContent))
    .join("\n");
}

/** For a code editor, the daemon has first selected everything. */
function heldText({ field, kind }: Filling): string {
  if (kind === "rich") return richText(field).replaceAll("\u00a0", " ");
  const drawn = fieldText(field) ?? "";
  if (kind !== "code" || drawn === "") return drawn;
  const data = new DataTransfer();
  clipboardEvent("copy", data);
  return (data.getData("text/plain") || drawn).replace(/\r\n/g, "\n");
}

export function noteHeld(): Record<string, never> {
  const appending = current();
  appending.expected = heldText(appending) + appending.text;
  return {};
}

export function readBack(): Filled {
  const done = current();
  if (!done.field.isConnected) throw new Stopped("document_gone", "the field was replaced");
  const held = heldText(done);
  // A rich editor may begin a new paragraph for what is added.
  const appended =
    done.append && done.kind === "rich" && held.endsWith(done.text) && unspaced(held) === unspaced(done.expected);
  const verdict = appended ? "exact" : compare(done.expected, held);
  const reformatted = verdict === "reformatted" && done.kind !== "code";
  return { exact: verdict === "exact", reformatted, value: shownValue(done.field, held) };
}
