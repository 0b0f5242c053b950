// Lets a frame say when it may have changed, so that an action need not ask each frame that has not.

import type { CaptureArgs, Outline } from "../protocol.gen";
import { knownShadowRoots } from "./dom";
import { later } from "./waits";

/** What changes without a sign: a script sets a field's value, and a frame inside speaks for itself. */
const SILENT = "input, textarea, select, iframe, frame, object, embed, :not(:defined)";
/** These change a document without changing its nodes, or tell its scripts of something. */
const EVENTS = `message storage resize scroll hashchange popstate pagehide focus blur pointerover pointerout pointerdown
  keydown toggle animationstart transitionrun fullscreenchange`.split(/\s+/);
/** The browser ends a worker whose call has gone unanswered for five minutes. */
const LONGEST_MS = 120_000;

let watch: { id: number; ended: Promise<void>; end: () => void } | undefined;

function begin(): typeof watch {
  const { promise: ended, resolve } = Promise.withResolvers<void>();
  const listening = new AbortController();
  const end = (): void => {
    listening.abort();
    observer.disconnect();
    clearTimeout(timer);
    watch = undefined;
    resolve();
  };
  const [observer, timer] = [new MutationObserver(end), later(end, LONGEST_MS)];
  observer.observe(document, { subtree: true, childList: true, attributes: true, characterData: true });
  const options = { capture: true, passive: true, signal: listening.signal };
  for (const type of EVENTS) addEventListener(type, end, options);
  for (const type of ["load", "error"]) document.addEventListener(type, end, options);
  return { id: Math.ceil(Math.random() * 2 ** 48), ended, end };
}

function canTell(): boolean {
  if (document.readyState !== "complete" || document.querySelector(SILENT)) return false;
  return knownShadowRoots().length + document.getAnimations().length === 0;
}

/** Adds to a frame's capture the watch under which it holds, if the frame can tell of its next change. */
export function withWatch(outline: Outline, { keep }: CaptureArgs): Outline {
  if (!keep || window === top) return outline;
  if (canTell()) watch ??= begin();
  else watch?.end();
  return { ...outline, watch: watch?.id };
}

export async function untilStirred(id: number): Promise<void> {
  if (watch?.id === id) await watch.ended;
}
