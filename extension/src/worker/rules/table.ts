// Turns a session's rules into the browser's. All sessions share one table of those, and a server
// chooses its sessions' rules, so none may crowd out or outrank another's.

import type { RequestRule, Rules, Situation } from "../../protocol.gen";
import type { Session } from "../session/sessions";
import { isUnder, READ_METHODS, rulesIn } from "./match";

export type Scope = chrome.declarativeNetRequest.RuleCondition;
export type Rule = Omit<chrome.declarativeNetRequest.Rule, "id">;

/** "other" has the pages that are fetched ahead. */
const PAGE_TYPES = ["main_frame", "sub_frame", "object", "other"] as const;
/** Each rule is installed for a session's tabs, its popups and its workers. */
const SCOPES = [undefined, undefined, undefined];
/** Under consent, its tabs may be in three situations at once. */
const SCOPES_UNDER_CONSENT: Situation[] = ["untouched", "screened", "confined", "confined", "worker"];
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
  let lastKind = "";
  for (const { domains, when: _, ...rest } of requests) {
    const [last, kind] = [entries.at(-1), JSON.stringify(Object.entries(rest).filter(([, value]) => value))];
    if (domains && last?.domains && kind === lastKind) for (const domain of domains) last.domains.push(domain);
    else entries.push({ ...rest, domains: domains && [...domains] });
    lastKind = kind;
  }
  return entries;
}

/** Whether an allow takes in every request to its domains that a block is for. */
function outreaches(allow: Entry, block: Entry): boolean {
  const narrows = (["reads", "writes", "pages", "scripted"] as const).some((limit) => allow[limit] && !block[limit]);
  return !narrows && !(allow.pattern || allow.method || allow.address || allow.from || allow.notFrom);
}

/** Makes each allow an exception to the blocks after it. One that names a port cannot be, and is lost. */
function withoutAllows(entries: Entry[]): Entry[] {
  return entries.flatMap((entry, index) => {
    if (entry.allow) return [];
    const earlier = entries.slice(0, index).filter((e) => e.allow && outreaches(e, entry));
    return earlier.some((e) => !e.domains) ? [] : [{ ...entry, except: earlier.flatMap((e) => e.domains ?? []) }];
  });
}

/** The hosts that are under both lists. A missing list has every host. */
function common(a: string[] | undefined, b: string[] | undefined): string[] | undefined {
  const within = (some: string[], others: string[]) =>
    some.filter((host) => others.some((other) => isUnder(host, other)));
  return a && b ? [...new Set([...within(a, b), ...within(b, a)])] : (a ?? b);
}

function conditionsOf(entry: Entry, scope: Scope): Scope[] {
  const excludedInitiatorDomains = [...(scope.excludedInitiatorDomains ?? []), ...(entry.notFrom ?? [])];
  const initiatorDomains = common(scope.initiatorDomains, entry.from);
  const methods = entry.method ? [entry.method.toLowerCase()] : entry.reads ? [...READ_METHODS] : undefined;
  // Unless they are listed, documents are left out.
  const allTypes = Object.values(chrome.declarativeNetRequest.ResourceType);
  const condition: Scope = {
    ...scope,
    initiatorDomains,
    excludedInitiatorDomains,
    resourceTypes: entry.pages ? [...PAGE_TYPES] : entry.scripted ? ["xmlhttprequest"] : allTypes,
    requestDomains: entry.domains,
    excludedRequestDomains: [...(scope.excludedRequestDomains ?? []), ...(entry.except ?? [])],
    regexFilter: entry.pattern,
    requestMethods: methods as Scope["requestMethods"],
    excludedRequestMethods: entry.writes && !methods ? [...READ_METHODS] : undefined,
  };
  if (initiatorDomains?.length === 0 || !isExpressible(entry)) return [];
  if (!entry.address) return [condition];
  const ends = entry.method ? ["|", "?", "#"] : [""];
  return ends.map((end) => ({ ...condition, urlFilter: `|${entry.address}${end}`, isUrlFilterCaseSensitive: true }));
}

/** A page chooses the method and the address that the person is asked about, and an odd one must not spoil the table. */
function isExpressible({ method = "post", address = "" }: Entry): boolean {
  return /^(post|put|patch|delete)$/i.test(method) && /^[!-~]*$/.test(address) && !/[*^|]/.test(address);
}

/** An allow outranks anyone's block of a lower priority, so a scope that others have too gets none. */
export function translate(requests: RequestRule[], scope: Scope, contested = false): Rule[] {
  const entries = contested ? withoutAllows(merged(requests)) : merged(requests);
  return entries.flatMap((entry, index) =>
    conditionsOf(entry, scope).map((condition) => ({
      priority: entries.length - index,
      action: { type: entry.allow ? "allow" : "block" },
      condition,
    })),
  );
}

/** Throws at a rule that the browser would not take, since it then takes nobody's. */
export async function checkRules({ requests }: Rules): Promise<void> {
  const isAscii = (text: unknown): boolean => typeof text === "string" && /^[!-~]+$/.test(text);
  for (const { domains, from, notFrom, pattern, method, address, allow, reads, writes } of requests) {
    if ([domains, from, notFrom].some((list) => list !== undefined && !(list.length > 0 && list.every(isAscii))))
      throw new Error("a domain is not valid");
    if ((reads && writes) || (address && pattern) || ((method || address) && !allow))
      throw new Error("a rule's conditions do not go together");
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
  const lists = [...new Map(all.map(({ requests }) => [JSON.stringify(requests), requests])).values()];
  const entries = lists.flatMap((list) => {
    const scopes = list.some(({ when }) => when) ? SCOPES_UNDER_CONSENT : SCOPES;
    return scopes.flatMap((situation) => translate(rulesIn(list, situation), {}));
  });
  const sizeOf = (value: unknown): number => JSON.stringify(value).length;
  return (
    entries.length <= TABLE.rules * share &&
    entries.filter(({ condition }) => condition.regexFilter).length <= TABLE.patterns * share &&
    sizeOf(all) <= TABLE.characters * share &&
    sizeOf(lists.map((list) => withoutAllows(merged(list)))) <= TABLE.characters * share
  );
}
