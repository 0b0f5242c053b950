// Sees input arrive. It stops input that would reach the wrong element, and notes what follows.

import type { Delivery, Link, Witnessed } from "../../protocol.gen";
import { forget } from "../memo";
import { itemOf } from "../nodes";
import { afterFrame, later, lull } from "../waits";
import { PageState } from "./state";
import { Timers } from "./timers";

declare const navigation: EventTarget;

/** What input is expected. */
export interface Expectation {
  /** The event that decides. */
  first: string;
  /** The events that follow from it, and are stopped with it. */
  rest: string[];
  isRight: (event: Event) => boolean;
  /** For a press: whether a click event reached the target too. */
  isClick?: (event: Event) => boolean;
}

/** A witness whose input never came must not go on stopping the person's. */
const EXPIRY_MS = 10_000;
/** It watches for longer, since an overloaded browser may be that slow to deliver. */
const WATCH_MS = 60_000;
/** After a report, the daemon waits for requests and may ask again. */
const AFTER_REPORT_MS = 5000;

export class Witness {
  delivery: Delivery = "unseen";
  /** Counts changes to the DOM, other than those that animate it. */
  mutations = 0;
  scrolls = 0;
  readonly animationsBefore = new Set(document.getAnimations());
  /** Called when something happens. */
  onChange: () => void = () => {};

  private calm: Promise<void> | undefined;
  /** The DOM has changed, so the next frame may scroll, resize or animate something, and the page may answer that. */
  private restyled = false;
  private stirred = false;
  private filesAsked = 0;
  private readonly invalid = new Set<Element>();
  private link: Link | undefined;
  private readonly expiresAt = performance.now() + EXPIRY_MS;
  /** Until the first report it stands between the input and the page. Until it is dismissed, it watches. */
  private readonly armed = new AbortController();
  private readonly watching = new AbortController();
  private dismissal = later(() => this.dismiss(), WATCH_MS);
  private readonly state: PageState;
  readonly timers = new Timers(this.watching.signal);
  private readonly observer = new MutationObserver((records) => {
    if (records.some((record) => record.attributeName !== "style")) this.mutations++;
    this.restyled = true;
    this.stir();
  });

  constructor(expected: Expectation | undefined, near: Element | undefined) {
    this.state = new PageState(near);
    for (const root of new Set([document, near?.getRootNode() ?? document])) {
      this.observer.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
      this.watch(root, "invalid", ({ target }) => target instanceof Element && this.invalid.add(target));
    }
    this.watch(window, "scroll", () => this.scrolls++);
    this.watch(navigation, "navigate", (event) => {
      if ((event as Event & { downloadRequest: string | null }).downloadRequest !== null) this.filesAsked++;
    });
    for (const type of ["input", "toggle", "scroll"]) {
      this.watch(window, type, () => {
        this.stirred = true;
        this.stir();
      });
    }
    // A listener for the wheel makes the browser paint the whole page anew, as it comes and as it goes.
    for (const type of expected?.first === "wheel" ? ["wheel"] : ["keydown", "pointerdown"])
      this.listen(window, type, (event) => this.state.noteOffsets(event));
    if (expected) this.expect(expected);
    for (const type of ["click", "auxclick"])
      this.listen(window, type, (event) => this.interfere(event, () => this.holdLink(event as MouseEvent)));
    // The browser's own menu would take the keyboard.
    this.listen(window, "contextmenu", (event) => this.interfere(event, () => event.preventDefault()));
    // On Linux, a middle click would paste what the person last selected.
    this.listen(
      window,
      "mouseup",
      (event) => (event as MouseEvent).button === 1 && this.interfere(event, () => event.preventDefault()),
    );
  }

  /** Starts the wait for the page at once, so that it overlaps the trip to the daemon and back. */
  private stir(): void {
    this.calm = lull(() => this.restyled);
    this.onChange();
  }

  /** Resolves once the page has had its turn after the last event or change. */
  awaitCalm(): Promise<void> {
    return this.calm ?? afterFrame();
  }

  private get hasExpired(): boolean {
    return performance.now() > this.expiresAt;
  }

  private interfere(event: Event, callback: () => void): void {
    if (!this.hasExpired) afterPage(event, callback);
  }

  private listen(target: EventTarget, type: string, listener: (event: Event) => void): void {
    target.addEventListener(type, listener, { capture: true, passive: false, signal: this.armed.signal });
  }

  private watch(target: EventTarget, type: string, listener: (event: Event) => void): void {
    target.addEventListener(type, listener, { capture: true, signal: this.watching.signal });
  }

  private expect({ first, rest, isRight, isClick }: Expectation): void {
    let pressed: EventTarget | undefined;
    // A menu acts on the release and closes, so that no click follows.
    const isRelease = (event: Event): boolean => event.type === "pointerup" && event.composedPath()[0] === pressed;
    for (const type of [first, ...rest]) {
      this.listen(window, type, (event) => {
        if (!event.isTrusted) return;
        if (type === first && this.delivery === "unseen") {
          forget();
          [pressed] = event.composedPath();
          if (isRight(event)) this.delivery = isClick ? "unclicked" : "delivered";
          else if (this.hasExpired)
            return this.dismiss(); // it was not stopped, so its outcome is unknown
          else this.delivery = "blocked";
        }
        if (this.delivery === "blocked" && !this.hasExpired) {
          event.preventDefault();
          event.stopImmediatePropagation();
        } else if (this.delivery === "unclicked" && (isRelease(event) || isClick?.(event))) {
          this.delivery = "delivered";
        }
        this.stir();
      });
    }
  }

  /** A tab that the page opens takes the keyboard, so the daemon opens it instead. */
  private holdLink(event: MouseEvent): void {
    const link = event
      .composedPath()
      .find((node) => node instanceof HTMLAnchorElement || node instanceof HTMLAreaElement);
    if (
      !link ||
      event.defaultPrevented ||
      event.button > 1 ||
      link.hasAttribute("download") ||
      !/^https?:/.test(link.href)
    )
      return;
    const target = link.target || (document.querySelector<HTMLBaseElement>("base[target]")?.target ?? "");
    const byModifier = event.button === 1 || event.ctrlKey || event.metaKey || event.shiftKey;
    if ((target.toLowerCase() !== "_blank" && !byModifier) || link.relList.contains("opener")) return;
    event.preventDefault();
    const sameOrigin = link.origin === location.origin;
    const referrer = sameOrigin && !link.relList.contains("noreferrer") ? location.href : undefined;
    this.link = { url: link.href, sameOrigin, referrer };
  }

  watchFor(ms: number): void {
    clearTimeout(this.dismissal);
    this.dismissal = later(() => this.dismiss(), ms);
  }

  get hasSeenEffect(): boolean {
    return this.restyled || this.stirred || this.invalid.size > 0 || this.link !== undefined;
  }

  /** Returns what has been seen so far. */
  report(): Witnessed {
    const invalid = [...this.invalid].map((field) => ({
      item: itemOf(field),
      message: (field as HTMLInputElement).validationMessage,
    }));
    const seen = {
      delivery: this.delivery,
      mutated: this.restyled || this.state.hasDrawn,
      scrolled: this.scrolls > 0,
      invalid,
      link: this.link,
      timersDue: this.timers.nextMs !== undefined,
      timersLeft: this.timers.anyLeft,
      filesAsked: this.filesAsked,
      ...this.state.changes(),
    };
    this.link = undefined;
    this.armed.abort();
    this.watchFor(AFTER_REPORT_MS);
    return seen;
  }

  dismiss(): void {
    this.armed.abort();
    this.watching.abort();
    this.observer.disconnect();
    clearTimeout(this.dismissal);
  }
}

/** Calls back when the page's own listeners have all had an event, wherever its bubbling stops. */
export function afterPage(event: Event, callback: () => void): void {
  const done = new AbortController();
  const atEnd = (seen: Event): void => {
    if (seen !== event || (!event.cancelBubble && event.currentTarget !== window)) return;
    done.abort();
    callback();
  };
  for (const node of event.composedPath()) node.addEventListener(event.type, atEnd, { signal: done.signal });
  later(() => done.abort());
}

let latest: Witness | undefined;
let taken = true;

/** Dismisses the last witness even if it was taken: a wait that the daemon abandoned may still hold it. */
export function arm(expected?: Expectation, near?: Element): Witness {
  // A document's first listener of these kinds costs a frame, as does the loss of its last. That delays the frame after the input.
  for (const type of latest ? [] : ["pointerdown", "scroll"]) addEventListener(type, () => {}, { passive: true });
  latest?.dismiss();
  latest = new Witness(expected, near);
  taken = false;
  return latest;
}

/** Hands over the armed witness, or a new one where none is. With again, the last one serves once more. */
export function takeWitness(again: boolean): Witness {
  const witness = latest && (again || !taken) ? latest : arm();
  witness.watchFor(WATCH_MS);
  taken = true;
  return witness;
}
