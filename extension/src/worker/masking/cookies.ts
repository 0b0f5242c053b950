// The browser's token-like cookie values, kept only to be masked. They never leave this worker.

import { MASK } from "../../batch";
import { looksGenerated } from "../../page/masking/strength";
import { ignore } from "../refusal";

const MIN_LENGTH = 16;
/** A longer run is a picture or a file in base64. No cookie is that long. */
const MAX_RUN = 8192;
/** How many cookie values are known, to be masked. */
//bsk:limit kept
const MAX_KNOWN = 50_000;
const LISTENER_DELAY_MS = 1000;
const UNBROKEN = /[a-zA-Z\d]{16,}/;
const RUN = new RegExp(`[\\w+/.~%-]{${MIN_LENGTH},}`, "g");

function changesKindOften(run: string): boolean {
  return (run.match(/[a-z](?=[A-Z\d])|[A-Z](?=\d)|\d(?=[a-zA-Z])/g)?.length ?? 0) >= 4;
}

const CREDENTIAL = /sess|sid\b|token|auth|jwt|[cx]srf|secret|key|login|logged|remember|nonce|ticket|cred/i;
const IDENTIFIER = /last|recent|order|cart|workspace|^ws$|project|org|team|tenant|repo|user|account|lang|zone|theme/i;
const UUID = /[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}/i;

/**
 * Tells a credential from the ids and names that a site keeps in cookies, and also shows. The less that
 * a cookie's name and flags say, the more its value must look like nothing but a token.
 */
function isCredential(run: string, { name, httpOnly }: chrome.cookies.Cookie): boolean {
  const unbroken = run.match(UNBROKEN)?.[0] ?? "";
  const isGenerated = looksGenerated(unbroken) || unbroken.length >= 32;
  const hasBothCases = changesKindOften(run) && (run.match(/[a-z][A-Z]/g)?.length ?? 0) >= 2 && looksGenerated(run);
  if (CREDENTIAL.test(name))
    return isGenerated || /^\d+$/.test(unbroken) || (changesKindOften(run) && looksGenerated(run));
  if (IDENTIFIER.test(name)) return (isGenerated || hasBothCases) && run.length > 40;
  if (httpOnly) return isGenerated || hasBothCases || UUID.test(run);
  return hasBothCases || (isGenerated && (/[g-z]/i.test(unbroken) || unbroken.length >= 32));
}

/** Whether any part of a text is token-like. If none is, it need not wait for the newest cookies. */
export function mayHoldCookie(text: string): boolean {
  return text.matchAll(RUN).some(([run]) => run.length <= MAX_RUN && (UNBROKEN.test(run) || changesKindOften(run)));
}

function decoded(value: string): string {
  try {
    return decodeURIComponent(value);
  } catch {
    return value;
  }
}

export class Cookies {
  /** The values by their first characters. One that has been replaced may still be on a page, and stays. */
  private readonly known = new Map<string, Set<string>>();
  /** How many values have been new. */
  learned = 0;
  private loaded: Promise<void> | undefined;
  private unsent: Promise<unknown> | undefined;
  private readonly onChanged = ({ cookie, removed }: chrome.cookies.CookieChangeInfo) => removed || this.learn(cookie);

  private learn(cookie: chrome.cookies.Cookie): void {
    const { value } = cookie;
    const plain = decoded(value);
    if (/^(\/\w+\/|https?:\/\/)/.test(plain)) return; // a page to come back to
    const tokens = plain.match(RUN)?.filter((run) => isCredential(run, cookie)) ?? [];
    if (tokens.length === 0) return;
    const encoded = value.match(RUN)?.filter((run) => tokens.some((token) => decoded(run).includes(token))) ?? [];
    for (const token of [...tokens, ...tokens.map(encodeURIComponent), ...encoded]) {
      const head = token.slice(0, MIN_LENGTH);
      if (!this.known.get(head)?.has(token)) this.learned++;
      this.known.set(head, (this.known.get(head) ?? new Set<string>()).add(token));
    }
    for (const head of this.known.keys().take(Math.max(this.known.size - MAX_KNOWN, 0))) this.known.delete(head);
  }

  private async learnAll(): Promise<void> {
    for (const cookie of await chrome.cookies.getAll({ partitionKey: {} })) this.learn(cookie);
  }

  /** Resolves once the cookies are known. With fresh, that includes one that a page has only just set. */
  async load(fresh: boolean): Promise<void> {
    if (!this.loaded) {
      chrome.cookies.onChanged.addListener(this.onChanged);
      this.loaded = this.learnAll();
      // A new listener can reach the browser after the question, and miss a cookie that was set between the two.
      setTimeout(() => void (this.loaded && this.learnAll().catch(ignore)), LISTENER_DELAY_MS);
    }
    await this.loaded.catch((error) => {
      this.loaded = undefined;
      throw error;
    });
    if (fresh) await this.catchUp();
  }

  /** Asks a question whose answer comes after the event of every earlier change. Callers share it until it is sent. */
  private catchUp(): Promise<unknown> {
    this.unsent ??= Promise.resolve().then(() => {
      this.unsent = undefined;
      return chrome.cookies.get({ url: "http://localhost/", name: "bsk" }).catch(ignore);
    });
    return this.unsent;
  }

  /** Listening would wake the worker at every cookie, so it stops with the last session. */
  forget(): void {
    chrome.cookies.onChanged.removeListener(this.onChanged);
    this.known.clear();
    this.loaded = undefined;
  }

  /** Replaces each cookie value in a text, and the start of one where the text was cut short. */
  mask(text: string, replace = (_value: string): string => MASK): string {
    if (this.known.size === 0) return text;
    return text.replace(RUN, (run, offset: number) => {
      if (run.length > MAX_RUN) return run;
      const cut = text[offset + run.length] === "…";
      let [result, done] = ["", 0];
      for (let at = 0; at + MIN_LENGTH <= run.length; at = Math.max(at + 1, done)) {
        const values = this.known.get(run.slice(at, at + MIN_LENGTH));
        if (!values) continue;
        // All of a cut run goes, matching or not: masking only what matches would confirm guesses, letter by letter.
        const lengths = [...values].filter((value) => run.startsWith(value, at)).map((value) => value.length);
        const length = cut ? run.length - at : Math.max(0, ...lengths);
        if (length === 0) continue;
        result += run.slice(done, at) + replace(run.slice(at, at + length));
        done = at + length;
      }
      return result + run.slice(done);
    });
  }
}
