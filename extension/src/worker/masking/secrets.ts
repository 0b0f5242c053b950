// Masks what a session's sensitive fields have held, and cookie values, in everything that goes to its daemon.

import { MASK, MAX_SECRETS } from "../../batch";
import { PAST_CUT } from "../../page/cuts";
import type { DocumentReport } from "../../page/secrets";
import type { Cut, PageResult } from "../../protocol.gen";
import { ignore } from "../refusal";
import { SentAddresses } from "./addresses";
import { type Cookies, mayHoldCookie } from "./cookies";
import { replaceSecrets, Spellings } from "./spellings";

/** More than one document may have, so that none of its own makes room for another. */
const MAX_REMEMBERED = 2 * MAX_SECRETS;
const MAX_TYPED = 200;
/** What the daemon takes for one unit of a secret: see protocol.Blank. */
const BLANK = "\uffff";
/** How many characters of a session's secrets outlast the worker, in memory. All sessions share ten megabytes. */
//bsk:limit kept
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
/** The browser's ids and names. They look like tokens, and would have each request's event wait for the newest cookies. */
const BROWSERS_IDS =
  /"(?:requestId|loaderId|frameId|parentId|id)":"[\dA-F]{32}"|"method":"(?:Page|Network)\.[A-Za-z]+"/g;
const ORIGIN = /^https?:\/\/[^/@\s]*\//;

type Masker = (text: string) => string;

function maskText(text: string, secrets: Spellings[]): string {
  // Policy is decided by the origin, which is no secret.
  const origin = ORIGIN.exec(text)?.[0] ?? "";
  return origin + replaceSecrets(text.slice(origin.length), secrets, () => MASK);
}

function maskValues(data: unknown, mask: Masker, foreign: boolean): unknown {
  if (typeof data === "string") return mask(data);
  if (Array.isArray(data)) return data.map((item) => maskValues(item, mask, foreign));
  if (typeof data !== "object" || data === null) return data;
  const entries = Object.entries(data).map(([key, value]) => {
    // A control is never shown, and an agent could hide "Delete" from the judge by typing it as a password.
    const kept = !foreign && (key === "control" || (STRUCTURE.has(key) && /^[\w.,+/=-]*$/.test(String(value))));
    return [foreign ? mask(key) : key, kept ? value : maskValues(value, mask, foreign)];
  });
  return Object.fromEntries(entries);
}

/** Masks the texts in some data, which is passed on as it is if no secret can be in it. */
function maskData<Data>(data: Data, secrets: Spellings[], foreign: boolean): Data {
  const json = secrets.length > 0 ? JSON.stringify(data) : "";
  const likely = secrets.filter((secret) => secret.mayBeIn(json));
  return likely.length > 0 ? (maskValues(data, (text) => maskText(text, likely), foreign) as Data) : data;
}

export class Secrets {
  /** The last link that was held back to be opened in a new tab. */
  link: string | undefined;
  readonly sent = new SentAddresses();
  /** Each secret with its spellings. The one that was seen longest ago is first. */
  private readonly known = new Map<string, Spellings>();
  /** Those that were typed. A page's many tokens do not push them out. */
  private readonly typed = new Set<string>();
  /** The weak passwords of the document that answered last. */
  private words: Spellings[] = [];
  private ordinary: string[] = [];
  private stored: Promise<void> = Promise.resolve();
  private discarded = false;
  private learned = 0;

  /** The key is their place in session storage, which is in memory and closed to pages and content scripts. */
  constructor(
    private readonly key: string,
    private readonly cookies: Cookies,
    private readonly entered: () => Spellings[],
  ) {}

  /** Takes in what a document has told of its secrets. */
  note({ secrets, typed, words, ordinary }: Pick<DocumentReport, "secrets" | "typed" | "words" | "ordinary">): void {
    for (const secret of typed) this.typed.add(secret);
    for (const old of this.typed.keys().take(Math.max(this.typed.size - MAX_TYPED, 0))) this.typed.delete(old);
    this.learn([...secrets, ...this.typed]);
    this.words = words.map((word) => new Spellings(word));
    this.ordinary = ordinary;
  }

  /** Notes values to mask for the rest of the session. */
  learn(seen: string[]): void {
    const { known } = this;
    const fresh = seen.filter((secret) => !known.has(secret));
    this.learned += fresh.length;
    for (const secret of seen) {
      const spellings = known.get(secret) ?? new Spellings(secret);
      known.delete(secret);
      known.set(secret, spellings);
    }
    this.sent.search(fresh.flatMap((secret) => known.get(secret) ?? []));
    for (const old of known.keys().take(Math.max(known.size - MAX_REMEMBERED, 0))) known.delete(old);
    if (fresh.length > 0) this.store().catch(ignore); // the next message tries again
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

  private get values(): Spellings[] {
    return [...this.known.values(), ...this.words, ...this.entered()];
  }

  /** Differs once more is masked, or other things. */
  get stamp(): string {
    const passing = [...this.words, ...this.entered()].map(({ secret }) => secret);
    return JSON.stringify([this.key, this.learned, this.cookies.learned, passing]);
  }

  /** Those that were typed or entered, and not only shown. */
  get passwords(): string[] {
    return [...this.typed, ...this.entered().map(({ secret }) => secret)];
  }

  /** The secrets that a text holds. */
  foundIn(text: string): string[] {
    const found: string[] = [];
    replaceSecrets(text, this.values, (value) => String(found.push(value)));
    this.cookies.mask(text, (value) => String(found.push(value)));
    return found;
  }

  /**
   * Returns a message as masked JSON, once the secrets in it would outlast the worker. Scripted says
   * that a page may have filled it with a cookie in the instant after that was set.
   */
  async maskMessage(message: object, scripted: boolean): Promise<string> {
    const text = JSON.stringify(maskData(message, this.values, false));
    if ("event" in message) this.sent.note(text);
    const fresh = scripted && mayHoldCookie("event" in message ? text.replace(BROWSERS_IDS, "") : text);
    if (!this.discarded) await Promise.all([this.cookies.load(fresh), this.stored.catch(() => this.store())]);
    return this.cookies.mask(text);
  }

  /** Masks a value that a page's script made, whose keys are not ours. */
  maskForeign(value: unknown): unknown {
    const { ordinary } = this;
    // A script that returns just that word has most likely read the field.
    const whole =
      ordinary.length > 0 ? maskValues(value, (text) => (ordinary.includes(text) ? MASK : text), false) : value;
    return maskData(whole, this.values, true);
  }

  /** Hides the secrets in a field's text, and keeps every other character in its place. */
  async blank(text: string): Promise<string> {
    await this.cookies.load(true);
    const blanks = (secret: string): string => BLANK.repeat(secret.length);
    return this.cookies.mask(replaceSecrets(text, this.values, blanks), blanks);
  }

  /** The end of what was kept of a text, if that is the start of a secret. */
  private fragmentOf({ kept, rest }: Cut, values: Spellings[]): string {
    const whole = kept + rest;
    // One that goes on beyond all that was told is known only by its head.
    const long = values.flatMap(({ secret }) => (secret.length > HEAD_LENGTH ? secret : []));
    const secrets = [...long, ...this.foundIn(whole)];
    const starts = secrets.map((secret) =>
      whole.indexOf(secret.slice(0, HEAD_LENGTH), kept.length - secret.length + 1),
    );
    return kept.slice(starts.reduce((first, at) => (at < 0 ? first : Math.min(first, at)), kept.length));
  }

  /** Masks what the page script has left of secrets. The daemon gets the other cuts, for the secrets that it knows. */
  async maskFragments(answer: PageResult): Promise<PageResult> {
    // Another frame's words may be in force by the time that this is sent.
    const { cuts, ...result } = maskData(answer, this.words, false);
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
    const mask: Masker = (text) => longestFirst.reduce((rest, fragment) => rest.replaceAll(fragment, MASK), text);
    return { ...(fragments.size > 0 ? (maskValues(result, mask, false) as PageResult) : result), cuts: others };
  }

  /** The address of a link that the daemon was told of, with any secret that was masked in it. */
  unmaskLink(told: string): string {
    return this.link && told === this.cookies.mask(maskText(this.link, this.values)) ? this.link : told;
  }
}
