// Keeps the keyboard with the person.
//
// A mouse press in a window's active tab raises and focuses that window; in an inactive tab it does
// not. So our front page is the Agent Window's active tab whenever the person is elsewhere.

import { ignore } from "../refusal";
import type { Session, Sessions } from "../session/sessions";

const NONE = chrome.windows.WINDOW_ID_NONE;
/** A popup may take the focus just before we hear of it. */
const POPUP_MS = 500;
const RECHECK_MS = 150;

async function focusedWindow(): Promise<number> {
  const window = await chrome.windows.getLastFocused().catch(ignore);
  return window?.focused ? (window.id ?? NONE) : NONE;
}

/** Shows the person the real tab while they are in the Agent Window, and the front page otherwise. */
export async function showFittingTab(session: Session): Promise<void> {
  const watching = (await focusedWindow()) === session.windowId && session.tabs[session.currentTabId] !== undefined;
  await chrome.tabs.update(watching ? session.currentTabId : session.frontTabId, { active: true }).catch(ignore);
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
    await chrome.tabs.update(session.frontTabId, { active: true }).catch(ignore);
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
    await Promise.all(concerned.map(showFittingTab));
  }

  private async onFocusChanged(windowId: number): Promise<void> {
    if (windowId !== NONE) return this.noteFocus(windowId);
    // Chrome also says that no window has the focus when it only moves within one, so ask: at once,
    // and again for a window that was slow to know.
    await this.noteFocus(await focusedWindow());
    setTimeout(async () => this.noteFocus(await focusedWindow()), RECHECK_MS);
  }

  /** The browser also brings tabs to the front by itself, as when their neighbour closes. */
  private async onActivated({ tabId, windowId }: chrome.tabs.OnActivatedInfo): Promise<void> {
    await this.sessions.loaded;
    const session = this.sessions.inWindow(windowId);
    if (session?.claims(tabId) && (await focusedWindow()) !== windowId) await showFittingTab(session);
  }
}
