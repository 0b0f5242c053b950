// Tells the daemon, for the audit trail, where a session's tabs go, what they send that may change
// something, and what the rules block. Nothing is told of any other tab.

import type { Sessions } from "../session/sessions";
import { refuses } from "./match";
import type { SiteRules } from "./site-rules";
import { READ_METHODS } from "./table";

type Details = chrome.webRequest.WebRequestDetails & { statusCode?: number; error?: string };

function writes({ method }: Details): boolean {
  return !READ_METHODS.some((name) => name === method.toLowerCase());
}

export class Traffic {
  /** Requests that may change something, and have been sent but not answered. */
  private readonly unanswered = new Set<string>();

  constructor(
    private readonly sessions: Sessions,
    private readonly rules: SiteRules,
  ) {
    sessions.changed.subscribe(() => this.listenIfNeeded());
    void sessions.loaded.then(() => this.listenIfNeeded());
  }

  private readonly onSent = (request: Details): undefined => {
    if (writes(request) && request.type !== "csp_report" && this.sessions.holding(request.tabId))
      this.unanswered.add(request.requestId);
  };

  private readonly onEnded = (request: Details): undefined => {
    const { tabId, method, url, statusCode: status } = request;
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
  }
}
