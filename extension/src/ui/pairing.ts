// The popup's section for pairing with a daemon, and for leaving one.

import { ask, fromTemplate, part, showRows } from "./page";
import { type PairedView, parsePairingLink } from "./pairing-state";

const field = part<HTMLInputElement>("#pairing-link");
const connect = part<HTMLButtonElement>("#pair [type=submit]");
const problem = part("#pairing-problem");

export function renderPaired(daemons: PairedView[]): void {
  showRows(part("#paired"), fromTemplate("#paired-daemon"), daemons, (row, daemon) => {
    part(".disconnect", row).onclick = () => ask({ kind: "unpair", id: daemon.id });
    part("h3", row).textContent = daemon.title;
    part(".pill", row).textContent = daemon.connected ? "Connected" : "Not connected";
    part(".pill", row).dataset.state = daemon.connected ? "connected" : "waiting";
    part(".detail", row).textContent = daemon.detail;
  });
}

/** Says who is about to be let in, and to do what. The button comes only with those words. */
function explain(): void {
  const link = parsePairingLink(field.value);
  const unreadable = typeof link === "string";
  problem.textContent = unreadable && field.value !== "" ? link : "";
  part("#pairing-terms").hidden = unreadable;
  connect.disabled = unreadable;
  if (unreadable) return;
  part("#pairing-who").textContent =
    link.kind === "server" ? link.host : `the daemon on this machine’s port ${link.port}`;
  part("#pairing-reads").hidden = link.kind === "server";
  part("#pairing-limits").hidden = link.kind === "local";
  part("#pairing-terms").scrollIntoView({ block: "nearest" });
}

field.oninput = explain;
part("#pair").onsubmit = async (event) => {
  event.preventDefault();
  connect.disabled = true;
  const failure = await ask<string>({ kind: "pair", link: field.value }).catch(() => undefined);
  if (failure === "") field.value = "";
  explain();
  problem.textContent = failure ?? "The extension could not store the pairing. Try again.";
};
