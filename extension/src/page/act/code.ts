// Reads and writes a code editor. Its text and its selection are outside the DOM, so it alone is given
// a shortcut, its own for selecting all.

import { drawnText, inputOf } from "../editors";
import { withoutSpaces } from "../text";
import { afterFrame, nextFrame } from "../waits";
import { clipboardEvent, paste } from "./clipboard";

const PASTE_WAIT_MS = 5000;

/** Says whether the editor took the key. */
export function offerKey(editor: Element, key: KeyboardEventInit): boolean {
  const event = new KeyboardEvent("keydown", { ...key, bubbles: true, cancelable: true, composed: true });
  return inputOf(editor)?.dispatchEvent(event) === false;
}

export function selectAll(editor: Element): void {
  const onMac = navigator.platform.startsWith("Mac");
  if (offerKey(editor, { key: "a", code: "KeyA", keyCode: 65, metaKey: onMac, ctrlKey: !onMac })) return;
  const input = inputOf(editor);
  if (input instanceof HTMLTextAreaElement) input.select();
  else if (input) getSelection()?.selectAllChildren(input);
}

export function collapseToEnd(editor: Element): void {
  if (!offerKey(editor, { key: "ArrowRight", code: "ArrowRight", keyCode: 39 }))
    getSelection()?.modify("move", "forward", "character");
}

export function copy(editor: Element): string {
  const [input, data] = [inputOf(editor) ?? editor, new DataTransfer()];
  clipboardEvent(input, "copy", data);
  // Some leave the copying to the browser, with the selected text in their input.
  const selected =
    input instanceof HTMLTextAreaElement ? input.value.slice(input.selectionStart, input.selectionEnd) : "";
  return (data.getData("text/plain") || selected).replace(/\r\n/g, "\n");
}

/** All of an editor's text, if it gives that to a copy. The caret is left at the end. */
export function wholeCode(editor: Element): string | undefined {
  if (drawnText(editor) === "") return "";
  selectAll(editor);
  const text = copy(editor);
  collapseToEnd(editor);
  return text || undefined;
}

/** Selects all, or goes to the end, and pastes there. Says whether the editor took the paste. */
export async function pasteCode(editor: Element, text: string, atEnd: boolean): Promise<boolean> {
  selectAll(editor);
  if (atEnd) collapseToEnd(editor);
  await afterFrame();
  // A copy with nothing selected would have the editor paste that same text as a line of its own.
  const byDrawing = atEnd || drawnText(editor) === "";
  const before = byDrawing ? drawnText(editor) : copy(editor);
  if (text === "" || !paste(inputOf(editor) ?? editor, text)) return false;

  // Monaco pastes later, and gives the paste up if the selection changes first, as reading it back would do.
  const ending = withoutSpaces(text.slice(text.lastIndexOf("\n") + 1)).slice(-20);
  const isPasted = (): boolean => {
    if (!byDrawing) return copy(editor) !== before;
    const drawn = drawnText(editor);
    return drawn !== before && withoutSpaces(drawn).endsWith(ending);
  };
  for (const limit = performance.now() + PASTE_WAIT_MS; !isPasted() && performance.now() < limit; ) await nextFrame();
  return true;
}
