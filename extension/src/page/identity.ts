import { numbering } from "./nodes";

/** Which document this is, and what it knows of where it came from. */
export interface Identity {
  token: string;
  url: string;
  /** "null" in a sandbox. */
  origin: string;
  referrer: string;
  hasOpener: boolean;
}

export function frameAddress(owner: Element & { src?: string; data?: string }): string {
  return owner.hasAttribute("srcdoc") ? "" : (owner.src ?? owner.data ?? "");
}

export function identity(): Identity {
  const { referrer } = document;
  return { token: numbering().document, url: location.href, origin, referrer, hasOpener: window.opener !== null };
}
