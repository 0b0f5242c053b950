// Reads all of a code editor's text, and leaves its caret and the page's focus where they were.

import type { Code, CodeArgs } from "../../protocol.gen";
import { codeEditorAround, inputOf } from "../editors";
import { itemOf, locate, numbering } from "../nodes";
import { Stopped } from "../obstacle";
import { shownValue } from "../read/states";
import { afterFrame } from "../waits";
import { collapseToEnd, copy, offerKey, selectAll } from "./code";
import { hasFocus } from "./focus";

/** How many characters of a code editor `observe --ref` reads. */
//bsk:limit page
const MAX_CHARS = 4_000_000;

/** A place in an editor that is drawn as editable text. Its nodes are replaced as the selection changes, and its lines are not. */
class Caret {
  private readonly line: Element | null | undefined;
  private readonly column: number;
  private readonly text: string | undefined;

  constructor(node: Node | null, offset: number) {
    this.line = (node instanceof Element ? node : node?.parentElement)?.closest(".cm-line");
    const before = new Range();
    if (node && this.line) {
      before.setStart(this.line, 0);
      before.setEnd(node, offset);
    }
    this.column = before.toString().length;
    this.text = this.line?.textContent;
  }

  find(): [Node, number] | undefined {
    if (!this.line?.isConnected || this.line.textContent !== this.text) return undefined;
    const texts = document.createTreeWalker(this.line, NodeFilter.SHOW_TEXT);
    for (let left = this.column; texts.nextNode(); ) {
      const { length } = texts.currentNode as Text;
      if (left <= length) return [texts.currentNode, left];
      left -= length;
    }
    return [this.line, 0];
  }
}

/** Notes the selection, and returns what brings it back, if it can. */
function keepSelection(editor: Element): () => boolean {
  // Monaco's own key for that, which changes no text.
  const onMac = navigator.platform.startsWith("Mac");
  if (editor.matches(".monaco-editor"))
    return () => offerKey(editor, { key: "u", code: "KeyU", keyCode: 85, metaKey: onMac, ctrlKey: !onMac });
  const selection = getSelection();
  if (!selection || !inputOf(editor)?.isContentEditable) return () => false;
  const ends = [
    new Caret(selection.anchorNode, selection.anchorOffset),
    new Caret(selection.focusNode, selection.focusOffset),
  ];
  return () => {
    const [anchor, focus] = ends.map((end) => end.find());
    if (anchor && focus) selection.setBaseAndExtent(...anchor, ...focus);
    return Boolean(anchor && focus);
  };
}

export async function readCode(args: CodeArgs): Promise<Code> {
  const editor = codeEditorAround(locate(args));
  if (!editor || !hasFocus(editor)) throw new Stopped("target_not_focusable", "does not take the focus");
  const restore = keepSelection(editor);
  selectAll(editor);
  const text = copy(editor);
  const caretMoved = !restore();
  if (caretMoved) collapseToEnd(editor);
  await afterFrame();
  try {
    if (args.refocus)
      (locate({ document: numbering().document, node: args.refocus }) as HTMLElement).focus({ preventScroll: true });
  } catch (error) {
    if (!(error instanceof Stopped)) throw error; // else it went with the focus, as a menu does
  }
  if (text === "") throw new Stopped("target_not_fillable", "does not tell its whole text");
  const value = shownValue(editor, text, MAX_CHARS);
  return {
    item: { ...itemOf(editor), value },
    lines: text.split("\n").length,
    cut: text.length > MAX_CHARS,
    caretMoved,
  };
}
