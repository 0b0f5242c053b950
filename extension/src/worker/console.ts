// Holds what a page logs until the secrets of its document are known, so that they can be masked.

import type { Aside } from "../page/secrets";
import { filterEvent } from "./allowlist";
import type { Attachment } from "./attachment";
import { claims, isClaimed } from "./claims";
import { links } from "./links";
import { ignore } from "./refusal";
import { learnSecrets } from "./secrets";

/** Messages that come this close together share one question to the page. */
const GATHER_MS = 50;
/** A page that is stuck never answers, and its log is then the more useful. */
const ANSWER_WAIT_MS = 3000;
const FLUSH_WAIT_MS = 500;
/** The browser keeps this much of a string inside an object: its start, an ellipsis and its end. */
const PREVIEW_LENGTH = 100;

interface Property {
  name: string;
  value?: string;
}

interface Logged {
  executionContextId?: number;
  exceptionDetails?: { executionContextId?: number };
  args?: { objectId?: string; preview?: { properties: Property[] } }[];
}

interface Message {
  sessionId: string | undefined;
  method: string;
  params: Logged;
}

interface Backlog {
  messages: Message[];
  released: Promise<void>;
}

const backlogs = new WeakMap<Attachment, Backlog>();

/** Takes an event if it is a console message. It is then sent later, in order with the tab's others. */
export function holdConsole(tab: Attachment, sessionId: string | undefined, method: string, params: object): boolean {
  if (!tab.claimed || !/^(Runtime\.(consoleAPICalled|exceptionThrown)|Log\.entryAdded)$/.test(method)) return false;
  const backlog = backlogs.get(tab) ?? { messages: [], released: Promise.resolve() };
  backlogs.set(tab, backlog);
  if (backlog.messages.push({ sessionId, method, params }) === 1) setTimeout(() => releaseConsole(tab), GATHER_MS);
  return true;
}

/** Resolves once all that the tab has logged so far has been sent. */
export async function flushConsole(tab: Attachment): Promise<void> {
  // The page's answer comes after its events.
  await within(FLUSH_WAIT_MS, [tab.send("Page.getLayoutMetrics")]);
  await releaseConsole(tab);
}

function within(ms: number, work: Promise<unknown>[]): Promise<unknown> {
  return Promise.race([Promise.allSettled(work), new Promise((resolve) => setTimeout(resolve, ms))]);
}

async function releaseConsole(tab: Attachment): Promise<void> {
  const backlog = backlogs.get(tab);
  if (!backlog) return;
  const messages = backlog.messages.splice(0);
  if (messages.length > 0) {
    const ready = Promise.all([backlog.released, prepare(tab, messages)]);
    backlog.released = ready.then(() => send(tab, messages));
  }
  await backlog.released;
}

async function prepare(tab: Attachment, messages: Message[]): Promise<void> {
  const frames = messages.map(({ sessionId, params }) =>
    tab.worlds.frameOfContext(sessionId, (params.exceptionDetails ?? params).executionContextId),
  );
  const learn = async (frameId: string | undefined): Promise<void> => {
    if (!(await tab.worlds.canEnter(frameId))) return;
    const session = claims.holding(tab.tabId);
    const world = await tab.worlds.enter(frameId);
    const { secrets } = await world.invoke<Aside>("aside", undefined, session?.rules?.selectors);
    if (session) learnSecrets(session, secrets);
  };
  const work = [...[...new Set(frames)].map(learn), ...messages.flatMap((message) => unabridge(tab, message))];
  await within(tab.dialog ? 0 : ANSWER_WAIT_MS, work); // scripts stand still under a dialog
}

/** Fetches the strings that the browser has cut in the middle, where a secret may have been. */
function unabridge(tab: Attachment, { sessionId, params }: Message): Promise<void>[] {
  return (params.args ?? []).map(async ({ objectId, preview }) => {
    const cut = preview?.properties.filter(({ value }) => value?.length === PREVIEW_LENGTH && value.includes("…"));
    if (!cut?.length) return;
    for (const property of cut) property.value = "…";
    type Own = { result: { name: string; value?: { value?: unknown; description?: string } }[] };
    const own = await tab
      .send<Own>("Runtime.getProperties", { objectId, ownProperties: true }, sessionId)
      .catch(ignore);
    for (const property of cut) {
      const whole = own?.result.find(({ name }) => name === property.name)?.value;
      property.value = typeof whole?.value === "string" ? whole.value : (whole?.description ?? "…");
    }
  });
}

function send({ tabId }: Attachment, messages: Message[]): void {
  const session = claims.holding(tabId);
  if (!session || !isClaimed(session.tabs[tabId])) return;
  for (const { method, params } of messages)
    links.emit("cdp", session, { tabId, method, params: filterEvent(method, params) });
}
