// What outlives the browser's process. Only the extension's own pages change it.

import type { Config, Hold, Preferences } from "../protocol.gen";
import { ignore } from "./refusal";

export const LOCAL_LINK = "local";

/** What a server knows this browser by. */
export interface ServerGrant {
  address: string;
  browserId: string;
  token: string;
  /** The token's successor, from before the server is told of it until it has agreed. */
  next?: string;
}

export type Settings = ReturnType<typeof loadSettings>;

export function loadSettings(): Stored<
  Preferences & { version: 1; instanceId: string; label: string; welcomed?: true }
> {
  const preferences: Preferences = { confirmBorrow: true, allowHelp: true };
  return new Stored("settings", { version: 1, instanceId: randomHex(4), label: "", ...preferences });
}

/** The daemons that the person has paired. The local one stands in for config.json. */
export function loadPairings(): Stored<{ version: 1; servers: ServerGrant[]; local?: { port: number; key: string } }> {
  return new Stored("pairings", { version: 1, servers: [] });
}

/** A session's download that has not been fetched. Misses counts how often the browser did not know it. */
export type Leftover = { session: string; id: number; startTime: string; misses: number };

export function loadLeftovers(): Stored<{ version: 1; files: Leftover[] }> {
  return new Stored("leftovers", { version: 1, files: [] });
}

/** A hold on the agents of one link or, without that, of all. */
export type PlacedHold = Hold & { link?: string };

export function loadHolds(): Stored<{ version: 1; holds: PlacedHold[] }> {
  return new Stored("holds", { version: 1, holds: [] });
}

/** The file that bsk writes beside the extension, and rewrites when the daemon's port changes. */
export function writtenConfig(): Promise<Config | undefined> {
  return fetch("config.json", { cache: "no-store" })
    .then((response) => response.json())
    .catch(ignore);
}

class Stored<Value extends object> {
  readonly value: Promise<Value>;

  constructor(
    private readonly key: string,
    defaults: Value,
  ) {
    this.value = this.load(defaults);
  }

  private async load(defaults: Value): Promise<Value> {
    // The page script shares the content scripts' world, and has no business with our storage.
    await chrome.storage.local.setAccessLevel?.({ accessLevel: "TRUSTED_CONTEXTS" }).catch(ignore);
    const stored = (await chrome.storage.local.get<Record<string, Value>>(this.key))[this.key];
    if (!stored) await chrome.storage.local.set({ [this.key]: defaults });
    return { ...defaults, ...stored };
  }

  /** Also call it after changing the value in place. */
  async save(change: Partial<Value> = {}): Promise<void> {
    await chrome.storage.local.set({ [this.key]: Object.assign(await this.value, change) });
  }
}

export function randomHex(bytes: number): string {
  return hex(crypto.getRandomValues(new Uint8Array(bytes)));
}

export function hex(bytes: Uint8Array): string {
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}
