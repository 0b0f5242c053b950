// The extension's own record of which actions' input it has sent, for a daemon that never heard the outcome.

import type { Dispatch } from "../../protocol.gen";
import { within } from "../../time";
import { DocumentGone, type Job, Refused } from "../refusal";
import type { Session } from "../session/sessions";
import { checkSignIn, noteOwnInput } from "./sign-in";

const KEPT = 32;
const SETTLE_WAIT_MS = 1000;

function note(session: Session, operation: string, stage: Dispatch | undefined): void {
  session.dispatched ??= { stages: {}, forgottenUpTo: "" };
  const [record, { expected }] = [session.dispatched, session.unstored];
  expected.delete(operation);
  if (stage) record.stages[operation] = stage;
  else delete record.stages[operation];
  for (const old of Object.keys(record.stages).sort().slice(0, -KEPT)) {
    delete record.stages[old];
    expected.delete(old);
    record.forgottenUpTo = old;
  }
}

function stageOf(session: Session, operation: string): Dispatch | undefined {
  return session.unstored.expected.has(operation) ? undefined : session.dispatched?.stages[operation];
}

/** Stores the record ahead of the input, which then need not wait for it. A new worker takes the input for sent. */
export async function expectOperation(session: Session, operation: string): Promise<void> {
  if (session.dispatched?.stages[operation]) return;
  note(session, operation, "sent");
  session.unstored.expected.add(operation);
  await session.store();
}

/** Hands input to the browser, with no wait before it. More says that the request has further input. */
export type Send = <Result>(input: () => Promise<Result>, more?: boolean) => Promise<Result>;

/** Runs work that sends an action's input, and keeps the record of that. Without an operation there is none. */
export async function dispatch<Result>(
  session: Session,
  { tabId, operation, leaves }: { tabId: number; operation?: string; leaves?: boolean },
  job: Job,
  work: (send: Send) => Promise<Result>,
): Promise<Result> {
  job.signal.throwIfAborted();
  const send: Send = async (input, more) => {
    job.signal.throwIfAborted();
    if (!operation) return input();
    const earlier = job.dispatch;
    job.dispatch = "sent";
    session.unstored.inputTabId = tabId;
    noteOwnInput(session, "begins");
    try {
      const result = await input();
      if (!more) job.dispatch = "acknowledged";
      return result;
    } catch (error) {
      if (error instanceof DocumentGone) job.dispatch = earlier;
      throw error;
    } finally {
      noteOwnInput(session, "ends");
    }
  };
  if (!operation) return work(send);
  const before = stageOf(session, operation);
  if (before === "not_sent") throw new Refused("cancelled", "", "the action was given up before it was sent");
  // Only an action's first input is refused: a key that is down must come up again.
  if (!before && !leaves) checkSignIn(session, tabId);
  const inFlight = session.unstored.sending;
  note(session, operation, "sent");
  const sending: Promise<Result> = session
    .store()
    .then(() => work(send))
    .finally(() => {
      const latest = inFlight.get(operation) === sending && inFlight.delete(operation);
      if (job.dispatch === "acknowledged") note(session, operation, "acknowledged");
      else if (job.dispatch === "not_sent" && latest) note(session, operation, before);
      session.sessions.storeSoon(); // if that is lost, the input reads as sent
    });
  inFlight.set(operation, sending);
  return sending;
}

/** Says how far an operation's input got. If none was sent, none will be. */
export async function settleOperation(session: Session, operation: string): Promise<Dispatch> {
  await within(SETTLE_WAIT_MS, session.unstored.sending.get(operation) ?? Promise.resolve());
  const stage = stageOf(session, operation);
  if (stage) return stage;
  if (operation <= (session.dispatched?.forgottenUpTo ?? "")) return "forgotten";
  note(session, operation, "not_sent");
  await session.store();
  return "not_sent";
}
