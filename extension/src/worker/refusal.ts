import type { Dispatch, Refusal } from "../protocol.gen";

/** A failure that reaches the agent as it is written here. */
export class Refused extends Error {
  constructor(
    readonly code: string,
    readonly reason: string,
    message: string,
    readonly hint?: string,
  ) {
    super(message);
  }
}

/** A request that is being served. */
export interface Job {
  signal: AbortSignal;
  /** How far its input has got, for a refusal to say. */
  dispatch: Dispatch;
}

/** Nothing was sent, since the document that it was meant for has gone. */
export class DocumentGone extends Refused {
  constructor() {
    super("not_found", "document_gone", "the page changed", "observe the page again");
  }
}

export function messageOf(error: unknown): string {
  const message = error instanceof Error ? error.message : String(error);
  // chrome.debugger wraps a protocol error in JSON.
  return /^\{"code":-?\d+,"message":"([^"]*)"/.exec(message)?.[1] ?? message;
}

export function refusalOf(error: unknown, dispatch: Dispatch): Refusal {
  if (error instanceof Refused) {
    return { code: error.code, reason: error.reason, message: error.message, hint: error.hint, dispatch };
  }
  return { code: "cdp_failed", message: messageOf(error), dispatch };
}

/** For calls whose only likely failure is that their tab or window has just gone. */
export function ignore(): undefined {
  return undefined;
}
