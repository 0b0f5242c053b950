// Lets daemons in and puts them out, at the person's word.

import { type PairedView, type PairingLink, parsePairingLink } from "../ui/pairing-state";
import { claims } from "./claims";
import type { Link, Serve } from "./link";
import { links } from "./links";
import { serve } from "./operations";
import { pairings, type ServerGrant, savePairings } from "./pairings";
import { messageOf } from "./refusal";
import { authorize, newToken, RemoteLink, Unauthorized } from "./remote";
import { closeSession } from "./tabs";

/** The token offered with each link's secret. If an answer is lost, only the same token can ask again. */
const offered = new Map<string, string>();

let restored: Promise<void> | undefined;

/** Starts every link that is not running. */
export function connectLinks(): Promise<void> {
  links.local.start(serve);
  restored ??= pairings.then(({ servers }) => servers.forEach(connectServer));
  return restored;
}

function connectServer(grant: ServerGrant): void {
  const link = new RemoteLink(grant);
  links.add(link);
  const unsubscribe = link.changed.subscribe(() => {
    if (!link.stopped) return;
    unsubscribe();
    void closeSessions(link);
  });
  link.start(serveServer);
}

const serveServer: Serve = async (link, request, job) => {
  try {
    return await serve(link, request, job);
  } finally {
    // The window was still opening when the link's sessions were closed.
    if (link.stopped && request.op === "session.open") await closeSessions(link);
  }
};

async function closeSessions(link: Link): Promise<void> {
  await claims.loaded;
  await Promise.allSettled(link.sessions().map((session) => closeSession(session)));
}

function servers(): RemoteLink[] {
  return links.all().filter((link) => link instanceof RemoteLink);
}

/** Pairs with the daemon that printed the link. Returns what went wrong, or "". */
export async function pair(text: string): Promise<string> {
  const link = parsePairingLink(text);
  if (typeof link === "string") return link;
  await connectLinks();
  return link.kind === "local" ? pairLocal(link) : pairServer(link);
}

async function pairLocal({ port, key }: PairingLink & { kind: "local" }): Promise<string> {
  if (await links.local.writtenConfig())
    return "bsk wrote out this extension, so it already knows this machine’s daemon.";
  (await pairings).local = { port, key };
  await savePairings();
  links.local.reconsider();
  return "";
}

async function pairServer({ address, host, secret }: PairingLink & { kind: "server" }): Promise<string> {
  const earlier = (): RemoteLink | undefined => servers().find((link) => link.id === address);
  if (earlier()?.status.state === "connected") return `This browser is already connected to ${host}.`;
  const token = offered.get(secret) ?? newToken();
  offered.set(secret, token);
  let browserId: string;
  try {
    ({ browserId } = await authorize(address, { token, pairing: secret }));
  } catch (error) {
    if (error instanceof Unauthorized) return "This link has been used, or has expired. Ask for a new one.";
    return `Not paired with ${host}. ${messageOf(error)}`;
  }
  if (earlier()?.grant.token === token) return ""; // the person pressed twice
  await unpair(address);
  const grant = { address, browserId, token };
  (await pairings).servers.push(grant);
  connectServer(grant);
  await savePairings();
  return "";
}

/** Forgets a daemon and ends its sessions, whether or not it can be reached. */
export async function unpair(id: string): Promise<void> {
  await connectLinks();
  if (id === links.local.id) {
    (await pairings).local = undefined;
    links.local.reconsider();
    await Promise.all([savePairings(), closeSessions(links.local)]);
    return;
  }
  const link = servers().find((server) => server.id === id);
  if (!link) return;
  links.remove(link);
  await link.leave();
  await closeSessions(link);
}

function viewOf(link: Link, title: string, usual: string): PairedView {
  const { state } = link.status;
  const detail =
    state === "mismatch" ? "Its version of bsk and this extension’s differ. Upgrade the older one." : usual;
  return { id: link.id, title, connected: state === "connected" && !link.stopped, detail };
}

export async function pairedViews(): Promise<PairedView[]> {
  await connectLinks();
  const views = servers().map((link) => {
    const connected = link.status.state === "connected" && !link.stopped;
    const detail = connected
      ? `Its agents know this browser as ${link.grant.browserId}.`
      : link.problem || "Connecting…";
    return viewOf(link, new URL(link.id).host, detail);
  });
  const { local } = await pairings;
  if (local) views.unshift(viewOf(links.local, "This machine", `Port ${local.port}. If that changes, pair again.`));
  return views;
}
