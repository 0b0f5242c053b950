// The site rules as the worker applies them itself, to what is already in a tab.

import type { RequestRule, Situation } from "../../protocol.gen";
import { Refused } from "../refusal";
import type { Session } from "../session/sessions";

export const READ_METHODS = ["get", "head", "options"] as const;

/** A request, as far as rules can tell one from another. By default it is a GET for part of a page. */
export interface Probe {
  url: string;
  method?: string;
  page?: boolean;
  /** The host that made it. */
  from?: string;
}

export function hostOf(url: string | undefined): string {
  return URL.parse(URL.parse(url ?? "")?.origin ?? "")?.hostname ?? "";
}

export function isUnder(host: string, domain: string): boolean {
  return `.${host}`.endsWith(`.${domain}`);
}

export function isWrite(method: string): boolean {
  return !READ_METHODS.some((name) => name === method.toLowerCase());
}

/** The rules that hold in a situation. In none, as while the person works in a tab, those are the policy's own. */
export function rulesIn(requests: RequestRule[], situation: Situation | undefined): RequestRule[] {
  return requests.filter(({ when }) => !when || when.some((one) => one === situation));
}

function matches(rule: RequestRule, { url, method = "GET", page = false, from = "" }: Probe, host: string): boolean {
  const under = (name: string, domains: string[]): boolean => domains.some((domain) => isUnder(name, domain));
  return (
    !(isWrite(method) ? rule.reads : rule.writes) &&
    (rule.method ?? method) === method &&
    !(page ? rule.scripted : rule.pages) &&
    (!rule.domains || under(host, rule.domains)) &&
    (!rule.from || under(from, rule.from)) &&
    !under(from, rule.notFrom ?? []) &&
    (!rule.address || (rule.method ? url.split(/[?#]/)[0] === rule.address : url.startsWith(rule.address))) &&
    new RegExp(rule.pattern ?? "").test(url)
  );
}

/** Whether a session's rules block a request. */
export function refuses({ rules }: Session, probe: Probe, situation?: Situation): boolean {
  const host = hostOf(probe.url).replace(/\.$/, "");
  if (!host) return false;
  const first = rulesIn(rules?.requests ?? [], situation).find((rule) => matches(rule, probe, host));
  return first !== undefined && !first.allow;
}

/** Whether a session is kept from a document with this source. Null, for one that cannot be told, may be any site. */
export function denies(session: Session, source: string | null): boolean {
  if (source === null) return session.rules?.requests.some((rule) => !rule.allow && !rule.writes) ?? false;
  return refuses(session, { url: `${URL.parse(source)?.origin}/`, page: true }, "confined");
}

/** Whether a page of this origin may not even write to itself, once the session has sent it input. */
export function mayOnlyRead(session: Session, origin: string): boolean {
  return refuses(session, { url: `${origin}/`, method: "PUT", from: hostOf(origin) }, "confined");
}

export function siteDenied(): Refused {
  const hint = "see `bsk access list` and `bsk policy show`";
  const message = "the policy, or the lack of a grant, keeps the session off that site";
  return new Refused("permission_denied", "site_denied", message, hint);
}
