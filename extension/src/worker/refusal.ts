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
  const { code = "cdp_failed", reason, hint }: Partial<Refused> = error instanceof Refused ? error : {};
  return { code, reason, message: messageOf(error), hint, dispatch };
}

export function noSuchTab(tabId: number): Refused {
  return new Refused("not_found", "tab_not_found", `there is no tab ${tabId}`, "see `bsk tab list`");
}

export function noSuchSession(id: string): Refused {
  return new Refused("not_found", "session_not_found", `the browser has no session ${id}`, "start a new session");
}

/** For calls whose only likely failure is that their tab or window has just gone. */
export function ignore(): undefined {
  return undefined;
}
