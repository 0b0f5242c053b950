// The daemons that this browser works for, which the person pairs and unpairs. Each hears only of its own sessions.

import { type PairedView, type PairingLink, parsePairingLink } from "../../ui/pairing-state";
import type { LinkStatus } from "../../ui/state";
import { messageOf } from "../refusal";
import type { Session } from "../session/sessions";
import { LOCAL_LINK, randomHex, type ServerGrant, writtenConfig } from "../settings";
import { Topic } from "../topic";
import type { Link, LinkParts } from "./link";
import { LocalLink } from "./local";
import { authorize, RemoteLink, TOKEN_BYTES, Unauthorized } from "./remote";

function viewOf(link: Link, title: string, detail: string, problem = detail): PairedView {
  const connected = link.status.state === "connected" && !link.stopped;
  if (link.status.state === "mismatch")
    problem = "Its version of bsk and this extension’s differ. Upgrade the older one.";
  return { id: link.id, title, connected, detail: connected ? detail : problem };
}

export class Links {
  readonly local: LocalLink;
  /** Published when a link comes, goes or changes its status. */
  readonly changed = new Topic();
  private readonly servers = new Map<string, RemoteLink>();
  /** The token offered with each link's secret. If an answer is lost, only the same token can ask again. */
  private readonly offered = new Map<string, string>();
  private restored: Promise<unknown> | undefined;

  constructor(private readonly parts: LinkParts) {
    this.local = new LocalLink(LOCAL_LINK, parts);
    this.local.changed.subscribe(() => this.changed.publish());
    parts.sessions.events.subscribe((session, event, data) => this.of(session)?.emit(event, data, session));
    parts.sessions.holds.resumedElsewhere.subscribe((ids) => this.local.emit("holds.resumed", ids));
    parts.sessions.holds.ownChanged.subscribe(() => {
      for (const link of this.all()) link.reportHolds();
    });
  }

  all(): Link[] {
    return [this.local, ...this.servers.values()];
  }

  /** The local link's status, unless that daemon is merely absent and a server is there. */
  get status(): LinkStatus {
    const { status } = this.local;
    if (status.state !== "waiting" && status.state !== "unpaired") return status;
    return this.all().find((link) => link.status.state === "connected")?.status ?? status;
  }

  of(session: Session): Link | undefined {
    return session.isRemote ? this.servers.get(session.link) : this.local;
  }

  /** Starts every link that is not running. */
  connect(): Promise<unknown> {
    this.local.start();
    this.restored ??= this.parts.pairings.value.then(({ servers }) => servers.map((one) => this.connectServer(one)));
    return this.restored;
  }

  private connectServer(grant: ServerGrant): void {
    const link = new RemoteLink(grant, this.parts, this.local);
    this.servers.set(link.id, link);
    link.changed.subscribe(() => {
      if (link.stopped && this.servers.get(link.id) === link) void this.closeSessions(link);
      this.changed.publish();
    });
    this.changed.publish();
    link.start();
  }

  private async closeSessions(link: Link): Promise<void> {
    await this.parts.sessions.loaded;
    await Promise.allSettled(link.sessions().map((session) => this.parts.tabs.closeSession(session)));
  }

  /** Pairs with the daemon that printed the link. Returns what went wrong, or "". */
  async pair(text: string): Promise<string> {
    const link = parsePairingLink(text);
    if (typeof link === "string") return link;
    await this.connect();
    return link.kind === "local" ? this.pairLocal(link) : this.pairServer(link);
  }

  private async pairLocal({ port, key }: PairingLink & { kind: "local" }): Promise<string> {
    if (await writtenConfig()) return "bsk wrote out this extension, so it already knows this machine’s daemon.";
    await this.parts.pairings.save({ local: { port, key } });
    this.local.reconsider();
    return "";
  }

  private async pairServer({ address, host, secret }: PairingLink & { kind: "server" }): Promise<string> {
    const earlier = (): RemoteLink | undefined => this.servers.get(address);
    if (earlier()?.status.state === "connected") return `This browser is already connected to ${host}.`;
    const token = this.offered.get(secret) ?? randomHex(TOKEN_BYTES);
    this.offered.set(secret, token);
    let browserId: string;
    try {
      ({ browserId } = await authorize(address, { token, pairing: secret }));
    } catch (error) {
      if (error instanceof Unauthorized) return "This link has been used, or has expired. Ask for a new one.";
      return `Not paired with ${host}. ${messageOf(error)}`;
    }
    if (earlier()?.grant.token === token) return ""; // the person pressed twice
    await this.unpair(address);
    const grant = { address, browserId, token };
    (await this.parts.pairings.value).servers.push(grant);
    this.connectServer(grant);
    await this.parts.pairings.save();
    return "";
  }

  /** Forgets a daemon and ends its sessions, whether or not it can be reached. */
  async unpair(id: string): Promise<void> {
    await this.connect();
    if (id === this.local.id) {
      await this.parts.pairings.save({ local: undefined });
      this.local.reconsider();
      return this.closeSessions(this.local);
    }
    const link = this.servers.get(id);
    if (!link) return;
    this.servers.delete(id);
    this.changed.publish();
    await link.leave();
    await this.closeSessions(link);
    await this.parts.sessions.holds.forget(id);
  }

  async pairedViews(): Promise<PairedView[]> {
    await this.connect();
    const views = [...this.servers.values()].map((link) => {
      const detail = `Its agents know this browser as ${link.grant.browserId}.`;
      return viewOf(link, new URL(link.id).host, detail, link.problem || "Connecting…");
    });
    const { local } = await this.parts.pairings.value;
    if (local) views.unshift(viewOf(this.local, "This machine", `Port ${local.port}. If that changes, pair again.`));
    return views;
  }
}
