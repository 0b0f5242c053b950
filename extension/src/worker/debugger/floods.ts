// Keeps a page that floods its console or the network from starving other tabs.
//
// The browser queues every tab's events and replies together, on their way to this worker. Dropping
// events here would come too late, so their source is switched off.

import { within } from "../../time";
import { ignore, Refused } from "../refusal";
import type { Session } from "../session/sessions";
import type { Debuggee } from "./context";
import type { Worlds } from "./worlds";

type Source = "console" | "network";
/** A DevTools session: undefined is the main frame's. */
type Target = string | undefined;

/** How many console messages a tab may send at once, and how many requests. More is a flood. */
//bsk:limit page
const BURST = 2000;
/** How many more of those a tab may send each second. */
//bsk:limit page
const PER_SECOND = 100;
/** A large event counts once more for each so many characters. */
const CHARS_PER_EVENT = 8192;
/** After this long, the tab's next request switches a source on again. */
const PAUSE_MS = 10_000;
/** How many more events a flooding page may send before the debugger leaves it: it is in a loop, and cannot hear. */
//bsk:limit page
export const MAX_IGNORED = 5000;
const ANSWER_WAIT_MS = 1000;

/** The page's process keeps its latest bodies, for a capture or a refused write. No event carries one. */
export const NETWORK_OPTIONS = { maxTotalBufferSize: 8 << 20, maxResourceBufferSize: 2 << 20, maxPostDataSize: 1 };

export const CONSOLE_EVENTS = new Set(["Runtime.consoleAPICalled", "Runtime.exceptionThrown", "Log.entryAdded"]);

class Allowance {
  private left = BURST;
  private at = performance.now();

  take(cost: number): boolean {
    const now = performance.now();
    this.left = Math.min(this.left + ((now - this.at) / 1000) * PER_SECOND, BURST);
    this.at = now;
    if (this.left < cost) return false;
    this.left -= cost;
    return true;
  }
}

function freshAllowances(): Record<Source, Allowance> {
  return { console: new Allowance(), network: new Allowance() };
}

interface Tab extends Debuggee {
  readonly worlds: Worlds;
  readonly session: Session | undefined;
  readonly claimed: boolean;
  readonly recorded: boolean;
}

export class Floods {
  allowances = freshAllowances();
  private readonly shut: Record<Source, Set<Target>> = { console: new Set(), network: new Set() };
  private shutAt = 0;
  private ignored = 0;
  private detached = false;
  /** The session has sent the tab to another page, which starts with a whole allowance. */
  private leaving = false;
  private reopening: Promise<unknown> | undefined;

  constructor(
    private readonly tab: Tab,
    private readonly detach: () => void,
  ) {}

  /** Counts an event, and says whether anyone should hear of it. */
  admit(target: Target, method: string, params: object): boolean {
    const source = CONSOLE_EVENTS.has(method) ? "console" : method.startsWith("Network.") ? "network" : undefined;
    if (!source) return true;
    if (!this.shut[source].has(target)) {
      if (source === "network" && method !== "Network.requestWillBeSent") return true;
      if (this.allowances[source].take(1 + Math.floor(JSON.stringify(params).length / CHARS_PER_EVENT))) return true;
      this.close(source, target);
    } else if (++this.ignored === MAX_IGNORED && !this.tab.recorded) {
      this.detached = true;
      this.detach();
    }
    return false;
  }

  /** Returns why a request failed, if that is the flood. */
  explain(error: unknown): unknown {
    if (!this.detached) return error;
    const message = "the page sends console messages or requests without a pause, so the debugger left it";
    return new Refused("cdp_failed", "page_flooding", message, "navigate elsewhere, or close the tab");
  }

  /** Call before each request for the tab. */
  reopenIfDue(): void {
    if (performance.now() - this.shutAt >= PAUSE_MS) this.reopen("console", "network");
  }

  /** Call before the session navigates, and wait: a navigation is followed by its request. */
  beforeNavigation(): Promise<unknown> | undefined {
    this.leaving = true;
    this.allowances.network = new Allowance();
    this.reopen("network");
    return this.reopening;
  }

  onNewDocument(): void {
    if (this.leaving) this.allowances = freshAllowances();
    this.leaving = false;
    this.reopen("console", "network");
  }

  onTargetGone(target: Target): void {
    if ([this.shut.console.delete(target), this.shut.network.delete(target)].includes(true)) this.report();
  }

  /** Worlds are announced by the same switch as console messages. While it is off, it is switched on and off for them. */
  announceWorlds(): Promise<unknown> | undefined {
    if (this.shut.console.size === 0 || this.tab.recorded) return this.reopening;
    const toggle = (target: Target): Promise<void> =>
      this.tab.worlds.recount(target, () =>
        this.switchOff(target, "Runtime.discardConsoleEntries", "Runtime.enable", "Runtime.disable"),
      );
    return within(ANSWER_WAIT_MS, Promise.allSettled([...this.shut.console].map(toggle)));
  }

  reopen(...sources: Source[]): void {
    const work = sources.flatMap((source) => [...this.shut[source]].map((target) => this.open(source, target)));
    if (work.length === 0) return;
    this.ignored = 0;
    this.report();
    const reopening = within(ANSWER_WAIT_MS, Promise.allSettled(work)).then(() => {
      if (this.reopening === reopening) this.reopening = undefined;
    });
    this.reopening = reopening;
  }

  private open(source: Source, target: Target): Promise<unknown> {
    this.shut[source].delete(target);
    if (source === "network") return this.tab.send("Network.enable", NETWORK_OPTIONS, target);
    // The page then tells of the latest messages that were missed.
    const logs = this.tab.claimed ? ["Log.enable"] : [];
    return this.tab.worlds.recount(target, () => this.send(target, "Runtime.enable", ...logs));
  }

  private close(source: Source, target: Target): void {
    this.shut[source].add(target);
    this.shutAt = performance.now();
    this.report();
    // A recording hears of input through Runtime, and strict rules bypass service workers through Network.
    if (source === "console" ? this.tab.recorded : this.tab.session?.rules?.strict) return;
    const methods =
      source === "network"
        ? ["Network.disable"]
        : ["Runtime.disable", "Log.disable", "Runtime.discardConsoleEntries", "Log.clear"];
    void this.switchOff(target, ...methods).catch(ignore);
  }

  private async switchOff(target: Target, ...methods: string[]): Promise<void> {
    await this.send(target, ...methods);
    this.ignored = 0;
  }

  private send(target: Target, ...methods: string[]): Promise<unknown> {
    return Promise.all(methods.map((method) => this.tab.send(method, {}, target)));
  }

  private report(): void {
    const { tabId, claimed, session } = this.tab;
    const { console, network } = this.shut;
    if (claimed) session?.emit("tab.flooded", { tabId, console: console.size > 0, network: network.size > 0 });
  }
}
