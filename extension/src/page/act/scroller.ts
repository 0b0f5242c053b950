// Moves a list through its view, so that it draws or loads its other rows.

import { lineage, matches, styleOf } from "../dom";
import { forgetRows } from "../read/rows";
import { afterFrame } from "../waits";

/** Where in the view the last row is put: clear of a sticky header, and still drawn. */
const LANDING = 0.25;
const FAR_PX = 1_000_000;

export class Scroller {
  readonly element: Element;
  private readonly isPage: boolean;
  /** How far wheel events have moved a list that does its own scrolling. */
  private wheeled = 0;
  /** How far down the row lies that was last scrolled to. */
  reached = 0;
  private read: { row: Element; place: number } | undefined;

  constructor(row: Element) {
    const { height } = row.getBoundingClientRect();
    const scrolls = (box: Element): boolean => {
      const { overflowY } = styleOf(box);
      const room = box.scrollHeight - box.clientHeight;
      return (
        box !== document.scrollingElement &&
        !isPageBody(box) &&
        (overflowY === "hidden" ? room >= height : /auto|scroll/.test(overflowY) && room > 1)
      );
    };
    const box = lineage(row).drop(1).find(scrolls);
    this.isPage = !box;
    this.element = box ?? document.scrollingElement ?? document.documentElement;
  }

  get view(): DOMRect {
    return this.isPage ? new DOMRect(0, 0, innerWidth, innerHeight) : this.element.getBoundingClientRect();
  }

  /** Where the top of all that scrolls now is. */
  get origin(): number {
    return this.view.top - this.element.scrollTop - this.wheeled;
  }

  /** Notes the last of the rows that have been read. Any that the list draws after this must not be passed over. */
  noteRead(rows: Element[]): void {
    const last = rows.reduce<Element | undefined>((a, b) => (a && topOf(a) > topOf(b) ? a : b), undefined);
    if (last) this.read = { row: last, place: topOf(last) - this.origin };
  }

  /** Scrolls to the start, or on to the last row that was read. Says whether anything moved. */
  async move(toStart: boolean): Promise<boolean> {
    const { view, element } = this;
    const { row: last, place = 0 } = this.read ?? {};
    const ahead = this.origin + place - view.top - LANDING * view.height;
    // Rows that are put in above the view leave it beyond them.
    const isNew = place > this.reached + 1 && ahead < -LANDING * view.height;
    const by = toStart ? -element.scrollHeight : ahead >= 1 || isNew ? ahead : view.height / 2;
    this.reached = toStart ? 0 : place;
    const from = element.scrollTop;
    element.scrollBy({ top: by, behavior: "instant" });
    await drawn();
    if (Math.abs(element.scrollTop - from) >= 1) return true;
    return (
      last !== undefined &&
      styleOf(element).overflowY === "hidden" &&
      this.wheel(last, toStart ? -FAR_PX : Math.min(by, view.height / 2))
    );
  }

  private async wheel(row: Element, deltaY: number): Promise<boolean> {
    const [top, text] = [topOf(row), row.textContent];
    row.dispatchEvent(new WheelEvent("wheel", { deltaY, bubbles: true, cancelable: true, composed: true }));
    await drawn();
    const isSameRow = row.isConnected && row.textContent === text;
    const moved = isSameRow ? top - topOf(row) : deltaY;
    this.wheeled = deltaY < 0 ? 0 : this.wheeled + moved;
    return Math.abs(moved) >= 1;
  }
}

const topOf = (element: Element): number => element.getBoundingClientRect().top;

/** The body's overflow is the page's, unless the root has one of its own. */
function isPageBody(element: Element): boolean {
  return matches(element, "body") && styleOf(document.documentElement).overflowY === "visible";
}

/** A list hears of a scroll in one frame, and may draw in the next. */
export async function drawn(): Promise<void> {
  await afterFrame();
  await afterFrame();
  forgetRows();
}
