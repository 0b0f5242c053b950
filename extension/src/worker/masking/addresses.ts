// An address can hold a secret before any page has shown it to be one. The daemon then has it, and must be told.

import type { Spellings } from "./spellings";

const MAX_KEPT = 200;
const ADDRESS = /(?<="url":")[^"]{8,4096}/g;

export class SentAddresses {
  private readonly addresses = new Set<string>();
  private readonly late = new Set<string>();

  /** Notes the addresses in a message, as the daemon gets it. */
  note(json: string): void {
    for (const [address] of json.matchAll(ADDRESS)) this.addresses.add(address);
    const excess = Math.max(this.addresses.size - MAX_KEPT, 0);
    for (const old of this.addresses.keys().take(excess)) this.addresses.delete(old);
  }

  search(secrets: Spellings[]): void {
    const sent = secrets.length > 0 ? [...this.addresses].join('"') : "";
    for (const [start, end] of secrets.flatMap((secret) => secret.spansIn(sent))) this.late.add(sent.slice(start, end));
  }

  /** The secrets that have been found in them since the last call. They are encoded, or they would be masked on the way. */
  take(): string[] {
    const late = Array.from(this.late, (secret) => btoa(String.fromCharCode(...new TextEncoder().encode(secret))));
    this.late.clear();
    return late;
  }
}
