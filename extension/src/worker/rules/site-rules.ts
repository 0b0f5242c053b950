// The policy's site rules, as declarativeNetRequest session rules. The browser applies them before a
// request leaves, whether or not the debugger, this worker or the daemon is there.

import type { Command, RequestRule, Rules, Situation } from "../../protocol.gen";
import { ignore, messageOf, Refused } from "../refusal";
import type { Session, Sessions } from "../session/sessions";
import { hostOf, isUnder, type Probe, refuses, rulesIn } from "./match";
import { NO_WRITES, QuietTabs } from "./quiet";
import { NO_TAB, noteVisited, overlap, reachOf, scopesBeyondTabs } from "./scopes";
import { checkRules, checkShare, type Rule, translate } from "./table";

/** By then we have heard which tab, if any, opened a new one. */
const OPENER_WAIT_MS = 1000;
/** Chrome lets a page open a popup for five seconds after input. */
const POPUP_CHANCE_MS = 6000;
/** The same, from when a target is checked, which comes before its input. */
const ORIGINLESS_CHANCE_MS = 10_000;

export function mayOpenPopup({ method, params }: Command): boolean {
  const type = (params as { type?: string } | undefined)?.type;
  return /^(Input\.|Page\.handleJ)/.test(method) && type !== "mouseMoved" && type !== "mouseWheel";
}

function notInForce(error: unknown): Refused {
  const message = `the browser refused the site rules: ${messageOf(error)}`;
  const hint = "on the host, shorten the lists in policy.toml, or name fewer ports there";
  return new Refused("cdp_failed", "rules_not_in_force", message, hint);
}

export class SiteRules {
  readonly quietTabs = new QuietTabs(() => this.refresh());
  /** The hosts in the person's own tabs, while any rules are strict. */
  personsHosts: string[] = [];
  private readonly screened = new Set<number>();
  /** New tabs that may yet turn out to be a session's popups, until they are known. */
  private readonly newTabs = new Map<number, PromiseWithResolvers<void>>();
  private readonly justPlaced = new Set<number>();
  private readonly framesByTab = new Map<number, Promise<{ url: string }[] | null | undefined>>();
  /** Sessions on a site that the person has open too. */
  private sharing = new Set<Session>();
  private installed: string | undefined;
  private latest: Promise<void> = Promise.resolve();
  private waiting = false;

  constructor(private readonly sessions: Sessions) {
    sessions.changed.subscribe(() => this.refresh());
    this.refresh();
  }

  /** The sessions that a request without a tab, as a service worker's, may be put down to. */
  sessionsOn(initiator: string | undefined): Session[] {
    const host = hostOf(initiator);
    return this.strictSessions().filter(({ visited }) => visited?.some((domain) => isUnder(host, domain)));
  }

  /** Which of its rules of consent hold for a session's tab or, with NO_TAB, for its workers. */
  situationOf(session: Session, tabId: number): Situation | undefined {
    if (session.personAtWork) return undefined;
    if (tabId === NO_TAB) return session.touched.length > 0 ? "worker" : "untouched";
    if (session.claims(tabId) && !session.touched.includes(tabId) && !this.quietTabs.has(tabId)) return "untouched";
    return this.screened.has(tabId) ? "screened" : "confined";
  }

  noteScreened(tabId: number, on: boolean): void {
    if (on === this.screened.has(tabId)) return;
    this.screened[on ? "add" : "delete"](tabId);
    this.refresh();
  }

  /** Resolves once it is known whose a tab is. */
  async placed(tabId: number): Promise<void> {
    await this.newTabs.get(tabId)?.promise;
  }

  private strictSessions(): Session[] {
    return this.sessions.all().filter((session) => session.rules?.strict);
  }

  /** The hosts in the frames of some tabs, which are remembered until a frame changes. */
  private async hostsIn(tabIds: number[]): Promise<string[]> {
    for (const tabId of tabIds.filter((id) => !this.framesByTab.has(id)))
      this.framesByTab.set(tabId, chrome.webNavigation.getAllFrames({ tabId }).catch(ignore));
    const frames = await Promise.all(tabIds.map((id) => this.framesByTab.get(id)));
    return [...new Set(frames.flat().flatMap((frame) => hostOf(frame?.url) || []))];
  }

  private async install(): Promise<void> {
    await Promise.all([this.sessions.loaded, this.quietTabs.loaded]);
    this.waiting = false;
    const strict = this.strictSessions();
    this.watchStrictly(strict.length > 0);
    const hosts = new Map(await Promise.all(strict.map(async (s) => [s, await this.hostsIn(s.tabIds)] as const)));
    const tabs = strict.length > 0 ? await chrome.tabs.query({}) : [];
    const known = tabs.map(({ id = NO_TAB }) => id).filter((id) => !this.newTabs.has(id) || this.sessions.holding(id));
    const personsHosts = await this.hostsIn(known.filter((id) => !this.sessions.holding(id)));
    this.personsHosts = personsHosts;
    for (const [session, own] of hosts) noteVisited(session, own);
    this.sharing = new Set(strict.filter((session) => hosts.get(session)?.some((host) => personsHosts.includes(host))));
    const rules = [...this.rulesOfTabs(), ...this.rulesBeyondTabs(hosts, known)];
    const priority = rules.reduce((most, rule) => Math.max(most, rule.priority ?? 0), 0) + 1;
    const quiet = this.quietTabs.scopes((tabId) => this.sessions.holding(tabId) !== undefined, personsHosts);
    const wanted = [...rules, ...quiet.flatMap((s) => translate(NO_WRITES, s)).map((rule) => ({ ...rule, priority }))];
    const summary = JSON.stringify(wanted);
    if (summary === this.installed) return;
    const old = await chrome.declarativeNetRequest.getSessionRules();
    await chrome.declarativeNetRequest.updateSessionRules({
      removeRuleIds: old.map(({ id }) => id),
      addRules: wanted.map((rule, index) => ({ ...rule, id: index + 1 })),
    });
    this.installed = summary;
  }

  private requestsIn(session: Session | undefined, situation: Situation | undefined): RequestRule[] {
    return rulesIn(session?.rules?.requests ?? [], situation);
  }

  /** Chrome allows only so many rules, so tabs with the same ones share them. */
  private rulesOfTabs(): Rule[] {
    const tabs = this.sessions.all().flatMap((session) =>
      [...Map.groupBy(session.tabIds, (tabId) => this.situationOf(session, tabId))].map(([situation, tabIds]) => {
        return { requests: this.requestsIn(session, situation), tabIds };
      }),
    );
    return [...Map.groupBy(tabs, ({ requests }) => JSON.stringify(requests)).values()].flatMap((same) =>
      translate(same[0]?.requests ?? [], { tabIds: same.flatMap(({ tabIds }) => tabIds) }),
    );
  }

  private rulesBeyondTabs(hosts: Map<Session, string[]>, known: number[]): Rule[] {
    const ofWorkers = (session?: Session) => this.requestsIn(session, session && this.situationOf(session, NO_TAB));
    const ofPopups = (session?: Session) => this.requestsIn(session, session?.personAtWork ? undefined : "confined");
    const groups = [...Map.groupBy(hosts.keys(), (s) => JSON.stringify([ofPopups(s), ofWorkers(s)])).values()];
    const reaches = groups.map((members) => reachOf(members, hosts));
    // A tab that a session has taken meanwhile must not fall under another's rules for new tabs.
    const notNew = [...new Set([...known, ...this.sessions.all().flatMap((s) => s.tabIds)])];
    return reaches.flatMap((reach, i) => {
      const contested = reaches.some((other) => other !== reach && overlap(reach, other));
      return scopesBeyondTabs(reach, this.personsHosts, notNew).flatMap((scope) =>
        translate((scope.tabIds ? ofWorkers : ofPopups)(groups[i]?.[0]), scope, contested),
      );
    });
  }

  private refresh(): void {
    if (this.waiting) return;
    this.waiting = true;
    this.latest = this.latest.catch(ignore).then(() => this.install());
    this.latest.catch(ignore);
  }

  /** Resolves once the rules cover every tab that is held now. Nothing is done in a tab before that. */
  inForce(): Promise<void> {
    return this.latest.catch((error) => {
      this.refresh();
      throw notInForce(error);
    });
  }

  async set(session: Session, rules: Rules): Promise<void> {
    try {
      await checkRules(rules);
      checkShare(session, rules);
      session.rules = rules;
      session.writesUntil = rules.lastsMs ? Date.now() + rules.lastsMs : undefined;
      await session.save();
      await this.latest;
    } catch (error) {
      // Rules that are not taken must neither leave this session free nor stop the others.
      session.rules = { requests: [{}] };
      await session.save();
      throw notInForce(error);
    }
  }

  /** Changes a count, and the rules if that has made it or left it zero. */
  private count(session: Session, what: "activations" | "originless", by: 1 | -1): void {
    const before = session.unstored[what];
    session.unstored[what] += by;
    if ((what === "originless" || this.sharing.has(session)) && (before === 0 || before + by === 0)) this.refresh();
  }

  /** A sandboxed frame's popup comes from no site, so for a moment new tabs from no site are held to the rules. */
  async expectPopupWithoutOrigin(session: Session): Promise<void> {
    if (!session.rules?.strict) return;
    this.count(session, "originless", 1);
    setTimeout(() => this.count(session, "originless", -1), ORIGINLESS_CHANCE_MS);
    await this.inForce();
  }

  /** Sends input with the rules ready for the popups that it may cause. */
  async expectingPopups<Result>(session: Session, send: () => Promise<Result>): Promise<Result> {
    if (!session.rules?.strict) return send();
    this.count(session, "activations", 1);
    const countDown = () => setTimeout(() => this.count(session, "activations", -1), POPUP_CHANCE_MS);
    return this.inForce().then(send).finally(countDown);
  }

  /** A new tab may have been taken for the popup of a session that it is not. It is then loaded again, once. */
  async reloadIfMistaken(tabId: number, probe: Probe): Promise<void> {
    const strict = this.strictSessions();
    // Where sessions share a site, new tabs lose the allows that name a port.
    const ours = strict.length > 1 || strict.some((session) => refuses(session, probe, "confined"));
    if (ours && this.justPlaced.delete(tabId)) await this.latest.then(() => chrome.tabs.reload(tabId)).catch(ignore);
  }

  /** These events would wake the worker all day, so they are heard only while they matter. */
  private watchStrictly(on: boolean): void {
    const verb = on ? "addListener" : "removeListener";
    if (on === chrome.tabs.onCreated.hasListener(this.onCreated)) return;
    chrome.tabs.onCreated[verb](this.onCreated);
    chrome.webNavigation.onCreatedNavigationTarget[verb](this.place);
    chrome.webNavigation.onBeforeNavigate[verb](this.place); // comes after any event about an opener
    chrome.webNavigation.onCommitted[verb](this.onCommitted);
    chrome.tabs.onRemoved[verb](this.onFramesChanged);
    this.framesByTab.clear();
  }

  private readonly onFramesChanged = (tabId: number): void => {
    this.framesByTab.delete(tabId);
    this.refresh();
  };

  private readonly onCommitted = ({ tabId }: { tabId: number }): void => this.onFramesChanged(tabId);

  private readonly onCreated = ({ id = NO_TAB }: chrome.tabs.Tab): void => {
    this.newTabs.set(id, Promise.withResolvers());
    setTimeout(() => this.place({ tabId: id }), OPENER_WAIT_MS);
  };

  private readonly place = ({ tabId }: { tabId: number }): void => {
    const newTab = this.newTabs.get(tabId);
    if (!newTab) return;
    this.newTabs.delete(tabId);
    this.refresh();
    void this.latest.catch(ignore).then(newTab.resolve);
    this.justPlaced.add(tabId);
    setTimeout(() => this.justPlaced.delete(tabId), 5 * OPENER_WAIT_MS);
  };
}
