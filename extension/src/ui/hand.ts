// Tells the worker whether the person is using the front page. The press on a button that focuses the
// Agent Window must also be released there, before the real tab takes the page's place.

import type { HandQuery } from "./state";

/** A press reaches the page just after the focus that it brings. */
const PRESS_WAIT_MS = 150;
/** Where the focus follows the pointer, it comes while the hand is still on its way to a button. */
const MOVING_MS = 1000;

export function answerForHand(): void {
  let usedAt = 0;
  addEventListener("pointerdown", () => (usedAt = Date.now()));
  // A window that rises under a resting pointer also gets a move, of no length.
  addEventListener("pointermove", ({ movementX, movementY }) => {
    if (movementX || movementY) usedAt = Date.now();
  });
  const inUse = (): boolean => Date.now() - usedAt < MOVING_MS || !!document.querySelector("button:hover, :active");
  chrome.runtime.onMessage.addListener(({ kind }: HandQuery, _, respond) => {
    if (kind !== "handOnPage") return false;
    setTimeout(() => respond(inUse()), PRESS_WAIT_MS);
    return true;
  });
}
