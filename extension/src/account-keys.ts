// Which cookies and storage keys say who is signed in. Names are nearly all that there is to go by.

const ACCOUNT =
  /auth|token|sess|sid\b|jwt|user|uid|account|log(ged)?.?in|sign(ed)?.?in|identity|credential|tenant|workspace|org|team|company|profile/i;
const ANALYTICS =
  /^(_+(ga|gid|gat|gcl|gac|utm|fb[pc]|hj|pk_|uet|cl[cs]k|hs|hp2|dd_|tt|pin_|scid|mkto|vwo|opt|cf|stripe|shopify_[sy])|ajs_|amp_|amplitude|mp_|ph_|s_(cc|sq|vi|fid)|amcv|ai_(user|session)|hubspotutk|intercom-|optimizely|optanon|cf_|awsalb|ak_bmsc|bm_|_abck|datadome|fs_|sentry|statsig|nrba)|analytics|telemetry|tracking|consent/i;
/** These change on their own, while the account stays the same. */
const ROTATING = /[cx]srf|nonce|expir|last.?(activ|seen)|heartbeat/i;

/** A cookie that is hidden from scripts is taken to be a credential, whatever its name. */
export function namesAnAccount(name: string, httpOnly = false): boolean {
  return !ANALYTICS.test(name) && !ROTATING.test(name) && (httpOnly || ACCOUNT.test(name));
}

/** False for a name such as account_id, whose value is the account itself. */
export function namesACredential(name: string): boolean {
  return (
    /auth|token|sess|sid\b|jwt/i.test(name) || !/user|uid|account|tenant|workspace|org|team|company|profile/i.test(name)
  );
}

/** The claims that differ between any two tokens. */
const PER_TOKEN = /^(iat|exp|nbf|jti|nonce|auth_time|sid|session_id|[ac]t?_hash|uti|rh|aio)$/;

function claimsOf(token: string): string | undefined {
  const payload = /^eyJ[\w-]*\.(eyJ[\w-]*)\.[\w-]*$/.exec(token)?.[1] ?? "";
  try {
    const claims = Object.entries(JSON.parse(atob(payload.replaceAll("-", "+").replaceAll("_", "/"))));
    const lasting = claims.filter(([name]) => !PER_TOKEN.test(name)).sort();
    return lasting.some(([name]) => /^(sub|email|id)$|user|uid/i.test(name)) ? JSON.stringify(lasting) : undefined;
  } catch {
    return undefined;
  }
}

/** Whether two JSON Web Tokens say the same of their account. Undefined unless both are such tokens, and name one. */
export function sameClaims(one: string, other: string): boolean | undefined {
  const [ours, theirs] = [claimsOf(one), claimsOf(other)];
  return ours && theirs ? ours === theirs : undefined;
}

/** What the page script tells the worker when another document changes such a key. */
export interface StorageChange {
  kind: "accountStorageChanged";
  /** The address of the document that changed it. */
  source: string;
}
