// What input changes without changing a line of the page: the focus, the selection, scroll positions and canvases.

import type { Scroll, Witnessed } from "../../protocol.gen";
import { focusedElement, isWithin, lineage } from "../dom";
import { codeEditorAround, isCodeEditor } from "../editors";
import { itemOf } from "../nodes";
import { isControl, isEditingHost } from "../read/roles";
import { isTextInput } from "../read/states";
import { isSensitive } from "../sensitive";
import { type Drawing, drawingsInView } from "./drawings";

/** A list or a menu may keep the focus itself, and name the item that has it for the person. */
function activeElement(): Element | null {
  const focused = focusedElement();
  return focused && (codeEditorAround(focused) ?? focused.ariaActiveDescendantElement ?? focused);
}

function takesText(element: Element): boolean {
  return isTextInput(element) || isEditingHost(element) || isCodeEditor(element);
}

/** The selection's ends, to compare, and its length. */
function selection(): { ends: unknown[]; length: number } {
  const field = focusedElement();
  if (field && isTextInput(field)) {
    const [start, end] = [field.selectionStart ?? 0, field.selectionEnd ?? 0];
    return { ends: [field, start, end], length: end - start };
  }
  const range = getSelection();
  const ends = [range?.anchorNode, range?.anchorOffset, range?.focusNode, range?.focusOffset];
  return { ends, length: range?.type === "Range" ? range.toString().length : 0 };
}

export class PageState {
  private readonly focused = activeElement();
  private readonly selection = selection();
  private readonly drawings: Drawing[];
  private readonly offsets = new Map<Element, [left: number, top: number]>();

  constructor(private readonly target: Element | undefined) {
    this.drawings = drawingsInView(target);
  }

  /** Notes how far everything is scrolled that an event is about to reach. */
  noteOffsets(event: Event): void {
    const [innermost] = event.composedPath();
    const boxes = [...lineage(innermost instanceof Element ? innermost : null), document.scrollingElement];
    for (const box of boxes) if (box && !this.offsets.has(box)) this.offsets.set(box, [box.scrollLeft, box.scrollTop]);
  }

  private scroll(): Scroll | undefined {
    for (const [box, [left, top]] of this.offsets) {
      // A field scrolls sideways to keep up with its caret.
      const [x, y] = [isTextInput(box) ? 0 : Math.round(box.scrollLeft - left), Math.round(box.scrollTop - top)];
      const room = y > 0 ? box.scrollHeight - box.clientHeight - box.scrollTop : box.scrollTop;
      if (x !== 0 || y !== 0) return { x, y, atEnd: y !== 0 && room < 1 };
    }
    return undefined;
  }

  get hasDrawn(): boolean {
    return this.drawings.some((drawing) => drawing.hasChanged);
  }

  changes(): Pick<Witnessed, "focused" | "selection" | "scroll" | "redrawn"> {
    const [active, now] = [activeElement(), selection()];
    // That a button has the focus after a click on it goes without saying.
    const isTarget = this.target && active && (isWithin(active, this.target) || isWithin(this.target, active));
    const worthTelling =
      active && (takesText(active) || (isControl(active) && (!isTarget || active !== focusedElement())));
    const moved = now.ends.some((end, i) => end !== this.selection.ends[i]);
    const caretMoved = active && active === this.focused && takesText(active);
    return {
      focused: active !== this.focused && worthTelling ? itemOf(active) : undefined,
      selection:
        moved && (now.length > 0 || this.selection.length > 0 || caretMoved)
          ? { length: active && isSensitive(active) ? undefined : now.length, empty: now.length === 0 }
          : undefined,
      scroll: this.scroll(),
      redrawn: this.drawings.some((drawing) => drawing.canvas === this.target && drawing.hasChanged),
    };
  }
}
