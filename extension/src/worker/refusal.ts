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

/** Recognises the browser's words for what its administrator has barred. */
function byPolicy(message: string): Refused | undefined {
  if (/^(Cannot attach to this target|Not allowed$)/.test(message)) {
    const hint = "ask the person whether chrome://policy blocks this site for extensions, or bars the developer tools";
    return new Refused("cdp_failed", "browser_refused", "the browser does not let bsk into this page", hint);
  }
  if (!/is restricted (by policy|on this target)|ExtensionsSettings policy/.test(message)) return;
  const hint = "do not retry; tell the person, whose administrator can change what chrome://policy lists";
  return new Refused(
    "permission_denied",
    "browser_managed",
    `the browser's own policy keeps bsk out: ${message}`,
    hint,
  );
}

export function refusalOf(error: unknown, dispatch: Dispatch): Refusal {
  const known = error instanceof Refused ? error : byPolicy(messageOf(error));
  const { code = "cdp_failed", reason, hint }: Partial<Refused> = known ?? {};
  return { code, reason, message: messageOf(known ?? error), hint, dispatch };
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
