// Tells the daemon, for the audit trail, where a session's tabs go, what they send that may change
// something, and what the rules block. Nothing is told of any other tab.

import type { Outgoing, RequestKind } from "../../protocol.gen";
import type { Attachments } from "../debugger/attachments";
import type { Session, Sessions } from "../session/sessions";
import { hostOf, isWrite, refuses } from "./match";
import { type Body, describeUpload } from "./outgoing";
import type { SiteRules } from "./site-rules";

/** A worker serves all tabs of its site, so only what it sends this soon after input is put down to a session. */
const AFTER_INPUT_MS = 3000;

type Details = chrome.webRequest.WebRequestDetails & { statusCode?: number; error?: string };

/** A body is kept from the moment a request is made until it is known to be blocked or sent. */
const MAX_BODIES = 256;

const KINDS: Record<string, RequestKind> = {
  main_frame: "page",
  sub_frame: "frame",
  object: "frame",
  other: "frame",
  ping: "beacon",
  csp_report: "beacon",
  websocket: "socket",
  webtransport: "socket",
};

export class Traffic {
  /** Requests that may change something, and have been sent but not answered. */
  private readonly unanswered = new Set<string>();
  /** The same for workers, each with the tab that it is put down to. */
  private readonly ofWorkers = new Map<string, { session: Session; tabId: number }>();
  private readonly bodies = new Map<string, chrome.webRequest.OnBeforeRequestDetails["requestBody"]>();

  constructor(
    private readonly sessions: Sessions,
    private readonly rules: SiteRules,
    private readonly attachments: Attachments,
  ) {
    sessions.changed.subscribe(() => this.listenIfNeeded());
    void sessions.loaded.then(() => this.listenIfNeeded());
  }

  private readonly onMade = (request: chrome.webRequest.OnBeforeRequestDetails): undefined => {
    const { tabId, initiator, requestId, requestBody } = request;
    if (!requestBody || !(this.sessions.holding(tabId) || (tabId < 0 && this.rules.sessionsOn(initiator).length > 0)))
      return;
    if (this.bodies.size >= MAX_BODIES) this.bodies.clear();
    this.bodies.set(requestId, requestBody);
  };

  private takeBody({ requestId }: Details): Body {
    const body = this.bodies.get(requestId);
    this.bodies.delete(requestId);
    return describeUpload(body);
  }

  private describe({ tabId, method, url, type, initiator }: Details): Outgoing {
    const kind = type === "other" && isWrite(method) ? "data" : (KINDS[type] ?? "data");
    return { tabId: Math.max(tabId, 0), method, url, kind, page: this.attachments.get(tabId)?.url ?? initiator };
  }

  private readonly onSent = (request: Details): undefined => {
    if (!isWrite(request.method) || request.type === "csp_report") return;
    const holder = this.sessions.holding(request.tabId);
    if (holder) this.unanswered.add(request.requestId);
    if (holder?.rules?.strict && this.rules.situationOf(holder, request.tabId) === "untouched") {
      const body = this.takeBody(request);
      const fields = body.fields?.map(({ name }) => ({ name, value: "" }));
      holder.emit("request.unprompted", { ...this.describe(request), ...body, fields });
    }
    this.bodies.delete(request.requestId);
    if (request.tabId >= 0) return;
    for (const session of this.sessions.all()) {
      const { inputAt, inputTabId: tabId } = session.unstored;
      const origin = URL.parse(this.attachments.get(tabId)?.url ?? "")?.origin;
      if (Date.now() - inputAt > AFTER_INPUT_MS || !origin || origin !== request.initiator) continue;
      this.ofWorkers.set(request.requestId, { session, tabId });
    }
    this.tellOfWorker(request);
  };

  private tellOfWorker({ requestId: id, method, url, statusCode: status, error }: Details): void {
    const { session, tabId = 0 } = this.ofWorkers.get(id) ?? {};
    session?.emit("worker.requested", { tabId, id, method, url, status, error });
    if ((status || error) && this.ofWorkers.delete(id)) session?.emit("request.ended", { method, url, status });
  }

  private readonly onEnded = (request: Details): undefined => {
    const { tabId, method, url, statusCode: status } = request;
    this.tellOfWorker(request);
    const session = this.unanswered.delete(request.requestId) ? this.sessions.holding(tabId) : undefined;
    if (session) session.emit("request.ended", { tabId, method, url, status });
    else if (request.error === "net::ERR_BLOCKED_BY_CLIENT") void this.onBlocked(request);
  };

  private async onBlocked(request: Details): Promise<void> {
    const { tabId, initiator } = request;
    const outgoing = this.describe(request);
    const { url, kind } = outgoing;
    const method = kind === "socket" ? "CONNECT" : request.method;
    const probe = { url, method, page: kind === "page" || kind === "frame", from: hostOf(initiator) };
    const blocks = (session: Session): boolean => refuses(session, probe, this.rules.situationOf(session, tabId));
    await this.rules.placed(tabId);
    const session = tabId < 0 ? this.rules.sessionsOn(initiator).find(blocks) : this.sessions.holding(tabId);
    const body = this.takeBody(request);
    if (session && blocks(session)) session.emit("request.blocked", { ...outgoing, ...body });
    else if (!session || kind === "page") await this.rules.reloadIfMistaken(tabId, probe);
  }

  private readonly onCommitted = ({ tabId, frameId, url }: { tabId: number; frameId: number; url: string }): void => {
    if (frameId === 0 && url !== "about:blank") this.sessions.holding(tabId)?.emit("tab.visited", { tabId, url });
  };

  /** Listens only while there is a session, so that the person's own browsing costs nothing otherwise. */
  private listenIfNeeded(): void {
    const needed = this.sessions.all().length > 0;
    if (needed === chrome.webNavigation.onCommitted.hasListener(this.onCommitted)) return;
    const verb = needed ? "addListener" : "removeListener";
    const everywhere = { urls: ["<all_urls>"] };
    if (needed) chrome.webRequest.onBeforeRequest.addListener(this.onMade, everywhere, ["requestBody"]);
    else chrome.webRequest.onBeforeRequest.removeListener(this.onMade);
    chrome.webRequest.onSendHeaders[verb](this.onSent, everywhere);
    chrome.webRequest.onHeadersReceived[verb](this.onEnded, everywhere);
    chrome.webRequest.onErrorOccurred[verb](this.onEnded, everywhere);
    chrome.webNavigation.onCommitted[verb](this.onCommitted);
    this.unanswered.clear();
    this.bodies.clear();
    this.ofWorkers.clear();
  }
}
