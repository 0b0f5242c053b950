// Where else than from its tabs a session's requests come. A popup sends its first before we hear
// of it, and a service worker has no tab: the browser's rules know both only by their site.

import type { Session } from "../session/sessions";
import { isUnder } from "./match";
import type { Scope } from "./table";

export const NO_TAB = chrome.tabs.TAB_ID_NONE;
const MAX_VISITED = 500;

/** The sites from which a group of sessions with the same rules may send requests. */
export interface Reach {
  /** The hosts in their frames now, and those that have ever been, whose workers may still run. */
  present: string[];
  visited: string[];
  /** The present hosts of those that have just sent input, which lets a page open a popup. */
  activated: string[];
  /** Input has gone to a sandboxed frame, whose popup comes from no site. */
  originless: boolean;
}

export function noteVisited(session: Session, hosts: string[]): void {
  const earlier = session.visited ?? [];
  if (hosts.every((host) => earlier.includes(host))) return;
  session.visited = [...earlier.filter((host) => !hosts.includes(host)).slice(-MAX_VISITED), ...hosts];
  void session.save();
}

/** Whether a request could be taken for that of either. */
export function overlap(a: Reach, b: Reach): boolean {
  const related = (x: string): boolean => b.visited.some((y) => isUnder(x, y) || isUnder(y, x));
  return a.visited.length > 0 && b.visited.length > 0 && (a.originless || b.originless || a.visited.some(related));
}

/**
 * A site that the person has open too is left alone, since the request may be theirs. Only while
 * the session's input lets its page open a popup are new tabs from that site held to the rules.
 */
export function scopesBeyondTabs(reach: Reach, personsHosts: string[], knownTabs: number[]): Scope[] {
  const { present, visited, activated, originless } = reach;
  const theirsUnder = (domains: string[]): string[] =>
    personsHosts.filter((host) => domains.some((domain) => isUnder(host, domain)));
  const excludedTabIds = [NO_TAB, ...knownTabs];
  const scopes: Scope[] = [];
  if (originless) {
    const excludedInitiatorDomains = personsHosts.filter((host) => !present.some((own) => isUnder(own, host)));
    scopes.push({ excludedTabIds, excludedInitiatorDomains, excludedRequestDomains: [chrome.runtime.id] });
  } else if (present.length > 0) {
    const excludedInitiatorDomains = theirsUnder(present).filter((host) => !activated.includes(host));
    scopes.push({ excludedTabIds, initiatorDomains: present, excludedInitiatorDomains });
  }
  if (visited.length > 0)
    scopes.push({ tabIds: [NO_TAB], initiatorDomains: visited, excludedInitiatorDomains: theirsUnder(visited) });
  return scopes;
}

export function reachOf(sessions: Session[], hosts: Map<Session, string[]>): Reach {
  const strict = sessions.filter((session) => hosts.has(session));
  const present = (some: Session[]): string[] => [...new Set(some.flatMap((session) => hosts.get(session) ?? []))];
  return {
    present: present(strict),
    visited: [...new Set(strict.flatMap((session) => session.visited ?? []))],
    activated: present(strict.filter((session) => session.unstored.activations)),
    originless: strict.some((session) => session.unstored.originless && session.visited?.length),
  };
}
