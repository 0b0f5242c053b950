// Stop, Take over and Resume. A session that the person holds is kept out, whatever its daemon asks.

import type { Hold, Operations } from "../../protocol.gen";
import type { Attachments } from "../debugger/attachments";
import { Refused } from "../refusal";
import type { Session } from "../session/sessions";

/** The operations that neither read a page nor act on one. */
const HARMLESS = new Set<string>([
  "session.close",
  "session.activity",
  "session.report",
  "operation.settle",
  "tab.return",
  "help.end",
  "record.stop",
  "session.rules",
] satisfies (keyof Operations)[]);

function personHasIt(message: string): Refused {
  const hint = "wait for them with `bsk session heartbeat --wait`";
  return new Refused("user_aborted", "human_intervention", message, hint);
}

/** Refuses an operation while the person has the session. Otherwise returns a signal that also ends when they take it. */
export function admit(session: Session, operation: string, signal: AbortSignal): AbortSignal {
  if (HARMLESS.has(operation)) return signal;
  if (session.held) throw personHasIt("the person has paused the session");
  if (session.unstored.help && operation !== "help.check") throw personHasIt("the person is using the tab");
  return AbortSignal.any([signal, session.unstored.interrupter.signal]);
}

export async function hold(session: Session, how: Hold, attachments: Attachments): Promise<void> {
  session.held = how;
  session.report();
  session.unstored.interrupter.abort(personHasIt("the person has paused the session"));
  session.unstored.interrupter = new AbortController();
  await Promise.all([session.save(), attachments.detachAll(session, "held")]);
}

export function resume(session: Session): Promise<void> {
  session.held = undefined;
  session.report();
  return session.save();
}
