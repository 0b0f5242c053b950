// What a session does inside a tab. Each request passes the allowlist, then the guard.

import type {
  Attached,
  Commands,
  FrameOwner,
  LinkToOpen,
  PageCall,
  PageCalls,
  PageResult,
  Script,
  TabRef,
} from "../protocol.gen";
import { vetCommand, vetFunction } from "./allowlist";
import { type Attachment, inTab } from "./attachment";
import type { Session } from "./claims";
import { flushConsole } from "./console";
import { frameTexts, whileCovered } from "./covers";
import { bypassWorkers, callDiscreetly, enterDocument, runScript, sendDiscreetly } from "./discretion";
import { dispatch, type Send } from "./dispatches";
import { type Need, permit } from "./guard";
import type { Job } from "./refusal";
import { unmaskLink } from "./secrets";
import { expectingPopups, mayOpenPopup, rulesInForce } from "./site-rules";

async function guarded<Result>(
  session: Session,
  tabId: number,
  needs: Need[],
  work: (tab: Attachment) => Promise<Result>,
): Promise<Result> {
  await permit(session, tabId, needs.includes("act") ? "act" : "read");
  await rulesInForce();
  return inTab(tabId, (tab) => {
    bypassWorkers(session, tab);
    return work(tab);
  });
}

/** Stops waiting for a page that may never answer, so that its tab can come to rest. */
function unlessAborted<Result>(work: Promise<Result>, signal: AbortSignal): Promise<Result> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason);
    signal.addEventListener("abort", abort);
    // While it has a listener, the signal lives as long as its session, and the result with it.
    void work.then(resolve, reject).then(() => signal.removeEventListener("abort", abort));
  });
}

export function attachTab(session: Session, tabId: number): Promise<Attached> {
  return guarded(session, tabId, ["read"], async ({ frameId, url, dialog }) => ({ frameId, url, dialog }));
}

export function sendCommands(session: Session, request: Commands, job: Job): Promise<unknown[]> {
  const { tabId, commands, document, cover = [] } = request;
  const { signal } = job;
  return guarded(session, tabId, commands.map(vetCommand), (tab) => {
    const sendAll = async (send: Send): Promise<unknown[]> => {
      // A session may always leave a site that it is kept off.
      if (document) await (leaves ? tab.worlds.of(document) : enterDocument(session, tab, document));
      return send(() => {
        if (document) tab.worlds.current(document);
        const results = commands.map((command) => {
          const { method } = command;
          if (method.startsWith("Emulation.")) tab.emulating = method !== "Emulation.clearDeviceMetricsOverride";
          return sendDiscreetly(session, tab, command);
        });
        return Promise.all(results);
      });
    };
    const leaves = commands.every(({ method }) => /^Page\.(navigate|reload|handleJavaScriptDialog)/.test(method));
    const run = (): Promise<unknown[]> =>
      expectingPopups(session, commands.some(mayOpenPopup), () =>
        unlessAborted(dispatch(session, { ...request, leaves }, job, sendAll), signal),
      );
    const print = commands.some(({ method }) => method === "Page.printToPDF");
    if (!print && !commands.some(({ method }) => method === "Page.captureScreenshot")) return run();
    return unlessAborted(whileCovered(session, tab, { texts: cover, print }, run), signal);
  });
}

export function evaluate(session: Session, script: Script, job: Job): Promise<unknown> {
  const { tabId, operation, document, expression, awaitPromise, returnByValue } = script;
  return guarded(session, tabId, ["act"], (tab) => {
    const run = (send: Send): Promise<unknown> =>
      runScript(session, tab, document, { expression, awaitPromise, returnByValue }, send);
    // A script needs no input to open a popup where the person has allowed those.
    return expectingPopups(session, true, () =>
      unlessAborted(dispatch(session, { tabId, operation }, job, run), job.signal),
    );
  });
}

export function openLink(session: Session, { tabId, operation, link }: LinkToOpen, job: Job): Promise<unknown> {
  const url = unmaskLink(session, link.url);
  const navigation = { method: "Page.navigate", params: { url, referrer: link.referrer, transitionType: "link" } };
  return guarded(session, tabId, [vetCommand(navigation)], async (tab) => {
    // A navigation that we start carries strict same-site cookies. One from a blank page's script
    // does not, and neither should a link from another site.
    const start = (): Promise<unknown> =>
      link.sameOrigin
        ? tab.send(navigation.method, navigation.params)
        : tab.send("Runtime.evaluate", { expression: `location.replace(${JSON.stringify(url)})` });
    await unlessAborted(
      dispatch(session, { tabId, operation, leaves: true }, job, (send) => send(start)),
      job.signal,
    );
    return {};
  });
}

export function readTexts(session: Session, { tabId }: TabRef, signal: AbortSignal): Promise<string[]> {
  return guarded(session, tabId, ["read"], (tab) => unlessAborted(frameTexts(session, tab), signal));
}

export function flushEvents(session: Session, { tabId }: TabRef): Promise<void> {
  return guarded(session, tabId, ["read"], flushConsole);
}

export function callPage(session: Session, request: PageCalls, job: Job): Promise<PageResult[]> {
  const { tabId, calls, document } = request;
  const needs = calls.map((call) => vetFunction(call.function));
  return guarded(session, tabId, needs, (tab) => {
    const callAll = async (send: Send): Promise<PageResult[]> => {
      const results: PageResult[] = [];
      for (const batch of batches(calls)) {
        const more = batch.at(-1) !== calls.at(-1);
        results.push(...(await callDiscreetly(session, tab, batch, (input) => send(input, more), document)));
      }
      return results;
    };
    return unlessAborted(dispatch(session, request, job, callAll), job.signal);
  });
}

/** Calls that follow each other in one frame go there together. A capture ends a batch. */
function batches(calls: PageCall[]): PageCall[][] {
  const all: PageCall[][] = [];
  for (const call of calls) {
    const batch = all.at(-1);
    const last = batch?.at(-1);
    if (last && last.frameId === call.frameId && last.function !== "capture" && !call.backendNodeId) batch?.push(call);
    else all.push([call]);
  }
  return all;
}

export function frameOf(
  session: Session,
  { tabId, frameId, ...owner }: FrameOwner,
  signal: AbortSignal,
): Promise<string> {
  return guarded(session, tabId, ["read"], (tab) =>
    unlessAborted(
      tab.worlds.enter(frameId).then((world) => world.frameOf(owner)),
      signal,
    ),
  );
}
