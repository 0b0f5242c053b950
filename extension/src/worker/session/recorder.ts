// Records what the person does in a session's claimed tabs, until the daemon collects it.

import { MASK } from "../../batch";
import type { DocumentReport } from "../../page/secrets";
import type { RecordArgs, RecordedStep, RecordedSteps, TabStep } from "../../protocol.gen";
import { RECORD_BINDING, type RecordingView, recordingKey } from "../../recording";
import { within } from "../../time";
import type { Attachment } from "../debugger/attachment";
import type { Attachments } from "../debugger/attachments";
import type { EventParams } from "../debugger/context";
import { checkAccess } from "../guard/access";
import { callInFrame } from "../masking/page-calls";
import { denies } from "../rules/match";
import type { Session } from "./sessions";

/** How long a request waits for a step. The daemon takes a silence this long to mean a page at rest. */
const QUIET_MS = 400;
/** A recording that nobody collects ends, so that a daemon that has gone leaves nothing listening. */
const ABANDONED_MS = 90_000;
/** A page that is stuck, or shows a dialog, must not hold up the rest. */
const PAGE_WAIT_MS = 3000;
const DENIED = { op: "gap", cause: "the person worked on a site that is denied, or has no grant" };

class Recording {
  /** The recorded tabs, each with the attachment in which its documents were told to report. */
  readonly tabs = new Map<number, Attachment | undefined>();
  /** Our page that says that the recording runs. Closing it finishes the recording. */
  noticeTabId = 0;
  finished = false;
  /** Resolves once every new document so far reports its input. */
  private listening: Promise<unknown> = Promise.resolve();
  private steps: TabStep[] = [];
  private wake = (): void => {};
  abandoned: ReturnType<typeof setTimeout> | undefined;

  constructor(
    readonly session: Session,
    readonly args: RecordArgs,
    private readonly attachments: Attachments,
  ) {
    this.tabs.set(args.tabId, undefined);
  }

  covers(tabId: number): boolean {
    return !this.finished && this.tabs.has(tabId) && this.session.claims(tabId);
  }

  add(tabId: number, step: RecordedStep, url = this.attachments.get(tabId)?.url ?? ""): void {
    this.steps.push({ tabId, url, step });
    this.wake();
  }

  async listen(tabId: number): Promise<void> {
    const known = this.tabs.get(tabId);
    if (!this.covers(tabId) || (known && known === this.attachments.get(tabId))) return;
    await this.attachments.use(tabId, async (tab) => {
      if (known) this.add(tabId, { op: "gap", cause: "the debugger left the tab for a while" });
      this.tabs.set(tabId, tab);
      tab.setRecorded(true);
      await this.tellFrames(tab, tab.worlds.frameIds(), true);
    });
  }

  tellFrames(tab: Attachment, frameIds: string[], on: boolean): Promise<unknown> {
    const args = { on, redactValues: this.args.redactValues };
    const tell = async (frameId: string): Promise<unknown> => {
      const world = await tab.worlds.enter(frameId);
      await world.send("Runtime.addBinding", { name: RECORD_BINDING, executionContextId: world.announced.id });
      return callInFrame(this.session, tab, [{ frameId, function: "record", args }]);
    };
    return within(PAGE_WAIT_MS, Promise.allSettled(frameIds.map(tell)));
  }

  /** Has a new document report its input. */
  listenIn(tab: Attachment, frameId: string): void {
    const told = this.tellFrames(tab, [frameId], true).then(() => this.add(tab.tabId, { op: "loaded" }));
    this.listening = this.listening.then(() => told);
  }

  async next(): Promise<RecordedSteps> {
    // A tab that shows one of the browser's own pages cannot be entered until it has left that.
    await Promise.allSettled([this.listening, ...this.tabs.keys().map((tabId) => this.listen(tabId))]);
    if (this.steps.length === 0 && !this.finished) {
      await within(QUIET_MS, new Promise<void>((resolve) => (this.wake = resolve)));
    }
    return { steps: this.steps.splice(0), finished: this.finished };
  }

  /** Stops listening. Text that is still being typed is reported first. */
  async finish(): Promise<void> {
    if (this.finished) return;
    const tabs = [...this.tabs].flatMap(([id, tab]) => (tab && tab === this.attachments.get(id) ? tab : []));
    await Promise.all(tabs.map((tab) => this.tellFrames(tab, tab.worlds.frameIds(), false)));
    this.finished = true;
    this.wake();
    for (const tab of tabs) tab.setRecorded(false);
  }

  async end(): Promise<RecordedSteps> {
    clearTimeout(this.abandoned);
    await this.finish();
    await chrome.storage.session.remove(recordingKey(this.session.id)); // the notice then closes itself
    return { steps: this.steps.splice(0), finished: true };
  }
}

/** Nothing is recorded without this page. One may be left from before the worker was stopped. */
async function openNotice(session: Session): Promise<number> {
  const url = chrome.runtime.getURL(`recording.html?session=${encodeURIComponent(session.id)}`);
  const { windowId } = session;
  const left = (await chrome.tabs.query({ windowId })).find((tab) => tab.url === url);
  return (left ?? (await chrome.tabs.create({ windowId, url, active: false }))).id ?? 0;
}

/** Why the person, not the page, went to an address. */
function causeOf({ transitionType, transitionQualifiers }: Transition): string | undefined {
  if (transitionQualifiers.includes("forward_back")) return "history";
  if (transitionQualifiers.includes("client_redirect")) return undefined;
  if (transitionType === "reload") return "reload";
  return /typed|auto_bookmark|generated|keyword/.test(transitionType) ? "typed" : undefined;
}

type Transition = chrome.webNavigation.WebNavigationTransitionCallbackDetails;

export class Recorder {
  private readonly recordings = new Map<string, Recording>();
  private readonly openDialogs = new Map<number, EventParams>();

  constructor(private readonly attachments: Attachments) {
    attachments.events.subscribe((tab, method, params) => this.onDebuggerEvent(tab, method, params));
    const onArrival = (details: Transition): void => {
      const { tabId, frameId, url } = details;
      const cause = frameId === 0 && /^https?:/.test(url) && causeOf(details);
      if (cause) this.recordingOf(tabId)?.add(tabId, { op: "navigate", to: url, cause }, url);
    };
    chrome.webNavigation.onCommitted.addListener(onArrival);
    // Within one document, the type is still that of the navigation that loaded it.
    const onStep = (details: Transition) => causeOf(details) === "history" && onArrival(details);
    chrome.webNavigation.onHistoryStateUpdated.addListener(onStep);
    chrome.webNavigation.onReferenceFragmentUpdated.addListener(onStep);
    chrome.tabs.onRemoved.addListener((tabId) => {
      for (const recording of this.recordings.values()) if (recording.noticeTabId === tabId) void recording.finish();
    });
    attachments.sessions.changed.subscribe(() => {
      for (const { session } of this.recordings.values()) if (session.ended) void this.stop(session);
    });
  }

  private recordingOf(tabId: number): Recording | undefined {
    return [...this.recordings.values()].find((recording) => recording.covers(tabId));
  }

  /** A tab that opens from a recorded one is recorded too, so it belongs to the session. */
  followTab(openerId: number, tabId: number): boolean {
    const recording = this.recordingOf(openerId);
    recording?.tabs.set(tabId, undefined);
    recording?.add(tabId, { op: "opened" });
    return recording !== undefined;
  }

  async next(session: Session, args: RecordArgs): Promise<RecordedSteps> {
    let recording = this.recordings.get(session.id);
    if (!recording) await checkAccess(session, args.tabId, "act");
    const { purpose = "", steps, redactValues = false } = args;
    const view: RecordingView = { principal: session.principal, purpose, steps, redactValues };
    await chrome.storage.session.set({ [recordingKey(session.id)]: view });
    if (!recording) {
      recording = new Recording(session, args, this.attachments);
      recording.noticeTabId = await openNotice(session);
      this.recordings.set(session.id, recording);
      if (args.resume) recording.add(args.tabId, { op: "gap", cause: "the extension was restarted" });
    }
    clearTimeout(recording.abandoned);
    recording.abandoned = setTimeout(() => this.stop(session), ABANDONED_MS);
    return recording.next();
  }

  async stop(session: Session): Promise<RecordedSteps> {
    const recording = this.recordings.get(session.id);
    const rest = await recording?.end();
    if (this.recordings.get(session.id) === recording) this.recordings.delete(session.id);
    return rest ?? { steps: [], finished: true };
  }

  private onDebuggerEvent(tab: Attachment, method: string, params: EventParams): void {
    const { tabId } = tab;
    const recording = this.recordingOf(tabId);
    if (!recording) return;
    const frame = params.context?.auxData;
    if (method === "Runtime.executionContextCreated" && frame?.isDefault && frame.frameId) {
      recording.listenIn(tab, frame.frameId);
    } else if (method === "Runtime.bindingCalled" && params.name === RECORD_BINDING) {
      const { step, report }: { step: RecordedStep; report: DocumentReport } = JSON.parse(params.payload ?? "");
      recording.session.secrets.note(report);
      recording.add(tabId, denies(recording.session, tab.worlds.sourceOf(report)) ? DENIED : step);
    } else if (method === "Page.javascriptDialogOpening") {
      this.openDialogs.set(tabId, params);
    } else if (method === "Page.javascriptDialogClosed") {
      const { type = "alert", message } = this.openDialogs.get(tabId) ?? {};
      this.openDialogs.delete(tabId);
      // Nothing says whether the answer to a prompt is a secret.
      const answer = type === "prompt" && params.result ? { value: MASK, redacted: true } : {};
      if (type !== "alert") recording.add(tabId, { op: "dialog", message, accepted: params.result, ...answer });
    }
  }
}
