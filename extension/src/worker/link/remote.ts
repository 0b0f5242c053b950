// The link to a daemon in server mode.

import type { Authorize, Grant, Greeting, Refusal, Request, Welcome } from "../../protocol.gen";
import { UNAUTHORIZED } from "../../protocol.gen";
import { RemoteRules } from "../guard/remote-rules";
import { ignore, type Job, messageOf } from "../refusal";
import { randomHex, type ServerGrant } from "../settings";
import { exchange, hello, next } from "./handshake";
import { Link, type LinkParts } from "./link";

export const TOKEN_BYTES = 32;
const REQUEST_TIMEOUT_MS = 10_000;
/** Timers stand still while the machine sleeps, so a long wait for renewal is taken in steps. */
const RENEWAL_STEP_MS = 10 * 60_000;
const SHORTEST_RENEWAL_MS = 1000;
const MAX_PROBLEM = 120;

/** The server does not know the token or the link, and never will. */
export class Unauthorized extends Error {}

export async function authorize(address: string, request: Authorize): Promise<Grant> {
  const response = await fetch(address.replace(/^ws/, "http"), {
    method: "POST",
    body: JSON.stringify(request),
    credentials: "omit",
    redirect: "error",
    signal: AbortSignal.timeout(REQUEST_TIMEOUT_MS),
  }).catch(ignore);
  if (!response) throw new Error("It cannot be reached, or this browser does not trust its certificate.");
  const answer: Partial<Grant & Refusal> = (await response.json().catch(ignore)) ?? {};
  const { browserId = "", renewInMs } = answer;
  if (response.ok && /^[0-9a-f]{8}$/.test(browserId) && typeof renewInMs === "number") return { browserId, renewInMs };
  if (answer.reason === UNAUTHORIZED) throw new Unauthorized();
  if (response.status === 429) throw new Error("It has had too many attempts from this address. Wait a minute.");
  throw new Error(`It did not answer as a bsk server does (HTTP ${response.status}).`);
}

export class RemoteLink extends Link {
  protected readonly longestRetryMs = 10_000;
  /** Why the last attempt failed, for the person. */
  problem = "";

  private renewAt = 0;
  private renewal: ReturnType<typeof setTimeout> | undefined;
  private refreshing: Promise<void> | undefined;
  private readonly rules = new RemoteRules();

  constructor(
    readonly grant: ServerGrant,
    parts: LinkParts,
    private readonly local: Link,
  ) {
    super(grant.address, parts);
    // A laptop that changes networks would otherwise learn of it only from a missed heartbeat.
    // Without TLS the server is on loopback, which needs no network.
    if (!grant.address.startsWith("wss:")) return;
    (navigator as { connection?: EventTarget }).connection?.addEventListener("change", () => {
      if (!navigator.onLine) this.hangUp();
    });
  }

  protected override serve(request: Request, job: Job): Promise<unknown> {
    return this.rules.apply(request, this.sessions(), () => super.serve(request, job));
  }

  protected async dial(): Promise<WebSocket> {
    await this.refresh();
    return new WebSocket(this.grant.address);
  }

  protected async greet(socket: WebSocket, sessions: string[]): Promise<Welcome> {
    try {
      await next(socket, "open");
      const about = await hello(this.parts.settings, sessions, this.local.profile);
      const welcome = await exchange<Welcome>(socket, { token: this.grant.token, hello: about } satisfies Greeting);
      this.report("");
      return welcome;
    } catch (error) {
      this.report(`It did not take the connection: ${messageOf(error).slice(0, MAX_PROBLEM)}.`);
      throw error;
    }
  }

  /** Stops, forgets the token, and tells the server so if it is listening. */
  async leave(): Promise<void> {
    this.stop();
    const all = await this.parts.pairings.value;
    all.servers = all.servers.filter((grant) => grant !== this.grant);
    await this.parts.pairings.save();
    const { address, token, next } = this.grant;
    for (const held of [token, next]) if (held) void authorize(address, { token: held, leave: true }).catch(ignore);
  }

  /** Checks the token with the server, and replaces it if that is due. */
  private refresh(): Promise<void> {
    this.refreshing ??= this.present()
      .then(() => (Date.now() < this.renewAt ? undefined : this.renew()))
      .catch((error) => {
        if (error instanceof Unauthorized) this.stop();
        this.report(
          this.stopped ? "Its grant was revoked, or has expired. Pair again with a new link." : messageOf(error),
        );
        throw error;
      })
      .finally(() => {
        this.refreshing = undefined;
        this.planRenewal();
      });
    return this.refreshing;
  }

  private async present(): Promise<void> {
    const { address, token, next } = this.grant;
    this.renewAt = Date.now() + (await authorize(address, { token, next })).renewInMs;
    if (!next) return;
    Object.assign(this.grant, { token: next, next: undefined });
    await this.parts.pairings.save();
  }

  private async renew(): Promise<void> {
    this.grant.next = randomHex(TOKEN_BYTES);
    await this.parts.pairings.save();
    await this.present();
  }

  /** Renews while connected. Otherwise the next attempt to connect does. */
  private planRenewal(): void {
    clearTimeout(this.renewal);
    if (this.stopped) return;
    const left = this.renewAt - Date.now();
    const wait = left > 0 ? Math.min(Math.max(left, SHORTEST_RENEWAL_MS), RENEWAL_STEP_MS) : this.longestRetryMs;
    this.renewal = setTimeout(() => {
      if (this.stopped) return;
      if (Date.now() < this.renewAt || this.status.state === "waiting") this.planRenewal();
      else this.refresh().catch(ignore);
    }, wait);
  }

  private report(problem: string): void {
    if (problem === this.problem) return;
    this.problem = problem;
    this.changed.publish();
  }
}
