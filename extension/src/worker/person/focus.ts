// Keeps the keyboard with the person.
//
// A mouse press in a window's active tab raises and focuses that window; in an inactive tab it does
// not. So our front page is the Agent Window's active tab whenever the person is elsewhere.

import { HEADLESS } from "../../headless";
import type { HandQuery } from "../../ui/state";
import { ignore } from "../refusal";
import type { Session, Sessions } from "../session/sessions";

const NONE = chrome.windows.WINDOW_ID_NONE;
/** A popup may take the focus just before we hear of it. */
const POPUP_MS = 500;
const RECHECKS_MS = [150, 600, 2000];
const RISE_MS = 3000;

/** Sessions whose tab the person has asked to see, until the window manager has given their window the focus. */
const rising = new Set<Session>();

async function focusedWindow(): Promise<number> {
  const window = await chrome.windows.getLastFocused().catch(ignore);
  return window?.focused ? (window.id ?? NONE) : NONE;
}

/** A headless browser calls every window focused that has ever been, as after a popup. */
export async function isPersonIn(windowId: number): Promise<boolean> {
  return !HEADLESS && (await chrome.windows.get(windowId).catch(ignore))?.focused === true;
}

function activate(tabId: number): Promise<unknown> {
  return chrome.tabs.update(tabId, { active: true }).catch(ignore);
}

async function isWatched(session: Session): Promise<boolean> {
  return (await focusedWindow()) === session.windowId && session.tabs[session.currentTabId] !== undefined;
}

/**
 * Shows the person the current tab while they are in the Agent Window, and the front page otherwise.
 * The front page stays if they are on it, so that no agent can take Stop from under their pointer.
 */
export async function showFittingTab(session: Session): Promise<void> {
  if (rising.has(session)) return void (await activate(session.currentTabId));
  if (!(await isWatched(session))) return void (await activate(session.frontTabId));
  if (!(await chrome.tabs.get(session.frontTabId).catch(ignore))?.active) await activate(session.currentTabId);
}

/** Shows the real tab to a person who has come to the Agent Window, unless they came for the front page. */
async function followFocus(session: Session): Promise<void> {
  const watched = await isWatched(session);
  if (rising.has(session)) return void (watched && rising.delete(session));
  if (!watched) return void (await activate(session.frontTabId));
  const query: HandQuery = { kind: "handOnPage" };
  const inUse = await chrome.tabs.sendMessage(session.frontTabId, query).catch(ignore);
  if (!inUse && (await isWatched(session))) await activate(session.currentTabId);
}

/** Shows the person a session's current tab, at their wish. */
export async function bringUp(session: Session): Promise<void> {
  if (!(await isWatched(session))) {
    rising.add(session);
    setTimeout(() => rising.delete(session) && showFittingTab(session), RISE_MS);
  }
  await chrome.windows.update(session.windowId, { focused: true });
  await activate(session.currentTabId);
}

export class Focus {
  /** The recent changes of focus, oldest first. */
  private history: { windowId: number; at: number }[] = [];

  constructor(private readonly sessions: Sessions) {
    void focusedWindow().then((windowId) => this.history.unshift({ windowId, at: 0 }));
    chrome.tabs.onActivated.addListener((info) => this.onActivated(info));
    chrome.windows.onFocusChanged.addListener((windowId) => this.onFocusChanged(windowId));
  }

  /** Undoes the focus that a tab or popup took when a session's action opened it. */
  async handBack(session: Session, tabId: number): Promise<void> {
    const before = this.history.findLast(({ at }) => at < Date.now() - POPUP_MS)?.windowId ?? NONE;
    const tab = await chrome.tabs.get(tabId).catch(ignore);
    if (!tab || before === session.windowId) return;
    // Where the person was in another program, all we can do is step back.
    const step =
      before === NONE
        ? chrome.windows.update(tab.windowId, { focused: false })
        : chrome.windows.update(before, { focused: true });
    await step.catch(ignore);
    await activate(session.frontTabId);
  }

  private async noteFocus(windowId: number): Promise<void> {
    const previous = this.history.at(-1);
    if (previous?.at && previous.windowId === windowId) return;
    this.history = [...this.history.slice(-20), { windowId, at: Date.now() }];
    await this.sessions.loaded;
    // A worker that has just woken does not know which window had the focus before.
    const concerned = this.sessions
      .all()
      .filter((s) => !previous?.at || [windowId, previous.windowId].includes(s.windowId));
    await Promise.all(concerned.map(followFocus));
  }

  private async onFocusChanged(windowId: number): Promise<void> {
    if (windowId !== NONE) return this.noteFocus(windowId);
    // Chrome also says that no window has the focus when it only moves within one, so ask: at once,
    // and again for a window that was slow to know. None says so after the toolbar popup has closed.
    await this.noteFocus(await focusedWindow());
    for (const delay of RECHECKS_MS) setTimeout(async () => this.noteFocus(await focusedWindow()), delay);
  }

  /** The browser also brings tabs to the front by itself, as when their neighbour closes. */
  private async onActivated({ tabId, windowId }: chrome.tabs.OnActivatedInfo): Promise<void> {
    await this.sessions.loaded;
    const session = this.sessions.inWindow(windowId);
    if (session?.claims(tabId) && (await focusedWindow()) !== windowId) await showFittingTab(session);
  }
}
