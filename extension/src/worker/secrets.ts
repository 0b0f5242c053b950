// Masks cookie values and what sensitive fields hold, in everything that goes to a daemon.

import { PAST_CUT } from "../page/cuts";
import { MAX_SECRETS } from "../page/secrets";
import { MASK } from "../page/sensitive";
import type { Command, Cut, Message, PageResult, Request, TabEvent } from "../protocol.gen";
import { claims, type Session } from "./claims";
import { knowCookies, mayHoldCookie, replaceCookies } from "./cookies";

/** More than one document may have, so that none of its own makes room for another. */
const MAX_REMEMBERED = 2 * MAX_SECRETS;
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
/** Events that a script can fill with a cookie in the instant after it was set. */
const SCRIPTED = /consoleAPICalled|exceptionThrown|entryAdded|DialogOpening|requestWillBeSent|[nN]avigat/;

interface Memory {
  /** Each secret with its spellings. The one that was seen longest ago is first. */
  secrets: Map<string, string[]>;
  /** The last link that was held back to be opened in a new tab. */
  link?: string;
}

const memories = new WeakMap<Session, Memory>();

function memoryOf(session: Session): Memory {
  const memory = memories.get(session) ?? { secrets: new Map() };
  memories.set(session, memory);
  return memory;
}

/** A secret as it is, and as URLs, HTML and JSON spell it. */
function spellingsOf(secret: string): string[] {
  const html = secret.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
  const inForm = new URLSearchParams({ s: secret }).toString().slice("s=".length);
  const inUrl = encodeURIComponent(secret.toWellFormed());
  return [...new Set([secret, html, inForm, inUrl, JSON.stringify(secret).slice(1, -1)])];
}

/** Notes values to mask for the rest of a session. */
export function learnSecrets(session: Session, seen: string[]): void {
  const { secrets } = memoryOf(session);
  for (const secret of seen) {
    const spellings = secrets.get(secret) ?? spellingsOf(secret);
    secrets.delete(secret);
    secrets.set(secret, spellings);
  }
  for (const old of secrets.keys().take(Math.max(secrets.size - MAX_REMEMBERED, 0))) secrets.delete(old);
}

/** The secrets that a text holds. */
export function secretsIn(session: Session, text: string): string[] {
  const found = valuesOf(session).filter((value) => text.includes(value));
  replaceCookies(text, (value) => String(found.push(value)));
  return found;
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

function valuesOf(session: Session | undefined): string[] {
  return session ? [...memoryOf(session).secrets.values()].flat().sort((a, b) => b.length - a.length) : [];
}

/** Masks a value that a page's script made, whose keys are not ours. */
export function maskForeign(session: Session, value: unknown): unknown {
  return maskValues(value, valuesOf(session), true);
}

/** The end of what was kept of a text, if that is the start of a secret. */
function stubOf({ kept, rest }: Cut, values: string[]): string {
  const whole = kept + rest;
  const secrets = [...values];
  replaceCookies(whole, (value) => String(secrets.push(value)));
  const starts = secrets.map((secret) => whole.indexOf(secret.slice(0, HEAD_LENGTH), kept.length - secret.length + 1));
  return kept.slice(starts.reduce((first, at) => (at < 0 ? first : Math.min(first, at)), kept.length));
}

/** Masks what the page script has left of secrets. The daemon gets the other cuts, for the secrets that it knows. */
export async function maskStubs(session: Session, { cuts, ...result }: PageResult): Promise<PageResult> {
  if (!cuts) return result;
  await knowCookies(true);
  const values = valuesOf(session);
  const stubs = new Set<string>();
  const others: Cut[] = [];
  for (const cut of cuts) {
    const stub = stubOf(cut, values);
    if (stub) {
      stubs.add(`${stub}…`);
      continue;
    }
    const rest = replaceCookies(maskText(cut.rest, values), () => MASK);
    others.push({ kept: cut.kept, rest: cut.rest.length > PAST_CUT ? `${rest.slice(0, -UNSURE_END)}…` : rest });
  }
  const longestFirst = [...stubs].sort((a, b) => b.length - a.length);
  return { ...(stubs.size > 0 ? (maskValues(result, longestFirst, false) as PageResult) : result), cuts: others };
}

let outbox: Promise<unknown> = Promise.resolve();

/** Masks a message, and hands it on in the order of posting. A reply comes with its request. */
export function post(message: Message, request: Request | undefined, deliver: (text: string) => void): void {
  const session = claims.get(message.session ?? request?.session ?? "");
  const values = valuesOf(session);
  const text = JSON.stringify(values.length > 0 ? maskValues(message, values, false) : message);
  const scripted =
    message.event === "cdp"
      ? SCRIPTED.test((message.data as TabEvent).method)
      : /^(cdp|page|evaluate)$/.test(request?.op ?? "");
  const known = session && knowCookies(scripted && mayHoldCookie(text));
  // A message that cannot be masked is not sent, and its request times out.
  outbox = Promise.allSettled([known, outbox]).then(([cookies]) => {
    if (cookies.status === "fulfilled") deliver(replaceCookies(text, () => MASK));
  });
}

export function rememberLink(session: Session, url: string | undefined): void {
  if (url) memoryOf(session).link = url;
}

/** The address of a link that the daemon was told of, with any secret that was masked in it. */
export function unmaskLink(session: Session, told: string): string {
  const { link } = memoryOf(session);
  return link && told === replaceCookies(maskText(link, valuesOf(session)), () => MASK) ? link : told;
}

/** The daemon opens a link by the address that it was told, which may have had a secret masked. */
export function restoreLink(session: Session, command: Command): Command {
  const { link } = memoryOf(session);
  if (!link) return command;
  const told = replaceCookies(maskText(link, valuesOf(session)), () => MASK);
  if (told === link) return command;
  const params = command.params as { url?: string; expression?: string } | undefined;
  if (params?.url === told) return { ...command, params: { ...params, url: link } };
  const opening = (url: string): string => `location.replace(${JSON.stringify(url)})`;
  const expression = params?.expression?.replaceAll("\\u0026", "&");
  return expression === opening(told) ? { ...command, params: { expression: opening(link) } } : command;
}
