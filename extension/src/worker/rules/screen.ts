// Has the daemon judge the requests that the debugger has paused. Where it cannot, the rules decide.

import type { Outgoing, Release, RequestKind } from "../../protocol.gen";
import type { Attachments } from "../debugger/attachments";
import { isPersonIn } from "../person/focus";
import { ignore } from "../refusal";
import type { Session, Sessions } from "../session/sessions";
import { hostOf, isWrite, refuses } from "./match";
import { describeBody } from "./outgoing";
import type { SiteRules } from "./site-rules";

const ANSWER_WAIT_MS = 10_000;
/** Beyond this many, a page that floods is left to the rules. */
const MAX_WAITING = 256;
/** For this long after input, a request is the agent's even if the person is looking on. */
const JUST_AFTER_INPUT_MS = 5000;
/** A page's own GET that comes later than this is not set off by input. */
const AFTER_INPUT_MS = 30_000;

interface Paused {
  requestId: string;
  frameId: string;
  resourceType: string;
  request: { url: string; method: string; headers: Record<string, string>; postData?: string };
}

interface Waiting {
  session: Session;
  tabId: number;
  /** Without a verdict, the rules decide. */
  release(send?: boolean): Promise<unknown>;
}

export class Screen {
  private readonly waiting = new Map<number, Waiting>();
  // An answer that was meant for an earlier worker must not fit.
  private lastId = Date.now();

  constructor(
    private readonly sessions: Sessions,
    private readonly attachments: Attachments,
    private readonly rules: SiteRules,
  ) {
    chrome.debugger.onEvent.addListener((source, method, params) => {
      if (method === "Fetch.requestPaused") void this.onPaused(source, params as never);
    });
    attachments.screeningChanged.subscribe((tabId, on) => rules.noteScreened(tabId, on));
    attachments.beforeDetach = (tabId) => this.drain(tabId);
  }

  async release(session: Session, { id, send }: Release): Promise<void> {
    const waiting = this.waiting.get(id);
    if (waiting?.session === session) await waiting.release(send === true);
  }

  /** The browser sends what is paused when the debugger leaves. So first the rules close, and then nothing is left paused. */
  private async drain(tabId: number): Promise<void> {
    await this.rules.inForce().catch(ignore);
    await Promise.all([...this.waiting.values()].filter((one) => one.tabId === tabId).map((one) => one.release()));
  }

  private async onPaused(source: chrome.debugger.DebuggerSession, paused: Paused): Promise<void> {
    const { tabId = -1 } = source;
    await this.sessions.loaded;
    const session = this.sessions.holding(tabId);
    const request = this.describe(tabId, paused);
    const id = ++this.lastId;
    let timer: ReturnType<typeof setTimeout> | undefined;
    const release = (send = !this.refusedUnjudged(session, request)): Promise<unknown> => {
      clearTimeout(timer);
      this.waiting.delete(id);
      // An aborted navigation leaves the page as it was, with what was typed.
      const errorReason = paused.resourceType === "Document" ? "Aborted" : "BlockedByClient";
      const [method, more] = send ? ["Fetch.continueRequest", {}] : ["Fetch.failRequest", { errorReason }];
      return chrome.debugger.sendCommand(source, method, { requestId: paused.requestId, ...more }).catch(ignore);
    };
    if (!session || !this.needsJudging(session, request)) return void release();
    this.waiting.set(id, { session, tabId, release });
    timer = setTimeout(() => release(), ANSWER_WAIT_MS);
    if (await this.isPersonsOwn(session)) return void release();
    session.emit("request.paused", { id, ...request, ...describeBody(paused.request.postData) });
  }

  private describe(tabId: number, { request, resourceType, frameId }: Paused): Outgoing {
    const tab = this.attachments.get(tabId);
    const document = frameId === tab?.frameId ? "page" : "frame";
    const kind: RequestKind = resourceType === "Document" ? document : resourceType === "Ping" ? "beacon" : "data";
    const signedIn = Object.keys(request.headers).some((name) => /^(cookie|authorization)$/i.test(name));
    return { tabId, method: request.method, url: request.url, kind, page: tab?.url, signedIn };
  }

  private needsJudging(session: Session, { tabId = -1, method, kind }: Outgoing): boolean {
    const situation = this.rules.situationOf(session, tabId);
    if (!situation || !this.attachments.get(tabId) || session.awaySince || this.waiting.size >= MAX_WAITING)
      return false;
    if (isWrite(method)) return situation !== "untouched";
    const recent = Date.now() - session.unstored.inputAt < AFTER_INPUT_MS;
    return kind === "page" || kind === "frame" || (situation !== "untouched" && recent);
  }

  /** The person may use a page in the Agent Window without taking over. The rules hold then, but not the check for what is irreversible. */
  private async isPersonsOwn(session: Session): Promise<boolean> {
    if (Date.now() - session.unstored.inputAt < JUST_AFTER_INPUT_MS || session.unstored.sending.size > 0) return false;
    return isPersonIn(session.windowId);
  }

  /** A write that only screening lets past the rules is refused, and so is one that the agent's input has just set off. */
  private refusedUnjudged(session: Session | undefined, { tabId = -1, method, url, page }: Outgoing): boolean {
    if (!isWrite(method)) return false;
    if (!session) return this.rules.quietTabs.has(tabId);
    const situation = this.rules.situationOf(session, tabId);
    if (!situation || situation === "untouched") return false;
    const fresh = Date.now() - session.unstored.inputAt < JUST_AFTER_INPUT_MS;
    return fresh || refuses(session, { url, method, from: hostOf(page ?? url) }, "confined");
  }
}
