// Records what the person does in a session's claimed tabs, until the daemon collects it.

import type { Aside } from "../page/secrets";
import type { RecordArgs, RecordedStep, RecordedSteps, TabStep } from "../protocol.gen";
import { RECORD_BINDING, type RecordingView, recordingKey } from "../recording";
import { type Attachment, attached, debuggerEvents, type EventParams, inTab } from "./attachment";
import { claims, isClaimed, type Session } from "./claims";
import { callDiscreetly } from "./discretion";
import { permit } from "./guard";
import { ignore } from "./refusal";
import { learnSecrets } from "./secrets";

/** How long a request waits for a step. The daemon takes a silence this long to mean a page at rest. */
const QUIET_MS = 400;
/** A recording that nobody collects ends, so that a daemon that has gone leaves nothing listening. */
const ABANDONED_MS = 90_000;
/** A page that is stuck, or shows a dialog, must not hold up the rest. */
const PAGE_WAIT_MS = 3000;
const MASK = "•••";

const recordings = new Map<string, Recording>();

function soon(work: Promise<unknown>, ms: number): Promise<unknown> {
  return Promise.race([work.catch(ignore), new Promise((resolve) => setTimeout(resolve, ms))]);
}

class Recording {
  /** The recorded tabs, each with the attachment in which its documents were told to report. */
  readonly tabs = new Map<number, Attachment | undefined>();
  /** Our page that says that the recording runs. Closing it finishes the recording. */
  noticeTabId = 0;
  finished = false;
  /** Resolves once every new document so far reports its input. */
  private greeted: Promise<unknown> = Promise.resolve();
  private steps: TabStep[] = [];
  private wake = (): void => {};
  private abandoned: ReturnType<typeof setTimeout> | undefined;

  constructor(
    readonly session: Session,
    readonly args: RecordArgs,
  ) {
    this.tabs.set(args.tabId, undefined);
  }

  covers(tabId: number): boolean {
    return !this.finished && this.tabs.has(tabId) && isClaimed(this.session.tabs[tabId]);
  }

  add(tabId: number, step: RecordedStep, url = attached(tabId)?.url ?? ""): void {
    this.steps.push({ tabId, url, step });
    this.wake();
  }

  async listen(tabId: number): Promise<void> {
    const known = this.tabs.get(tabId);
    if (!this.covers(tabId) || (known && known === attached(tabId))) return;
    await inTab(tabId, async (tab) => {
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
      await world.send("Runtime.addBinding", { name: RECORD_BINDING, executionContextId: world.context.id });
      return callDiscreetly(this.session, tab, [{ frameId, function: "record", args }], (input) => input());
    };
    return soon(Promise.allSettled(frameIds.map(tell)), PAGE_WAIT_MS);
  }

  /** Has a new document report its input. */
  greet(tab: Attachment, frameId: string): void {
    const told = this.tellFrames(tab, [frameId], true).then(() => this.add(tab.tabId, { op: "loaded" }));
    this.greeted = this.greeted.then(() => told);
  }

  async next(): Promise<RecordedSteps> {
    clearTimeout(this.abandoned);
    this.abandoned = setTimeout(() => this.end(), ABANDONED_MS);
    // A tab that shows one of the browser's own pages cannot be entered until it has left that.
    await Promise.allSettled([this.greeted, ...this.tabs.keys().map((tabId) => this.listen(tabId))]);
    if (this.steps.length === 0 && !this.finished) {
      await soon(new Promise<void>((resolve) => (this.wake = resolve)), QUIET_MS);
    }
    return { steps: this.steps.splice(0), finished: this.finished };
  }

  /** Stops listening. Text that is still being typed is reported first. */
  async finish(): Promise<void> {
    if (this.finished) return;
    const tabs = [...this.tabs.values()].filter((tab): tab is Attachment => !!tab && tab === attached(tab.tabId));
    await Promise.all(tabs.map((tab) => this.tellFrames(tab, tab.worlds.frameIds(), false)));
    this.finished = true;
    this.wake();
    for (const tab of tabs) tab.setRecorded(false);
  }

  async end(): Promise<RecordedSteps> {
    clearTimeout(this.abandoned);
    await this.finish();
    if (recordings.get(this.session.id) === this) recordings.delete(this.session.id);
    await chrome.storage.session.remove(recordingKey(this.session.id)); // the notice then closes itself
    return { steps: this.steps.splice(0), finished: true };
  }
}

function recordingOf(tabId: number): Recording | undefined {
  return [...recordings.values()].find((recording) => recording.covers(tabId));
}

/** A tab that opens from a recorded one is recorded too, so it belongs to the session. */
export function recordOpened(openerId: number, tabId: number): boolean {
  const recording = recordingOf(openerId);
  if (!recording) return false;
  recording.tabs.set(tabId, undefined);
  recording.add(tabId, { op: "opened" });
  return true;
}

/** Nothing is recorded without this page. One may be left from before the worker was stopped. */
async function openNotice(session: Session): Promise<number> {
  const url = chrome.runtime.getURL(`recording.html?session=${encodeURIComponent(session.id)}`);
  const tabs = await chrome.tabs.query({ windowId: session.windowId });
  const tab =
    tabs.find((candidate) => candidate.url === url) ??
    (await chrome.tabs.create({ windowId: session.windowId, url, active: false }));
  return tab.id ?? 0;
}

export async function nextSteps(session: Session, args: RecordArgs): Promise<RecordedSteps> {
  let recording = recordings.get(session.id);
  if (!recording) await permit(session, args.tabId, "act");
  const { purpose = "", steps, redactValues = false } = args;
  const view: RecordingView = { principal: session.principal, purpose, steps, redactValues };
  await chrome.storage.session.set({ [recordingKey(session.id)]: view });
  if (!recording) {
    recording = new Recording(session, args);
    recording.noticeTabId = await openNotice(session);
    recordings.set(session.id, recording);
    if (args.resume) recording.add(args.tabId, { op: "gap", cause: "the extension was restarted" });
  }
  return recording.next();
}

export async function stopRecording(session: Session): Promise<RecordedSteps> {
  return (await recordings.get(session.id)?.end()) ?? { steps: [], finished: true };
}

interface RecorderParams extends EventParams {
  name?: string;
  payload?: string;
  type?: string;
  message?: string;
  result?: boolean;
}

const openDialogs = new Map<number, RecorderParams>();

function onDebuggerEvent(tabId: number, method: string, params: RecorderParams): void {
  const [recording, tab] = [recordingOf(tabId), attached(tabId)];
  if (!recording || !tab) return;
  const frame = params.context?.auxData;
  if (method === "Runtime.executionContextCreated" && frame?.isDefault && frame.frameId) {
    recording.greet(tab, frame.frameId);
  } else if (method === "Runtime.bindingCalled" && params.name === RECORD_BINDING) {
    const { step, aside }: { step: RecordedStep; aside: Aside } = JSON.parse(params.payload ?? "");
    learnSecrets(recording.session, aside.secrets);
    recording.add(tabId, step);
  } else if (method === "Page.javascriptDialogOpening") {
    openDialogs.set(tabId, params);
  } else if (method === "Page.javascriptDialogClosed") {
    const { type = "alert", message } = openDialogs.get(tabId) ?? {};
    openDialogs.delete(tabId);
    // Nothing says whether the answer to a prompt is a secret.
    const answer = type === "prompt" && params.result ? { value: MASK, redacted: true } : {};
    if (type !== "alert") recording.add(tabId, { op: "dialog", message, accepted: params.result, ...answer });
  }
}

/** Why the person, not the page, went to an address. */
function causeOf({ transitionType, transitionQualifiers }: Transition): string | undefined {
  if (transitionQualifiers.includes("forward_back")) return "history";
  if (transitionQualifiers.includes("client_redirect")) return undefined;
  if (transitionType === "reload") return "reload";
  return /typed|auto_bookmark|generated|keyword/.test(transitionType) ? "typed" : undefined;
}

type Transition = chrome.webNavigation.WebNavigationTransitionCallbackDetails;

export function watchRecordings(): void {
  debuggerEvents.subscribe((tabId, method, params) => onDebuggerEvent(tabId, method, params as RecorderParams));
  const onArrival = (details: Transition): void => {
    const { tabId, frameId, url } = details;
    const cause = frameId === 0 && /^https?:/.test(url) && causeOf(details);
    if (cause) recordingOf(tabId)?.add(tabId, { op: "navigate", to: url, cause }, url);
  };
  chrome.webNavigation.onCommitted.addListener(onArrival);
  // Within one document, the type is still that of the navigation that loaded it.
  const onStep = (details: Transition): void => {
    if (causeOf(details) === "history") onArrival(details);
  };
  chrome.webNavigation.onHistoryStateUpdated.addListener(onStep);
  chrome.webNavigation.onReferenceFragmentUpdated.addListener(onStep);
  chrome.tabs.onRemoved.addListener((tabId) => {
    for (const recording of recordings.values()) if (recording.noticeTabId === tabId) void recording.finish();
  });
  claims.changed.subscribe(() => {
    for (const recording of recordings.values()) if (!claims.get(recording.session.id)) void recording.end();
  });
}
