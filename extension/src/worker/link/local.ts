// The link to the daemon on this machine.

import { type Challenge, type Config, LINK_PATH, type Proof, type Welcome } from "../../protocol.gen";
import { hex, randomHex, writtenConfig } from "../settings";
import { exchange, hello, next } from "./handshake";
import { Link, LinkFailure } from "./link";
import { reloadIfOutdated } from "./upgrade";

const PROBE_TIMEOUT_MS = 5000;
const NO_CONFIG: Omit<Config, "version"> = { port: 0, key: "" };

export class LocalLink extends Link {
  protected readonly longestRetryMs = 1000;
  private config = NO_CONFIG;

  protected override expectsDaemon(): boolean {
    return this.profile !== undefined || super.expectsDaemon();
  }

  /** Starts over, after the person has paired or disconnected. */
  reconsider(): void {
    this.config = NO_CONFIG;
    this.hangUp();
    this.changed.publish();
  }

  protected async dial(): Promise<WebSocket> {
    const config = (await writtenConfig()) ?? (await this.parts.pairings.value).local;
    if (!config) throw new LinkFailure("unpaired");
    this.config = config;
    this.profile = this.config.profile;
    const address = `127.0.0.1:${this.config.port}`;
    // Chrome delays WebSockets more after each failure, so look for a listener first.
    const signal = AbortSignal.timeout(PROBE_TIMEOUT_MS);
    await fetch(`http://${address}/`, { method: "HEAD", credentials: "omit", signal });
    // A daemon that answers has written out its own build.
    await reloadIfOutdated(this.parts);
    return new WebSocket(`ws://${address}${LINK_PATH}`);
  }

  /** Proves the key in both directions. Nothing about this browser is sent until the daemon has. */
  protected async greet(socket: WebSocket, sessions: string[]): Promise<Welcome> {
    const { config } = this;
    const { key, port, profile } = config;
    if (config === NO_CONFIG) throw new LinkFailure("unpaired");
    await next(socket, "open");
    const nonce = randomHex(16);
    const challenge = await exchange<Challenge>(socket, { nonce } satisfies Challenge);
    const proofOf = (role: string): Promise<string> => sign(key, `${role} ${port} ${nonce} ${challenge.nonce}`);
    if (challenge.proof !== (await proofOf("daemon"))) throw new LinkFailure("impostor");
    const about = { ...(await hello(this.parts.settings, sessions, profile)), profile };
    const proof: Proof = { proof: await proofOf("extension"), hello: about };
    const welcome = await exchange<Welcome>(socket, proof);
    if (this.config !== config) throw new LinkFailure("unpaired");
    return welcome;
  }
}

async function sign(key: string, text: string): Promise<string> {
  const bytes = new TextEncoder();
  const algorithm = { name: "HMAC", hash: "SHA-256" };
  const secret = await crypto.subtle.importKey("raw", bytes.encode(key), algorithm, false, ["sign"]);
  return hex(new Uint8Array(await crypto.subtle.sign("HMAC", secret, bytes.encode(text))));
}
