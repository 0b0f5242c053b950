// A session's Agent Window and its tabs.

import { HEADLESS } from "../../headless";
import type * as protocol from "../../protocol.gen";
import type { Attachments } from "../debugger/attachments";
import { clearSecrets } from "../debugger/without-debugger";
import { checkAccess, isWebPage, kindOf, knownTab, restrictedUrl } from "../guard/access";
import { remotePrincipal } from "../guard/remote-rules";
import { type Focus, showFittingTab } from "../person/focus";
import { keepOpen } from "../person/welcome";
import { openUnfocused } from "../person/windows";
import { ignore, noSuchTab, Refused } from "../refusal";
import { LOCAL_LINK, type Settings } from "../settings";
import type { Loans } from "./loans";
import type { Recorder } from "./recorder";
import type { Session, Sessions } from "./sessions";

function isDisposable(kind: protocol.TabKind | undefined): boolean {
  return kind === "own" || kind === "opened";
}

function describe(tab: chrome.tabs.Tab, kind: protocol.TabKind): protocol.Tab {
  const { id = 0, windowId, title = "", active } = tab;
  return { tabId: id, windowId, kind, title, url: tab.url || (tab.pendingUrl ?? ""), active };
}

export async function listTabs(session: Session): Promise<protocol.Tab[]> {
  return (await chrome.tabs.query({})).flatMap((tab) => {
    const kind = kindOf(session, tab);
    return kind ? [describe(tab, kind)] : [];
  });
}

export async function createTab(session: Session, { index }: protocol.NewTab): Promise<protocol.Tab> {
  // Created active, a tab would focus its window. The front page is not counted in the index.
  const position = index === undefined ? undefined : index + 1;
  const { windowId } = session;
  const tab = await chrome.tabs.create({ windowId, url: "about:blank", active: false, index: position });
  const tabId = tab.id ?? 0;
  session.tabs[tabId] = "own";
  await Promise.all([session.save(), chrome.tabs.update(tabId, { autoDiscardable: false })]);
  return describe(tab, "own");
}

export async function selectTab(session: Session, tabId: number): Promise<void> {
  await checkAccess(session, tabId, "act");
  session.currentTabId = tabId;
  await Promise.all([session.save(), showFittingTab(session)]);
}

export async function resizeWindow(session: Session, size: protocol.Size): Promise<protocol.Size> {
  const { width, height } = await chrome.windows.update(session.windowId, { width: size.width, height: size.height });
  return { width, height };
}

export class Tabs {
  constructor(
    private readonly sessions: Sessions,
    private readonly attachments: Attachments,
    private readonly loans: Loans,
    private readonly recorder: Recorder,
    private readonly focus: Focus,
    private readonly settings: Settings,
  ) {
    chrome.webNavigation.onCreatedNavigationTarget.addListener((e) => this.onOpened(e.sourceTabId, e.tabId, e.url));
    chrome.tabs.onRemoved.addListener((tabId, info) => this.onClosed(tabId, info));
    chrome.windows.onRemoved.addListener((windowId) => this.onWindowClosed(windowId));
  }

  async openSession(link: string, id: string, request: protocol.OpenSession): Promise<protocol.OpenedSession> {
    if (this.sessions.get(id)) throw new Refused("invalid_params", "session_exists", `session ${id} is already open`);
    const { focus: focused = false, width, height } = request;
    await keepOpen();
    const url = `front.html?session=${encodeURIComponent(id)}`;
    const window = await (focused
      ? chrome.windows.create({ url, width, height })
      : openUnfocused({ url, width, height }));
    const [windowId, frontTabId] = [window?.id, window?.tabs?.[0]?.id];
    if (windowId === undefined || frontTabId === undefined) throw new Error("the browser opened no window");
    const caller = request.principal;
    const principal = link === LOCAL_LINK ? caller : remotePrincipal(link, caller);
    const { name, harness } = request;
    const session = await this.sessions.add({ id, link, principal, caller, name, harness, windowId, frontTabId });
    await chrome.tabs.update(frontTabId, { autoDiscardable: false });
    const { tabId } = await createTab(session, {});
    if (focused) await chrome.tabs.update(tabId, { active: true });
    await selectTab(session, tabId);
    const { confirmBorrow, allowHelp } = await this.settings.value;
    return { windowId, tabId, preferences: { confirmBorrow: confirmBorrow || link !== LOCAL_LINK, allowHelp } };
  }

  /** Returns the borrowed tabs, then closes only what the session made or opened. Any other tab stays, and so then does the window. */
  async closeSession(session: Session, { leaked }: protocol.Closing = {}): Promise<protocol.Closed> {
    if (leaked) await clearSecrets(session);
    const closed = await this.loans.returnAll(session);
    if (closed.failures.length > 0) return closed;
    // The person is working in the tabs of a session that they took over.
    const closes = (id: number): boolean => isDisposable(session.tabs[id]) && !session.takenOver;
    const release = (id: number) => (closes(id) ? this.removeTab(id) : this.attachments.detach(id, "released"));
    await Promise.all(session.tabIds.map(release));
    await this.sessions.remove(session);
    await chrome.tabs.remove(session.frontTabId).catch(ignore);
    return closed;
  }

  /** Closes a tab without letting its page ask the person to stay. */
  private async removeTab(tabId: number): Promise<void> {
    await this.attachments.use(tabId, (tab) => tab.prepareToClose()).catch(ignore);
    await chrome.tabs.remove(tabId).catch(ignore);
  }

  async disownTab(session: Session, tabId: number): Promise<void> {
    if (session.tabs[tabId] !== "own") throw noSuchTab(tabId);
    await this.attachments.detach(tabId, "released");
    session.tabs[tabId] = "opened";
    await session.save();
  }

  async closeTab(session: Session, tabId: number): Promise<void> {
    if (isDisposable(session.tabs[tabId])) return this.removeTab(tabId);
    await knownTab(session, tabId);
    const hint = "a session closes only tabs that it made or opened";
    throw new Refused("permission_denied", "agent_window_scope", `tab ${tabId} is the person's`, hint);
  }

  async openUserTabs({ urls }: protocol.Pages, profile: string | undefined): Promise<void> {
    if (profile === undefined || !urls.every(isWebPage)) throw restrictedUrl();
    const all = await chrome.tabs.query({ windowType: "normal" });
    const own = all.filter((tab) => !this.sessions.inWindow(tab.windowId));
    const [first] = own;
    if (!first) return void (await chrome.windows.create(urls.length > 0 ? { url: urls } : {}));
    // It may be one that the person has never seen.
    if (!HEADLESS) await chrome.windows.update(first.windowId, { focused: true });
    if (urls.length === 0) return;
    for (const url of urls) await chrome.tabs.create({ windowId: first.windowId, url });
    // The browser started with a blank tab, for want of anything else.
    if (own.length === 1 && ["about:blank", "chrome://newtab/"].includes(first.url || (first.pendingUrl ?? "")))
      await chrome.tabs.remove(first.id ?? 0);
  }

  private async onOpened(openerId: number, tabId: number, url: string): Promise<void> {
    await this.sessions.loaded;
    const session = this.sessions.holding(openerId);
    if (!session) return;
    const recorded = this.recorder.followTab(openerId, tabId);
    const byAction = !recorded && session.claims(openerId) && this.attachments.get(openerId)?.busy === true;
    const kind = recorded ? "own" : byAction ? "opened" : "stray";
    session.tabs[tabId] = kind;
    session.emit("tab.opened", { tabId, openerId, kind, url });
    await Promise.all([session.save(), byAction && this.focus.handBack(session, tabId)]);
  }

  private async onClosed(tabId: number, { isWindowClosing }: { isWindowClosing: boolean }): Promise<void> {
    await this.sessions.loaded;
    const session = this.sessions.holding(tabId);
    if (!session) return;
    const origin = session.loans[tabId];
    if (isWindowClosing && origin?.moved && session.tabs[tabId] === "borrowed") void this.loans.reopen(session, origin);
    delete session.tabs[tabId];
    delete session.loans[tabId];
    session.emit("tab.closed", { tabId });
    await session.save();
  }

  private async onWindowClosed(windowId: number): Promise<void> {
    await this.sessions.loaded;
    const session = this.sessions.inWindow(windowId);
    if (session) await this.endSession(session, "the person closed its Agent Window, or the browser");
  }

  /** Ends a session for the person. */
  async endSession(session: Session, reason: string): Promise<void> {
    await this.loans.returnAll(session);
    session.emit("session.ended", { reason });
    await this.closeSession(session);
  }
}
