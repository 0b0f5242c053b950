import { ignore } from "../refusal";
import type { Session, Sessions } from "../session/sessions";
import { Topic } from "../topic";
import { Attachment } from "./attachment";
import type { EventParams } from "./context";
import { type Floods, MAX_IGNORED } from "./floods";

/** The tabs that the debugger is in. */
export class Attachments {
  /** Their events, before those are filtered. */
  readonly events = new Topic<[tab: Attachment, method: string, params: EventParams, sessionId: string | undefined]>();
  readonly pageScript = fetch("page.js").then((response) => response.text());
  readonly timerScript = fetch("timers.js").then((response) => response.text());
  private readonly byTab = new Map<number, Attachment>();
  /** What was left to the tabs whose floods drove the debugger out. Their next attachment goes on from there. */
  private readonly allowances = new Map<number, Floods["allowances"]>();
  /** How many events have come from each tab that an earlier worker attached to. */
  private readonly strays = new Map<number, number>();

  constructor(readonly sessions: Sessions) {
    chrome.debugger.onEvent.addListener(({ tabId = -1, sessionId }, method, params = {}) => {
      const tab = this.byTab.get(tabId);
      if (tab?.onEvent(sessionId, method, params)) this.events.publish(tab, method, params, sessionId);
      if (tab) return;
      const count = (this.strays.get(tabId) ?? 0) + 1;
      this.strays.set(tabId, count);
      if (count % MAX_IGNORED === 0) void this.detach(tabId, "flooded");
    });
    chrome.debugger.onDetach.addListener(({ tabId = -1 }, reason) => this.onDetached(tabId, reason));
    chrome.tabs.onRemoved.addListener((tabId) => [this.allowances.delete(tabId), this.strays.delete(tabId)]);
  }

  get(tabId: number): Attachment | undefined {
    return this.byTab.get(tabId);
  }

  /** Runs work in a tab that the guard has let a session into. */
  async use<Result>(tabId: number, work: (tab: Attachment) => Promise<Result>): Promise<Result> {
    const claimed = this.sessions.holding(tabId)?.claims(tabId) ?? false;
    const known = this.byTab.get(tabId);
    const left = known && known.claimed !== claimed ? this.detach(tabId, "claim_changed") : undefined;
    const tab = this.byTab.get(tabId) ?? new Attachment(this, tabId, claimed, left);
    this.byTab.set(tabId, tab);
    tab.floods.allowances = this.allowances.get(tabId) ?? tab.floods.allowances;
    this.allowances.delete(tabId);
    await tab.ready.catch((error) => {
      if (this.byTab.get(tabId) === tab) this.byTab.delete(tabId);
      throw error;
    });
    return tab.use(() => work(tab));
  }

  async detach(tabId: number, reason: string): Promise<void> {
    // Without a record, the debugger may still be there from an earlier worker.
    if (this.byTab.has(tabId)) this.onDetached(tabId, reason);
    await chrome.debugger.detach({ tabId }).catch(ignore);
  }

  async detachAll(session: Session, reason: string): Promise<void> {
    await Promise.all(session.tabIds.map((tabId) => this.detach(tabId, reason)));
  }

  private onDetached(tabId: number, reason: string): void {
    const tab = this.byTab.get(tabId);
    if (tab && reason === "flooded") this.allowances.set(tabId, tab.floods.allowances);
    tab?.forget();
    this.byTab.delete(tabId);
    this.sessions.holding(tabId)?.emit("tab.detached", { tabId, reason });
  }
}
