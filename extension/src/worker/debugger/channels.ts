// A network rule stops a new connection, and not one that is open. These are found in the page's heap, and closed.

import type { Confinement } from "../../protocol.gen";
import { within } from "../../time";
import { ignore } from "../refusal";
import { hostOf, isUnder } from "../rules/match";
import type { Attachment } from "./attachment";
import type { Evaluated, Remote } from "./context";
import { inPage } from "./without-debugger";
import { isGone } from "./world";

type Send = <Result>(method: string, params: object) => Promise<Result>;

const WORKER_WAIT_MS = 3000;
/** In so many frames of sites that may only be read, a tab's sockets are closed. Each takes three searches of the heap. */
//bsk:limit page
const MAX_FRAMES = 100;
const GROUP = "bsk channels";
const STUCK_WORKER = { channel: "a worker whose sockets cannot be closed" };

/** A page may have put a wrapper in the place of WebSocket, but not of EventTarget. */
const PROTOTYPES = ["EventTarget", "WebTransport", "WebSocketStream"];

/** Runs in the page, on a list of objects. */
const CLOSE = `function () {
  const found = { closed: 0 };
  for (const object of this) {
    try {
      const kind = Object.prototype.toString.call(object).slice(8, -1);
      if (kind === "RTCDataChannel" && object.readyState !== "closed") found.channel = true;
      if (kind === "WebSocket" ? object.readyState < 2 : /^(WebTransport|WebSocketStream)$/.test(kind)) {
        object.close();
        found.closed++;
      }
    } catch {} // a prototype, or a window of another origin
  }
  return found;
}`;

export function combined(results: Confinement[]): Confinement {
  const closed = results.reduce((total, one) => total + (one.closed ?? 0), 0);
  return { closed, channel: results.find(({ channel }) => channel)?.channel };
}

async function closeIn(send: Send, uniqueContextId?: string): Promise<Confinement> {
  const closeAll = async (name: string): Promise<Confinement> => {
    const expression = `globalThis.${name}?.prototype`;
    const { result } = await send<Evaluated>("Runtime.evaluate", { expression, uniqueContextId, objectGroup: GROUP });
    if (!result.objectId) return {};
    const query = { prototypeObjectId: result.objectId, objectGroup: GROUP };
    const { objects } = await send<{ objects: Remote }>("Runtime.queryObjects", query);
    const call = { objectId: objects.objectId, functionDeclaration: CLOSE, returnByValue: true };
    const { value } = (await send<Evaluated>("Runtime.callFunctionOn", call)).result;
    const { closed, channel } = (value ?? {}) as Confinement;
    // The page can have changed what the function calls, so none of its words are passed on.
    return {
      closed: Number(closed) || 0,
      channel: channel || !value ? "a channel that stays open, such as WebRTC" : undefined,
    };
  };
  try {
    return combined(await Promise.all(PROTOTYPES.map(closeAll)));
  } catch (error) {
    if (isGone(error)) return {};
    throw error;
  }
}

/** Closes the sockets of a tab's documents of some origins, and of their dedicated workers. */
export async function closeInPages(tab: Attachment, chosen: (origin: string) => boolean): Promise<Confinement> {
  const sender =
    (sessionId?: string): Send =>
    (method, params) =>
      tab.send(method, params, sessionId);
  const pages = tab.worlds.pages().filter(({ announced }) => chosen(announced.origin));
  if (pages.length > MAX_FRAMES) return { channel: `over ${MAX_FRAMES} frames, too many to search for open sockets` };
  const workers = [...tab.workers].filter(([, url]) => chosen(URL.parse(url)?.origin ?? "")).map(([id]) => id);
  const results = await Promise.all([
    ...pages.map(({ sessionId, announced }) => closeIn(sender(sessionId), announced.uniqueId)),
    ...workers.map(async (id) => (await within(WORKER_WAIT_MS, closeIn(sender(id)))) ?? STUCK_WORKER),
  ]);
  for (const sessionId of new Set([...pages.map((page) => page.sessionId), ...workers]))
    void tab.send("Runtime.releaseObjectGroup", { objectGroup: GROUP }, sessionId).catch(ignore);
  return combined(results);
}

/** The targets of the shared workers and running service workers that network rules would take for those of some origins. */
export async function sharedWorkersOf(origins: string[]): Promise<chrome.debugger.TargetInfo[]> {
  const targets = await chrome.debugger.getTargets();
  const isTheirs = (url: string): boolean => origins.some((origin) => isUnder(hostOf(url), hostOf(origin)));
  return targets.filter(({ type, url }) => type === "worker" && isTheirs(url));
}

export async function closeInSharedWorker({ id: targetId }: chrome.debugger.TargetInfo): Promise<Confinement> {
  const send: Send = (method, params) => chrome.debugger.sendCommand({ targetId }, method, params as never) as never;
  const closing = chrome.debugger.attach({ targetId }, "1.3").then(() => closeIn(send));
  const result = await within(WORKER_WAIT_MS, closing);
  await chrome.debugger.detach({ targetId }).catch(ignore);
  return result ?? ((await chrome.debugger.getTargets()).some(({ id }) => id === targetId) ? STUCK_WORKER : {});
}

/** Runs in the page. A service worker that is not running wakes when the page sends it a message. */
async function isRegistered(origins: string[]): Promise<boolean> {
  if (!origins.includes(location.origin)) return false;
  return ((await navigator.serviceWorker?.getRegistrations().catch(() => []))?.length ?? 0) > 0;
}

/** True, too, if the page does not say. */
export async function hasServiceWorker({ tabId, dialog }: Attachment, origins: string[]): Promise<boolean> {
  const answers = dialog ? [] : await inPage({ tabId, allFrames: true }, isRegistered, origins);
  return answers.length === 0 || answers.includes(true);
}
