// Runs the page script on a session's behalf: not on a site that its rules deny, and noting the
// secrets that it comes across.

import { type Aside, MAX_SECRETS } from "../page/secrets";
import type { Command, DocumentRef, FillArgs, PageCall, PageResult, Witnessed } from "../protocol.gen";
import type { Attachment } from "./attachment";
import type { Session } from "./claims";
import type { Send } from "./dispatches";
import { DocumentGone, ignore, messageOf, Refused } from "./refusal";
import { learnSecrets, maskForeign, maskStubs, rememberLink, restoreLink } from "./secrets";
import { denies, expectPopupFromNowhere, siteDenied } from "./site-rules";
import { type Answer, answerIfGone, type Evaluated, isGone, refuseIfNotRun, type World } from "./world";

/** A shorter text, even if it was typed as a secret, would mask ordinary words and numbers. */
const MIN_TYPED_SECRET = 6;

const bypassing = new WeakSet<Attachment>();

/** A site's service worker would answer, or send, the tab's requests where the rules do not see them. */
export function bypassWorkers(session: Session, tab: Attachment): void {
  if (!session.rules?.strict || !tab.claimed || bypassing.has(tab)) return;
  bypassing.add(tab);
  void tab.send("Network.setBypassServiceWorker", { bypass: true }).catch(ignore);
}

export function selectorsOf(session: Session): string[] {
  return session.rules?.selectors ?? [];
}

/** Takes what the page script tells the worker alone. */
export async function hearAside(session: Session, tab: Attachment, world: World, aside: Aside): Promise<void> {
  if (denies(session, await tab.worlds.identify(world, aside))) throw siteDenied();
  learnSecrets(session, aside.secrets);
  if (aside.overflow) {
    const message = `the page has over ${MAX_SECRETS} different texts to mask, so it is not read`;
    throw new Refused("permission_denied", "too_many_secrets", message, "navigate to a page that shows fewer rows");
  }
  // What it was meant to hide would show.
  if (aside.invalid !== undefined && session.rules?.selectors?.includes(aside.invalid)) {
    const message = `the policy's selector ${JSON.stringify(aside.invalid)} is not valid CSS, so no page is read`;
    const hint = "on the host, correct redact.selectors in policy.toml";
    throw new Refused("permission_denied", "selector_not_valid", message, hint);
  }
}

/** Makes calls in one frame: in whatever it shows, or only in the given document. */
export async function callDiscreetly(
  session: Session,
  tab: Attachment,
  calls: PageCall[],
  send: (input: () => Promise<Answer[]>) => Promise<Answer[]>,
  document?: DocumentRef,
): Promise<PageResult[]> {
  const batch = { calls, selectors: selectorsOf(session), token: document?.token };
  try {
    const world = await (document ? enterDocument(session, tab, document) : tab.worlds.enter(calls[0]?.frameId));
    const elsewhere = calls.some(({ frameId }) => (frameId || tab.frameId) !== world.context.frameId);
    if (elsewhere) throw new DocumentGone();
    const answers = await send(() => (document ? world.call(batch).catch(refuseIfNotRun) : world.call(batch)));
    // A later answer's secrets may show in an earlier one.
    for (const { aside } of answers) if (aside) await hearAside(session, tab, world, aside);
    return await resultsOf(session, calls, answers, world.source ?? "");
  } catch (error) {
    return calls.map(() => answerIfGone(error));
  }
}

/** Returns a document's world, unless it has gone or the session is kept off its site. */
export async function enterDocument(session: Session, tab: Attachment, document: DocumentRef): Promise<World> {
  const world = await tab.worlds.of(document);
  if (denies(session, world.source ?? null)) throw siteDenied();
  await world.install();
  return world;
}

async function resultsOf(
  session: Session,
  calls: PageCall[],
  answers: Answer[],
  source: string,
): Promise<PageResult[]> {
  if (answers[0]?.aside?.origin === "null" && calls.some((call) => /^(aim|focus|moveFocus)/.test(call.function)))
    await expectPopupFromNowhere(session);
  for (const [i, call] of calls.entries()) {
    const value = answers[i]?.value as { sensitive?: boolean; link?: Witnessed["link"] } | null | undefined;
    rememberLink(session, value?.link?.url);
    if (call.function === "beginFill" && value?.sensitive) {
      const { text } = call.args as FillArgs;
      if (text.length >= MIN_TYPED_SECRET) learnSecrets(session, [text]);
    }
  }
  return Promise.all(answers.map(({ aside: _, ...result }) => maskStubs(session, { ...result, source })));
}

/** Runs a script in the page's own world of one document, and masks what it returns. */
export async function runScript(
  session: Session,
  tab: Attachment,
  document: DocumentRef,
  params: object,
  send: Send,
): Promise<Evaluated> {
  const world = await enterDocument(session, tab, document);
  const page = await tab.worlds.pageWorld(document);
  const selectors = selectorsOf(session);
  const asking = world.invoke<Aside>("aside", undefined, selectors);
  // Without selectors the answer cannot lead to a refusal, so the script follows the question at once.
  const heard = asking.then(({ secrets }) => learnSecrets(session, secrets), ignore);
  if (selectors.length > 0) {
    const aside = await asking.catch((error) => Promise.reject(isGone(error) ? new DocumentGone() : error));
    await hearAside(session, tab, world, aside);
  }
  const answer = await send(() => {
    tab.worlds.current(document);
    const pinned = { ...params, uniqueContextId: page.context.uniqueId };
    return page.send<Evaluated>("Runtime.evaluate", pinned).catch(refuseIfNotRun);
  }).finally(() => heard);
  if (answer.result?.value !== undefined) answer.result.value = maskForeign(session, answer.result.value);
  return answer;
}

/** Sends a command at once, unless it is a script, which could return what a field holds. */
export async function sendDiscreetly(session: Session, tab: Attachment, command: Command): Promise<unknown> {
  const { method, params } = restoreLink(session, command);
  if (method !== "Runtime.evaluate") return tab.send(method, params as object | undefined);
  for (let tries = 0; ; tries++) {
    try {
      const world = await tab.worlds.enter(undefined);
      if (!world.token) await tab.worlds.identify(world, await world.invoke("identity"));
      return await runScript(session, tab, { token: world.token ?? "" }, params as object, (input) => input());
    } catch (error) {
      if (tries === 3 || !(error instanceof DocumentGone || /uniqueContextId not found/.test(messageOf(error))))
        throw error;
    }
  }
}
