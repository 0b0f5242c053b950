// Notices that the person signed out, or switched account, in another tab of a site that a session
// is working in. Cookie values are compared here and go nowhere.

import { namesAnAccount, type StorageChange } from "../../account-keys";
import type { Observed } from "../../protocol.gen";
import type { Attachments } from "../debugger/attachments";
import type { EventParams } from "../debugger/context";
import { Refused } from "../refusal";
import { hostOf } from "../rules/match";
import type { Session, Sessions, SignInChange } from "../session/sessions";
import { Rotations } from "./rotation";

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
  // However late this comes, the agent has seen nothing since the last answer.
  const seenAt = Math.min(Date.now() - agoMs, session.unstored.answeredAt);
  return forget(session, (change) => change.tabId === tabId && change.at <= seenAt);
}

/** The setting behind each change of a cookie. It has the value, and so is not stored. */
const settings = new WeakMap<SignInChange, string>();

/** Tells one setting of a cookie from the next, which on some sites comes with every response. */
function settingOf(name: string, value: string, removed: boolean): string {
  return removed ? name : `${name}=${value}`;
}

function settingIn(header: string): string {
  const [, name = "", value = ""] = /^([^=;]*)=([^;]*)/.exec(header) ?? [];
  const maxAge = /;\s*max-age=(-?\d+)/i.exec(header)?.[1];
  const expires = Date.parse(/;\s*expires=([^;]+)/i.exec(header)?.[1] ?? "");
  return settingOf(name.trim(), value.trim(), maxAge ? Number(maxAge) <= 0 : expires <= Date.now());
}

function suspect(session: Session, tab: chrome.tabs.Tab, at: number, setting?: string): Promise<void> {
  const change = { tabId: tab.id ?? 0, host: hostOf(tab.url), at };
  if (setting) settings.set(change, setting);
  // One that may yet turn out to be the session's own must not take an earlier one's place.
  const others = (session.signInChanges ?? []).filter(({ tabId }) => setting || tabId !== change.tabId);
  session.signInChanges = [...others.slice(-200), change];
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
    const setting = settingIn(line);
    const isThis = (change: SignInChange): boolean =>
      settings.get(change) === setting && now - change.at < SAME_CHANGE_MS;
    if (session.signInChanges?.some(isThis)) void forget(session, isThis);
    else own.cookiesSetAt.set(setting, now);
  }
  for (const [setting, at] of own.cookiesSetAt) if (now - at > FORGET_COOKIE_MS) own.cookiesSetAt.delete(setting);
}

export class SignIns {
  /** A cookie that is set again is first removed. Here it waits to be compared. */
  private readonly overwritten = new Map<string, string>();
  private readonly rotations = new Rotations();

  constructor(
    private readonly sessions: Sessions,
    attachments: Attachments,
  ) {
    chrome.cookies.onChanged.addListener((change) => this.onCookieChanged(change));
    const listen = (): void => this.rotations.listen(sessions.all().length > 0);
    sessions.changed.subscribe(listen);
    void sessions.loaded.then(listen);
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
    const before = removed ? undefined : this.overwritten.get(key);
    const renewed = !removed && (before === value || /no_(value_)?change/.test(cause));
    this.overwritten.delete(key);
    const at = Date.now();
    await this.sessions.loaded;
    if (renewed || this.sessions.all().length === 0) return;

    const tabs = await chrome.tabs.query({});
    const rotated = before !== undefined && this.rotations.keepsAccount(name, before, value);
    const setting = settingOf(name, value, removed);
    const host = domain.replace(/^\./, "");
    const getsIt = (tab: chrome.tabs.Tab): boolean =>
      hostOf(tab.url) === host || (!hostOnly && hostOf(tab.url).endsWith(domain));
    for (const session of this.sessions.all()) {
      const { cookiesSetAt, scriptsUntil } = session.unstored;
      if (at - (cookiesSetAt.get(setting) ?? 0) < SAME_CHANGE_MS && cookiesSetAt.delete(setting)) continue;
      if (rotated || (!httpOnly && at < scriptsUntil)) continue;
      if (!tabs.some((tab) => !session.tabs[tab.id ?? 0] && siteOf(hostOf(tab.url)) === siteOf(host))) continue;
      for (const tab of tabs) if (session.claims(tab.id ?? 0) && getsIt(tab)) void suspect(session, tab, at, setting);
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
