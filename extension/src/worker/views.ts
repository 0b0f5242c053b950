// Keeps the extension's own pages up to date, and takes what the person does on them.

import type { Control, Picture, SessionView, State, Wish } from "../ui/state";
import { attached } from "./attachment";
import { attentionChanged } from "./attention";
import { claims, type Session } from "./claims";
import { hold, resume } from "./control";
import { links } from "./links";
import { pair, pairedViews, unpair } from "./pairing";
import { openPrompts, promptView, replyTo, showPrompt } from "./prompts";
import { ignore } from "./refusal";
import { changeSettings, settings } from "./settings";
import { endSession } from "./tabs";

const MAX_LABEL = 60;
/** Changes come in bursts, and must not compete with the agent's work. */
const REFRESH_MS = 250;
const REFRESH_MS_PER_PAGE = 50;
const CAPTURE_WAIT_MS = 3000;

/** Names the page that a tab shows now. */
async function pageIn(tabId: number): Promise<string> {
  const frame = await chrome.webNavigation.getFrame({ tabId, frameId: 0 }).catch(ignore);
  return `${tabId} ${frame?.documentId} ${frame?.url}`;
}

async function viewOf(session: Session): Promise<SessionView> {
  const { id, principal, name, activity } = session;
  const tab = await chrome.tabs.get(session.currentTabId).catch(ignore);
  const loans = Object.keys(session.loans)
    .map(Number)
    .filter((tabId) => session.tabs[tabId] === "borrowed");
  const borrowed = await Promise.all(
    loans.map(async (tabId) => (await chrome.tabs.get(tabId).catch(ignore))?.title ?? ""),
  );
  return {
    id,
    principal,
    name,
    activity,
    held: session.held,
    borrowed,
    site: URL.parse(tab?.url ?? "")?.host ?? "",
    title: tab?.title ?? "",
    page: await pageIn(session.currentTabId),
  };
}

async function currentState(): Promise<State> {
  await claims.loaded;
  const { instanceId, label, confirmBorrow, allowHelp } = await settings;
  const sessions = await Promise.all(claims.all().map(viewOf));
  return {
    link: links.status,
    paired: await pairedViews(),
    instanceId,
    preferences: { confirmBorrow, allowHelp },
    label: label || (links.local.profile ?? ""),
    sessions,
    prompts: openPrompts(),
  };
}

/** Takes a picture without making the tab busy, which is for the agent's work alone. */
async function capture(tabId: number): Promise<string | undefined> {
  const send = (method: string, params = {}) => chrome.debugger.sendCommand({ tabId }, method, params).catch(ignore);
  if (!attached(tabId)) await chrome.debugger.attach({ tabId }, "1.3").catch(ignore);
  // An inactive tab draws only for a screencast. A busy one has its own.
  if (!attached(tabId)?.isBusy) void send("Page.startScreencast", { format: "jpeg", maxWidth: 1, maxHeight: 1 });
  // The browser never answers a capture whose frame does not come.
  const late = new Promise((resolve) => setTimeout(resolve, CAPTURE_WAIT_MS));
  const shot = await Promise.race([send("Page.captureScreenshot", { format: "jpeg", quality: 50 }), late]);
  if (!attached(tabId)) await chrome.debugger.detach({ tabId }).catch(ignore);
  else if (!attached(tabId)?.isBusy) void send("Page.stopScreencast");
  return (shot as { data: string } | undefined)?.data;
}

async function picture(session: Session | undefined, shown: string | undefined): Promise<Picture | undefined> {
  if (!session) return undefined;
  const tabId = session.currentTabId;
  const page = await pageIn(tabId);
  const tab = attached(tabId);
  // The debugger, and with it Chrome's bar, returns to a tab only for a missing picture, and not against the person's wish.
  if (tab ? tab.dialog : page === shown || session.held) return undefined;
  const data = await capture(tabId);
  return data && page === (await pageIn(tabId)) ? { page, source: `data:image/jpeg;base64,${data}` } : undefined;
}

async function control(session: Session | undefined, wish: Control): Promise<void> {
  if (!session) return;
  if (wish === "resume") return resume(session);
  if (wish === "end") return endSession(session, "the person ended it");
  await hold(session, wish);
  if (wish === "takeover") await grant({ kind: "show", session: session.id });
}

async function grant(wish: Wish): Promise<unknown> {
  switch (wish.kind) {
    case "rename": {
      const label = wish.label.trim().slice(0, MAX_LABEL);
      await changeSettings({ label });
      links.broadcast("label.changed", { label: label || (links.local.profile ?? "") });
      return links.changed.publish();
    }
    case "show": {
      const session = claims.get(wish.session);
      if (!session) return undefined;
      await chrome.windows.update(session.windowId, { focused: true });
      return chrome.tabs.update(session.currentTabId, { active: true }).then(ignore, ignore);
    }
    case "control":
      return control(claims.get(wish.session), wish.control);
    case "prefer":
      await changeSettings(wish.preferences);
      return links.changed.publish();
    case "question":
      return promptView(wish.id);
    case "reply":
      return replyTo(wish.id, wish.reply);
    case "showPrompt":
      return showPrompt(wish.id);
    case "pair":
      return pair(wish.link);
    case "unpair":
      return unpair(wish.id);
    case "picture":
      return picture(claims.get(wish.session), wish.shown);
  }
}

/** The page script can send messages too, from a web page's process. */
function isOurPage(sender: chrome.runtime.MessageSender | undefined): boolean {
  return sender?.origin === location.origin;
}

/** The open pages, each with the text of what it was last told. A port's name is the one session that it shows. */
const followers = new Map<chrome.runtime.Port, string>();
let timer: ReturnType<typeof setTimeout> | undefined;

async function tell(ports: chrome.runtime.Port[]): Promise<void> {
  const whole = await currentState();
  for (const port of ports) {
    const state = port.name ? { ...whole, sessions: whole.sessions.filter(({ id }) => id === port.name) } : whole;
    const text = JSON.stringify(state);
    if (!followers.has(port) || followers.get(port) === text) continue;
    followers.set(port, text);
    port.postMessage(state);
  }
}

function tellAllSoon(): void {
  if (timer !== undefined || followers.size === 0) return;
  const tellAll = (): void => {
    timer = undefined;
    void tell([...followers.keys()]);
  };
  timer = setTimeout(tellAll, Math.max(REFRESH_MS, followers.size * REFRESH_MS_PER_PAGE));
}

function follow(port: chrome.runtime.Port): void {
  followers.set(port, "");
  port.onDisconnect.addListener(() => followers.delete(port));
  void tell([port]);
}

export function serveViews(): void {
  for (const topic of [claims.changed, claims.acted, links.changed, attentionChanged]) topic.subscribe(tellAllSoon);
  chrome.tabs.onUpdated.addListener(tellAllSoon);
  chrome.runtime.onConnect.addListener((port) => (isOurPage(port.sender) ? follow(port) : port.disconnect()));
  chrome.runtime.onMessage.addListener((wish: Wish, sender, respond) => {
    if (!isOurPage(sender)) return false;
    grant(wish).then(respond, () => respond(undefined));
    return true;
  });
}
