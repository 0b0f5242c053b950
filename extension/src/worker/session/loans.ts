// Borrowing the person's tabs, and putting them back.

import type { BorrowRequest, Closed, Loan, Returned } from "../../protocol.gen";
import type { Attachments } from "../debugger/attachments";
import { isWebPage, knownTab, restrictedUrl } from "../guard/access";
import { showFittingTab } from "../person/focus";
import type { Prompts } from "../person/prompts";
import { openUnfocused } from "../person/windows";
import { ignore, messageOf, noSuchTab, Refused } from "../refusal";
import type { Settings } from "../settings";
import { closedTabsOf, openAnew, revive } from "./closed-tabs";
import type { Origin, Session, Sessions } from "./sessions";

const NO_GROUP = -1;
/** How long a late yes waits for the agent to borrow again. */
const OFFER_MS = 10 * 60_000;

async function borrowable(session: Session, tabId: number): Promise<chrome.tabs.Tab> {
  const tab = await knownTab(session, tabId);
  if (!isWebPage(tab.url ?? "") || !isWebPage(tab.pendingUrl ?? "")) throw restrictedUrl();
  return tab;
}

function siteOf(tab: chrome.tabs.Tab): string {
  return URL.parse(tab.url ?? "")?.host ?? "";
}

async function originOf(session: Session, tab: chrome.tabs.Tab): Promise<Origin> {
  const { windowId, index, pinned, groupId, autoDiscardable, url = "" } = tab;
  const group = groupId === NO_GROUP ? undefined : await chrome.tabGroups.get(groupId).catch(ignore);
  // A popup's tab cannot leave its window.
  const moved = windowId !== session.windowId && (await chrome.windows.get(windowId)).type === "normal";
  const was = session.tabs[tab.id ?? 0];
  return { windowId, index, pinned, group, autoDiscardable, url, moved, was, at: Date.now() };
}

async function regroup(tabId: number, { id, title, color }: chrome.tabGroups.TabGroup): Promise<void> {
  if (await chrome.tabs.group({ tabIds: tabId, groupId: id }).catch(ignore)) return;
  // The group ended when its only tab left.
  const { windowId } = await chrome.tabs.get(tabId);
  const fresh = await chrome.tabs.group({ tabIds: tabId, createProperties: { windowId } });
  await chrome.tabGroups.update(fresh, { title, color });
}

export class Loans {
  /** Tabs that a session is asking for. */
  private readonly reserved = new Set<number>();
  /** Tabs that the person agreed to lend after the session had stopped waiting. */
  private readonly offers = new Map<number, { session: Session; site: string; until: number }>();
  private moves: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly sessions: Sessions,
    private readonly attachments: Attachments,
    private readonly prompts: Prompts,
    private readonly settings: Settings,
  ) {
    chrome.tabs.onAttached.addListener((tabId) => this.onMoved(tabId));
    chrome.tabs.onAttached.addListener((_, { newWindowId }) => this.notePositions(newWindowId));
    chrome.tabs.onDetached.addListener((_, { oldWindowId }) => this.notePositions(oldWindowId));
    chrome.tabs.onCreated.addListener(({ windowId }) => this.notePositions(windowId));
    chrome.tabs.onMoved.addListener((_, { windowId }) => this.notePositions(windowId));
    chrome.tabs.onRemoved.addListener((_, info) => info.isWindowClosing || this.notePositions(info.windowId));
    chrome.tabs.onUpdated.addListener((tabId, { url }) => url && this.onAddressChanged(tabId, url));
    void sessions.loaded.then(() => {
      // Completes the returns that an earlier worker began.
      for (const session of sessions.all())
        for (const id of session.tabIds)
          if (session.loans[id]?.returning) void this.returnTab(session, id).catch(ignore);
    });
  }

  /** Tabs move one at a time, since each move changes the others' positions. */
  private inTurn<Result>(move: () => Promise<Result>): Promise<Result> {
    const result = this.moves.then(move);
    this.moves = result.catch(ignore);
    return result;
  }

  async borrow(session: Session, request: BorrowRequest, signal: AbortSignal): Promise<Loan> {
    const { tabId } = request;
    const tab = await borrowable(session, tabId);
    if (session.claims(tabId) && !session.loans[tabId]) {
      throw new Refused("invalid_params", "borrow_conflict", `tab ${tabId} is the session's own`, "just use it");
    }
    if (this.reserved.has(tabId)) {
      throw new Refused("permission_denied", "borrow_conflict", `tab ${tabId} is already being asked for`, "try later");
    }
    this.reserved.add(tabId);
    try {
      // Pairing promised that a server reads no tab unless the person lends it.
      const asks =
        !session.claims(tabId) &&
        session.tabs[tabId] !== "opened" &&
        (session.isRemote || (await this.settings.value).confirmBorrow);
      if (asks) await this.askFor(session, tab, request, signal);
      return await this.inTurn(async () => {
        const now = await borrowable(session, tabId);
        signal.throwIfAborted();
        if (asks && siteOf(now) !== siteOf(tab)) {
          const message = `tab ${tabId} went to another site while the person was asked`;
          throw new Refused("permission_denied", "borrow_conflict", message, "see `bsk tab list`");
        }
        return { ...(await this.take(session, tabId, now)), agreed: asks ? now.url : undefined };
      });
    } finally {
      this.reserved.delete(tabId);
    }
  }

  /** Returns if the person agrees now, or has made an offer. An offer is good for one borrow. */
  private async askFor(
    session: Session,
    tab: chrome.tabs.Tab,
    request: BorrowRequest,
    signal: AbortSignal,
  ): Promise<void> {
    const { tabId, timeoutMs } = request;
    const [site, offer] = [siteOf(tab), this.offers.get(tabId)];
    if (offer?.session === session && this.offers.delete(tabId) && offer.site === site && Date.now() < offer.until)
      return;
    const detail = `The agent can read and use “${tab.title}”, signed in as you, until it returns the tab.`;
    const question = {
      title: "Lend a tab?",
      site,
      detail,
      choices: [{ id: "allow", label: "Lend the tab" }],
      timeoutMs,
    };
    await this.prompts.ask(session, question, signal, (choice) => {
      if (choice) this.offers.set(tabId, { session, site, until: Date.now() + OFFER_MS });
    });
  }

  private async take(session: Session, tabId: number, tab: chrome.tabs.Tab): Promise<Loan> {
    const origin = session.loans[tabId] ?? (await originOf(session, tab));
    if (session.ended) throw noSuchTab(tabId);
    const kind = origin.was === "opened" ? "own" : "borrowed";
    // On record before anything moves: the worker may be stopped at any line.
    session.loans[tabId] = { ...origin, returning: false };
    session.tabs[tabId] = kind;
    await session.save();
    try {
      await chrome.tabs.update(tabId, { autoDiscardable: false });
      if (origin.moved && tab.windowId !== session.windowId) {
        await chrome.tabs.move(tabId, { windowId: session.windowId, index: -1 });
      }
    } catch (error) {
      await this.putBack(session, tabId).catch(ignore);
      throw error;
    }
    session.currentTabId = tabId;
    session.report(); // even if the request has been cancelled by now
    await Promise.all([session.save(), showFittingTab(session)]);
    return { windowId: origin.windowId, index: origin.index, kind };
  }

  /** The window that a tab came from or, if that has closed, another of the person's. */
  private async windowFor(origin: Origin, incognito: boolean): Promise<number | undefined> {
    const all = await chrome.windows.getAll({ windowTypes: ["normal"] });
    const theirs = all.filter((window) => window.incognito === incognito && !this.sessions.inWindow(window.id ?? -1));
    return (theirs.find((window) => window.id === origin.windowId) ?? theirs.find((w) => w.focused) ?? theirs[0])?.id;
  }

  /** Puts a tab where it was. Every step can be repeated. */
  private async restore(tabId: number, origin: Origin): Promise<void> {
    const tab = await chrome.tabs.get(tabId);
    const windowId = await this.windowFor(origin, tab.incognito);
    const index = windowId === origin.windowId ? origin.index : -1;
    if (windowId === undefined) await openUnfocused({ tabId });
    else if (windowId !== tab.windowId) await chrome.tabs.move(tabId, { windowId, index: -1 });
    await chrome.tabs.update(tabId, { pinned: origin.pinned });
    if (origin.group) await regroup(tabId, origin.group).catch(ignore);
    // The place may be inside another group by now, which the browser refuses.
    if (index >= 0) await chrome.tabs.move(tabId, { index }).catch(ignore);
  }

  private async putBack(session: Session, tabId: number): Promise<Returned> {
    const origin = session.loans[tabId];
    const message = `the session has not borrowed tab ${tabId}`;
    if (!origin) throw new Refused("not_found", "tab_not_borrowed", message, "see `bsk tab list`");
    origin.returning = true;
    await Promise.all([session.save(), this.attachments.detach(tabId, "released")]);
    const goesBack = origin.moved && origin.was !== "opened";
    if (goesBack) await this.restore(tabId, origin);
    const returned = await this.endLoan(session, tabId, goesBack ? undefined : origin.was);
    return { ...returned, fallback: goesBack && returned.windowId !== origin.windowId };
  }

  private async endLoan(session: Session, tabId: number, kind: Origin["was"]): Promise<Returned> {
    await chrome.tabs.update(tabId, { autoDiscardable: session.loans[tabId]?.autoDiscardable ?? true });
    const tab = await chrome.tabs.get(tabId);
    delete session.loans[tabId];
    if (kind) session.tabs[tabId] = kind;
    else delete session.tabs[tabId];
    await Promise.all([session.save(), this.attachments.detach(tabId, "released")]);
    const returned = { tabId, windowId: tab.windowId, index: tab.index, kind: kind ?? "user" } as const;
    session.emit("tab.returned", returned);
    return returned;
  }

  returnTab(session: Session, tabId: number): Promise<Returned> {
    return this.inTurn(() => this.putBack(session, tabId));
  }

  /** Returns the tabs in the opposite order to their borrowing, so that each finds its position. */
  returnAll(session: Session): Promise<Closed> {
    return this.inTurn(async () => {
      const closed: Closed = { returned: [], failures: [] };
      const loans = Object.entries(session.loans).sort(([, a], [, b]) => b.at - a.at);
      for (const tabId of loans.map(([id]) => Number(id))) {
        if (session.tabs[tabId] !== "borrowed") continue;
        try {
          await this.putBack(session, tabId);
          closed.returned.push(tabId);
        } catch (error) {
          const exists = await chrome.tabs.get(tabId).catch(ignore);
          if (exists) closed.failures.push({ tabId, message: messageOf(error) });
        }
      }
      return closed;
    });
  }

  /** Brings back a borrowed tab that closed along with the Agent Window. */
  reopen(session: Session, origin: Origin): Promise<void> {
    // Read once: each tab that is restored changes the positions in the record.
    session.unstored.closedTabs ??= closedTabsOf(session);
    const { closedTabs } = session.unstored;
    return this.inTurn(async () => {
      const windowId = await this.windowFor(origin, false);
      const [shown] = windowId === undefined ? [] : await chrome.tabs.query({ windowId, active: true });
      const tabId = (await revive(await closedTabs, origin)) ?? (await openAnew(origin.url, windowId));
      await this.restore(tabId, origin);
      if (shown?.id !== undefined) await chrome.tabs.update(shown.id, { active: true });
    }).catch(ignore);
  }

  private async notePositions(windowId: number): Promise<void> {
    await this.sessions.loaded;
    const session = this.sessions.inWindow(windowId);
    if (!session || Object.keys(session.loans).length === 0) return;
    for (const { id = 0, index } of await chrome.tabs.query({ windowId })) {
      if (session.loans[id]) session.loans[id].lentIndex = index;
    }
    await session.store();
  }

  /** A tab that the person drags out of the Agent Window is theirs from then on. */
  private async onMoved(tabId: number): Promise<void> {
    await this.sessions.loaded;
    await this.inTurn(async () => {
      const session = this.sessions.holding(tabId);
      const tab = session && (await chrome.tabs.get(tabId));
      if (!session || tab?.windowId === session.windowId) return;
      await (session.loans[tabId]?.returning ? this.putBack(session, tabId) : this.endLoan(session, tabId, undefined));
    }).catch(ignore);
  }

  private async onAddressChanged(tabId: number, url: string): Promise<void> {
    await this.sessions.loaded;
    const session = this.sessions.holding(tabId);
    const origin = session?.loans[tabId];
    if (!origin || !isWebPage(url)) return;
    origin.url = url;
    await session.save();
  }
}
