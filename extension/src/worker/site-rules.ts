// The policy's site rules, as declarativeNetRequest session rules. The browser applies them before a
// request leaves, whether or not the debugger, this worker or the daemon is there.

import type { Command, Rules } from "../protocol.gen";
import { claims, type Session } from "./claims";
import { ignore, messageOf, Refused } from "./refusal";
import {
  forgetFrames,
  hostOf,
  hostsIn,
  isUnder,
  noteVisited,
  overlap,
  type Reach,
  scopesBeyondTabs,
} from "./rule-scopes";
import { translate, vetRules, vetShare } from "./rule-table";

const NO_TAB = chrome.tabs.TAB_ID_NONE;
/** By then we have heard which tab, if any, opened a new one. */
const OPENER_WAIT_MS = 1000;
/** Chrome lets a page open a popup for five seconds after input. */
const POPUP_CHANCE_MS = 6000;
/** The same, from when a target is checked, which comes before its input. */
const ORIGINLESS_CHANCE_MS = 10_000;

/** New tabs that may yet turn out to be a session's popups, until they are known. */
const newcomers = new Map<number, PromiseWithResolvers<void>>();
const justPlaced = new Set<number>();
/** For each session, how many of its inputs still let a page open a popup; and those to sandboxed frames. */
const activations = new WeakMap<Session, number>();
const originless = new WeakMap<Session, number>();
/** Sessions on a site that the person has open too. */
let sharing = new Set<Session>();
let installed: string | undefined;
let latest: Promise<void> = Promise.resolve();
let waiting = false;

/** Whether a session's rules block a request. */
export function refuses({ rules }: Session, url: string, writes = false): boolean {
  const host = hostOf(url)?.replace(/\.$/, "");
  if (host === undefined) return false;
  const first = rules?.requests.find(
    (rule) =>
      (writes || !rule.writes) &&
      (rule.domains?.some((domain) => isUnder(host, domain)) ?? true) &&
      new RegExp(rule.pattern ?? "").test(url),
  );
  return first !== undefined && !first.allow;
}

/** Whether a session is kept from a document with this source. Null, for one that cannot be told, may be any site. */
export function denies(session: Session, source: string | null): boolean {
  if (source === null) return session.rules?.requests.some((rule) => !rule.allow && !rule.writes) ?? false;
  return refuses(session, `${URL.parse(source)?.origin}/`);
}

export function siteDenied(): Refused {
  const hint = "see `bsk policy show`; only the host's owner can change it";
  return new Refused("permission_denied", "site_denied", "the policy keeps the session off that site", hint);
}

/** The sessions that a request without a tab, as a service worker's, may be put down to. */
export function sessionsOnSite(initiator: string | undefined): Session[] {
  const host = hostOf(initiator) ?? "";
  return strictSessions().filter(({ visited }) => visited?.some((domain) => isUnder(host, domain)));
}

/** Resolves once it is known whose a tab is. */
export async function placed(tabId: number): Promise<void> {
  await newcomers.get(tabId)?.promise;
}

function strictSessions(): Session[] {
  return claims.all().filter((session) => session.rules?.strict);
}

function tabsOf(session: Session): number[] {
  return Object.keys(session.tabs).map(Number);
}

function reachOf(sessions: Session[], hosts: Map<Session, string[]>): Reach {
  const strict = sessions.filter((session) => hosts.has(session));
  const present = (some: Session[]): string[] => [...new Set(some.flatMap((session) => hosts.get(session) ?? []))];
  return {
    present: present(strict),
    visited: [...new Set(strict.flatMap((session) => session.visited ?? []))],
    activated: present(strict.filter((session) => activations.get(session))),
    originless: strict.some((session) => originless.get(session) && session.visited?.length),
  };
}

async function install(): Promise<void> {
  await claims.loaded;
  waiting = false;
  const strict = strictSessions();
  watchStrictly(strict.length > 0);
  const hosts = new Map(await Promise.all(strict.map(async (s) => [s, await hostsIn(tabsOf(s))] as const)));
  const tabs = strict.length > 0 ? await chrome.tabs.query({}) : [];
  const known = tabs.map(({ id = NO_TAB }) => id).filter((id) => !newcomers.has(id) || claims.holding(id));
  const personsHosts = await hostsIn(known.filter((id) => !claims.holding(id)));
  for (const [session, own] of hosts) noteVisited(session, own);
  sharing = new Set(strict.filter((session) => hosts.get(session)?.some((host) => personsHosts.includes(host))));
  // Chrome allows only so many rules, so sessions with the same ones share them.
  const groups = [
    ...Map.groupBy(claims.all(), (session) => JSON.stringify(session.rules?.requests ?? [])).values(),
  ].map((sessions) => ({ sessions, requests: sessions[0]?.rules?.requests ?? [], reach: reachOf(sessions, hosts) }));
  const wanted = groups.flatMap(({ sessions, requests, reach }) => {
    const tabIds = sessions.flatMap(tabsOf);
    const contested = groups.some((other) => other.reach !== reach && overlap(reach, other.reach));
    // A tab that a session has taken meanwhile must not fall under another's rules for new tabs.
    const beyond = scopesBeyondTabs(reach, personsHosts, [...new Set([...known, ...claims.all().flatMap(tabsOf)])]);
    return [
      ...(tabIds.length > 0 ? translate(requests, { tabIds }) : []),
      ...beyond.flatMap((scope) => translate(requests, scope, contested)),
    ];
  });
  const summary = JSON.stringify(wanted);
  if (summary === installed) return;
  const old = await chrome.declarativeNetRequest.getSessionRules();
  await chrome.declarativeNetRequest.updateSessionRules({
    removeRuleIds: old.map(({ id }) => id),
    addRules: wanted.map((rule, index) => ({ ...rule, id: index + 1 })),
  });
  installed = summary;
}

function refresh(): void {
  if (waiting) return;
  waiting = true;
  latest = latest.then(install, install);
  latest.catch(ignore);
}

function notInForce(error: unknown): Refused {
  const hint = "on the host, shorten the lists in policy.toml, or name fewer ports there";
  return new Refused(
    "cdp_failed",
    "rules_not_in_force",
    `the browser refused the site rules: ${messageOf(error)}`,
    hint,
  );
}

/** Resolves once the rules cover every tab that is held now. Nothing is done in a tab before that. */
export function rulesInForce(): Promise<void> {
  return latest.catch((error) => {
    refresh();
    throw notInForce(error);
  });
}

export async function setRules(session: Session, rules: Rules): Promise<void> {
  try {
    await vetRules(rules);
    vetShare(session, rules);
    session.rules = rules;
    await claims.save();
    await latest;
  } catch (error) {
    // Rules that are not taken must neither leave this session free nor stop the others.
    session.rules = { requests: [{}] };
    await claims.save();
    throw notInForce(error);
  }
}

/** Changes a count, and the rules if that has made it or left it zero. */
function count(counts: WeakMap<Session, number>, session: Session, by: 1 | -1, matters: boolean): void {
  const before = counts.get(session) ?? 0;
  counts.set(session, before + by);
  if (matters && (before === 0 || before + by === 0)) refresh();
}

/** A sandboxed frame's popup comes from no site, so for a moment new tabs from no site are held to the rules. */
export async function expectPopupFromNowhere(session: Session): Promise<void> {
  if (!session.rules?.strict) return;
  count(originless, session, 1, true);
  setTimeout(() => count(originless, session, -1, true), ORIGINLESS_CHANCE_MS);
  await rulesInForce();
}

/** A script needs no input where the person has allowed popups. */
export function mayOpenPopup({ method, params }: Command): boolean {
  const type = (params as { type?: string } | undefined)?.type;
  return /^(Input\.|Runtime\.evaluate|Page\.handleJ)/.test(method) && type !== "mouseMoved" && type !== "mouseWheel";
}

/** Sends commands with the rules ready for the popups that they may cause. */
export async function expectingPopups<Result>(
  session: Session,
  mayOpen: boolean,
  send: () => Promise<Result>,
): Promise<Result> {
  if (!session.rules?.strict || !mayOpen) return send();
  count(activations, session, 1, sharing.has(session));
  try {
    await rulesInForce();
    return await send();
  } finally {
    setTimeout(() => count(activations, session, -1, sharing.has(session)), POPUP_CHANCE_MS);
  }
}

function onFramesChanged(tabId: number): void {
  forgetFrames(tabId);
  refresh();
}

function onCommitted({ tabId }: { tabId: number }): void {
  onFramesChanged(tabId);
}

function onCreated({ id = NO_TAB }: chrome.tabs.Tab): void {
  newcomers.set(id, Promise.withResolvers());
  setTimeout(() => place({ tabId: id }), OPENER_WAIT_MS);
}

function place({ tabId }: { tabId: number }): void {
  const newcomer = newcomers.get(tabId);
  if (!newcomer) return;
  newcomers.delete(tabId);
  refresh();
  void latest.then(newcomer.resolve, () => newcomer.resolve());
  justPlaced.add(tabId);
  setTimeout(() => justPlaced.delete(tabId), 5 * OPENER_WAIT_MS);
}

/** A new tab of the person's may have been taken for a popup. It is then loaded again, once. */
export async function mendIfMistaken(tabId: number, url: string, writes: boolean): Promise<void> {
  const ours = strictSessions().some((session) => refuses(session, url, writes));
  if (ours && justPlaced.delete(tabId)) await latest.then(() => chrome.tabs.reload(tabId)).catch(ignore);
}

/** These events would wake the worker all day, so they are heard only while they matter. */
function watchStrictly(on: boolean): void {
  const verb = on ? "addListener" : "removeListener";
  if (on === chrome.tabs.onCreated.hasListener(onCreated)) return;
  chrome.tabs.onCreated[verb](onCreated);
  chrome.webNavigation.onCreatedNavigationTarget[verb](place);
  chrome.webNavigation.onBeforeNavigate[verb](place); // comes after any news of an opener
  chrome.webNavigation.onCommitted[verb](onCommitted);
  chrome.tabs.onRemoved[verb](onFramesChanged);
  forgetFrames();
}

export function enforceSiteRules(): void {
  claims.changed.subscribe(refresh);
  refresh();
}
