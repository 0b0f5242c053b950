// The debugger's presence in one tab: what is switched on there, and for how long.

import { within } from "../../time";
import { isWebPage, restrictedUrl } from "../guard/access";
import { ignore, messageOf, noSuchTab, Refused } from "../refusal";
import type { Session, Sessions } from "../session/sessions";
import type { Topic } from "../topic";
import type { EventParams } from "./context";
import { Floods, NETWORK_OPTIONS } from "./floods";
import { StillFrames } from "./still-frames";
import { despiteForeignFrames } from "./without-debugger";
import { Worlds } from "./worlds";

/** A tab is busy until this long after its last request. */
const BUSY_MS = 5000;
/** The debugger, and Chrome's bar about it, leave a claimed tab that has been idle this long. */
const IDLE_MS = 120_000;
const ENABLE_WAIT_MS = 5000;
/** With more frames of other processes than this, the file chooser is guarded only in those that are acted in. */
const FEW_CHILDREN = 20;

/** Has the browser keep bodies outside the page's process: also those that the page does not read, or leaves behind. */
const KEEP_BODIES: [string, object] = [
  "Network.configureDurableMessages",
  { ...NETWORK_OPTIONS, maxPostDataSize: undefined },
];
/** A site's service worker would answer, or send, the tab's requests where the rules do not see them. */
const BYPASS_WORKERS: [string, object] = ["Network.setBypassServiceWorker", { bypass: true }];

/** What is paused for the daemon to judge. Patterns cannot name a method, and few images have a query that could act. */
const PAGES = [{ resourceType: "Document" }];
const ALL_THAT_MAY_ACT = [
  ...["Document", "XHR", "Fetch", "Ping", "Other"].map((resourceType) => ({ resourceType })),
  { resourceType: "Image", urlPattern: "*\\?*" },
];

interface Owner {
  readonly sessions: Sessions;
  readonly pageScript: Promise<string>;
  readonly pageWorldScript: Promise<string>;
  readonly screeningChanged: Topic<[tabId: number, on: boolean]>;
  isCaptured(session: Session, tabId: number): boolean;
  detach(tabId: number, reason: string): Promise<void>;
}

export class Attachment {
  readonly worlds: Worlds;
  readonly floods: Floods;
  readonly stillFrames = new StillFrames(this);
  frameId = "";
  url = "";
  /** The opening event of a dialog that is still open. */
  dialog: EventParams | undefined;
  busy = false;
  /** The person works in the tab, for a recording. */
  recorded = false;
  readonly ready: Promise<void>;
  /** The DevTools sessions of its dedicated workers, with their addresses. They are known while requests are paused. */
  readonly workers = new Map<string, string>();
  /** Which of its requests are paused. */
  paused: object[] | undefined;
  private pausing: Promise<unknown> | undefined;
  private gone = false;

  /** Set while we close the tab, whatever its page has to say about that. */
  private closing = false;
  /** Emulation ends with the attachment, so such a tab stays attached. */
  private emulating = false;
  private bypassingWorkers = false;
  private users = 0;
  private timer: ReturnType<typeof setTimeout> | undefined;
  /** DevTools sessions of out-of-process frames. */
  private readonly children = new Set<string>();
  /** The DevTools sessions in which a file chooser does not open. */
  private readonly guarded = new Set<string | undefined>();

  constructor(
    private readonly owner: Owner,
    readonly tabId: number,
    /** A tab that is not claimed is only read: its page sees no change, and no event leaves it. */
    readonly claimed: boolean,
    previous: Promise<void> | undefined,
  ) {
    this.worlds = new Worlds(this, owner, () => this.floods.announceWorlds());
    this.floods = new Floods(this, () => this.detach("flooded"));
    this.ready = this.attach(previous);
  }

  get session(): Session | undefined {
    return this.owner.sessions.holding(this.tabId);
  }

  private detach(reason: string): undefined {
    void this.owner.detach(this.tabId, reason);
  }

  send<Result>(method: string, params?: object, sessionId?: string): Promise<Result> {
    if (/^Emulation\.(?!setFocus)/.test(method)) this.emulating = method !== "Emulation.clearDeviceMetricsOverride";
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
      const message = `the browser has discarded tab ${this.tabId} to save memory`;
      throw new Refused("cdp_failed", "tab_discarded", message, "open its page with `bsk tab create --url`");
    }
    const debuggee = { tabId: this.tabId };
    const attach = () => despiteForeignFrames(this.tabId, this.claimed, () => chrome.debugger.attach(debuggee, "1.3"));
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
    await within(ENABLE_WAIT_MS, this.worlds.announced);
  }

  private async enable(sessionId: string | undefined): Promise<void> {
    const commands: [string, object?][] = [
      ["Page.enable"],
      ["Runtime.enable"],
      ["Target.setAutoAttach", this.autoAttach],
    ];
    if (this.paused) commands.unshift(["Fetch.enable", { patterns: this.paused }]);
    if (this.claimed) {
      commands.push(
        ["Page.setLifecycleEventsEnabled", { enabled: true }],
        ["Network.enable", NETWORK_OPTIONS],
        ["Log.enable"],
        // An inactive tab is otherwise hidden: input is acknowledged late and frames never come.
        ["Emulation.setFocusEmulationEnabled", { enabled: true }],
      );
    }
    if (this.isCaptured) commands.push(KEEP_BODIES);
    if (this.bypassingWorkers) commands.push(BYPASS_WORKERS);
    const sent = commands.map(([method, params]) => this.send(method, params, sessionId).catch(ignore));
    if (this.children.size <= FEW_CHILDREN) this.guardFileChooserIn(sessionId);
    await Promise.all(sent);
  }

  private get isCaptured(): boolean {
    return this.session !== undefined && this.owner.isCaptured(this.session, this.tabId);
  }

  /** For a capture. An older browser cannot, and then has only the bodies that the page's process keeps. */
  async keepBodies(): Promise<void> {
    const sent = [undefined, ...this.children].map((sessionId) => this.send(...KEEP_BODIES, sessionId));
    await within(ENABLE_WAIT_MS, Promise.allSettled(sent));
  }

  /** A frame in another process must not run before its requests are paused too. */
  private get autoAttach(): object {
    const filter = (this.paused ? ["iframe", "worker"] : ["iframe"]).map((type) => ({ type }));
    return { autoAttach: true, flatten: true, waitForDebuggerOnStart: this.paused !== undefined, filter };
  }

  /** Has the requests paused that the session's rules and the tab's state call for. */
  private pauseRequests(): Promise<unknown> | undefined {
    const { session, tabId } = this;
    const screens = this.claimed && session?.rules?.screens;
    const wanted = screens ? (session.touched.includes(tabId) ? ALL_THAT_MAY_ACT : PAGES) : undefined;
    if (wanted === this.paused) return this.pausing;
    this.paused = wanted;
    const switched = [undefined, ...this.children].flatMap((sessionId) => [
      this.send(wanted ? "Fetch.enable" : "Fetch.disable", { patterns: wanted }, sessionId),
      this.send("Target.setAutoAttach", this.autoAttach, sessionId),
    ]);
    const tell = (): void => {
      if (!this.gone && this.paused === wanted) this.owner.screeningChanged.publish(tabId, wanted === ALL_THAT_MAY_ACT);
    };
    this.pausing = within(ENABLE_WAIT_MS, Promise.allSettled(switched).then(tell));
    return this.pausing;
  }

  private onChild({ sessionId = "", targetInfo, waitingForDebugger }: EventParams): void {
    if (targetInfo?.type === "worker") {
      this.workers.set(sessionId, targetInfo.url);
      void this.send("Target.setAutoAttach", this.autoAttach, sessionId).catch(ignore);
    } else {
      this.children.add(sessionId);
      void this.enable(sessionId);
    }
    if (waitingForDebugger) void this.send("Runtime.runIfWaitingForDebugger", {}, sessionId).catch(ignore);
  }

  /** Runs work with the tab kept lively. */
  async use<Result>(work: () => Promise<Result>): Promise<Result> {
    clearTimeout(this.timer);
    this.users++;
    this.setBusy(true);
    this.floods.reopenIfDue();
    if (this.claimed && !this.bypassingWorkers && this.session?.rules?.strict) {
      this.bypassingWorkers = true;
      for (const sessionId of [undefined, ...this.children]) void this.send(...BYPASS_WORKERS, sessionId).catch(ignore);
    }
    try {
      await this.pauseRequests();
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
    this.guardFileChooser();
  }

  /** A native file chooser would take the keyboard. At rest, the person may open one. */
  private guardFileChooser(): void {
    const children = this.children.size <= FEW_CHILDREN ? this.children : [];
    for (const sessionId of [undefined, ...children, ...this.guarded]) this.guardFileChooserIn(sessionId);
  }

  guardFileChooserIn(sessionId: string | undefined): void {
    const enabled = this.claimed && this.busy && !this.recorded;
    if (enabled === this.guarded.has(sessionId)) return;
    this.guarded[enabled ? "add" : "delete"](sessionId);
    void this.send("Page.setInterceptFileChooserDialog", { enabled }, sessionId).catch(ignore);
  }

  setRecorded(recorded: boolean): void {
    this.recorded = recorded;
    this.owner.sessions.changed.publish();
    this.floods.reopen("console");
    this.guardFileChooser();
    if (!recorded && !this.busy) this.rest();
  }

  private rest(): void {
    this.setBusy(false);
    if (!this.claimed) this.detach("idle");
    else if (!this.emulating && !this.recorded && !this.dialog)
      this.timer = setTimeout(() => (this.isCaptured ? this.rest() : this.detach("idle")), IDLE_MS);
  }

  async prepareToClose(): Promise<void> {
    this.closing = true;
    if (this.dialog) await this.send("Page.handleJavaScriptDialog", { accept: false });
  }

  forget(): void {
    clearTimeout(this.timer);
    this.gone = true;
    if (this.paused) this.owner.screeningChanged.publish(this.tabId, false);
    this.users = Number.POSITIVE_INFINITY; // work that is still running must not start a timer
  }

  /** Says whether the rest of the extension should hear of an event. */
  onEvent(sessionId: string | undefined, method: string, params: EventParams): true | undefined {
    if (!this.floods.admit(sessionId, method, params)) return;
    this.worlds.onEvent(sessionId, method, params);
    switch (method) {
      case "Target.attachedToTarget":
        this.onChild(params);
        break;
      case "Target.detachedFromTarget":
        this.children.delete(params.sessionId ?? "");
        this.workers.delete(params.sessionId ?? "");
        this.floods.onTargetGone(params.sessionId ?? "");
        break;
      case "Page.frameNavigated":
        if (sessionId || params.frame?.parentId) break;
        this.url = params.frame?.url ?? "";
        if (!isWebPage(this.url)) return this.detach("restricted_url");
        this.floods.onNewDocument();
        break;
      case "Page.javascriptDialogOpening":
        if (this.closing) return void this.send("Page.handleJavaScriptDialog", { accept: true }).catch(ignore);
        this.dialog = params;
        break;
      case "Page.javascriptDialogClosed":
        this.dialog = undefined;
        break;
      case "Inspector.targetCrashed":
        if (sessionId) return; // only a frame
        break;
    }
    return true;
  }
}
