// Notices that the person signed out, or switched account, in another tab of a site that a session
// is working in. Cookie values are compared here and go nowhere.

import { namesAnAccount, type StorageChange } from "../../account-keys";
import type { Observed } from "../../protocol.gen";
import type { Attachments } from "../debugger/attachments";
import type { EventParams } from "../debugger/context";
import { Refused } from "../refusal";
import { hostOf } from "../rules/match";
import type { Session, Sessions, SignInChange } from "../session/sessions";

/** A cookie's change and the response that caused it reach us in either order, this far apart. */
const SAME_CHANGE_MS = 2000;
/** What a script sets this soon after the session's input, or a request of it, is the session's doing. */
const OWN_SCRIPT_MS = 500;
const OWN_REQUESTS_MS = 10_000;
const FORGET_COOKIE_MS = 60_000;

export function noteOwnInput(session: Session, phase: "begins" | "ends"): void {
  const now = Date.now();
  const scriptsUntil = now + (phase === "begins" ? OWN_REQUESTS_MS : OWN_SCRIPT_MS);
  Object.assign(session.unstored, { inputAt: now, scriptsUntil });
}

/** Refuses input in a tab whose sign-in has changed since the agent last saw it. */
export function checkSignIn(session: Session, tabId: number): void {
  const change = session.signInChanges?.find((candidate) => candidate.tabId === tabId);
  if (!change) return;
  const message = `the sign-in to ${change.host} changed in another tab, so this page may be another account's by now`;
  const hint = "run `bsk reload` and `bsk observe`, and check who is signed in";
  throw new Refused("permission_denied", "stale_origin", message, hint);
}

async function forget(session: Session, gone: (change: SignInChange) => boolean): Promise<void> {
  if (!session.signInChanges?.some(gone)) return;
  session.signInChanges = session.signInChanges.filter((change) => !gone(change));
  await session.save();
}

export function noteObserved(session: Session, { tabId, agoMs }: Observed): Promise<void> {
  session.unstored.scriptsUntil = 0;
  return forget(session, (change) => change.tabId === tabId && change.at <= Date.now() - agoMs);
}

function suspect(session: Session, tab: chrome.tabs.Tab, at: number, cookie?: string): Promise<void> {
  const tabId = tab.id ?? 0;
  const others = (session.signInChanges ?? []).filter((c) => c.tabId !== tabId || c.cookie !== cookie).slice(-200);
  session.signInChanges = [...others, { tabId, host: hostOf(tab.url), cookie, at }];
  return session.save();
}

/** The last two labels. Under a suffix such as co.uk that takes in too much, which costs an observation. */
function siteOf(host: string): string {
  return host.split(".").slice(-2).join(".");
}

function onDebuggerEvent({ session }: { session?: Session }, method: string, params: EventParams): void {
  if (!session) return;
  const own = session.unstored;
  const now = Date.now();
  const scriptsMayRun = method === "Network.loadingFinished" || method === "Page.frameNavigated";
  if (scriptsMayRun && own.scriptsUntil > 0 && now - own.inputAt < OWN_REQUESTS_MS) {
    own.scriptsUntil = Math.max(own.scriptsUntil, now + OWN_SCRIPT_MS);
  }
  if (method !== "Network.responseReceivedExtraInfo") return;
  const headers = Object.entries(params.headers ?? {});
  for (const line of headers.find(([name]) => name.toLowerCase() === "set-cookie")?.[1].split("\n") ?? []) {
    const name = line.slice(0, line.indexOf("=")).trim();
    const isThis = (change: SignInChange): boolean => change.cookie === name && now - change.at < SAME_CHANGE_MS;
    if (session.signInChanges?.some(isThis)) void forget(session, isThis);
    else own.cookiesSetAt.set(name, now);
  }
  for (const [name, at] of own.cookiesSetAt) if (now - at > FORGET_COOKIE_MS) own.cookiesSetAt.delete(name);
}

export class SignIns {
  /** A cookie that is set again is first removed. Here it waits to be compared. */
  private readonly overwritten = new Map<string, string>();

  constructor(
    private readonly sessions: Sessions,
    attachments: Attachments,
  ) {
    chrome.cookies.onChanged.addListener((change) => this.onCookieChanged(change));
    attachments.events.subscribe(onDebuggerEvent);
    chrome.runtime.onMessage.addListener((change: StorageChange, { tab }) => {
      if (change.kind === "accountStorageChanged" && tab) void this.onStorageChanged(tab, change);
    });
  }

  private async onCookieChanged({ cookie, cause, removed }: chrome.cookies.CookieChangeInfo): Promise<void> {
    const { name, domain, path, value, httpOnly, hostOnly } = cookie;
    if (!namesAnAccount(name, httpOnly) || cause === "evicted" || cause === "expired") return;
    const key = `${domain} ${path} ${name}`;
    if (removed && cause === "overwrite") return void this.overwritten.set(key, value);
    const renewed = !removed && (this.overwritten.get(key) === value || /no_(value_)?change/.test(cause));
    this.overwritten.delete(key);
    const at = Date.now();
    await this.sessions.loaded;
    if (renewed || this.sessions.all().length === 0) return;

    const tabs = await chrome.tabs.query({});
    const host = domain.replace(/^\./, "");
    const getsIt = (tab: chrome.tabs.Tab): boolean =>
      hostOf(tab.url) === host || (!hostOnly && hostOf(tab.url).endsWith(domain));
    for (const session of this.sessions.all()) {
      const { cookiesSetAt, scriptsUntil } = session.unstored;
      if (at - (cookiesSetAt.get(name) ?? 0) < SAME_CHANGE_MS && cookiesSetAt.delete(name)) continue;
      if (!httpOnly && at < scriptsUntil) continue;
      if (!tabs.some((tab) => !session.tabs[tab.id ?? 0] && siteOf(hostOf(tab.url)) === siteOf(host))) continue;
      for (const tab of tabs) if (session.claims(tab.id ?? 0) && getsIt(tab)) void suspect(session, tab, at, name);
    }
  }

  private async onStorageChanged(tab: chrome.tabs.Tab, { source }: StorageChange): Promise<void> {
    const at = Date.now();
    await this.sessions.loaded;
    const session = this.sessions.holding(tab.id ?? 0);
    if (!session || at < session.unstored.scriptsUntil) return;
    const sameHost = (await chrome.tabs.query({})).filter((other) => hostOf(other.url) === hostOf(source));
    const theirs = sameHost.filter((other) => !session.tabs[other.id ?? 0]);
    const isSource = (other: chrome.tabs.Tab): boolean => other.url === source;
    if (theirs.some(isSource) || (theirs.length > 0 && !sameHost.some(isSource))) await suspect(session, tab, at);
  }
}
