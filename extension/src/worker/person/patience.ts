// Bounds how often an agent can disturb the person. Starting a new session gains it nothing.

import { Refused } from "../refusal";
import type { Session } from "../session/sessions";

/** How many questions to the person a principal may have open. */
//bsk:limit quota
const MAX_OPEN = 3;
/** How many of a principal's questions may go without a yes in ten minutes. */
//bsk:limit quota
const MAX_UNAPPROVED = 5;
const MEMORY_MS = 10 * 60_000;
const KEY = "unapproved";

/** Whose questions count together. A server makes up its own principals, so it counts as one. */
export function askerOf(session: Session): string {
  return session.isRemote ? `server ${new URL(session.link).host}` : session.principal;
}

function tooMany(message: string, hint: string): Refused {
  return new Refused("permission_denied", "too_many_questions", message, hint);
}

export class Patience {
  /** When each question that got no yes ended. It is stored, since a server could wait for the worker to stop. */
  private unapproved: { asker: string; at: number }[] = [];
  readonly loaded = this.load();

  private async load(): Promise<void> {
    this.unapproved = JSON.parse((await chrome.storage.session.get<Record<string, string>>(KEY))[KEY] ?? "[]");
  }

  private keep(unapproved: Patience["unapproved"]): void {
    this.unapproved = unapproved.filter(({ at }) => Date.now() < at + MEMORY_MS);
    void chrome.storage.session.set({ [KEY]: JSON.stringify(this.unapproved) });
  }

  private recent(asker: string): number[] {
    return this.unapproved.flatMap((each) => (each.asker === asker && Date.now() < each.at + MEMORY_MS ? each.at : []));
  }

  /** When it may ask again, if it has used up its questions. */
  private silentUntil(asker: string): number | undefined {
    const at = this.recent(asker).at(-MAX_UNAPPROVED);
    return at === undefined ? undefined : at + MEMORY_MS;
  }

  /** Refuses one more question from an asker that has so many open. Those may yet go unapproved. */
  check(asker: string, open: number): void {
    const until = this.silentUntil(asker);
    if (until !== undefined) {
      throw tooMany(
        `the person did not agree to ${MAX_UNAPPROVED} recent questions from ${asker}, so they were not asked again`,
        `tell them what you need, and wait: you may ask again in ${Math.ceil((until - Date.now()) / 60_000)} min, ` +
          "or once they press “Let it ask again” on bsk's page in their browser",
      );
    }
    if (open >= MAX_OPEN || open + this.recent(asker).length >= MAX_UNAPPROVED)
      throw tooMany(`the person has yet to answer other questions from ${asker}`, "try again when they have answered");
  }

  /** Counts a question that got no yes, and returns a way to take that back. */
  count(asker: string): () => void {
    const entry = { asker, at: Date.now() };
    this.keep([...this.unapproved, entry]);
    return () => this.keep(this.unapproved.filter((each) => each !== entry));
  }

  /** The askers that have used up their questions. */
  silenced(): { id: string; until: number }[] {
    return [...new Set(this.unapproved.map(({ asker }) => asker))].flatMap((id) => {
      const until = this.silentUntil(id);
      return until === undefined ? [] : { id, until };
    });
  }

  renew(asker: string): void {
    this.keep(this.unapproved.filter((each) => each.asker !== asker));
  }
}
