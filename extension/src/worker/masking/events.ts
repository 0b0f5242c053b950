// Passes a claimed tab's events on. What a page logs is first held until its document is known: its
// secrets, so that they can be masked, and its site, which the policy may deny.

import { isLabelledSecret } from "../../page/masking/labels";
import { toldIn } from "../../page/masking/sentences";
import type { DocumentReport } from "../../page/secrets";
import { sleep, within } from "../../time";
import type { Attachment } from "../debugger/attachment";
import type { Attachments } from "../debugger/attachments";
import { CONSOLE_EVENTS } from "../debugger/floods";
import { HTTP } from "../debugger/source";
import type { World } from "../debugger/world";
import { filterEvent } from "../guard/allowlist";
import { ignore } from "../refusal";
import { denies } from "../rules/match";
import type { Session } from "../session/sessions";
import { withoutDeniedText } from "./denied-frames";

/** Messages that come this close together share one question to the page. */
const GATHER_MS = 50;
/** A page that is stuck never answers, and its log is then the more useful. */
const ANSWER_WAIT_MS = 3000;
const FLUSH_WAIT_MS = 500;
/** The browser keeps this much of a string inside an object: its start, an ellipsis and its end. */
const PREVIEW_LENGTH = 100;
const LEFT_OUT = "bsk left out a message, since its page could not be checked against the policy";

interface Logged {
  executionContextId?: number;
  exceptionDetails?: { executionContextId?: number };
  args?: { objectId?: string; preview?: { properties: { name: string; value?: string }[] } }[];
}

interface Message {
  sessionId: string | undefined;
  method: string;
  params: Logged;
  /** The page worlds of the documents that it may be from. */
  pages: World[];
}

/** Returns the part of a tab's event that may leave the browser, or undefined for none of it. */
export function outgoing(tab: Attachment, method: string, event: unknown): unknown {
  return filterEvent(method, withoutDeniedText(tab, method, event));
}

/** The page script cannot see a dialog. A page that offers a key to copy may put it into a prompt's field. */
function secretsOfDialog({ message = "", defaultPrompt = "" }: { message?: string; defaultPrompt?: string }): string[] {
  return [...toldIn(message), ...(isLabelledSecret(defaultPrompt, message) ? [defaultPrompt] : [])];
}

function emit(tab: Attachment, method: string, event: unknown): void {
  const { session, tabId } = tab;
  const params = outgoing(tab, method, event);
  if (params && method === "Page.javascriptDialogOpening") session?.secrets.learn(secretsOfDialog(params));
  if (params !== undefined && session?.claims(tabId)) session.emit("cdp", { tabId, method, params });
}

export class TabEvents {
  private readonly backlogs = new WeakMap<
    Attachment,
    { messages: Message[]; released?: Promise<void>; threw?: boolean }
  >();

  constructor(attachments: Attachments) {
    attachments.events.subscribe((tab, method, params, sessionId) => {
      if (!tab.claimed || !CONSOLE_EVENTS.has(method)) return emit(tab, method, params);
      const backlog = this.backlogs.get(tab) ?? { messages: [] };
      this.backlogs.set(tab, backlog);
      const { executionContextId: id } = (params as Logged).exceptionDetails ?? (params as Logged);
      // The browser's own messages name no document. Under site rules they may be any frame's.
      const isFrom = ({ announced, frameId }: World): boolean =>
        id ? announced.id === id : tab.session?.rules?.strict || frameId === tab.frameId;
      const pages = tab.worlds.inProcess(sessionId).filter((world) => world.kind === "page" && isFrom(world));
      const waiting = backlog.messages.push({ sessionId, method, params: params as Logged, pages });
      backlog.threw ||= method === "Runtime.exceptionThrown";
      if (waiting === 1) void sleep(GATHER_MS).then(() => this.release(tab));
    });
  }

  /** Resolves once all that the tab has logged so far has been sent. */
  async flush(tab: Attachment): Promise<void> {
    await within(FLUSH_WAIT_MS, tab.send("Page.getLayoutMetrics")); // the page's answer comes after its events
    await this.release(tab);
  }

  /** An exception must not come later than the page's next answer, or it would be put down to the wrong action. */
  async flushExceptions(tab: Attachment): Promise<void> {
    const backlog = this.backlogs.get(tab);
    if (!backlog?.threw) return;
    backlog.threw = false;
    await this.release(tab);
  }

  private async release(tab: Attachment): Promise<void> {
    const [backlog, session] = [this.backlogs.get(tab), tab.session];
    const messages = backlog?.messages.splice(0) ?? [];
    if (backlog && session && messages.length > 0) {
      const ready = Promise.all([prepare(session, tab, messages), backlog.released]);
      backlog.released = ready.then(([sources]) => send(session, tab, messages, sources));
    }
    await backlog?.released;
  }
}

/** Learns the secrets of the messages' documents, and returns the sources of those that answered. */
async function prepare(session: Session, tab: Attachment, messages: Message[]): Promise<Map<World, string | null>> {
  const sources = new Map<World, string | null>();
  const ask = async (page: World): Promise<void> => {
    const opaqueFrame = page.frameId !== tab.frameId && !HTTP.test(page.announced.origin); // it takes no content script
    if (!opaqueFrame && !(await tab.worlds.canEnter(page.frameId))) return;
    const world = await tab.worlds.enter(page.frameId);
    const report = await world.invoke<DocumentReport>("documentReport", undefined, session.selectors);
    session.secrets.note(report);
    const source = await tab.worlds.identify(world, report);
    if (page.neighbours().includes(page)) sources.set(page, source); // else the next document has answered
  };
  const pages = new Set(messages.flatMap(({ pages }) => pages));
  const work = [...[...pages].map(ask), ...messages.flatMap((message) => unabridge(tab, message))];
  await within(tab.dialog ? 0 : ANSWER_WAIT_MS, Promise.allSettled(work)); // scripts stand still under a dialog
  return sources;
}

/** Fetches the strings that the browser has cut in the middle, where a secret may have been. */
function unabridge(tab: Attachment, { sessionId, params: { args = [] } }: Message): Promise<void>[] {
  type Own = { result: { name: string; value?: { value?: unknown; description?: string } }[] };
  return args.map(async ({ objectId, preview }) => {
    const cut = preview?.properties.filter(({ value }) => value?.length === PREVIEW_LENGTH && value.includes("…"));
    if (!cut?.length) return;
    for (const property of cut) property.value = "…";
    const params = { objectId, ownProperties: true };
    const own = await tab.send<Own>("Runtime.getProperties", params, sessionId).catch(ignore);
    for (const property of cut) {
      const whole = own?.result.find(({ name }) => name === property.name)?.value;
      property.value = typeof whole?.value === "string" ? whole.value : (whole?.description ?? "…");
    }
  });
}

function send(session: Session, tab: Attachment, messages: Message[], sources: Map<World, string | null>): void {
  const isDenied = (page: World): boolean =>
    denies(session, sources.has(page) ? (sources.get(page) ?? null) : page.announced.origin);
  const isChecked = (page: World | undefined): boolean =>
    (page && sources.has(page)) ||
    (session.selectors.length === 0 && (HTTP.test(page?.announced.origin ?? "") || !denies(session, null)));
  for (const { method, params, pages } of messages) {
    if (pages.some(isDenied)) continue;
    if (method === "Log.entryAdded" || isChecked(pages[0])) emit(tab, method, params);
    else emit(tab, "Log.entryAdded", { entry: { level: "warning", text: LEFT_OUT, timestamp: Date.now() } });
  }
}
