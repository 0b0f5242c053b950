// Masks what a session's sensitive fields have held, and cookie values, in everything that goes to its daemon.

import { MAX_SECRETS } from "../../batch";
import { PAST_CUT } from "../../page/cuts";
import { MASK } from "../../page/sensitive";
import type { Cut, PageResult } from "../../protocol.gen";
import { ignore } from "../refusal";
import { type Cookies, mayHoldCookie } from "./cookies";

/** More than one document may have, so that none of its own makes room for another. */
const MAX_REMEMBERED = 2 * MAX_SECRETS;
/** So much of them outlasts the worker. All sessions share ten megabytes of storage. */
const MAX_STORED_CHARACTERS = 100_000;
/** So much of a value is enough to know it by, where a text was cut. */
const HEAD_LENGTH = 256;
/** So much at the end of a text that was cut may be the start of a secret, too short to know. */
const UNSURE_END = 64;
/** Keys whose values are our own words and ids, or bytes. A password that equals one must not break them. */
const STRUCTURE = new Set(
  "code data delivery dispatch document event frameId id kind loaderId method reason requestId role session states type".split(
    " ",
  ),
);
const ORIGIN = /^https?:\/\/[^/@\s]*\//;

/** A secret as it is, and as URLs, HTML and JSON spell it. */
function spellingsOf(secret: string): string[] {
  const html = secret.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
  const inForm = new URLSearchParams({ s: secret }).toString().slice("s=".length);
  const inUrl = encodeURIComponent(secret.toWellFormed());
  return [...new Set([secret, html, inForm, inUrl, JSON.stringify(secret).slice(1, -1)])];
}

function maskText(text: string, values: string[]): string {
  // Policy is decided by the origin, which is no secret.
  const origin = ORIGIN.exec(text)?.[0] ?? "";
  return origin + values.reduce((rest, value) => rest.replaceAll(value, MASK), text.slice(origin.length));
}

function maskValues(data: unknown, values: string[], foreign: boolean): unknown {
  if (typeof data === "string") return maskText(data, values);
  if (Array.isArray(data)) return data.map((item) => maskValues(item, values, foreign));
  if (typeof data !== "object" || data === null) return data;
  const entries = Object.entries(data).map(([key, value]) => {
    // A control is never shown, and an agent could hide "Delete" from the judge by typing it as a password.
    const kept = !foreign && (key === "control" || (STRUCTURE.has(key) && /^[\w.,+/=-]*$/.test(String(value))));
    return [foreign ? maskText(key, values) : key, kept ? value : maskValues(value, values, foreign)];
  });
  return Object.fromEntries(entries);
}

export class Secrets {
  /** The last link that was held back to be opened in a new tab. */
  link: string | undefined;
  /** Each secret with its spellings. The one that was seen longest ago is first. */
  private readonly known = new Map<string, string[]>();
  private stored: Promise<void> = Promise.resolve();
  private discarded = false;

  /** The key is their place in session storage, which is in memory and closed to pages and content scripts. */
  constructor(
    private readonly key: string,
    private readonly cookies: Cookies,
  ) {}

  /** Notes values to mask for the rest of the session. */
  learn(seen: string[]): void {
    const { known } = this;
    const anyNew = seen.some((secret) => !known.has(secret));
    for (const secret of seen) {
      const spellings = known.get(secret) ?? spellingsOf(secret);
      known.delete(secret);
      known.set(secret, spellings);
    }
    for (const old of known.keys().take(Math.max(known.size - MAX_REMEMBERED, 0))) known.delete(old);
    if (anyNew) this.store().catch(ignore); // the next message tries again
  }

  private store(): Promise<void> {
    let room = MAX_STORED_CHARACTERS;
    const kept: string[] = [];
    for (const secret of [...this.known.keys()].reverse()) {
      if (secret.length > room) continue;
      room -= secret.length;
      kept.push(secret);
    }
    if (!this.discarded) this.stored = chrome.storage.session.set({ [this.key]: JSON.stringify(kept.reverse()) });
    return this.stored;
  }

  /** Takes them out of storage for good. */
  discard(): Promise<void> {
    this.discarded = true;
    return chrome.storage.session.remove(this.key);
  }

  private get values(): string[] {
    return [...this.known.values()].flat().sort((a, b) => b.length - a.length);
  }

  /** The secrets that a text holds. */
  foundIn(text: string): string[] {
    const found = this.values.filter((value) => text.includes(value));
    this.cookies.mask(text, (value) => String(found.push(value)));
    return found;
  }

  /**
   * Returns a message as masked JSON, once the secrets in it would outlast the worker. Scripted says
   * that a page may have filled it with a cookie in the instant after that was set.
   */
  async maskMessage(message: object, scripted: boolean): Promise<string> {
    const { values } = this;
    const text = JSON.stringify(values.length > 0 ? maskValues(message, values, false) : message);
    if (!this.discarded)
      await Promise.all([this.cookies.load(scripted && mayHoldCookie(text)), this.stored.catch(() => this.store())]);
    return this.cookies.mask(text);
  }

  /** Masks a value that a page's script made, whose keys are not ours. */
  maskForeign(value: unknown): unknown {
    return maskValues(value, this.values, true);
  }

  /** The end of what was kept of a text, if that is the start of a secret. */
  private fragmentOf({ kept, rest }: Cut, values: string[]): string {
    const whole = kept + rest;
    const secrets = [...values];
    this.cookies.mask(whole, (value) => String(secrets.push(value)));
    const starts = secrets.map((secret) =>
      whole.indexOf(secret.slice(0, HEAD_LENGTH), kept.length - secret.length + 1),
    );
    return kept.slice(starts.reduce((first, at) => (at < 0 ? first : Math.min(first, at)), kept.length));
  }

  /** Masks what the page script has left of secrets. The daemon gets the other cuts, for the secrets that it knows. */
  async maskFragments({ cuts, ...result }: PageResult): Promise<PageResult> {
    if (!cuts) return result;
    await this.cookies.load(true);
    const values = this.values;
    const fragments = new Set<string>();
    const others: Cut[] = [];
    for (const cut of cuts) {
      const fragment = this.fragmentOf(cut, values);
      if (fragment) {
        fragments.add(`${fragment}…`);
        continue;
      }
      const rest = this.cookies.mask(maskText(cut.rest, values));
      others.push({ kept: cut.kept, rest: cut.rest.length > PAST_CUT ? `${rest.slice(0, -UNSURE_END)}…` : rest });
    }
    const longestFirst = [...fragments].sort((a, b) => b.length - a.length);
    return { ...(fragments.size > 0 ? (maskValues(result, longestFirst, false) as PageResult) : result), cuts: others };
  }

  /** The address of a link that the daemon was told of, with any secret that was masked in it. */
  unmaskLink(told: string): string {
    return this.link && told === this.cookies.mask(maskText(this.link, this.values)) ? this.link : told;
  }
}
