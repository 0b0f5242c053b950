// Moves a list through its view, so that it draws or loads its other rows.

import { lineage, matches, parentOf, styleOf } from "../dom";
import { forget } from "../memo";
import { afterFrame } from "../waits";

/** Where in the view the last row is put: clear of a sticky header, and still drawn. */
const LANDING = 0.25;

export class Scroller {
  readonly element: Element;
  /** How far down the row lies that was last scrolled to. */
  reached = 0;
  /** What holds the rows of a list that does its own scrolling. */
  private readonly sheet: Element | undefined;
  /** How far down the last row lies that has been read. */
  private read = 0;

  constructor(row: Element) {
    const inner = lineage(row).find((part) => isScrolled(part, boxOf(row).height));
    const box = inner && parentOf(inner);
    this.element = box ?? document.scrollingElement ?? document.documentElement;
    const isSheet = box && styleOf(box).overflowY === "hidden" && boxOf(inner).height >= box.scrollHeight - 1;
    this.sheet = isSheet ? inner : undefined;
  }

  get isPage(): boolean {
    return this.element === (document.scrollingElement ?? document.documentElement);
  }

  get view(): DOMRect {
    return this.isPage ? new DOMRect(0, 0, innerWidth, innerHeight) : boxOf(this.element);
  }

  /** Where the top of all that scrolls now is. */
  get origin(): number {
    return this.sheet ? boxOf(this.sheet).top : this.view.top - this.element.scrollTop;
  }

  /** Notes the last of the rows that have been read. Any that the list draws after this must not be passed over. */
  noteRead(rows: Element[]): void {
    if (rows.length > 0) this.read = rows.reduce((low, row) => Math.max(low, boxOf(row).top), -Infinity) - this.origin;
  }

  /** Scrolls to the start, or on to the last row that was read. Says whether anything moved. */
  async move(toStart: boolean): Promise<boolean> {
    const { view, element, sheet, origin, read } = this;
    const ahead = origin + read - view.top - LANDING * view.height;
    // Rows that are put in above the view leave it beyond them.
    const isNew = read > this.reached + 1 && ahead < -LANDING * view.height;
    const whole = Math.max(element.scrollHeight, sheet ? boxOf(sheet).height : 0);
    const by = toStart ? -whole : ahead >= 1 || isNew ? ahead : view.height / 2;
    this.reached = toStart ? 0 : read;
    const hasMoved = async (): Promise<boolean> => {
      await drawn();
      return Math.abs(this.origin - this.view.top - (origin - view.top)) >= 1;
    };
    if (sheet) {
      // Such a list may take a notch for more than it says.
      const deltaY = toStart ? by : Math.min(by, view.height / 2);
      // Left out, the older wheelDeltaY would get the wrong sign.
      const turn = { deltaY, wheelDeltaY: Math.round(-deltaY), bubbles: true, cancelable: true, composed: true };
      sheet.dispatchEvent(new WheelEvent("wheel", turn));
      if (await hasMoved()) return true;
    }
    element.scrollBy({ top: by, behavior: "instant" });
    return hasMoved();
  }
}

const boxOf = (element: Element): DOMRect => element.getBoundingClientRect();

/** Whether an element's parent is a box that scrolls it. One that hides its overflow must have room for another row. */
function isScrolled(inner: Element, rowHeight: number): boolean {
  const box = parentOf(inner);
  if (!box || box === document.documentElement) return false;
  // The body's overflow is the page's, unless the root has one of its own.
  if (matches(box, "body") && styleOf(document.documentElement).overflowY === "visible") return false;
  const { overflowY } = styleOf(box);
  if (overflowY === "hidden") return Math.max(box.scrollHeight, boxOf(inner).height) - box.clientHeight >= rowHeight;
  return /auto|scroll/.test(overflowY) && box.scrollHeight > box.clientHeight + 1;
}

/** A list hears of a scroll in one frame, and may draw in the next. */
export async function drawn(): Promise<void> {
  await afterFrame();
  await afterFrame();
  forget();
}
