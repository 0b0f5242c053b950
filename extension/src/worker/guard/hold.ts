// Stop, Take over and Resume. An agent that the person holds is kept out, whatever its daemon asks.

import type { Operations } from "../../protocol.gen";
import type { Attachments } from "../debugger/attachments";
import { Refused } from "../refusal";
import type { Session, Sessions } from "../session/sessions";
import type { Agent } from "./holds";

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
  "request.release",
] satisfies (keyof Operations)[]);

const PAUSED = "the person has paused you";

function personHasIt(message: string): Refused {
  const hint = "wait for them with `bsk session heartbeat --wait`";
  return new Refused("user_aborted", "human_intervention", message, hint);
}

export function checkNotHeld({ holds }: Sessions, agent: Agent): void {
  if (holds.on(agent).length > 0) throw personHasIt(PAUSED);
}

/** Refuses an operation while the person has the session. Otherwise returns a signal that also ends when they take it. */
export function admit(session: Session, operation: string, signal: AbortSignal): AbortSignal {
  if (HARMLESS.has(operation)) return signal;
  checkNotHeld(session.sessions, session);
  if (session.unstored.help && operation !== "help.check") throw personHasIt("the person is using the tab");
  return AbortSignal.any([signal, session.unstored.interrupter.signal]);
}

/** Has a hold end its sessions' requests, and take the debugger out of their tabs. */
export function enforceHolds(sessions: Sessions, attachments: Attachments): void {
  sessions.holds.changed.subscribe(() => {
    for (const session of sessions.all().filter(({ held }) => held)) {
      session.unstored.interrupter.abort(personHasIt(PAUSED));
      session.unstored.interrupter = new AbortController();
      void attachments.detachAll(session, "held");
    }
  });
}

/** The ways to pause all agents that are on none of our pages. */
export function watchForPause(sessions: Sessions): void {
  // The shortcut never resumes: a person in a hurry presses it twice.
  chrome.commands.onCommand.addListener(async (command) => {
    await sessions.loaded;
    if (command === "pause") await sessions.holds.place("pause");
  });
  // Chrome's debugging bar is one for the whole extension, so cancelling it is about every agent.
  chrome.debugger.onDetach.addListener(async (_, reason) => {
    await sessions.loaded;
    if (reason === "canceled_by_user") await sessions.holds.place("debugger");
  });
}

/** Lifts the holds on a session's agent. A pause of all agents takes a press of its own. */
export function resume(session: Session): Promise<void> {
  const { holds } = session.sessions;
  const all = holds.on(session);
  return holds.lift(all.filter(({ principal }) => !principal === !all[0]?.principal).map(({ id }) => id));
}
