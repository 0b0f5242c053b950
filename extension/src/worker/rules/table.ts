// Turns a session's rules into the browser's. All sessions share one table of those, and a server
// chooses its sessions' rules, so none may crowd out or outrank another's.

import type { RequestRule, Rules } from "../../protocol.gen";
import type { Session } from "../session/sessions";

export type Scope = chrome.declarativeNetRequest.RuleCondition;
type Rule = Omit<chrome.declarativeNetRequest.Rule, "id">;

export const READ_METHODS = ["get", "head", "options"] as const;

/** Each rule is installed for a session's tabs, its popups and its workers. */
const SCOPES = 3;
/** What Chrome gives an extension. It sets no size, but the rules are also kept in session storage. */
const TABLE = { rules: 5000, patterns: 1000, characters: 5_000_000 };
const SHARES = { local: 0.7, oneServer: 0.1, allServers: 0.3 };

interface Entry extends RequestRule {
  /** Domains that the entry leaves alone. */
  except?: string[];
}

/** Joins neighbours that differ only in their domains, so that a list of sites costs one rule. */
function merged(requests: RequestRule[]): Entry[] {
  const entries: Entry[] = [];
  for (const { allow = false, writes = false, pattern, domains } of requests) {
    const last = entries.at(-1);
    if (domains && last?.domains && last.allow === allow && last.writes === writes && last.pattern === pattern)
      for (const domain of domains) last.domains.push(domain);
    else entries.push({ allow, writes, pattern, domains: domains && [...domains] });
  }
  return entries;
}

/** Makes each allow an exception to the blocks after it. One that names a port cannot be, and is lost. */
function withoutAllows(entries: Entry[]): Entry[] {
  return entries.flatMap((entry, index) => {
    if (entry.allow) return [];
    const earlier = entries.slice(0, index).filter((e) => e.allow && !e.pattern && (entry.writes || !e.writes));
    return earlier.some((e) => !e.domains) ? [] : [{ ...entry, except: earlier.flatMap((e) => e.domains ?? []) }];
  });
}

/** An allow outranks anyone's block of a lower priority, so a scope that others have too gets none. */
export function translate(requests: RequestRule[], scope: Scope, contested = false): Rule[] {
  const entries = contested ? withoutAllows(merged(requests)) : merged(requests);
  return entries.map((entry, index) => ({
    priority: entries.length - index,
    action: { type: entry.allow ? "allow" : "block" },
    condition: {
      ...scope,
      // Unless they are listed, documents are left out.
      resourceTypes: Object.values(chrome.declarativeNetRequest.ResourceType),
      requestDomains: entry.domains,
      excludedRequestDomains: [...(scope.excludedRequestDomains ?? []), ...(entry.except ?? [])],
      regexFilter: entry.pattern,
      excludedRequestMethods: entry.writes ? [...READ_METHODS] : undefined,
    },
  }));
}

/** Throws at a rule that the browser would not take, since it then takes nobody's. */
export async function checkRules({ requests }: Rules): Promise<void> {
  const isAscii = (text: unknown): boolean => typeof text === "string" && /^[!-~]+$/.test(text);
  for (const { domains, pattern } of requests) {
    if (domains !== undefined && !(domains.length > 0 && domains.every(isAscii)))
      throw new Error("a domain is not valid");
    if (pattern !== undefined && !isAscii(pattern)) throw new Error("a pattern is not valid");
  }
  const patterns = new Set(requests.flatMap(({ pattern }) => pattern ?? []));
  if (patterns.size > TABLE.patterns) throw new Error("they have too many patterns");
  for (const regex of patterns) {
    const { isSupported } = await chrome.declarativeNetRequest.isRegexSupported({ regex, isCaseSensitive: false });
    if (!isSupported) throw new Error("a pattern is not valid");
    new RegExp(regex); // the worker applies it too
  }
}

/** Throws unless the rules fit their link's share of the table, beside those of its other sessions. */
export function checkShare(session: Session, rules: Rules): void {
  const fits = (share: number, counts: (other: Session) => boolean): boolean => {
    const others = session.sessions.all().filter((other) => other !== session && counts(other));
    return isWithin(share, [rules, ...others.flatMap((other) => other.rules ?? [])]);
  };
  const own = fits(session.isRemote ? SHARES.oneServer : SHARES.local, (other) => other.link === session.link);
  if (!own || (session.isRemote && !fits(SHARES.allServers, (other) => other.isRemote)))
    throw new Error("they exceed this daemon's share of the browser's rules");
}

function isWithin(share: number, all: Rules[]): boolean {
  // Sessions with the same rules share them.
  const lists = [...new Map(all.map(({ requests }) => [JSON.stringify(requests), requests])).values()].map(merged);
  const entries = lists.flat();
  const sizeOf = (value: unknown): number => JSON.stringify(value).length;
  return (
    entries.length * SCOPES <= TABLE.rules * share &&
    entries.filter(({ pattern }) => pattern).length * SCOPES <= TABLE.patterns * share &&
    sizeOf(all) <= TABLE.characters * share &&
    sizeOf(lists.map(withoutAllows)) <= TABLE.characters * share
  );
}
