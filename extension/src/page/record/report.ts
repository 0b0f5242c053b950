// Sends a recording's steps to the worker, in the order in which they were done.

import { MASK } from "../../batch";
import type { RecordedStep } from "../../protocol.gen";
import { RECORD_BINDING } from "../../recording";
import { fieldText } from "../read/states";
import { documentReport } from "../secrets";
import { isSensitive, markUnfinished } from "../sensitive";
import type { Described } from "./subject";

/** Text is held back until it is whole, since half a card number does not look like one. */
let typing: { field: Described; text: string } | undefined;
let scrolled = { deltaX: 0, deltaY: 0 };

function send(step: RecordedStep): void {
  // A binding of the debugger's, which exists only in this world.
  const binding: ((payload: string) => void) | undefined = Reflect.get(globalThis, RECORD_BINDING);
  // The worker masks the secrets that it is told of, should a later page or address repeat one.
  binding?.(JSON.stringify({ step, report: documentReport() }));
}

export function report(step: RecordedStep): void {
  flush();
  send(step);
}

/** Sends what has been held back. */
export function flush(commit: "enter" | "blur" = "blur"): void {
  if (typing) {
    const { field, text } = typing;
    const redacted = text !== "" && isSensitive(field.element);
    send({ op: "fill", subject: field.subject, value: redacted ? MASK : text, redacted, commit });
    typing = undefined;
    markUnfinished(undefined);
  }
  if (scrolled.deltaX || scrolled.deltaY) send({ op: "scroll", ...scrolled });
  scrolled = { deltaX: 0, deltaY: 0 };
}

export function typingIn(): Described | undefined {
  return typing?.field;
}

export function noteText(field: Described): void {
  if (typing?.field.element !== field.element) flush();
  typing = { field, text: fieldText(field.element) ?? "" };
  markUnfinished(field.element);
}

export function noteScroll(deltaX: number, deltaY: number): void {
  scrolled = { deltaX: scrolled.deltaX + Math.round(deltaX), deltaY: scrolled.deltaY + Math.round(deltaY) };
}
