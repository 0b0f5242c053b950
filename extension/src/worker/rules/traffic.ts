// Tells the daemon, for the audit trail, where a session's tabs go, what they send that may change
// something, and what the rules block. Nothing is told of any other tab.

import type { Attachments } from "../debugger/attachments";
import type { Session, Sessions } from "../session/sessions";
import { refuses } from "./match";
import type { SiteRules } from "./site-rules";
import { READ_METHODS } from "./table";

/** A worker serves all tabs of its site, so only what it sends this soon after input is put down to a session. */
const AFTER_INPUT_MS = 3000;

type Details = chrome.webRequest.WebRequestDetails & { statusCode?: number; error?: string };

function writes({ method }: Details): boolean {
  return !READ_METHODS.some((name) => name === method.toLowerCase());
}

export class Traffic {
  /** Requests that may change something, and have been sent but not answered. */
  private readonly unanswered = new Set<string>();
  /** The same for workers, each with the tab that it is put down to. */
  private readonly ofWorkers = new Map<string, { session: Session; tabId: number }>();

  constructor(
    private readonly sessions: Sessions,
    private readonly rules: SiteRules,
    private readonly attachments: Attachments,
  ) {
    sessions.changed.subscribe(() => this.listenIfNeeded());
    void sessions.loaded.then(() => this.listenIfNeeded());
  }

  private readonly onSent = (request: Details): undefined => {
    if (!writes(request) || request.type === "csp_report") return;
    if (this.sessions.holding(request.tabId)) this.unanswered.add(request.requestId);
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
    const { tabId, method, url } = request;
    await this.rules.placed(tabId);
    const writing = writes(request) || request.type === "websocket";
    const session =
      tabId < 0
        ? this.rules.sessionsOn(request.initiator).find((one) => refuses(one, url, writing))
        : this.sessions.holding(tabId);
    if (!session) return this.rules.reloadIfMistaken(tabId, url, writing);
    if (!refuses(session, url, writing)) return; // another extension blocked it
    session.emit("request.ended", { tabId: Math.max(tabId, 0), method, url, blocked: true });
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
    chrome.webRequest.onSendHeaders[verb](this.onSent, everywhere);
    chrome.webRequest.onHeadersReceived[verb](this.onEnded, everywhere);
    chrome.webRequest.onErrorOccurred[verb](this.onEnded, everywhere);
    chrome.webNavigation.onCommitted[verb](this.onCommitted);
    this.unanswered.clear();
    this.ofWorkers.clear();
  }
}
