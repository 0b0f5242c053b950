// What passes between the worker and the popup's pairing section.

import { LOCAL_PAIRING } from "../protocol.gen";

/** A daemon that the person paired by pasting a link. */
export interface PairedView {
  /** The id of its link. */
  id: string;
  title: string;
  connected: boolean;
  detail: string;
}

export type PairingRequest = { kind: "pair"; link: string } | { kind: "unpair"; id: string };

export type PairingLink =
  { kind: "server"; address: string; host: string; secret: string } | { kind: "local"; port: number; key: string };

const LOOPBACK = ["localhost", "127.0.0.1", "[::1]"];

/** Reads what `bsk daemon pair` printed. A text says why it is not that. */
export function parsePairingLink(text: string): PairingLink | string {
  // A terminal may have wrapped the line.
  const url = URL.parse(text.replace(/\s/g, ""));
  if (!url || !/^wss?:$/.test(url.protocol) || url.username || url.password || url.search) {
    return "That is not a pairing link. “bsk daemon pair” prints one.";
  }
  if (url.protocol === "ws:" && !LOOPBACK.includes(url.hostname))
    return "A link to another machine must begin with wss://.";
  const secret = url.hash.slice(1);
  const key = secret.slice(LOCAL_PAIRING.length);
  if (
    secret.startsWith(LOCAL_PAIRING) &&
    url.protocol === "ws:" &&
    url.hostname === "127.0.0.1" &&
    /^\w{52}$/.test(key)
  ) {
    return { kind: "local", port: Number(url.port || 80), key };
  }
  if (!/^[0-9a-f]{64}$/.test(secret)) return "The part after # is missing or damaged. Copy the whole link.";
  return { kind: "server", address: url.origin + url.pathname, host: url.host, secret };
}
