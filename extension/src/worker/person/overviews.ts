// Passes each daemon's overview to the person's page, and has the daemons send none while it is out of sight.

import type { Overview } from "../../protocol.gen";
import type { DaemonView } from "../../ui/state";
import type { Link } from "../link/link";
import type { Links } from "../link/links";
import type { Parts } from "../parts";

/** These keep a server from making the page, and with it Stop, too slow to use. */
const MAX_OVERVIEW = 1 << 20;
const REFRESH_MS = 100;

export class Overviews {
  private readonly pages = new Set<chrome.runtime.Port>();
  /** The links that have been told that the page is in sight, each with what it last sent. */
  private readonly watched = new Map<Link, Overview | undefined>();
  private timer: ReturnType<typeof setTimeout> | undefined;

  constructor(
    private readonly links: Links,
    sent: Parts["overviews"],
  ) {
    links.changed.subscribe(() => this.reconsider());
    sent.subscribe((id, overview) => {
      const link = [...this.watched.keys()].find((each) => each.id === id);
      if (!link) return;
      const fits = JSON.stringify(overview).length <= MAX_OVERVIEW;
      this.watched.set(link, fits ? overview : { problems: ["What it sent is too large to be shown."] });
      this.tellSoon();
    });
  }

  follow(page: chrome.runtime.Port): void {
    this.pages.add(page);
    page.onDisconnect.addListener(() => this.pages.delete(page) && this.reconsider());
    this.reconsider();
  }

  private reconsider(): void {
    const wanted = this.pages.size > 0 ? this.links.all().filter(({ status }) => status.state === "connected") : [];
    for (const link of this.watched.keys())
      if (!wanted.includes(link) && this.watched.delete(link)) link.emit("overview.watched", { on: false });
    for (const link of wanted)
      if (!this.watched.has(link) && this.watched.set(link, undefined)) link.emit("overview.watched", { on: true });
    this.tellSoon();
  }

  private views(): DaemonView[] {
    const { local } = this.links;
    const all = this.links.all();
    // Where there are only servers, the person is not missing a daemon on this machine.
    const shown = all.length > 1 && local.status.state !== "connected" ? all.filter((link) => link !== local) : all;
    return shown.map((link) => ({
      id: link.id,
      server: link === local ? undefined : new URL(link.id).host,
      connected: this.watched.has(link),
      overview: this.watched.get(link),
    }));
  }

  private tellSoon(): void {
    if (this.pages.size === 0) return;
    this.timer ??= setTimeout(() => {
      this.timer = undefined;
      for (const page of this.pages) page.postMessage(this.views());
    }, REFRESH_MS);
  }
}
