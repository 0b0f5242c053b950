// Holds a tab to its session's grants from the agent's first input on, and lets go for the person's own hand.

import type { Confine, Confinement } from "../../protocol.gen";
import type { Attachment } from "../debugger/attachment";
import type { Attachments } from "../debugger/attachments";
import { closeInPages, closeInSharedWorker, combined, hasServiceWorker, sharedWorkersOf } from "../debugger/channels";
import { inPage } from "../debugger/without-debugger";
import { isPersonIn } from "../person/focus";
import type { Session, Sessions } from "../session/sessions";
import { hostOf, isUnder, mayOnlyRead } from "./match";
import type { SiteRules } from "./site-rules";

const PERSONS_HAND = "the person's hand";
/** The agent's input looks like the person's to a page. */
const OWN_INPUT_MS = 1000;

/** Runs in the page. A message wakes the worker, if that has been stopped meanwhile. */
function reportHand(message: string): void {
  const done = new AbortController();
  const report = (event: Event): void => {
    if (!event.isTrusted || (event instanceof MouseEvent && event.type === "pointermove" && !event.movementX)) return;
    done.abort();
    void chrome.runtime.sendMessage(message).catch(() => {});
  };
  for (const type of ["pointermove", "pointerdown", "keydown", "beforeinput"])
    addEventListener(type, report, { capture: true, passive: true, signal: done.signal });
}

export class Confinements {
  /** For each tab, the origins whose pages have lost their sockets, and can have opened none since. */
  private readonly sealed = new Map<number, Set<string>>();
  /** The tabs in which we listen for the person. */
  private readonly watched = new Set<number>();

  constructor(
    private readonly sessions: Sessions,
    private readonly attachments: Attachments,
    private readonly rules: SiteRules,
  ) {
    sessions.changed.subscribe(() => this.review());
    sessions.holds.changed.subscribe(() => this.review());
    void this.loaded().then(() => this.review());
    chrome.tabs.onRemoved.addListener((tabId) => this.loaded().then(() => this.onClosed(tabId)));
    chrome.runtime.onMessage.addListener((message, { tab }) => {
      if (message === PERSONS_HAND) void this.loaded().then(() => this.onPerson(tab?.id ?? -1));
    });
    chrome.windows.onFocusChanged.addListener((windowId) => void this.onLookedAt(windowId));
    chrome.tabs.onActivated.addListener(({ windowId, tabId }) => {
      if (rules.quietTabs.has(tabId) && !sessions.holding(tabId)) void this.onLookedAt(windowId);
    });
  }

  private loaded(): Promise<unknown> {
    return Promise.all([this.sessions.loaded, this.rules.quietTabs.loaded]);
  }

  /** Puts a tab under the rules for one that has had input. */
  async touch(session: Session, tabId: number): Promise<void> {
    if (!session.rules?.screens || (session.touched.includes(tabId) && !session.personAtWork)) return;
    session.touched = [...session.touched.filter((id) => id !== tabId && session.tabs[id]), tabId];
    session.personAtWork = false;
    await session.save();
    await this.rules.inForce();
  }

  /** Call once the tab is touched, so that no socket takes the place of one that is closed. */
  async seal(session: Session, tab: Attachment, { leaving }: Confine): Promise<Confinement> {
    const top = tab.worlds.originOf(tab.frameId) || (URL.parse(tab.url)?.origin ?? "");
    const originOf = (origin: string): string => (hostOf(origin) ? origin : top);
    const origins = [...new Set([top, ...tab.worlds.pages().map(({ announced }) => originOf(announced.origin))])];
    const reading = origins.filter((origin) => mayOnlyRead(session, origin));
    if (reading.length === 0) return {};

    const isShared = (origin: string) => this.rules.personsHosts.some((host) => isUnder(host, hostOf(origin)));
    const shared = reading.filter(isShared);
    if (!leaving && shared.length > 0) {
      const [workers, registered] = await Promise.all([sharedWorkersOf(shared), hasServiceWorker(tab, shared)]);
      if (workers.length > 0 || registered) return { channel: "a worker that also serves a tab of the person's" };
    }
    if (reading.includes(top)) await this.rules.quietTabs.noteInput(tab.tabId, top, !leaving && isShared(top));
    await this.rules.inForce();

    const sealed = this.sealed.get(tab.tabId) ?? new Set();
    const open = reading.filter((origin) => !sealed.has(origin));
    if (leaving || open.length === 0) return {};
    if (tab.dialog) return { channel: "a dialog, behind which its sockets cannot be closed" };
    const results = await Promise.all([
      closeInPages(tab, (origin) => open.includes(originOf(origin))),
      ...(await sharedWorkersOf(open)).map(closeInSharedWorker),
    ]);
    const confinement = combined(results);
    if (!confinement.channel) this.sealed.set(tab.tabId, new Set([...sealed, ...open]));
    return confinement;
  }

  /** Whether a session has handed its tabs to the person. */
  private isHandedOver(session: Session): boolean {
    const recorded = session.tabIds.some((tabId) => this.attachments.get(tabId)?.recorded);
    return session.takenOver || session.unstored.help !== undefined || recorded;
  }

  /** Follows a change of sessions, rules or holds. */
  private review(): void {
    const { quietTabs } = this.rules;
    const awaited = quietTabs.open().flatMap(([tabId]) => (this.sessions.holding(tabId) ? [] : tabId));
    for (const session of this.sessions.all().filter(({ rules }) => rules?.screens)) {
      // A popup stays confined when it is borrowed, and so does a page that another session has typed into.
      const late = session.tabIds.filter((id) => !session.touched.includes(id));
      const confined = late.filter((id) => !session.claims(id) || quietTabs.has(id));
      const ended = session.personAtWork && !this.isHandedOver(session);
      if (confined.length > 0 || ended) {
        session.touched.push(...confined);
        session.personAtWork &&= !ended;
        void session.save();
      }
      if (this.isHandedOver(session) && !session.personAtWork) awaited.push(...session.tabIds);
    }
    for (const [tabId, origin] of quietTabs.open()) {
      const session = this.sessions.holding(tabId);
      if (session?.rules && !mayOnlyRead(session, origin)) quietTabs.release(tabId);
    }
    for (const [tabId, origins] of this.sealed) {
      const session = this.sessions.holding(tabId);
      if (!session || session.personAtWork) this.sealed.delete(tabId);
      else for (const origin of origins) if (!mayOnlyRead(session, origin)) origins.delete(origin);
    }
    this.watch(awaited);
  }

  private watch(tabIds: number[]): void {
    for (const tabId of this.watched) if (!tabIds.includes(tabId)) this.watched.delete(tabId);
    for (const tabId of tabIds.filter((id) => !this.watched.has(id))) {
      this.watched.add(tabId);
      void inPage({ tabId, allFrames: true }, reportHand, PERSONS_HAND);
    }
    const listening = chrome.webNavigation.onCommitted.hasListener(this.onCommitted);
    if (listening !== tabIds.length > 0)
      chrome.webNavigation.onCommitted[listening ? "removeListener" : "addListener"](this.onCommitted);
  }

  private readonly onCommitted = ({ tabId }: { tabId: number }): void => {
    if (this.watched.delete(tabId)) this.review();
  };

  private onClosed(tabId: number): void {
    this.sealed.delete(tabId);
    this.rules.quietTabs.noteClosed(tabId);
  }

  private async onLookedAt(windowId: number): Promise<void> {
    await this.loaded();
    if (this.watched.size === 0 || !(await isPersonIn(windowId))) return;
    const [active] = await chrome.tabs.query({ windowId, active: true });
    this.onPerson(this.sessions.inWindow(windowId)?.currentTabId ?? active?.id ?? -1);
  }

  /** Being handed a tab is not enough, since an agent can ask for help with no other aim than to lift the rules. */
  private onPerson(tabId: number): void {
    if (!this.watched.delete(tabId)) return;
    const session = this.sessions.holding(tabId);
    const agents =
      session && (session.unstored.sending.size > 0 || Date.now() - session.unstored.inputAt < OWN_INPUT_MS);
    if (agents && this.attachments.get(tabId)) return void setTimeout(() => this.review(), OWN_INPUT_MS);
    for (const id of session?.tabIds ?? [tabId]) this.rules.quietTabs.release(id);
    if (!session) return;
    session.personAtWork = true;
    void session.save();
  }
}
