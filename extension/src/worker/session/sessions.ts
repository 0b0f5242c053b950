import type { Dispatch, Events, Help, HoldKind, Rules, TabKind } from "../../protocol.gen";
import { Holds } from "../guard/holds";
import type { Cookies } from "../masking/cookies";
import { EnteredPasswords } from "../masking/entered";
import { Secrets } from "../masking/secrets";
import { noSuchSession } from "../refusal";
import { LOCAL_LINK } from "../settings";
import { Topic } from "../topic";

const STORE_SOON_MS = 200;
const KEY_PREFIX = "session ";
const SECRETS_PREFIX = "secrets ";

/** Where a borrowed tab was, and how. */
export interface Origin {
  windowId: number;
  index: number;
  pinned: boolean;
  group?: chrome.tabGroups.TabGroup;
  autoDiscardable: boolean;
  /** The page that the tab last showed. */
  url: string;
  /** Its position in the Agent Window, which tells it from another tab with that page once both have closed. */
  lentIndex?: number;
  /** Whether the tab had to leave its window. */
  moved: boolean;
  was?: Exclude<TabKind, "user">;
  at: number;
  /** Set once it is on its way back. */
  returning?: boolean;
}

export type SignInChange = { tabId: number; host: string; at: number };

/** What a session loses with the worker. */
class Unstored {
  /** Aborts its requests when the person pauses it, or it ends. */
  interrupter = new AbortController();
  /** Its request for help, while that is open. */
  help?: { request: Help; withdraw: AbortController; over: Promise<unknown> };
  /** The browser's record of its window's tabs, once that has closed. */
  closedTabs?: Promise<chrome.tabs.Tab[]>;
  /** Input that the page has not yet acknowledged, by operation. */
  readonly sending = new Map<string, Promise<unknown>>();
  /** Operations that are on record as sent, though their input is yet to come. */
  readonly expected = new Set<string>();
  /** When a request of its daemon was last answered. */
  answeredAt = 0;
  /** What its own tabs have lately done, which is no change of sign-in by the person. */
  inputAt = 0;
  inputTabId = 0;
  scriptsUntil = 0;
  readonly cookiesSetAt = new Map<string, number>();
  /** How many of its inputs still let a page open a popup; and those to sandboxed frames. */
  activations = 0;
  originless = 0;
  /** Its text as it was last stored, so that a save costs no more when there are many sessions. */
  storedText = "";
  lastWrite = Promise.resolve();
}

/** A session as the extension knows it, whatever the daemon says. */
export class Session {
  id = "";
  /** The id of the link that opened it. No other link can name it. */
  link = LOCAL_LINK;
  /** Its principal as the person is shown it, and as its daemon names it. */
  principal = "";
  caller = "";
  name?: string;
  /** What its agent says that it runs in, and that it is here to do. */
  harness?: string;
  task?: string;
  windowId = 0;
  /** Our own page, which stays in front while the person is elsewhere. */
  frontTabId = 0;
  currentTabId = 0;
  tabs: Record<number, Exclude<TabKind, "user">> = {};
  loans: Record<number, Origin> = {};
  /** When the first grant to write ends, of those that its rules were made from. */
  writesUntil?: number;
  /** Since when its daemon has been away. */
  awaySince?: number;
  /** How far the input of its latest actions got. */
  dispatched?: { stages: Record<string, Dispatch>; forgottenUpTo: string };
  /** Changes of sign-in that the agent has not seen. */
  signInChanges?: SignInChange[];
  /** What the policy says of its requests. */
  rules?: Rules;
  /** The hosts that its frames have been on, under strict rules. */
  visited?: string[];
  /** Its tabs that have had its input, and its popups. */
  touched: number[] = [];
  /** The person is using the tabs that it has handed over, so its grants do not limit them. */
  personAtWork?: boolean;
  /** The browser's ids of its downloads that are yet to be fetched, by its own. */
  downloads: Record<number, number> = {};
  downloadCount = 0;
  captureCount = 0;
  activity?: { text: string; at: number };
  readonly unstored = new Unstored();
  readonly secrets: Secrets;

  constructor(
    readonly sessions: Sessions,
    fields: Partial<Session>,
  ) {
    Object.assign(this, fields);
    this.secrets = new Secrets(SECRETS_PREFIX + this.id, sessions.cookies, () => sessions.entered.of(this));
  }

  get isRemote(): boolean {
    return this.link !== LOCAL_LINK;
  }

  get ended(): boolean {
    return this.sessions.get(this.id) !== this;
  }

  get held(): HoldKind | undefined {
    return this.sessions.holds.on(this)[0]?.how;
  }

  /** Whether the person is working in its tabs. */
  get takenOver(): boolean {
    return this.sessions.holds.on(this).some(({ how, session }) => how === "takeover" && session === this.id);
  }

  get selectors(): string[] {
    return this.rules?.selectors ?? [];
  }

  get tabIds(): number[] {
    return Object.keys(this.tabs).map(Number);
  }

  /** Whether it may act in a tab. */
  claims(tabId = -1): boolean {
    return this.tabs[tabId] === "own" || this.tabs[tabId] === "borrowed";
  }

  /** Tells its daemon, if that is there. */
  emit<Name extends keyof Events>(event: Name, data: Events[Name]): void {
    this.sessions.events.publish(this, event, data);
  }

  /** Tells its daemon what it holds. */
  report(): void {
    const tabs = Object.entries(this.tabs).map(([tabId, kind]) => ({ tabId: Number(tabId), kind }));
    this.emit("session.changed", { tabs });
  }

  /** Call after changing it. */
  save(): Promise<void> {
    this.sessions.changed.publish();
    return this.store();
  }

  /** Like save, for a change that concerns no other part of the extension. */
  store(): Promise<void> {
    const { sessions: _, secrets: __, unstored, ...fields } = this;
    const text = JSON.stringify(fields);
    if (text === unstored.storedText || this.ended) return unstored.lastWrite;
    unstored.storedText = text;
    unstored.lastWrite = chrome.storage.session.set({ [KEY_PREFIX + this.id]: text });
    unstored.lastWrite.catch(() => (unstored.storedText = ""));
    return unstored.lastWrite;
  }
}

/**
 * The extension's own record of who holds which tab. It lives in session storage: that survives
 * the worker, and ends with the browser, as tab ids do.
 */
export class Sessions {
  readonly changed = new Topic();
  /** A session has done something. That comes too often to count as a change. */
  readonly acted = new Topic();
  readonly events = new Topic<[session: Session, event: keyof Events, data: unknown]>();
  readonly holds = new Holds();
  readonly entered = new EnteredPasswords();
  readonly loaded: Promise<void> = this.load();
  private readonly byId = new Map<string, Session>();
  private storing: ReturnType<typeof setTimeout> | undefined;

  constructor(readonly cookies: Cookies) {}

  private async load(): Promise<void> {
    const [stored] = await Promise.all([chrome.storage.session.get<Record<string, string>>(null), this.holds.loaded]);
    this.entered.load(stored);
    for (const [key, text] of Object.entries(stored)) {
      if (!key.startsWith(KEY_PREFIX)) continue;
      const session = new Session(this, JSON.parse(text));
      session.secrets.learn(JSON.parse(stored[SECRETS_PREFIX + session.id] ?? "[]"));
      this.byId.set(session.id, session);
    }
  }

  all(): Session[] {
    return [...this.byId.values()];
  }

  get(id: string): Session | undefined {
    return this.byId.get(id);
  }

  /** The session that has a record of the tab. */
  holding(tabId = -1): Session | undefined {
    return this.all().find((session) => session.tabs[tabId] !== undefined);
  }

  inWindow(windowId = -1): Session | undefined {
    return this.all().find((session) => session.windowId === windowId);
  }

  async add(fields: Partial<Session>): Promise<Session> {
    const session = new Session(this, fields);
    this.byId.set(session.id, session);
    await session.save();
    return session;
  }

  async remove(session: Session): Promise<void> {
    this.byId.delete(session.id);
    session.unstored.interrupter.abort(noSuchSession(session.id));
    if (this.byId.size === 0) this.cookies.forget();
    this.changed.publish();
    await Promise.all([session.secrets.discard(), chrome.storage.session.remove(KEY_PREFIX + session.id)]);
  }

  noteActivity(session: Session, text: string): void {
    session.activity = { text, at: Date.now() };
    this.acted.publish();
    this.storeSoon();
  }

  /** For a change that no action should wait for, and that may be lost. */
  storeSoon(): void {
    this.storing ??= setTimeout(() => {
      this.storing = undefined;
      for (const session of this.all()) void session.store();
    }, STORE_SOON_MS);
  }
}
