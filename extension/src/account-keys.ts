// Which cookies and storage keys say who is signed in. Names are all that there is to go by.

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

/** What the page script tells the worker when another document changes such a key. */
export interface StorageChange {
  kind: "accountStorageChanged";
  /** The address of the document that changed it. */
  source: string;
}
