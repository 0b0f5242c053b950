// The headers of a request or an answer, as they may leave the browser.

import { MASK } from "../../batch";
import { looksGenerated, strengthOf } from "../../page/masking/strength";

const CREDENTIAL =
  /cookie|auth(?!ority)|token|secret|passw|key(?!s)|session|csrf|xsrf|nonce|credential(?!s)|signature|jwt|assertion|ticket|\b(sid|otp|dpop)\b/i;
/** These are known to hold no credential, though their values may look like one. An address is masked as any other. */
const DESCRIPTIVE =
  /^(:|accept|access-control-|cache-|content-(?!security)|if-|sec-ch-|sec-fetch-)|^(etag|date|expires|last-modified|link|location|origin|referer|user-agent|vary|traceparent)$|(request|correlation|trace)-?id$/i;
const TOKEN = /[\w+/=.~-]{16,}/g;

export function maskedHeaders(headers: Record<string, string>): Record<string, string> {
  const entries = Object.entries(headers).map(([name, value]) => {
    if (CREDENTIAL.test(name)) return [name.toLowerCase(), MASK];
    const mask = (run: string): string => (looksGenerated(run) || /^\d+$/.test(run) ? MASK : run);
    return [name.toLowerCase(), DESCRIPTIVE.test(name) ? value : value.replace(TOKEN, mask)];
  });
  return Object.fromEntries(entries);
}

/** The credentials in a request's headers, which a body may have brought or may repeat. */
export function credentialsIn(headers: Record<string, string>): string[] {
  return Object.entries(headers).flatMap(([name, value]) => {
    const credential = value.trim().split(" ").at(-1) ?? "";
    const isSecret = /authorization/i.test(name)
      ? credential.length >= 8 && strengthOf(credential) === "strong"
      : /token|secret|api.?key|csrf|xsrf/i.test(name) && looksGenerated(credential);
    return isSecret ? credential : [];
  });
}
