// The debugger's presence in one tab: what is switched on there, and for how long.

import { filterEvent } from "./allowlist";
import { claims, isClaimed, type Session } from "./claims";
import { holdConsole } from "./console";
import { Floods, forgetClosedTabsFloods, isStrayFlood, NETWORK_OPTIONS } from "./floods";
import { despiteForeignFrames } from "./foreign-frames";
import { isWebPage, noSuchTab, restrictedUrl } from "./guard";
import { links } from "./links";
import { ignore, messageOf, Refused } from "./refusal";
import { Topic } from "./topic";
import { Worlds } from "./worlds";

/** A tab is busy until this long after its last request. */
const BUSY_MS = 5000;
/** The debugger, and Chrome's bar about it, leave a claimed tab that has been idle this long. */
const IDLE_MS = 120_000;
const ENABLE_WAIT_MS = 5000;

const attachments = new Map<number, Attachment>();

/** Every event of every attached tab, before it is filtered. */
export const debuggerEvents = new Topic<[tabId: number, method: string, params: unknown]>();

/** The person pressed Cancel on Chrome's debugging bar. */
export const debuggingCancelled = new Topic();

export class Attachment {
  readonly worlds = new Worlds(this);
  readonly floods: Floods;
  frameId = "";
  url = "";
  /** The opening event of a dialog that is still open. */
  dialog: unknown;
  /** Set while we close the tab, whatever its page has to say about that. */
  closing = false;
  /** Emulation ends with the attachment, so such a tab stays attached. */
  emulating = false;
  readonly ready: Promise<void>;

  private users = 0;
  private busy = false;
  /** The person works in the tab, for a recording. */
  private recorded = false;
  private timer: ReturnType<typeof setTimeout> | undefined;
  /** DevTools sessions of out-of-process frames. */
  private readonly children = new Set<string>();

  constructor(
    readonly tabId: number,
    /** A tab that is not claimed is only read: its page sees no change, and no event leaves it. */
    readonly claimed: boolean,
    previous: Promise<void> | undefined,
  ) {
    this.floods = new Floods(this, () => void detach(tabId, "flooded"));
    this.ready = this.attach(previous);
  }

  get isBusy(): boolean {
    return this.busy;
  }

  get isRecorded(): boolean {
    return this.recorded;
  }

  send<Result>(method: string, params?: object, sessionId?: string): Promise<Result> {
    const send = (): Promise<Result> =>
      chrome.debugger.sendCommand({ tabId: this.tabId, sessionId }, method, params as never) as Promise<Result>;
    return (/^Page\.(navigate|reload)/.test(method) && this.floods.beforeNavigation()?.then(send)) || send();
  }

  private async attach(previous: Promise<void> | undefined): Promise<void> {
    await previous;
    const tab = await chrome.tabs.get(this.tabId).catch(ignore);
    if (!tab) throw noSuchTab(this.tabId);
    this.url = tab.url ?? "";
    if (!isWebPage(this.url) || !isWebPage(tab.pendingUrl ?? "")) throw restrictedUrl();
    if (tab.discarded) {
      throw new Refused(
        "cdp_failed",
        "tab_discarded",
        `the browser has discarded tab ${this.tabId} to save memory`,
        "open its page with `bsk tab create --url`",
      );
    }
    const debuggee = { tabId: this.tabId };
    const attach = (): Promise<void> =>
      despiteForeignFrames(this.tabId, this.claimed, () => chrome.debugger.attach(debuggee, "1.3"));
    await attach().catch(async (error) => {
      // An attachment outlives the worker that made it.
      if (!/already attached/i.test(messageOf(error))) throw error;
      await chrome.debugger.detach(debuggee);
      await attach();
    });
    // The main frame has the id of its target. Asking the page for it would hang where the page does.
    const targets = await chrome.debugger.getTargets();
    this.frameId = targets.find((target) => target.tabId === this.tabId)?.id ?? "";
    this.worlds.announced = this.enable(undefined);
    // A navigation that overtakes these commands crashes the renderer. But a stuck page never
    // answers them, and must still be navigable.
    await Promise.race([this.worlds.announced, new Promise((resolve) => setTimeout(resolve, ENABLE_WAIT_MS))]);
  }

  private async enable(sessionId: string | undefined): Promise<void> {
    const commands: [string, object?][] = [
      ["Page.enable"],
      ["Runtime.enable"],
      [
        "Target.setAutoAttach",
        { autoAttach: true, flatten: true, waitForDebuggerOnStart: false, filter: [{ type: "iframe" }] },
      ],
    ];
    if (this.claimed) {
      commands.push(
        ["Page.setLifecycleEventsEnabled", { enabled: true }],
        ["Network.enable", NETWORK_OPTIONS],
        ["Log.enable"],
        // An inactive tab is otherwise hidden: input is acknowledged late and frames never come.
        ["Emulation.setFocusEmulationEnabled", { enabled: true }],
        ["Page.setInterceptFileChooserDialog", { enabled: this.busy && !this.recorded }],
      );
    }
    await Promise.all(commands.map(([method, params]) => this.send(method, params, sessionId).catch(ignore)));
  }

  /** Runs work with the tab kept lively. */
  async use<Result>(work: () => Promise<Result>): Promise<Result> {
    clearTimeout(this.timer);
    this.users++;
    this.setBusy(true);
    this.floods.reopenIfDue();
    try {
      return await work();
    } catch (error) {
      throw this.floods.explain(error);
    } finally {
      if (--this.users === 0) this.timer = setTimeout(() => this.rest(), BUSY_MS);
    }
  }

  private setBusy(busy: boolean): void {
    if (busy === this.busy) return;
    this.busy = busy;
    // Without a screencast, an inactive tab draws once a second and screenshots hang.
    const screencast = { format: "jpeg", quality: 1, maxWidth: 1, maxHeight: 1 };
    void this.send(busy ? "Page.startScreencast" : "Page.stopScreencast", busy ? screencast : {}).catch(ignore);
    if (this.claimed) this.guardFileChooser();
  }

  /** A native file chooser would take the keyboard. At rest, the person may open one. */
  private guardFileChooser(): void {
    const enabled = this.busy && !this.recorded;
    for (const sessionId of [undefined, ...this.children]) {
      void this.send("Page.setInterceptFileChooserDialog", { enabled }, sessionId).catch(ignore);
    }
  }

  setRecorded(recorded: boolean): void {
    this.recorded = recorded;
    this.floods.reopen("console");
    this.guardFileChooser();
    if (!recorded && !this.busy) this.rest();
  }

  private rest(): void {
    this.setBusy(false);
    if (!this.claimed) void detach(this.tabId, "idle");
    else if (!this.emulating && !this.recorded && !this.dialog)
      this.timer = setTimeout(() => detach(this.tabId, "idle"), IDLE_MS);
  }

  forget(): void {
    clearTimeout(this.timer);
    this.users = Number.POSITIVE_INFINITY; // work that is still running must not start a timer
    attachments.delete(this.tabId);
  }

  onEvent(sessionId: string | undefined, method: string, params: EventParams): void {
    if (!this.floods.admit(sessionId, method, params)) return;
    this.worlds.onEvent(sessionId, method, params);
    if (holdConsole(this, sessionId, method, params)) return;
    const event = filterEvent(method, params);
    switch (method) {
      case "Target.attachedToTarget":
        this.children.add(params.sessionId ?? "");
        void this.enable(params.sessionId);
        break;
      case "Target.detachedFromTarget":
        this.children.delete(params.sessionId ?? "");
        this.floods.onTargetGone(params.sessionId ?? "");
        break;
      case "Page.frameNavigated":
        if (sessionId || params.frame?.parentId) break;
        this.url = params.frame?.url ?? "";
        if (!isWebPage(this.url)) return void detach(this.tabId, "restricted_url");
        this.floods.onNewDocument();
        break;
      case "Page.javascriptDialogOpening":
        if (this.closing) return void this.send("Page.handleJavaScriptDialog", { accept: true }).catch(ignore);
        this.dialog = event;
        break;
      case "Page.javascriptDialogClosed":
        this.dialog = undefined;
        break;
      case "Inspector.targetCrashed":
        if (sessionId) return; // only a frame
        break;
    }
    debuggerEvents.publish(this.tabId, method, params);
    const session = claims.holding(this.tabId);
    if (event !== undefined && session && isClaimed(session.tabs[this.tabId])) {
      links.emit("cdp", session, { tabId: this.tabId, method, params: event });
    }
  }
}

/** The fields of DevTools events that the extension itself reads. */
export interface EventParams {
  sessionId?: string;
  frameId?: string;
  frame?: { id: string; parentId?: string; url: string };
  context?: {
    id: number;
    uniqueId: string;
    origin: string;
    name: string;
    auxData?: { frameId?: string; isDefault?: boolean };
  };
  executionContextUniqueId?: string;
}

export function attached(tabId: number): Attachment | undefined {
  return attachments.get(tabId);
}

/** Runs work in a tab that the guard has let a session into. */
export async function inTab<Result>(tabId: number, work: (tab: Attachment) => Promise<Result>): Promise<Result> {
  const claimed = isClaimed(claims.holding(tabId)?.tabs[tabId]);
  let tab = attachments.get(tabId);
  if (tab?.claimed !== claimed) {
    tab = new Attachment(tabId, claimed, tab && detach(tabId, "claim_changed"));
    attachments.set(tabId, tab);
  }
  const current = tab;
  await current.ready.catch((error) => {
    if (attachments.get(tabId) === current) current.forget();
    throw error;
  });
  return current.use(() => work(current));
}

export async function detach(tabId: number, reason: string): Promise<void> {
  // Without a record, the debugger may still be there from an earlier worker.
  if (attachments.has(tabId)) onDetached(tabId, reason);
  await chrome.debugger.detach({ tabId }).catch(ignore);
}

export async function detachAll(session: Session, reason: string): Promise<void> {
  await Promise.all(Object.keys(session.tabs).map((tabId) => detach(Number(tabId), reason)));
}

function onDetached(tabId: number, reason: string): void {
  attachments.get(tabId)?.forget();
  const session = claims.holding(tabId);
  if (session) links.emit("tab.detached", session, { tabId, reason });
}

export function watchDebugger(): void {
  forgetClosedTabsFloods();
  chrome.debugger.onEvent.addListener(({ tabId = -1, sessionId }, method, params) => {
    const tab = attachments.get(tabId);
    if (tab) tab.onEvent(sessionId, method, params ?? {});
    else if (isStrayFlood(tabId)) void detach(tabId, "flooded");
  });
  chrome.debugger.onDetach.addListener(({ tabId }, reason) => {
    onDetached(tabId ?? -1, reason);
    if (reason === "canceled_by_user") debuggingCancelled.publish();
  });
}
