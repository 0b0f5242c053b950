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
  /** Whether all of a tab's requests that may act are being paused. */
  readonly screeningChanged = new Topic<[tabId: number, on: boolean]>();
  /** What must be done before the debugger leaves such a tab. */
  beforeDetach = async (_tabId: number): Promise<void> => {};
  /** Whether a tab's requests are being captured, for which the debugger stays. */
  isCaptured = (_session: Session, _tabId: number): boolean => false;
  private readonly leaving = new Map<number, Promise<void>>();
  readonly pageScript = fetch("page.js").then((response) => response.text());
  readonly pageWorldScript = fetch("page-world.js").then((response) => response.text());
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
      const { waitingForDebugger, sessionId: child } = params as EventParams;
      if (waitingForDebugger)
        void chrome.debugger.sendCommand({ tabId, sessionId: child }, "Runtime.runIfWaitingForDebugger").catch(ignore);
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
    if (known && known.claimed !== claimed) void this.detach(tabId, "claim_changed");
    const tab = this.byTab.get(tabId) ?? new Attachment(this, tabId, claimed, this.leaving.get(tabId));
    this.byTab.set(tabId, tab);
    tab.floods.allowances = this.allowances.get(tabId) ?? tab.floods.allowances;
    this.allowances.delete(tabId);
    await tab.ready.catch((error) => {
      if (this.byTab.get(tabId) === tab) this.byTab.delete(tabId);
      throw error;
    });
    return tab.use(() => work(tab));
  }

  detach(tabId: number, reason: string): Promise<void> {
    // Without a record, the debugger may still be there from an earlier worker.
    const tab = this.byTab.get(tabId);
    if (tab) this.onDetached(tabId, reason);
    const ready = Promise.all([this.leaving.get(tabId), tab?.paused && this.beforeDetach(tabId)]);
    const left: Promise<void> = ready
      .then(() => chrome.debugger.detach({ tabId }))
      .catch(ignore)
      .finally(() => this.leaving.get(tabId) === left && this.leaving.delete(tabId));
    this.leaving.set(tabId, left);
    return left;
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
