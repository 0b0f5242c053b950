// Code editors and terminals keep their text outside the DOM and draw only the lines in view.

const ROOTS = ".monaco-editor, .cm-editor, .CodeMirror";
const INPUTS = ".native-edit-context, textarea.inputarea, .cm-content, textarea";
const LINES = ".view-line, .cm-line, .CodeMirror-line";
/** What is as tall as the whole text. */
const SHEETS = ".view-lines, .CodeMirror-sizer";
/** What stands for folded lines, or for the rest of a long one. */
const ELISIONS =
  ".cm-foldPlaceholder, .CodeMirror-foldmarker, .inline-folded, .mtkoverflow, .cm-line > div[style*=width]:empty";
export const TERMINAL = ".xterm";

export function isCodeEditor(element: Element): boolean {
  return element.localName === "div" && element.matches(ROOTS) && inputOf(element) !== null;
}

export function codeEditorAround(element: Element): Element | null {
  const root = element.closest(ROOTS);
  return root && isCodeEditor(root) ? root : null;
}

export function codeEditorsIn(root: Element): Element[] {
  return [root, ...Element.prototype.querySelectorAll.call(root, ROOTS)].filter(isCodeEditor);
}

/** The element in an editor that takes the focus and the keys. */
export function inputOf(editor: Element): HTMLElement | null {
  return editor.querySelector<HTMLElement>(INPUTS);
}

/** The lines that are drawn, from the top. */
function linesOf(editor: Element): { line: HTMLElement; box: DOMRect }[] {
  const lines = Array.from(editor.querySelectorAll<HTMLElement>(LINES), (line) => ({
    line,
    box: line.getBoundingClientRect(),
  }));
  return lines.sort((a, b) => a.box.top - b.box.top);
}

/** Where the lines of the text begin, if the margin numbers each. Monaco draws a wrapped line as several. */
function numberedTops(editor: Element): Set<number> | undefined {
  const numbers = [...editor.querySelectorAll(".line-numbers")].filter((number) => number.textContent !== "");
  const values = numbers.map((number) => Number(number.textContent));
  const consecutive = Math.max(...values) - Math.min(...values) === values.length - 1;
  return consecutive ? new Set(numbers.map((number) => Math.round(number.getBoundingClientRect().top))) : undefined;
}

export function drawnText(editor: Element): string {
  const starts = numberedTops(editor);
  const texts = linesOf(editor).map(({ line, box }, i) => {
    const written = line.querySelector(".cm-placeholder") ? "" : line.textContent;
    const text = written.replaceAll("\u00a0", " ").replace(/^\u200b$/, "");
    return i === 0 ? text : starts?.has(Math.round(box.top)) === false ? text.trimStart() : `\n${text}`;
  });
  return texts.join("");
}

/** How many lines an editor draws and about how many it has, if it draws only some. A total of 0 is unknown. */
export function drawnPart(editor: Element): { shown: number; total: number } | undefined {
  const lines = linesOf(editor);
  const [first, last] = [lines[0]?.box, lines.at(-1)?.box];
  if (!first || !last || first.height === 0) return undefined;
  const shown = lines.length;
  const pitch = Math.min(...lines.map(({ box }) => box.height || first.height));
  let blank = [...editor.querySelectorAll(".cm-gap")].reduce((sum, gap) => sum + gap.clientHeight, 0);

  const [view, sheet] = [editor, editor.querySelector(SHEETS)].map((part) => part?.getBoundingClientRect());
  if (view && sheet) {
    // Lines that end inside the view are the last. Monaco scrolls on until its last line is at the top.
    const slack = editor.matches(".monaco-editor") ? view.height - pitch : 0;
    const below = last.bottom < view.bottom - 1 ? 0 : sheet.bottom - last.bottom;
    blank = (first.top > view.top + 1 ? 0 : first.top - sheet.top) + (below > slack - 1 ? below - slack : below);
  }
  const missing = Math.round(blank / pitch);
  if (missing > 0) return { shown, total: shown + missing };
  return editor.querySelector(ELISIONS) ? { shown, total: 0 } : undefined;
}

/** The lines that a terminal draws, if more have scrolled out of it. */
export function terminalLines(terminal: Element): Element[] | undefined {
  const isShort = (thumb: Element): boolean =>
    thumb.clientHeight > 0 && thumb.clientHeight < (thumb.parentElement?.clientHeight ?? 0) - 1;
  const viewport = terminal.querySelector(".xterm-viewport");
  const scrolls = viewport !== null && viewport.scrollHeight > viewport.clientHeight + 1;
  const lines = [...terminal.querySelectorAll(".xterm-rows > *")];
  return lines.length > 0 && (scrolls || [...terminal.querySelectorAll(".slider")].some(isShort)) ? lines : undefined;
}
