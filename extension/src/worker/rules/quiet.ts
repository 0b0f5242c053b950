// Tabs that had an agent's input while it could only read. Their pages may still hold a change that
// they will try to save, so their writes stay blocked when they close, go back to the person, or lose their session.

import type { RequestRule } from "../../protocol.gen";
import { hostOf, isUnder } from "./match";
import { NO_TAB } from "./scopes";
import type { Scope } from "./table";

const KEY = "quiet tabs";
/** A closed page's last requests have all been made by then. */
const AFTER_CLOSE_MS = 5000;
/** A page hands its work to a worker within this long. */
const AFTER_INPUT_MS = 6000;

interface Quiet {
  origin: string;
  /** When its last input was, and whether the person had the site open then, without a worker. */
  at: number;
  shared: boolean;
  closedAt?: number;
}

export const NO_WRITES: RequestRule[] = [{ writes: true }];

export class QuietTabs {
  private tabs = new Map<number, Quiet>();
  private timer: ReturnType<typeof setTimeout> | undefined;
  readonly loaded = chrome.storage.session.get<Record<string, string>>(KEY).then((stored) => {
    this.tabs = new Map(JSON.parse(stored[KEY] ?? "[]"));
  });

  /** changed hears that the scopes may have. */
  constructor(private readonly changed: () => void) {}

  has(tabId: number): boolean {
    return this.tabs.has(tabId);
  }

  /** The tabs that are still open, each with its page's origin. */
  open(): [tabId: number, origin: string][] {
    return [...this.tabs].flatMap(([tabId, { origin, closedAt }]) => (closedAt ? [] : [[tabId, origin]]));
  }

  noteInput(tabId: number, origin: string, shared: boolean): Promise<void> | undefined {
    const known = this.tabs.get(tabId);
    this.tabs.set(tabId, { origin, at: Date.now(), shared });
    return known?.origin === origin && known.shared === shared ? undefined : this.save();
  }

  noteClosed(tabId: number): void {
    const quiet = this.tabs.get(tabId);
    if (!quiet) return;
    quiet.closedAt = Date.now();
    void this.save();
  }

  release(tabId: number): void {
    if (this.tabs.delete(tabId)) void this.save();
  }

  private save(): Promise<void> {
    this.changed();
    return chrome.storage.session.set({ [KEY]: JSON.stringify([...this.tabs]) });
  }

  /** Where writes must be blocked beyond the sessions' own rules, which leave alone the workers of the person's sites. */
  scopes(isHeld: (tabId: number) => boolean, personsHosts: string[]): Scope[] {
    const now = Date.now();
    for (const [tabId, { closedAt }] of this.tabs) if (closedAt && now - closedAt > AFTER_CLOSE_MS) this.release(tabId);
    const [tabIds, hosts, ends] = [[] as number[], new Set<string>(), [] as number[]];
    for (const [tabId, { origin, at, shared, closedAt }] of this.tabs) {
      const host = hostOf(origin);
      const theirs = personsHosts.some((one) => isUnder(one, host));
      if (!isHeld(tabId)) tabIds.push(tabId);
      if (theirs ? shared || now - at < AFTER_INPUT_MS : !isHeld(tabId)) hosts.add(host);
      ends.push(at + AFTER_INPUT_MS, (closedAt ?? 0) + AFTER_CLOSE_MS);
    }
    clearTimeout(this.timer);
    const next = Math.min(...ends.filter((end) => end >= now));
    if (Number.isFinite(next)) this.timer = setTimeout(this.changed, next - now + 1);
    const ofWorkers = hosts.size > 0 ? [{ tabIds: [NO_TAB], initiatorDomains: [...hosts] }] : [];
    return tabIds.length > 0 ? [{ tabIds }, ...ofWorkers] : ofWorkers;
  }
}
