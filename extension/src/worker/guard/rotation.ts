// Tells a site's routine replacement of a session cookie from a change of account. Both only put one
// opaque value in the place of another, so the evidence is the request that was answered with the new
// one. Without evidence, it is a change of account.

import { namesACredential, sameClaims } from "../../account-keys";

/** A response comes just before the change of its cookie. */
const REMEMBER_MS = 5000;
const RENEWS = /refresh|renew|rotat|keep.?alive|heartbeat|\b(ping|poll|extend|touch)\b/i;
const CHANGES_ACCOUNT =
  /(log|sign).?(in|on|out|off|up)|switch|impersonat|masquerad|\b(as|su|sudo|become|assume|select|choose|change|callback|sso|saml|oauth2?|magic|verify|confirm|invite|token)\b/i;
/** A parameter that says which part of a list is wanted, or defeats a cache. */
const NAMES_NOBODY =
  /^(_|t|ts|v|cb|r|n|rand(om)?|time(stamp)?|since|after|cursor|offset|limit|page|per_page|sort|order|q|query|search|tab|state|lang)$/;

export type Exchange = Pick<chrome.webRequest.OnHeadersReceivedDetails, "method" | "url" | "statusCode">;

/** Whether a request can hardly have asked for another account: it went through, and only read or renewed. */
export function isRoutine({ method, url, statusCode }: Exchange): boolean {
  const { pathname, searchParams } = new URL(url);
  const succeeded = (statusCode >= 200 && statusCode < 300) || statusCode === 304;
  const namesNobody = [...searchParams.keys()].every((name) => NAMES_NOBODY.test(name));
  const renews = RENEWS.test(pathname);
  const changesAccount = CHANGES_ACCOUNT.test(renews ? pathname.replace(/token|oauth2?/gi, "") : pathname);
  return succeeded && namesNobody && !changesAccount && (renews || method === "GET");
}

/** What remains of a value without its generated parts, such as the name in "ann|1700000000|9f3a…". */
function wordsOf(value: string): string {
  return value.replace(/[\w+/=%-]{16,}|[a-z]*\d[a-z\d]*/gi, "");
}

export class Rotations {
  /** When each cookie, as "name=value", came in the answer to a routine request. */
  private readonly routine = new Map<string, number>();
  /** A sign-in often ends in a redirect to an ordinary page. */
  private readonly redirected = new Set<string>();

  private readonly onResponse = (response: chrome.webRequest.OnHeadersReceivedDetails): undefined => {
    const { requestId, statusCode, responseHeaders = [] } = response;
    if (statusCode >= 300 && statusCode < 400 && statusCode !== 304) return void this.redirected.add(requestId);
    if (this.redirected.delete(requestId)) return;
    const cookies = responseHeaders.filter(({ name }) => name.toLowerCase() === "set-cookie");
    if (cookies.length === 0 || !isRoutine(response)) return;
    for (const [cookie, at] of this.routine) if (Date.now() - at > REMEMBER_MS) this.routine.delete(cookie);
    for (const { value = "" } of cookies) this.routine.set(value.split(";", 1)[0]?.trim() ?? "", Date.now());
  };

  /** The browser shows these headers at a cost to each request, so that is only while there is a session. */
  listen(needed: boolean): void {
    const event = chrome.webRequest.onHeadersReceived;
    if (needed === event.hasListener(this.onResponse)) return;
    const types = ["main_frame", "sub_frame", "xmlhttprequest", "ping"] as chrome.webRequest.ResourceType[];
    if (needed)
      event.addListener(this.onResponse, { urls: ["<all_urls>"], types }, ["responseHeaders", "extraHeaders"]);
    else event.removeListener(this.onResponse);
    this.routine.clear();
    this.redirected.clear();
  }

  /** Whether a cookie's new value stands for the same account as its old one. */
  keepsAccount(name: string, before: string, now: string): boolean {
    const claims = sameClaims(before, now);
    if (claims !== undefined) return claims;
    const alike = before !== "" && now !== "" && wordsOf(before) === wordsOf(now);
    return alike && namesACredential(name) && this.routine.has(`${name}=${now}`);
  }
}
