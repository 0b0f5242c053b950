// Watches the keys of one text arrive. They are all sent at once, so only here can the later ones be
// kept from whatever the page has given the focus to in answer to the first.

import { insertInBulk } from "./bulk";
import { afterPage } from "./witness";

/** Keys that never came must not leave the person's to be stopped. */
const SILENCE_MS = 5000;

export interface Typist {
  /** Called before each key. Says whether the focus is where the text belongs. */
  isInPlace: () => boolean;
  /** Called once the page has had the last key. */
  finish: () => void;
}

export class Strokes {
  /** All have come, and none had to be stopped. */
  arrived = false;
  private strayed = false;
  private readonly presses: Event[] = [];
  private lastAt = performance.now();
  private readonly watching = new AbortController();

  /** The first key is on its way down. */
  constructor(
    first: Event,
    private left: number,
    private readonly typist: Typist,
  ) {
    this.presses.push(first);
    for (const type of ["keydown", "keypress", "beforeinput", "keyup"])
      addEventListener(type, (event) => event.isTrusted && this.see(event), {
        capture: true,
        signal: this.watching.signal,
      });
  }

  /** Whether the page has handled keys itself, in place of the browser. */
  get wereHandled(): boolean {
    return this.arrived && this.presses.some((press) => press.defaultPrevented);
  }

  stop(): void {
    this.watching.abort();
  }

  private see(event: Event): void {
    // By when it was made, since the page may take seconds over a long text while the last keys wait.
    const silence = event.timeStamp - this.lastAt;
    this.lastAt = Math.max(this.lastAt, event.timeStamp);
    if (silence > SILENCE_MS) this.stop();
    else if (event.type === "keyup") this.release(event);
    else this.press(event);
  }

  private press(event: Event): void {
    if (event.type !== "beforeinput") this.presses.push(event);
    if (!this.typist.isInPlace()) {
      this.strayed = true;
      event.preventDefault();
      event.stopImmediatePropagation();
    } else if (event instanceof InputEvent && event.data?.includes("\n")) {
      afterPage(event, () => this.typist.isInPlace() && insertInBulk(event));
    }
  }

  private release(event: Event): void {
    if (this.strayed) event.stopImmediatePropagation();
    if (--this.left > 0) return;
    this.stop();
    this.arrived = !this.strayed;
    afterPage(event, this.typist.finish);
  }
}

/** The values that fields were said to have changed to. */
const announced = new WeakMap<EventTarget, string>();

function dropRepeat(event: Event): void {
  const field = event.composedPath()[0] as HTMLInputElement;
  if (!event.isTrusted) return;
  if (announced.get(field) === field.value) event.stopImmediatePropagation();
  announced.delete(field);
}

/** Fires `change` now. The browser would wait for a blur, and its own event is then kept from the page. */
export function announceChange(field: HTMLInputElement | HTMLTextAreaElement): void {
  const root = field.getRootNode();
  (root === document ? window : root).addEventListener("change", dropRepeat, true);
  field.dispatchEvent(new Event("change", { bubbles: true }));
  announced.set(field, field.value);
}
