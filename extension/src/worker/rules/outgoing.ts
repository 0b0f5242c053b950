// Describes a request for the daemon to judge. No header leaves, and of its body only names and short values.

import { MASK } from "../../batch";
import type { Outgoing, SentField } from "../../protocol.gen";

const MAX_FIELDS = 200;
const MAX_NAME = 200;
/** A longer value is left out whole: half a secret could not be recognised. */
const MAX_VALUE = 4000;
const MAX_BODY = 1 << 20;
const SECRET_NAME = /pass|pwd|secret|token|csrf|xsrf|nonce|otp|cvv|cvc|csc|credential|(api|private).?key/i;
const GRAPHQL_KEYS = new Set(["query", "variables", "operationName", "extensions"]);

export type Body = Pick<Outgoing, "fields" | "graphql" | "operation">;

export function fieldsOf(pairs: Iterable<[string, string]>): SentField[] {
  const fields: SentField[] = [];
  for (const [name, value] of pairs) {
    if (fields.length === MAX_FIELDS) break;
    const shown = value.length > MAX_VALUE ? `(${value.length} characters)` : value;
    if (name.length <= MAX_NAME) fields.push({ name, value: value && SECRET_NAME.test(name) ? MASK : shown });
  }
  return fields;
}

function* flattened(value: unknown, path = ""): Generator<[string, string]> {
  if (typeof value !== "object" || value === null) return yield [path, value === null ? "" : String(value)];
  if (path.length > MAX_NAME) return;
  for (const [key, inner] of Object.entries(value)) yield* flattened(inner, path ? `${path}.${key}` : key);
}

function* parts(text: string): Generator<[string, string]> {
  for (const part of text.split(text.slice(0, text.indexOf("\r\n")))) {
    const end = part.indexOf("\r\n\r\n");
    const quoted = (key: string) => new RegExp(`; ${key}="([^"]*)"`).exec(part.slice(0, end))?.[1];
    const name = quoted("name");
    if (name !== undefined) yield [name, quoted("filename") ?? part.slice(end + 4, -2)];
  }
}

/** JSON.parse keeps the last of two equal keys, and a server may take the first. */
function repeatsKeys(text: string, parsed: unknown): boolean {
  const keysIn = (json: string): number => [...json.matchAll(/"(?:[^"\\]|\\.)*"(\s*:)?/g)].filter((m) => m[1]).length;
  return keysIn(text) !== keysIn(JSON.stringify(parsed));
}

function ofJson(text: string): Body {
  const json: unknown = JSON.parse(text);
  const batch = [json].flat() as Record<string, unknown>[];
  const isGraphQl = (one: Record<string, unknown>): boolean =>
    typeof one?.query === "string" && Object.keys(one).every((key) => GRAPHQL_KEYS.has(key));
  const name = batch.length === 1 ? batch[0]?.operationName : undefined;
  return {
    fields: fieldsOf(flattened(json)),
    graphql: batch.every(isGraphQl) && !repeatsKeys(text, json) ? batch.map(({ query }) => String(query)) : undefined,
    operation: typeof name === "string" ? name.slice(0, MAX_NAME) : undefined,
  };
}

/** Goes by what the body looks like, since a beacon or a careless page names no type. */
export function describeBody(text: string | undefined): Body {
  if (!text) return {};
  if (text.length > MAX_BODY) return { fields: [{ name: "", value: `(${text.length} characters)` }] };
  if (/^--.+\r\nContent-/i.test(text)) return { fields: fieldsOf(parts(text)) };
  try {
    return ofJson(text);
  } catch {
    return { fields: fieldsOf(/^[^\s=&]+=\S*$/.test(text) ? new URLSearchParams(text) : [["", text]]) };
  }
}

/** The body as webRequest tells of it, which has taken a form apart already. */
export function describeUpload({
  formData,
  raw = [],
}: chrome.webRequest.OnBeforeRequestDetails["requestBody"] = {}): Body {
  if (formData) {
    const pairs = Object.entries(formData).flatMap(([name, values]) =>
      values.map((value): [string, string] => [name, typeof value === "string" ? value : "(data)"]),
    );
    return { fields: fieldsOf(pairs) };
  }
  return describeBody(raw.map(({ bytes }) => new TextDecoder().decode(bytes?.slice(0, MAX_BODY + 1))).join(""));
}
