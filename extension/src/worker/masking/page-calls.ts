// Runs the page script on a session's behalf: not on a site that its rules deny, and noting the
// secrets that it comes across.

import { type Batch, MAX_SECRETS } from "../../batch";
import type { DocumentReport } from "../../page/secrets";
import type {
  CaptureArgs,
  DocumentRef,
  Outline,
  PageCall,
  PageResult,
  Script,
  SecretText,
  Witnessed,
} from "../../protocol.gen";
import type { Attachment } from "../debugger/attachment";
import type { Evaluated } from "../debugger/context";
import { type Answer, answerIfGone, isGone, refuseIfNotRun, type World } from "../debugger/world";
import { needOfFunction } from "../guard/allowlist";
import type { Send } from "../guard/dispatch";
import { DocumentGone, ignore, Refused } from "../refusal";
import { denies, siteDenied } from "../rules/match";
import type { Session } from "../session/sessions";

/** Refuses a document that the session may not read, and learns the secrets of any other. */
export function checkDocument(session: Session, report: DocumentReport, source: string | null): void {
  if (denies(session, source)) throw siteDenied();
  session.secrets.note(report);
  if (report.overflow) {
    const message = `the page has over ${MAX_SECRETS} different texts to mask, so it is not read`;
    throw new Refused("permission_denied", "too_many_secrets", message, "navigate to a page that shows fewer rows");
  }
  // What it was meant to hide would show.
  if (report.invalid !== undefined && session.selectors.includes(report.invalid)) {
    const message = `the policy's selector ${JSON.stringify(report.invalid)} is not valid CSS, so no page is read`;
    const hint = "on the host, correct redact.selectors in policy.toml";
    throw new Refused("permission_denied", "selector_not_valid", message, hint);
  }
}

/** This comes before the page has the secret, since it may repeat that at once. A code is soon worth nothing. */
async function learnEntered(session: Session, { text, password }: SecretText): Promise<void> {
  if (password) await session.sessions.entered.add(session, text);
  else session.secrets.learn([text]);
}

/** The lines that the daemon has kept were masked for the secrets of their time. With new ones, it gets them all again. */
async function remaskCapture(session: Session, world: World, batch: Batch, answers: Answer[]): Promise<void> {
  const [call, outline] = [batch.calls.at(-1) as PageCall, answers.at(-1)?.value as Outline | undefined];
  if (outline?.reused?.length && world.maskedFor !== session.secrets.stamp) {
    const args: CaptureArgs = { ...(call.args as CaptureArgs), since: undefined };
    const [again] = await world.call({ ...batch, calls: [{ ...call, args }] });
    if (again?.report) checkDocument(session, again.report, world.source ?? null);
    answers.splice(-1, 1, again as Answer);
  }
  if (outline?.edition) world.maskedFor = session.secrets.stamp;
}

/** Makes calls in one frame: in whatever it shows, or only in the given document. */
export async function callInFrame(
  session: Session,
  tab: Attachment,
  calls: PageCall[],
  document?: DocumentRef,
  send = (input: () => Promise<Answer[]>) => input(),
): Promise<{ results: PageResult[]; origin?: string }> {
  const batch = { calls, selectors: session.selectors, token: document?.token };
  try {
    const world = await (document ? enterDocument(session, tab, document) : tab.worlds.enter(calls[0]?.frameId));
    if (calls.some(({ frameId }) => (frameId || tab.frameId) !== world.frameId)) throw new DocumentGone();
    if (calls.some((call) => needOfFunction(call.function) === "act")) {
      tab.guardFileChooserIn(world.sessionId);
      await tab.worlds.watchPageWorld(world.frameId);
    }
    for (const call of calls) if (call.function === "enterSecret") await learnEntered(session, call.args as SecretText);
    const answers = await send(() => (document ? world.call(batch).catch(refuseIfNotRun) : world.call(batch)));
    // It is made after the last call, since a later answer's secrets may show in an earlier one.
    const report = answers[0]?.report;
    if (report) checkDocument(session, report, await tab.worlds.identify(world, report));
    if (calls.at(-1)?.function === "capture") await remaskCapture(session, world, batch, answers);
    tab.stillFrames.note(world, (answers.at(-1)?.value as Outline | undefined)?.watch, session.secrets.stamp);
    for (const [i, call] of calls.entries()) {
      const value = answers[i]?.value as { link?: Witnessed["link"] } | null | undefined;
      if (value?.link) session.secrets.link = value.link.url;
      const answer = answers[i];
      if (call.function === "heldText" && typeof answer?.value === "string")
        answer.value = await session.secrets.blank(answer.value);
    }
    const source = world.source ?? "";
    const results = answers.map(({ report: _, ...result }) => session.secrets.maskFragments({ ...result, source }));
    const masked = await Promise.all(results);
    const late = session.secrets.sent.take();
    if (masked[0] && late.length > 0) masked[0].late = late;
    return { results: masked, origin: report?.origin };
  } catch (error) {
    return { results: calls.map(() => answerIfGone(error)) };
  }
}

/** The watches of the frames that a new capture would give as the last one did. */
export function stillFrames(session: Session, tab: Attachment): Promise<number[]> {
  return tab.stillFrames.list(session.secrets.stamp, (world) => !denies(session, world.source ?? null));
}

/** Returns a document's world, unless it has gone or the session is kept off its site. */
export async function enterDocument(session: Session, tab: Attachment, document: DocumentRef): Promise<World> {
  const world = await tab.worlds.of(document);
  if (denies(session, world.source ?? null)) throw siteDenied();
  return world;
}

/** Runs a script in the page's own world of one document, and masks what it returns. */
export async function runScript(session: Session, tab: Attachment, script: Script, send: Send): Promise<Evaluated> {
  const { document, expression, awaitPromise, returnByValue } = script;
  const world = await enterDocument(session, tab, document);
  const page = await tab.worlds.pageWorld(document);
  const asking = world.invoke<DocumentReport>("documentReport", undefined, session.selectors);
  // Without selectors the answer cannot lead to a refusal, so the script follows the question at once.
  const heard = asking.then((report) => session.secrets.note(report), ignore);
  if (session.selectors.length > 0) {
    const report = await asking.catch((error) => Promise.reject(isGone(error) ? new DocumentGone() : error));
    checkDocument(session, report, await tab.worlds.identify(world, report));
  }
  const answer = await send(() => {
    tab.worlds.current(document);
    return page.evaluate({ expression, awaitPromise, returnByValue }).catch(refuseIfNotRun);
  }).finally(() => heard);
  if (answer.result?.value !== undefined) answer.result.value = session.secrets.maskForeign(answer.result.value);
  return answer;
}
