// Whose agents are kept out until the person resumes them. This outlives their sessions, and the browser.

import type { Hold, HoldKind, HoldNews } from "../../protocol.gen";
import type { HoldView } from "../../ui/state";
import { LOCAL_LINK, loadHolds, type PlacedHold, randomHex } from "../settings";
import { Topic } from "../topic";
import { remotePrincipal } from "./remote-rules";

const MAX_ELSEWHERE = 64;

/** A daemon's link, and that daemon's name for one of its callers. */
export interface Agent {
  link: string;
  caller: string;
}

export class Holds {
  /** For the links, which tell their daemons before anything else comes of a change. */
  readonly ownChanged = new Topic();
  readonly resumedElsewhere = new Topic<[ids: string[]]>();
  readonly changed = new Topic();
  private readonly stored = loadHolds();
  /** Those that the person placed in this browser. */
  private own: PlacedHold[] = [];
  /** Those that daemons have told of. Each daemon enforces and stores its own. */
  private elsewhere: PlacedHold[] = [];
  readonly loaded = this.stored.value.then(({ holds }) => {
    this.own = holds;
  });

  /** The holds on an agent, the person's before a server's, and those on it alone before those on all. */
  on({ link, caller }: Agent): PlacedHold[] {
    const names = (hold: Hold): boolean => !hold.principal || hold.principal === caller;
    // A server can give its agents any name, so to hold one of them is to hold them all.
    const own = this.own.filter((hold) => (hold.link ?? link) === link && (link !== LOCAL_LINK || names(hold)));
    const told = this.elsewhere.filter((hold) => hold.link === link && names(hold));
    const narrowFirst = (a: Hold, b: Hold): number => Number(!a.principal) - Number(!b.principal);
    return link === LOCAL_LINK ? [...own, ...told].sort(narrowFirst) : [...own.sort(narrowFirst), ...told];
  }

  /** Holds an agent, or all of them. That is so at once, before it is stored. */
  place(how: HoldKind, agent?: Agent & { id: string }): Promise<void> {
    const hold = { how, link: agent?.link, principal: agent?.caller, session: agent?.id };
    if (this.own.some((old) => old.link === hold.link && old.session === hold.session && old.how === how))
      return Promise.resolve();
    return this.setOwn([...this.own, { ...hold, id: randomHex(8), atMs: Date.now() }]);
  }

  /** Lifts holds at the person's word. One from elsewhere goes when the local daemon says that it has. */
  lift(ids: string[]): Promise<void> {
    const told = this.elsewhere.filter(({ id, link }) => link === LOCAL_LINK && ids.includes(id));
    if (told.length > 0) this.resumedElsewhere.publish(told.map(({ id }) => id));
    return this.setOwn(this.own.filter(({ id }) => !ids.includes(id)));
  }

  /** Takes a daemon's news. Only the one on this machine speaks for the person. */
  async hear(link: string, { elsewhere = [], lifted = [] }: HoldNews): Promise<void> {
    const told = elsewhere.slice(0, MAX_ELSEWHERE).map(({ id, how, principal, session, atMs }) => {
      // A server's id must not pass for that of another hold.
      return { id: link === LOCAL_LINK ? id : `${link} ${id}`, how, principal, session, atMs, link };
    });
    this.elsewhere = [...this.elsewhere.filter((hold) => hold.link !== link), ...told];
    if (link === LOCAL_LINK && lifted.length > 0) await this.setOwn(this.own.filter(({ id }) => !lifted.includes(id)));
    else this.changed.publish();
  }

  /** Drops the holds on a daemon that the person has disconnected. */
  async forget(link: string): Promise<void> {
    await this.loaded;
    this.elsewhere = this.elsewhere.filter((hold) => hold.link !== link);
    await this.setOwn(this.own.filter((hold) => hold.link !== link));
  }

  /** What a daemon is told: nothing of another's agents. */
  reportFor(link: string): Hold[] {
    return this.own.filter((hold) => (hold.link ?? link) === link).map(({ link: _, ...hold }) => hold);
  }

  viewOf(hold: PlacedHold): HoldView {
    const { id, how, atMs: at, link = LOCAL_LINK } = hold;
    const [own, local] = [this.own.includes(hold), link === LOCAL_LINK];
    const principal = local ? hold.principal : remotePrincipal(link, (!own && hold.principal) || "all its agents");
    return { id, how, at, principal, resumable: own || local };
  }

  views(): HoldView[] {
    return [...this.own, ...this.elsewhere].map((hold) => this.viewOf(hold));
  }

  private setOwn(holds: PlacedHold[]): Promise<void> {
    this.own = holds;
    this.ownChanged.publish();
    this.changed.publish();
    return this.stored.save({ holds });
  }
}
