// The site rules as the worker applies them itself, to what is already in a tab.

import { Refused } from "../refusal";
import type { Session } from "../session/sessions";

export function hostOf(url: string | undefined): string {
  return URL.parse(URL.parse(url ?? "")?.origin ?? "")?.hostname ?? "";
}

export function isUnder(host: string, domain: string): boolean {
  return `.${host}`.endsWith(`.${domain}`);
}

/** Whether a session's rules block a request. */
export function refuses({ rules }: Session, url: string, writes = false): boolean {
  const host = hostOf(url).replace(/\.$/, "");
  if (!host) return false;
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
