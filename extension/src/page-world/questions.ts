// How the page script talks to the script in the page's own world: by events whose detail is a text.

export const TIMER_QUESTION = "bsk-timers";
/** Its detail is how many timers were set, in how many milliseconds the next is due, and how many last longer. */
export const TIMER_ANSWER = "bsk-timers-due";
/** Raised on an element that gets a shadow root during an action. Nothing else tells of a closed one. */
export const ROOT_ATTACHED = "bsk-shadow-root";

/** One with neither field asks for an answer. */
export interface TimerQuestion {
  start?: { longestMs: number };
  stop?: true;
}
