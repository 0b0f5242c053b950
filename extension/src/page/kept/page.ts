// Keeps what a large page is made of from one capture to the next, so that an action reads only what it has changed.

import type { CaptureArgs } from "../../protocol.gen";
import { cutClearings } from "../cuts";
import { knownShadowRoots } from "../dom";
import { Changes } from "./changes";
import { forgetEditions } from "./editions";
import { addStandIn, takeWantedSheets } from "./foreign";

/** A smaller page is read sooner than its changes are followed. */
const MIN_ELEMENTS = 400;

let changes: Changes | undefined;
let clearings = 0;

function isLarge(): boolean {
  let elements = document.getElementsByTagName("*").length;
  for (const root of elements < MIN_ELEMENTS ? knownShadowRoots() : []) elements += root.querySelectorAll("*").length;
  return elements >= MIN_ELEMENTS;
}

/** Returns what a capture may reuse and adds to, if it is to keep anything. */
export function keepFor({ keep, since }: CaptureArgs): Changes | undefined {
  if (!keep) return undefined;
  const canBeSent = since !== undefined || clearings === cutClearings();
  if (keep === "changes" && canBeSent && changes?.follow()) return changes;
  changes?.stop();
  forgetEditions();
  [changes, clearings] = [isLarge() ? new Changes() : undefined, cutClearings()];
  return changes;
}

/** Notes an element that has turned out to have a listener. */
export function noteListening(node: unknown): void {
  if (node instanceof Element) changes?.stretches.touch(node);
}

/** What the page script cannot see, and the worker is to find out after a capture. */
export interface Wants {
  listeners: boolean;
  sheets: string[];
}

export function takeWants(): Wants {
  const listeners = changes?.hasNewElements ?? true;
  if (changes) changes.hasNewElements = false;
  return { listeners, sheets: takeWantedSheets() };
}

/** Returns the sheets that these import. */
export function learnSheets(texts: [address: string, text: string][]): string[] {
  for (const [address, text] of texts) addStandIn(address, text);
  changes?.completeSheets();
  return takeWantedSheets();
}
