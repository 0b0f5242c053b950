// Waits for the timers that the page sets during an action.

import { TIMER_ANSWER, TIMER_QUESTION, type TimerQuestion } from "../../page-world/questions";
import { countPagesTimers, later } from "../waits";

/** The longest timer that an action waits for. A longer one is a timeout, or the end of a toast, and no part of the page's answer. */
//bsk:limit wait
const LONGEST_MS = 1000;
/** How long an action waits for timers in all. */
//bsk:limit wait
const BUDGET_MS = 1500;
/** The wait for timers of unknown delay: those set through a function that the page took before the action. */
const UNKNOWN_DELAY_MS = 500;

function tell(question: TimerQuestion): void {
  dispatchEvent(new CustomEvent(TIMER_QUESTION, { detail: JSON.stringify(question) }));
}

export class Timers {
  private readonly countBefore = countPagesTimers();
  private unknownDueAt: number | undefined;
  private waited = 0;
  /** Whether, when the next one was last asked for, any timer was still set or may have been. */
  anyLeft = false;

  constructor(until: AbortSignal) {
    tell({ start: { longestMs: LONGEST_MS } });
    until.addEventListener("abort", () => tell({ stop: true }));
  }

  /** In how many milliseconds the next timer is due, if there is one that is worth the wait. */
  get nextMs(): number | undefined {
    let [seen, next, lasting] = [0, Number.POSITIVE_INFINITY, 0];
    const hear = (event: Event): void => {
      [seen = 0, next = 0, lasting = 0] = String((event as CustomEvent).detail)
        .split(" ")
        .map(Number);
    };
    addEventListener(TIMER_ANSWER, hear);
    tell({});
    removeEventListener(TIMER_ANSWER, hear);
    const now = performance.now();
    if (countPagesTimers() - this.countBefore > seen) this.unknownDueAt ??= now + UNKNOWN_DELAY_MS;
    this.anyLeft = lasting > 0 || Number.isFinite(next) || this.unknownDueAt !== undefined;
    if (this.unknownDueAt && this.unknownDueAt > now) next = Math.min(next, this.unknownDueAt - now);
    return this.waited + Math.max(next, 0) < BUDGET_MS ? Math.max(next, 0) : undefined;
  }

  /** Waits for one timer after another, for as long as each is wanted. */
  async await(wanted: (dueInMs: number) => boolean): Promise<void> {
    for (let next = this.nextMs; next !== undefined && wanted(next); next = this.nextMs) {
      const began = performance.now();
      await new Promise<void>((resolve) => later(resolve, Math.ceil(next)));
      this.waited += Math.max(performance.now() - began, 1);
    }
  }
}
