// Inserts a text of many lines in one step. The browser inserts each line by itself and lays the field out
// after each, so its time grows with the square of the text.

import { focusedElement, lineage, styleOf } from "../dom";

/** Up to this many lines, the browser's own way is quick enough. */
const FEW_LINES = 20;

/** Takes the browser's place, for a `beforeinput` that the page has heard and let pass. The page then hears one `input`. */
export function insertInBulk(event: InputEvent): void {
  const [field, text] = [focusedElement(), event.data ?? ""];
  if (event.defaultPrevented || event.inputType !== "insertText") return;
  if (text.split("\n", FEW_LINES + 1).length <= FEW_LINES) return;
  const inserted =
    field instanceof HTMLTextAreaElement
      ? intoTextArea(field, text)
      : field instanceof HTMLElement && field.isContentEditable && intoEditor(field, text);
  if (inserted) event.preventDefault();
}

function intoTextArea(field: HTMLTextAreaElement, text: string): boolean {
  const { selectionStart: start, selectionEnd: end, maxLength } = field;
  if (field.readOnly) return false;
  const room = maxLength < 0 ? text.length : Math.max(maxLength - field.textLength + end - start, 0);
  const fitting = room < text.length ? text.slice(0, room).replace(/[\ud800-\udbff]$/, "") : text;
  const last = [...fitting.slice(-2)].at(-1) ?? "";
  field.setRangeText(fitting.slice(0, fitting.length - last.length), start, end, "end");
  // The browser enters the last character, and so tells the page with an event that is trusted.
  document.execCommand("insertText", false, last);
  return true;
}

/** Makes the blocks that the browser would make: each like the one that has the caret. */
function intoEditor(host: HTMLElement, text: string): boolean {
  const range = getSelection()?.getRangeAt(0);
  const anchor = range?.startContainer === host ? host.childNodes[range.startOffset] : range?.startContainer;
  const around = anchor instanceof Element ? anchor : anchor?.parentElement;
  const inside = around && around !== host && host.contains(around) ? [...lineage(around)] : [host];
  const name = inside.slice(0, inside.indexOf(host)).find((one) => one.matches("p, li, div"))?.localName ?? "div";
  const escaped = text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
  const kept = styleOf(host).whiteSpaceCollapse === "collapse" ? withSpacesKept(escaped) : escaped;
  const blocks = kept.split("\n").map((line) => `<${name}>${line || "<br>"}</${name}>`);
  try {
    return document.execCommand("insertHTML", false, blocks.join(""));
  } catch {
    return false; // the page allows no markup from a string
  }
}

function withSpacesKept(markup: string): string {
  return markup.replace(/^ | $| (?= )/gm, "\u00a0").replace(/\t+/g, '<span style="white-space:pre">$&</span>');
}
