// Finds a password that a page has put into base64 or hex, as some do before they send it.

import { MASK } from "../../batch";
import { hex } from "../settings";
import { replaceSecrets, Spellings } from "./spellings";

const MIN_BYTES = 6;
const MAX_BYTES = 256;
const FOUND = "\uffff";
/** The characters on either side of a match share bits with the password. */
const WITH_EDGES = /[a-z\d]?\uffff[a-z\d]{0,2}/gi;

function encodingsOf(password: string): string[] {
  const bytes = new TextEncoder().encode(password);
  if (bytes.length < MIN_BYTES || bytes.length > MAX_BYTES) return [];
  // As a part of a longer text, it may begin at any of the three bytes of a group.
  const base64 = [0, 1, 2].map((shift) => {
    const whole = btoa("\0".repeat(shift) + String.fromCharCode(...bytes));
    return whole.slice(Math.ceil((shift * 4) / 3), Math.floor(((shift + bytes.length) * 4) / 3));
  });
  const forUrls = base64.map((text) => text.replaceAll("+", "-").replaceAll("/", "_"));
  const digits = hex(bytes);
  return [...new Set([...base64, ...forUrls, digits, digits.toUpperCase()])];
}

export function maskEncoded(text: string, passwords: string[]): string {
  const encodings = passwords.flatMap(encodingsOf).map((encoding) => new Spellings(encoding));
  const marked = replaceSecrets(text, encodings, () => FOUND);
  return marked === text ? text : marked.replace(WITH_EDGES, MASK);
}
